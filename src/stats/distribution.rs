//! The shape of a tally's values, in a form that can be saved and merged across runs.

use serde::{Deserialize, Serialize};

/// The most bins that a distribution keeps.
const KEPT_BINS: usize = 128;

/// The narrowest and widest bins are 2 to these powers, which are both normal Floats.
const FINEST: i32 = -1022;
const COARSEST: i32 = 1023;

/// Counts of one or more values in bins whose width is a power of two and whose edges are multiples of that width.
///
/// Any two such sets of bins line up, so merging is exact and the counts do not depend on its order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Distribution {
    mean: f64,
    min: f64,
    max: f64,
    /// Whether every value is a whole number.
    whole: bool,
    /// The bins' width is 2 to this power.
    exponent: i32,
    /// For each bin in use, in rising order, its lower edge in widths and its count.
    bins: Vec<(i64, u64)>,
}

/// Bin `i` counts the values from `start + i * width` up to, but not including, the next edge.
#[derive(Clone, Debug, PartialEq)]
pub struct Histogram {
    pub start: f64,
    pub width: f64,
    pub counts: Vec<u64>,
}

impl Distribution {
    /// From values and how often each occurs. The values are known to `precision` bits of mantissa.
    pub(super) fn new(mean: f64, min: f64, max: f64, precision: i32, counts: impl Iterator<Item = (f64, u64)>) -> Self {
        let magnitude = |size: f64| libm::ilogb(size.clamp(f64::MIN_POSITIVE, f64::MAX));
        let resolvable = magnitude(min.abs().max(max.abs())) - precision;
        // The range is under twice 2 to its magnitude, so this gives at most `2 * KEPT_BINS + 1` bins.
        let exponent = (magnitude(max - min) - KEPT_BINS.ilog2() as i32).max(resolvable).max(FINEST);
        let per_width = libm::scalbn(1.0, -exponent);
        let bin = |x: f64| libm::floor(x * per_width) as i64;

        let first = bin(min);
        let mut totals = vec![0; (bin(max) - first) as usize + 1];
        let mut whole = true;
        for (x, count) in counts {
            let x = x.clamp(min, max);
            whole &= libm::floor(x) == x;
            totals[(bin(x) - first) as usize] += count;
        }
        let bins = (first..).zip(totals).filter(|&(_, count)| count > 0).collect();
        let mut distribution = Self { mean, min, max, whole, exponent, bins };
        distribution.fit(KEPT_BINS);
        distribution
    }

    pub fn merge(&mut self, other: &Self) {
        let share = other.count() as f64 / (self.count() as f64 + other.count() as f64);
        self.mean += other.mean * share - self.mean * share;
        self.min = self.min.min(other.min);
        self.max = self.max.max(other.max);
        self.whole &= other.whole;
        let mut other = other.clone();
        other.widen_to(self.exponent);
        self.widen_to(other.exponent);
        self.bins.append(&mut other.bins);
        self.fit(KEPT_BINS);
    }

    pub fn count(&self) -> u64 {
        self.bins.iter().fold(0, |total, &(_, count)| total.saturating_add(count))
    }

    pub fn mean(&self) -> f64 {
        self.mean
    }

    pub fn min(&self) -> f64 {
        self.min
    }

    pub fn max(&self) -> f64 {
        self.max
    }

    pub fn is_whole(&self) -> bool {
        self.whole
    }

    /// The narrowest bins of which at most `bins` cover the values. Any limit is taken to be from 4 to 128.
    pub fn histogram(&self, bins: usize) -> Histogram {
        let mut shown = self.clone();
        // Narrower bins would show gaps between whole numbers.
        shown.widen_to(if self.whole { 0 } else { FINEST });
        shown.fit(bins.clamp(4, KEPT_BINS));
        let first = shown.bins.first().map_or(0, |&(bin, _)| bin);
        let mut counts = vec![0; shown.span() as usize];
        for &(bin, count) in &shown.bins {
            counts[(bin - first) as usize] = count;
        }
        let width = libm::scalbn(1.0, shown.exponent.min(COARSEST));
        Histogram { start: (first as f64 * width).max(f64::MIN), width, counts }
    }

    /// The number of bins from the first in use to the last.
    fn span(&self) -> u64 {
        let ends = self.bins.first().zip(self.bins.last());
        ends.map_or(0, |(first, last)| last.0.abs_diff(first.0).saturating_add(1))
    }

    fn fit(&mut self, bins: usize) {
        self.join_bins();
        while self.span() > bins as u64 {
            self.widen_by(1);
        }
    }

    fn widen_to(&mut self, exponent: i32) {
        self.widen_by(exponent.saturating_sub(self.exponent).max(0));
    }

    fn widen_by(&mut self, doublings: i32) {
        self.exponent = self.exponent.saturating_add(doublings);
        self.bins.iter_mut().for_each(|(bin, _)| *bin >>= doublings.min(63));
        self.join_bins();
    }

    /// Puts the bins in order, and adds together those that coincide.
    fn join_bins(&mut self) {
        self.bins.sort_unstable();
        self.bins.dedup_by(|next, kept| {
            let same = next.0 == kept.0;
            if same {
                kept.1 = kept.1.saturating_add(next.1);
            }
            same
        });
    }
}
