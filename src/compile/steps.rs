//! The steps of a process as they are laid down, joined by labels.

use std::sync::Arc;

use super::statements::sequence;
use crate::diagnostic::Span;
use crate::runtime::{Lambda, Local, Size, Step, WordFn};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Label(u32);

#[derive(Clone, Copy)]
enum Meaning {
    Step(u32),
    SameAs(Label),
}

/// Where `break`, `continue` and `return` lead.
#[derive(Clone, Copy)]
pub struct Exits {
    pub on_break: Label,
    pub on_continue: Label,
    pub on_return: Label,
}

/// A waiting statement's step.
pub struct Waiting {
    pub code: WordFn,
    pub test: Option<Arc<Lambda>>,
    pub live: Size,
    pub locals: Vec<Local>,
    /// False for a call in line, which waits only if its callee does.
    pub waits: bool,
}

pub struct Steps {
    steps: Vec<Step>,
    labels: Vec<Meaning>,
    /// What the next step laid down will be called.
    here: Label,
    /// Statements that will share the next step.
    gathered: Vec<WordFn>,
    exits: Exits,
    pub span: Span,
}

impl Steps {
    pub fn new(span: Span) -> Steps {
        let (start, end) = (Label(0), Label(1));
        Steps {
            steps: Vec::new(),
            labels: vec![Meaning::Step(Step::END); 2],
            here: start,
            gathered: Vec::new(),
            exits: Exits { on_break: end, on_continue: end, on_return: end },
            span,
        }
    }

    /// A label that is never placed leads out of the routine.
    pub fn label(&mut self) -> Label {
        self.labels.push(Meaning::Step(Step::END));
        Label(self.labels.len() as u32 - 1)
    }

    pub fn statement(&mut self, statement: WordFn) {
        self.gathered.push(statement);
    }

    fn close_gathered(&mut self) {
        if !self.gathered.is_empty() {
            let code = sequence(std::mem::take(&mut self.gathered));
            let Exits { on_break, on_continue, on_return } = self.exits;
            self.lay(code, |next| [next, on_break, on_continue, on_return]);
        }
    }

    fn lay(&mut self, code: WordFn, exits: impl FnOnce(Label) -> [Label; 4]) -> &mut Step {
        self.labels[self.here.0 as usize] = Meaning::Step(self.steps.len() as u32);
        self.here = self.label();
        let exits = exits(self.here).map(|label| label.0);
        self.steps.push_mut(Step {
            code,
            exits,
            waits: false,
            live: Size::default(),
            locals: Vec::new(),
            test: None,
            span: self.span,
        })
    }

    /// The number that the next waiting step will have.
    pub fn next_number(&mut self) -> u32 {
        self.close_gathered();
        self.steps.len() as u32
    }

    /// Goes on if `test` gives 1, and to `otherwise` if it gives 0.
    pub fn unless(&mut self, test: WordFn, otherwise: Label) {
        self.close_gathered();
        self.lay(test, |next| [otherwise, next, next, next]);
    }

    pub fn wait(&mut self, waiting: Waiting, on_preemption: Option<Label>) {
        self.close_gathered();
        let Exits { on_break, on_continue, on_return } = self.exits;
        let step = self.lay(waiting.code, |next| [next, on_preemption.unwrap_or(on_break), on_continue, on_return]);
        (step.waits, step.live, step.test) = (waiting.waits, waiting.live, waiting.test);
        step.locals = waiting.locals;
    }

    /// Goes to `target`. What is laid down next is reached only through `following`.
    pub fn go_to(&mut self, target: Label, following: Label) {
        self.close_gathered();
        self.labels[self.here.0 as usize] = Meaning::SameAs(target);
        self.here = following;
    }

    pub fn place(&mut self, label: Label) {
        self.go_to(label, label);
    }

    pub fn exits(&self) -> Exits {
        self.exits
    }

    pub fn set_exits(&mut self, exits: Exits) {
        self.close_gathered();
        self.exits = exits;
    }

    pub fn finish(mut self) -> Vec<Step> {
        self.close_gathered();
        for exit in self.steps.iter_mut().flat_map(|step| &mut step.exits) {
            let mut label = Label(*exit);
            *exit = loop {
                match self.labels[label.0 as usize] {
                    Meaning::Step(step) => break step,
                    Meaning::SameAs(other) => label = other,
                }
            };
        }
        self.steps
    }
}
