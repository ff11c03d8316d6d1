//! Where a statement stopped parsing, and what stands around that place.

use std::ops::Range;

use pest::Parser;
use pest::error::{Error, ErrorVariant, InputLocation};

use crate::diagnostic::Diagnostic;
use crate::syntax::grammar::{Grammar, Rule};
use crate::syntax::scan::{Token, TokenKind};
use crate::syntax::text::Text;

pub struct Failure<'a> {
    pub text: &'a Text<'a>,
    /// The statement's tokens without its line ends, and then one empty token for its end.
    pub tokens: Vec<Token<'a>>,
    /// The index of the token that could not be read.
    pub at: usize,
    /// The byte that could not be read, which may be inside a string.
    pub offset: usize,
    expected: Vec<Rule>,
}

pub fn offset_of(error: &Error<Rule>) -> usize {
    match error.location {
        InputLocation::Pos(at) | InputLocation::Span((at, _)) => at,
    }
}

impl<'a> Failure<'a> {
    pub fn locate(text: &'a Text<'a>, range: Range<usize>) -> Failure<'a> {
        let error = Grammar::parse(Rule::lone_statement, &text.prepared[range.clone()]).err();
        let offset = range.start + error.as_ref().map_or(0, offset_of);
        let expected = match error.map(|error| error.variant) {
            Some(ErrorVariant::ParsingError { positives, .. }) => positives,
            _ => Vec::new(),
        };
        let mut tokens = text.tokens[text.tokens_in(range.clone())].to_vec();
        tokens.retain(|token| token.kind != TokenKind::LineEnd);
        let at = tokens.partition_point(|token| token.end() <= offset);
        tokens.push(Token { kind: TokenKind::LineEnd, text: "", start: range.end });
        Failure { text, tokens, at, offset, expected }
    }

    /// The token `step` places from the one that could not be read; outside the statement, the empty one.
    pub fn near(&self, step: isize) -> Token<'a> {
        self.token(self.at.checked_add_signed(step).unwrap_or(usize::MAX))
    }

    pub fn token(&self, index: usize) -> Token<'a> {
        self.tokens[index.min(self.tokens.len() - 1)]
    }

    /// The texts of the tokens before, at and after the place.
    pub fn window(&self) -> (&'a str, &'a str, &'a str) {
        (self.near(-1).text, self.near(0).text, self.near(1).text)
    }

    pub fn expects(&self, rule: Rule) -> bool {
        self.expected.contains(&rule)
    }

    pub fn expects_value(&self) -> bool {
        [Rule::expression, Rule::number, Rule::action, Rule::evaluation, Rule::resources, Rule::arm]
            .into_iter()
            .any(|rule| self.expects(rule))
    }

    /// Whether a whole operand has just been read.
    pub fn follows_value(&self) -> bool {
        self.expects(Rule::comparison)
    }

    /// The index of the innermost bracket that is open at the place.
    pub fn enclosing(&self) -> Option<usize> {
        let mut closed = 0;
        self.tokens[..self.at].iter().rposition(|token| {
            closed += i32::from(token.kind == TokenKind::Close) - i32::from(token.kind == TokenKind::Open);
            closed < 0
        })
    }

    /// That bracket, and whether it is attached to something, as in a call or an indexing.
    pub fn bracket(&self) -> (&'a str, bool) {
        self.enclosing().map_or(("", false), |at| (self.tokens[at].text, at > 0 && self.tokens[at - 1].ends_operand()))
    }

    /// Whether `word` comes earlier in the statement.
    pub fn has_passed(&self, word: &str) -> bool {
        self.tokens[..self.at].iter().any(|token| token.text == word)
    }

    pub fn blame(&self, token: Token, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.text.span(token.range())).help(help)
    }

    /// Blames the token `step` places from the one that could not be read.
    pub fn blame_near(&self, step: isize, message: impl Into<String>, help: impl Into<String>) -> Option<Diagnostic> {
        Some(self.blame(self.near(step), message, help))
    }
}
