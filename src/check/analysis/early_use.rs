//! Uses of a global before its declaration has run.

use super::acts::{Act, Chance, Survey};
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
        let mut uses = EarlyUses::default();
        for act in acts {
            let reached = survey.reach(maybe_called(survey, act), &mut maybe_run, |act| maybe_called(survey, act));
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
