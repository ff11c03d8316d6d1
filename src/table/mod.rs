//! Tables of data, from the bytes of a CSV file as a spreadsheet, a program or a person saves it.
//!
//! A file is read as its author meant it, or refused with the line and the cause. docs/data.md has the rules.

mod cell;
mod error;
mod header;
mod number;
mod records;
mod rows;

#[cfg(test)]
mod tests;

pub use cell::{Cell, Datum, Kind};
pub use error::TableError;
pub use header::Wanted;
pub use rows::Table;
