//! A picture as lines of text. A character is taken to be twice as tall as it is wide.

use super::{Colour, Picture};

/// From no ink to the most.
const SHADES: &[u8] = b" .:-=+*#%@";

impl Picture {
    /// Half blocks in 24-bit colour, at most `columns` wide and half as many lines tall. Every line is ended.
    pub fn to_coloured_text(&self, columns: usize) -> String {
        let (columns, rows) = self.fit(columns);
        let code = |layer: u8, Colour([red, green, blue])| format!("\x1b[{layer};2;{red};{green};{blue}m");
        let mut text = String::new();
        for row in (0..rows).step_by(2) {
            for column in 0..columns {
                text += &code(38, self.mean(column, columns, row, rows));
                if row + 1 < rows {
                    text += &code(48, self.mean(column, columns, row + 1, rows));
                }
                text.push('▀');
            }
            text += "\x1b[0m\n";
        }
        text
    }

    /// The same in plain characters. The commonest lightness is blank, and ink grows with the contrast to it.
    pub fn to_plain_text(&self, columns: usize) -> String {
        let (columns, rows) = self.fit(columns);
        let rows = rows.div_ceil(2);
        let levels: Vec<u8> =
            (0..rows * columns).map(|at| lightness(self.mean(at % columns, columns, at / columns, rows))).collect();
        let mut counts = [0_usize; 256];
        levels.iter().for_each(|&level| counts[usize::from(level)] += 1);
        let ground = (0..=u8::MAX).max_by_key(|&level| counts[usize::from(level)]).unwrap_or(0);
        let contrast = |level: &u8| usize::from(level.abs_diff(ground));
        let strongest = levels.iter().map(contrast).fold(1, usize::max);
        let shade = |level| char::from(SHADES[(contrast(level) * (SHADES.len() - 1)).div_ceil(strongest)]);
        levels.chunks(columns).flat_map(|line| line.iter().map(shade).chain(['\n'])).collect()
    }

    /// The picture's size when shrunk to fit a square that is `side` across.
    fn fit(&self, side: usize) -> (usize, usize) {
        let long = self.width.max(self.height) as usize;
        let shrink = |length: u32| (length as usize * side.min(long) / long).max(1);
        (shrink(self.width), shrink(self.height))
    }

    /// The mean colour of one block, with the picture cut into `columns` by `rows` of them.
    fn mean(&self, column: usize, columns: usize, row: usize, rows: usize) -> Colour {
        let part =
            |index: usize, of: usize, length: u32| index * length as usize / of..(index + 1) * length as usize / of;
        let (xs, ys) = (part(column, columns, self.width), part(row, rows, self.height));
        let count = xs.len() * ys.len();
        let mut sums = [0; 3];
        for Colour(rgb) in ys.flat_map(|y| xs.clone().map(move |x| self.pixel(x, y))) {
            sums.iter_mut().zip(rgb).for_each(|(sum, channel)| *sum += usize::from(channel));
        }
        Colour(sums.map(|sum| ((sum + count / 2) / count) as u8))
    }
}

/// Luma, with the weights of Rec. 601.
fn lightness(Colour([red, green, blue]): Colour) -> u8 {
    ((299 * u32::from(red) + 587 * u32::from(green) + 114 * u32::from(blue)) / 1000) as u8
}
