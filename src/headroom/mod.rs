//! Running out of memory, made an error like any other.
//!
//! When the system refuses memory, or is about to have none left, an alarm raises the flag that runs already poll for
//! Ctrl-C, so they pay nothing for it. A reserve is given up at that moment, to carry them to their next poll and
//! through the saving of their results.

#[allow(unsafe_code)]
mod allocator;
mod gauge;

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::thread;
use std::time::Duration;

use crate::limits;
pub use allocator::{Allocator, attempt};
use gauge::Gauge;

/// Under a cap on address space, the reserve is this share of it: enough for the lesser tables of a run to double.
const RESERVE_SHARE: usize = 8;
const SMALLEST_RESERVE: usize = 32 << 20;
const LARGEST_RESERVE: usize = 512 << 20;

/// Under such a cap, threads may take this share of it.
const THREADS_SHARE: usize = 3;
/// The address space that glibc sets aside for each thread's allocations.
const ARENA_BYTES: usize = 64 << 20;

const GAUGE_PERIOD: Duration = Duration::from_millis(20);
const GAUGE_STACK_BYTES: usize = 256 << 10;

pub const MESSAGE: &str = "the model has run out of memory";
pub const HELP: &str = "look for something that is spawned, scheduled or added to without end";

static SHORT: AtomicBool = AtomicBool::new(false);
// The allocator takes these two locks, so while either is held nothing is allocated except in an `attempt`.
static FLAGS: Mutex<Vec<Weak<AtomicBool>>> = Mutex::new(Vec::new());
/// Never written to, so it takes only address space.
static RESERVE: Mutex<Vec<u8>> = Mutex::new(Vec::new());
static IS_RESERVE_WHOLE: AtomicBool = AtomicBool::new(false);

/// Takes the reserve and starts to read the gauge, for the rest of the program.
pub fn watch() {
    take_reserve();
    let watch_gauge = || {
        // Most runs are over before the first reading.
        thread::sleep(GAUGE_PERIOD);
        let Some(mut gauge) = Gauge::new(Path::new("/")) else { return };
        loop {
            if gauge.is_filling_up() {
                sound_alarm();
            }
            thread::sleep(GAUGE_PERIOD);
        }
    };
    thread::Builder::new().stack_size(GAUGE_STACK_BYTES).spawn(watch_gauge).ok();
}

/// Has the alarm raise `flag`, for as long as that lasts.
pub fn connect(flag: &Arc<AtomicBool>) {
    let mut flags = lock(&FLAGS);
    flags.retain(|flag| flag.strong_count() > 0);
    if attempt(|| flags.try_reserve(1)).is_ok() {
        flags.push(Arc::downgrade(flag));
    }
}

/// Allocates nothing, since the allocator calls it.
pub fn sound_alarm() {
    SHORT.store(true, Ordering::SeqCst);
    lock(&FLAGS).iter().filter_map(Weak::upgrade).for_each(|flag| flag.store(true, Ordering::SeqCst));
    *lock(&RESERVE) = Vec::new();
    IS_RESERVE_WHOLE.store(false, Ordering::SeqCst);
}

/// Whether the alarm has sounded.
pub fn is_short() -> bool {
    SHORT.load(Ordering::SeqCst)
}

/// Readies the alarm to sound again. The flags are their owners' to lower.
pub fn recover() {
    SHORT.store(false, Ordering::SeqCst);
    if !IS_RESERVE_WHOLE.load(Ordering::SeqCst) {
        take_reserve();
    }
}

/// How many threads with a deep stack leave a run most of the address space.
pub fn most_threads() -> usize {
    let threads = |cap: usize| (cap / THREADS_SHARE / (limits::STACK_BYTES + ARENA_BYTES)).max(1);
    gauge::address_space(Path::new("/")).map_or(usize::MAX, threads)
}

/// Makes room for `more` in a vector that may hold most of the memory, and so be unable to double. If it cannot even
/// grow by an eighth, the alarm sounds, and it gets just enough to go on until that is noticed.
#[inline]
pub fn make_room<T>(items: &mut Vec<T>, more: usize) {
    #[cold]
    #[inline(never)]
    fn grow<T>(items: &mut Vec<T>, more: usize) {
        if attempt(|| items.try_reserve(more).or_else(|_| items.try_reserve_exact(more + items.len() / 8))).is_err() {
            sound_alarm();
            items.reserve_exact(more + items.len() / 256);
        }
    }
    if items.capacity() - items.len() < more {
        grow(items, more);
    }
}

/// If the whole does not fit, this takes less, and leaves about as much free.
fn take_reserve() {
    let share = gauge::address_space(Path::new("/")).map_or(0, |cap| cap / RESERVE_SHARE);
    let whole = share.clamp(SMALLEST_RESERVE, LARGEST_RESERVE);
    let mut reserve = lock(&RESERVE);
    *reserve = Vec::new();
    let mut room = 2 * whole;
    while attempt(|| reserve.try_reserve_exact(room)).is_err() {
        room /= 2;
    }
    *reserve = Vec::new();
    let is_taken = attempt(|| reserve.try_reserve_exact(room / 2)).is_ok();
    IS_RESERVE_WHOLE.store(is_taken && room / 2 == whole, Ordering::SeqCst);
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
