//! The parser that pest generates from the grammar.

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/sim.pest"]
pub struct Grammar;

pub type Pair<'a> = pest::iterators::Pair<'a, Rule>;
