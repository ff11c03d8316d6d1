//! Params that nothing reads, and events that nothing leads to. An imported file may offer more than one model needs.

use crate::check::analysis::acts::{Act, Survey};
use crate::check::tree::*;
use crate::diagnostic::{Diagnostic, Span};

pub fn unused(survey: &Survey) -> Vec<Diagnostic> {
    let is_in_main_file = |span: Span| survey.sources.files().get(1).is_none_or(|import| span.start < import.start);
    let warnings = params(survey).into_iter().chain(events(survey));
    warnings.filter(|warning| warning.span.is_some_and(is_in_main_file)).collect()
}

fn params(survey: &Survey) -> Vec<Diagnostic> {
    let mut used = vec![false; survey.model.params.len()];
    for (_, act) in survey.all() {
        if let Some(ExprKind::Param(param)) = act.expr() {
            used[*param] = true;
        }
    }
    let unused = survey.model.params.iter().zip(used).filter(|(_, used)| !used);
    let warn = |param: &Param| {
        let warning = Diagnostic::warning(format!("the param `{}` is never used", param.name)).at(param.span);
        warning.label("setting or sweeping this changes nothing").help("use it in the model, or take it out")
    };
    unused.map(|(param, _)| warn(param)).collect()
}

/// Of events that would only run after another unused one, that one alone is named.
fn events(survey: &Survey) -> Vec<Diagnostic> {
    let bodies = &survey.model.bodies;
    let named = |act: &Act| survey.callees(act).chain(act.scheduled().map(|(body, _)| body)).chain(act.in_background());
    let with_role = |role| (0..bodies.len()).filter(move |body| bodies[*body].role == role);
    let mut reached = survey.unmarked();
    survey.reach(with_role(Role::TopLevel), &mut reached, named);

    let mut warnings = Vec::new();
    let mut unspawned = vec![false; survey.model.kinds.len()];
    for (index, kind) in survey.model.kinds.iter().enumerate() {
        unspawned[index] = !reached[kind.set_fields];
    }
    let mut is_named = survey.unmarked();
    for (body, act) in survey.all() {
        named(act).filter(|other| *other != body).for_each(|other| is_named[other] = true);
    }
    for kind in survey.model.kinds.iter().filter(|kind| !is_named[kind.set_fields]) {
        let roots = [kind.set_fields].into_iter().chain(kind.start);
        if survey.reach(roots, &mut reached, named).len() > 1 {
            let warning = Diagnostic::warning(format!("nothing spawns a `{}`", kind.ty.name));
            let warning = warning.at(survey.first_line(bodies[kind.set_fields].span)).label("none of this ever runs");
            warnings.push(warning.help(format!("make one with `spawn {}(...)`", kind.ty.name)));
        }
    }
    let (unnamed, named_by_others): (Vec<_>, Vec<_>) = with_role(Role::Event).partition(|event| !is_named[*event]);
    for event in unnamed.into_iter().chain(named_by_others) {
        let is_new = !survey.reach([event], &mut reached, named).is_empty();
        if is_new && !bodies[event].agent.is_some_and(|kind| unspawned[kind]) {
            warnings.push(never_runs(survey, event));
        }
    }
    warnings
}

fn never_runs(survey: &Survey, event: BodyId) -> Diagnostic {
    let Body { name, span, parameters, agent, .. } = &*survey.model.bodies[event];
    let call = format!("{name}({})", if *parameters == 0 { "" } else { "..." });
    let place = if agent.is_some() { "in the agent's body" } else { "at the top level" };
    Diagnostic::warning(format!("the event `{name}` never runs"))
        .at(survey.first_line(*span))
        .label("nothing that runs schedules or calls it")
        .help(format!("to start it, write `schedule {call} at now` {place}"))
}
