//! The f32 arithmetic of a step. All of it must be inlined into the caller's `pulp` dispatch.
//!
//! Matrices are stored row by row, and a register holds neighbouring columns. No sum runs across a
//! register, so its width changes no bit.

use std::ops::{Deref, DerefMut};

use pulp::Simd;

/// Rows are as long as a multiple of this, which fills the widest register.
pub const COLUMN_STEP: usize = 16;
/// A product makes this many rows at a time.
pub const ROW_STEP: usize = 4;

/// Numbers that begin on a cache line, so that no register straddles two.
pub struct Aligned {
    numbers: Vec<f32>,
    start: usize,
}

impl Aligned {
    /// `count` zeros.
    pub fn zeros(count: usize) -> Self {
        let mut numbers = vec![0.0_f32; count + COLUMN_STEP];
        let start = numbers.as_ptr().align_offset(4 * COLUMN_STEP).min(COLUMN_STEP);
        numbers.truncate(start + count);
        Self { numbers, start }
    }
}

impl Deref for Aligned {
    type Target = [f32];

    #[inline(always)]
    fn deref(&self) -> &[f32] {
        &self.numbers[self.start..]
    }
}

impl DerefMut for Aligned {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.numbers[self.start..]
    }
}

/// `out = a·b`, or with `TRANSPOSED` `out = aᵀ·b`. The rows of `a` are `stride` apart, and those of
/// `b` and `out` are `width` long.
#[inline(always)]
pub fn multiply<S: Simd, const TRANSPOSED: bool>(
    simd: S,
    a: &[f32],
    stride: usize,
    b: &[f32],
    out: &mut [f32],
    width: usize,
) {
    let width = width / S::F32_LANES;
    let product = Product::<S, TRANSPOSED> { simd, a, stride, b: S::as_simd_f32s(b).0, width };
    let out = S::as_mut_simd_f32s(out).0;
    for (band, out) in out.chunks_exact_mut(ROW_STEP * width).enumerate() {
        let mut column = 0;
        // A tile's sums and its operands must fit in the registers.
        while S::REGISTER_COUNT >= 32 && column + 4 <= width {
            column += product.tile::<4>(band * ROW_STEP, column, out);
        }
        while column + 2 <= width {
            column += product.tile::<2>(band * ROW_STEP, column, out);
        }
        if column < width {
            product.tile::<1>(band * ROW_STEP, column, out);
        }
    }
}

struct Product<'a, S: Simd, const TRANSPOSED: bool> {
    simd: S,
    a: &'a [f32],
    stride: usize,
    b: &'a [S::f32s],
    /// In registers.
    width: usize,
}

impl<S: Simd, const TRANSPOSED: bool> Product<'_, S, TRANSPOSED> {
    /// Makes `W` registers of each row of a band, and gives `W`.
    #[inline(always)]
    fn tile<const W: usize>(&self, row: usize, column: usize, band: &mut [S::f32s]) -> usize {
        let Self { simd, a, stride, b, width } = *self;
        let depth = b.len() / width;
        let mut rows = [&a[..0]; ROW_STEP];
        if !TRANSPOSED {
            for (i, slice) in rows.iter_mut().enumerate() {
                *slice = &a[(row + i) * stride..][..depth];
            }
        }
        let mut sums = [[simd.splat_f32s(0.0); W]; ROW_STEP];
        for k in 0..depth {
            let right = &b[k * width + column..][..W];
            let across = if TRANSPOSED { &a[k * stride + row..][..ROW_STEP] } else { &[] };
            for i in 0..ROW_STEP {
                let left = simd.splat_f32s(if TRANSPOSED { across[i] } else { rows[i][k] });
                for j in 0..W {
                    sums[i][j] = simd.mul_add_e_f32s(left, right[j], sums[i][j]);
                }
            }
        }
        for (i, sums) in sums.iter().enumerate() {
            band[i * width + column..][..W].copy_from_slice(sums);
        }
        W
    }
}

/// Writes the columns of `matrix`, whose rows are `width` long, as rows that are `stride` apart.
#[inline(always)]
pub fn transpose(matrix: &[f32], width: usize, out: &mut [f32], stride: usize) {
    for (band, rows) in matrix.chunks_exact(ROW_STEP * width).enumerate() {
        let [a, b, c, d] = [0, 1, 2, 3].map(|i| &rows[i * width..][..width]);
        for (column, out) in (0..width).zip(out.chunks_exact_mut(stride)) {
            let four = [a[column], b[column], c[column], d[column]];
            out[band * ROW_STEP..][..ROW_STEP].copy_from_slice(&four);
        }
    }
}

/// Turns each sum n into n / (1 + exp −n), and gives its slope.
#[inline(always)]
pub fn silu(sums: &mut [f32], slopes: &mut [f32]) {
    for (sum, slope) in sums.iter_mut().zip(slopes) {
        let gate = logistic(*sum);
        *sum *= gate;
        *slope = gate + *sum * (1.0 - gate);
    }
}

/// By exp x = 2ᵏ·(E + O)/(E − O), the (3, 3) Padé approximant after taking out k·ln 2.
#[inline(always)]
fn logistic(x: f32) -> f32 {
    /// Adding this rounds to a whole k, and leaves the exponent field of 2ᵏ in the low bits.
    const ROUNDER: f32 = (3 << 22) as f32 + 127.0;
    // The bound keeps products of gates clear of the slow subnormal numbers.
    let x = x.clamp(-18.0, 18.0);
    let rounded = x * std::f32::consts::LOG2_E + ROUNDER;
    let r = x - (rounded - ROUNDER) * std::f32::consts::LN_2;
    let even = r * r * 0.1 + 1.0;
    let odd = (r * r * (1.0 / 120.0) + 0.5) * r;
    let numerator = f32::from_bits(rounded.to_bits() << 23) * (even + odd);
    numerator / (numerator + (even - odd))
}

/// Numbers that Adam moves (Kingma and Ba, 2015), with their gradient and its two running means.
pub struct Parameters {
    pub values: Aligned,
    pub gradient: Aligned,
    mean: Aligned,
    square: Aligned,
}

impl Parameters {
    const MEAN_DECAY: f32 = 0.9;
    const SQUARE_DECAY: f32 = 0.95;

    /// `count` values of 0, with no history.
    pub fn zeros(count: usize) -> Self {
        let [values, gradient, mean, square] = [count; 4].map(Aligned::zeros);
        Self { values, gradient, mean, square }
    }

    /// What a rate is multiplied by at this step, from 1, since the means start at 0.
    pub fn correction(step: usize) -> f32 {
        let reached = |decay: f32| 1.0 - decay.powi(step.min(1000) as i32);
        reached(Self::SQUARE_DECAY).sqrt() / reached(Self::MEAN_DECAY)
    }

    /// Shrinks the values by the share `decay`, and moves each by about `rate`.
    #[inline(always)]
    pub fn update(&mut self, rate: f32, decay: f32) {
        let means = self.mean.iter_mut().zip(self.square.iter_mut());
        for ((value, &g), (mean, square)) in self.values.iter_mut().zip(&*self.gradient).zip(means)
        {
            // The tiny terms keep the means of an idle weight from becoming subnormal.
            *mean = Self::MEAN_DECAY * *mean + ((1.0 - Self::MEAN_DECAY) * g + 1e-24);
            let size = g.abs() + 1e-9;
            *square = Self::SQUARE_DECAY * *square + (1.0 - Self::SQUARE_DECAY) * size * size;
            *value = *value * (1.0 - decay) - rate * *mean / square.sqrt();
        }
    }
}
