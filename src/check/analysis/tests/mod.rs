mod facts;
mod messages;
mod prompt;

use std::io;
use std::path::Path;

use crate::check::Checker;
use crate::diagnostic::Diagnostic;
use crate::library;

fn no_imports(_: &Path) -> io::Result<Vec<u8>> {
    Err(io::ErrorKind::NotFound.into())
}

fn checked(text: &str) -> (Checker, Vec<Diagnostic>) {
    let mut checker = Checker::new(library::signatures());
    let diagnostics = checker.load("model.sim", Path::new(""), text, &mut no_imports);
    (checker, diagnostics)
}

fn accepted(text: &str) -> Checker {
    let (checker, diagnostics) = checked(text);
    assert!(!diagnostics.iter().any(Diagnostic::is_error), "{text}\n{diagnostics:#?}");
    checker
}
