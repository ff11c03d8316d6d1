//! Functions, events and blocks.

use std::sync::Arc;

use super::frame::Frame;
use super::{Compiler, layout};
use crate::check::tree::{self, BodyId, Role, StatementKind};
use crate::runtime::{Body, BodyKind, Code, Heading, Size, WordFn, flow};
use crate::types::Type;

impl Compiler<'_> {
    pub fn body(&mut self, id: BodyId) -> Body {
        let source = &*self.model.bodies[id];
        let mut body = self.outline_of(id);
        self.frame = Frame::new(id, source.locals.len());
        (0..source.parameters).for_each(|parameter| _ = self.local(parameter));
        if self.in_process() {
            let routine = self.routine(&source.statements);
            body.routine = Some(self.routines.len() as u32);
            self.routines.push(Arc::new(routine));
        } else {
            body.code = Arc::from(self.plain_body(source));
        }
        Body { frame: self.frame.size, ..body }
    }

    /// All of a body but its code.
    pub fn outline_of(&self, id: BodyId) -> Body {
        let source = &self.model.bodies[id];
        let heading = Heading {
            name: source.name.clone(),
            kind: match source.role {
                Role::Function | Role::Event => BodyKind::Named,
                Role::Block => BodyKind::Block,
                Role::Spawn => BodyKind::Spawn,
                Role::TopLevel => BodyKind::TopLevel,
            },
            span: source.span,
            agent: source.agent,
            parameters: layout::parameters(source, &mut Size::default()),
            result: source.result.clone(),
        };
        Body {
            code: Arc::new(|_| Ok(flow::NEXT)),
            routine: None,
            frame: Size::default(),
            writes: self.model.facts[id].writes,
            heading: Arc::new(heading),
        }
    }

    fn plain_body(&mut self, body: &tree::Body) -> WordFn {
        if body.result == Type::Nothing {
            return self.statements(&body.statements);
        }
        let (before, last) = match body.statements.split_last() {
            Some((tree::Statement { kind: StatementKind::Return(Some(last)), .. }, before)) => (before, last),
            _ => {
                let statements = self.statements(&body.statements);
                return Box::new(move |run| statements(run).map(|_| run.result));
            }
        };
        let before = (!before.is_empty()).then(|| self.statements(before));
        self.frame.jumps = false;
        let mut last = match self.expr(last) {
            Code::Word(word, _) => word.into_closure(),
            code => Box::new(move |run: &mut crate::runtime::Run| {
                let value = code.value(run)?;
                run.returned.set(value);
                Ok(flow::NEXT)
            }),
        };
        if self.frame.jumps {
            last = Box::new(move |run| last(run).or_else(|fault| fault.into_jump().map(|_| run.result)));
        }
        match before {
            None => last,
            Some(before) => Box::new(move |run| if before(run)? == flow::RETURN { Ok(run.result) } else { last(run) }),
        }
    }
}
