//! The columns that the products of JᵀJ multiply, each made of two columns of a chunk.

use std::cell::Cell;
use std::ops::Range;

use pulp::Simd;
use pulp::bytemuck::cast_slice_mut;

use super::chunk::{Chunk, LINE};
use super::float::Float;
use super::lanes::{lane_count, vectorised};

/// For each pair (p, q), `Σₖ column[p + k·s]·column[q + k·t]` over `k < depth`, with (s, t) the
/// strides.
pub struct Terms {
    pub pairs: Vec<[usize; 2]>,
    pub depth: usize,
    pub strides: [usize; 2],
}

impl Terms {
    /// Plain products of two columns.
    pub fn single(pairs: impl Iterator<Item = [usize; 2]>) -> Terms {
        Terms { pairs: pairs.collect(), depth: 1, strides: [0, 0] }
    }

    /// Writes the terms in `range` into a table's columns from `to` on.
    pub fn write<T: Float>(&self, range: Range<usize>, table: &mut TermColumns<T>, to: usize) {
        let (before, out) = table.numbers.split_at_mut(to * table.height);
        let pairs = &self.pairs[range];
        vectorised!(|simd| self.multiply(simd, pairs, before, out, table.height));
    }

    #[inline(always)]
    fn multiply<S: Simd, T: Float>(
        &self,
        simd: S,
        pairs: &[[usize; 2]],
        table: &[T],
        out: &mut [T],
        height: usize,
    ) {
        let table = T::registers::<S>(table);
        let height = height / T::lanes::<S>();
        let [s, t] = self.strides;
        let factors = |p: usize, q: usize| table[p * height..].iter().zip(&table[q * height..]);
        for (&[p, q], out) in pairs.iter().zip(T::registers_mut::<S>(out).chunks_mut(height)) {
            for (out, (&a, &b)) in out.iter_mut().zip(factors(p, q)) {
                *out = T::mul(simd, [a, b]);
            }
            for k in 1..self.depth {
                for (out, (&a, &b)) in out.iter_mut().zip(factors(p + k * s, q + k * t)) {
                    *out = T::mul_add(simd, [a, b], *out);
                }
            }
        }
    }
}

thread_local! {
    /// The last table's memory, kept so that the next need not fault in new pages.
    static SPARE: Cell<Vec<f64>> = const { Cell::new(Vec::new()) };
}

/// A chunk's columns in the precision of the products, and after them room for terms.
pub struct TermColumns<'a, T> {
    numbers: &'a mut [T],
    height: usize,
}

impl<T: Float> TermColumns<'_, T> {
    /// Lends `work` an empty table of `width` columns, for chunks of up to `rows` rows.
    pub fn with<R>(width: usize, rows: usize, work: impl FnOnce(TermColumns<T>) -> R) -> R {
        let mut memory = SPARE.take();
        let size = width * Self::padded(rows) * size_of::<T>() / size_of::<f64>() + 2 * LINE;
        memory.resize(size.max(memory.len()), 0.0);
        let origin = memory.as_ptr().align_offset(LINE * size_of::<f64>()).min(LINE);
        let result =
            work(TermColumns { numbers: cast_slice_mut(&mut memory[origin..]), height: 0 });
        SPARE.set(memory);
        result
    }

    fn padded(rows: usize) -> usize {
        rows.next_multiple_of(lane_count() * size_of::<f64>() / size_of::<T>())
    }

    /// Takes in the first `count` columns of a chunk.
    pub fn load(&mut self, chunk: &Chunk, count: usize) {
        self.height = Self::padded(chunk.height());
        let columns = chunk.columns(0, count).chunks(chunk.height());
        for (column, out) in columns.zip(self.numbers.chunks_mut(self.height)) {
            let (out, padding) = out.split_at_mut(column.len());
            vectorised!(|_simd| round(column, out));
            padding.fill(T::zeroed());
        }
    }

    /// The rows in a column, padding included.
    pub fn height(&self) -> usize {
        self.height
    }

    /// `count` neighbouring columns, one after another.
    pub fn columns(&self, first: usize, count: usize) -> &[T] {
        &self.numbers[first * self.height..][..count * self.height]
    }
}

#[inline(always)]
fn round<T: Float>(values: &[f64], out: &mut [T]) {
    for (out, &value) in out.iter_mut().zip(values) {
        *out = T::rounded(value);
    }
}
