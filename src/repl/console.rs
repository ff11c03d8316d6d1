//! Where the prompt writes: what was asked for on standard output, remarks and errors on standard error.

use std::cell::RefCell;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::rc::Rc;

use unicode_width::UnicodeWidthStr;

use super::trouble::Trouble;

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

/// Clones write to the same streams.
#[derive(Clone)]
pub struct Console {
    streams: Rc<RefCell<Streams>>,
    pub colour: bool,
    pub size: (usize, usize),
}

struct Streams {
    output: Box<dyn Write>,
    remarks: Box<dyn Write>,
    failure: Option<io::Error>,
}

impl Console {
    pub fn new(output: Box<dyn Write>, remarks: Box<dyn Write>, colour: bool) -> Console {
        Console { streams: Rc::new(RefCell::new(Streams { output, remarks, failure: None })), colour, size: PLAIN_SIZE }
    }

    pub fn standard(interactive: bool) -> Console {
        let watched = io::stdout().is_terminal();
        let output: Box<dyn Write> =
            if watched { Box::new(io::stdout()) } else { Box::new(BufWriter::new(io::stdout())) };
        Console::new(output, Box::new(io::stderr()), interactive && watched && crate::output::console::colour())
    }

    pub fn paint(&self, style: Style, text: &str) -> String {
        if self.colour { style.apply(text) } else { text.into() }
    }

    pub fn say(&self, line: &str) {
        self.write(|output| writeln!(output, "{line}"));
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
        self.to_remarks(&(self.paint(Style::FAINT, line) + "\n"));
    }

    pub fn complain(&self, trouble: &Trouble) {
        trouble.diagnostics.iter().for_each(|it| self.to_remarks(&it.render(&trouble.sources, self.colour)));
    }

    pub fn flush(&self) {
        self.write(|output| output.flush());
    }

    /// Why standard output takes no more, once it does not.
    pub fn failure(&self) -> Option<io::ErrorKind> {
        self.streams.borrow().failure.as_ref().map(io::Error::kind)
    }

    fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
        let streams = &mut *self.streams.borrow_mut();
        if streams.failure.is_none() {
            streams.failure = write(&mut streams.output).err();
        }
    }

    fn to_remarks(&self, text: &str) {
        self.flush();
        if self.failure() != Some(io::ErrorKind::BrokenPipe) {
            // There is nowhere left to report that an error could not be shown.
            let _ = self.streams.borrow_mut().remarks.write_all(text.as_bytes());
        }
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
