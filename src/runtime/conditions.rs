//! Processes that `wait until` something holds. One is tested again only when what it reads may have changed.

use std::collections::BTreeMap;

use super::process::{Delivery, ProcessId, Wait};
use super::{Outcome, Run, Value};
use crate::diagnostic::Span;
use crate::types::Places;

#[derive(Default)]
pub(super) struct Conditions {
    /// For each `wait until` in the model.
    sites: Vec<Site>,
    /// What may have changed since the sites were last marked.
    pub written: Places,
    /// What counts as written by every event.
    always_written: Places,
    /// At least what the sites with waiters read.
    watched: Places,
    any_untested: bool,
}

#[derive(Default)]
struct Site {
    reads: Places,
    /// Whether the condition is the same for all its waiters.
    is_common: bool,
    /// By arrival.
    waiters: BTreeMap<u64, ProcessId>,
    /// Those who arrived before this are known to be waiting still.
    untested_from: Option<u64>,
}

impl Conditions {
    pub fn fit(&mut self, reads: &[Places]) {
        self.sites.resize_with(reads.len(), Site::default);
        self.sites.iter_mut().zip(reads).for_each(|(site, reads)| site.reads = *reads);
    }

    /// The places have new bits. With `writes_unknown`, any event may write to any of them from now on.
    pub fn renumber(&mut self, writes_unknown: bool) {
        (self.written, self.watched) = (Places::ALL, Places::ALL);
        if writes_unknown {
            self.always_written = Places::ALL;
        }
    }

    #[inline(always)]
    pub fn may_hold(&self) -> bool {
        self.written.0 & self.watched.0 != 0 || self.any_untested
    }

    pub fn leave(&mut self, index: usize, arrival: u64) {
        self.sites[index].waiters.remove(&arrival);
    }

    fn mark(&mut self) {
        self.watched = Places::default();
        for site in self.sites.iter_mut().filter(|site| !site.waiters.is_empty()) {
            self.watched.0 |= site.reads.0;
            if site.reads.0 & self.written.0 != 0 {
                site.untested_from = Some(0);
            }
        }
        self.written = self.always_written;
    }

    /// Its arrival, site and process.
    fn oldest_untested(&self) -> Option<(u64, usize, ProcessId)> {
        let oldest_of_each = self.sites.iter().enumerate().filter_map(|(index, site)| {
            site.waiters.range(site.untested_from?..).next().map(|(arrival, id)| (*arrival, index, *id))
        });
        oldest_of_each.min_by_key(|(arrival, ..)| *arrival)
    }
}

impl Run {
    /// Makes the running process wait for a condition that does not hold now.
    pub fn wait_until(&mut self, index: usize, is_common: bool, within: f64, place: Span) -> Outcome<u64> {
        self.processes.arrivals += 1;
        let (arrival, id) = (self.processes.arrivals, self.running());
        let site = &mut self.conditions.sites[index];
        site.is_common = is_common;
        site.waiters.insert(arrival, id);
        self.conditions.watched.0 |= site.reads.0;
        self.block(Wait::Condition { index: index as u32, arrival }, within, place)
    }

    /// The oldest waiter whose condition holds.
    #[inline(never)]
    pub(super) fn first_satisfied(&mut self) -> Outcome<Option<ProcessId>> {
        self.conditions.mark();
        while let Some((arrival, index, id)) = self.conditions.oldest_untested() {
            self.current = Some(self.processes[id].event);
            let holds = self.passes_test(id, &Value::None)?;
            self.current = None;
            if !holds {
                let site = &mut self.conditions.sites[index];
                site.untested_from = (!site.is_common).then_some(arrival + 1);
            } else if self.processes[id].has_lost_a_unit() {
                self.conditions.leave(index, arrival);
                self.deliver(id, Delivery::Success);
            } else {
                self.conditions.any_untested = true;
                return Ok(Some(id));
            }
        }
        self.conditions.sites.iter_mut().for_each(|site| site.untested_from = None);
        self.conditions.any_untested = false;
        Ok(None)
    }
}
