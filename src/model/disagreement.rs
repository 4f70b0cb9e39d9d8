//! How far the members of a committee are from agreeing.
//!
//! It marks rows that are unlike those in training. It is no interval: it knows nothing of noise in
//! the target, nor of an error that all the members share.

use faer::{Mat, MatRef};

use super::Model;
use crate::learn::Network;

impl Model {
    /// For a committee, a column per target: the standard deviation of its members' predictions, or
    /// the share of them that name another class than it does.
    pub fn disagreement(&self, inputs: MatRef<f64>) -> Option<Mat<f64>> {
        let Network::Committee(members) = &self.network else { return None };
        let (agreed, has_classes) = (self.predict(inputs).values, self.columns.labels().is_some());
        let mut sums = Mat::<f64>::zeros(agreed.nrows(), agreed.ncols());
        for member in members {
            let gaps = self.columns.decode(member.predict(inputs).as_ref()) - &agreed;
            faer::zip!(&mut sums, &gaps).for_each(|faer::unzip!(sum, gap)| {
                *sum += if has_classes { gap.abs().min(1.0) } else { gap * gap };
            });
        }
        Some(Mat::from_fn(sums.nrows(), sums.ncols(), |row, target| {
            let mean = sums[(row, target)] / members.len() as f64;
            if has_classes { mean } else { mean.sqrt() }
        }))
    }
}
