//! Where the prompt writes: what was asked for on standard output, remarks and errors on standard error.

use std::io::{self, IsTerminal};

use unicode_width::UnicodeWidthStr;

use super::trouble::Trouble;
use crate::output::console::{self, Stream};

/// Columns and lines, where no terminal tells them.
const PLAIN_SIZE: (usize, usize) = (80, 44);

/// The parameters of an ANSI style.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Style(pub &'static str);

impl Style {
    pub const PLAIN: Style = Style("");
    pub const STRONG: Style = Style("1");
    pub const FAINT: Style = Style("2");
    pub const ALERT: Style = Style("1;31");
    pub const TEXT: Style = Style("32");
    pub const NUMBER: Style = Style("33");
    pub const KEYWORD: Style = Style("35");
    pub const HANDLE: Style = Style("36");

    pub fn apply(self, text: &str) -> String {
        if self == Style::PLAIN || text.is_empty() { text.into() } else { format!("\x1b[{}m{text}\x1b[0m", self.0) }
    }
}

#[derive(Clone, Copy)]
pub struct Console {
    pub colour: bool,
    pub size: (usize, usize),
}

impl Console {
    pub fn new(interactive: bool) -> Console {
        console::keep_fresh(|| {});
        Console { colour: interactive && io::stdout().is_terminal() && console::colour(), size: PLAIN_SIZE }
    }

    pub fn paint(&self, style: Style, text: &str) -> String {
        if self.colour { style.apply(text) } else { text.into() }
    }

    pub fn say(&self, line: &str) {
        Stream::Out.line(line);
    }

    pub fn heading(&self, line: &str) {
        self.say(&self.paint(Style::STRONG, line));
    }

    /// Lines up the cells in columns, each in its style. A column that is empty throughout takes no room.
    pub fn table(&self, indent: &str, styles: &[Style], rows: &[Vec<String>]) {
        let mut widths = vec![0; rows.iter().map(Vec::len).max().unwrap_or(0)];
        for row in rows {
            widths.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.width().max(*width));
        }
        rows.iter().for_each(|row| self.row(indent, styles, &widths, row));
    }

    pub fn row(&self, indent: &str, styles: &[Style], widths: &[usize], cells: &[String]) {
        let mut line = indent.to_string();
        for (column, (cell, width)) in cells.iter().zip(widths).enumerate().filter(|(_, (_, width))| **width > 0) {
            line += &self.paint(styles.get(column).copied().unwrap_or(Style::PLAIN), cell);
            line += &" ".repeat(width.saturating_sub(cell.width()) + 2);
        }
        self.say(line.trim_end());
    }

    /// Says how many items a list has left out, if any.
    pub fn more(&self, indent: &str, count: usize) {
        if count > 0 {
            self.say(&format!("{indent}{}", self.paint(Style::FAINT, &format!("and {count} more"))));
        }
    }

    pub fn remark(&self, line: &str) {
        Stream::Err.line(&self.paint(Style::FAINT, line));
    }

    pub fn complain(&self, trouble: &Trouble) {
        trouble.diagnostics.iter().for_each(|it| Stream::Err.text(&it.render(&trouble.sources, self.colour)));
    }

    /// Whether output goes nowhere, as when a pipe has closed.
    pub fn is_lost(&self) -> bool {
        console::loss().is_some()
    }
}

/// Such as `1 event` or `3 events`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A number for people to read; infinity is `never`, as these are mostly times.
pub fn short(number: f64) -> String {
    if number == f64::INFINITY {
        "never".into()
    } else {
        crate::output::text::rounded(&crate::runtime::Datum::Float(number))
    }
}
