//! What each body does, itself or in whatever it calls, and the chain of calls that shows it.

use std::collections::VecDeque;

use super::acts::{Act, Node, Survey, kind_of};
use super::sharing::Sharing;
use crate::check::tree::*;
use crate::diagnostic::Diagnostic;
use crate::types::{Effect, Signature, Type};

/// How many calls of a chain a message points at.
const LINKS_SHOWN: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Deed {
    Waits,
    Releases,
    /// Changes something that outlasts it.
    Changes,
    Draws,
    ReadsClock,
    InputOutput,
    UsesGlobal,
    /// Uses something of the run's that another thread cannot have a copy of.
    UsesRun,
}

const DEEDS: [Deed; 8] = {
    use Deed::*;
    [Waits, Releases, Changes, Draws, ReadsClock, InputOutput, UsesGlobal, UsesRun]
};

/// Why a body does a deed. Each pair is a body and a place among its acts.
#[derive(Clone, Copy)]
struct Cause {
    /// The body that it calls on the shortest way there, and where.
    call: Option<(BodyId, usize)>,
    origin: (BodyId, usize),
}

pub struct Effects<'s, 'm> {
    pub survey: &'s Survey<'m>,
    pub sharing: Sharing<'s, 'm>,
    /// By deed, then by body.
    causes: [Vec<Option<Cause>>; DEEDS.len()],
}

impl<'s, 'm> Effects<'s, 'm> {
    pub fn new(survey: &'s Survey<'m>) -> Effects<'s, 'm> {
        let mut effects = Effects { survey, sharing: Sharing::new(survey), causes: Default::default() };
        effects.causes = DEEDS.map(|deed| effects.spread(deed));
        effects
    }

    pub fn does(&self, body: BodyId, deed: Deed) -> bool {
        self.causes[deed as usize][body].is_some()
    }

    /// Whether the act does the deed, itself or in what it calls.
    pub fn leads_to(&self, body: BodyId, act: &Act<'m>, deed: Deed) -> bool {
        self.itself(body, act, deed).is_some() || self.survey.callees(act).any(|callee| self.does(callee, deed))
    }

