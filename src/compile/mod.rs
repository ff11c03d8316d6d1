//! Turns the typed tree into closures.

use crate::check::tree::Model;
use crate::diagnostic::{Diagnostic, Sources};
use crate::runtime::{Datum, Program};

/// `set` overrides params by position. Fails only if a param's default does.
pub fn compile(_model: &Model, _sources: &Sources, _set: &[Option<Datum>]) -> Result<Program, Diagnostic> {
    Err(Diagnostic::error("the compiler is not written yet"))
}

/// Compiles what `model` adds to `before`, or replaces in it.
pub fn extend(_program: &Program, _before: &Model, model: &Model, sources: &Sources) -> Result<Program, Diagnostic> {
    compile(model, sources, &[])
}
