//! The table of built-ins as a whole. What each one does is tested by the models in tests/cases.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::Path;

use super::signatures;
use crate::types::Effect::{Changes, Draws};
use crate::types::{Form, Pattern, Signature, Type};

const PREFACE: &str = "\
# The library

<!-- Written from the tables in src/library by `UPDATE_DOCS=1 cargo test --lib library`. Edit those, not this. -->

Every built-in function, method and property. A model's own names hide these. In the REPL, `:help NAME` shows an entry.

- An entry with no brackets, such as `[T].first`, is a property. One with `= T` at its end is an assignment.
- Any argument can be given by name, and those after a `*` must be. `x: T...` takes any number of arguments.
- `by: T => O` takes a function written in place, such as `by = p => p.age`.
- The summaries take a list, a set or a comprehension, as in `count(p.age > 65 for p in Person.all)`.

A capital letter stands for a type, the same throughout an entry:

| Letter | Stands for |
|---|---|
| `T`, `V` | Any type. |
| `N` | `Int` or `Float`. |
| `O` | What has an order: numbers, strings, Bools, enums, and lists of these. Putting NaN in order is an error. |
| `K` | A key: `Int`, `Bool`, `Str`, an enum, an agent, or a struct of these, such as `Cell(x, y)`. |
| `A` | A kind of agent. |
| `P` | What neither is nor holds a collection or library object, since its copies would share that. |
| `S` | A struct of numbers, Bools, strings and enums, each possibly optional. See [Data files](data.md). |
";

fn is_stream_method(signature: &Signature) -> bool {
    matches!(signature.receiver, Some(Pattern::Exact(Type::Stream)))
}

fn manual() -> String {
    let mut page = String::from(PREFACE);
    for topic in signatures().chunk_by(|a, b| a.topic == b.topic) {
        write!(page, "\n## {}\n\n| Built-in | Meaning |\n|---|---|\n", topic[0].topic).unwrap();
        for signature in topic.iter().filter(|signature| !is_stream_method(signature)) {
            writeln!(page, "| `{}` | {} |", signature.text, signature.help).unwrap();
        }
    }
    page
}

#[test]
fn the_manual_lists_the_table_as_it_is() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/library.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, manual()).unwrap();
    }
    let written = std::fs::read_to_string(path).unwrap();
    assert!(
        written.lines().eq(manual().lines()),
        "docs/library.md is stale: run `UPDATE_DOCS=1 cargo test --lib library`"
    );
}

#[test]
fn every_signature_is_new_and_has_help() {
    let mut seen = HashSet::new();
    for Signature { text, help, .. } in signatures() {
        assert!(seen.insert(text), "`{text}` is declared twice");
        assert!(
            help.ends_with('.') && !help.contains('|'),
            "the help of `{text}` must be sentences that fit in a table"
        );
    }
}

#[test]
fn effects_agree_with_forms() {
    for signature in signatures() {
        let (text, changes) = (signature.text, signature.effects.contains(&Changes));
        match signature.form {
            Form::SetIndex | Form::SetValue => assert!(changes, "`{text}` assigns, so it changes its receiver"),
            Form::Index | Form::Value => assert!(!changes, "`{text}` only reads"),
            Form::Call => assert!(!changes || signature.receiver.is_some(), "`{text}` has no receiver to change"),
        }
        assert!(!is_stream_method(signature) || signature.effects.contains(&Draws), "`{text}` draws");
    }
}