    /// If any of the acts leads to any of the deeds, an error that points at it and shows how.
    pub fn forbid(&self, body: BodyId, acts: &[Act<'m>], deeds: &[Deed]) -> Option<(Deed, Diagnostic)> {
        let mut pairs = acts.iter().flat_map(|act| deeds.iter().map(move |deed| (act, *deed)));
        let (act, deed) = pairs.find(|(act, deed)| self.leads_to(body, act, *deed))?;
        let error = Diagnostic::error("").at(act.span);
        if let Some(what) = self.itself(body, act, deed) {
            return Some((deed, error.label(format!("this {}", self.phrase(what)))));
        }
        let callee = self.survey.callees(act).find(|callee| self.does(*callee, deed))?;
        Some((deed, self.trace(error, callee, deed)))
    }

    /// Adds to an error about `first` the calls by which that body comes to do the deed.
    pub fn trace(&self, mut error: Diagnostic, first: BodyId, deed: Deed) -> Diagnostic {
        let (survey, causes) = (self.survey, &self.causes[deed as usize]);
        let Some(Cause { origin: (last, place), .. }) = causes[first] else { return error };
        let origin = &survey.acts[last][place];
        let phrase = self.itself(last, origin, deed).map_or(String::new(), |what| self.phrase(what));
        let mut caller = first;
        for _ in 0..LINKS_SHOWN {
            let Some((callee, place)) = causes[caller].and_then(|cause| cause.call) else { break };
            let link = match survey.model.bodies[callee].role {
                Role::Spawn => format!("{} leads to {}", survey.title(caller), survey.title(callee)),
                _ => format!("{} calls {}", survey.title(caller), survey.title(callee)),
            };
            error = error.related(survey.acts[caller][place].span, link);
            caller = callee;
        }
        if caller != last {
            error = error.note(format!("further calls lead from {} to {}", survey.title(caller), survey.title(last)));
        }
        let error = error.label(format!("{} {phrase}", survey.title(first)));
        error.related(survey.first_line(origin.span), format!("{} {phrase} here", survey.title(last)))
    }

    fn spread(&self, deed: Deed) -> Vec<Option<Cause>> {
        // What may not wait is told so where it does, and its callers are left in peace.
        let may_do = |body: BodyId| {
            deed != Deed::Waits || matches!(self.survey.model.bodies[body].role, Role::Event | Role::Block)
        };
        let own_cause = |(body, acts): (BodyId, &Vec<Act<'m>>)| {
            let place = acts.iter().position(|act| self.itself(body, act, deed).is_some())?;
            may_do(body).then_some(Cause { call: None, origin: (body, place) })
        };
        let mut causes: Vec<Option<Cause>> = self.survey.acts.iter().enumerate().map(own_cause).collect();
        let known = causes.iter().enumerate().filter_map(|(body, cause)| Some((body, cause.as_ref()?.origin)));
        let mut unspread: VecDeque<_> = known.collect();
        while let Some((callee, origin)) = unspread.pop_front() {
            for &(caller, place) in &self.survey.callers[callee] {
                if causes[caller].is_none() && may_do(caller) {
                    causes[caller] = Some(Cause { call: Some((callee, place)), origin });
                    unspread.push_back((caller, origin));
                }
            }
        }
        causes
    }

    /// How the act does the deed, leaving aside what it calls.
    fn itself(&self, body: BodyId, act: &Act<'m>, deed: Deed) -> Option<What<'m>> {
        let builtin = |effect| {
            let (signature, _) = self.survey.builtin(act)?;
            signature.effects.contains(&effect).then_some(What::Builtin(signature, effect))
        };
        match deed {
            Deed::Waits => act.is_waiting_statement().then_some(What::Plainly("waits")),
            Deed::Releases => {
                matches!(act.statement()?, StatementKind::Release(_)).then_some(What::Plainly("releases a resource"))
            }
            Deed::Changes => {
                let changed = self.survey.changed_object(act).filter(|object| self.sharing.may_last(object, body));
                changed.map(What::ChangesObject).or_else(|| change_of_run(act)).or_else(|| builtin(Effect::ChangesRun))
            }
            Deed::Draws => match act.expr()? {
                ExprKind::RandomAgent(_) => Some(What::Plainly("draws a random agent")),
                _ => builtin(Effect::Draws),
            },
            Deed::ReadsClock => builtin(Effect::ReadsClock),
            Deed::InputOutput => builtin(Effect::InputOutput),
            Deed::UsesGlobal => act.global().map(What::UsesGlobal),
            Deed::UsesRun => change_of_run(act).or_else(|| self.use_of_run(act)).or_else(|| {
                let effects = [Effect::ReadsClock, Effect::ReadsRun, Effect::ChangesRun, Effect::InputOutput];
                effects.into_iter().find_map(builtin)
            }),
        }
    }

    fn use_of_run(&self, act: &Act<'m>) -> Option<What<'m>> {
        let Node::Expr(expr) = act.node else { return None };
        match (&expr.kind, &expr.ty) {
            (ExprKind::Global(global), ty) => {
                let can_change = self.survey.model.globals[*global].mutable || !self.sharing.references(ty).is_empty();
                can_change.then_some(What::UsesGlobal(*global))
            }
            (ExprKind::All(_) | ExprKind::Count(_) | ExprKind::RandomAgent(_) | ExprKind::AgentWithId { .. }, _) => {
                Some(What::Plainly("uses agents"))
            }
            (ExprKind::Builtin { .. }, Type::Stream) => Some(What::Plainly("uses a named stream")),
            (ExprKind::Builtin { .. }, Type::Display) => Some(What::Plainly("uses a display")),
            _ => None,
        }
    }

    fn phrase(&self, what: What) -> String {
        let model = self.survey.model;
        match what {
            What::Plainly(phrase) => phrase.into(),
            What::ChangesObject(object) => format!("changes {}", self.survey.quote(object.span, "a collection")),
            What::ChangesGlobal(global) => format!("changes `{}`", model.globals[global].name),
            What::ChangesField(kind, field) => format!("changes `{}`", model.kinds[kind].fields[field].name),
            What::UsesGlobal(global) => {
                let Global { name, mutable, ty, .. } = &model.globals[global];
                match mutable {
                    true => format!("uses the `var` global `{name}`"),
                    false if self.sharing.references(ty).is_empty() => format!("uses the global `{name}`"),
                    false => format!("uses the global `{name}` (of type `{ty}`, whose contents can change)"),
                }
            }
            What::Builtin(Signature { name, receiver, .. }, effect) => match effect {
                Effect::Draws => "draws a random number".into(),
                Effect::ReadsClock if receiver.is_some() => format!("reads the time-weighted `{name}`"),
                Effect::ReadsClock if matches!(*name, "now" | "current") => format!("reads `{name}`"),
                Effect::ReadsClock => format!("reads the clock (for `{name}`)"),
                Effect::ReadsRun => format!("reads `{name}`"),
                _ => format!("calls `{name}`"),
            },
        }
    }
}

/// What an act does, kept until a message needs it in words.
#[derive(Clone, Copy)]
enum What<'m> {
    Plainly(&'static str),
    ChangesObject(&'m Expr),
    ChangesGlobal(usize),
    ChangesField(usize, usize),
    UsesGlobal(usize),
    Builtin(&'static Signature, Effect),
}

/// A change that the language makes, rather than a built-in.
fn change_of_run<'m>(act: &Act<'m>) -> Option<What<'m>> {
    let phrase = match (act.target(), act.statement(), act.expr()) {
        (Some(Target::Global(global)), ..) | (_, Some(StatementKind::Declare { global, .. }), _) => {
            return Some(What::ChangesGlobal(*global));
        }
        (Some(Target::Field { agent, field }), ..) => return Some(What::ChangesField(kind_of(&agent.ty)?, *field)),
        (_, Some(StatementKind::Cancel(_)), _) => "cancels an event",
        (_, Some(StatementKind::Reschedule { .. }), _) => "reschedules an event",
        (_, Some(StatementKind::Remove(_)), _) => "removes an agent",
        (_, Some(StatementKind::Release(_)), _) => "releases a resource",
        (_, Some(StatementKind::Record { .. }), _) => "records a row",
        (.., Some(ExprKind::Spawn { .. })) => "spawns an agent",
        (.., Some(ExprKind::Schedule(_))) => "schedules an event",
        _ if act.is_waiting_statement() => "waits",
        _ => return None,
    };
    Some(What::Plainly(phrase))
}
