//! The frame of the body being compiled.
//!
//! Slots are given out as a stack. A callee's frame begins at `top`, so its arguments are written straight into
//! its parameters, and a waiting process need save only what lies below `top`.

use super::{Compiler, layout};
use crate::check::tree::{BodyId, LocalId};
use crate::runtime::{Base, Local, Repr, Size, Variable};

#[derive(Default)]
pub struct Frame {
    pub body: BodyId,
    pub top: Size,
    pub size: Size,
    pub locals: Vec<Option<Variable>>,
    /// The locals that have a slot, oldest first.
    placed: Vec<LocalId>,
    /// Whether the statement being compiled can be left from inside an expression.
    pub jumps: bool,
    pub seen: Seen,
}

/// Counts of what has been compiled, which show whether an order of evaluation matters.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Seen {
    pub changes: usize,
    pub draws: usize,
}

pub struct Mark {
    top: Size,
    placed: usize,
}

impl Frame {
    pub fn new(body: BodyId, locals: usize) -> Frame {
        Frame { body, locals: vec![None; locals], ..Frame::default() }
    }

    pub fn temporary(&mut self, repr: Repr) -> Variable {
        let variable = layout::allocate(&mut self.top, Base::Frame, repr);
        self.size = self.size.max(self.top);
        variable
    }

    pub fn mark(&self) -> Mark {
        Mark { top: self.top, placed: self.placed.len() }
    }

    /// Frees every slot given out since `mark`.
    pub fn release(&mut self, mark: Mark) {
        self.top = mark.top;
        self.placed.drain(mark.placed..).for_each(|local| self.locals[local] = None);
    }
}

impl Compiler<'_> {
    /// A local gets its slot where it is first named, which is where it is declared.
    pub fn local(&mut self, local: LocalId) -> Variable {
        self.frame.locals[local].unwrap_or_else(|| {
            let variable = self.frame.temporary(Repr::of(&self.model.bodies[self.frame.body].locals[local].ty));
            self.frame.locals[local] = Some(variable);
            self.frame.placed.push(local);
            variable
        })
    }

    pub fn locals_in_scope(&self) -> Vec<Local> {
        let declared = &self.model.bodies[self.frame.body].locals;
        let local = |id: &LocalId| {
            Some(Local {
                name: declared[*id].name.clone(),
                ty: declared[*id].ty.clone(),
                variable: self.frame.locals[*id]?,
            })
        };
        // The checker's temporaries are named after their expressions.
        let is_declared = |local: &Local| local.name.chars().all(|c| c.is_alphanumeric() || c == '_');
        self.frame.placed.iter().filter_map(local).filter(is_declared).collect()
    }

    pub fn scoped<R>(&mut self, compile: impl FnOnce(&mut Self) -> R) -> R {
        let mark = self.frame.mark();
        let compiled = compile(self);
        self.frame.release(mark);
        compiled
    }

    pub fn in_process(&self) -> bool {
        self.model.facts[self.frame.body].waits
    }
}
