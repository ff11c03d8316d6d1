//! Splitting text into rows of cells.
//!
//! The csv crate never reports a bad quote, takes a quote after a space as text, and does not count a lone CR as a
//! line. Each would misread or misplace something silently, so the splitting is done here.

use std::borrow::Cow;

use super::error::TableError;
use crate::limits::DATA_COLUMNS;

#[derive(Clone, Debug)]
pub(super) struct Field<'a> {
    /// Without its quotes or, if it has none, without the spaces around it.
    pub text: Cow<'a, str>,
    pub quoted: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Record<'a> {
    /// The line on which the row starts.
    pub line: u32,
    pub fields: Vec<Field<'a>>,
}

impl Record<'_> {
    pub fn texts(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        self.fields.iter().map(|field| field.text.trim())
    }

    pub fn is_blank(&self) -> bool {
        self.texts().all(str::is_empty)
    }
}

/// A place in the text, at the start of a row.
#[derive(Clone, Copy, Debug)]
pub(super) struct Records<'a> {
    rest: &'a str,
    line: u32,
    /// An ASCII character.
    pub separator: u8,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, separator: u8) -> Self {
        Self { rest: text, line: 1, separator }
    }

    /// Reads the next row, blank or not, into `record`. False at the end of the text.
    pub fn read(&mut self, record: &mut Record<'a>) -> Result<bool, TableError> {
        record.line = self.line;
        record.fields.clear();
        if self.rest.is_empty() {
            return Ok(false);
        }
        loop {
            let column = record.fields.len() + 1;
            if column > DATA_COLUMNS {
                return Err(TableError::on_line(record.line, format!("a row may have at most {DATA_COLUMNS} cells")));
            }
            let cell = self.up_to_separator();
            let field = if cell.trim_start().starts_with('"') {
                self.rest = &self.rest.trim_start()[1..];
                Field { text: self.quoted().map_err(|error| error.in_column(column))?, quoted: true }
            } else {
                self.rest = &self.rest[cell.len()..];
                Field { text: cell.trim().into(), quoted: false }
            };
            record.fields.push(field);
            if self.rest.as_bytes().first() != Some(&self.separator) {
                self.skip_line();
                return Ok(true);
            }
            self.rest = &self.rest[1..];
        }
    }

    /// Moves to the start of the next line, and gives what it passed over.
    pub fn skip_line(&mut self) -> &'a str {
        let (line, rest) = self.rest.split_at(self.rest.find(['\r', '\n']).unwrap_or(self.rest.len()));
        self.rest = rest.strip_prefix("\r\n").or(rest.get(1..)).unwrap_or("");
        self.line += 1;
        line
    }

    fn up_to_separator(&self) -> &'a str {
        let end = self.rest.bytes().position(|byte| byte == self.separator || byte == b'\n' || byte == b'\r');
        &self.rest[..end.unwrap_or(self.rest.len())]
    }

    /// Reads from just after an opening quote to the end of the cell.
    fn quoted(&mut self) -> Result<Cow<'a, str>, TableError> {
        let opened = self.line;
        let bad_quote = |problem: String| {
            TableError::on_line(opened, problem)
                .help("a cell that starts with `\"` must end with one; inside it, write `\"\"` for a quote")
        };
        let mut end = 0;
        loop {
            end += self.rest[end..].find('"').ok_or_else(|| bad_quote("a quote is never closed".into()))?;
            if !self.rest[end + 1..].starts_with('"') {
                break;
            }
            end += 2;
        }
        let inside = &self.rest[..end];
        self.rest = &self.rest[end + 1..];
        self.line += line_breaks(inside);

        let after = self.up_to_separator();
        if !after.trim().is_empty() {
            return Err(bad_quote(if self.line == opened {
                "there is text after a closing quote".into()
            } else {
                format!("a quote is not closed before the next one, on line {}", self.line)
            }));
        }
        self.rest = &self.rest[after.len()..];
        Ok(if inside.contains(['"', '\r']) {
            inside.replace("\"\"", "\"").replace("\r\n", "\n").replace('\r', "\n").into()
        } else {
            inside.into()
        })
    }
}

/// Counts LF, CRLF and CR alike.
pub(super) fn line_breaks(text: &str) -> u32 {
    let bytes = text.as_bytes();
    let ends_line = |&i: &usize| bytes[i] == b'\n' || bytes[i] == b'\r' && bytes.get(i + 1) != Some(&b'\n');
    (0..bytes.len()).filter(ends_line).count() as u32
}
