//! Principal components. With X the training features less their means, the components are the
//! eigenvectors of XᵀX, in falling order of their eigenvalues, which are the variances they carry.

use faer::Mat;
use serde::{Deserialize, Serialize};

use crate::data::{DataError, limits};
use crate::math::linalg::{Eigen, gram};

/// component k = Σⱼ components\[k\]\[j\] · (featureⱼ − means\[j\])
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Projection {
    pub means: Vec<f64>,
    pub components: Vec<Vec<f64>>,
    /// The share of the training rows' variance that the components carry.
    pub variance_kept: f64,
}

impl Projection {
    /// `keep` is a share of the variance, or from 1 up a number of components.
    pub(in crate::data) fn fit(mut features: Mat<f64>, keep: f64) -> Result<Self, DataError> {
        let (rows, width) = features.shape();
        limits::PCA_FEATURES.check(width, || "--pca".into())?;
        if keep > width as f64 {
            return Err(DataError::value("--pca", keep, &format!("at most {width} components")));
        }
        let mean = |j| features.col_as_slice(j).iter().sum::<f64>() / rows as f64;
        let means: Vec<f64> = (0..width).map(mean).collect();
        // At unit size the squares can neither overflow nor vanish.
        let size = features.norm_max();
        for (j, mean) in means.iter().enumerate() {
            features.col_as_slice_mut(j).iter_mut().for_each(|x| *x = (*x - mean) / size);
        }
        let (variances, vectors) = eigen(&gram(&features))?;

        let total: f64 = variances.iter().sum();
        let share = |count: usize| variances[..count].iter().sum::<f64>() / total;
        let enough = (1..width).find(|&count| share(count) >= keep).unwrap_or(width);
        let count = if keep < 1.0 { enough } else { keep as usize };
        let variance_kept = if total > 0.0 { share(count) } else { 1.0 };
        Ok(Self { means, components: vectors[..count].to_vec(), variance_kept })
    }

    /// Each row's score on each component, which does not depend on the rows beside it, to the last
    /// bit.
    pub fn apply(&self, features: &Mat<f64>) -> Mat<f64> {
        let mut scores = Mat::zeros(features.nrows(), self.components.len());
        for (k, component) in self.components.iter().enumerate() {
            for (j, (weight, mean)) in component.iter().zip(&self.means).enumerate() {
                let scores = scores.col_as_slice_mut(k);
                for (score, feature) in scores.iter_mut().zip(features.col_as_slice(j)) {
                    *score += weight * (feature - mean);
                }
            }
        }
        scores
    }
}

/// The eigenvalues, largest first, and their vectors, each with its largest entry positive.
fn eigen(matrix: &Mat<f64>) -> Result<(Vec<f64>, Vec<Vec<f64>>), DataError> {
    let Some(Eigen { values, vectors }) = Eigen::of(matrix) else {
        return Err(DataError::setting("the principal components cannot be found", "drop --pca"));
    };
    let pair = |k: usize| {
        let vector: &[f64] = vectors.col_as_slice(k);
        let largest = vector.iter().copied().max_by(|a, b| a.abs().total_cmp(&b.abs()));
        let sign = largest.unwrap_or(1.0).signum();
        (values[k].max(0.0), vector.iter().map(|entry| sign * entry).collect())
    };
    Ok((0..matrix.nrows()).rev().map(pair).unzip())
}
