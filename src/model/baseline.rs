//! Simpler ways to predict, which a model must beat to be worth having.

use faer::Mat;
use serde::{Deserialize, Serialize};

use super::uncertainty::with_means;
use super::{Predictions, Quadratic, Truth};
use crate::data::{Codec, Dataset, History, Part};
use crate::learn::fit_linear;
use crate::math::net::Net;
use crate::math::stats::with_mean_one;

/// More rows than this hardly move a linear fit.
const MOST_ROWS: usize = 50_000;

/// A simpler way to predict. Serialised, these are the keys of the summary's `baselines`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BaselineKind {
    Mean,
    Majority,
    Linear,
    /// Of a small table: the response surface.
    Quadratic,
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
    /// Its name in a sentence.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Mean => "the mean",
            Self::Majority => "the commonest class",
            Self::Linear => "a linear fit",
            Self::Quadratic => "a quadratic",
            Self::Persistence => "repeating the last value",
            Self::Latest => "the latest value known",
            Self::Arx => "a linear ARX model",
            Self::SeasonalNaive => "repeating the last season",
            Self::DampedTrend => "a damped trend",
            Self::Theta => "the Theta method",
        }
    }

    /// Its name beside a bar.
    pub fn short_name(self) -> &'static str {
        match self {
            Self::Mean => "mean",
            Self::Majority => "majority",
            Self::Linear => "linear",
            Self::Quadratic => "quadratic",
            Self::Persistence => "last value",
            Self::Latest => "latest",
            Self::Arx => "arx",
            Self::SeasonalNaive => "last season",
            Self::DampedTrend => "damped trend",
            Self::Theta => "theta",
        }
    }

    /// Whether it gives every row the same answer.
    pub fn is_constant(self) -> bool {
        matches!(self, Self::Mean | Self::Majority)
    }
}

/// The baselines, fitted to the rows that the model itself has used.
pub struct Baselines<'a> {
    data: &'a Dataset,
    linear: Option<Net>,
    /// That of the linear fit, whose answers under a log are means too.
    codec: Codec,
    /// A linear fit to the targets as they stand, with those that it fits better than by their logs.
    plain: Option<(Net, Vec<usize>)>,
    pub quadratic: Option<Quadratic>,
    /// The targets of the latest known row, in a table that drifts.
    latest: Option<Mat<f64>>,
}

impl<'a> Baselines<'a> {
    /// Fits them to the training rows and, unless those are to be scored, the validation rows.
    pub fn fit(data: &'a Dataset, with_validation: bool) -> Self {
        let codec = &data.codec;
        let mut parts = vec![&data.train];
        if with_validation {
            parts.push(&data.validation);
        }
        let rows = parts.iter().flat_map(|&part| (0..part.rows()).map(move |row| (part, row)));

        // With no bottleneck, an autoencoder's linear fit would only copy its inputs.
        let mut linear = None;
        let mut plain = None;
        let mut of_linear = codec.clone();
        if !data.spec.autoencode && codec.output_count() > 0 && !codec.is_sequential() {
            let step = rows.clone().count().div_ceil(MOST_ROWS).max(1);
            let sample: Vec<_> = rows.clone().step_by(step).collect();
            let mut sample = data.train.gather(&sample);
            codec.undo_clipping(&mut sample.inputs);
            linear = fit_linear(&sample, data);
            if let Some(net) = &linear {
                let mut predicted = Predictions::decode(net.predict(sample.inputs.as_ref()), codec);
                of_linear = with_means(data, &sample, &predicted);
                predicted.raise_to_means(&of_linear);
                plain = plain_fit(sample, &predicted, data);
            }
        }

        let quadratic = Quadratic::fit(data, rows.clone());

        let mut latest = None;
        if data.drifts() && codec.labels().is_none() {
            let last = |_, target: usize| {
                let values =
                    rows.clone().map(|(part, row)| (part.units[row], part.actual[(row, target)]));
                let known = values.filter(|(_, value)| !value.is_nan());
                known.max_by_key(|&(unit, _)| unit).map_or(f64::NAN, |(_, value)| value)
            };
            latest = Some(Mat::from_fn(1, data.train.actual.ncols(), last));
        }
        Self { data, linear, codec: of_linear, plain, quadratic, latest }
    }

