//! Reading, assigning and updating locals and globals.

use super::Compiler;
use super::arithmetic::{Wrapper, arithmetic};
use super::operands::{Operand, Operation, by_shape};
use crate::check::tree::{Arithmetic, Expr, Target};
use crate::diagnostic::Span;
use crate::runtime::{Code, Fault, Repr, Slot, Variable, Word, WordFn, flow};

impl Compiler<'_> {
    pub fn global(&mut self, index: usize, span: Span) -> Code {
        let variable = self.outline.globals[index].variable;
        match (self.guard(index, span), self.constants[index]) {
            (Some(guard), _) => after(guard, variable.read()),
            (None, Some(word)) => Code::Word(Word::Constant(word), variable.repr),
            (None, None) => variable.read(),
        }
    }

    /// The test that a global's declaration has run, where that is in doubt.
    fn guard(&self, index: usize, span: Span) -> Option<WordFn> {
        let global = &self.model.globals[index];
        if !global.guarded {
            return None;
        }
        let (name, declaration) = (global.name.clone(), global.span);
        Some(Box::new(move |run| {
            if run.declared[index] {
                return Ok(flow::NEXT);
            }
            let error =
                crate::diagnostic::Diagnostic::error(format!("`{name}` is used before its declaration has run"));
            Err(Fault::from(error.at(span).related(declaration, "it is declared here").help("move the declaration up")))
        }))
    }

    pub fn declare(&mut self, index: usize, value: &Expr) -> WordFn {
        let value = self.expr(value);
        if let (Code::Word(Word::Constant(word), _), false) = (&value, self.model.globals[index].mutable) {
            self.constants[index] = Some(*word);
        }
        let assign = store(self.outline.globals[index].variable, value);
        Box::new(move |run| {
            assign(run)?;
            run.declared[index] = true;
            Ok(flow::NEXT)
        })
    }

    pub fn assign(&mut self, target: &Target, value: &Expr, span: Span) -> WordFn {
        self.frame.seen.changes += 1;
        if let Some(append) = self.append(target, value) {
            return append;
        }
        match target {
            Target::Field { agent, field } => self.assign_field(agent, *field, value),
            Target::Local(local) => {
                let value = self.expr(value);
                store(self.local(*local), value)
            }
            Target::Global(index) => {
                let assign = store(self.outline.globals[*index].variable, self.expr(value));
                guarded(self.guard(*index, span), assign)
            }
        }
    }

    pub fn update(&mut self, target: &Target, operator: Arithmetic, value: &Expr, span: Span) -> WordFn {
        self.frame.seen.changes += 1;
        let (slot, guard) = match target {
            Target::Field { agent, field } => return self.update_field(agent, *field, operator, value, span),
            Target::Local(local) => (self.local(*local).slot, None),
            Target::Global(index) => (self.outline.globals[*index].variable.slot, self.guard(*index, span)),
        };
        guarded(guard, arithmetic(operator, &value.ty, span, SlotUpdate(slot, self.word(value))).into_closure())
    }
}

pub struct SlotUpdate(pub Slot, pub Word);

impl Wrapper for SlotUpdate {
    fn wrap(self, operation: impl Operation) -> Word {
        let SlotUpdate(slot, value) = self;
        by_shape!(value => Word::new(move |run| {
            run.words[slot] = operation(run.words[slot], value.get(run)?)?;
            Ok(flow::NEXT)
        }))
    }
}

pub fn store(variable: Variable, value: Code) -> WordFn {
    let slot = variable.slot;
    if variable.repr == Repr::Value {
        return Box::new(move |run| {
            let value = value.value(run)?;
            run.values[slot].set(value);
            Ok(flow::NEXT)
        });
    }
    let value = value.into_word();
    by_shape!(value => Box::new(move |run| {
        run.words[slot] = value.get(run)?;
        Ok(flow::NEXT)
    }))
}

/// `code`, once `first` has run.
pub fn after(first: WordFn, code: Code) -> Code {
    match code {
        Code::Word(word, repr) => Code::word(repr, move |run| first(run).and_then(|_| word.get(run))),
        code => Code::Closure(Box::new(move |run| first(run).and_then(|_| code.value(run)))),
    }
}

fn guarded(guard: Option<WordFn>, statement: WordFn) -> WordFn {
    match guard {
        Some(guard) => Box::new(move |run| guard(run).and_then(|_| statement(run))),
        None => statement,
    }
}
