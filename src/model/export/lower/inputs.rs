//! A program's inputs and features: missing values, categories and lags.

use serde_json::Value;

use crate::data::stage::Formula;
use crate::data::{Aim, Codec, Input, Markers, Quantity};
use crate::math::system::Tap;
use crate::model::export::program::{Feature, FeatureRule, Program, ProgramInput};
use crate::text::brief;

impl Program {
    /// A program with no steps yet, and the formula that scales each of its features.
    pub(super) fn with_inputs(codec: &Codec) -> (Self, Vec<Formula>) {
        let markers = Markers::new(&codec.missing);
        let mut program = Self {
            network: String::new(),
            stored: Value::Null,
            inputs: Vec::new(),
            outputs: Vec::new(),
            labels: codec.labels().unwrap_or_default().to_vec(),
            series: codec.aim() == Some(Aim::NextRow),
            interval: None,
            missing_numbers: markers.numbers().into(),
            missing_words: markers.words().map(str::to_uppercase).collect(),
            features: Vec::new(),
            steps: Vec::new(),
        };
        let mut scalings = Vec::new();
        for (at, column) in codec.inputs.iter().enumerate() {
            scalings.extend(program.add_column(column, codec.delays(at)));
        }
        (program, scalings)
    }

    /// Adds an input for each of a column's delays, and their features. Gives the features'
    /// scalings.
    fn add_column(&mut self, column: &Input, delays: &[usize]) -> Vec<Formula> {
        let first = self.inputs.len();
        for &delay in delays {
            self.add_input(column, Tap { source: 0, delay }.named(column.name()));
        }
        let mut scalings = Vec::new();
        for which in 0..column.width() {
            let (rule, fill, scaling) = match column {
                Input::Number(number) => {
                    (FeatureRule::Number, number.mean, number.encode(Formula::X))
                }
                Input::Category(category) => {
                    let label = category.indicated().start + which;
                    let (off, on) = category.levels;
                    let rule =
                        FeatureRule::Indicator { label, labels: category.labels.len(), off, on };
                    (rule, column.feature(which, f64::NAN), Formula::X)
                }
            };
            for input in first..self.inputs.len() {
                self.features.push(Feature { input, fill, rule });
                scalings.push(scaling.clone());
            }
        }
        scalings
    }

    fn add_input(&mut self, column: &Input, name: String) {
        let place = self.inputs.len();
        let input = match column {
            Input::Number(number) => {
                let mut sample = sample_value(number, place);
                if self.missing_numbers.contains(&sample) {
                    sample = number.mean;
                }
                ProgramInput { name, min: number.min, max: number.max, labels: Vec::new(), sample }
            }
            Input::Category(category) => {
                let labels = category.labels.clone();
                let max = (labels.len() - 1) as f64;
                let sample = (place % labels.len()) as f64;
                ProgramInput { name, min: 0.0, max, labels, sample }
            }
        };
        self.inputs.push(input);
    }
}

/// A short number away from the mean. At the mean a standardised input is 0, which would hide a
/// wrong weight.
fn sample_value(number: &Quantity, place: usize) -> f64 {
    let end = if place.is_multiple_of(2) { number.max } else { number.min };
    let value = number.mean + (end - number.mean) / 4.0;
    let short = brief(value).parse().ok();
    short.filter(|short| (number.min..=number.max).contains(short)).unwrap_or(value)
}
