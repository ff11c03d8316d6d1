//! What leaves the program: the terminal, JSON, and the results folder. docs/results.md gives the formats.

pub mod console;
pub mod csv;
pub mod differences;
pub mod folder;
pub mod journal;
pub mod json;
pub mod manifest;
pub mod publish;
mod report;
pub mod text;
