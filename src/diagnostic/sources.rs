//! The texts that spans point into.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use super::Span;

/// One file, or one entry typed at the prompt.
#[derive(Debug)]
pub struct Source {
    /// As shown in messages.
    pub name: String,
    /// What relative paths written in this source are relative to.
    pub folder: PathBuf,
    pub text: String,
    /// The offset of its first byte among all the sources.
    pub start: u32,
    line_starts: Vec<u32>,
}

impl Source {
    /// Where `offset` is, counting lines and characters from 1.
    pub fn locate(&self, offset: u32) -> Location<'_> {
        let offset = self.text.floor_char_boundary(offset.saturating_sub(self.start) as usize);
        let line = self.line_starts.partition_point(|&start| start as usize <= offset);
        let column = self.text[self.line_starts[line - 1] as usize..offset].chars().count() + 1;
        Location { name: &self.name, line, column }
    }

    /// The line that holds byte `at` of this text, without its line end.
    pub fn line_at(&self, at: usize) -> &str {
        let line = self.line_starts.partition_point(|&start| start as usize <= at);
        let end = self.line_starts.get(line).map_or(self.text.len(), |&next| next as usize - 1);
        self.text[self.line_starts[line - 1] as usize..end].trim_end_matches('\r')
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    pub name: &'a str,
    pub line: usize,
    pub column: usize,
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.name, self.line)
    }
}

/// All the sources of a model, in the order read. Cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<Arc<Source>>,
}

impl Sources {
    pub fn add(&mut self, name: impl Into<String>, folder: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Source> {
        let text = text.into();
        // One spare offset after each file keeps a span at its very end inside it.
        let start = self.files.last().map_or(0, |last| last.start + last.text.len() as u32 + 1);
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at as u32 + 1)).collect();
        let source = Arc::new(Source { name: name.into(), folder: folder.into(), text, start, line_starts });
        self.files.push(source.clone());
        source
    }

    pub fn files(&self) -> &[Arc<Source>] {
        &self.files
    }

    pub fn containing(&self, offset: u32) -> Option<&Source> {
        let after = self.files.partition_point(|file| file.start <= offset);
        Some(&self.files[after.checked_sub(1)?])
    }

    pub fn locate(&self, offset: u32) -> Location<'_> {
        self.containing(offset).map_or(Location { name: "?", line: 1, column: 1 }, |file| file.locate(offset))
    }

    pub fn text(&self, span: Span) -> &str {
        let text = self.containing(span.start).and_then(|file| {
            file.text.get((span.start - file.start) as usize..span.end.saturating_sub(file.start) as usize)
        });
        text.unwrap_or("")
    }
}
