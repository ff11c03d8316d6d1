mod limits;
mod mistakes;
mod recovery;
mod shapes;

use super::{Parsed, parse};
use crate::diagnostic::Sources;

/// Parses `text` as the second of two files, so that a forgotten offset shows.
fn parsed(text: &str) -> (Sources, Parsed) {
    let mut sources = Sources::default();
    sources.add("first.sim", "", "# another file\n");
    let parsed = parse(&sources.add("model.sim", "", text));
    (sources, parsed)
}
