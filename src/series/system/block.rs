//! A small matrix, laid out for products with one vector at a time.

use pulp::Simd;

use crate::net::lanes::{Lanes, registers, registers_mut};

/// The numbers in the widest register.
const LANES: usize = 8;

/// A length that whole registers cover.
pub fn padded(length: usize) -> usize {
    length.next_multiple_of(LANES)
}

/// Column by column, each padded with zeros.
pub struct Block {
    height: usize,
    values: Vec<f64>,
}

impl Block {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self { height: padded(rows), values: vec![0.0; padded(rows) * columns] }
    }

    pub fn from_fn(rows: usize, columns: usize, entry: impl Fn(usize, usize) -> f64) -> Self {
        let mut block = Self::zeros(rows, columns);
        for column in 0..columns {
            for row in 0..rows {
                block.values[column * block.height + row] = entry(row, column);
            }
        }
        block
    }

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
