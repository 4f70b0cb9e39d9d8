//! Early stopping: when a held-out loss has gone too long without a gain.

use serde::{Deserialize, Serialize};

/// The epochs since the last gain that counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Fails(pub u64);

/// Whether a loss is below an earlier one by more than the share `least_gain` of it.
pub fn is_gain(loss: f64, earlier: f64, least_gain: f64) -> bool {
    loss < earlier * (1.0 - least_gain)
}

impl Fails {
    /// Notes an epoch. Without a gain it is a failure, if it `counts`.
    pub fn note(&mut self, is_gain: bool, counts: bool) {
        self.0 = if is_gain { 0 } else { self.0 + u64::from(counts) };
    }

    /// Whether training is to stop. A patience of 0 never runs out.
    pub fn exhaust(self, patience: u64) -> bool {
        patience > 0 && self.0 >= patience
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_gain_of_the_least_share_renews_the_patience() {
        let mut fails = Fails::default();
        for (loss, counts, expected) in [(0.995, true, 1), (2.0, false, 1), (f64::NAN, true, 2)] {
            fails.note(is_gain(loss, 1.0, 0.01), counts);
            assert_eq!(fails, Fails(expected));
        }
        assert_eq!([0, 2, 3].map(|patience| fails.exhaust(patience)), [false, true, false]);
        fails.note(is_gain(0.98, 1.0, 0.01), true);
        assert_eq!(fails, Fails(0));
    }
}
