//! Syntax tree to typed tree. Every rejection is made here or in `syntax`.

mod analysis;
pub mod tree;
