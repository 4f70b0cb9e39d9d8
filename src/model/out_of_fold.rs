//! A blend's answers on the rows that its folds held out, beside the baselines'.

use faer::Mat;

use super::baseline::{BaselineKind, constant};
use super::{Answers, Prediction};
use crate::blend::{Blend, Library};
use crate::data::Dataset;

impl Answers {
    /// Fold by fold. No row had a say in its own answer, so these score the blend as new rows
    /// would, but for its having only one member of each recipe.
    pub fn of_blend(blend: &Blend, library: &Library, data: &Dataset) -> Vec<Self> {
        let decode = |outputs: Mat<f64>| Prediction::decode(blend.finish(outputs), &data.codec);
        let outputs = library.out_of_fold(data).into_iter().zip(library.answers_of(0));
        let of_fold = |(rows, (blended, linear)): (&Vec<usize>, _)| {
            let part = data.train.select(rows);
            let mut baselines = vec![
                constant(&data.codec, data.train.actual.as_ref(), part.rows()),
                (BaselineKind::Linear, decode(linear)),
            ];
            if let Some(values) = part.history.as_ref().map(|history| history.previous(&data.codec))
            {
                baselines
                    .push((BaselineKind::Persistence, Prediction { values, probabilities: None }));
            }
            let model = decode(blended);
            Self { lines: part.lines, units: part.units, actual: part.actual, model, baselines }
        };
        library.folds.iter().zip(outputs).map(of_fold).collect()
    }
}
