//! The two precisions in which dot products are taken. A register holds twice as many f32 as f64.

use pulp::Simd;
use pulp::bytemuck::{Pod, Zeroable, cast, cast_slice, cast_slice_mut};

use super::lanes::even_and_odd;

/// f32 or f64, with the few vector operations that the products need.
pub trait Float: Pod + Send + Sync {
    type Register<S: Simd>: Pod;

    fn rounded(value: f64) -> Self;
    fn registers<S: Simd>(numbers: &[Self]) -> &[Self::Register<S>];
    fn registers_mut<S: Simd>(numbers: &mut [Self]) -> &mut [Self::Register<S>];
    fn mul<S: Simd>(simd: S, factors: [Self::Register<S>; 2]) -> Self::Register<S>;
    fn mul_add<S: Simd>(
        simd: S,
        factors: [Self::Register<S>; 2],
        term: Self::Register<S>,
    ) -> Self::Register<S>;
    /// The sums of neighbouring words of 64 bits, each of which holds one f64 or two f32.
    fn add_neighbours<S: Simd>(simd: S, pair: [Self::Register<S>; 2]) -> Self::Register<S>;
    /// The sum of each word.
    fn widened<S: Simd>(simd: S, register: Self::Register<S>) -> S::f64s;

    #[inline(always)]
    fn lanes<S: Simd>() -> usize {
        size_of::<Self::Register<S>>() / size_of::<Self>()
    }
}

impl Float for f64 {
    type Register<S: Simd> = S::f64s;

    #[inline(always)]
    fn rounded(value: f64) -> f64 {
        value
    }

    #[inline(always)]
    fn registers<S: Simd>(numbers: &[f64]) -> &[S::f64s] {
        S::as_simd_f64s(numbers).0
    }

    #[inline(always)]
    fn registers_mut<S: Simd>(numbers: &mut [f64]) -> &mut [S::f64s] {
        S::as_mut_simd_f64s(numbers).0
    }

    #[inline(always)]
    fn mul<S: Simd>(simd: S, [a, b]: [S::f64s; 2]) -> S::f64s {
        simd.mul_f64s(a, b)
    }

    #[inline(always)]
    fn mul_add<S: Simd>(simd: S, [a, b]: [S::f64s; 2], term: S::f64s) -> S::f64s {
        simd.mul_add_e_f64s(a, b, term)
    }

    #[inline(always)]
    fn add_neighbours<S: Simd>(simd: S, pair: [S::f64s; 2]) -> S::f64s {
        let [even, odd] = even_and_odd(simd, pair);
        simd.add_f64s(even, odd)
    }

    #[inline(always)]
    fn widened<S: Simd>(_: S, register: S::f64s) -> S::f64s {
        register
    }
}

impl Float for f32 {
    type Register<S: Simd> = S::f32s;

    /// Tiny values become 0, as a product of four of them would be subnormal, and so very slow.
    #[inline(always)]
    fn rounded(value: f64) -> f32 {
        if value.abs() < 1e-9 { 0.0 } else { value as f32 }
    }

    #[inline(always)]
    fn registers<S: Simd>(numbers: &[f32]) -> &[S::f32s] {
        S::as_simd_f32s(numbers).0
    }

    #[inline(always)]
    fn registers_mut<S: Simd>(numbers: &mut [f32]) -> &mut [S::f32s] {
        S::as_mut_simd_f32s(numbers).0
    }

    #[inline(always)]
    fn mul<S: Simd>(simd: S, [a, b]: [S::f32s; 2]) -> S::f32s {
        simd.mul_f32s(a, b)
    }

    #[inline(always)]
    fn mul_add<S: Simd>(simd: S, [a, b]: [S::f32s; 2], term: S::f32s) -> S::f32s {
        simd.mul_add_e_f32s(a, b, term)
    }

    #[inline(always)]
    fn add_neighbours<S: Simd>(simd: S, [a, b]: [S::f32s; 2]) -> S::f32s {
        let [even, odd] = even_and_odd(simd, [cast(a), cast(b)]);
        simd.add_f32s(cast(even), cast(odd))
    }

    #[inline(always)]
    fn widened<S: Simd>(simd: S, register: S::f32s) -> S::f64s {
        let register = [register];
        let singles: &[f32] = cast_slice(&register);
        let mut halves = [S::f64s::zeroed(); 2];
        let doubles: &mut [f64] = cast_slice_mut(&mut halves);
        for lane in 0..S::F32_LANES {
            doubles[lane] = f64::from(singles[lane]);
        }
        f64::add_neighbours(simd, halves)
    }
}
