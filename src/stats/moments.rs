//! The count, sum, spread and range of a series, without keeping the series.

#[derive(Clone, Copy, Debug)]
pub(super) struct Moments {
    count: u64,
    sum: f64,
    /// What rounding has dropped from `sum`.
    sum_error: f64,
    /// The running mean of Welford's method, and the squared deviations from it.
    centre: f64,
    squares: f64,
    min: f64,
    max: f64,
}

impl Default for Moments {
    fn default() -> Self {
        let (min, max) = (f64::INFINITY, f64::NEG_INFINITY);
        Self { count: 0, sum: 0.0, sum_error: 0.0, centre: 0.0, squares: 0.0, min, max }
    }
}

impl Moments {
    #[inline]
    pub fn add(&mut self, x: f64) {
        self.count += 1;
        self.add_to_sum(x);
        let deviation = x - self.centre;
        // The reciprocal does not wait for the previous value, so one division can overlap the next.
        self.centre += deviation * (1.0 / self.count as i64 as f64);
        self.squares += deviation * (x - self.centre);
        self.min = if x < self.min { x } else { self.min };
        self.max = if x > self.max { x } else { self.max };
    }

    /// Knuth's two-sum, which finds the rounding error exactly and without a branch.
    #[inline]
    fn add_to_sum(&mut self, x: f64) {
        let sum = self.sum + x;
        let taken = sum - self.sum;
        self.sum_error += (self.sum - (sum - taken)) + (x - taken);
        self.sum = sum;
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn sum(&self) -> f64 {
        if self.sum_error.is_finite() { self.sum + self.sum_error } else { self.sum }
    }

    pub fn mean(&self) -> Option<f64> {
        let (min, max) = (self.min()?, self.max()?);
        let overflowed = self.sum.is_infinite() && self.centre.is_finite();
        let mean = if overflowed { self.centre } else { self.sum() / self.count as f64 };
        // Rounding must not move the mean of equal values off that value.
        Some(if min <= max { mean.clamp(min, max) } else { mean })
    }

    /// Divides by `count - 1`. Infinite when the squared deviations are too large for a Float.
    pub fn sd(&self) -> Option<f64> {
        let squares = if self.squares.is_finite() { self.squares } else { f64::INFINITY };
        (self.count > 1).then(|| (squares / (self.count - 1) as f64).sqrt())
    }

    pub fn min(&self) -> Option<f64> {
        (self.count > 0).then_some(self.min)
    }

    pub fn max(&self) -> Option<f64> {
        (self.count > 0).then_some(self.max)
    }
}
