//! The exact number that a Float stands for, so that `0.1` is a tenth and `1/24` an hour.

const MOST_PLACES: u32 = 9;
const MOST_DENOMINATOR: u128 = 100_000;

/// A Float holds every whole number below this.
pub const EXACT_BELOW: f64 = (1u64 << 53) as f64;

/// A fraction that is not negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fraction {
    pub numerator: u128,
    pub denominator: u64,
}

impl Fraction {
    /// The decimal that `value` prints as, if that has at most 9 places; or else the simplest
    /// fraction that rounds to it, if that has a denominator up to 100,000.
    pub fn of(value: f64) -> Option<Fraction> {
        if value < EXACT_BELOW && value as u64 as f64 == value {
            return Some(Fraction { numerator: (value as u64).into(), denominator: 1 });
        }
        Self::decimal(value).or_else(|| Self::simplest(value))
    }

    fn decimal(value: f64) -> Option<Fraction> {
        let scale = 10u64.pow(MOST_PLACES);
        // Floats this small are much closer together than the decimals, so only one decimal can fit.
        let numerator = if value < 1e6 {
            let scaled = (value * scale as f64 + 0.5) as u64;
            (scaled as f64 / scale as f64 == value).then_some(u128::from(scaled))?
        } else {
            let printed = value.to_string();
            let places = printed.split_once('.').map_or(0, |(_, places)| places.len() as u32);
            let digits: u128 = printed.replace('.', "").parse().ok()?;
            digits.checked_mul(10u128.pow(MOST_PLACES.checked_sub(places)?))?
        };
        let common = gcd((numerator % u128::from(scale)) as u64, scale);
        Some(Fraction { numerator: numerator / u128::from(common), denominator: scale / common })
    }

    /// Expands both ends of the interval that rounds to `value` as continued fractions, until they part.
    fn simplest(value: f64) -> Option<Fraction> {
        if !(1.0 / MOST_DENOMINATOR as f64..EXACT_BELOW).contains(&value) {
            return None;
        }
        let mantissa = u128::from(value.to_bits() & ((1 << 52) - 1) | (1 << 52));
        let scale = 1u128 << (1076 - (value.to_bits() >> 52));
        let (mut low, mut high) = ((2 * mantissa - 1, scale), (2 * mantissa + 1, scale));
        let (mut older, mut newer) = ((0, 1), (1, 0));
        loop {
            let whole = low.0 / low.1;
            let parted = (whole + 1).saturating_mul(high.1) < high.0;
            let term = whole + u128::from(parted);
            (older, newer) = (newer, (term * newer.0 + older.0, term * newer.1 + older.1));
            if newer.1 > MOST_DENOMINATOR {
                return None;
            }
            if parted {
                let fraction = Fraction { numerator: newer.0, denominator: newer.1 as u64 };
                return (fraction.rounded() == value).then_some(fraction);
            }
            (low, high) = ((high.1, high.0 - whole * high.1), (low.1, low.0 - whole * low.1));
        }
    }

    /// The numerator of this fraction over `denominator`, a multiple of its own.
    pub fn over(self, denominator: u64) -> Option<u128> {
        self.numerator.checked_mul((denominator / self.denominator).into())
    }

    /// The nearest Float.
    pub fn rounded(self) -> f64 {
        if self.numerator == 0 {
            return 0.0;
        }
        // The quotient has at least 64 bits, so its lowest can stand for the whole remainder.
        let shift = self.numerator.leading_zeros();
        let (numerator, denominator) = (self.numerator << shift, u128::from(self.denominator));
        let quotient = (numerator / denominator) | u128::from(numerator % denominator != 0);
        quotient as f64 / (1u128 << shift) as f64
    }
}

/// The least common multiple, if it fits.
pub fn lcm(a: u64, b: u64) -> Option<u64> {
    (a / gcd(a, b)).checked_mul(b)
}

fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}
