//! The two matrix products that every pass is made of.
//!
//! A matrix here is a run of columns of `height` numbers, one per row of data, and a register holds
//! neighbouring rows of one column. A general matrix library would first copy these thin matrices
//! into a layout of its own, which costs about as much as multiplying them. These kernels work in
//! place, on tiles as large as the registers can hold.

use pulp::Simd;
use pulp::bytemuck::Zeroable;

use super::float::Float;
use super::lanes::{Lanes, registers, registers_mut};

/// Weights with a row of `stride` numbers per unit.
#[derive(Clone, Copy)]
pub struct Weights<'a> {
    pub values: &'a [f64],
    pub stride: usize,
}

/// Forward: `out[i] = Σₐ weights[i, a]·columns[a]`. With `BACK`:
/// `out[a] = Σᵢ weights[i, a]·columns[i]`.
#[inline(always)]
pub fn combine<S: Simd, const BACK: bool>(
    simd: S,
    weights: Weights,
    columns: &[f64],
    out: &mut [f64],
    height: usize,
) {
    let columns = registers::<S>(columns);
    let out = registers_mut::<S>(out);
    let height = height / S::F64_LANES;
    let sources = columns.len() / height;
    let results = out.len() / height;
    let job = Combination::<S, BACK> { simd, weights, columns, sources, height };
    let tiled = height - height % 3;
    for row in (0..tiled).step_by(3) {
        job.band::<3>(row, results, out);
    }
    for row in tiled..height {
        job.band::<1>(row, results, out);
    }
}

struct Combination<'a, S: Simd, const BACK: bool> {
    simd: S,
    weights: Weights<'a>,
    columns: &'a [S::f64s],
    sources: usize,
    height: usize,
}

impl<S: Simd, const BACK: bool> Combination<'_, S, BACK> {
    /// `H` registers of every result, from `row` down.
    #[inline(always)]
    fn band<const H: usize>(&self, row: usize, results: usize, out: &mut [S::f64s]) {
        for tile in 0..results / 4 {
            self.tile::<H, 4>(row, 4 * tile, out);
        }
        if results % 4 >= 2 {
            self.tile::<H, 2>(row, results - results % 4, out);
        }
        if results % 2 == 1 {
            self.tile::<H, 1>(row, results - 1, out);
        }
    }

    /// `H` registers of `W` results, from `first` on.
    #[inline(always)]
    fn tile<const H: usize, const W: usize>(&self, row: usize, first: usize, out: &mut [S::f64s]) {
        let Self { simd, weights: Weights { values, stride }, columns, sources, height } = *self;
        let units: [&[f64]; W] =
            if BACK { [&[]; W] } else { slices(sources, |i| &values[(first + i) * stride..]) };
        let mut sums = [[Lanes::splat(simd, 0.0); H]; W];
        for source in 0..sources {
            let column = &columns[source * height + row..][..H];
            let across = if BACK { &values[source * stride + first..][..W] } else { &[] };
            for i in 0..W {
                let weight = if BACK { across[i] } else { units[i][source] };
                for h in 0..H {
                    sums[i][h] = Lanes(simd, column[h]).mul_add(weight, sums[i][h]);
                }
            }
        }
        for (i, sums) in sums.iter().enumerate() {
            for (out, sum) in out[(first + i) * height + row..][..H].iter_mut().zip(sums) {
                *out = sum.1;
            }
        }
    }
}

/// `N` slices whose length the compiler can see, which spares the loops over them all bounds
/// checks.
#[inline(always)]
fn slices<'a, T, const N: usize>(length: usize, from: impl Fn(usize) -> &'a [T]) -> [&'a [T]; N] {
    let mut slices = [&[][..]; N];
    for (i, slice) in slices.iter_mut().enumerate() {
        *slice = &from(i)[..length];
    }
    slices
}

/// `out = out·factors`, element by element.
#[inline(always)]
pub fn multiply<S: Simd>(simd: S, out: &mut [f64], factors: &[f64]) {
    for (out, &factor) in registers_mut::<S>(out).iter_mut().zip(registers::<S>(factors)) {
        *out = simd.mul_f64s(*out, factor);
    }
}

/// The columns of a strip stay in the first-level cache while the other matrix streams past them.
pub const STRIP: usize = 8;

/// The layout of the dot products of `wide` columns with `narrow` ones: strip by strip of the wide
/// side, and within a strip, [`STRIP`] numbers for each narrow column.
#[derive(Clone, Copy)]
pub struct ProductGrid {
    pub wide: usize,
    pub narrow: usize,
}

impl ProductGrid {
    /// The numbers that it holds, with the last strip's padding.
    pub fn size(&self) -> usize {
        self.wide.next_multiple_of(STRIP) * self.narrow
    }

    /// Where the dot product of two columns is.
    #[inline]
    pub fn index(&self, wide: usize, narrow: usize) -> usize {
        (wide / STRIP * self.narrow + narrow) * STRIP + wide % STRIP
    }
}

/// Adds the dot product of every `wide` column with every `narrow` one to a [`ProductGrid`] of sums.
#[inline(always)]
pub fn add_dots<S: Simd, T: Float>(
    simd: S,
    wide: &[T],
    narrow: &[T],
    sums: &mut [f64],
    height: usize,
) {
    let wide = T::registers::<S>(wide);
    let narrow = T::registers::<S>(narrow);
    let height = height / T::lanes::<S>();
    // A tile of W × 3 sums and its four operands must fit in the registers.
    if S::REGISTER_COUNT >= 32 {
        add_tiles::<S, T, STRIP>(simd, wide, narrow, sums, height);
    } else {
        add_tiles::<S, T, { STRIP / 2 }>(simd, wide, narrow, sums, height);
    }
}

