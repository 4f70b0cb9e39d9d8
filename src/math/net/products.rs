//! Sums over all rows of the products that JᵀJ is made of, on every core.
//!
//! A [`Product`] is AᵀB, where each column of A and of B is itself a product of two columns of a
//! chunk. Neither matrix is ever whole: a panel of B is made to fit the second-level cache, and A
//! is made a strip at a time, just before it is used.
//!
//! Threads share the work in two ways. Blocks of rows have sums of their own, so memory limits
//! their number. Within a block the strips are divided into as many *shares* as the threads need.
//! Each share takes the rows through the network again, which is cheap, and no sum is cut by it.

use std::cell::Cell;
use std::ops::Range;

use pulp::Simd;
use pulp::bytemuck::cast_slice_mut;

use super::chunk::{Chunk, LINE, RowSelection};
use super::float::Float;
use super::kernel::{ProductGrid, STRIP, add_dots};
use super::lanes::{lane_count, vectorised};
use super::rows::{BAND, add_up, blocks, chunks, run};
use super::sensitivity::Sensitivities;
use super::{Rows, Shape};
use crate::cancel::{CancelToken, Cancelled};

/// A strip of this height in f64 fills half of a first-level cache of 32 kB. An odd number of cache
/// lines keeps its columns from competing for the same sets.
const CHUNK_ROWS: usize = 11 * BAND;
/// The numbers in a chunk beyond which it gets fewer rows.
const CHUNK_SIZE: usize = 1 << 19;
/// The rows that repay clearing and adding a block's sums.
const BLOCK_ROWS: usize = 2048;
const MOST_BLOCKS: usize = 64;
/// 32 MB, the most that glibc keeps for reuse.
const REUSED_SUMS: usize = 1 << 22;
/// The multiply-adds that are worth waking a thread for.
const TASK_WORK: usize = 2_000_000;
/// The multiply-adds between two reports to the token: about a millisecond.
const REPORT_WORK: usize = 20_000_000;

/// The dot product, over all rows, of each of some terms with each of some others.
pub struct Product {
    wide: Terms,
    narrow: Terms,
    /// Whether the terms given second are the wide side.
    swapped: bool,
    /// Whether only the products with `wide ≥ narrow` are wanted.
    lower: bool,
}

/// One share's strips of one product: the first wide term of each, and its sums.
type Strips<'a> = Vec<(usize, &'a mut [f64])>;

impl Product {
    /// Of every term in `first` with every term in `second`.
    pub fn new(first: Terms, second: Terms) -> Product {
        let swapped = second.pairs.len() > first.pairs.len();
        let (wide, narrow) = if swapped { (second, first) } else { (first, second) };
        Product { wide, narrow, swapped, lower: false }
    }

    /// A product known to be symmetric, of which only `first ≥ second` may be read.
    pub fn symmetric(first: Terms, second: Terms) -> Product {
        Product { lower: true, ..Product::new(first, second) }
    }

    fn grid(&self) -> ProductGrid {
        ProductGrid { wide: self.wide.pairs.len(), narrow: self.narrow.pairs.len() }
    }

    /// A product is among the sums at its first term's offset plus its second term's.
    pub fn first_offset(&self, term: usize) -> usize {
        if self.swapped { self.grid().index(0, term) } else { self.grid().index(term, 0) }
    }

    /// See [`Self::first_offset`].
    pub fn second_offset(&self, term: usize) -> usize {
        if self.swapped { self.grid().index(term, 0) } else { self.grid().index(0, term) }
    }

    /// Adds a table's share to some strips, using its columns from `spare` on. Tells `done` of the
    /// sums that it has dealt with.
    fn add<T: Float>(
        &self,
        table: &mut TermColumns<T>,
        spare: usize,
        strips: &mut Strips,
        done: &mut impl FnMut(usize) -> Result<(), Cancelled>,
    ) -> Result<(), Cancelled> {
        let grid = self.grid();
        let height = table.height();
        for panel in chunks(0..grid.narrow, panel_width()) {
            self.narrow.write(panel.clone(), table, spare + STRIP);
            for (first, sums) in strips.iter_mut() {
                let strip = *first..grid.wide.min(*first + STRIP);
                let end = if self.lower { panel.end.min(strip.end) } else { panel.end };
                if end > panel.start {
                    self.wide.write(strip.clone(), table, spare);
                    let wide = table.columns(spare, strip.len());
                    let narrow = table.columns(spare + STRIP, end - panel.start);
                    let sums = &mut sums[grid.index(0, panel.start)..];
                    vectorised!(|simd| add_dots(simd, wide, narrow, sums, height));
                }
                done(STRIP * panel.len())?;
            }
        }
        Ok(())
    }
}

