//! The values of params, and the files that they name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Compiler;
use crate::check::tree::{Expr, ExprKind, Param, StatementKind, TextPart};
use crate::diagnostic::{Diagnostic, Span};
use crate::limits::DEFAULT_STEPS;
use crate::runtime::{Cause, Code, Datum, Fault, Repr, Run, Sealed, Settings, Value, Word};
use crate::types::Type;

impl Compiler<'_> {
    /// Gives a value to each param that has none yet.
    pub fn settle_params(&mut self, set: &[Option<Datum>]) -> Result<(), Diagnostic> {
        let mut run = None;
        for (index, param) in self.model.params.iter().enumerate().skip(self.outline.params.len()) {
            let (datum, folder) = match set.get(index) {
                Some(Some(datum)) => (datum.clone(), PathBuf::new()),
                _ => (self.default_of(param, &mut run)?, self.folder_of(param.span)),
            };
            if param.is_path {
                self.outline.path_params.push((datum.to_string(), folder));
            }
            self.outline.params.push(datum);
        }
        Ok(())
    }

    /// All defaults share one `run`, since making it takes time in step with the whole model.
    fn default_of(&mut self, param: &Param, run: &mut Option<Run>) -> Result<Datum, Diagnostic> {
        if let [statement] = &self.model.bodies[param.default].statements[..]
            && let StatementKind::Return(Some(value)) = &statement.kind
        {
            match (&value.kind, &param.ty) {
                (ExprKind::Int(number), Type::Int) => return Ok(Datum::Int(*number)),
                (ExprKind::Float(number), _) => return Ok(Datum::Float(*number)),
                _ => {}
            }
        }
        let run = run.get_or_insert_with(|| {
            let bodies = (0..self.model.bodies.len()).map(|id| self.outline_of(id)).collect();
            Run::new(&self.program(bodies), Settings::default(), Box::new(Sealed), Arc::default())
        });
        let mut compiled = FxHashSet::default();
        self.called = vec![param.default];
        while let Some(id) = self.called.pop() {
            if compiled.insert(id) {
                let body = self.body(id);
                run.define(id, body, self.outline.literals);
            }
        }
        run.allow_steps(DEFAULT_STEPS);
        let explain = |fault: Fault| if fault.cause() == Cause::Interrupted { too_many_steps() } else { fault };
        let value = run.evaluate(param.default).map_err(explain).and_then(|value| Datum::of(&value, &param.ty));
        value.map_err(|fault| fault.at(param.span).0.diagnostic.note(format!("in the default of `{}`", param.name)))
    }

    pub fn param(&mut self, index: usize) -> Code {
        let ty = &self.model.params[index].ty;
        let word = match (self.outline.params.get(index).cloned().unwrap_or(Datum::None), ty) {
            (Datum::Text(name), Type::Enum(declared)) => {
                declared.values.iter().position(|value| *value == name).unwrap_or_default() as u64
            }
            (datum, Type::Str) => return self.literal(datum.to_string()),
            (Datum::Int(number), Type::Float) => (number as f64).to_bits(),
            (Datum::Int(number), _) => number as u64,
            (Datum::Float(number), _) => number.to_bits(),
            (datum, _) => u64::from(datum == Datum::Bool(true)),
        };
        Code::Word(Word::Constant(word), Repr::of(ty))
    }

    fn folder_of(&self, span: Span) -> PathBuf {
        self.outline.sources.containing(span.start).map(|source| source.folder.clone()).unwrap_or_default()
    }

    /// A file's name as the system should see it. One that begins with a `Path` param is relative to wherever that
    /// was given; any other, to the file that holds it.
    pub fn path(&mut self, name: &Expr) -> Code {
        let is_written_here =
            matches!(&name.kind, ExprKind::Text(parts) if matches!(parts.first(), Some(TextPart::Literal(_))));
        let mut params = if is_written_here { Vec::new() } else { self.outline.path_params.clone() };
        params.retain(|(text, _)| !text.is_empty());
        params.sort_by_key(|(text, _)| std::cmp::Reverse(text.len()));
        let (own_folder, name) = (self.folder_of(name.span), self.expr(name));
        Code::Closure(Box::new(move |run| {
            let name: std::rc::Rc<String> = name.payload(run)?;
            let folder = params.iter().find(|(text, _)| name.starts_with(text)).map_or(&own_folder, |(_, it)| it);
            Ok(Value::text(folder.join(Path::new(&*name)).to_string_lossy()))
        }))
    }
}

fn too_many_steps() -> Fault {
    Fault::new(format!("a param's default may take at most {DEFAULT_STEPS} calls and turns of loops"))
        .help("look for a loop that never ends; a long calculation belongs in a `let`")
}
