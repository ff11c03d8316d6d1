//! What is left of a file with mistakes in it.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::parsed;
use crate::limits;
use crate::syntax::ast::StatementKind;
use crate::syntax::{CONTEXTUAL, RESERVED, TokenKind, is_unfinished, tokens};

fn error_lines(text: &str) -> Vec<usize> {
    let (sources, parsed) = parsed(text);
    parsed.diagnostics.iter().map(|diagnostic| sources.locate(diagnostic.span.unwrap().start).line).collect()
}

#[test]
fn each_broken_statement_is_reported_once() {
    let text =
        "let a = (1 +\nlet b = 2\nfn f() {\n    print(a b)\n    b++\n    print(\"c)\n}\nlet c = [1, 2))\nprint(c)";
    assert_eq!(error_lines(text), [1, 4, 5, 6, 8]);
}

#[test]
fn an_unfinished_line_leaves_the_rest_of_its_body() {
    for unfinished in ["let speed = car.", "let speed = max(1,", "let speed = 1 +", "let speed = \"a"] {
        let (_, parsed) = parsed(&format!("fn f() {{\n    {unfinished}\n    let next = 1\n}}\nf()\n"));
        let StatementKind::Function(function) = &parsed.statements[0].kind else { panic!("{unfinished}") };
        let [broken, sound] = &function.body.statements[..] else { panic!("{unfinished}") };
        assert!(matches!(&broken.kind, StatementKind::Unparsed(Some(name)) if name.text == "speed"));
        assert!(matches!(sound.kind, StatementKind::Let { .. }));
        assert_eq!((parsed.statements.len(), parsed.diagnostics.len()), (2, 1));
    }
}

#[test]
fn a_missing_brace_costs_only_its_own_block() {
    let text = "fn f() {\n    if a and\n        b {\n        go()\n    }\n    while c {\n        go()\n}\nfn g() { }\n";
    assert_eq!(error_lines(text), [6]);
    assert_eq!(parsed(text).1.statements.len(), 2);
}

#[test]
fn errors_past_the_limit_are_not_reported() {
    let (_, parsed) = parsed(&"a b\n".repeat(3 * limits::SYNTAX_ERRORS));
    assert_eq!((parsed.diagnostics.len(), parsed.statements.len()), (limits::SYNTAX_ERRORS, 3 * limits::SYNTAX_ERRORS));
}

#[test]
fn the_prompt_waits_only_when_another_line_could_help() {
    for text in ["at 1 {", "f(1,\n2", "1 + # more", "let x =", "a and", "match x { A =>", "[\"]\""] {
        assert!(is_unfinished(text), "{text}");
    }
    for text in ["", "f(1)", "\"{1} ( \\{\"", "1 # (", "f(\"open", "f(]", "car.", "road.in", "n++"] {
        assert!(!is_unfinished(text), "{text}");
    }
}

#[test]
fn a_contextual_word_is_highlighted_only_as_a_keyword() {
    let text = "let last = road.from; every 1 from last last { remove p; remove(p) }; at end { }";
    let keywords = tokens(text).into_iter().filter(|(_, kind)| *kind == TokenKind::Keyword);
    let keywords: Vec<&str> = keywords.map(|(range, _)| &text[range]).collect();
    assert_eq!(keywords, ["let", "every", "from", "last", "remove", "at", "end"]);
}

fn soup() -> impl Strategy<Value = String> {
    const PIECES: &str =
        "( ) [ ] { } { } \" \"a{ }b\" \\ \n \n \n\t \r , ; : . .. = => + - ** ? # é 1 2.5 x x f(x) /* // < > @1";
    let pieces: Vec<&str> = PIECES.split(' ').chain(RESERVED.iter().chain(CONTEXTUAL).copied()).collect();
    let piece = (prop::sample::select(pieces), prop::sample::select(&["", " ", " "][..]));
    prop::collection::vec(piece, 0..16).prop_map(|pieces| pieces.into_iter().flat_map(<[_; 2]>::from).collect())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn any_text_is_read_statement_by_statement(text in soup()) {
        let (sources, parsed) = parsed(&text);
        prop_assert!(parsed.diagnostics.is_empty() || !parsed.statements.is_empty());
        for diagnostic in parsed.diagnostics {
            prop_assert!(diagnostic.render(&sources, false).contains("model.sim:"));
        }
    }
}
