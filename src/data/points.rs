//! Between features and *points*: a value for each input in its own units, or its label's index.
//! A series has no points.

use faer::{Mat, MatRef};

use super::{Codec, Input};

/// Undoing a scaling leaves a value this many digits.
const SOUND_DIGITS: usize = 12;

impl Codec {
    pub fn features_of(&self, points: &[Vec<f64>]) -> Mat<f64> {
        let sources = self
            .inputs
            .iter()
            .enumerate()
            .flat_map(|(at, input)| (0..input.width()).map(move |which| (at, which)));
        let sources = Vec::from_iter(sources);
        let features = Mat::from_fn(points.len(), sources.len(), |row, feature| {
            let (at, which) = sources[feature];
            self.inputs[at].feature(which, points[row][at])
        });
        match &self.pca {
            Some(pca) => pca.apply(&features),
            None => features,
        }
    }

    /// What principal components have left out stays lost, and a missing cell is its average.
    pub fn points_of(&self, features: MatRef<f64>) -> Vec<Vec<f64>> {
        let point = |row: faer::RowRef<f64>| {
            let mut plain = Vec::from_iter(row.iter().copied());
            if let Some(pca) = &self.pca {
                let along = |at: usize| {
                    pca.components
                        .iter()
                        .zip(&plain)
                        .map(|(axis, score)| axis[at] * score)
                        .sum::<f64>()
                };
                plain = pca.means.iter().enumerate().map(|(at, mean)| mean + along(at)).collect();
            }
            let mut rest = &plain[..];
            let value =
                |input: &Input| input.value_of(rest.split_off(..input.width()).unwrap_or_default());
            self.inputs.iter().map(value).collect()
        };
        features.row_iter().map(point).collect()
    }
}

impl Input {
    fn value_of(&self, features: &[f64]) -> f64 {
        match self {
            Self::Number(number) => {
                let unit = 10f64.powi(
                    SOUND_DIGITS as i32
                        - number.min.abs().max(number.max.abs()).max(1e-200).log10().ceil() as i32,
                );
                let value = (number.decode(features[0]) * unit).round() / unit;
                format!("{value:.SOUND_DIGITS$e}").parse::<f64>().unwrap_or(value) + 0.0
            }
            Self::Category(category) => {
                let gap = |label: usize| -> f64 {
                    features
                        .iter()
                        .enumerate()
                        .map(|(which, x)| (x - self.feature(which, label as f64)).abs())
                        .sum()
                };
                (0..category.labels.len()).min_by(|&a, &b| gap(a).total_cmp(&gap(b))).unwrap_or(0)
                    as f64
            }
        }
    }
}
