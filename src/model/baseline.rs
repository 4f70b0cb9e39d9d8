//! Simpler ways to predict, which a model must beat to be worth having.

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use super::Prediction;
use crate::data::{Codec, Dataset, Part};
use crate::learn::fit_linear;
use crate::net::Net;
use crate::stats::mean;

/// Serialised, these are the keys of the summary's `baselines`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BaselineKind {
    Mean,
    Majority,
    Linear,
    /// In a series, the row before.
    Persistence,
    /// In a dated table, the latest row that is not scored.
    Latest,
    /// Of a simulator: a linear model that runs free too.
    Arx,
    SeasonalNaive,
    DampedTrend,
    Theta,
}

impl BaselineKind {
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Mean => "the mean",
            Self::Majority => "the commonest class",
            Self::Linear => "a linear fit",
            Self::Persistence => "repeating the last value",
            Self::Latest => "the latest value known",
            Self::Arx => "a linear ARX model",
            Self::SeasonalNaive => "repeating the last season",
            Self::DampedTrend => "a damped trend",
            Self::Theta => "the Theta method",
        }
    }

    pub fn is_constant(self) -> bool {
        matches!(self, Self::Mean | Self::Majority)
    }
}

/// The baselines, fitted to the rows that the model itself has used.
pub struct Baselines<'a> {
    data: &'a Dataset,
    linear: Option<Net>,
    latest: Option<Mat<f64>>,
}

impl<'a> Baselines<'a> {
    /// The validation rows take part unless they are the ones to be scored.
    pub fn fit(data: &'a Dataset, with_validation: bool) -> Self {
        let parts =
            if with_validation { &[&data.train, &data.validation][..] } else { &[&data.train] };
        let all = parts.iter().flat_map(|&part| (0..part.rows()).map(move |row| (part, row)));
        let count = all.clone().count();
        let sample: Vec<_> = all.clone().step_by(count.div_ceil(MOST_ROWS).max(1)).collect();
        let mut known = data.train.gather(&sample);
        data.codec.undo_clipping(&mut known.inputs);

        // With no bottleneck, an autoencoder's linear fit would only copy its inputs.
        let has_linear =
            !data.spec.autoencode && data.codec.output_count() > 0 && !data.codec.is_sequential();
        let drifts = data.held_out.is_in_order
            && data.codec.lags().is_none()
            && data.codec.labels().is_none();
        let latest = all.max_by_key(|(part, row)| part.units[*row]).filter(|_| drifts);
        Self {
            data,
            linear: has_linear.then(|| fit_linear(&known, data)).flatten(),
            latest: latest.map(|(part, row)| part.actual.subrows(row, 1).to_owned()),
        }
    }

    pub fn predict(&self, part: &Part) -> Vec<(BaselineKind, Prediction)> {
        let codec = &self.data.codec;
        if codec.output_count() == 0 {
            return Vec::new();
        }
        let numbers = |values| Prediction { values, probabilities: None };
        let mut all = vec![constant(codec, self.data.train.actual.as_ref(), part.rows())];
        all.extend(self.linear(part).map(|prediction| (BaselineKind::Linear, prediction)));
        all.extend(Prediction::of_persistence(codec, part.history.as_ref()));
        if let Some(latest) = &self.latest {
            let values = Mat::from_fn(part.rows(), latest.ncols(), |_, target| latest[(0, target)]);
            all.push((BaselineKind::Latest, numbers(values)));
        }
        all
    }

    pub fn linear(&self, part: &Part) -> Option<Prediction> {
        let net = self.linear.as_ref()?;
        let mut inputs = part.inputs.clone();
        self.data.codec.undo_clipping(&mut inputs);
        Some(Prediction::decode(net.predict(inputs.as_ref()), &self.data.codec))
    }
}

/// More rows than this hardly move a linear fit.
const MOST_ROWS: usize = 50_000;

/// The mean of each target in `known`, or its commonest class, for `rows` rows.
pub fn constant(codec: &Codec, known: MatRef<f64>, rows: usize) -> (BaselineKind, Prediction) {
    let present = |target: usize| known.col(target).iter().copied().filter(|value| !value.is_nan());
    let repeated = |row: &[f64]| Mat::from_fn(rows, row.len(), |_, column| row[column]);
    let Some(labels) = codec.labels() else {
        let means: Vec<f64> = (0..known.ncols()).map(|target| mean(present(target))).collect();
        return (BaselineKind::Mean, Prediction { values: repeated(&means), probabilities: None });
    };
    // Half a row for each class keeps one that is absent from being impossible.
    let mut counts = vec![0.5; labels.len()];
    present(0)
        .filter(|&class| (class as usize) < labels.len())
        .for_each(|class| counts[class as usize] += 1.0);
    let total: f64 = counts.iter().sum();
    let shares: Vec<f64> = counts.iter().map(|count| count / total).collect();
    let commonest = (0..labels.len()).max_by(|&a, &b| shares[a].total_cmp(&shares[b])).unwrap_or(0);
    let values = repeated(&[commonest as f64]);
    (BaselineKind::Majority, Prediction { values, probabilities: Some(repeated(&shares)) })
}
