//! The checks on samplers' arguments, and the error for one that fails.

use std::fmt;

/// A sampler was given arguments that describe no distribution. One pointer wide, to keep a draw's `Result` small.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(transparent)]
pub struct DomainError(Box<Message>);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
struct Message(String);

impl DomainError {
    #[cold]
    #[inline(never)]
    pub(super) fn new(message: fmt::Arguments) -> Self {
        Self(Box::new(Message(message.to_string())))
    }

    #[cold]
    #[inline(never)]
    pub(super) fn argument(sampler: &str, name: &str, rule: &str, value: impl fmt::Debug) -> Self {
        Self::new(format_args!("`{sampler}` needs `{name}` to be {rule}, but it is {value:?}"))
    }
}

#[inline]
fn require(holds: bool, sampler: &str, name: &str, rule: &str, value: f64) -> Result<(), DomainError> {
    if holds { Ok(()) } else { Err(DomainError::argument(sampler, name, rule, value)) }
}

#[inline]
pub(super) fn finite(sampler: &str, name: &str, value: f64) -> Result<(), DomainError> {
    require(value.is_finite(), sampler, name, "a finite number", value)
}

#[inline]
pub(super) fn non_negative(sampler: &str, name: &str, value: f64) -> Result<(), DomainError> {
    require((0.0..=f64::MAX).contains(&value), sampler, name, "a finite number, 0 or more", value)
}

#[inline]
pub(super) fn positive(sampler: &str, name: &str, value: f64) -> Result<(), DomainError> {
    require(value > 0.0 && value <= f64::MAX, sampler, name, "a finite number above 0", value)
}

#[inline]
pub(super) fn probability(sampler: &str, value: f64) -> Result<(), DomainError> {
    require((0.0..=1.0).contains(&value), sampler, "p", "a probability from 0 to 1", value)
}

/// The largest of a list of weights or rates, each of which must be finite and not negative; 0 for an empty list.
pub(super) fn largest_non_negative(sampler: &str, list: &str, values: &[f64]) -> Result<f64, DomainError> {
    let mut largest = 0.0;
    for (index, &value) in values.iter().enumerate() {
        if !(0.0..=f64::MAX).contains(&value) {
            non_negative(sampler, &format!("{list}[{index}]"), value)?;
        }
        if value > largest {
            largest = value;
        }
    }
    Ok(largest)
}

/// The error for bounds that are the wrong way round.
#[cold]
pub(super) fn reversed(sampler: &str, a: impl fmt::Debug, b: impl fmt::Debug) -> DomainError {
    DomainError::new(format_args!("`{sampler}(a, b)` needs `a` to be at most `b`, but they are {a:?} and {b:?}"))
}
