//! Columns made even, for the families that measure distances or take small steps.
//!
//! A skewed column is bent: x becomes ln(1 + d/knee), where d is its distance from the column's
//! short end. That is straight within a knee of the end and a logarithm beyond, and the knee is the
//! widest that leaves the column nearly symmetric. Every graded column then becomes a standard
//! score, which is drawn in where it lies far out.

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use super::{is_graded, sorted_sample};
use crate::data::stage::{Affine, SoftClip, Stage, Transform};
use crate::math::stats::{mean, skewness, standard_deviation};

/// A column with no more skewness than this is left straight.
const SKEWED: f64 = 1.0;
/// A skewed column is bent until no more skewness than this is left.
const SYMMETRIC: f64 = 0.5;
const FAR_OUT: SoftClip = SoftClip { low: -1.5, high: 1.5, width: 1.0 };

/// The stages of each column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Warp {
    pub columns: Vec<Vec<Stage>>,
}

impl Warp {
    /// Chooses each column's stages. There must be a row.
    pub fn fit(rows: MatRef<f64>) -> Self {
        Self { columns: (0..rows.ncols()).map(|column| stages_for(rows, column)).collect() }
    }

    /// Takes each column through its stages.
    pub fn apply(&self, rows: MatRef<f64>) -> Mat<f64> {
        let cell = |row, column: usize| self.columns[column].apply(rows[(row, column)]);
        Mat::from_fn(rows.nrows(), rows.ncols(), cell)
    }

    /// Whether it is sound, and made for rows of this width.
    pub(super) fn takes(&self, width: usize) -> bool {
        self.columns.len() == width && self.columns.iter().all(|stages| stages.is_sound())
    }
}

fn stages_for(rows: MatRef<f64>, column: usize) -> Vec<Stage> {
    let mut values = sorted_sample(rows, column);
    if !is_graded(&values) {
        // A rare indicator's standard score would dwarf every other input.
        let range = rows.col(column).max().unwrap_or(0.0) - rows.col(column).min().unwrap_or(0.0);
        let gain = if range > 0.0 { range / 2.0 } else { 1.0 };
        return vec![Stage::Affine(Affine { gain, offset: mean(values) })];
    }
    let mut stages = Vec::from_iter(bend(&values).map(Stage::SoftClip));
    for value in values.iter_mut() {
        *value = stages.apply(*value);
    }
    let gain = standard_deviation(&values).max(f64::MIN_POSITIVE);
    stages.push(Stage::Affine(Affine { gain, offset: mean(values) }));
    stages.push(Stage::SoftClip(FAR_OUT));
    stages
}

/// The bend that evens out some sorted values, if they are skewed.
fn bend(sorted: &[f64]) -> Option<SoftClip> {
    let skew = skewness(sorted);
    if skew.abs() <= SKEWED || skew.is_nan() {
        return None;
    }
    let side = skew.signum();
    let end = if side > 0.0 { sorted[0] } else { sorted[sorted.len() - 1] };
    let gaps =
        crate::math::stats::sorted(sorted.iter().map(|x| (x - end).abs()).filter(|&gap| gap > 0.0));
    // A sharper bend would only set the values at the end apart from all the others.
    let sharpest = gaps[gaps.len() / 20];
    let mut bend = SoftClip { low: end, high: end, width: gaps[gaps.len() - 1] };
    let skew_after =
        |bend: SoftClip| skewness(&Vec::from_iter(sorted.iter().map(|&x| bend.apply(x))));
    while bend.width > sharpest / 2.0 && side * skew_after(bend) > SYMMETRIC {
        bend.width /= 2.0;
    }
    Some(bend)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn skewed_columns_come_out_symmetric_and_others_stay_straight() {
        let rows = Mat::from_fn(201, 5, |row, column| {
            let even = row as f64 / 20.0;
            [even.exp(), -even.exp(), even, f64::from(row == 7), 3.0][column]
        });
        let warp = Warp::fit(rows.as_ref());
        assert!(warp.takes(5));
        let warped = warp.apply(rows.as_ref());
        for column in 0..3 {
            assert!(skewness(warped.col_as_slice(column)).abs() < 0.6, "{column}");
        }
        assert!(warped[(100, 2)].abs() < 1e-12);
        assert!(warped[(7, 3)] < 2.0);
        assert_eq!(warped[(0, 4)], 0.0);
    }
}
