//! Which tree a text gives.

use super::parsed;
use crate::syntax::ast::TextPart::{Literal, Value};
use crate::syntax::ast::*;
use crate::syntax::{CONTEXTUAL, RESERVED};

fn statements(text: &str) -> Vec<StatementKind> {
    let (_, parsed) = parsed(text);
    assert_eq!(parsed.diagnostics, [], "{text}");
    parsed.statements.into_iter().map(|statement| statement.kind).collect()
}

fn statement(text: &str) -> StatementKind {
    let [only] = statements(text).try_into().unwrap_or_else(|all| panic!("{text} gave {all:?}"));
    only
}

fn expression(text: &str) -> ExprKind {
    match statement(text) {
        StatementKind::Expr(value) | StatementKind::Let { value, .. } => value.kind,
        other => panic!("{text} gave {other:?}"),
    }
}

/// The text with brackets around each operation.
fn grouped(text: &str) -> String {
    let (sources, parsed) = parsed(text);
    let StatementKind::Expr(whole) = &parsed.statements[0].kind else { panic!("{text}") };
    let mut marks = Vec::new();
    let mut pending = vec![whole];
    while let Some(part) = pending.pop() {
        match &part.kind {
            ExprKind::Binary { left, right, .. } => pending.extend([&**left, &**right]),
            ExprKind::Negate(operand) | ExprKind::Not(operand) => pending.push(operand),
            _ => continue,
        }
        marks.extend([(part.span.start, '('), (part.span.end, ')')]);
    }
    marks.sort();
    let mut text = text.to_owned();
    for (at, mark) in marks.into_iter().rev() {
        text.insert((at - sources.files()[1].start) as usize, mark);
    }
    text
}

#[test]
fn operators_bind_in_the_documented_order() {
    for expected in [
        "(a or (b and (not (c == (d ?? (e..(f + (g * (-(h ** i))))))))))",
        "((a - b) - c)",
        "((a / b) // c)",
        "(a ** (b ** c))",
        "(a ?? (b ?? c))",
        "((2.0 ** (-1)) * 3)",
        "((not (a not in b)) and c)",
        "((-a.b[0]) % 2)",
        "((-1)..=2)",
    ] {
        assert_eq!(grouped(&expected.replace(['(', ')'], "")), expected);
    }
}

#[test]
fn a_number_is_a_float_when_it_has_a_point_or_an_exponent() {
    assert_eq!(expression("1_000"), ExprKind::Int(1000));
    assert_eq!(expression("1e3"), ExprKind::Float(1000.0));
    assert_eq!(expression("2.5E-1"), ExprKind::Float(0.25));
    assert!(matches!(expression("1..2"), ExprKind::Binary { operator: BinaryOp::Range, .. }));
}

#[test]
fn the_least_int_is_a_literal_only_with_its_sign() {
    assert_eq!(expression("-9_223_372_036_854_775_808"), ExprKind::Int(i64::MIN));
    for text in ["9223372036854775808", "1 -9223372036854775808", "-9223372036854775808 ** 2", "-9223372036854775809"] {
        assert_eq!(parsed(text).1.diagnostics.len(), 1, "{text}");
    }
}

