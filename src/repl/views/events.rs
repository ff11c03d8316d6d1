//! Events as rows of a table, and in sentences.

use unicode_width::UnicodeWidthStr;

use super::clipped;
use crate::diagnostic::{Sources, Span};
use crate::engine::EventId;
use crate::repl::console::{Style, short};
use crate::repl::session::Session;
use crate::runtime::Run;

/// Of a row's number, time, action, terms and place.
pub const STYLES: &[Style] = &[Style::HANDLE, Style::NUMBER, Style::PLAIN, Style::KEYWORD, Style::FAINT];
/// The most characters shown of a statement.
const STATEMENT_ROOM: usize = 44;

/// Such as `@12`; the end of the warm-up has none.
pub fn handle_text(number: u64) -> String {
    if number == 0 { String::new() } else { format!("@{number}") }
}

/// Such as `@12 Car[3].give_up()`.
pub fn mention(run: &Run, event: EventId) -> String {
    format!("{} {}", handle_text(run.number_of(event)), run.describe(event).action)
}

/// The start of a statement, on one line.
pub fn statement_text(sources: &Sources, span: Span) -> String {
    let first_line = sources.text(span).lines().next().unwrap_or_default();
    clipped(first_line.split(" {").next().unwrap_or_default().trim(), STATEMENT_ROOM)
}

impl Session {
    /// For a process under way, the terms and the place are those of its wait.
    pub(super) fn event_row(&self, event: EventId, time: f64) -> Vec<String> {
        let (run, sources) = (&self.timeline.run, self.timeline.code.sources());
        let mut view = run.describe(event);
        if let Some(whereabouts) = run.whereabouts(event) {
            let span = whereabouts.places[0];
            let state = if whereabouts.preempted { "pre-empted" } else { "" };
            let wait = format!("in `{}`", statement_text(sources, span));
            view.terms =
                [&view.terms, state, &wait].into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(" ");
            view.place = sources.locate(span.start).to_string();
        }
        let time = if time.is_finite() { short(time) } else { String::new() };
        vec![handle_text(view.number), time, view.action, view.terms, view.place]
    }

    /// The first `most` events as a table, and how many more there are.
    pub(super) fn list_events(&self, heading: &str, events: &[EventId], most: usize) {
        if events.is_empty() {
            return;
        }
        let rows = events.iter().take(most).map(|event| self.event_row(*event, self.timeline.run.time_of(*event)));
        self.console.heading(heading);
        self.console.table("  ", STYLES, &rows.collect::<Vec<_>>());
        self.console.more("  ", events.len().saturating_sub(most));
    }

    pub fn mention_at(&self, event: EventId, time: f64) -> String {
        format!("{} at time {}", mention(&self.timeline.run, event), short(time))
    }
}

/// Rows shown one at a time, whose columns widen as they must.
#[derive(Default)]
pub struct StepLog {
    widths: [usize; 5],
}

impl StepLog {
    pub fn add(&mut self, session: &Session, event: EventId, time: f64) {
        let row = session.event_row(event, time);
        self.widths.iter_mut().zip(&row).for_each(|(width, cell)| *width = cell.width().max(*width));
        session.console.row("", STYLES, &self.widths, &row);
    }
}
