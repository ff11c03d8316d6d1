//! Brackets without partners.

use super::characters::unclosed_text;
use super::failure::Failure;
use crate::diagnostic::Diagnostic;
use crate::syntax::brackets::{Unpaired, closer_of, opener_of};
use crate::syntax::scan::{Token, TokenKind};

pub fn explain(failure: &Failure) -> Option<Diagnostic> {
    let text = failure.text;
    let token_of = |bracket: &Unpaired| text.tokens[bracket.at()];
    let first = text.unpaired.binary_search_by_key(&failure.near(0).start, |bracket| token_of(bracket).start).ok()?;
    // An open string swallows the brackets after it.
    if let Some(&string) = failure.tokens[failure.at..].iter().find(|token| token.kind == TokenKind::UnclosedText) {
        return Some(unclosed_text(failure, string));
    }
    let bracket = failure.near(0);
    let next = text.unpaired.get(first + 1).map(token_of).filter(|next| next.start < failure.token(usize::MAX).start);
    Some(match (text.unpaired[first], next) {
        (Unpaired::Close { .. }, _) => spare(failure, bracket),
        (Unpaired::Open { at, last }, _) if bracket.text == "{" && last > at => unclosed(failure, bracket)
            .related(text.span(text.tokens[last].range()), "its block seems to end after this"),
        (_, Some(closer)) if closer.kind == TokenKind::Close => failure
            .blame(
                closer,
                format!("`{}` does not close `{}`", closer.text, bracket.text),
                format!("write `{}`", closer_of(bracket.text)),
            )
            .related(text.span(bracket.range()), "opened here"),
        _ => unclosed(failure, bracket),
    })
}

fn unclosed(failure: &Failure, opener: Token) -> Diagnostic {
    let help = format!("add the missing `{}`", closer_of(opener.text));
    failure.blame(opener, format!("this `{}` is never closed", opener.text), help).label("opened here")
}

fn spare(failure: &Failure, closer: Token) -> Diagnostic {
    let help = format!("delete it, or add the `{}` that is missing before it", opener_of(closer.text));
    failure.blame(closer, format!("this `{}` has nothing to close", closer.text), help)
}
