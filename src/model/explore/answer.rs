//! What a model says at one point, and how far that point is from its data.

use crate::model::FAR;

/// The model's answer at one point.
#[derive(Clone, Debug)]
pub struct Answer {
    /// For each output.
    pub values: Vec<f64>,
    /// The ends of each one's 90% interval; empty where the model has none.
    pub intervals: Vec<[f64; 2]>,
    /// Below 1 among the training rows, and greater the further it is from them.
    pub novelty: f64,
}

/// Where a point lies, beside the training rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nearness {
    Familiar,
    BarelyOutside,
    FarOutside,
}

impl Answer {
    /// Its novelty in three grades.
    pub fn nearness(&self) -> Nearness {
        match self.novelty {
            ..1.0 => Nearness::Familiar,
            1.0..FAR => Nearness::BarelyOutside,
            _ => Nearness::FarOutside,
        }
    }
}
