//! Reading one cell as a value of a given type.

use super::error::{TableError, listed, shown};
use super::header::is_spacing;
use super::number::{Decimal, Number, Reading};
use crate::diagnostic::closest;

/// What other programs write for a missing value, in any letter case.
const MISSING: [&str; 6] = ["NA", "N/A", "#N/A", "NaN", "null", "none"];
const TRUE: [&str; 5] = ["true", "yes", "t", "y", "1"];
const FALSE: [&str; 5] = ["false", "no", "f", "n", "0"];
const INFINITE: [&str; 3] = ["inf", "infinity", "never"];

/// The type to read a cell as.
#[derive(Clone, Copy, Debug)]
pub enum Kind<'a> {
    Int,
    Float,
    Bool,
    Text,
    /// An enum with these names.
    Enum(&'a [&'a str]),
}

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Datum<'a> {
    Missing,
    Int(i64),
    Float(f64),
    Bool(bool),
    Text(&'a str),
    /// A place in the enum's names.
    Enum(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Cell<'a> {
    pub(super) text: &'a str,
    pub(super) quoted: bool,
    pub(super) line: u32,
    pub(super) column: &'a str,
    /// The column's decimal mark, where the file settles it.
    pub(super) decimal: Option<Decimal>,
}

pub(super) fn is_one_of(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// A name without its case or spacing, since `in service` is a natural way to type `InService`.
fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|&c| !is_spacing(c)).flat_map(char::to_lowercase)
}

impl<'a> Cell<'a> {
    /// The cell's value, which is of the given kind or, only if `optional`, `Missing`.
    pub fn read(&self, kind: Kind, optional: bool) -> Result<Datum<'a>, TableError> {
        let word = self.text.trim();
        let missing = match kind {
            // `NA` is also a name, so it stays text in quotes, or where there has to be a value.
            Kind::Text => self.text.is_empty() || optional && !self.quoted && matches!(word, "NA" | "N/A" | "#N/A"),
            Kind::Enum(names) => word.is_empty() || is_one_of(word, &MISSING) && !is_one_of(word, names),
            _ => word.is_empty() || is_one_of(word, &MISSING),
        };
        match kind {
            _ if missing && optional => Ok(Datum::Missing),
            _ if missing => Err(self.missing(word)),
            Kind::Int => self.int(word).map(Datum::Int),
            Kind::Float => self.float(word).map(Datum::Float),
            Kind::Bool => self.bool(word).map(Datum::Bool),
            Kind::Text => Ok(Datum::Text(self.text)),
            Kind::Enum(names) => self.variant(word, names).map(Datum::Enum),
        }
    }

    /// An error that names this cell's line and column.
    pub fn error(&self, problem: impl Into<String>) -> TableError {
        TableError::on_line(self.line, problem).in_column(shown(self.column))
    }

    fn refuse(&self, word: &str, fault: &str) -> TableError {
        self.error(format!("{} {fault}", shown(word)))
    }

    fn missing(&self, word: &str) -> TableError {
        let error =
            if word.is_empty() { self.error("the cell is empty") } else { self.refuse(word, "is a missing value") };
        error.help("fill it in, or add `?` to its type in the model to read it as `none`")
    }

    fn number<'w>(&self, word: &'w str, decimal: Option<Decimal>) -> Result<Number<'w>, TableError> {
        match Reading::of(word) {
            Reading::Plain(number) | Reading::Styled(_, number) => Ok(number),
            Reading::Ambiguous(mark, number) if Some(mark) == decimal => Ok(number),
            Reading::Ambiguous(mark, _) => {
                let mark = if mark == Decimal::Point { "point" } else { "comma" };
                let fault = format!("is ambiguous: the {mark} could be a decimal mark or separate thousands");
                let (large, small) = (word.replace([',', '.'], ""), word.replace(',', "."));
                let help = format!("write `{large}` or, if it is a decimal mark, `{small}0`");
                Err(self.refuse(word, &fault).help(help))
            }
            Reading::NotANumber => {
                Err(self.refuse(word, "is not a number").help("write it like `12` or `-0.5`, with no unit or `%`"))
            }
        }
    }

    fn int(&self, word: &str) -> Result<i64, TableError> {
        if let Ok(plain) = word.parse() {
            return Ok(plain);
        }
        // Whatever the rest of the file does, `1,000` is too likely a thousand to be read as 1.
        let number = self.number(word, self.decimal.filter(|&mark| mark == Decimal::Point))?;
        if !number.is_whole() {
            return Err(self.refuse(word, "is not a whole number").help("to allow fractions, make its type `Float`"));
        }
        number.int().ok_or_else(|| self.refuse(word, "is too large for an Int"))
    }

    fn float(&self, word: &str) -> Result<f64, TableError> {
        let points_are_decimal = self.decimal == Some(Decimal::Point);
        if let Some(plain) = word.parse().ok().filter(|x: &f64| points_are_decimal && x.is_finite()) {
            return Ok(plain);
        }
        if is_one_of(word.strip_prefix(['-', '+']).unwrap_or(word), &INFINITE) {
            return Ok(if word.starts_with('-') { f64::NEG_INFINITY } else { f64::INFINITY });
        }
        self.number(word, self.decimal)?.float().ok_or_else(|| self.refuse(word, "is too large for a Float"))
    }

    fn bool(&self, word: &str) -> Result<bool, TableError> {
        let value = is_one_of(word, &TRUE);
        if value || is_one_of(word, &FALSE) {
            return Ok(value);
        }
        Err(self.refuse(word, "is neither true nor false").help("write `true` or `false`, `yes` or `no`, or 1 or 0"))
    }

    fn variant(&self, word: &str, names: &[&str]) -> Result<usize, TableError> {
        if let Some(exact) = names.iter().position(|name| *name == word) {
            return Ok(exact);
        }
        let alike: Vec<usize> = (0..names.len()).filter(|&i| letters(names[i]).eq(letters(word))).collect();
        match alike[..] {
            [only] => Ok(only),
            [] => {
                let mut error = self.refuse(word, &format!("is not one of {}", listed(names.iter().copied())));
                error.help = closest(word, names.iter().copied()).map(|name| format!("did you mean `{name}`?"));
                Err(error)
            }
            _ => Err(self
                .refuse(word, &format!("could be any of {}", listed(alike.iter().map(|&i| names[i]))))
                .help("spell it exactly as one of them")),
        }
    }
}
