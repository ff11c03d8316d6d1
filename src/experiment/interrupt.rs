//! Asking runs to end early.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

/// A run first gets the chance to end between two events, where the model's books balance. Only then is it cut off.
#[derive(Default)]
pub struct Interrupt {
    asked: AtomicBool,
    answered: Mutex<bool>,
    /// The runtime polls this in loops and calls.
    cut_off: Arc<AtomicBool>,
}

impl Interrupt {
    /// Tells whether this is the first request.
    pub fn ask(&self) -> bool {
        !self.asked.swap(true, Ordering::Relaxed)
    }

    pub fn is_asked(&self) -> bool {
        self.asked.load(Ordering::Relaxed)
    }

    /// Cuts off whatever is running, unless the request has been answered.
    pub fn insist(&self) {
        let answered = self.answered.lock().unwrap_or_else(PoisonError::into_inner);
        if !*answered {
            self.cut_off();
        }
    }

    pub fn cut_off(&self) {
        self.ask();
        self.cut_off.store(true, Ordering::Relaxed);
    }

    /// Lets the `at end` events and the reports run.
    pub(super) fn answer(&self) {
        let mut answered = self.answered.lock().unwrap_or_else(PoisonError::into_inner);
        *answered = true;
        self.cut_off.store(false, Ordering::Relaxed);
    }

    /// For [`Run::new`](crate::runtime::Run::new).
    pub fn flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.cut_off)
    }
}
