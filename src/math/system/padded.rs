//! A small matrix, laid out for products with one vector at a time.

use pulp::Simd;

use crate::math::net::lanes::{Lanes, registers, registers_mut};

/// The numbers in the widest register.
const LANES: usize = 8;

/// A length that whole registers cover.
pub fn padded(length: usize) -> usize {
    length.next_multiple_of(LANES)
}

/// Stored column by column, each padded with zeros to whole registers.
pub struct PaddedMatrix {
    height: usize,
    values: Vec<f64>,
}

impl PaddedMatrix {
    /// The sizes are those before padding.
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self { height: padded(rows), values: vec![0.0; padded(rows) * columns] }
    }

    /// `entry` is given a row and a column.
    pub fn from_fn(rows: usize, columns: usize, entry: impl Fn(usize, usize) -> f64) -> Self {
        let mut matrix = Self::zeros(rows, columns);
        for column in 0..columns {
            for row in 0..rows {
                matrix.values[column * matrix.height + row] = entry(row, column);
            }
        }
        matrix
    }

    /// One column, padding included.
    #[inline(always)]
    pub fn column(&self, column: usize) -> &[f64] {
        &self.values[column * self.height..][..self.height]
    }

    /// sums += self · vector
    #[inline(always)]
    pub fn add_product<S: Simd>(&self, simd: S, vector: &[f64], sums: &mut [f64]) {
        let values = registers::<S>(&self.values);
        let height = self.height / S::F64_LANES;
        for (row, sum) in registers_mut::<S>(&mut sums[..self.height]).iter_mut().enumerate() {
            let mut total = Lanes(simd, *sum);
            for (column, &factor) in vector.iter().enumerate() {
                total = Lanes(simd, values[column * height + row]).mul_add(factor, total);
            }
            *sum = total.1;
        }
    }

    /// self += left · rightᵀ
    #[inline(always)]
    pub fn add_outer<S: Simd>(&mut self, simd: S, left: &[f64], right: &[f64]) {
        let values = registers_mut::<S>(&mut self.values);
        let height = self.height / S::F64_LANES;
        for (row, &left) in registers::<S>(&left[..self.height]).iter().enumerate() {
            for (column, &factor) in right.iter().enumerate() {
                let value = &mut values[column * height + row];
                *value = Lanes(simd, left).mul_add(factor, Lanes(simd, *value)).1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_ignore_the_padding() {
        let mut matrix = PaddedMatrix::from_fn(2, 2, |row, column| (2 * row + column + 1) as f64);
        let mut left = [0.0; LANES];
        left[1] = 1.0;
        matrix.add_outer(pulp::Scalar, &left, &[10.0, 20.0]);
        let mut sums = [0.0; LANES];
        matrix.add_product(pulp::Scalar, &[1.0, -1.0], &mut sums);
        assert_eq!(sums[..3], [1.0 - 2.0, 13.0 - 24.0, 0.0]);
    }
}
