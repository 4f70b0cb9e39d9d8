//! A model's errors on each split, beside those of simpler ways to predict.

use faer::{Mat, MatRef};
use serde_json::{Map, Value};

use super::{Metrics, Model, Prediction};
use crate::data::{Codec, Dataset, Encoded, Part};
use crate::learn::{Network, rows_of};
use crate::net::Net;

pub struct Assessment {
    /// For the training, validation and test rows.
    pub metrics: [Option<Metrics>; 3],
    /// The split that the verdict rests on: the least used in training that has rows.
    pub judged: usize,
    pub baselines: Vec<Baseline>,
    pub free_run: Option<FreeRun>,
    /// The rows came from elsewhere, and nothing says whether the model has seen them.
    pub on_given_rows: bool,
}

/// For a series: the judged rows as they come out when predictions are fed back.
pub struct FreeRun {
    pub values: Mat<f64>,
    pub metrics: Metrics,
}

/// A simpler way to predict, scored on the same rows as the model.
pub struct Baseline {
    /// Its name in the summary, and in a sentence.
    pub key: &'static str,
    pub phrase: &'static str,
    pub metrics: Metrics,
    /// For each target, whether the model's lead is over twice its standard error.
    pub clearly_beaten: Vec<bool>,
}

const MEAN: [&str; 2] = ["mean", "the mean"];
const MAJORITY: [&str; 2] = ["majority", "the commonest class"];
const LINEAR: [&str; 2] = ["linear", "a linear fit"];
const PERSISTENCE: [&str; 2] = ["persistence", "repeating the last value"];

/// The rows on which a model meets its baselines.
struct Contest<'a> {
    codec: &'a Codec,
    actual: MatRef<'a, f64>,
    model: Mat<f64>,
}

impl Assessment {
    pub fn of(model: &Model, data: &Dataset) -> Self {
        let (codec, parts) = (&model.columns, data.parts());
        let predicted = Prediction::of_parts(&model.network, codec, parts).map(|one| one.values);
        let score = |part: &Part, values: &Mat<f64>| {
            Metrics::of(codec, part.actual.as_ref(), values.as_ref())
        };
        let judged = parts.iter().rposition(|part| !part.is_empty()).unwrap_or(0);
        let part = parts[judged];
        let contest =
            Contest { codec, actual: part.actual.as_ref(), model: predicted[judged].clone() };
        let mut baselines = vec![contest.constant(data.train.actual.as_ref())];
        baselines.extend(linear_fit(data, part).map(|values| contest.enter(LINEAR, values)));
        baselines.extend(part.persistence().map(|last| contest.enter(PERSISTENCE, last)));
        baselines.retain(|_| codec.output_count() > 0);
        let free_run =
            data.free_run(part, &model.after(parts[..judged].iter().map(|part| &part.inputs)));
        Self {
            metrics: [0, 1, 2]
                .map(|at| (!parts[at].is_empty()).then(|| score(parts[at], &predicted[at]))),
            judged,
            baselines,
            free_run: free_run.map(|values| FreeRun { metrics: score(part, &values), values }),
            on_given_rows: false,
        }
    }

    /// Scores rows from another file as test rows, if they have targets.
    pub fn on_new_rows(model: &Model, rows: &Encoded) -> Option<Self> {
        let (codec, actual) = (&model.columns, rows.actual.as_ref()?.as_ref());
        let contest = Contest { codec, actual, model: model.predict(rows.inputs.as_ref()).values };
        let metrics = Metrics::of(codec, actual, contest.model.as_ref());
        let mut baselines = vec![contest.constant(actual)];
        baselines.extend(rows.persistence.clone().map(|last| contest.enter(PERSISTENCE, last)));
        let metrics = [None, None, Some(metrics).filter(|metrics| metrics.rows() > 0)];
        metrics[2].is_some().then_some(Self {
            metrics,
            judged: 2,
            baselines,
            free_run: None,
            on_given_rows: true,
        })
    }

