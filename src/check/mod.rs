//! Syntax tree to typed tree. Every rejection is made here or in `syntax`.

mod analysis;
mod index;
pub mod tree;
mod walk;

use std::io;
use std::path::Path;

use crate::diagnostic::{Diagnostic, Sources};
use crate::types::{Signature, Type};
pub use index::{Mention, Symbol, SymbolKind};
use tree::{BodyId, Model};

/// Gives the bytes of an imported file.
pub type Read<'r> = &'r mut dyn FnMut(&Path) -> io::Result<Vec<u8>>;

/// A model, and whatever has been entered at the prompt since. Needs a stack of `limits::STACK_BYTES`.
#[derive(Clone)]
pub struct Checker {
    model: Model,
    sources: Sources,
}

/// What was typed at the prompt, once accepted.
#[derive(Clone, Debug)]
pub struct Entry {
    /// Runs its statements, and gives the value of a last expression.
    pub body: BodyId,
    /// The type of that value, or `Nothing`.
    pub ty: Type,
    /// Whether it declares or replaces anything.
    pub declares: bool,
    /// Whether running it leaves the model as it was, draws aside.
    pub changes_nothing: bool,
    /// Whether it changes nothing and draws nothing.
    pub pure: bool,
    pub warnings: Vec<Diagnostic>,
}

impl Checker {
    pub fn new(_builtins: &'static [Signature]) -> Checker {
        Checker { model: Model::default(), sources: Sources::default() }
    }

    /// Checks a model and its imports, giving errors and warnings in the order of the text. Called once, first; a
    /// prompt without a model loads an empty text. `name` is shown in messages, and imports are relative to `folder`.
    pub fn load(&mut self, name: &str, folder: &Path, text: &str, _read: Read) -> Vec<Diagnostic> {
        self.sources.add(name, folder, text);
        vec![Diagnostic::error("models cannot be checked yet")]
    }

    /// Checks what was typed at the prompt. A rejected entry changes nothing, except that `sources` keeps its text for
    /// the diagnostics to point into. To ask only for a type, enter it in a clone.
    pub fn enter(&mut self, name: &str, text: &str, read: Read) -> Result<Entry, Vec<Diagnostic>> {
        Err(self.load(name, Path::new(""), text, read))
    }

    /// Can be compiled only if `load` gave no error.
    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// The warnings that depend on how the model is run.
    pub fn warnings_for_run(&self, _has_horizon_flag: bool) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// Every name written in the sources that stands for something, in the order of the text.
    pub fn index(&self) -> Vec<Mention> {
        Vec::new()
    }

    /// What can be named at this offset of the sources or, without one, at the prompt.
    pub fn names_in_scope(&self, _offset: Option<u32>) -> Vec<Symbol> {
        Vec::new()
    }

    /// What can follow a dot after the text `before`, such as the line up to that dot, written at this offset of the
    /// sources or, without one, at the prompt. Only the last operand of `before` counts, and it need not have parsed.
    pub fn members_of(&self, _before: &str, _offset: Option<u32>) -> Vec<Symbol> {
        Vec::new()
    }
}
