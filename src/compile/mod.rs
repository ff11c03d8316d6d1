//! Turns the typed tree into closures, once for each set of params, which are constants to it.

mod agents;
mod arithmetic;
mod bodies;
mod branches;
mod builtins;
mod calls;
mod collections;
mod comparison;
mod expressions;
mod frame;
mod layout;
mod loops;
mod operands;
mod params;
mod routine;
mod scheduling;
mod statements;
mod steps;
mod text;
mod variables;
mod waits;

use std::sync::Arc;

use crate::check::tree::{BodyId, Model};
use crate::diagnostic::{Diagnostic, Sources};
use crate::runtime::{Body, Datum, Kind, Outline, Program, Routine, Size};
use frame::Frame;

/// `set` overrides params by position. Fails only if a param's default does.
pub fn compile(model: &Model, sources: &Sources, set: &[Option<Datum>]) -> Result<Program, Diagnostic> {
    let mut compiler = Compiler::new(model, sources, &Program::default());
    compiler.settle_params(set)?;
    // The top level goes first, since it shows which globals are constants.
    let mut top_level = Some(compiler.body(model.top_level));
    let bodies = (0..model.bodies.len())
        .map(|id| top_level.take_if(|_| id == model.top_level).unwrap_or_else(|| compiler.body(id)))
        .collect();
    Ok(compiler.program(bodies))
}

/// Compiles what `model` adds to `before`, or replaces in it.
pub fn extend(program: &Program, before: &Model, model: &Model, sources: &Sources) -> Result<Program, Diagnostic> {
    let mut compiler = Compiler::new(model, sources, program);
    compiler.settle_params(&[])?;
    let bodies = (0..model.bodies.len()).map(|id| match before.bodies.get(id) {
        Some(old) if Arc::ptr_eq(old, &model.bodies[id]) => {
            Body { writes: model.facts[id].writes, ..program.bodies[id].clone() }
        }
        _ => compiler.body(id),
    });
    let bodies = bodies.collect();
    Ok(compiler.program(bodies))
}

struct Compiler<'a> {
    model: &'a Model,
    outline: Outline,
    kinds: Vec<Arc<Kind>>,
    routines: Vec<Arc<Routine>>,
    /// The word of each `let` global that is known before the run.
    constants: Vec<Option<u64>>,
    /// Every body that the code compiled so far calls.
    called: Vec<BodyId>,
    frame: Frame,
}

impl<'a> Compiler<'a> {
    fn new(model: &'a Model, sources: &Sources, earlier: &Program) -> Compiler<'a> {
        let (globals, globals_size) = layout::globals(&model.globals);
        let outline = Outline {
            sources: sources.clone(),
            params: earlier.outline.params.clone(),
            path_params: earlier.outline.path_params.clone(),
            globals,
            globals_size,
            literals: earlier.outline.literals,
            conditions: model.conditions.clone(),
            reports: model.reports.iter().map(|report| (report.name.clone(), report.body)).collect(),
            top_level: model.top_level,
            horizon: model.horizon,
            warmup: model.warmup,
            ties_in_order: model.ties_in_order,
            event_numbers: Vec::new(),
        };
        Compiler {
            model,
            outline,
            kinds: model.kinds.iter().map(|kind| Arc::new(layout::kind(kind))).collect(),
            routines: earlier.routines.clone(),
            constants: vec![None; model.globals.len()],
            called: Vec::new(),
            frame: Frame::default(),
        }
    }

    fn program(&self, bodies: Vec<Body>) -> Program {
        let frames = bodies.iter().map(|body| body.frame).chain(self.routines.iter().map(|routine| routine.frame));
        Program {
            largest_frame: frames.fold(Size::SMALLEST_FRAME, Size::max),
            bodies,
            routines: self.routines.clone(),
            kinds: self.kinds.clone(),
            outline: Arc::new(self.outline.clone()),
        }
    }
}
