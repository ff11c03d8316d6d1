mod facts;
mod messages;
mod prompt;

use crate::check::tests::{accepted, checked, messages_by_case, no_imports, one_each};
