//! What a model and its baselines answered for rows whose targets are known.

use faer::Mat;

use super::baseline::{BaselineKind, Baselines, constant, persistence};
use super::{Model, Predictions};
use crate::data::{Dataset, Encoded, Part};
use crate::learn::auto::Library;
use crate::learn::network::blend::Blend;
use crate::math::linalg::stacked;

/// The true targets of some rows, beside every prediction of them.
#[derive(Clone, Debug, PartialEq)]
pub struct Answers {
    /// Each row's line in its file.
    pub lines: Vec<u32>,
    /// Each row's unit, as in [`Part::units`].
    pub units: Vec<u32>,
    pub actual: Mat<f64>,
    pub model: Predictions,
    pub baselines: Vec<(BaselineKind, Predictions)>,
}

impl Answers {
    /// The answers for a part that a model has `predicted`.
    pub(super) fn of_part(part: &Part, predicted: Predictions, baselines: &Baselines) -> Self {
        Self {
            lines: part.lines.clone(),
            units: part.units.clone(),
            actual: part.actual.clone(),
            model: predicted,
            baselines: baselines.predict(part),
        }
    }

    /// The answers for rows from another file; None if it lacks the targets.
    pub(super) fn of_new_rows(model: &Model, rows: &Encoded) -> Option<Self> {
        let actual = rows.actual.clone()?;
        let mut baselines = vec![constant(&model.codec, actual.as_ref(), actual.nrows())];
        baselines.extend(persistence(&model.codec, rows.history.as_ref()));
        Some(Self {
            lines: rows.lines.clone(),
            units: (0..actual.nrows() as u32).collect(),
            actual,
            model: model.predict_rows(rows),
            baselines,
        })
    }

    /// A blend's answers for the rows that each of its folds held out.
    ///
    /// No row had a say in its own answer, so these score the blend as new rows would, but for its
    /// having only one member of each recipe.
    pub fn of_blend(blend: &Blend, library: &Library, data: &Dataset) -> Vec<Self> {
        let decode = |outputs: Mat<f64>| Predictions::decode(blend.finish(outputs), &data.codec);
        let outputs = library.out_of_fold(data).into_iter().zip(library.answers_of(0));
        let of_fold = |(rows, (blended, linear)): (&Vec<usize>, _)| {
            let part = data.train.select(rows);
            let mut baselines = vec![
                constant(&data.codec, data.train.actual.as_ref(), part.rows()),
                (BaselineKind::Linear, decode(linear)),
            ];
            baselines.extend(persistence(&data.codec, part.history.as_ref()));
            let model = decode(blended);
            Self { lines: part.lines, units: part.units, actual: part.actual, model, baselines }
        };
        library.folds.iter().zip(outputs).map(of_fold).collect()
    }

    /// The rows of several, one below the other, with the baselines that all of them have.
    pub fn stacked(all: &[&Self]) -> Self {
        let mut baselines = Vec::new();
        let of_first = all.first().into_iter().flat_map(|first| &first.baselines);
        for (at, &(kind, _)) in of_first.enumerate() {
            let predictions: Option<Vec<&Predictions>> =
                all.iter().map(|one| Some(&one.baselines.get(at)?.1)).collect();
            if let Some(predictions) = predictions {
                baselines.push((kind, Predictions::stacked(&predictions)));
            }
        }
        let actuals: Vec<_> = all.iter().map(|one| &one.actual).collect();
        let predictions: Vec<_> = all.iter().map(|one| &one.model).collect();
        Self {
            lines: all.iter().flat_map(|one| one.lines.iter().copied()).collect(),
            units: all.iter().flat_map(|one| one.units.iter().copied()).collect(),
            actual: stacked(&actuals),
            model: Predictions::stacked(&predictions),
            baselines,
        }
    }
}
