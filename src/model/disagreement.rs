//! How far the members of a committee or a blend are from agreeing.
//!
//! It marks rows that are unlike those in training. It is no interval: it knows nothing of noise in
//! the target, nor of an error that all the members share.

use faer::{Mat, MatRef};

use super::Model;

impl Model {
    /// For one with members, a column per target: the standard deviation of its members' predictions, or
    /// the share of them that name another class than it does.
    pub fn disagreement(&self, inputs: MatRef<f64>) -> Option<Mat<f64>> {
        let members = self.network.member_outputs(inputs)?;
        let agreed = self.predict(inputs).values;
        let has_classes = self.columns.labels().is_some();
        let mut means = Mat::<f64>::zeros(agreed.nrows(), agreed.ncols());
        for (share, outputs) in members {
            let gaps = self.columns.decode(outputs.as_ref()) - &agreed;
            faer::zip!(&mut means, &gaps).for_each(|faer::unzip!(mean, gap)| {
                *mean += share * if has_classes { gap.abs().min(1.0) } else { gap * gap };
            });
        }
        Some(Mat::from_fn(means.nrows(), means.ncols(), |row, target| {
            if has_classes { means[(row, target)] } else { means[(row, target)].sqrt() }
        }))
    }
}
