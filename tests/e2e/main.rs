//! Tests of the `sim` binary, used as a person would use it.

mod cases;
mod conservation;
mod repl;
mod sandbox;
