//! How far off a forecast may be, by how far ahead it looks.

use serde::{Deserialize, Serialize};

use crate::math::stats::least;

/// The errors come from the same origins that settled the blend, which flatters it.
const WIDENING: f64 = 1.1;

/// The error `h` steps ahead is `first`·h^`growth` times a Student's t.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spread {
    pub first: f64,
    pub growth: f64,
    /// The degrees of freedom.
    pub freedom: f64,
}

impl Spread {
    /// From each origin's errors, step by step, oldest origin first. The newest weigh most, as a
    /// series' noise drifts. Origins share rows, so evidence is counted by the `rows` forecast.
    pub fn of(errors: &[Vec<f64>], rows: usize, horizon: usize) -> Self {
        let mut all = Vec::new();
        for (origin, errors) in errors.iter().enumerate() {
            let weight = (origin + 1) as f64;
            all.extend((1u32..).zip(errors).map(|(step, error)| (weight, f64::from(step), error)));
        }
        if all.is_empty() {
            // A random walk's.
            return Self { first: 1.25, growth: 0.5, freedom: 2.0 };
        }
        let total: f64 = all.iter().map(|(weight, ..)| weight).sum();
        let first = |growth: f64| {
            let squares =
                all.iter().map(|(w, step, error)| w * (*error / step.powf(growth)).powi(2));
            (squares.sum::<f64>() / total).sqrt()
        };
        let mean_log = all.iter().map(|(weight, step, _)| weight * step.ln()).sum::<f64>() / total;
        // The likelihood, with a slight pull towards a random walk's growth.
        let cost = |growth: f64| {
            first(growth).ln() + growth * mean_log + 2.0 * (growth - 0.5).powi(2) / rows as f64
        };
        let growth = least((0..=20).map(|part| cost(f64::from(part) / 20.0))) as f64 / 20.0;
        let overlap = 1.0 + (horizon as f64 - 1.0) * growth.min(0.5);
        let freedom = (rows as f64 / overlap).max(2.0);
        Self { first: WIDENING * first(growth), growth, freedom }
    }

    /// For errors that do not grow, of this root mean square on so many rows.
    pub fn level(rms: f64, rows: usize) -> Self {
        // Neighbouring errors of a free run are much alike.
        Self { first: rms, growth: 0.0, freedom: (rows as f64 / 10.0).max(2.0) }
    }

    /// Whether a stored one's numbers are within their ranges.
    pub fn is_sound(&self) -> bool {
        (0.0..f64::INFINITY).contains(&self.first)
            && (0.0..=1.0).contains(&self.growth)
            && self.freedom >= 2.0
    }

    /// The root mean square of the errors that were met, so many steps ahead.
    pub fn deviation(&self, step: usize) -> f64 {
        self.first / WIDENING * (step as f64).powf(self.growth)
    }

    /// Half the width of the interval that holds `level` of the errors, for each step ahead.
    pub fn half_widths(self, level: f64) -> impl Iterator<Item = f64> {
        let first = self.first * student_quantile(level, self.freedom);
        (1u32..).map(move |step| first * f64::from(step).powf(self.growth))
    }
}

/// The t within ±which Student's distribution has this probability. With t = √ν·tan θ, the density
/// of θ is proportional to cos^(ν−1) θ, which is summed directly.
fn student_quantile(level: f64, freedom: f64) -> f64 {
    const STEPS: usize = 2000;
    let freedom = freedom.min(1000.0);
    let width = std::f64::consts::FRAC_PI_2 / STEPS as f64;
    let density = |step: usize| ((step as f64 + 0.5) * width).cos().powf(freedom - 1.0);
    let mut left = level * (0..STEPS).map(density).sum::<f64>();
    let mut step = 0;
    while step + 1 < STEPS && density(step) < left {
        left -= density(step);
        step += 1;
    }
    freedom.sqrt() * ((step as f64 + (left / density(step)).min(0.999)) * width).tan()
}

#[cfg(test)]
mod tests {
    use super::student_quantile;

    #[test]
    fn quantiles_match_the_tables() {
        for (level, freedom, t) in [(0.9, 2.0, 2.920), (0.95, 10.0, 2.228), (0.9, 1000.0, 1.646)] {
            assert!((student_quantile(level, freedom) - t).abs() < 0.002);
        }
    }
}
