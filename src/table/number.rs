//! Numbers as different countries write them.

/// The marks that only ever stand between thousands.
const GAPS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// A way to write numbers, named by what stands before the fraction. The other mark may stand between thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Decimal {
    Point,
    Comma,
}

/// The parts of a number that is well formed in some style.
#[derive(Clone, Copy, Debug)]
pub(super) struct Number<'a> {
    negative: bool,
    /// May have marks between its thousands.
    whole: &'a str,
    fraction: &'a str,
    exponent: Option<&'a str>,
}

/// What a cell's text says, taken alone.
pub(super) enum Reading<'a> {
    NotANumber,
    /// The same in either style, like `12`.
    Plain(Number<'a>),
    /// Well formed in one style only, like `2,5`.
    Styled(Decimal, Number<'a>),
    /// Like `1,234`: this number if its one mark is the decimal one, and a thousand times more if not.
    Ambiguous(Decimal, Number<'a>),
}

impl<'a> Reading<'a> {
    pub fn of(text: &'a str) -> Self {
        match (Number::parse(text, '.', ','), Number::parse(text, ',', '.')) {
            (None, None) => Self::NotANumber,
            (Some(number), None) => Self::Styled(Decimal::Point, number),
            (None, Some(number)) => Self::Styled(Decimal::Comma, number),
            (Some(number), Some(_)) if text.contains('.') => Self::Ambiguous(Decimal::Point, number),
            (Some(_), Some(number)) if text.contains(',') => Self::Ambiguous(Decimal::Comma, number),
            (Some(number), Some(_)) => Self::Plain(number),
        }
    }
}

pub(super) fn is_number(text: &str) -> bool {
    !matches!(Reading::of(text), Reading::NotANumber)
}

fn all_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `whole` is digits in threes, with the same mark between them.
fn is_grouped(whole: &str, thousands: char) -> bool {
    let Some(mark) = whole.chars().find(|&c| c == thousands || GAPS.contains(&c)) else { return false };
    let mut groups = whole.split(mark);
    groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && all_digits(first) && !first.starts_with('0'))
        && groups.all(|group| group.len() == 3 && all_digits(group))
}

impl<'a> Number<'a> {
    fn parse(text: &'a str, decimal: char, thousands: char) -> Option<Self> {
        let size = text.strip_prefix(['-', '−', '+']).unwrap_or(text);
        let negative = text.starts_with(['-', '−']);
        let (digits, exponent) = size.split_once(['e', 'E']).map_or((size, None), |(head, tail)| (head, Some(tail)));
        let (whole, fraction) = digits.split_once([decimal]).unwrap_or((digits, ""));
        let well_formed = all_digits(fraction)
            && !(whole.is_empty() && fraction.is_empty())
            && exponent.is_none_or(|exponent| exponent.parse::<i32>().is_ok())
            && (all_digits(whole) || exponent.is_none() && is_grouped(whole, thousands));
        well_formed.then_some(Self { negative, whole, fraction, exponent })
    }

    fn digits(&self) -> impl DoubleEndedIterator<Item = u8> {
        self.whole.bytes().chain(self.fraction.bytes()).filter(u8::is_ascii_digit)
    }

    /// The power of ten by which `digits` is multiplied.
    fn scale(&self) -> i64 {
        self.exponent.and_then(|exponent| exponent.parse().ok()).unwrap_or(0) - self.fraction.len() as i64
    }

    /// The nearest Float; none if the number is too large for one.
    pub fn float(&self) -> Option<f64> {
        let digits: String = self.digits().map(char::from).collect();
        let size = format!("{digits}e{}", self.scale()).parse::<f64>().ok().filter(|size| size.is_finite())?;
        Some(if self.negative { -size } else { size })
    }

    /// How many of the last digits stand after the decimal mark, once the exponent has moved it.
    fn places(&self) -> usize {
        usize::try_from(-self.scale()).unwrap_or(0)
    }

    pub fn is_whole(&self) -> bool {
        self.digits().rev().take(self.places()).all(|digit| digit == b'0')
    }

    /// The whole part, exactly; none if it is too large for an Int.
    pub fn int(&self) -> Option<i64> {
        let mut digits = self.digits().take(self.digits().count().saturating_sub(self.places()));
        let size = digits.try_fold(0i128, |size, digit| size.checked_mul(10)?.checked_add((digit - b'0').into()))?;
        let size = size.checked_mul(10i128.pow(self.scale().clamp(0, 20) as u32))?;
        i64::try_from(if self.negative { -size } else { size }).ok()
    }
}

/// The styles that some cells have shown beyond doubt.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Styles {
    point: bool,
    comma: bool,
}

impl Styles {
    pub fn observe(&mut self, text: &str) {
        // Most cells can show nothing new, and are not parsed.
        let (points, commas) = (text.bytes().filter(|&byte| byte == b'.').count(), text.contains(','));
        if commas || points > 1 || points == 1 && !self.point {
            match Reading::of(text) {
                Reading::Styled(Decimal::Point, _) => self.point = true,
                Reading::Styled(Decimal::Comma, _) => self.comma = true,
                _ => {}
            }
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self { point: self.point || other.point, comma: self.comma || other.comma }
    }

    /// The decimal mark of a column with these styles, where there is enough to settle what `1,234` or `1.234` means.
    pub fn settle(self, file: Self, separator: u8) -> Option<Decimal> {
        let column_shows = self.point || self.comma;
        // In a comma-separated file, a comma in some other column is far more often text than a decimal mark.
        let shown = if column_shows || separator == b',' { self } else { file };
        match (shown.point, shown.comma) {
            (true, false) => Some(Decimal::Point),
            (false, true) if column_shows || separator == b';' => Some(Decimal::Comma),
            // Spreadsheets write semicolons where the comma is the decimal mark, so there a point proves nothing.
            (false, false) if separator != b';' => Some(Decimal::Point),
            _ => None,
        }
    }
}
