//! Finding the row of column names and the separator, and matching the names to those wanted.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::error::{TableError, listed, shown};
use super::number::is_number;
use super::records::{Record, Records};
use crate::diagnostic::closest;
use crate::limits::DATA_TITLE_ROWS;

/// A column that the reader of a table has a use for.
#[derive(Clone, Copy, Debug)]
pub struct Wanted<'a> {
    pub name: &'a str,
    /// Whether a table without the column is refused.
    pub required: bool,
}

pub(super) fn is_spacing(c: char) -> bool {
    c.is_whitespace() || c == '-' || c == '_'
}

/// The form in which names are compared: lower case, with one `_` for each run of spaces, `-` and `_`.
fn loose(name: &str) -> String {
    let mut loose = String::with_capacity(name.len());
    for c in name.trim().chars() {
        if !is_spacing(c) {
            loose.extend(c.to_lowercase());
        } else if !loose.ends_with('_') {
            loose.push('_');
        }
    }
    loose
}

/// The row of names, and the place in the text just after it.
pub(super) fn find<'a>(text: &'a str, wanted: &[Wanted]) -> Result<(Record<'a>, Records<'a>), TableError> {
    let mut top = Records::new(text, b',');
    let mut after_first = top;
    let separators = match declared_separator(after_first.skip_line()) {
        Some(separator) => {
            top = after_first;
            vec![separator]
        }
        None => vec![b',', b';', b'\t'],
    };
    let names: Vec<String> = wanted.iter().map(|wanted| loose(wanted.name)).collect();

    let mut best = None;
    for separator in separators {
        top.separator = separator;
        for (row, rest) in opening_rows(top).take(DATA_TITLE_ROWS + 1) {
            let cells: Vec<String> = row.texts().map(loose).collect();
            let matches = names.iter().filter(|name| cells.contains(name)).count();
            // With no match anywhere, the row that looks most like a header makes for the best message.
            let width = if matches > 0 { cells.len() } else { row.texts().filter(|text| is_name(text)).count() };
            let merit = (matches, width, Reverse(row.line));
            if best.as_ref().is_none_or(|(best, _, _)| merit > *best) {
                best = Some((merit, row, rest));
            }
        }
    }
    let Some(((matches, ..), header, body)) = best else {
        let empty = TableError::on_line(1, "the file has no row of column names");
        return Err(first_fault(top, u32::MAX).unwrap_or(empty));
    };
    top.separator = body.separator;
    if matches == 0 {
        // The names may be there, in a row that a stray quote has spoilt.
        first_fault(top, header.line + 1).map_or(Ok(()), Err)?;
    } else {
        refuse_data_above(top, &header, body)?;
    }
    Ok((header, body))
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && !is_number(text)
}

/// The separator that Excel's `sep=;` line names.
fn declared_separator(line: &str) -> Option<u8> {
    let (key, value) = line.trim_start_matches([' ', '"']).split_once('=')?;
    let (&separator, padding) = value.as_bytes().split_first()?;
    let usable = separator == b'\t' || separator.is_ascii_punctuation() && separator != b'"';
    let padded = padding.iter().all(|byte| b"\" ,;\t".contains(byte));
    (key.eq_ignore_ascii_case("sep") && usable && padded).then_some(separator)
}

/// The rows that are not blank, each with the place after it. A title need not be well formed, so a line that is not
/// is passed over.
fn opening_rows(mut records: Records<'_>) -> impl Iterator<Item = (Record<'_>, Records<'_>)> {
    let mut faults = 0;
    std::iter::from_fn(move || {
        let mut row = Record::default();
        while faults <= DATA_TITLE_ROWS {
            let start = records;
            match records.read(&mut row) {
                Ok(false) => break,
                Ok(true) if row.is_blank() => {}
                Ok(true) => return Some((row, records)),
                Err(_) => {
                    faults += 1;
                    records = start;
                    records.skip_line();
                }
            }
        }
        None
    })
}

/// The error in the first badly formed row that starts before `line`.
fn first_fault(mut records: Records, line: u32) -> Option<TableError> {
    let mut row = Record::default();
    loop {
        match records.read(&mut row) {
            Ok(true) if row.line < line => {}
            result => return result.err().filter(|_| row.line < line),
        }
    }
}

/// Rows above the header are dropped as titles, which must not happen to one that has the look of the data.
fn refuse_data_above(top: Records, header: &Record, body: Records) -> Result<(), TableError> {
    let numbers = |row: &Record| row.texts().map(is_number).collect::<Vec<_>>();
    let first_row = opening_rows(body).next().map(|(row, _)| numbers(&row));
    let Some(pattern) = first_row.filter(|pattern| pattern.contains(&true)) else { return Ok(()) };
    let mut above = opening_rows(top).map(|(row, _)| row).take_while(|row| row.line < header.line);
    match above.find(|row| numbers(row) == pattern && !row.fields[0].text.starts_with('#')) {
        None => Ok(()),
        Some(row) => {
            let problem = format!("this row looks like data, but is above the column names on line {}", header.line);
            Err(TableError::on_line(row.line, problem)
                .help("move it below them or, if it is a title, start it with `#`"))
        }
    }
}

