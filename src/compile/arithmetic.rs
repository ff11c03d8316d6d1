//! Arithmetic on Ints and Floats, and its errors.

use super::operands::{Operation, binary, unary};
use crate::check::tree::Arithmetic;
use crate::diagnostic::Span;
use crate::runtime::{Fault, Word, float_text};
use crate::types::Type;

/// Makes code around an operation, which is inlined into it.
pub trait Wrapper {
    fn wrap(self, operation: impl Operation) -> Word;
}

pub struct Operands(pub Word, pub Word);

impl Wrapper for Operands {
    fn wrap(self, operation: impl Operation) -> Word {
        binary(self.0, self.1, operation)
    }
}

pub fn arithmetic(operator: Arithmetic, ty: &Type, span: Span, wrapper: impl Wrapper) -> Word {
    macro_rules! ints {
        ($compute:expr) => {
            wrapper.wrap(move |a, b| match $compute(a as i64, b as i64) {
                Some(result) => Ok(result as u64),
                None => Err(int_fault(operator, a as i64, b as i64, span)),
            })
        };
    }
    macro_rules! floats {
        ($compute:expr) => {
            wrapper.wrap(move |a, b| match $compute(f64::from_bits(a), f64::from_bits(b)) {
                Some(result) => Ok(f64::to_bits(result)),
                None => Err(float_fault(operator, f64::from_bits(a), f64::from_bits(b), span)),
            })
        };
    }
    match (operator, *ty == Type::Int) {
        (Arithmetic::Add, true) => ints!(i64::checked_add),
        (Arithmetic::Subtract, true) => ints!(i64::checked_sub),
        (Arithmetic::Multiply, true) => ints!(i64::checked_mul),
        (Arithmetic::FloorDivide, true) => ints!(floor_divide),
        (Arithmetic::Remainder, true) => ints!(remainder),
        (Arithmetic::Power, true) => ints!(power),
        (Arithmetic::Add, false) => floats!(|a: f64, b: f64| Some(a + b)),
        (Arithmetic::Subtract, false) => floats!(|a: f64, b: f64| Some(a - b)),
        (Arithmetic::Multiply, false) => floats!(|a: f64, b: f64| Some(a * b)),
        (Arithmetic::Divide, _) => floats!(|a: f64, b: f64| (b != 0.0).then(|| a / b)),
        (Arithmetic::FloorDivide, false) => floats!(float_floor_divide),
        (Arithmetic::Remainder, false) => floats!(float_remainder),
        (Arithmetic::Power, false) => floats!(float_power),
    }
}

pub fn negate(operand: Word, ty: &Type, span: Span) -> Word {
    if *ty == Type::Float {
        return unary(operand, |word| Ok((-f64::from_bits(word)).to_bits()));
    }
    unary(operand, move |word| match (word as i64).checked_neg() {
        Some(result) => Ok(result as u64),
        None => Err(int_fault(Arithmetic::Subtract, 0, word as i64, span)),
    })
}

#[inline]
fn floor_divide(a: i64, b: i64) -> Option<i64> {
    Some(a.checked_div(b)? - i64::from(a % b != 0 && (a < 0) != (b < 0)))
}

#[inline]
fn remainder(a: i64, b: i64) -> Option<i64> {
    let rest = (b != 0).then(|| a.wrapping_rem(b))?;
    Some(if rest != 0 && (rest < 0) != (b < 0) { rest + b } else { rest })
}

fn power(base: i64, exponent: i64) -> Option<i64> {
    // Only 0, 1 and -1 have powers this high, and for them only the parity counts.
    let exponent = if exponent > 64 { 64 + exponent % 2 } else { exponent };
    base.checked_pow(u32::try_from(exponent).ok()?)
}

fn float_remainder(a: f64, b: f64) -> Option<f64> {
    let rest = (b != 0.0).then(|| a % b)?;
    Some(if rest != 0.0 && (rest < 0.0) != (b < 0.0) { rest + b } else { rest })
}

/// Goes by the exact remainder, so that it agrees with `%` where `a / b` would round up to a whole number.
fn float_floor_divide(a: f64, b: f64) -> Option<f64> {
    let rest = (b != 0.0).then(|| a % b)?;
    let below = rest != 0.0 && (rest < 0.0) != (b < 0.0);
    Some(if a.is_finite() { ((a - rest) / b).round() - f64::from(below) } else { a / b })
}

#[inline]
fn float_power(base: f64, exponent: f64) -> Option<f64> {
    if exponent == 2.0 {
        return Some(base * base);
    }
    let is_undefined = base == 0.0 && exponent < 0.0 || base < 0.0 && exponent.is_finite() && exponent.fract() != 0.0;
    (!is_undefined).then(|| libm::pow(base, exponent))
}

fn symbol(operator: Arithmetic) -> &'static str {
    match operator {
        Arithmetic::Add => "+",
        Arithmetic::Subtract => "-",
        Arithmetic::Multiply => "*",
        Arithmetic::Divide => "/",
        Arithmetic::FloorDivide => "//",
        Arithmetic::Remainder => "%",
        Arithmetic::Power => "**",
    }
}

fn divided_by_zero() -> Fault {
    Fault::new("cannot divide by zero").help("test the divisor first")
}

#[cold]
#[inline(never)]
fn int_fault(operator: Arithmetic, a: i64, b: i64, span: Span) -> Fault {
    let fault = match operator {
        Arithmetic::FloorDivide | Arithmetic::Remainder if b == 0 => divided_by_zero(),
        Arithmetic::Power if b < 0 => {
            Fault::new("an Int cannot be raised to a negative power").help("make the base a Float, as in `2.0 ** -1`")
        }
        _ => Fault::new("overflow: the result is too large for an Int")
            .help("an Int holds up to about 9.2e18; a Float holds more, with fewer exact digits"),
    };
    fault.label(format!("this is {a} {} {b}", symbol(operator))).at(span)
}

#[cold]
#[inline(never)]
fn float_fault(operator: Arithmetic, a: f64, b: f64, span: Span) -> Fault {
    let fault = match operator {
        Arithmetic::Power if a < 0.0 => Fault::new("a negative number cannot be raised to a fractional power"),
        Arithmetic::Power => Fault::new("zero cannot be raised to a negative power"),
        _ => divided_by_zero(),
    };
    fault.label(format!("this is {} {} {}", float_text(a), symbol(operator), float_text(b))).at(span)
}
