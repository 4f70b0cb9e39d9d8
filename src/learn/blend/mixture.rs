//! The blend itself, and its answers.

use std::sync::Arc;

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use super::loss::probabilities;
use super::member::Member;
use crate::math::net::Loss;

/// Members, with the shares by which their outputs are averaged.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Blend {
    pub inputs: usize,
    pub outputs: usize,
    /// Under cross-entropy, the members give logits.
    pub loss: Loss,
    /// The largest share first.
    pub components: Vec<Component>,
}

/// The members of one recipe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Component {
    pub recipe: String,
    pub share: f64,
    /// Each with its part of that share.
    pub members: Arc<[(f64, Member)]>,
}

impl Blend {
    /// Every member, with its share of the whole.
    pub fn members(&self) -> impl Iterator<Item = (f64, &Member)> {
        self.components.iter().flat_map(|component| {
            component.members.iter().map(|(part, member)| (component.share * part, member))
        })
    }

    /// Scaled targets, or the classes' probabilities.
    pub fn predict(&self, inputs: MatRef<f64>) -> Mat<f64> {
        self.finish(weighted_sum(self.members(), inputs, self.outputs))
    }

    /// What [`Self::predict`] makes of raw outputs: a member's, or the mean of several.
    pub fn finish(&self, outputs: Mat<f64>) -> Mat<f64> {
        if self.loss == Loss::CrossEntropy { probabilities(outputs.as_ref()) } else { outputs }
    }

    /// Whether its parts fit together and every number is finite.
    pub fn is_sound(&self) -> bool {
        let total: f64 = self.members().map(|(share, _)| share).sum();
        (total - 1.0).abs() < 1e-9
            && self.members().all(|(share, own)| share > 0.0 && own.fits(self.inputs, self.outputs))
    }

    /// Its recipes and their shares, such as `65% radial and 35% adam`.
    pub fn composition(&self) -> String {
        let each = |own: &Component| format!("{:.0}% {}", 100.0 * own.share, own.recipe);
        crate::text::joined(self.components.iter().map(each).collect(), "and")
    }
}

/// The sum of some members' raw outputs, each times its share.
pub fn weighted_sum<'a>(
    members: impl Iterator<Item = (f64, &'a Member)>,
    inputs: MatRef<f64>,
    outputs: usize,
) -> Mat<f64> {
    let zeros = Mat::zeros(inputs.nrows(), outputs);
    members.fold(zeros, |sum, (share, member)| sum + member.predict(inputs) * share)
}
