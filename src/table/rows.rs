//! A whole table: its rows checked against its header, and the wanted cells kept.

use std::borrow::Cow;

use super::cell::{Cell, Datum, Kind, is_one_of};
use super::error::{TableError, shown};
use super::header::{self, Header, Wanted};
use super::number::{Decimal, Styles};
use super::records::{Field, Record, line_breaks};
use crate::limits::{COLLECTION_ITEMS, DATA_BYTES};

// UTF-16 grows by at most half as UTF-8, so an offset into a column's text leaves room for the flag beside it.
const _: () = assert!(DATA_BYTES / 2 * 3 < 1 << 31);

/// The text of the wanted columns of a CSV file.
#[derive(Debug)]
pub struct Table {
    header: Header,
    /// One for each wanted name; empty where the file has no such column.
    columns: Vec<Column>,
    /// The line on which each row starts.
    lines: Vec<u32>,
}

#[derive(Clone, Debug, Default)]
struct Column {
    /// The cells, end to end.
    text: String,
    /// For each cell, twice the offset of its end, plus 1 if it was in quotes.
    ends: Vec<u32>,
    decimal: Option<Decimal>,
}

impl Column {
    fn push(&mut self, field: &Field) {
        if !field.quoted && !field.text.is_ascii() {
            // A no-break space, pasted unseen, would make two names of one.
            self.text.extend(field.text.chars().map(|c| if c == '\u{a0}' { ' ' } else { c }));
        } else {
            self.text.push_str(&field.text);
        }
        self.ends.push(2 * self.text.len() as u32 + u32::from(field.quoted));
    }

    fn get(&self, row: usize) -> (&str, bool) {
        let start = row.checked_sub(1).map_or(0, |above| self.ends[above] / 2);
        (&self.text[start as usize..self.ends[row] as usize / 2], self.ends[row] % 2 == 1)
    }
}

impl Table {
    /// Reads a file, whose header and separator are those that give the most of the `wanted` names.
    pub fn read(bytes: &[u8], wanted: &[Wanted]) -> Result<Self, TableError> {
        let text = decode(bytes)?;
        let (names, mut records) = header::find(&text, wanted)?;
        let header = Header::new(&names, wanted)?;
        let mut table = Self { header, columns: vec![Column::default(); wanted.len()], lines: Vec::new() };
        let mut styles = vec![Styles::default(); table.header.names.len()];
        let mut last_says_total = false;

        let mut row = Record::default();
        while records.read(&mut row)? {
            // In a table of one column, `""` is how programs tell an empty cell from an empty line.
            if row.is_blank() && !(names.fields.len() == 1 && row.fields[0].quoted) {
                continue;
            }
            table.check(&row, &names, records.separator)?;
            table.push(&row);
            styles.iter_mut().zip(row.texts()).for_each(|(styles, text)| styles.observe(text));
            last_says_total = row.texts().find(|text| !text.is_empty()).is_some_and(says_total);
        }

        let file = styles.iter().copied().fold(Styles::default(), Styles::union);
        for (column, (_, place)) in table.columns.iter_mut().zip(&table.header.wanted) {
            column.decimal = place.and_then(|place| styles[place].settle(file, records.separator));
        }
        if last_says_total {
            table.refuse_totals()?;
        }
        Ok(table)
    }

