//! Starting weights.

use std::fmt;
use std::str::FromStr;

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus as Rng;
use serde::{Deserialize, Serialize};

use super::shape::PlacedLayer;
use super::{Activation, Net, NetError, Shape};

/// How the first weights are drawn. A linear connection starts at 0 unless it is `Uniform`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Start {
    /// Spreads the units' active regions over the range of their inputs, as MATLAB's `initnw`.
    NguyenWidrow,
    /// Weights uniform on ±√(6 / (inputs + units)), and biases 0.
    Glorot,
    /// Every weight and bias uniform between two bounds.
    Uniform(f64, f64),
}

impl Start {
    /// The names to offer; aliases such as `xavier` are read too.
    pub const NAMES: &[&str] = &["nguyen-widrow", "glorot", "uniform"];

    /// Refuses bounds that are out of order or not finite.
    pub fn check(&self) -> Result<(), NetError> {
        match *self {
            Self::Uniform(low, high) if !(low <= high && (high - low).is_finite()) => {
                Err(NetError::Range(format!("{low},{high}")))
            }
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Start {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NguyenWidrow => f.pad("nguyen-widrow"),
            Self::Glorot => f.pad("glorot"),
            Self::Uniform(low, high) => f.pad(&format!("uniform:{low},{high}")),
        }
    }
}

impl FromStr for Start {
    type Err = NetError;

