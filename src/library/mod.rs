//! The built-ins. Each is declared once, in its topic's table: signature, effects, help and builder.

mod call;
mod reducers;
mod run;
mod waiting;

use std::sync::LazyLock;

pub use call::{Argument, Call};
pub use reducers::{Fold, FoldCall};

use crate::runtime::Code;
use crate::types::{BuiltinId, Effect, Signature};

/// In the order of the manual. Overloads of one name are tried in this order.
const TOPICS: &[(&str, &[Builtin])] = &[
    ("The run", run::BUILTINS),
    ("Summaries", reducers::BUILTINS),
    ("Resources, stores and tanks", waiting::BUILTINS),
];

struct Builtin {
    signature: &'static str,
    effects: &'static [Effect],
    help: &'static str,
    builder: Builder,
}

#[derive(Clone, Copy)]
pub enum Builder {
    Call(fn(Call) -> Code),
    /// Takes the items of its one argument one at a time, so that a comprehension need build no list.
    Fold(fn(FoldCall) -> Fold),
}

const fn builtin(
    signature: &'static str,
    effects: &'static [Effect],
    help: &'static str,
    build: fn(Call) -> Code,
) -> Builtin {
    Builtin { signature, effects, help, builder: Builder::Call(build) }
}

fn all() -> impl Iterator<Item = (&'static str, &'static Builtin)> {
    TOPICS.iter().flat_map(|(topic, builtins)| builtins.iter().map(move |builtin| (*topic, builtin)))
}

pub fn signatures() -> &'static [Signature] {
    static SIGNATURES: LazyLock<Vec<Signature>> =
        LazyLock::new(|| all().map(|(topic, it)| Signature::parse(it.signature, topic, it.help, it.effects)).collect());
    &SIGNATURES
}

pub fn builder(id: BuiltinId) -> Builder {
    static BUILDERS: LazyLock<Vec<Builder>> = LazyLock::new(|| all().map(|(_, it)| it.builder).collect());
    BUILDERS[id.0]
}