    /// The prediction of each baseline that applies to this data.
    pub fn predict(&self, part: &Part) -> Vec<(BaselineKind, Predictions)> {
        let codec = &self.data.codec;
        if codec.output_count() == 0 {
            return Vec::new();
        }
        let mut all = vec![constant(Truth::of(codec, &self.data.train), part.rows())];
        if let Some(prediction) = self.linear(part) {
            all.push((BaselineKind::Linear, prediction));
        }
        if let Some(quadratic) = &self.quadratic {
            all.push((BaselineKind::Quadratic, quadratic.predict(codec, part)));
        }
        all.extend(persistence(codec, part.history.as_ref()));
        if let Some(latest) = &self.latest {
            let values = Mat::from_fn(part.rows(), latest.ncols(), |_, target| latest[(0, target)]);
            all.push((BaselineKind::Latest, Predictions::numbers(values)));
        }
        all
    }

    /// The prediction of the linear fit, if there is one.
    pub fn linear(&self, part: &Part) -> Option<Predictions> {
        let net = self.linear.as_ref()?;
        let mut inputs = part.inputs.clone();
        self.data.codec.undo_clipping(&mut inputs);
        let mut predicted = Predictions::decode(net.predict(inputs.as_ref()), &self.codec);
        if let Some((plain, targets)) = &self.plain {
            let values = plain.predict(inputs.as_ref());
            for &target in targets {
                predicted.values.col_mut(target).copy_from(values.col(target));
            }
        }
        Some(predicted)
    }
}

/// None unless some target is fitted by its log. A line through logs is a curve, which can run away.
fn plain_fit(rows: Part, by_logs: &Predictions, data: &Dataset) -> Option<(Net, Vec<usize>)> {
    let quantities = data.codec.quantities();
    quantities.iter().find(|target| target.is_logged() && rows.cells.is_none())?;
    let rows = Part { targets: rows.actual.clone(), ..rows };
    let net = fit_linear(&rows, data)?;
    let errors = net.predict(rows.inputs.as_ref()) - &rows.actual;
    let errors_by_logs = &by_logs.values - &rows.actual;
    let is_better = |&target: &usize| {
        quantities[target].is_logged()
            && errors.col(target).norm_l2() < errors_by_logs.col(target).norm_l2()
    };
    Some((net, (0..quantities.len()).filter(is_better).collect()))
}

/// The mean of each target in `known`, or its commonest class, for `rows` rows.
pub fn constant(known: Truth, rows: usize) -> (BaselineKind, Predictions) {
    let Truth { codec, actual, .. } = known;
    let repeated = |row: &[f64]| Mat::from_fn(rows, row.len(), |_, column| row[column]);
    let Some(labels) = codec.labels() else {
        let means: Vec<f64> = (0..actual.ncols()).map(|target| known.centre(target)).collect();
        return (BaselineKind::Mean, Predictions::numbers(repeated(&means)));
    };
    // Half a row for each class keeps one that is absent from being impossible.
    let mut counts = vec![0.5; labels.len()];
    let weights = with_mean_one((0..actual.nrows()).map(|row| known.weight(row)));
    for (&class, weight) in actual.col(0).iter().zip(weights) {
        if let Some(count) = counts.get_mut(class as usize).filter(|_| !class.is_nan()) {
            *count += weight;
        }
    }
    let total: f64 = counts.iter().sum();
    let shares: Vec<f64> = counts.iter().map(|count| count / total).collect();
    let commonest = (0..labels.len()).max_by(|&a, &b| shares[a].total_cmp(&shares[b])).unwrap_or(0);
    let values = repeated(&[commonest as f64]);
    (BaselineKind::Majority, Predictions { values, probabilities: Some(repeated(&shares)) })
}

/// Each row's previous targets, which a model of the next row must beat. None for any other model.
pub fn persistence(
    codec: &Codec,
    history: Option<&History>,
) -> Option<(BaselineKind, Predictions)> {
    let history = history.filter(|_| !codec.is_sequential())?;
    Some((BaselineKind::Persistence, Predictions::numbers(history.previous(codec))))
}
