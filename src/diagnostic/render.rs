//! Draws a diagnostic with its lines of source.
//!
//! ariadne is shown only an excerpt: the labelled lines, cut short, and cleared of the characters that it would count
//! as line ends or that a terminal would act on.

use std::collections::BTreeMap;
use std::ops::Range;

use ariadne::{Color, Config, Label, Report, ReportKind};

use super::{Diagnostic, Source, Sources, Span};

/// Characters shown of one line of source.
const LINE_CHARACTERS: usize = 160;
/// Characters shown before the place, of a line that has to be cut.
const LEAD_CHARACTERS: usize = 60;
/// Characters shown of a message, label, help or note.
const MESSAGE_CHARACTERS: usize = 4000;

impl Diagnostic {
    /// The text to show a person, ending in a line end.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let (kind, tint) =
            if self.is_error() { (ReportKind::Error, Color::Red) } else { (ReportKind::Warning, Color::Yellow) };
        let main = self.span.map(|span| (span, self.label.as_deref().unwrap_or("here"), tint));
        let related = self.related.iter().map(|(span, text)| (*span, text.as_str(), Color::Blue));
        let mut excerpts: Vec<Excerpt> = Vec::new();
        let mut notes = Vec::new();
        for (span, text, tint) in main.into_iter().chain(related) {
            let Some(source) = sources.containing(span.start) else { continue };
            let at = excerpts.iter().position(|excerpt| excerpt.source.start == source.start).unwrap_or_else(|| {
                excerpts.push(Excerpt { source, lines: BTreeMap::new(), marks: Vec::new() });
                excerpts.len() - 1
            });
            if !excerpts[at].mark(span, printable(text), tint) {
                let place = source.locate(span.start);
                notes.push(printable(&format!("{place}:{}: {text}", place.column)));
            }
        }
        notes.extend(self.notes.iter().map(|note| printable(note)));

        let mut report = Report::build(kind, (0, excerpts.first().map_or(0..0, |first| first.range(&first.marks[0]))))
            .with_config(Config::new().with_color(colour))
            .with_message(printable(&self.message));
        for (file, excerpt) in excerpts.iter().enumerate() {
            let mut marks: Vec<&Mark> = excerpt.marks.iter().collect();
            marks.sort_by_key(|mark| mark.line);
            report.add_labels(
                marks
                    .into_iter()
                    .map(|mark| Label::new((file, excerpt.range(mark))).with_message(&mark.text).with_color(mark.tint)),
            );
        }
        // ariadne leaves out help and notes when there is no source to show, and numbers the notes.
        let help = self.help.iter().map(|help| ("Help", printable(help)));
        let remarks = help.chain(notes.into_iter().map(|note| ("Note", note)));

        let mut drawn = Vec::new();
        report.finish().write(Files::of(&excerpts), &mut drawn).expect("writing to memory cannot fail");
        let mut lines: Vec<String> = String::from_utf8_lossy(&drawn).lines().map(|l| l.trim_end().to_owned()).collect();
        let foot = if excerpts.is_empty() { None } else { lines.pop() };
        let widest = excerpts.iter().flat_map(|excerpt| excerpt.lines.keys()).max();
        let margin = widest.map_or("  ".to_owned(), |line| format!("{:1$}│ ", "", line.to_string().len() + 2));
        for (title, text) in remarks {
            lines.push(format!("{margin}{title}: {}", text.replace('\n', &format!("\n{margin}      "))));
        }
        let drawn: String = lines.into_iter().chain(foot).map(|line| line + "\n").collect();
        excerpts.iter().enumerate().fold(drawn, |drawn, (file, excerpt)| excerpt.with_true_header(file, &drawn))
    }
}

/// The labelled lines of one source.
struct Excerpt<'a> {
    source: &'a Source,
    /// By line number.
    lines: BTreeMap<usize, Window>,
    /// The first is the place that the header names.
    marks: Vec<Mark>,
}

/// The part of a line that is shown.
struct Window {
    text: String,
    /// Characters of the line before it.
    skipped: usize,
}

struct Mark {
    line: usize,
    /// Characters within the line's window.
    columns: Range<usize>,
    text: String,
    tint: Color,
}

impl Excerpt<'_> {
    /// Marks the first line of `span`. False when that place falls in a part of the line that was cut.
    fn mark(&mut self, span: Span, text: String, tint: Color) -> bool {
        let (start, end) = (self.source.locate(span.start), self.source.locate(span.end.max(span.start)));
        let line = self.source.line_at((span.start - self.source.start) as usize);
        let window = self.lines.entry(start.line).or_insert_with(|| Window::around(line, start.column - 1));
        // Each window ends in a space, which stands for the line end.
        let length = window.text.chars().count();
        let Some(first) = (start.column - 1).checked_sub(window.skipped) else { return false };
        if first > length {
            return false;
        }
        let first = first.min(length - 1);
        let last = if end.line == start.line { end.column - 1 - window.skipped } else { length - 1 };
        self.marks.push(Mark { line: start.line, columns: first..last.min(length - 1).max(first + 1), text, tint });
        true
    }

    /// The windows, each on its own line number, with the other lines empty.
    fn text(&self) -> String {
        let mut text = String::new();
        let mut reached = 1;
        for (&line, window) in &self.lines {
            text.extend(std::iter::repeat_n('\n', line - reached));
            text.push_str(&window.text);
            reached = line;
        }
        text
    }

    /// Where `mark` is among the characters of `text()`.
    fn range(&self, mark: &Mark) -> Range<usize> {
        let earlier: usize = self.lines.range(..mark.line).map(|(_, window)| window.text.chars().count()).sum();
        let start = earlier + mark.line - 1;
        start + mark.columns.start..start + mark.columns.end
    }

    /// ariadne counts the header's column in the excerpt; this puts in the file's name and the true column.
    fn with_true_header(&self, file: usize, drawn: &str) -> String {
        let Some((before, after)) = drawn.split_once(&Files::placeholder(file)) else { return drawn.to_owned() };
        let after = after.trim_start_matches(|c: char| c == ':' || c.is_ascii_digit());
        let mark = &self.marks[0];
        let column = self.lines[&mark.line].skipped + mark.columns.start + 1;
        format!("{before}{}:{}:{column}{after}", printable(&self.source.name), mark.line)
    }
}

