//! The shape of a tally's values, in a form that can be saved and merged across runs.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// The most bins that a distribution keeps.
const KEPT_BINS: usize = 128;
/// With this many values or more, a bin that holds over a quarter of them is taken for a sign of a long tail.
const FEWEST_CROWDED: u64 = 20;
/// The bins of such values may be halved this many times more. Only those in use count towards `KEPT_BINS`.
const MOST_HALVINGS: i32 = 12;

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
    pub(super) fn new<I>(mean: f64, min: f64, max: f64, precision: i32, counts: impl Fn() -> I) -> Self
    where
        I: Iterator<Item = (f64, u64)>,
    {
        let magnitude = |size: f64| libm::ilogb(size.clamp(f64::MIN_POSITIVE, f64::MAX));
        let resolvable = magnitude(min.abs().max(max.abs())) - precision;
        // The range is under twice 2 to its magnitude, so this gives at most `2 * KEPT_BINS + 1` bins.
        let exponent = (magnitude(max - min) - KEPT_BINS.ilog2() as i32).max(resolvable).max(FINEST);
        let per_width = libm::scalbn(1.0, -exponent);
        let bin = |x: f64| libm::floor(x * per_width) as i64;

        let first = bin(min);
        let mut totals = vec![0; (bin(max) - first) as usize + 1];
        let mut whole = true;
        for (x, count) in counts() {
            let x = x.clamp(min, max);
            whole &= libm::floor(x) == x;
            totals[(bin(x) - first) as usize] += count;
        }
        let bins = (first..).zip(totals).filter(|&(_, count)| count > 0).collect();
        let mut distribution = Self { mean, min, max, whole, exponent, bins };
        distribution.fit(KEPT_BINS);

        let (count, fullest) = (distribution.count(), distribution.bins.iter().map(|bin| bin.1).max().unwrap_or(0));
        if count >= FEWEST_CROWDED && fullest > count / 4 {
            distribution.exponent = (exponent - MOST_HALVINGS).max(resolvable).max(FINEST);
            let per_width = libm::scalbn(1.0, -distribution.exponent);
            let finely = counts().map(|(x, count)| (libm::floor(x.clamp(min, max) * per_width) as i64, count));
            distribution.bins = finely.collect();
            distribution.compact();
        }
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
        self.compact();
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

    /// The range that is left without any far tail: the outer 2% of the values on a side where they reach over three
    /// times as far as all the others do. It includes its start, but not its end.
    pub fn bulk(&self) -> Range<f64> {
        let tail = self.count() / 50;
        let past_tail = |bins: &mut dyn Iterator<Item = &(i64, u64)>| {
            let mut seen = 0u64;
            for &(bin, count) in bins {
                seen = seen.saturating_add(count);
                if seen > tail {
                    return bin as f64 * self.width();
                }
            }
            0.0
        };
        let (low, last) = (past_tail(&mut self.bins.iter()), past_tail(&mut self.bins.iter().rev()));
        let high = last + self.width();
        let is_far = |reach: f64| low < last && reach > 3.0 * (high - low);
        let start = if is_far(low - self.min) { low } else { f64::NEG_INFINITY };
        start..if is_far(self.max - high) { high } else { f64::INFINITY }
    }

    /// With only the bins that start in `range`. Its mean, least and greatest are still those of all the values.
    pub fn within(&self, range: &Range<f64>) -> Self {
        let bins = self.bins.iter().filter(|bin| range.contains(&(bin.0 as f64 * self.width())));
        Self { bins: bins.copied().collect(), ..*self }
    }

    fn width(&self) -> f64 {
        libm::scalbn(1.0, self.exponent.min(COARSEST))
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
        let width = shown.width();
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

    fn compact(&mut self) {
        self.join_bins();
        while self.bins.len() > KEPT_BINS {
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
