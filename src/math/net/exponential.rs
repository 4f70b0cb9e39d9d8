//! exp, tanh and the logistic function of a whole register, good to a few units in the last place.
//!
//! Write x = k·ln 2 + r with k whole and |r| ≤ ½ ln 2. The (6, 6) Padé approximant gives
//!
//! ```text
//! exp x = 2ᵏ·(E + O) / (E − O)      E = 1 + 5r²/44 + r⁴/792 + r⁶/665280
//!                                   O = r/2 + r³/66 + r⁵/15840
//! ```
//!
//! to a relative 2e-19. It is half as long as a series, and since tanh and the logistic function
//! are themselves ratios in exp x, its division merges with the one that they need anyway.

use std::f64::consts::LOG2_E;

use pulp::Simd;

use super::lanes::Lanes;

/// ln 2 in two parts, the first so short that k times it is exact.
const LN_2: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];
/// Adding this rounds a number to a whole k, and leaves the exponent field of 2ᵏ in its low bits.
const ROUNDER: f64 = (3u64 << 51) as f64 + 1023.0;
/// Here k is −1023, whose exponent field spells 0: results skip the slow subnormal numbers.
const LOWEST: f64 = -709.0;
const HIGHEST: f64 = 709.0;

/// 2ᵏ, E and O.
#[inline(always)]
fn parts<S: Simd>(x: Lanes<S>) -> [Lanes<S>; 3] {
    let rounded = x.mul_add(LOG2_E, ROUNDER);
    let power = rounded.map(|lane| f64::from_bits(lane.to_bits() << 52));
    let k = rounded - ROUNDER;
    let r = k.mul_add(-LN_2[1], k.mul_add(-LN_2[0], x));
    let r2 = r * r;
    let even = r2.mul_add(1.0 / 665_280.0, 1.0 / 792.0).mul_add(r2, 5.0 / 44.0).mul_add(r2, 1.0);
    let odd = r2.mul_add(1.0 / 15_840.0, 1.0 / 66.0).mul_add(r2, 0.5) * r;
    [power, even, odd]
}

/// 0 below −709, and no greater than exp 709.
#[inline(always)]
pub fn exp<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    let [power, even, odd] = parts(x.clamp(LOWEST, HIGHEST));
    (odd / (even - odd)).mul_add(2.0, 1.0) * power
}

/// (exp 2x − 1) / (exp 2x + 1), arranged so that nothing cancels near 0.
#[inline(always)]
pub fn tanh<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    // Beyond ±20 the result rounds to ±1.
    let [power, even, odd] = parts((x + x).clamp(-40.0, 40.0));
    let less = power - 1.0;
    let more = power + 1.0;
    less.mul_add(even, more * odd) / more.mul_add(even, less * odd)
}

/// 1 / (1 + exp −x)
#[inline(always)]
pub fn logistic<S: Simd>(x: Lanes<S>) -> Lanes<S> {
    let [power, even, odd] = parts(x.clamp(LOWEST, 40.0));
    let numerator = power * (even + odd);
    numerator / (numerator + (even - odd))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::net::tests::on_every_instruction_set;

    fn all_three<S: Simd>(simd: S, x: f64) -> [f64; 3] {
        let x = Lanes::splat(simd, x);
        [exp(x), tanh(x), logistic(x)].map(|lanes| pulp::bytemuck::cast_slice(&[lanes.1])[0])
    }

    #[test]
    fn all_are_within_a_few_ulp_of_the_standard_library() {
        on_every_instruction_set!(|simd| {
            for scale in [1e-300, 1e-8, 1.0, 25.0, 700.0] {
                for x in (-4000..=4000).map(|step| scale * f64::from(step) / 4000.0) {
                    let expected = [x.exp(), x.tanh(), 1.0 / (1.0 + (-x).exp())];
                    let found = all_three(simd, x);
                    for ((found, expected), ulp) in found.iter().zip(expected).zip([2, 5, 5]) {
                        assert!(found.to_bits().abs_diff(expected.to_bits()) <= ulp, "at {x}");
                    }
                    assert!(found[1].abs() <= 1.0 && found[2] <= 1.0, "at {x}");
                }
            }
        });
    }

    #[test]
    fn extremes_saturate_and_nan_stays() {
        on_every_instruction_set!(|simd| {
            for far in [710.0, 1e300, f64::INFINITY] {
                assert_eq!(all_three(simd, -far), [0.0, -1.0, 0.0]);
                assert_eq!(all_three(simd, far)[1..], [1.0, 1.0]);
            }
            assert!(all_three(simd, f64::NAN).iter().all(|value| value.is_nan()));
        });
    }
}
