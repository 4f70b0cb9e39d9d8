//! A few made-up rows that stand for the training rows, as SHAP values need.
//!
//! A model may hold no training row. So these are drawn from the familiar region's centres, each as
//! often as training rows lie nearest to it. They are then given the training rows' means and
//! deviations, which makes the values of a linear model exact, and if the features are few their
//! correlations too, which does that for a quadratic.

use faer::Mat;

use super::Familiarity;
use crate::data::Dataset;
use crate::math::linalg::{Cholesky, centred, gram, product, select_rows, to_rows};
use crate::math::stats::{deviation, evenly, mean};
use crate::model::Model;

/// For importance and SHAP values, in which every input costs a pass over all the others.
pub const MOST_FEATURES: usize = 256;
const ROWS: usize = 32;
const MOST_COUNTED: usize = 2000;

/// As features. Empty for a model that is too wide for SHAP values.
pub(super) fn fit(data: &Dataset, familiarity: &Familiarity) -> Vec<Vec<f64>> {
    let inputs = &data.train.inputs;
    if inputs.ncols() > MOST_FEATURES {
        return Vec::new();
    }
    let sample = data.train.sample(MOST_COUNTED);
    let mut nearest = familiarity.nearest_centres(sample.inputs.as_ref());
    nearest.sort_unstable();
    let drawn = Vec::from_iter(evenly(nearest.len(), ROWS).map(|at| nearest[at]));
    let mut rows = match familiarity.centres.is_empty() {
        true => Mat::zeros(1, inputs.ncols()),
        false => select_rows(familiarity.centres_as_features().as_ref(), &drawn),
    };
    if 2 * inputs.ncols() < rows.nrows() {
        rows = correlated_like(&rows, &sample.inputs).unwrap_or(rows);
    }
    for feature in 0..inputs.ncols() {
        let [own, wanted] = [&rows, inputs].map(|all| all.col_as_slice(feature));
        let [own_mean, wanted_mean] = [own, wanted].map(mean);
        // A rare label that no centre has leaves only the rounding of the centres to stretch.
        let [own_size, wanted_size] = [own, wanted].map(deviation);
        let stretch = if own_size > 0.1 * wanted_size { wanted_size / own_size } else { 1.0 };
        for value in rows.col_as_slice_mut(feature) {
            *value = wanted_mean + stretch * (*value - own_mean);
        }
    }
    to_rows(&rows)
}

/// The rows, centred and mixed so as to have the covariance of `wanted`.
fn correlated_like(rows: &Mat<f64>, wanted: &Mat<f64>) -> Option<Mat<f64>> {
    // Keeps the rounding in a feature that the rows hardly vary from being blown up.
    const JITTER: f64 = 0.01;
    let factor = |matrix: &Mat<f64>| {
        let mut covariance = gram(centred(matrix).0) / matrix.nrows() as f64;
        for at in 0..matrix.ncols() {
            covariance[(at, at)] += JITTER * deviation(wanted.col_as_slice(at)).powi(2);
        }
        Cholesky::of(covariance)
    };
    let own = factor(rows)?;
    let whitened = product(own.solve(centred(rows).0.transpose()).transpose(), own.lower());
    Some(product(whitened, factor(wanted)?.lower().transpose()))
}

impl Model {
    /// The features of the rows that SHAP values are taken against. A model of format 2 has only
    /// its centres, and one that is not calibrated has none.
    pub fn background(&self) -> Option<Mat<f64>> {
        let uncertainty = self.uncertainty.as_ref()?;
        let rows = &uncertainty.background;
        if let Some(first) = rows.first() {
            return Some(Mat::from_fn(rows.len(), first.len(), |row, at| rows[row][at]));
        }
        let centres = uncertainty.familiarity.centres_as_features();
        let drawn = Vec::from_iter(evenly(centres.nrows(), ROWS));
        (!drawn.is_empty()).then(|| select_rows(centres.as_ref(), &drawn))
    }
}
