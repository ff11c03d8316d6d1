//! What is known only once every body is typed: effects, the rules that depend on them, and warnings.

use super::tree::{BodyId, Facts, Model};
use crate::diagnostic::{Diagnostic, Sources};
use crate::types::{Places, Signature};

#[derive(Clone)]
pub struct Analysis {
    signatures: &'static [Signature],
}

/// What running an entry typed at the prompt may do.
#[derive(Clone, Copy, Debug)]
pub struct Conduct {
    /// It may draw random numbers, and print.
    pub changes_nothing: bool,
    /// It neither changes, draws nor prints. It may read `now`.
    pub pure: bool,
}

impl Analysis {
    pub fn new(signatures: &'static [Signature]) -> Analysis {
        Analysis { signatures }
    }

    /// Completes a model that was typed without errors. Gives its errors, or else its warnings.
    pub fn model(&mut self, model: &mut Model, _sources: &Sources) -> Vec<Diagnostic> {
        model.facts = vec![Facts { waits: false, writes: Places::ALL }; model.bodies.len()];
        Vec::new()
    }

    /// As `model`, after an entry has added bodies, `top_level` among them, or replaced some.
    pub fn entry(&mut self, model: &mut Model, sources: &Sources, _top_level: BodyId) -> (Conduct, Vec<Diagnostic>) {
        (Conduct { changes_nothing: false, pure: false }, self.model(model, sources))
    }

    /// The warnings that depend on whether the command line gives a horizon or a warm-up.
    pub fn warnings_for_run(&self, _model: &Model, _has_horizon_flag: bool, _has_warmup_flag: bool) -> Vec<Diagnostic> {
        Vec::new()
    }
}
