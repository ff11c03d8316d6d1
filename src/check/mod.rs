//! Syntax tree to typed tree. Every rejection is made here or in `syntax`.

pub mod tree;
