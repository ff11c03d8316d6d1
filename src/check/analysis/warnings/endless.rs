//! A model that would go on for ever.

use super::{is_fixed_in_advance, removable_kinds};
use crate::check::analysis::acts::{Act, Chance, Position, Survey, acts_in};
use crate::check::tree::*;
use crate::diagnostic::Diagnostic;

/// A warning, if the run needs a horizon that the model does not give.
pub fn endless(survey: &Survey) -> Option<Diagnostic> {
    let uses = |name| survey.all().any(|(_, act)| survey.is_builtin(act.expr(), name));
    if survey.model.horizon.is_some() || uses("stop") {
        return None;
    }
    let withdraws =
        |act: &Act| matches!(act.statement(), Some(StatementKind::Cancel(_) | StatementKind::Reschedule { .. }));
    let withdraws = survey.all().any(|(_, act)| withdraws(act));
    let search = Search { survey, withdraws, reads_current: uses("current"), removable: removable_kinds(survey) };
    let started = survey.reach([survey.model.top_level], &mut survey.unmarked(), |act| search.started(act));
    let mut acts = started.iter().flat_map(|body| survey.acts[*body].iter().map(move |act| (*body, act)));
    let (act, label) = acts.find_map(|(body, act)| Some((act, search.repetition(body, act)?)))?;
    let warning = Diagnostic::warning("this model would run for ever").at(survey.first_line(act.span)).label(label);
    Some(warning.help(
        "end it with `run until 100`, `--until 100` or `stop()`; or if this only observes, schedule it `passive`",
    ))
}

struct Search<'s, 'm> {
    survey: &'s Survey<'m>,
    /// Whether the model has any `cancel` or `reschedule`.
    withdraws: bool,
    reads_current: bool,
    removable: Vec<bool>,
}

impl<'m> Search<'_, 'm> {
    /// The bodies that the act is all but sure to run, now or later.
    fn started(&self, act: &Act<'m>) -> Vec<BodyId> {
        let scheduled = act.scheduled().filter(|_| self.will_fire(act)).map(|(body, _)| body);
        self.survey.callees(act).chain(scheduled).filter(|_| act.chance != Chance::Possible).collect()
    }

    /// Whether the act schedules something that keeps the run going, and that nothing can call off.
    fn will_fire(&self, act: &Act<'m>) -> bool {
        let Some(schedule) = act.schedule() else { return false };
        let owner = act.scheduled().and_then(|(body, _)| self.survey.model.bodies[body].agent);
        let has_handle = act.position != Position::Alone || self.reads_current;
        let may_be_called_off = self.withdraws && has_handle || owner.is_some_and(|kind| self.removable[kind]);
        let is_finite = match &schedule.when {
            When::Once(Moment::At(time) | Moment::After(time)) | When::Every { from: Some(time), .. } => {
                self.survey.is_builtin(Some(&time.kind), "now") || is_fixed_in_advance(self.survey, time)
            }
            When::Every { .. } => true,
            When::Pause | When::End | When::In(_) => false,
        };
        is_finite && !schedule.passive && !may_be_called_off
    }

    fn repetition(&self, body: BodyId, act: &Act<'m>) -> Option<&'static str> {
        if act.chance == Chance::Possible {
            return None;
        }
        if let Some(StatementKind::While { condition: Expr { kind: ExprKind::Int(1), .. }, body }) = act.statement() {
            // The loop's own chance shows that nothing in it jumps away or waits for more than a time.
            return self.only_sleeps(body).then_some("this loop never ends");
        }
        match &act.schedule().filter(|_| self.will_fire(act))?.when {
            When::Every { until: None, .. } => Some("this repeats without end"),
            When::Once(Moment::After(_)) if act.chance == Chance::Certain && act.scheduled()?.0 == body => {
                Some("each firing schedules the next")
            }
            _ => None,
        }
    }

    /// Whether the statements wait, and only for times that are sure to come.
    fn only_sleeps(&self, statements: &'m [Statement]) -> bool {
        let acts = acts_in(statements);
        let is_finite =
            |wait: &WaitKind| matches!(wait, WaitKind::Delay(delay) if is_fixed_in_advance(self.survey, delay));
        let calls_event = |act| self.survey.callees(act).any(|body| self.survey.model.bodies[body].role == Role::Event);
        let mut waits = acts.iter().filter_map(Act::wait).peekable();
        waits.peek().is_some() && waits.all(is_finite) && !acts.iter().any(calls_event)
    }
}
