//! A source with its tokens, ready for the grammar.

use std::ops::Range;

use super::brackets::{self, Unpaired};
use super::scan::{Token, TokenKind, scan};
use super::{explain, lines};
use crate::diagnostic::{Diagnostic, Source, Span};
use crate::limits;

pub struct Text<'a> {
    pub source: &'a Source,
    /// All but the comments.
    pub tokens: Vec<Token<'a>>,
    pub comments: Vec<Range<usize>>,
    pub unpaired: Vec<Unpaired>,
    pub prepared: String,
}

impl<'a> Text<'a> {
    /// Fails only for a source that is past a limit.
    pub fn read(source: &'a Source) -> Result<Text<'a>, Box<Diagnostic>> {
        let mut text =
            Text { source, tokens: Vec::new(), comments: Vec::new(), unpaired: Vec::new(), prepared: String::new() };
        for token in scan(&source.text) {
            if text.tokens.len() == limits::SOURCE_TOKENS {
                return Err(explain::too_many_tokens(text.span(token.range())).into());
            }
            match token.kind {
                TokenKind::Comment => text.comments.push(token.range()),
                _ => text.tokens.push(token),
            }
        }
        text.unpaired = brackets::unpaired(&source.text, &text.tokens)
            .map_err(|at| explain::too_deep(text.span(text.tokens[at].range())))?;
        text.prepared = lines::prepare(&text.tokens, &text.unpaired);
        Ok(text)
    }

    pub fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.source.start + range.start as u32, self.source.start + range.end as u32)
    }

    /// The indices of the tokens that begin in `range`.
    pub fn tokens_in(&self, range: Range<usize>) -> Range<usize> {
        let index = |offset| self.tokens.partition_point(|token| token.start < offset);
        index(range.start)..index(range.end)
    }

    /// The indentation of the line that holds `offset`.
    pub fn indent_at(&self, offset: usize) -> usize {
        let line = self.source.line_at(offset);
        brackets::width(&line[..line.len() - line.trim_start_matches([' ', '\t']).len()])
    }

    /// Whether only white space stands before `offset` on its line.
    pub fn begins_line(&self, offset: usize) -> bool {
        self.source.text[..offset].trim_end_matches([' ', '\t']).chars().next_back().is_none_or(|c| c == '\n')
    }
}
