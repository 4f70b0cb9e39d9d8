//! A numeric column as the training rows had it, with its stages.

use crate::data::stage::{Affine, Bounds, Real, Stage, Transform};

/// A numeric input or target. Its range and mean are in its own units.
#[derive(Clone, Debug, PartialEq)]
pub struct Quantity {
    pub name: String,
    pub min: f64,
    pub max: f64,
    /// Fills the missing cells of an input.
    pub mean: f64,
    /// From the user's units to the net's.
    pub stages: Vec<Stage>,
    /// What its cells had beside their numbers, such as `kg`.
    pub unit: Option<String>,
}

impl Quantity {
    /// From the user's units to the net's.
    #[inline]
    pub fn encode<T: Real>(&self, value: T) -> T {
        self.stages.apply(value)
    }

    /// From the net's units to the user's.
    #[inline]
    pub fn decode<T: Real>(&self, scaled: T) -> T {
        self.stages.invert(scaled)
    }

    /// The last stage.
    pub fn scaling(&self) -> Affine {
        match self.stages.last() {
            Some(Stage::Affine(affine)) => *affine,
            _ => Affine { gain: 1.0, offset: 0.0 },
        }
    }

    /// The one affine map that its stages come to over the training range, if they do.
    pub fn as_affine(&self) -> Option<Affine> {
        let (Stage::Affine(affine), earlier) = self.stages.split_last()? else { return None };
        earlier.is_identity_between(self.min, self.max).then_some(*affine)
    }

    /// A scaled value as it would be without a clip before the scaling.
    pub(in crate::data) fn unclipped(&self, scaled: f64) -> f64 {
        let [Stage::SoftClip(clip), Stage::Affine(affine)] = self.stages[..] else { return scaled };
        let clipped = affine.invert(scaled);
        if (clip.low..=clip.high).contains(&clipped) {
            scaled
        } else {
            affine.apply(clip.invert(clipped))
        }
    }

    /// Whether the net sees its log.
    pub fn is_logged(&self) -> bool {
        self.stages.iter().any(|stage| matches!(stage, Stage::Log(_)))
    }

    /// The limits that it is never predicted beyond, if it has any.
    pub fn bounds(&self) -> Option<Bounds> {
        self.stages.iter().find_map(|stage| match stage {
            Stage::Bounds(bounds) => Some(*bounds),
            _ => None,
        })
    }

    /// Whether one that was loaded has finite numbers and sensible stages.
    pub(in crate::data) fn is_sound(&self) -> bool {
        [self.min, self.max, self.mean].iter().all(|value| value.is_finite())
            && self.stages.is_sound()
    }
}
