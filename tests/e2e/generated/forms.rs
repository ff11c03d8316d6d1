//! Reads forms.txt.

use std::sync::LazyLock;

use super::types::Type;

/// What code may do. Each is a heading in forms.txt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Right {
    /// Forms that are simpler than their result, and so end the descent.
    Leaf,
    Pure,
    Reads,
    /// Draws, and changes collections.
    Changes,
    Acts,
    /// Uses `current`, pauses or stops.
    Fired,
    Waits,
}

pub enum Gives {
    Value(Type),
    Named(&'static str),
}

pub struct Form {
    pub needs: Right,
    pub gives: Gives,
    pub template: &'static str,
}

pub static FORMS: LazyLock<Vec<Form>> = LazyLock::new(|| {
    let mut needs = Right::Leaf;
    let mut forms = Vec::new();
    for line in include_str!("forms.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let Some((result, template)) = line.split_once(" :=") else {
            let rights =
                [Right::Leaf, Right::Pure, Right::Reads, Right::Changes, Right::Acts, Right::Fired, Right::Waits];
            let is_named = |right: &Right| format!("[{right:?}]").eq_ignore_ascii_case(line);
            needs = rights.into_iter().find(is_named).expect("a known heading");
            continue;
        };
        let gives = if is_name(result) { Gives::Named(result) } else { Gives::Value(Type::parse(result)) };
        forms.push(Form { needs, gives, template: template.trim() });
    }
    forms
});

pub fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_lowercase())
}
