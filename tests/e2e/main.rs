//! Tests of the `sim` binary, used as a person would use it.

mod cases;
mod conservation;
mod generated;
mod limits;
mod manual;
mod models;
mod new;
mod repl;
mod sandbox;
