//! The range, the mean and the standard deviation of a column.

use crate::data::limits::LARGEST;

/// The first two moments of some numbers, with their range.
#[derive(Clone, Copy, Debug)]
pub struct Moments {
    pub min: f64,
    pub max: f64,
    pub mean: f64,
    /// With the divisor n − 1.
    pub deviation: f64,
}

impl Moments {
    /// Of the values in those rows.
    pub fn of(values: &[f64], rows: &[usize]) -> Option<Self> {
        Self::of_values(rows.iter().map(|&row| values[row]))
    }

    /// Passes over missing values; None if there are no others.
    pub fn of_values(values: impl Iterator<Item = f64> + Clone) -> Option<Self> {
        let values = values.filter(|value| !value.is_nan());
        let first = values.clone().next()?;
        let mut count = 0;
        let mut min = first;
        let mut max = first;
        let mut sum = 0.0;
        for value in values.clone() {
            count += 1;
            // These are quicker than `min` and `max`, which must allow for NaN.
            if value < min {
                min = value;
            }
            if value > max {
                max = value;
            }
            // Summing from the first value keeps the digits of a column that lies far from zero.
            sum += value - first;
        }
        let mean = first + sum / count as f64;
        let squares: f64 = values.map(|value| (value - mean).powi(2)).sum();
        Some(Self { min, max, mean, deviation: (squares / (count - 1).max(1) as f64).sqrt() })
    }

    /// Whether the range is too narrow to divide by.
    pub fn is_constant(&self) -> bool {
        is_flat(self.min, self.max)
    }
}

/// Whether a range is too narrow to divide by.
pub fn is_flat(min: f64, max: f64) -> bool {
    max - min < 1.0 / LARGEST
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_far_from_zero_keeps_its_digits() {
        let values = [3.0, f64::NAN, 1.0, 5.0].map(|value| 4e15 + value);
        let Moments { min, max, mean, deviation } = Moments::of(&values, &[0, 1, 2, 3]).unwrap();
        assert_eq!([min - 4e15, max - 4e15, mean - 4e15, deviation], [1.0, 5.0, 3.0, 2.0]);
        assert!(Moments::of(&values, &[1]).is_none());
    }
}
