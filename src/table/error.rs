//! What is wrong with a table, and where.

use crate::diagnostic::Diagnostic;

/// Characters of a file's text that a message repeats.
const SHOWN_CHARS: usize = 60;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{place}: {problem}")]
pub struct TableError {
    /// Such as "line 3, column `toll`".
    place: String,
    problem: String,
    pub help: Option<String>,
}

impl TableError {
    pub(super) fn on_line(line: u32, problem: impl Into<String>) -> Self {
        Self { place: format!("line {line}"), problem: problem.into(), help: None }
    }

    pub(super) fn in_column(mut self, column: impl std::fmt::Display) -> Self {
        self.place = format!("{}, column {column}", self.place);
        self
    }

    pub(super) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// The error as told to the user, who knows the file by the name `file`.
    pub fn diagnostic(self, file: &str) -> Diagnostic {
        let error = Diagnostic::error(format!("{file}, {self}"));
        self.help.into_iter().fold(error, Diagnostic::help)
    }
}

/// A file's text for a message: in backticks, short, and with nothing that a terminal would act on.
pub(super) fn shown(text: &str) -> String {
    let mut shown = String::from("`");
    for c in text.chars().take(SHOWN_CHARS) {
        if c.is_control() { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown + if text.chars().nth(SHOWN_CHARS).is_some() { "…`" } else { "`" }
}

/// The first few of some names, for a message.
pub(super) fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names = names.into_iter().filter(|name| !name.is_empty());
    let first: Vec<String> = names.by_ref().take(20).map(shown).collect();
    first.join(", ") + if names.next().is_some() { ", …" } else { "" }
}