#[inline(always)]
fn add_tiles<S: Simd, T: Float, const W: usize>(
    simd: S,
    wide: &[T::Register<S>],
    narrow: &[T::Register<S>],
    sums: &mut [f64],
    height: usize,
) {
    let grid = ProductGrid { wide: wide.len() / height, narrow: narrow.len() / height };
    for strip_start in (0..grid.wide).step_by(STRIP) {
        // A short strip repeats its last column, into sums that nobody reads.
        let strip: [_; STRIP] =
            slices(height, |i| &wide[(strip_start + i).min(grid.wide - 1) * height..]);
        let parts = (grid.wide - strip_start).min(STRIP).div_ceil(W);
        for next in (0..grid.narrow).step_by(3) {
            let narrow = &narrow[next * height..];
            // A later part of the strip finds these narrow columns in the first-level cache.
            for part in 0..parts {
                let columns: [_; W] = slices(height, |i| strip[part * W + i]);
                let sums = &mut sums[grid.index(strip_start + part * W, next)..];
                match grid.narrow - next {
                    1 => add_tile::<S, T, W, 1>(simd, columns, narrow, sums, height),
                    2 => add_tile::<S, T, W, 2>(simd, columns, narrow, sums, height),
                    _ => add_tile::<S, T, W, 3>(simd, columns, narrow, sums, height),
                }
            }
        }
    }
}

#[inline(always)]
fn add_tile<S: Simd, T: Float, const W: usize, const N: usize>(
    simd: S,
    strip: [&[T::Register<S>]; W],
    narrow: &[T::Register<S>],
    sums: &mut [f64],
    height: usize,
) {
    let narrow: [_; N] = slices(height, |j| &narrow[j * height..]);
    let mut dots = [[Zeroable::zeroed(); W]; N];
    for row in 0..height {
        for i in 0..W {
            let wide = strip[i][row];
            for j in 0..N {
                dots[j][i] = T::mul_add(simd, [wide, narrow[j][row]], dots[j][i]);
            }
        }
    }
    for (j, dots) in dots.into_iter().enumerate() {
        let sums = registers_mut::<S>(&mut sums[j * STRIP..][..W]);
        for (sum, total) in sums.iter_mut().zip(totals::<S, T, W>(simd, dots)) {
            *sum = simd.add_f64s(*sum, T::widened(simd, total));
        }
    }
}

/// Sums each register's words of 64 bits, and packs the `W` totals into the first registers.
/// Folding them together takes a third of the instructions that summing each alone would.
#[inline(always)]
fn totals<S: Simd, T: Float, const W: usize>(
    simd: S,
    mut dots: [T::Register<S>; W],
) -> [T::Register<S>; W] {
    for _ in 0..S::F64_LANES.ilog2() {
        for i in 0..W / 2 {
            dots[i] = T::add_neighbours(simd, [dots[2 * i], dots[2 * i + 1]]);
        }
    }
    dots
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::net::tests::on_every_instruction_set;

    /// Small whole numbers, whose sums are exact in any order.
    fn numbers(count: usize, salt: usize) -> Vec<f64> {
        (0..count).map(|i| ((i + salt).pow(2) % 23) as f64 - 11.0).collect()
    }

    fn sizes() -> impl Iterator<Item = (usize, usize, usize)> {
        (1..=19).flat_map(|many| (1..=7).map(move |few| (many, few, 16 * (1 + (many + few) % 5))))
    }

    #[test]
    fn combinations_match_plain_loops_at_every_edge() {
        for (many, few, height) in sizes() {
            let values = numbers(400, 1);
            let columns = numbers(few * height, 2);
            let weights = Weights { values: &values, stride: 20 };
            let plain = |weight: &dyn Fn(usize, usize) -> f64| -> Vec<f64> {
                let term = |at, a| weight(at / height, a) * columns[a * height + at % height];
                (0..many * height).map(|at| (0..few).map(|a| term(at, a)).sum()).collect()
            };
            on_every_instruction_set!(|simd| {
                let mut out = vec![f64::NAN; many * height];
                combine::<_, false>(simd, weights, &columns, &mut out, height);
                assert_eq!(out, plain(&|i, a| values[i * 20 + a]));
                combine::<_, true>(simd, weights, &columns, &mut out, height);
                assert_eq!(out, plain(&|a, i| values[i * 20 + a]));
            });
        }
    }

    #[test]
    fn dot_products_match_plain_loops_at_every_edge() {
        for (many, few, height) in sizes() {
            let wide = numbers(many * height, 3);
            let narrow = numbers(few * height, 4);
            let grid = ProductGrid { wide: many, narrow: few };
            let single = |numbers: &[f64]| numbers.iter().map(|&x| x as f32).collect::<Vec<_>>();
            on_every_instruction_set!(|simd| {
                let mut sums = vec![0.5; grid.size()];
                add_dots(simd, &wide, &narrow, &mut sums, height);
                add_dots(simd, &single(&wide), &single(&narrow), &mut sums, height);
                for (i, a) in wide.chunks(height).enumerate() {
                    for (j, b) in narrow.chunks(height).enumerate() {
                        let dot: f64 = a.iter().zip(b).map(|(a, b)| a * b).sum();
                        assert_eq!(sums[grid.index(i, j)], 0.5 + 2.0 * dot);
                    }
                }
            });
        }
    }
}