impl Window {
    fn around(line: &str, column: usize) -> Window {
        let length = line.chars().count();
        let skipped = column.saturating_sub(LEAD_CHARACTERS).min(length.saturating_sub(LINE_CHARACTERS));
        let is_cut_at = |at| (at == 0 && skipped > 0) || (at + 1 == LINE_CHARACTERS && skipped + at + 1 < length);
        let shown = line.chars().skip(skipped).take(LINE_CHARACTERS).enumerate();
        let text = shown.map(|(at, c)| if is_cut_at(at) { '…' } else { visible(c) }).chain([' ']).collect();
        Window { text, skipped }
    }
}

/// ariadne's view of the excerpts.
struct Files(Vec<ariadne::Source>);

impl Files {
    fn of(excerpts: &[Excerpt]) -> Files {
        Files(excerpts.iter().map(|excerpt| ariadne::Source::from(excerpt.text())).collect())
    }

    /// Holds a control character, so nothing else that is drawn can look like it.
    fn placeholder(file: usize) -> String {
        format!("\0{file}\0")
    }
}

impl ariadne::Cache<usize> for Files {
    type Storage = String;

    fn fetch(&mut self, file: &usize) -> Result<&ariadne::Source, impl std::fmt::Debug> {
        self.0.get(*file).ok_or("no such excerpt")
    }

    fn display<'a>(&self, file: &'a usize) -> Option<impl std::fmt::Display + 'a> {
        Some(Files::placeholder(*file))
    }
}

fn visible(c: char) -> char {
    let is_hidden =
        matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}');
    if is_hidden || c == '\u{feff}' || (c.is_control() && c != '\t') { char::REPLACEMENT_CHARACTER } else { c }
}

fn printable(text: &str) -> String {
    let mut characters = text.chars().map(|c| if c == '\n' { c } else { visible(c) });
    let mut shown: String = characters.by_ref().take(MESSAGE_CHARACTERS).collect();
    shown.extend(characters.next().map(|_| '…'));
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render_at(text: &str, culprit: &str) -> String {
        let mut sources = Sources::default();
        sources.add("other.sim", "", "let unrelated = 1\n");
        let start = sources.add("m.sim", "", text).start + text.find(culprit).unwrap() as u32;
        Diagnostic::error("wrong").at(Span::new(start, start + culprit.len() as u32)).render(&sources, false)
    }

    #[test]
    fn the_header_counts_only_line_feeds_and_whole_characters() {
        let drawn = render_at("# a\u{2028}b\u{c}c\u{85}\rd\r\n\tlet é = oops\r\n", "oops");
        assert!(drawn.contains("[ m.sim:2:10 ]"), "{drawn}");
        assert!(drawn.contains(" 2 │     let é = oops\n"), "{drawn}");
    }

    #[test]
    fn a_long_line_is_cut_around_the_place_and_keeps_its_column() {
        let drawn = render_at(&format!("{}oops{}", "a".repeat(50_000), "b".repeat(50_000)), "oops");
        assert!(drawn.contains("m.sim:1:50001 ") && drawn.contains("aoopsb"), "{drawn}");
        assert!(drawn.len() < 1500);
    }

    #[test]
    fn help_and_notes_are_shown_without_a_place() {
        let drawn = Diagnostic::warning("odd").help("do this").note("because").render(&Sources::default(), false);
        assert_eq!(drawn, "Warning: odd\n  Help: do this\n  Note: because\n");
    }

    #[test]
    fn a_terminal_escape_in_the_source_is_not_passed_on() {
        assert!(!render_at("oops \u{1b}[2J", "oops").contains('\u{1b}'));
    }

    #[test]
    fn places_in_several_files_each_get_a_header() {
        let mut sources = Sources::default();
        sources.add("a.sim", "", "let x = 1\n");
        let start = sources.add("b.sim", "", format!("{}let x = 2\n", "\n".repeat(11))).start + 15;
        let twice = Diagnostic::error("`x` is declared twice").at(Span::new(start, start + 1)).label("again here");
        insta::assert_snapshot!(
            twice.related(Span::new(4, 5), "first here").help("rename one").render(&sources, false)
        );
    }

    #[test]
    fn any_span_can_be_drawn() {
        for text in ["", "é\r\n\t字\u{2029}\n\n", "\r"] {
            let mut sources = Sources::default();
            sources.add("m.sim", "", text);
            for (start, end) in (0..16).flat_map(|start| (0..16).map(move |end| (start, end))) {
                let diagnostic = Diagnostic::error("wrong").at(Span::new(start, end)).related(Span::new(end, 3), "too");
                assert!(diagnostic.render(&sources, start % 2 == 0).contains("m.sim:"));
            }
        }
    }
}
