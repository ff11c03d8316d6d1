//! Statements that do not do what they seem to.

use super::{is_fixed_in_advance, literal, removable_kinds};
use crate::check::analysis::acts::{Act, Chance, Position, Survey, acts_of};
use crate::check::analysis::effects::{Deed, Effects};
use crate::check::tree::*;
use crate::diagnostic::Diagnostic;

/// The distributions that stand for how long something takes.
const DURATIONS: [&str; 6] = ["exponential", "next_arrival", "erlang", "gamma", "lognormal", "weibull"];

/// Functions that may be taken to change their argument.
const MAKERS: [&str; 10] =
    ["sorted", "reversed", "shuffled", "round", "floor", "ceil", "clamp", "trim", "lower", "upper"];

/// The warnings about these bodies.
pub fn slips(effects: &Effects, bodies: impl Iterator<Item = BodyId>) -> Vec<Diagnostic> {
    let survey = effects.survey;
    let (removable, runs_later) = (removable_kinds(survey), bodies_that_run_later(survey));
    let mut warnings = Vec::new();
    for body in bodies {
        warnings.extend(given_straight_back(effects, body));
        for act in &survey.acts[body] {
            warnings.extend(dies_with_its_agent(survey, act, &removable));
            warnings.extend(dropped_value(survey, act));
            warnings.extend(match moment(act) {
                Some(Moment::At(time)) if runs_later[body] => delay_as_time(survey, body, act, time),
                Some(Moment::After(delay)) => time_as_delay(survey, delay, "after"),
                _ => None,
            });
            if let Some(WaitKind::Delay(delay)) = act.wait() {
                warnings.extend(time_as_delay(survey, delay, "wait"));
            }
        }
    }
    warnings
}

fn dropped_value(survey: &Survey, act: &Act) -> Option<Diagnostic> {
    let (label, help) = match act.expr().filter(|_| act.position == Position::Alone)? {
        ExprKind::Compare { operator: Comparison::Equal, .. } => ("this only compares", "to assign, write `=`"),
        ExprKind::Arithmetic { .. } | ExprKind::Join { .. } => (
            "this changes nothing",
            "to keep it, assign it, as in `x += 1`; a function gives it only if it declares a result with `->`",
        ),
        kind if MAKERS.iter().any(|name| survey.is_builtin(Some(kind), name)) => {
            ("this makes a new value, and leaves the old one as it is", "to keep it, assign it to a variable")
        }
        _ => return None,
    };
    Some(Diagnostic::warning("this value is never used").at(act.span).label(label).help(help))
}

fn moment<'m>(act: &Act<'m>) -> Option<&'m Moment> {
    match (act.schedule(), act.statement()) {
        (Some(Schedule { when: When::Once(moment), .. }), _) | (_, Some(StatementKind::Reschedule { moment, .. })) => {
            Some(moment)
        }
        _ => None,
    }
}

/// For each body, whether it can be seen to run after time 0.
fn bodies_that_run_later(survey: &Survey) -> Vec<bool> {
    let is_at_once = |schedule: &Schedule| match &schedule.when {
        When::Once(Moment::At(time) | Moment::After(time)) => {
            literal(time) == Some(0.0) || survey.is_builtin(Some(&time.kind), "now")
        }
        _ => false,
    };
    let scheduled = survey.all().filter_map(|(_, act)| act.scheduled());
    let later = scheduled.filter(|(_, schedule)| !is_at_once(schedule)).map(|(body, _)| body);
    let mut runs_later = survey.unmarked();
    survey.reach(later, &mut runs_later, |act| survey.callees(act).chain(act.scheduled().map(|(body, _)| body)));
    runs_later
}

fn delay_as_time(survey: &Survey, body: BodyId, act: &Act, time: &Expr) -> Option<Diagnostic> {
    let is_duration = DURATIONS.iter().any(|name| survey.is_builtin(Some(&time.kind), name));
    let reads_now = acts_of(time).iter().any(|part| survey.is_builtin(part.expr(), "now"));
    let repeats_itself = act.chance == Chance::Certain && act.scheduled().is_some_and(|(event, _)| event == body);
    (is_duration && !reads_now || repeats_itself && is_fixed_in_advance(survey, time)).then(|| {
        let text = survey.sources.text(time.span);
        let warning = Diagnostic::warning("`at` takes a time on the clock, and this looks like a delay").at(time.span);
        warning.label("this counts from time 0, not from now").help(format!("write `after {text}`"))
    })
}

fn time_as_delay(survey: &Survey, delay: &Expr, word: &str) -> Option<Diagnostic> {
    let ExprKind::Arithmetic { operator: Arithmetic::Add, left, right } = &delay.kind else { return None };
    (survey.is_builtin(Some(&left.kind), "now") && is_fixed_in_advance(survey, right)).then(|| {
        let text = survey.sources.text(right.span);
        let warning = Diagnostic::warning(format!("`{word}` takes a delay, and this looks like a time on the clock"));
        warning.at(delay.span).label("`now` is added to this once more").help(format!("write `{word} {text}`"))
    })
}

/// Keeping the handle shows that the modeller has the block's fate in mind, and a birth is meant to need its parent.
fn dies_with_its_agent(survey: &Survey, act: &Act, removable: &[bool]) -> Option<Diagnostic> {
    let (block, _) = act.scheduled().filter(|(_, schedule)| matches!(schedule.when, When::Once(_)))?;
    let Body { role: Role::Block, agent: Some(kind), .. } = *survey.model.bodies[block] else { return None };
    let needs_agent = |act: &Act| matches!(act.expr(), Some(ExprKind::SelfAgent | ExprKind::Spawn { .. }));
    if !removable[kind] || act.position != Position::Alone || survey.acts[block].iter().any(needs_agent) {
        return None;
    }
    let name = &survey.model.kinds[kind].ty.name;
    let warning = Diagnostic::warning(format!("this block never runs if its `{name}` is removed first"));
    Some(warning.at(survey.first_line(act.span)).label("it uses nothing of the agent, but belongs to it").help(
        "to have it run anyway, make it an `event` outside the agent and schedule that; if it should die with the \
         agent, make it one of the agent's own events",
    ))
}

fn given_straight_back(effects: &Effects, body: BodyId) -> Option<Diagnostic> {
    let survey = effects.survey;
    // Called in line, it leaves the unit with its caller.
    if !survey.callers[body].is_empty() {
        return None;
    }
    let holds_on = |act: &&Act| [Deed::Waits, Deed::Releases].iter().any(|deed| effects.leads_to(body, act, *deed));
    let last = survey.acts[body].iter().rfind(holds_on).filter(|act| !act.in_loop)?;
    matches!(last.wait()?, WaitKind::Acquire(_) | WaitKind::AcquireAny(_)).then(|| {
        let warning = Diagnostic::warning("what this acquires is given straight back").at(last.span);
        let help = "a process gives back all that it holds when it ends; to hold the unit for a time, `wait` here";
        warning.label("the process ends without waiting again").help(help)
    })
}
