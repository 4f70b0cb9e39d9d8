//! What single precision costs a program, measured on rows from all over its inputs' ranges.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::precision::Precision;
use super::program::{Program, ProgramInput};
use crate::data::Note;
use crate::math::stats::range;
use crate::text::{clip, printable};

const ROWS: usize = 2000;
/// Covers the rows that were not tried, and other compilers' order of arithmetic.
const MARGIN: f64 = 2.0;
/// An error above this share of an output's range is worth a warning.
const HARMLESS_SHARE: f64 = 1e-3;

impl Program {
    /// Turns to single precision, gives each output its largest error, and tells of those. The
    /// error names what a float cannot hold. `run` answers some rows of inputs.
    pub fn turn_to_single(
        &mut self,
        run: impl Fn(&Self, &[Vec<f64>]) -> Vec<Vec<f64>>,
    ) -> Result<Note, String> {
        if let Some(input) = self.inputs.iter().find(|input| !input.fits_floats()) {
            return Err(format!("the values of `{}` in floats", printable(&input.name)));
        }
        let rows = self.rows_in_range();
        let exact = run(self, &rows);
        self.precision = Precision::Single;
        let rounded = run(self, &rows);

        let mut errors = Vec::new();
        for (at, output) in self.outputs.iter_mut().enumerate() {
            let pairs = || exact.iter().zip(&rounded).map(|(exact, own)| (exact[at], own[at]));
            if !pairs().all(|(_, own)| own.abs() < f32::MAX.into()) {
                return Err(format!("the values of `{}` in floats", printable(&output.name)));
            }
            // A class or a flag is either right, or on the border with another.
            if pairs().all(|(exact, _)| exact.fract() == 0.0 && exact.abs() < 1e6) {
                continue;
            }
            let (_, largest) = range(pairs().map(|(exact, own)| (exact - own).abs()));
            let (low, high) = range(pairs().map(|(exact, _)| exact));
            let size = if high - low > 1e-9 * high.abs() { high - low } else { high.abs() };
            let error = format!("{:.1e}", MARGIN * largest);
            errors.push((largest / size, format!("{error} in `{}`", clip(&output.name, 60))));
            output.largest_error = Some(error);
        }
        Ok(note(errors))
    }

    /// In every other row some inputs lie at an end, where answers and their errors are greatest.
    fn rows_in_range(&self) -> Vec<Vec<f64>> {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
        let mut value = |input: &ProgramInput, reach: f64| {
            if input.labels.is_empty() {
                let share = rng.random_range(-reach..1.0 + reach).clamp(0.0, 1.0);
                return input.min + share * (input.max - input.min);
            }
            let place = rng.random_range(..input.labels.len());
            input.codes.get(place).copied().unwrap_or(place as f64)
        };
        let row = |row: usize| self.inputs.iter().map(|own| value(own, (row % 2) as f64)).collect();
        (0..ROWS).map(row).collect()
    }
}

impl ProgramInput {
    fn fits_floats(&self) -> bool {
        let is_only = |&code: &f64| {
            self.codes.iter().filter(|&&other| other as f32 == code as f32).count() == 1
        };
        self.min.abs().max(self.max.abs()) < f32::MAX.into() && self.codes.iter().all(is_only)
    }
}

/// Each error comes with its share of its output's range.
fn note(errors: Vec<(f64, String)>) -> Note {
    let Some((worst, error)) = errors.iter().max_by(|a, b| a.0.total_cmp(&b.0)) else {
        return Note::info("Single precision can change only an answer on a border between two.");
    };
    let others = if errors.len() > 1 { " The file states each output's error." } else { "" };
    let text = format!("Within the training ranges, single precision errs by up to {error}.");
    if *worst <= HARMLESS_SHARE {
        return Note::info(text + others);
    }
    Note::warning(format!(
        "{text} That is over 0.1% of its range. A float has 7 digits, so subtract an offset from any column that is \
         large beside its range, and train again; or keep to doubles.{others}"
    ))
}
