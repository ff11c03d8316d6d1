//! Text to syntax tree.
//!
//! A tolerant tokeniser first pairs the brackets and settles which line ends count. pest then reads the text so
//! prepared, which has the same offsets as the original, passing over any statement that does not parse.

pub mod ast;
mod brackets;
mod build;
mod explain;
mod grammar;
mod lines;
mod roles;
mod scan;
#[cfg(test)]
mod tests;
mod text;

use pest::Parser;

use crate::diagnostic::{Diagnostic, Source, Span};
use grammar::{Grammar, Rule};
use text::Text;

pub use lines::is_unfinished;
pub use roles::{Piece, pieces};
pub use scan::{CONTEXTUAL, RESERVED, TokenKind, tokens};

/// All that could be read from one source. A statement with a mistake is there as `Unparsed`.
#[derive(Debug, Default)]
pub struct Parsed {
    pub statements: Vec<ast::Statement>,
    pub comments: Vec<Span>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Needs a stack of `limits::STACK_BYTES` to reach the limits on nesting.
pub fn parse(source: &Source) -> Parsed {
    parse_within_limits(source).unwrap_or_else(|refusal| Parsed { diagnostics: vec![*refusal], ..Parsed::default() })
}

fn parse_within_limits(source: &Source) -> Result<Parsed, Box<Diagnostic>> {
    let text = Text::read(source)?;
    let mut pairs = Grammar::parse(Rule::model, &text.prepared).map_err(|error| explain::model(&text, &error))?;
    let model = pairs.next().expect("a parse gives the rule that was asked for");
    let (statements, diagnostics) = build::model(&text, model);
    let comments = text.comments.iter().map(|comment| text.span(comment.clone())).collect();
    Ok(Parsed { statements, comments, diagnostics })
}
