//! Pairs brackets, and finds the likeliest culprit when they do not pair.

use super::lines::{goes_on_after, only_begins_statements};
use super::scan::{Token, TokenKind};
use crate::limits;

/// A bracket without a partner. All positions are indices of tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unpaired {
    /// For a `{`, `last` is where its block seems to end; for the others it is the bracket itself.
    Open {
        at: usize,
        last: usize,
    },
    Close {
        at: usize,
    },
}

impl Unpaired {
    pub fn at(self) -> usize {
        match self {
            Unpaired::Open { at, .. } | Unpaired::Close { at } => at,
        }
    }
}

struct Opener {
    at: usize,
    /// Of the line on which its statement or item began.
    indent: usize,
}

struct Pairing<'a> {
    tokens: &'a [Token<'a>],
    open: Vec<Opener>,
    unpaired: Vec<Unpaired>,
    /// How many more `{` there are than `}`. Indentation is consulted only while this is not 0.
    surplus: isize,
}

/// The brackets without partners, in order; or else the index of the first that is nested too deeply.
pub fn unpaired(text: &str, tokens: &[Token]) -> Result<Vec<Unpaired>, usize> {
    let count = |brace| tokens.iter().filter(|token| token.text == brace).count() as isize;
    let is_indented = text.contains("\n ") || text.contains("\n\t");
    let surplus = if is_indented { count("{") - count("}") } else { 0 };
    let mut pairing = Pairing { tokens, open: Vec::new(), unpaired: Vec::new(), surplus };
    let mut indent = 0;
    let mut previous: Option<usize> = None;
    for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.kind != TokenKind::LineEnd) {
        if let Some(previous) = previous.filter(|previous| previous + 1 < at) {
            let column = width(&text[tokens[at - 1].end()..token.start]);
            if tokens[previous].text == "," || !goes_on_after(&tokens[previous]) {
                indent = column;
            }
            if surely_begins_statement(&tokens[previous], token, tokens.get(at + 1)) {
                pairing.abandon_from(pairing.innermost_brace().map_or(0, |depth| depth + 1), previous);
            }
            pairing.end_blocks_left_by(token, column, previous);
            if pairing.is_spare_brace(token, column) {
                pairing.surplus += 1;
                pairing.unpaired.push(Unpaired::Close { at });
                continue;
            }
        }
        match token.kind {
            TokenKind::Open if pairing.open.len() == limits::NESTING => return Err(at),
            TokenKind::Open => pairing.open.push(Opener { at, indent }),
            TokenKind::Close => indent = pairing.close(at).unwrap_or(indent),
            _ => {}
        }
        previous = Some(at);
    }
    pairing.abandon_from(0, previous.unwrap_or(0));
    pairing.unpaired.sort_by_key(|bracket| bracket.at());
    Ok(pairing.unpaired)
}

/// Inside `( )` and `[ ]`, `for` may begin a clause and `var` a parameter, and any word may be a column or a member.
fn surely_begins_statement(before: &Token, word: &Token, after: Option<&Token>) -> bool {
    let may_be_name = before.text == "." || after.is_some_and(|after| matches!(after.text, "=" | ":" | "\n"));
    only_begins_statements(word) && !matches!(word.text, "for" | "var") && !may_be_name
}

/// The columns that some indentation takes up.
pub fn width(indentation: &str) -> usize {
    indentation.bytes().map(|byte| if byte == b'\t' { 4 } else { 1 }).sum()
}

impl Pairing<'_> {
    fn innermost_brace(&self) -> Option<usize> {
        self.open.iter().rposition(|opener| self.tokens[opener.at].text == "{")
    }

    /// A line that is indented no further than the head of its block has left that block.
    fn end_blocks_left_by(&mut self, first: &Token, column: usize, last: usize) {
        while self.surplus > 0
            && let Some(depth) = self.innermost_brace()
            && column + usize::from(first.kind == TokenKind::Close) <= self.open[depth].indent
        {
            self.abandon_from(depth, last);
            self.surplus -= 1;
        }
    }

    fn is_spare_brace(&self, first: &Token, column: usize) -> bool {
        self.surplus < 0 && first.text == "}" && self.innermost_brace().is_none_or(|at| self.open[at].indent < column)
    }

    /// Gives the indentation of the partner, if there is one. Only a `}` may reach past a `{`.
    fn close(&mut self, at: usize) -> Option<usize> {
        let wanted = opener_of(self.tokens[at].text);
        let text_of = |opener: &Opener| self.tokens[opener.at].text;
        let depth = self.open.iter().rposition(|opener| text_of(opener) == wanted || text_of(opener) == "{");
        let Some(depth) = depth.filter(|&depth| text_of(&self.open[depth]) == wanted) else {
            self.unpaired.push(Unpaired::Close { at });
            return None;
        };
        self.abandon_from(depth + 1, at);
        self.open.pop().map(|opener| opener.indent)
    }

    fn abandon_from(&mut self, depth: usize, last: usize) {
        for Opener { at, .. } in self.open.drain(depth..) {
            self.unpaired.push(Unpaired::Open { at, last: if self.tokens[at].text == "{" { last } else { at } });
        }
    }
}

pub fn opener_of(closer: &str) -> &'static str {
    match closer {
        ")" => "(",
        "]" => "[",
        _ => "{",
    }
}

pub fn closer_of(opener: &str) -> &'static str {
    match opener {
        "(" => ")",
        "[" => "]",
        _ => "}",
    }
}
