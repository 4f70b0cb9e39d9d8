//! A network's answers, in the user's units.

use faer::{Mat, MatRef};

use crate::data::{Codec, Part, Task};
use crate::learn::{Context, Network};
use crate::stats::stacked;

/// A model's answers for some rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    /// A column per target in its own units, or one column of class indices.
    pub values: Mat<f64>,
    /// For classes, a column per label.
    pub probabilities: Option<Mat<f64>>,
}

impl Prediction {
    /// `inputs` are rows as `codec` has encoded them.
    pub fn of(network: &Network, codec: &Codec, inputs: MatRef<f64>) -> Self {
        Self::decode(network.predict(inputs), codec)
    }

    /// For parts that, in a series, follow one another. The first is of training rows.
    pub fn of_parts<const N: usize>(
        network: &Network,
        codec: &Codec,
        parts: [&Part; N],
    ) -> [Self; N] {
        let mut context = Context::default();
        std::array::from_fn(|at| {
            let Part { inputs, history, .. } = parts[at];
            Self::of_history(network, codec, history.as_ref(), at == 0).unwrap_or_else(|| {
                Self::decode(network.predict_next(inputs.as_ref(), &mut context), codec)
            })
        })
    }

    /// From a net's own outputs.
    pub fn decode(outputs: Mat<f64>, codec: &Codec) -> Self {
        let probabilities = codec.probabilities(outputs.as_ref());
        let has_targets = codec.task() != Task::Clustering;
        Self {
            values: if has_targets { codec.decode(outputs.as_ref()) } else { outputs },
            probabilities,
        }
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        let picked = |all: &Mat<f64>| {
            Mat::from_fn(rows.len(), all.ncols(), |row, column| all[(rows[row], column)])
        };
        Self {
            values: picked(&self.values),
            probabilities: self.probabilities.as_ref().map(picked),
        }
    }

    /// The rows of several, one below the other.
    pub fn stacked(all: &[&Self]) -> Self {
        let probabilities: Option<Vec<_>> =
            all.iter().map(|one| one.probabilities.as_ref()).collect();
        Self {
            values: stacked(&all.iter().map(|one| &one.values).collect::<Vec<_>>()),
            probabilities: probabilities.as_deref().map(stacked),
        }
    }
}
