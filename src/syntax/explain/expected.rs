//! The explanation of last resort: what would have fitted.

use super::failure::Failure;
use crate::diagnostic::Diagnostic;
use crate::syntax::brackets::closer_of;
use crate::syntax::grammar::Rule;
use crate::syntax::scan::TokenKind;

/// The first that applies is the one named.
const WANTED: &[(Rule, &str)] = &[
    (Rule::block, "`{` to begin a block"),
    (Rule::arms, "`{` to begin the arms of the `match`"),
    (Rule::ARROW, "`=>`"),
    (Rule::type_expression, "a type, such as `Int` or `[Float]`"),
    (Rule::parameter, "the name of a parameter"),
    (Rule::word, "a name"),
    (Rule::IN, "`in`"),
];

pub fn explain(failure: &Failure) -> Diagnostic {
    let token = failure.near(0);
    let found = match token.kind {
        TokenKind::LineEnd => "the statement ends".to_owned(),
        TokenKind::Text => "there is a string".to_owned(),
        _ => format!("there is `{}`", token.text),
    };
    let (wanted, help) = wanted(failure);
    Diagnostic {
        help,
        ..Diagnostic::error(format!("expected {wanted}, but {found}")).at(failure.text.span(token.range()))
    }
}

fn wanted(failure: &Failure) -> (String, Option<String>) {
    let (before, here, _) = failure.window();
    let bracket = failure.bracket().0;
    if failure.at == 0 {
        return (
            "a statement".to_owned(),
            (here == "{").then(|| "a block follows `if`, `for`, `at` or the like".into()),
        );
    }
    if let Some((rule, wanted)) = WANTED.iter().find(|(rule, _)| failure.expects(*rule)) {
        let help = match here {
            "" if failure.text.source.text[failure.offset..].trim_start().starts_with('{') => {
                "put the `{` at the end of this line, not on the next"
            }
            _ => "a block always has braces, even around one statement",
        };
        return ((*wanted).to_owned(), matches!(rule, Rule::block | Rule::arms).then(|| help.to_owned()));
    }
    if failure.expects_value() {
        return (format!("a value after `{before}`"), None);
    }
    if failure.expects(Rule::name) {
        return (format!("a name after `{before}`"), None);
    }
    if failure.expects(Rule::COLON) && bracket == "[" && failure.has_passed(":") && matches!(here, "," | "]") {
        return (
            "`:` and a value".to_owned(),
            Some("every key of a map has a value: `[\"a\": 1, \"b\": 2]`".to_owned()),
        );
    }
    if failure.near(-2).text == "<" && failure.expects(Rule::optional) {
        return ("`>` to close the type".to_owned(), None);
    }
    match bracket {
        "(" | "[" => (
            format!("`,` or `{}`", closer_of(bracket)),
            failure.near(0).is_atom().then(|| "a comma or an operator is missing before this".to_owned()),
        ),
        _ if failure.expects(Rule::EQUALS) && !failure.follows_value() => ("`=`".to_owned(), None),
        _ => (
            "the end of the statement".to_owned(),
            Some("put each statement on its own line, or `;` between them; or add a missing operator".to_owned()),
        ),
    }
}
