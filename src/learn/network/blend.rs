//! A blend: a weighted mean of members that err in different ways. It is what `auto` makes.
//!
//! A [`Member`] of any family is a few [`FeatureMap`]s and a net. Members that were fitted by one
//! recipe form a [`Component`]. Classes are blended as logits, and only the mean becomes
//! probabilities.

use std::sync::Arc;

use faer::{Mat, MatRef};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::feature_map::FeatureMap;
use crate::math::loss::probabilities;
use crate::math::net::{Loss, Net};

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
    /// Its radial units lie between training rows. In format 2 they lie on them.
    #[serde(default)]
    pub has_mixed_centres: bool,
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
            && self
                .members()
                .all(|(share, member)| share > 0.0 && member.fits(self.inputs, self.outputs))
    }

    /// Whether training rows can be read from it.
    pub fn holds_rows(&self) -> bool {
        let mut maps = self.members().flat_map(|(_, member)| &member.maps);
        !self.has_mixed_centres && maps.any(|map| matches!(map, FeatureMap::RadialUnits(_)))
    }

    /// Its recipes and their shares, such as `65% radial and 35% adam`.
    pub fn composition(&self) -> String {
        let each =
            |component: &Component| format!("{:.0}% {}", 100.0 * component.share, component.recipe);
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

/// The rows that go through the maps together. A radial map makes thousands of columns.
const CHUNK_ROWS: usize = 240;

/// Some maps and then a net, whose outputs are scaled targets or the classes' logits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Member {
    #[serde(rename = "stages")]
    pub maps: Vec<FeatureMap>,
    pub net: Net,
}

impl Member {
    /// The net must take what the last map gives.
    pub fn new(maps: Vec<FeatureMap>, net: Net) -> Self {
        Self { maps, net }
    }

    /// The outputs for each row of features.
    pub fn predict(&self, inputs: MatRef<f64>) -> Mat<f64> {
        let mut outputs = Mat::zeros(inputs.nrows(), self.net.shape.outputs());
        let chunks = outputs.par_row_chunks_mut(CHUNK_ROWS).zip(inputs.par_row_chunks(CHUNK_ROWS));
        chunks.for_each(|(mut outputs, inputs)| {
            outputs.copy_from(self.net.predict(self.mapped(inputs).as_ref()));
        });
        outputs
    }

    /// What the net sees of some rows.
    pub fn mapped(&self, inputs: MatRef<f64>) -> Mat<f64> {
        let mut rows = inputs.to_owned();
        for map in &self.maps {
            rows = map.apply(rows.as_ref());
        }
        rows
    }

    /// Whether it is whole and finite, and takes and gives these numbers of values.
    pub fn fits(&self, inputs: usize, outputs: usize) -> bool {
        let width = self.maps.iter().try_fold(inputs, |width, map| map.width_after(width));
        width == Some(self.net.shape.inputs())
            && self.net.shape.outputs() == outputs
            && self.net.is_finite()
    }

    /// The fitted numbers that it holds.
    pub fn number_count(&self) -> usize {
        self.net.weights.len() + self.maps.iter().map(FeatureMap::number_count).sum::<usize>()
    }
}
