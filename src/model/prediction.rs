//! A network's answers, in the user's units.

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use crate::data::{Codec, Part, Task, select_rows};
use crate::learn::auto::columns;
use crate::learn::{Context, Network};
use crate::math::linalg::stacked;

/// A model's answers for some rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Predictions {
    /// A column per target in its own units, or one column of class indices.
    #[serde(with = "columns")]
    pub values: Mat<f64>,
    /// For classes, a column per label.
    #[serde(with = "columns::optional")]
    pub probabilities: Option<Mat<f64>>,
}

impl Predictions {
    /// A prediction of numeric targets.
    pub fn numbers(values: Mat<f64>) -> Self {
        Self { values, probabilities: None }
    }

    /// Runs a network on rows that `codec` has encoded.
    pub fn of(network: &Network, codec: &Codec, inputs: MatRef<f64>) -> Self {
        Self::decode(network.predict(inputs), codec)
    }

    /// Predicts several parts, which in a series follow one another. The first is of training rows.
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

    /// Turns a net's own outputs into the user's units.
    pub fn decode(outputs: Mat<f64>, codec: &Codec) -> Self {
        let probabilities = codec.probabilities(outputs.as_ref());
        let has_targets = codec.task() != Task::Clustering;
        Self {
            values: if has_targets { codec.decode(outputs.as_ref()) } else { outputs },
            probabilities,
        }
    }

    /// Some of its rows, in the order given.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            values: select_rows(self.values.as_ref(), rows),
            probabilities: self.probabilities.as_ref().map(|all| select_rows(all.as_ref(), rows)),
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
