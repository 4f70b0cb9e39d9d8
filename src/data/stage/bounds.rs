//! A floor or a ceiling past which a target is never predicted.

use serde::{Deserialize, Serialize};

use super::{Real, Transform};

const FEWEST_IN_A_PILE: usize = 5;
const LEAST_SHARE: f64 = 0.03;

/// Leaves values as they are on their way to the net, and holds its answers within limits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    pub floor: Option<f64>,
    pub ceiling: Option<f64>,
    /// The answers of all such targets are made to sum to the ceiling.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_share: bool,
}

impl Bounds {
    /// `sorted` is a rising sample of values from `min` to `max`. None if neither end is a pile.
    pub fn fit(sorted: &[f64], min: f64, max: f64) -> Option<Self> {
        let levels = || sorted.chunk_by(|a, b| a == b);
        let floor = pile(levels(), sorted.len()).filter(|&end| end == min);
        let ceiling = pile(levels().rev(), sorted.len()).filter(|&end| end == max);
        (floor.is_some() || ceiling.is_some()).then_some(Self { floor, ceiling, is_share: false })
    }

    /// Of a part of this whole. Its floor is just above 0, so that the parts never sum to 0.
    pub fn of_share(whole: f64) -> Self {
        Self { floor: Some(whole * 1e-12), ceiling: Some(whole), is_share: true }
    }
}

/// The first level, if it holds far more rows than the next few do: on a grid, every level repeats.
fn pile<'a>(mut levels: impl Iterator<Item = &'a [f64]>, rows: usize) -> Option<f64> {
    let end = levels.next()?;
    let next = levels.take(3).map(<[f64]>::len).max()?;
    let is_large = end.len() >= FEWEST_IN_A_PILE && end.len() as f64 >= LEAST_SHARE * rows as f64;
    // Counts fall away from 0 gradually, and still cannot go below it.
    let stands_out = end.len() >= 3 * next || (end[0] == 0.0 && 2 * end.len() > 3 * next);
    (is_large && stands_out).then_some(end[0])
}

impl Transform for Bounds {
    fn apply<T: Real>(&self, value: T) -> T {
        value
    }

    fn invert<T: Real>(&self, mut value: T) -> T {
        if let Some(floor) = self.floor {
            value = value.at_least(floor);
        }
        if let Some(ceiling) = self.ceiling {
            value = value.at_most(ceiling);
        }
        value
    }

    fn is_sound(&self) -> bool {
        self.floor.into_iter().chain(self.ceiling).all(f64::is_finite)
    }

    fn is_identity_between(&self, _min: f64, _max: f64) -> bool {
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pile_at_one_end_is_a_bound_but_the_end_of_a_grid_is_not() {
        let capped: Vec<f64> = (1..=100).map(|value| f64::from(value.min(90))).collect();
        assert_eq!(
            Bounds::fit(&capped, 1.0, 90.0),
            Some(Bounds { floor: None, ceiling: Some(90.0), is_share: false })
        );
        let grid: Vec<f64> = (0..100).map(|row| f64::from(row / 10)).collect();
        assert_eq!(Bounds::fit(&grid, 0.0, 9.0), None);
    }
}
