//! The range, the mean and the standard deviation of a column.

use crate::data::limits::LARGEST;
use crate::math::net::lanes::vectorised;
use crate::math::stats::range;

/// So many running sums fill a vector register.
const LANES: usize = 8;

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

    /// The same of a whole column, in one pass and many times quicker. The last bits differ from
    /// those of [`Self::of_values`], which stored runs depend on.
    pub fn of_column(values: &[f64]) -> Option<Self> {
        let first = values.iter().copied().find(|value| !value.is_nan())?;
        let (blocks, rest) = values.as_chunks::<LANES>();
        let last = std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(f64::NAN));
        let [mut counts, mut sums, mut squares] = [[0.0; LANES]; 3];
        let [mut mins, mut maxes] = [[first; LANES]; 2];
        vectorised!(|_simd| for blocks in [blocks, &[last]] {
            for block in blocks {
                for (lane, &value) in block.iter().enumerate() {
                    let offset = if value.is_nan() { 0.0 } else { value - first };
                    counts[lane] += if value.is_nan() { 0.0 } else { 1.0 };
                    sums[lane] += offset;
                    squares[lane] += offset * offset;
                    mins[lane] = if value < mins[lane] { value } else { mins[lane] };
                    maxes[lane] = if value > maxes[lane] { value } else { maxes[lane] };
                }
            }
        });
        let [count, sum, squares] = [counts, sums, squares].map(|lanes| lanes.iter().sum::<f64>());
        let (min, max) = range(mins.iter().chain(&maxes));
        let variance = (squares - sum * sum / count).max(0.0) / (count - 1.0).max(1.0);
        Some(Self { min, max, mean: first + sum / count, deviation: variance.sqrt() })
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
        for moments in [Moments::of(&values, &[0, 1, 2, 3]), Moments::of_column(&values)] {
            let Moments { min, max, mean, deviation } = moments.unwrap();
            assert_eq!([min - 4e15, max - 4e15, mean - 4e15, deviation], [1.0, 5.0, 3.0, 2.0]);
        }
        assert!(Moments::of(&values, &[1]).is_none());
    }
}
