//! Colours, and scales from numbers to colours.

use csscolorparser::NAMED_COLORS;

use crate::diagnostic::closest;
use crate::spatial::SpatialError;

/// Red, green and blue, in sRGB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(pub [u8; 3]);

impl Colour {
    /// What a canvas shows where nothing is drawn.
    pub(super) const PAPER: Self = Self([255; 3]);

    /// Reads a CSS name or `#rrggbb`, in any letter case.
    pub fn parse(text: &str) -> Result<Self, SpatialError> {
        let rgb = match text.strip_prefix('#') {
            Some(digits) => hexadecimal(digits),
            None => NAMED_COLORS.get(text.into()).copied(),
        };
        rgb.map(Self).ok_or_else(|| SpatialError::UnknownColour {
            name: text.to_owned(),
            suggestion: closest(text, NAMED_COLORS.keys().map(|name| name.as_str())),
        })
    }
}

fn hexadecimal(digits: &str) -> Option<[u8; 3]> {
    if digits.len() != 6 || !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return None;
    }
    let [_, rgb @ ..] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some(rgb)
}

/// A run of colours. The default is viridis, which is perceptually even.
#[derive(Clone, Debug, Default)]
pub struct Scale {
    stops: Option<Vec<Colour>>,
}

impl Scale {
    /// A scale that blends through evenly spaced `stops`.
    pub fn through(stops: Vec<Colour>) -> Result<Self, SpatialError> {
        if stops.len() < 2 { Err(SpatialError::TooFewColours(stops.len())) } else { Ok(Self { stops: Some(stops) }) }
    }

    /// The colour of `value`, where `low` has the first colour and `high` the last. A value beyond them has the
    /// colour of the closer, and one that is not a number is left blank.
    pub(super) fn colour(&self, value: f64, low: f64, high: f64) -> Colour {
        // Halves cannot overflow when subtracted.
        let share = if value == low { 0.0 } else { (value / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0) };
        if share.is_nan() {
            return Colour::PAPER;
        }
        let share = share.clamp(0.0, 1.0);
        let Some(stops) = &self.stops else { return Colour(colorous::VIRIDIS.eval_continuous(share).into_array()) };
        let along = share * (stops.len() - 1) as f64;
        let stop = (along as usize).min(stops.len() - 2);
        Colour(std::array::from_fn(|channel| {
            let (from, to) = (f64::from(stops[stop].0[channel]), f64::from(stops[stop + 1].0[channel]));
            (from + (to - from) * (along - stop as f64) + 0.5) as u8
        }))
    }
}
