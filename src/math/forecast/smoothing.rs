//! Exponential smoothing of a series with no season. With e the error of one step,
//!
//! ```text
//! level ← level + φ·trend + α·e        trend ← φ·trend + α·β·e
//! ```
//!
//! Gardner and McKenzie, "Forecasting trends in time series", 1985.

use crate::math::stats::{least, line, mean};

/// Older rows than these have no bearing on the level or the trend.
const MOST_ROWS: usize = 1000;
const ALPHAS: [f64; 12] = [0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.85, 1.0];
const BETAS: [f64; 5] = [0.0, 0.03, 0.1, 0.25, 0.5];
const PHIS: [f64; 3] = [0.85, 0.93, 0.98];

#[derive(Clone, Copy)]
struct Smoother {
    alpha: f64,
    beta: f64,
    phi: f64,
    level: f64,
    trend: f64,
    squares: f64,
}

impl Smoother {
    /// Those at the end of the values, each with its sum of squared errors.
    fn through(mut all: Vec<Self>, values: &[f64]) -> Vec<Self> {
        for value in values {
            for smoother in &mut all {
                smoother.trend *= smoother.phi;
                let error = value - smoother.level - smoother.trend;
                smoother.level += smoother.trend + smoother.alpha * error;
                smoother.trend += smoother.alpha * smoother.beta * error;
                smoother.squares += error * error;
            }
        }
        all
    }

    fn forecast(mut self, steps: usize) -> impl Iterator<Item = f64> {
        (0..steps).map(move |_| {
            self.trend *= self.phi;
            self.level += self.trend;
            self.level
        })
    }
}

/// The smoothers' forecasts, weighted by their likelihood: steadier than the best one alone.
fn averaged(smoothers: Vec<Smoother>, values: &[f64], steps: usize) -> Vec<f64> {
    let smoothers = Smoother::through(smoothers, values);
    let best = smoothers[least(smoothers.iter().map(|smoother| smoother.squares))].squares;
    let mut sums = vec![0.0; steps];
    let mut total = 0.0;
    for smoother in smoothers {
        let ratio = (best + f64::MIN_POSITIVE) / (smoother.squares + f64::MIN_POSITIVE);
        let weight = ratio.powf(values.len() as f64 / 2.0);
        if weight > 1e-3 {
            total += weight;
            for (sum, y) in sums.iter_mut().zip(smoother.forecast(steps)) {
                *sum += weight * y;
            }
        }
    }
    sums.iter().map(|sum| sum / total).collect()
}

fn recent(values: &[f64]) -> &[f64] {
    &values[values.len().saturating_sub(MOST_ROWS)..]
}

/// A trend that flattens out.
pub fn damped_trend(values: &[f64], steps: usize) -> Vec<f64> {
    let values = recent(values);
    let mut smoothers = Vec::new();
    for alpha in ALPHAS {
        // A slow smoother needs a start from many rows, and a quick one from few.
        let rows = ((3.0 / alpha) as usize).max(8).min(values.len());
        let (start, trend) = line(&values[..rows]);
        for beta in BETAS {
            let level = start - trend;
            for phi in PHIS {
                smoothers.push(Smoother { alpha, beta, phi, level, trend, squares: 0.0 });
            }
        }
    }
    averaged(smoothers, values, steps)
}

/// A smoothed level, with half the slope of the whole series (Assimakopoulos and Nikolopoulos,
/// "The theta model", 2000, in the form of Hyndman and Billah, 2003).
pub fn theta(values: &[f64], steps: usize) -> Vec<f64> {
    let values = recent(values);
    let trend = line(values).1 / 2.0;
    let smoother = |alpha: f64| {
        let rows = ((1.0 / alpha) as usize).clamp(1, values.len());
        let level = mean(&values[..rows]) - trend * (rows + 1) as f64 / 2.0;
        Smoother { alpha, beta: 0.0, phi: 1.0, level, trend, squares: 0.0 }
    };
    averaged(ALPHAS.map(smoother).to_vec(), values, steps)
}

/// The last `period` values, over and over.
pub fn seasonal_naive(values: &[f64], period: usize, steps: usize) -> Vec<f64> {
    let period = if period <= values.len() { period } else { 1 };
    values[values.len() - period..].iter().copied().cycle().take(steps).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn theta_goes_on_at_half_the_slope_and_a_damped_trend_flattens() {
        let line: Vec<f64> = (0..50).map(|row| 2.0 * f64::from(row)).collect();
        let [first, second] = theta(&line, 2)[..] else { panic!("not two steps") };
        assert!((first - 99.0).abs() < 1e-6 && (second - 100.0).abs() < 1e-6);
        let path = damped_trend(&line, 3);
        assert!(98.0 < path[0] && path[2] - path[1] < path[1] - path[0]);
    }

    #[test]
    fn seasonal_naive_repeats_the_last_cycle() {
        assert_eq!(seasonal_naive(&[9.0, 1.0, 2.0], 2, 3), [1.0, 2.0, 1.0]);
        assert_eq!(seasonal_naive(&[9.0, 1.0, 2.0], 12, 2), [2.0, 2.0]);
    }
}
