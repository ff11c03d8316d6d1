//! Says why a statement did not parse, in the modeller's words.

use std::ops::Range;

use pest::Parser;
use pest::error::{Error, ErrorVariant, InputLocation};

use super::ast::Name;
use super::grammar::{Grammar, Rule};
use super::scan::TokenKind;
use super::text::Text;
use crate::diagnostic::{Diagnostic, Span};
use crate::limits;

pub fn statement(text: &Text, range: Range<usize>) -> Diagnostic {
    let error = Grammar::parse(Rule::lone_statement, &text.prepared[range.clone()]).err();
    let at = range.start + error.as_ref().map_or(0, offset_of);
    Diagnostic::error("this statement cannot be read").at(text.span(at..at))
}

pub fn lookalike(_: &Text, _: Range<usize>) -> Option<Diagnostic> {
    None
}

/// The grammar passes over broken statements, so the whole model fails only when pest runs short of stack.
pub fn model(text: &Text, error: &Error<Rule>) -> Diagnostic {
    let at = offset_of(error);
    match error.variant {
        ErrorVariant::CustomError { .. } => too_deep(text.span(at..at)),
        ErrorVariant::ParsingError { .. } => Diagnostic::error("this cannot be read").at(text.span(at..at)),
    }
}

fn offset_of(error: &Error<Rule>) -> usize {
    match error.location {
        InputLocation::Pos(at) | InputLocation::Span((at, _)) => at,
    }
}

/// The name that a broken statement was meant to declare, so that its uses are not reported too.
pub fn declared_name(text: &Text, range: Range<usize>) -> Option<Name> {
    let name = match &text.tokens[text.tokens_in(range)] {
        [first, name, ..]
            if matches!(first.text, "let" | "var" | "param" | "fn" | "event" | "agent" | "enum" | "struct") =>
        {
            name
        }
        _ => return None,
    };
    (name.kind == TokenKind::Name).then(|| Name { text: name.text.to_owned(), span: text.span(name.range()) })
}

pub fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error(format!("this is nested more than {} levels deep", limits::NESTING))
        .at(span)
        .help("give the inner parts names of their own, with `let` or `fn`")
}

pub fn too_long(span: Span) -> Diagnostic {
    Diagnostic::error(format!("this expression chains more than {} operations", limits::CHAIN))
        .at(span)
        .help("split it with `let`, or put the terms in a list and use `sum`, `any` or `all`")
}

pub fn too_many_tokens(span: Span) -> Diagnostic {
    Diagnostic::error(format!("this file holds more than {} words, numbers and symbols", limits::SOURCE_TOKENS))
        .at(span)
        .label("the limit is reached here")
        .help("keep data in a CSV file, and load it with `read_csv`")
}
