//! The commands that only look.

mod causes;
mod chart;
mod events;
mod pictures;
mod plot;
mod queue;
mod values;
mod why;

pub use events::StepLog;
pub use values::summary;

/// One line of at most `room` characters, with no control character in it.
pub fn clipped(text: &str, room: usize) -> String {
    let mut characters = text.chars().map(|character| if character.is_control() { ' ' } else { character });
    let kept: String = characters.by_ref().take(room).collect();
    if characters.next().is_some() { format!("{}…", kept.trim_end()) } else { kept }
}