/// A table's column names, and which of them were wanted.
#[derive(Debug)]
pub(super) struct Header {
    line: u32,
    /// As written, up to the last that is not empty.
    pub names: Vec<String>,
    /// Each wanted name, and the place of its column in `names`.
    pub wanted: Vec<(String, Option<usize>)>,
}

impl Header {
    pub fn new(row: &Record, wanted: &[Wanted]) -> Result<Self, TableError> {
        let width = row.texts().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let mut header = Self {
            line: row.line,
            names: row.texts().take(width).map(String::from).collect(),
            wanted: wanted.iter().map(|wanted| (wanted.name.to_string(), None)).collect(),
        };
        let repeat = header.place_columns()?;
        let absent = || wanted.iter().zip(&header.wanted).filter(|(_, (_, column))| column.is_none()).map(|(w, _)| w);
        if let Some(missing) = absent().find(|wanted| wanted.required) {
            return Err(header.no_column(missing.name));
        }
        if absent().count() == wanted.len() {
            let problem = format!("there is no column called any of {}", listed(wanted.iter().map(|w| w.name)));
            let near_miss = wanted.iter().find_map(|wanted| header.rename_help(wanted.name));
            return Err(TableError::on_line(row.line, problem).help(near_miss.unwrap_or_else(|| header.names_help())));
        }
        match repeat {
            None => Ok(header),
            Some((first, second)) => {
                let name = shown(&header.names[first]);
                let problem = format!("columns {} and {} are both called {name}", first + 1, second + 1);
                Err(TableError::on_line(row.line, problem).help("rename or delete one of them"))
            }
        }
    }

    /// Gives each wanted name its column, and returns the first two columns of one name.
    fn place_columns(&mut self) -> Result<Option<(usize, usize)>, TableError> {
        let loose_wanted: Vec<String> = self.wanted.iter().map(|(name, _)| loose(name)).collect();
        let (mut others, mut repeat) = (FxHashMap::default(), None);
        for (column, name) in self.names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            let key = loose(name);
            let alike: Vec<usize> = (0..self.wanted.len()).filter(|&i| loose_wanted[i] == key).collect();
            // Wanted names such as `k` and `K` can only be told apart by their exact spelling.
            let earlier = match (&alike[..], alike.iter().find(|&&i| self.wanted[i].0 == *name)) {
                ([], _) => others.insert(key, column),
                (&[only], _) | (_, Some(&only)) => self.wanted[only].1.replace(column),
                _ => {
                    let choices = listed(alike.iter().map(|&i| self.wanted[i].0.as_str()));
                    let problem = format!("the column {} could be any of {choices}", shown(name));
                    return Err(TableError::on_line(self.line, problem).help("spell it exactly as one of them"));
                }
            };
            repeat = repeat.or(earlier.map(|earlier| (earlier, column)));
        }
        Ok(repeat)
    }

    fn no_column(&self, name: &str) -> TableError {
        TableError::on_line(self.line, format!("there is no column called `{name}`"))
            .help(self.rename_help(name).unwrap_or_else(|| self.names_help()))
    }

    fn names_help(&self) -> String {
        let found = listed(self.names.iter().map(String::as_str));
        format!("the columns, split at commas, semicolons or tabs, are {found}")
    }

    fn rename_help(&self, name: &str) -> Option<String> {
        let column = self.unwanted().find(|column| resembles(column, name))?;
        Some(format!("if the column {} is meant, rename it `{name}`", shown(column)))
    }

    fn unwanted(&self) -> impl Iterator<Item = &str> {
        let is_wanted = |place: usize| self.wanted.iter().any(|(_, column)| *column == Some(place));
        let unwanted =
            self.names.iter().enumerate().filter(move |(place, name)| !name.is_empty() && !is_wanted(*place));
        unwanted.map(|(_, name)| name.as_str())
    }

    pub fn near_misses(&self) -> Vec<TableError> {
        let absent = self.wanted.iter().filter(|(name, column)| column.is_none() && self.rename_help(name).is_some());
        absent.map(|(name, _)| self.no_column(name)).collect()
    }

    pub fn refuse_unwanted(&self) -> Result<(), TableError> {
        if let Some(place) = self.names.iter().position(String::is_empty) {
            return Err(TableError::on_line(self.line, "the column has no name").in_column(place + 1));
        }
        let Some(column) = self.unwanted().next() else { return Ok(()) };
        let known = || self.wanted.iter().map(|(name, _)| name.as_str());
        let help = match known().find(|name| resembles(column, name)) {
            Some(name) => format!("did you mean `{name}`?"),
            None => format!("the columns can be {}", listed(known())),
        };
        Err(TableError::on_line(self.line, format!("unknown column {}", shown(column))).help(help))
    }
}

/// Whether a column's name is `name` misspelt, or with a unit in brackets after it.
fn resembles(column: &str, name: &str) -> bool {
    let (column, name) = (loose(column.split(['(', '[']).next().unwrap_or(column)), loose(name));
    column == name || closest(&name, [column.as_str()]).is_some()
}
