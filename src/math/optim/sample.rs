//! Rows drawn at random to stand for all of them.
//!
//! A row's chance follows its importance, and its weight in the sample undoes that chance, so a
//! mean over the sample estimates the mean over all rows without bias. The draws are stratified:
//! one from each of as many equal stretches of the table, so no part of a sorted table is missed.

use rand::RngExt;

use super::Rng;

/// Rows in ascending order, of which a very prominent one may come more than once.
pub struct Sample {
    pub rows: Vec<usize>,
    /// What to multiply each row's own weight by. Their mean is about 1.
    pub factors: Vec<f64>,
}

impl Sample {
    /// With the same chance for each of `rows`, which suits rows that are a sample already.
    pub(super) fn even(count: usize, rows: usize, rng: &mut Rng) -> Sample {
        let places = stratified(count, rows as f64, rng);
        let rows = places.map(|place| (place as usize).min(rows - 1)).collect();
        Sample { rows, factors: vec![1.0; count] }
    }
}

/// The running total of the rows' importance.
#[derive(Debug)]
pub struct Sampler {
    totals: Vec<f64>,
}

impl Sampler {
    /// From each row's importance, which must be positive.
    pub fn new(mut importance: Vec<f64>) -> Self {
        let mut total = 0.0;
        for score in &mut importance {
            total += *score;
            *score = total;
        }
        Self { totals: importance }
    }

    /// How many rows it draws from.
    pub fn rows(&self) -> usize {
        self.totals.len()
    }

    /// `count` rows, each with a chance in proportion to its importance.
    pub fn draw(&self, count: usize, rng: &mut Rng) -> Sample {
        let last = self.rows() - 1;
        let mean = self.totals[last] / self.rows() as f64;
        let mut row = 0;
        let draws = stratified(count, self.totals[last], rng).map(|place| {
            // Doubling strides find the next row in a time that grows only with the log of the gap.
            let mut stride = 1;
            while row + stride < last && self.totals[row + stride] <= place {
                stride *= 2;
            }
            row += self.totals[row..last.min(row + stride)].partition_point(|&sum| sum <= place);
            let before = if row == 0 { 0.0 } else { self.totals[row - 1] };
            (row, mean / (self.totals[row] - before))
        });
        let (rows, factors) = draws.unzip();
        Sample { rows, factors }
    }
}

/// One random place in each of `count` equal stretches of `0..length`.
fn stratified(count: usize, length: f64, rng: &mut Rng) -> impl Iterator<Item = f64> {
    (0..count).map(move |stretch| (stretch as f64 + rng.random::<f64>()) * length / count as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_follow_the_importance_and_factors_undo_it() {
        let mut rng = <Rng as rand::SeedableRng>::seed_from_u64(1);
        let sample = Sampler::new(vec![1.0, 4.0, 1.0]).draw(6, &mut rng);
        assert_eq!(sample.rows, [0, 1, 1, 1, 1, 2]);
        assert_eq!(sample.factors, [2.0, 0.5, 0.5, 0.5, 0.5, 2.0]);
    }
}
