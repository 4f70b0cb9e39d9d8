//! One fitted member of a blend, of whatever family.

use faer::{Mat, MatRef};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::stage::FeatureMap;
use crate::math::net::Net;

/// The rows that go through the stages together. A radial stage makes thousands of columns.
const CHUNK_ROWS: usize = 240;

/// Some stages and then a net, whose outputs are scaled targets or the classes' logits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Member {
    pub stages: Vec<FeatureMap>,
    pub net: Net,
}

impl Member {
    /// The net must take what the last stage gives.
    pub fn new(stages: Vec<FeatureMap>, net: Net) -> Self {
        Self { stages, net }
    }

    /// The outputs for each row of features.
    pub fn predict(&self, inputs: MatRef<f64>) -> Mat<f64> {
        let mut outputs = Mat::zeros(inputs.nrows(), self.net.shape.outputs());
        let chunks = outputs.par_row_chunks_mut(CHUNK_ROWS).zip(inputs.par_row_chunks(CHUNK_ROWS));
        chunks.for_each(|(mut outputs, inputs)| {
            outputs.copy_from(self.net.predict(self.staged(inputs).as_ref()));
        });
        outputs
    }

    /// What the net sees of some rows.
    pub fn staged(&self, inputs: MatRef<f64>) -> Mat<f64> {
        let mut rows = inputs.to_owned();
        for stage in &self.stages {
            rows = stage.apply(rows.as_ref());
        }
        rows
    }

    /// Whether it is whole and finite, and takes and gives these numbers of values.
    pub fn fits(&self, inputs: usize, outputs: usize) -> bool {
        let width = self.stages.iter().try_fold(inputs, |width, stage| stage.width_after(width));
        width == Some(self.net.shape.inputs())
            && self.net.shape.outputs() == outputs
            && self.net.is_finite()
    }

    /// The fitted numbers that it holds.
    pub fn number_count(&self) -> usize {
        self.net.weights.len() + self.stages.iter().map(FeatureMap::number_count).sum::<usize>()
    }
}