/// The sums of each product over all the rows: within a chunk in `T`, and from there on in f64.
pub fn sum_products<T: Float>(
    products: &[Product],
    deltas: &Sensitivities,
    shape: &Shape,
    w: &[f64],
    rows: Rows,
    token: &CancelToken,
) -> Result<Vec<Vec<f64>>, Cancelled> {
    let count = rows.inputs.nrows();
    let sizes = products.iter().map(|product| product.grid().size());
    let size: usize = sizes.clone().sum();
    let affordable = (sum_budget(shape) / size as f64) as usize;
    let blocks: Vec<_> =
        blocks(count, (count / BLOCK_ROWS).min(affordable).min(MOST_BLOCKS)).collect();
    let worthwhile = (count / blocks.len() * size / TASK_WORK).min(size / shape.row_work());
    let shares = shares_per_block(blocks.len()).min(worthwhile).max(1);

    let mut sums: Vec<Vec<f64>> = sizes.map(|size| vec![0.0; blocks.len() * size]).collect();
    let tasks = share_out(products, &mut sums, blocks.len(), shares);

    let spare = shape.first_delta() + deltas.width();
    let panel = products.iter().map(|product| product.grid().narrow).max().unwrap_or(0);
    let panel = panel.min(panel_width());
    let tallest = CHUNK_ROWS * size_of::<f64>() / size_of::<T>();
    let chunk_rows = (CHUNK_SIZE / spare).next_multiple_of(BAND).clamp(BAND, tallest);
    token.begin(count * size);
    run(tasks.into_iter().enumerate(), |(task, mut strips)| {
        let mut chunk = Chunk::new(shape, w, deltas.width());
        // A fresh page that is read before it is written faults twice, and the second time stops
        // every other thread.
        for (_, sums) in strips.iter_mut().flatten() {
            sums.fill(0.0);
        }
        TermColumns::<T>::with(spare + STRIP + panel, chunk_rows.min(count), |mut table| {
            let mut unreported = 0;
            for span in chunks(blocks[task / shares].clone(), chunk_rows) {
                deltas.fill(&mut chunk, rows, &RowSelection::Run(span.clone()));
                table.load(&chunk, spare);
                let mut done = |sums: usize| {
                    unreported += sums * span.len();
                    if unreported < REPORT_WORK {
                        return token.check();
                    }
                    token.advance(std::mem::take(&mut unreported))
                };
                for (product, strips) in products.iter().zip(&mut strips) {
                    if !strips.is_empty() {
                        product.add(&mut table, spare, strips, &mut done)?;
                    }
                }
            }
            token.advance(unreported)
        })
    })?;
    for (product, sums) in products.iter().zip(&mut sums) {
        add_up(sums, product.grid().size());
        // Smaller sums go back to the allocator whole, so that the next epoch finds them there.
        sums.shrink_to(REUSED_SUMS);
    }
    Ok(sums)
}

/// For each share of each block, its strips of every product.
fn share_out<'a>(
    products: &[Product],
    sums: &'a mut [Vec<f64>],
    blocks: usize,
    shares: usize,
) -> Vec<Vec<Strips<'a>>> {
    let mut tasks: Vec<Vec<Strips>> = Vec::new();
    tasks.resize_with(blocks * shares, || products.iter().map(|_| Vec::new()).collect());
    for (index, (product, sums)) in products.iter().zip(sums).enumerate() {
        let grid = product.grid();
        for (block, sums) in sums.chunks_mut(grid.size()).enumerate() {
            for (strip, sums) in sums.chunks_mut(STRIP * grid.narrow).enumerate() {
                let task = block * shares + (strip + index) % shares;
                tasks[task][index].push((strip * STRIP, sums));
            }
        }
    }
    tasks
}

/// The numbers that all blocks' sums may hold together: one weights² matrix, or 8 MB.
fn sum_budget(shape: &Shape) -> f64 {
    (shape.weight_count() as f64).powi(2).max(1e6)
}

/// The columns of a panel: 500 kB of them on processors with eight lanes, whose second-level cache
/// holds twice that, and half as many on the rest.
fn panel_width() -> usize {
    if lane_count() >= 8 { 240 } else { 120 }
}

/// The fewest shares to a block that give every thread as many tasks, or many small ones.
fn shares_per_block(blocks: usize) -> usize {
    let threads = rayon::current_num_threads();
    let is_even = |tasks: usize| tasks.is_multiple_of(threads) || tasks >= 8 * threads;
    (1..threads).find(|shares| is_even(blocks * shares)).unwrap_or(threads)
}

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
