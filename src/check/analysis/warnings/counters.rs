//! Reports of counters that go on counting through the warm-up.

use super::literal;
use crate::check::analysis::acts::{Act, Chance, Survey, acts_of};
use crate::check::tree::*;
use crate::diagnostic::{Diagnostic, Span};
use crate::types::Type;

#[derive(Clone, Copy)]
enum Counter {
    Untouched,
    /// Where it is first added to.
    Grows(Span),
    /// It is reset, can fall, or is dealt with in some other way.
    Exempt,
}

/// The warnings for a run with a warm-up.
pub fn not_reset(survey: &Survey) -> Vec<Diagnostic> {
    let (mut counters, mut warnings) = (counters(survey), Vec::new());
    for report in &survey.model.reports {
        let acts = &survey.acts[report.body];
        let is_counter = |act: &Act| act.global().is_some_and(|global| survey.model.globals[global].mutable);
        // A difference of counters is a stock, such as those still on their way, which must not be reset.
        let is_difference = |act: &Act| match act.expr() {
            Some(ExprKind::Arithmetic { operator: Arithmetic::Subtract, left, right }) => {
                [left, right].iter().all(|side| acts_of(side).iter().any(is_counter))
            }
            _ => false,
        };
        if acts.iter().any(is_difference) {
            continue;
        }
        for (global, span) in acts.iter().filter_map(|act| Some((act.global()?, act.span))) {
            if let Counter::Grows(growth) = std::mem::replace(&mut counters[global], Counter::Exempt) {
                let name = &survey.model.globals[global].name;
                let message = format!("the report `{}` also counts what happened during the warm-up", report.name);
                let warning = Diagnostic::warning(message).at(span).label("the warm-up does not reset a `var`");
                let help = format!("add `at warmup {{ {name} = 0 }}`, or count with a `tally()`, which it does reset");
                warnings.push(warning.related(growth, format!("`{name}` only grows")).help(help));
            }
        }
    }
    warnings
}

fn counters(survey: &Survey) -> Vec<Counter> {
    let model = survey.model;
    let own_handling = Handling::new(survey);
    let mut counters = vec![Counter::Untouched; model.globals.len()];
    for (body, act) in survey.all() {
        let Some(global) = act.global() else { continue };
        let grows = match act.statement() {
            Some(StatementKind::Update { operator: Arithmetic::Add, value, .. }) => literal(value) > Some(0.0),
            Some(StatementKind::Assign { value, .. }) => adds_to(value, global),
            None if !own_handling.at_warmup[body] => continue,
            _ => false,
        };
        let may_skip_warmup = own_handling.has_tests && act.chance == Chance::Possible;
        match counters[global] {
            _ if !grows || may_skip_warmup => counters[global] = Counter::Exempt,
            Counter::Untouched if model.bodies[body].role != Role::TopLevel => {
                counters[global] = Counter::Grows(act.span);
            }
            _ => {}
        }
    }
    counters
}

/// Whether `value` is written as `global + 1`, or the like.
fn adds_to(value: &Expr, global: usize) -> bool {
    matches!(&value.kind, ExprKind::Arithmetic { operator: Arithmetic::Add, left, right }
        if matches!(left.kind, ExprKind::Global(read) if read == global) && literal(right) > Some(0.0))
}

/// What a model does about the warm-up itself.
struct Handling {
    /// For each body, whether it runs when the warm-up is over, and so may note where a counter stands.
    at_warmup: Vec<bool>,
    /// Whether its events can tell if the warm-up is over.
    has_tests: bool,
}

impl Handling {
    fn new(survey: &Survey) -> Handling {
        let model = survey.model;
        let given = model.warmup.map_or(&[][..], |body| &survey.acts[body]);
        let names_warmup = |act: &Act| {
            survey.is_builtin(act.expr(), "warmup")
                || given.iter().any(|part| match (part.expr(), act.expr()) {
                    (Some(ExprKind::Param(a)), Some(ExprKind::Param(b))) => a == b,
                    (Some(ExprKind::Global(a)), Some(ExprKind::Global(b))) => a == b,
                    _ => false,
                })
        };
        let hooks = survey.all().filter_map(|(_, act)| match act.scheduled()? {
            (body, Schedule { when: When::Once(Moment::At(time) | Moment::After(time)), .. }) => {
                acts_of(time).iter().any(names_warmup).then_some(body)
            }
            _ => None,
        });
        let mut at_warmup = survey.unmarked();
        survey.reach(hooks, &mut at_warmup, |act| survey.callees(act));
        let sets_flag = |act: &Act| act.target().and(act.global()).is_some_and(|it| model.globals[it].ty == Type::Bool);
        let has_tests = survey.all().any(|(body, act)| {
            model.bodies[body].role != Role::TopLevel && names_warmup(act) || at_warmup[body] && sets_flag(act)
        });
        Handling { at_warmup, has_tests }
    }
}
