//! What is legal but surely wrong. Where a sound model could look the same, there is no warning.

mod counters;
mod endless;
mod slips;
mod unused;

pub use counters::not_reset;
pub use endless::endless;
pub use slips::slips;
pub use unused::unused;

use super::acts::{Survey, acts_of};
use crate::check::tree::*;
use crate::types::Effect;

/// Whether a time is made of numbers, params and draws alone, and so is finite and takes no account of the run.
fn is_fixed_in_advance(survey: &Survey, time: &Expr) -> bool {
    acts_of(time).iter().all(|act| match act.expr() {
        Some(ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Param(_)) => true,
        Some(ExprKind::ToFloat(_) | ExprKind::Arithmetic { .. }) => true,
        Some(ExprKind::Builtin { id, .. }) => survey.has(*id, Effect::Draws),
        _ => false,
    })
}

/// For each kind of agent, whether anything removes one.
fn removable_kinds(survey: &Survey) -> Vec<bool> {
    let mut removable = vec![false; survey.model.kinds.len()];
    survey.all().filter_map(|(_, act)| act.removed()).for_each(|kind| removable[kind] = true);
    removable
}

/// The value of a number that is written out.
fn literal(expr: &Expr) -> Option<f64> {
    match &expr.kind {
        ExprKind::Int(number) => Some(*number as f64),
        ExprKind::Float(number) => Some(*number),
        ExprKind::ToFloat(inner) => literal(inner),
        _ => None,
    }
}
