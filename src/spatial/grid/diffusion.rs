//! Spreading a grid of Floats, each stored as its bits.
//!
//! Every cell adds its neighbours in one fixed order, so vector and scalar code agree to the last bit.

use super::Shape;
use crate::spatial::error::{SpatialError, require, require_fraction};

impl Shape {
    /// Sets every cell at once to `keep * (v + rate * (mean of its 8 neighbours - v))`.
    ///
    /// Beyond an edge that does not wrap, a neighbour counts as `v`. `values` holds one word for each cell.
    /// `scratch` may hold anything; passing the same one again saves an allocation.
    pub fn diffuse(
        &self,
        values: &mut Vec<u64>,
        scratch: &mut Vec<u64>,
        rate: f64,
        keep: f64,
    ) -> Result<(), SpatialError> {
        require_fraction("rate", rate)?;
        require(keep >= 0.0 && keep.is_finite(), "keep", "a finite number, 0 or more", keep)?;
        if scratch.len() != self.cell_count() {
            *scratch = self.filled(0)?;
        }
        let (width, height) = (self.width(), self.height());
        let blend = Blend { rate, keep };
        let row = |y: usize| &values[y * width..][..width];
        for (y, next) in scratch.chunks_exact_mut(width).enumerate() {
            let at_edge = |x: usize| blend.of(self.block_around(values, x as i64, y as i64));
            if width > 2 && (self.wrap || (y > 0 && y + 1 < height)) {
                blend.inner_cells([row((y + height - 1) % height), row(y), row((y + 1) % height)], next);
                next[0] = at_edge(0);
                next[width - 1] = at_edge(width - 1);
            } else {
                next.iter_mut().enumerate().for_each(|(x, cell)| *cell = at_edge(x));
            }
        }
        std::mem::swap(values, scratch);
        Ok(())
    }

    fn block_around(&self, values: &[u64], x: i64, y: i64) -> [[u64; 3]; 3] {
        let beside = |at: i64, length: i64| {
            let (before, after) = if self.wrap { (Some(length - 1), Some(0)) } else { (None, None) };
            [if at > 0 { Some(at - 1) } else { before }, Some(at), if at + 1 < length { Some(at + 1) } else { after }]
        };
        let columns = beside(x, self.width);
        beside(y, self.height).map(|row| {
            columns.map(|column| {
                let (column, row) = column.zip(row).unwrap_or((x, y));
                values[(row * self.width + column) as usize]
            })
        })
    }
}

#[derive(Clone, Copy)]
struct Blend {
    rate: f64,
    keep: f64,
}

impl Blend {
    /// The next value of the middle of a block.
    #[inline(always)]
    fn of(self, [[a, b, c], [d, centre, e], [f, g, h]]: [[u64; 3]; 3]) -> u64 {
        let float = f64::from_bits;
        // Adding in pairs is exact when all are equal, so a level grid stays level.
        let sum = ((float(a) + float(b)) + (float(c) + float(d))) + ((float(e) + float(f)) + (float(g) + float(h)));
        (self.keep * (float(centre) + self.rate * (sum / 8.0 - float(centre)))).to_bits()
    }

    /// Fills all of `next` but its ends. Slices of one length leave no bounds checks, so the loop is vectorised.
    #[inline(never)]
    fn inner_cells(self, rows: [&[u64]; 3], next: &mut [u64]) {
        let count = next.len() - 2;
        let shifted = |row: usize| [&rows[row][..count], &rows[row][1..][..count], &rows[row][2..][..count]];
        let ([a, b, c], [d, e, f], [g, h, i]) = (shifted(0), shifted(1), shifted(2));
        let next = &mut next[1..][..count];
        for x in 0..count {
            next[x] = self.of([[a[x], b[x], c[x]], [d[x], e[x], f[x]], [g[x], h[x], i[x]]]);
        }
    }
}
