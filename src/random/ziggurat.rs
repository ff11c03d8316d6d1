//! Standard exponential and normal draws, by Marsaglia and Tsang's ziggurat (2000).
//!
//! The layer, the sign and the position come from separate bits of one draw, as Doornik (2005) advises.

use std::f64::consts::{FRAC_PI_2, SQRT_2};
use std::sync::LazyLock;

use super::stream::{Stream, open_unit};

const LAYERS: usize = 256;

/// Where the tails begin: the values for which 256 layers of equal area end exactly at the density's peak.
const EXPONENTIAL_TAIL: f64 = 7.697_117_470_131_05;
const NORMAL_TAIL: f64 = 3.654_152_885_361_009;

static EXPONENTIAL: LazyLock<Ziggurat> = LazyLock::new(|| {
    Ziggurat::new(EXPONENTIAL_TAIL, exponential_density(EXPONENTIAL_TAIL), exponential_density, |y| -libm::log(y))
});

static NORMAL: LazyLock<Ziggurat> = LazyLock::new(|| {
    let tail_area = FRAC_PI_2.sqrt() * libm::erfc(NORMAL_TAIL / SQRT_2);
    Ziggurat::new(NORMAL_TAIL, tail_area, normal_density, |y| (-2.0 * libm::log(y)).sqrt())
});

fn exponential_density(x: f64) -> f64 {
    libm::exp(-x)
}

fn normal_density(x: f64) -> f64 {
    libm::exp(-0.5 * x * x)
}

/// Rectangles of equal area that cover a falling density whose peak is 1. Layer 0, at the bottom, includes the tail.
struct Ziggurat {
    widths: [f64; LAYERS + 1],
    floors: [f64; LAYERS + 1],
}

impl Ziggurat {
    fn new(tail: f64, tail_area: f64, density: fn(f64) -> f64, inverse: fn(f64) -> f64) -> Self {
        let area = tail * density(tail) + tail_area;
        let (mut widths, mut floors) = ([0.0; LAYERS + 1], [0.0; LAYERS + 1]);
        widths[0] = area / density(tail);
        (widths[1], floors[1]) = (tail, density(tail));
        for layer in 2..LAYERS {
            floors[layer] = floors[layer - 1] + area / widths[layer - 1];
            widths[layer] = inverse(floors[layer]);
        }
        floors[LAYERS] = 1.0;
        Self { widths, floors }
    }

    /// A layer, a position along it, and whether the layer is wholly under the density there.
    #[inline]
    fn point(&self, bits: u64) -> (usize, f64, bool) {
        let layer = bits as usize % LAYERS;
        let x = open_unit(bits) * self.widths[layer];
        (layer, x, x < self.widths[layer + 1])
    }

    fn height(&self, layer: usize, fraction: f64) -> f64 {
        self.floors[layer] + fraction * (self.floors[layer + 1] - self.floors[layer])
    }
}

impl Stream {
    /// Exponential with mean 1; never 0.
    #[inline]
    pub fn standard_exponential(&mut self) -> f64 {
        let (layer, x, inside) = EXPONENTIAL.point(self.bits());
        if inside { x } else { self.exponential_edge(layer, x) }
    }

    #[cold]
    #[inline(never)]
    fn exponential_edge(&mut self, layer: usize, x: f64) -> f64 {
        if layer == 0 {
            EXPONENTIAL_TAIL + self.standard_exponential()
        } else if EXPONENTIAL.height(layer, self.random()) < exponential_density(x) {
            x
        } else {
            self.standard_exponential()
        }
    }

    /// Normal with mean 0 and standard deviation 1.
    #[inline]
    pub fn standard_normal(&mut self) -> f64 {
        let bits = self.bits();
        let (layer, x, inside) = NORMAL.point(bits);
        let size = if inside { x } else { self.normal_edge(layer, x) };
        let sign = (bits >> LAYERS.ilog2()) << 63;
        f64::from_bits(size.to_bits() | sign)
    }

    #[cold]
    #[inline(never)]
    fn normal_edge(&mut self, layer: usize, x: f64) -> f64 {
        if layer == 0 {
            loop {
                let beyond = self.standard_exponential() / NORMAL_TAIL;
                if 2.0 * self.standard_exponential() > beyond * beyond {
                    return NORMAL_TAIL + beyond;
                }
            }
        }
        if NORMAL.height(layer, self.random()) < normal_density(x) { x } else { self.standard_normal().abs() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_top_layer_has_the_same_area_as_the_bottom_one() {
        for table in [&*EXPONENTIAL, &*NORMAL] {
            let area = |layer: usize| table.widths[layer] * (table.floors[layer + 1] - table.floors[layer]);
            assert!((area(LAYERS - 1) / area(0) - 1.0).abs() < 1e-10);
        }
    }
}
