//! A table from a formula in `x`.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::cancel::CancelToken;
use crate::data::error::quoted;
use crate::data::table::Column;
use crate::data::{DataError, Expression, Table, limits};

const MOST_NOISE: f64 = 1e100;

/// Normal noise. Its seed comes from the formula and the grid, so that test rows get their own.
#[derive(Clone, Copy, Default)]
pub struct Noise {
    pub deviation: f64,
    pub seed: u64,
}

impl Noise {
    /// The words for a table with this noise, from those for one without.
    pub fn added_to(self, words: String) -> String {
        if self.deviation == 0.0 {
            words
        } else {
            format!("{words}, with noise of {}", self.deviation)
        }
    }

    fn disturb(self, values: &mut [f64]) {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        for value in values.iter_mut().filter(|_| self.deviation > 0.0) {
            *value += self.deviation * rng.sample::<f64, _>(StandardNormal);
        }
    }
}

/// The columns `x` and `y`, from `from` to `to` inclusive.
pub fn table(
    formula: &str,
    from: f64,
    to: f64,
    step: f64,
    noise: Noise,
    token: &CancelToken,
) -> Result<Table, DataError> {
    let place = format!("the formula {}", quoted(formula));
    let term = Expression::parse(formula, &["x".into()])?;
    let xs = grid(&place, from, to, step)?;
    if !(0.0..=MOST_NOISE).contains(&noise.deviation) {
        let problem = format!("a noise of {:?} is no standard deviation", noise.deviation);
        return Err(DataError::content(&place, problem, "give a `noise` from 0 to 1e100"));
    }
    token.begin(xs.len());
    let value = |&x: &f64| {
        token.advance(1)?;
        let problem = || format!("it has no finite value at x = {x}");
        let undefined = || DataError::content(&place, problem(), "change `from`, `to` or `step`");
        Some(term.at(&[x])).filter(|y| y.is_finite()).ok_or_else(undefined)
    };
    let mut ys = xs.iter().map(value).collect::<Result<Vec<_>, _>>()?;
    noise.disturb(&mut ys);
    let mut table = Table {
        name: place,
        lines: (1..=xs.len() as u32).collect(),
        columns: vec![Column::of_numbers("x".into(), xs), Column::of_numbers("y".into(), ys)],
        ..Table::default()
    };
    table.reading.has_header = true;
    table.add_fact(
        "format",
        noise.added_to(format!("{}, for x from {from} to {to} in steps of {step}", table.name)),
    );
    Ok(table)
}

/// The values of x, rounded to the decimals of `from` and `step`: 0.6, not 0.6000000000000001.
fn grid(place: &str, from: f64, to: f64, step: f64) -> Result<Vec<f64>, DataError> {
    if !(from.is_finite() && from <= to && step > 0.0 && step.is_finite()) {
        let problem = format!("x cannot run from {from:?} to {to:?} in steps of {step:?}");
        return Err(DataError::content(
            place,
            problem,
            "give `from` below `to`, and a step above 0",
        ));
    }
    let points = (((to - from) / step + 1e-9) as usize).saturating_add(1);
    limits::FORMULA_POINTS.check(points, || place.into())?;
    let decimals = |value: f64| value.to_string().split_once('.').map_or(0, |(_, tail)| tail.len());
    let unit = 10f64.powi(decimals(from).max(decimals(step)) as i32);
    let is_exact = from.abs().max(to.abs()) * unit < 1e14;
    let clean = |x: f64| if is_exact { (x * unit).round() / unit + 0.0 } else { x };
    Ok((0..points).map(|k| clean(from + k as f64 * step)).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_grid_is_clean_and_reaches_its_end() {
        let xs = grid("", -2.0, 2.0, 0.2).unwrap();
        assert_eq!((xs.len(), xs[13], xs[10].to_bits(), xs[20]), (21, 0.6, 0, 2.0));
        assert_eq!(grid("", 0.0, 0.3, 0.1).unwrap(), [0.0, 0.1, 0.2, 0.3]);
    }

    #[test]
    fn noise_has_its_deviation_and_is_the_same_at_every_reading() {
        let read = |deviation| {
            let noise = Noise { deviation, seed: 7 };
            let table = table("3", 0.0, 1999.0, 1.0, noise, &CancelToken::default());
            table.map(|table| table.columns[1].numbers.clone())
        };
        let ys = read(0.5).unwrap();
        let variance = ys.iter().map(|y| (y - 3.0).powi(2)).sum::<f64>() / 2000.0;
        assert!((variance.sqrt() - 0.5).abs() < 0.03, "{variance}");
        assert_eq!(ys, read(0.5).unwrap());
        assert_eq!(read(0.0).unwrap(), [3.0; 2000]);
        for bad in [-1.0, f64::NAN, f64::INFINITY] {
            assert!(read(bad).unwrap_err().to_string().contains("give a `noise` from 0"));
        }
    }

    #[test]
    fn faults_are_named() {
        let deep = "(".repeat(500);
        let cases = [
            ("2x", 1.0, "breaks off at `x`; put an operator"),
            ("(x", 1.0, "put `)`"),
            ("sine(x)", 1.0, "did you mean `sin"),
            ("1/x", 1.0, "no finite value at x = 0"),
            (&deep, 1.0, "100 levels"),
            ("x", 1e-12, "2,000,000 points"),
            ("x", f64::NAN, "a step above 0"),
        ];
        for (formula, step, expected) in cases {
            let error = table(formula, 0.0, 1.0, step, Noise::default(), &CancelToken::default())
                .unwrap_err()
                .to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
