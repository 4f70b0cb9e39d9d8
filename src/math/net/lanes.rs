//! A vector register of numbers, with ordinary arithmetic, on instructions chosen at run time.
//!
//! Code gets those instructions only if it is inlined into [`vectorised`], which is why every
//! function and closure that touches [`Lanes`] is `#[inline(always)]`.

use std::ops::{Add, Div, Mul, Sub};
use std::sync::LazyLock;

use pulp::bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Arch, Simd};

/// Compiles the body once for each instruction set, and runs the best that the processor has.
macro_rules! vectorised {
    (|$simd:ident| $body:expr) => {
        match $crate::math::net::lanes::instruction_set() {
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V4($simd) => $crate::math::net::lanes::vectorised!($simd, $body),
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V3($simd) => $crate::math::net::lanes::vectorised!($simd, $body),
            #[cfg(target_arch = "aarch64")]
            pulp::Arch::Neon($simd) => $crate::math::net::lanes::vectorised!($simd, $body),
            _ => {
                let $simd = pulp::Scalar;
                $body
            }
        }
    };
    ($simd:ident, $body:expr) => {
        $crate::math::net::lanes::enable(
            $simd,
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use vectorised;

/// The best that the processor has. `NNTOP_SIMD=avx2` holds it to AVX2, to measure that path or to
/// get the bits of a machine that has no more.
pub fn instruction_set() -> Arch {
    static CHOSEN: LazyLock<Arch> = LazyLock::new(|| {
        #[cfg(target_arch = "x86_64")]
        if std::env::var_os("NNTOP_SIMD").is_some_and(|name| name == "avx2")
            && let Some(simd) = pulp::x86::V3::try_new()
        {
            return Arch::V3(simd);
        }
        Arch::new()
    });
    *CHOSEN
}

/// Runs `body` with the instructions of `simd`. The bound matters: a closure that is not declared
/// `FnOnce` is called through a shim, which is not always inlined, and then every instruction
/// becomes a function call.
#[inline(always)]
pub fn enable<S: Simd, T>(simd: S, body: impl FnOnce() -> T) -> T {
    simd.vectorize(body)
}

/// How many numbers a register holds on this processor.
pub fn lane_count() -> usize {
    fn of<S: Simd>(_: S) -> usize {
        S::F64_LANES
    }
    vectorised!(|simd| of(simd))
}

/// Numbers as whole registers.
#[inline(always)]
pub fn registers<S: Simd>(numbers: &[f64]) -> &[S::f64s] {
    S::as_simd_f64s(numbers).0
}

/// As [`registers`], to write to.
#[inline(always)]
pub fn registers_mut<S: Simd>(numbers: &mut [f64]) -> &mut [S::f64s] {
    S::as_mut_simd_f64s(numbers).0
}

/// A register of f64, with the proof that the processor has its instructions.
#[derive(Clone, Copy)]
pub struct Lanes<S: Simd>(pub S, pub S::f64s);

impl<S: Simd> Lanes<S> {
    /// The same value in every lane.
    #[inline(always)]
    pub fn splat(simd: S, value: f64) -> Self {
        Lanes(simd, simd.splat_f64s(value))
    }

    /// self·factor + term, in one instruction where there is one.
    #[inline(always)]
    pub fn mul_add(self, factor: impl Operand<S>, term: impl Operand<S>) -> Self {
        let simd = self.0;
        Lanes(simd, simd.mul_add_e_f64s(self.1, factor.register(simd), term.register(simd)))
    }

    /// `yes` in the lanes where self < bound, and `no` in the others and wherever there is NaN.
    #[inline(always)]
    pub fn if_below(
        self,
        bound: impl Operand<S>,
        yes: impl Operand<S>,
        no: impl Operand<S>,
    ) -> Self {
        let simd = self.0;
        let is_below = simd.less_than_f64s(self.1, bound.register(simd));
        Lanes(simd, simd.select_f64s(is_below, yes.register(simd), no.register(simd)))
    }

    /// NaN stays NaN, which the processors' own minimum and maximum do not agree on.
    #[inline(always)]
    pub fn clamp(self, low: f64, high: f64) -> Self {
        let raised = self.if_below(low, low, self);
        Self::splat(self.0, high).if_below(raised, high, raised)
    }

    /// The total of the lanes.
    #[inline(always)]
    pub fn sum(self) -> f64 {
        self.0.reduce_sum_f64s(self.1)
    }

    /// Applies a scalar function to each lane.
    #[inline(always)]
    pub fn map(self, function: impl Fn(f64) -> f64) -> Self {
        let mut register = [self.1];
        for lane in cast_slice_mut(&mut register) {
            *lane = function(*lane);
        }
        Lanes(self.0, register[0])
    }
}

/// The even lanes of both registers, in order, and then the odd ones.
///
/// The compiler finds these shuffles in the plain loop only at times, and otherwise goes through
/// memory, which costs a third of a product's time.
#[inline(always)]
pub fn even_and_odd<S: Simd>(simd: S, pair: [S::f64s; 2]) -> [S::f64s; 2] {
    #[cfg(target_arch = "x86_64")]
    {
        use pulp::bytemuck::cast;
        let any: &dyn std::any::Any = &simd;
        let [a, b] = pair;
        if let Some(pulp::x86::V4 { avx512f, .. }) = any.downcast_ref() {
            let even = cast([0_i64, 2, 4, 6, 8, 10, 12, 14]);
            let odd = cast([1_i64, 3, 5, 7, 9, 11, 13, 15]);
            return [
                cast(avx512f._mm512_permutex2var_pd(cast(a), even, cast(b))),
                cast(avx512f._mm512_permutex2var_pd(cast(a), odd, cast(b))),
            ];
        }
        if let Some(pulp::x86::V3 { avx, avx2, .. }) = any.downcast_ref() {
            const SWAP_MIDDLE: i32 = 0b11_01_10_00;
            let even = avx._mm256_unpacklo_pd(cast(a), cast(b));
            let odd = avx._mm256_unpackhi_pd(cast(a), cast(b));
            return [
                cast(avx2._mm256_permute4x64_pd::<SWAP_MIDDLE>(even)),
                cast(avx2._mm256_permute4x64_pd::<SWAP_MIDDLE>(odd)),
            ];
        }
    }
    let both: &[f64] = cast_slice(&pair);
    let mut parted = [simd.splat_f64s(0.0); 2];
    let lanes: &mut [f64] = cast_slice_mut(&mut parted);
    for lane in 0..S::F64_LANES {
        lanes[lane] = both[2 * lane];
        lanes[S::F64_LANES + lane] = both[2 * lane + 1];
    }
    parted
}

/// Lanes, or one number that stands for all of them.
pub trait Operand<S: Simd>: Copy {
    fn register(self, simd: S) -> S::f64s;
}

impl<S: Simd> Operand<S> for Lanes<S> {
    #[inline(always)]
    fn register(self, _: S) -> S::f64s {
        self.1
    }
}

impl<S: Simd> Operand<S> for f64 {
    #[inline(always)]
    fn register(self, simd: S) -> S::f64s {
        simd.splat_f64s(self)
    }
}

macro_rules! operator {
    ($operator:ident, $method:ident, $instruction:ident) => {
        impl<S: Simd, T: Operand<S>> $operator<T> for Lanes<S> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                Lanes(self.0, self.0.$instruction(self.1, other.register(self.0)))
            }
        }
    };
}
operator!(Add, add, add_f64s);
operator!(Sub, sub, sub_f64s);
operator!(Mul, mul, mul_f64s);
operator!(Div, div, div_f64s);