#[test]
fn a_string_holds_escapes_and_values_with_layouts() {
    let ExprKind::Text(parts) = expression(r#""a\n\{#{x:>6.2}{["k": 1]["k"]}{"in{1}"} ""#) else { panic!() };
    let [Literal(start), Value(_, layout), Value(map, _), Value(inner, _), end] = &parts[..] else {
        panic!("{parts:?}")
    };
    assert_eq!((start.as_str(), end), ("a\n{#", &Literal(" ".into())));
    assert_eq!(*layout, Layout { align: Some(Align::Right), width: Some(6), places: Some(2) });
    assert!(matches!((&map.kind, &inner.kind), (ExprKind::Index { .. }, ExprKind::Text(_))));
}

#[test]
fn a_statement_goes_on_only_where_the_rules_say() {
    for one in [
        "f(1\n+ 2)",
        "let a =\n\n 1 + # why\r\n 2",
        "a\n  .b()",
        "if a { }\n# why\nelse { }",
        "use a,\n b { }\npreempted { }\nelse { }",
        "match a {\n 1,\n 2 =>\n return\n}",
    ] {
        statement(one);
    }
    for two in ["a\n(b)", "a\n[b]", "a\n-b", "return\na", "a.or\nb", "a; b", "use a { }\npreempted = 1"] {
        assert_eq!(statements(two).len(), 2, "{two}");
    }
}

#[test]
fn line_ends_count_again_inside_braces() {
    let ExprKind::List(items) = expression("[at 1 {\n a\n (b)\n}]") else { panic!() };
    let ExprKind::Schedule(schedule) = &items[0].kind else { panic!() };
    assert!(matches!(&schedule.action, Action::Block(block) if block.statements.len() == 2));
}

#[test]
fn a_contextual_word_is_a_name_wherever_a_name_can_be() {
    for word in CONTEXTUAL {
        let text = "var W = W; W = W; W += 1; W(W = W); W[0] = W; W.W; W; W - 1; W in xs; W not in xs; if W { }
            for W in W { }; while W(1) { }; [W for W in W if W]; let a = W - if W { 1 } else { 2 }; W = at 1 { }";
        let all = statements(&text.replace('W', word));
        assert_eq!(all.len(), 16);
        let is_keyword_form = |kind: &StatementKind| match kind {
            StatementKind::Expr(value) => matches!(value.kind, ExprKind::Schedule(_) | ExprKind::Wait(_)),
            other => matches!(other, StatementKind::Remove(_) | StatementKind::Release(_)),
        };
        assert!(!all.iter().any(is_keyword_form), "{word}");
    }
}

#[test]
fn a_reserved_word_names_only_a_member_a_report_or_a_column() {
    assert!(RESERVED.is_sorted());
    for word in RESERVED {
        assert_eq!(statements(&"a.W\nreport W = 1\nrecord t(W = 1)\nlet W_ = Wé".replace('W', word)).len(), 4);
        assert!(parsed(&format!("let {word} = 1")).1.diagnostics[0].message.contains("reserved"), "{word}");
    }
}

#[test]
fn a_space_before_a_bracket_makes_a_keyword() {
    assert!(matches!(statement("remove (p)"), StatementKind::Remove(_)));
    assert!(matches!(expression("remove(p)"), ExprKind::Call { .. }));
    assert!(matches!(statement("release [a][0]"), StatementKind::Release(_)));
}

fn schedule(text: &str) -> Schedule {
    match expression(text) {
        ExprKind::Schedule(schedule) => *schedule,
        other => panic!("{text} gave {other:?}"),
    }
}

#[test]
fn at_and_after_are_keywords_when_a_block_follows() {
    for text in
        ["at (end) { }", "at(1) { }", "at -1 { }", "after [1][0] last { }", "at (1) + if c { 1 } else { 2 } { }"]
    {
        assert!(matches!(schedule(text), Schedule { when: When::Once(_), short: true, .. }), "{text}");
    }
    assert!(matches!(schedule("at end { }").when, When::End(_)));
    assert!(matches!(schedule("at end + 1 { }").when, When::Once(_)));
    assert!(matches!(schedule("schedule f() at pause").when, When::Pause(_)));
}

#[test]
fn a_when_keeps_all_of_its_clauses() {
    let all = schedule("every 1/24 from last until 9 priority -1 passive { }");
    assert!(matches!(all.when, When::Every { from: Some(_), until: Some(_), .. }));
    assert!(matches!((all.priority, all.passive), (Some(Priority::Number(_)), true)));
    assert!(matches!(schedule("schedule a.feed() in morning"), Schedule { when: When::In(_), short: false, .. }));
}

#[test]
fn each_waiting_form_keeps_its_terms() {
    let wait = |text| match expression(text) {
        ExprKind::Wait(wait) => (wait.kind, wait.terms.priority.is_some(), wait.terms.within.is_some()),
        other => panic!("{text} gave {other:?}"),
    };
    assert!(matches!(wait("wait until (x) within 1"), (WaitKind::Until(_), false, true)));
    assert!(matches!(wait("let x = wait s.take(x => x > 1) priority 2"), (WaitKind::For(_), true, false)));
    assert!(matches!(wait("let r = acquire any [a, b] priority 1 within 2"), (WaitKind::AcquireAny(_), true, true)));
    assert!(matches!(wait("acquire any within 2"), (WaitKind::Acquire(_), false, true)));
    assert!(matches!(wait("acquire a, b"), (WaitKind::Acquire(both), ..) if both.len() == 2));
    assert!(matches!(wait("let r = background f(x) for 4"), (WaitKind::Background { .. }, ..)));
}

#[test]
fn commas_separate_both_patterns_and_arms() {
    let text = "match x { A, B => acquire a, b, C, D => n += 1, E => return, F => { go() }; _ => wait 1, }";
    let ExprKind::Match { arms, .. } = expression(text) else { panic!() };
    assert_eq!(arms.iter().map(|arm| arm.patterns.len()).collect::<Vec<_>>(), [2, 2, 1, 1, 1]);
}

#[test]
fn spans_leave_out_spaces_and_comments() {
    let (sources, parsed) = parsed("  let é: Set<Int>? = f(1)   # why\n");
    assert_eq!(sources.text(parsed.statements[0].span), "let é: Set<Int>? = f(1)");
    assert_eq!(sources.text(parsed.comments[0]), "# why");
}