    /// The number of rows of data.
    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// The cell of a row in the column of `wanted[index]`; none if the file has no such column.
    pub fn cell(&self, row: usize, index: usize) -> Option<Cell<'_>> {
        let name = &self.header.names[self.header.wanted[index].1?];
        let column = &self.columns[index];
        let (text, quoted) = column.get(row);
        Some(Cell { text, quoted, line: self.lines[row], column: name, decimal: column.decimal })
    }

    /// Fails if the file has a column that was not wanted.
    pub fn refuse_other_columns(&self) -> Result<(), TableError> {
        self.header.refuse_unwanted()
    }

    /// Matter for warnings: each wanted name that has no column, though an ignored one is spelt much like it.
    pub fn near_misses(&self) -> Vec<TableError> {
        self.header.near_misses()
    }

    fn push(&mut self, row: &Record) {
        self.lines.push(row.line);
        for (column, (_, place)) in self.columns.iter_mut().zip(&self.header.wanted) {
            if let Some(place) = *place {
                column.push(&row.fields[place]);
            }
        }
    }

    fn check(&self, row: &Record, names: &Record, separator: u8) -> Result<(), TableError> {
        let (cells, named) = (row.fields.len(), self.header.names.len());
        let refuse = |problem: String| TableError::on_line(row.line, problem);
        let miscounted = |expected: usize| {
            let plural = if cells == 1 { "" } else { "s" };
            refuse(format!("the row has {cells} cell{plural}, but the header on line {} has {expected}", names.line))
        };
        let split_help = || match separator {
            b',' => "put a cell that holds a comma, such as a decimal comma, in double quotes".to_string(),
            _ => format!("put a cell that holds {} in double quotes", shown(&char::from(separator).to_string())),
        };
        if cells < named {
            let unfilled = self.header.names[cells..].iter().find(|name| !name.is_empty());
            let help = format!(
                "it stops before {}; an empty cell still needs its separator",
                shown(unfilled.map_or("", |name| name))
            );
            return Err(miscounted(named).help(help));
        }
        // Even an empty extra cell is refused: a stray separator may have pushed the others along.
        if cells > names.fields.len() {
            let ends_empty = row.texts().next_back() == Some("");
            let advice = if ends_empty { "delete the separator at the end of the row, or " } else { "" };
            return Err(miscounted(names.fields.len()).help(advice.to_string() + &split_help()));
        }
        if let Some((place, text)) = row.texts().enumerate().skip(named).find(|(_, text)| !text.is_empty()) {
            let error = refuse(format!("{} is past the last column that has a name", shown(text)));
            return Err(error.in_column(place + 1).help(format!("name the column, or {}", split_help())));
        }
        if named > 1 && row.texts().map(|text| text.trim_start_matches('\u{feff}')).take(named).eq(&self.header.names) {
            return Err(refuse("the row repeats the column names".into()).help("delete it"));
        }
        if self.rows() == COLLECTION_ITEMS {
            return Err(refuse(format!("a table may have at most {COLLECTION_ITEMS} rows")));
        }
        Ok(())
    }

    /// Fails if a number in the last row is the sum of those above it: read as data, it would count them twice.
    fn refuse_totals(&self) -> Result<(), TableError> {
        let last = self.rows() - 1;
        for index in 0..self.columns.len() {
            let number = |row| match self.cell(row, index)?.read(Kind::Float, true) {
                Ok(Datum::Float(x)) => Some(x),
                _ => None,
            };
            let sum: f64 = (0..last).filter_map(number).sum();
            // A spreadsheet rounds each cell as it saves it, so the sum need only be close.
            if number(last).is_some_and(|total| (total - sum).abs() < 0.01 * total.abs()) {
                return Err(TableError::on_line(self.lines[last], "the last row holds totals, not data")
                    .help("delete it or, if it is data, give it another label"));
            }
        }
        Ok(())
    }
}

fn says_total(label: &str) -> bool {
    is_one_of(label.trim_end_matches(':'), &["total", "totals", "grand total", "sum"])
}

/// UTF-8, or the UTF-16 that a byte-order mark announces.
fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, TableError> {
    if bytes.len() > DATA_BYTES {
        return Err(TableError::on_line(1, format!("a data file may have at most {DATA_BYTES} bytes")));
    }
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
    let fault = if malformed {
        text.find(char::REPLACEMENT_CHARACTER).map(|at| (at, format!("the text is not valid {}", encoding.name())))
    } else {
        text.find('\0').map(|at| (at, "there is a NUL character, which is not text".to_string()))
    };
    match fault {
        None => Ok(text),
        Some((at, problem)) => Err(TableError::on_line(line_breaks(&text[..at]) + 1, problem)
            .help("save the file as UTF-8; in a spreadsheet, choose the format \"CSV UTF-8\"")),
    }
}
