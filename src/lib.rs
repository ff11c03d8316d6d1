//! A modelling language for discrete-event and agent-based simulation.

mod check;

mod compile;

mod diagnostic;

mod engine;

mod format;

mod library;

mod limits;

mod random;

mod runtime;

mod spatial;

mod stats;

mod syntax;

mod table;

mod types;