    /// Whether the model misses even its training rows: it explains under a tenth of what a
    /// constant leaves, or does worse than a linear fit.
    pub fn underfits(&self, data: &Dataset) -> bool {
        let Some(own) = &self.metrics[0] else { return false };
        let (codec, actual) = (&data.codec, data.train.actual.as_ref());
        let constant = Metrics::of(codec, actual, constant(codec, actual, actual.nrows()).as_ref());
        let linear =
            linear_fit(data, &data.train).map(|fit| Metrics::of(codec, actual, fit.as_ref()));
        (0..actual.ncols()).any(|target| {
            let (own, constant) = (own.error(target), constant.error(target));
            let linear = linear.as_ref().map_or(constant, |linear| linear.error(target));
            own > constant * 0.95 || own > linear * 1.02 + constant * 0.01
        })
    }

    /// The summary's `metrics`, `baselines` and, for a series, `free_run`.
    pub fn to_json(&self, codec: &Codec) -> Map<String, Value> {
        let splits = ["train", "validation", "test"].into_iter().zip(&self.metrics);
        let splits = splits.filter_map(|(name, m)| Some((name.into(), m.as_ref()?.to_json(codec))));
        let baselines = self.baselines.iter().map(|b| (b.key.into(), b.metrics.to_json(codec)));
        let mut json = Map::new();
        json.insert("metrics".into(), Value::Object(splits.collect()));
        json.insert("baselines".into(), Value::Object(baselines.collect()));
        json.extend(
            self.free_run.iter().map(|free| ("free_run".into(), free.metrics.to_json(codec))),
        );
        json
    }
}

impl Contest<'_> {
    fn constant(&self, fitted_on: MatRef<f64>) -> Baseline {
        let names = if self.codec.labels().is_some() { MAJORITY } else { MEAN };
        self.enter(names, constant(self.codec, fitted_on, self.actual.nrows()))
    }

    fn enter(&self, [key, phrase]: [&'static str; 2], rival: Mat<f64>) -> Baseline {
        let clearly_beaten = (0..self.actual.ncols()).map(|target| {
            let loss = |values: &Mat<f64>, row: usize| {
                let error = values[(row, target)] - self.actual[(row, target)];
                if self.codec.labels().is_some() { error.abs().min(1.0) } else { error * error }
            };
            let leads = (0..rival.nrows()).map(|row| loss(&rival, row) - loss(&self.model, row));
            let leads: Vec<f64> = leads.filter(|lead| !lead.is_nan()).collect();
            let (rows, mean) = (leads.len() as f64, mean(leads.iter().copied()));
            let scatter: f64 = leads.iter().map(|lead| (lead - mean).powi(2)).sum();
            mean > 2.0 * (scatter / (rows - 1.0) / rows).sqrt()
        });
        let metrics = Metrics::of(self.codec, self.actual, rival.as_ref());
        Baseline { key, phrase, metrics, clearly_beaten: clearly_beaten.collect() }
    }
}

fn mean(values: impl Iterator<Item = f64> + Clone) -> f64 {
    values.clone().sum::<f64>() / values.count() as f64
}

/// The mean of each target, or the commonest class, repeated for `rows` rows.
fn constant(codec: &Codec, actual: MatRef<f64>, rows: usize) -> Mat<f64> {
    let best = |target| {
        let known =
            (0..actual.nrows()).map(|row| actual[(row, target)]).filter(|value| !value.is_nan());
        let Some(labels) = codec.labels() else { return mean(known) };
        let count = |&class: &usize| known.clone().filter(|&value| value == class as f64).count();
        (0..labels.len()).max_by_key(count).unwrap_or(0) as f64
    };
    let values: Vec<f64> = (0..actual.ncols()).map(best).collect();
    Mat::from_fn(rows, values.len(), |_, target| values[target])
}

/// The least-squares fit to the training rows, applied to `part`. An autoencoder has none: with
/// no bottleneck, the fit would only copy its inputs.
fn linear_fit(data: &Dataset, part: &Part) -> Option<Mat<f64>> {
    (!data.spec.autoencode && data.codec.output_count() > 0).then(|| {
        let fit = Network::Layers(Net::least_squares(rows_of(&data.train)));
        Prediction::of(&fit, &data.codec, part.inputs.as_ref()).values
    })
}
