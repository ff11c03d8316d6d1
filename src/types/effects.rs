//! What running a piece of a model can do, and what it can see.

/// One thing that a built-in does besides giving its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Changes its receiver.
    Changes,
    /// Draws from the model's stream, or from its receiver if that is a `Stream`.
    Draws,
    /// Its result moves with the clock.
    ReadsClock,
    /// Reads the schedule, or something else of the run's that no argument holds.
    ReadsRun,
    /// Changes the schedule or the course of the run, and may so change any of the library's objects.
    ChangesRun,
    /// Prints, reads a file or saves a frame.
    InputOutput,
    /// Gives a collection or object that nothing else refers to yet.
    Fresh,
}

/// A set of watched places, as bits.
///
/// Each place that some `wait until` reads is given a bit. Past 64 places the bits are shared, which only costs
/// needless tests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Places(pub u64);

impl Places {
    pub const ALL: Places = Places(u64::MAX);
    /// Which events are pending, and for when. Every event changes that.
    pub const SCHEDULE: Places = Places(1);
}
