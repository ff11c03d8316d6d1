//! Uses of a global before its declaration has run.

use super::acts::{Act, Chance, Node, Survey};
use crate::check::tree::*;
use crate::diagnostic::{Diagnostic, Span};

#[derive(Default)]
pub struct EarlyUses {
    /// The globals that may be used early.
    pub possible: Vec<usize>,
    /// An error for each that is sure to be.
    pub certain: Vec<Diagnostic>,
}

impl EarlyUses {
    /// Follows a top level. A body needs looking at only when first reached, as fewest globals are declared then.
    pub fn new(survey: &Survey, top_level: BodyId) -> EarlyUses {
        let (model, acts) = (survey.model, &survey.acts[top_level]);
        let mut undeclared = vec![false; model.globals.len()];
        acts.iter().filter_map(declared).for_each(|global| undeclared[global] = true);
        let (mut maybe_run, mut surely_run) = (survey.unmarked(), survey.unmarked());
        let mut rejected = vec![false; model.globals.len()];
        let surely_called = |act: &Act| survey.callees(act).take(if act.chance == Chance::Certain { 2 } else { 0 });
        let mut closing = if top_level == model.top_level { closing_bodies(survey) } else { Vec::new() };
        let mut uses = EarlyUses::default();
        for act in acts {
            let mut roots: Vec<BodyId> = maybe_called(survey, act).collect();
            // Ctrl-C can cut the top level short in any call or loop.
            if !roots.is_empty() || matches!(act.node, Node::Round) {
                roots.append(&mut closing);
            }
            let reached = survey.reach(roots, &mut maybe_run, |act| maybe_called(survey, act));
            let inner = reached.iter().flat_map(|body| &survey.acts[*body]);
            uses.possible.extend(inner.chain([act]).filter_map(Act::global).filter(|global| undeclared[*global]));

            let reached = survey.reach(surely_called(act), &mut surely_run, surely_called);
            let inner = reached.iter().flat_map(|body| survey.acts[*body].iter().map(|inner| (Some(*body), inner)));
            for (body, inner) in inner.chain([(None, act)]).filter(|(_, inner)| inner.chance == Chance::Certain) {
                if let Some(global) = inner.global().filter(|global| undeclared[*global] && !rejected[*global]) {
                    rejected[global] = true;
                    uses.certain.push(too_early(survey, global, act.span, body.map(|body| (body, inner.span))));
                }
            }
            if let Some(global) = declared(act) {
                undeclared[global] = false;
            }
        }
        uses
    }
}

fn declared(act: &Act) -> Option<usize> {
    if let StatementKind::Declare { global, .. } = act.statement()? { Some(*global) } else { None }
}

/// The values of `run until` are worked out when they are first needed.
fn maybe_called(survey: &Survey, act: &Act) -> impl Iterator<Item = BodyId> + use<> {
    let times = [("horizon", survey.model.horizon), ("warmup", survey.model.warmup)];
    let time = times.into_iter().find(|(name, _)| survey.is_builtin(act.expr(), name)).and_then(|(_, body)| body);
    survey.callees(act).chain(time)
}

/// What still runs when a run is ended early.
fn closing_bodies(survey: &Survey) -> Vec<BodyId> {
    let is_hook = |schedule: &Schedule| matches!(schedule.when, When::End | When::Pause);
    let mut schedules = survey.all().filter_map(|(_, act)| act.schedule());
    let has_groups = schedules.any(|schedule| is_hook(schedule) && matches!(schedule.action, Action::Group(_)));
    let scheduled = survey.all().filter_map(|(_, act)| act.scheduled());
    let hooks = scheduled.filter(|(_, it)| is_hook(it) || has_groups && matches!(it.when, When::In(_)));
    let Model { reports, horizon, warmup, .. } = survey.model;
    hooks.map(|(body, _)| body).chain(reports.iter().map(|report| report.body)).chain(*horizon).chain(*warmup).collect()
}

fn too_early(survey: &Survey, global: usize, place: Span, inner: Option<(BodyId, Span)>) -> Diagnostic {
    let Global { name, span, .. } = &survey.model.globals[global];
    let error = Diagnostic::error(format!("`{name}` is used before its declaration has run")).at(place);
    let error = match inner {
        Some((body, used)) => {
            error.label("this runs first").related(used, format!("{} uses it here", survey.title(body)))
        }
        None => error.label("used here"),
    };
    let help = format!("the top level runs from top to bottom, so give `{name}` its value further up");
    error.related(*span, "it has no value until this has run").help(help)
}