    fn from_str(text: &str) -> Result<Self, NetError> {
        let name = text.trim().to_lowercase();
        if let Some(range) = name.strip_prefix("uniform:") {
            let bounds: Vec<_> = range.split(',').map(|bound| bound.trim().parse()).collect();
            let [Ok(low), Ok(high)] = bounds[..] else { return Err(NetError::Range(range.into())) };
            let start = Self::Uniform(low, high);
            return start.check().map(|()| start);
        }
        match name.as_str() {
            "nguyen-widrow" | "nguyenwidrow" | "initnw" => Ok(Self::NguyenWidrow),
            "glorot" | "xavier" => Ok(Self::Glorot),
            "uniform" => Ok(Self::Uniform(-1.0, 1.0)),
            _ => Err(NetError::Unknown { what: "start", given: text.into(), known: Self::NAMES }),
        }
    }
}

impl Net {
    /// A net with random weights. `input_ranges` holds the lowest and highest value of each input.
    pub fn start(shape: Shape, start: Start, input_ranges: &[(f64, f64)], rng: &mut Rng) -> Net {
        assert_eq!(input_ranges.len(), shape.inputs(), "a range per input");
        let mut weights = vec![0.0; shape.weight_count()];
        let mut ranges = input_ranges.to_vec();
        for layout in shape.layouts() {
            for (index, unit) in weights[layout.weights()].chunks_mut(layout.features).enumerate() {
                match start {
                    Start::NguyenWidrow => nguyen_widrow(unit, index, layout, &ranges, rng),
                    Start::Glorot => {
                        let bound = (6.0 / (layout.inputs + layout.units) as f64).sqrt();
                        unit[..layout.inputs].fill_with(|| uniform(-bound, bound, rng));
                    }
                    Start::Uniform(low, high) => unit.fill_with(|| uniform(low, high, rng)),
                }
            }
            ranges = vec![output_range(layout.activation); layout.units];
        }
        Net { shape, weights }
    }
}

/// Starts unit `index` of a layer of S units, R of whose inputs vary.
///
/// For inputs and an active range of ±1, its weights have a random direction and the length
/// m = 0.7·S^(1/R), and the layer's biases run evenly from −m to m, each times the sign of its
/// unit's first weight. Both are then mapped to the true ranges.
fn nguyen_widrow(
    unit: &mut [f64],
    index: usize,
    layout: &PlacedLayer,
    ranges: &[(f64, f64)],
    rng: &mut Rng,
) {
    let varying: Vec<usize> = (0..layout.inputs).filter(|&j| ranges[j].1 > ranges[j].0).collect();
    let Some((centre, reach)) = active_range(layout.activation) else {
        return unit[..=layout.inputs].fill_with(|| uniform(-1.0, 1.0, rng));
    };
    if varying.is_empty() {
        unit[layout.inputs] = uniform(-1.0, 1.0, rng);
        return;
    }
    let direction: Vec<f64> = varying.iter().map(|_| uniform(-1.0, 1.0, rng)).collect();
    let norm = direction.iter().map(|w| w * w).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
    let length = reach * 0.7 * (layout.units as f64).powf(1.0 / varying.len() as f64);
    let place = match layout.units {
        1 => 0.0,
        units => 2.0 * index as f64 / (units - 1) as f64 - 1.0,
    };
    let mut bias = centre + length * place * direction[0].signum();
    for (&j, component) in varying.iter().zip(direction) {
        let weight = component / norm * length;
        let (low, high) = ranges[j];
        bias -= weight * (high + low) / (high - low);
        unit[j] = weight * 2.0 / (high - low);
    }
    unit[layout.inputs] = bias;
}

fn uniform(low: f64, high: f64, rng: &mut Rng) -> f64 {
    low + (high - low) * rng.random::<f64>()
}

/// The centre and half-width of the sums over which a unit's output bends, if there are such.
fn active_range(activation: Activation) -> Option<(f64, f64)> {
    match activation {
        Activation::Tansig | Activation::Gaussian => Some((0.0, 2.0)),
        Activation::Logsig => Some((0.0, 4.0)),
        Activation::SlopedLogsig(slope) => Some((0.0, 4.0 / slope)),
        Activation::Satlin => Some((0.5, 0.5)),
        Activation::Relu | Activation::Silu | Activation::Hardlim => Some((0.0, 1.0)),
        Activation::Purelin | Activation::Softmax => None,
    }
}

/// What the next layer should expect.
fn output_range(activation: Activation) -> (f64, f64) {
    match activation {
        Activation::Tansig | Activation::Purelin => (-1.0, 1.0),
        _ => (0.0, 1.0),
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::Activation::*;
    use super::*;
    use crate::math::net::LayerWeights;
    use crate::math::net::tests::{assert_close, layers};

    const RANGES: [(f64, f64); 3] = [(5.0, 5.0), (0.0, 10.0), (-3.0, -1.0)];

    fn started(start: Start) -> Vec<LayerWeights> {
        let spec = layers(&[(5, Logsig), (3, Tansig), (1, Tansig), (40, Purelin)]);
        let shape = Shape::new(3, spec, false).unwrap();
        Net::start(shape, start, &RANGES, &mut Rng::seed_from_u64(1)).layers()
    }

    fn largest(layer: &LayerWeights) -> f64 {
        layer.weights.iter().flatten().fold(0.0, |most, weight| weight.abs().max(most))
    }

    #[test]
    fn nguyen_widrow_spreads_the_units_over_their_inputs() {
        let layers = started(Start::NguyenWidrow);
        let expected: [(&[_], f64, &[f64]); 3] = [
            (&RANGES, 4.0 * 0.7 * 5f64.sqrt(), &[-1.0, -0.5, 0.0, 0.5, 1.0]),
            (&[(0.0, 1.0); 5], 2.0 * 0.7 * 3f64.powf(0.2), &[-1.0, 0.0, 1.0]),
            (&[(-1.0, 1.0); 3], 2.0 * 0.7, &[0.0]),
        ];
        for (layer, (ranges, length, places)) in layers.iter().zip(expected) {
            for ((row, bias), place) in layer.weights.iter().zip(&layer.biases).zip(places) {
                let inputs = || row.iter().zip(ranges);
                let square: f64 = inputs().map(|(w, (lo, hi))| (w * (hi - lo) / 2.0).powi(2)).sum();
                let middle: f64 = inputs().map(|(w, (lo, hi))| w * (hi + lo) / 2.0).sum();
                let sign = row.iter().find(|&&weight| weight != 0.0).unwrap().signum();
                assert_close(square.sqrt(), length, 1e-14);
                assert_close(middle + bias, length * place * sign, 1e-14);
            }
        }
        assert!(layers[0].weights.iter().all(|row| row[0] == 0.0), "the constant input");
        assert!((0.8..=1.0).contains(&largest(&layers[3])));
    }

    #[test]
    fn the_other_starts_fill_their_bounds() {
        let glorot = &started(Start::Glorot)[3];
        assert!((0.8..=1.0).contains(&(largest(glorot) / (6.0f64 / 41.0).sqrt())));
        assert_eq!(glorot.biases, [0.0; 40]);
        for layer in started(Start::Uniform(2.0, 3.0)) {
            let mut all = layer.weights.iter().flatten().chain(&layer.biases);
            assert!(all.all(|weight| (2.0..3.0).contains(weight)));
        }
    }

    #[test]
    fn starts_read_back_and_bad_ranges_are_refused() {
        for start in [Start::NguyenWidrow, Start::Glorot, Start::Uniform(-0.5, 0.25)] {
            assert_eq!(start.to_string().parse(), Ok(start));
        }
        for range in ["1", "2,1", "0,1,2", "nan,1", "0,inf", "-1e308,1e308"] {
            assert!(matches!(format!("uniform:{range}").parse::<Start>(), Err(NetError::Range(_))));
        }
    }
}
