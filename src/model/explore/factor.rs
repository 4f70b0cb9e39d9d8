//! An input of a model, as something that a user can set.

use crate::data::Input;
use crate::text::significant;

/// An input's name and range. A category's values are the indices of its labels.
#[derive(PartialEq)]
pub struct Factor {
    pub name: String,
    /// In the training rows.
    pub low: f64,
    pub high: f64,
    pub is_whole: bool,
    /// Empty for a number.
    pub labels: Vec<String>,
    /// The rows in each equal part of its range, or with each label.
    pub counts: Vec<u32>,
}

impl Factor {
    /// `is_whole` and `counts` are what the training rows showed of the input.
    pub(super) fn new(input: &Input, is_whole: bool, counts: Vec<u32>) -> Self {
        let name = input.name().into();
        match input {
            Input::Number(number) => Self {
                name,
                low: number.min,
                high: number.max,
                is_whole,
                labels: Vec::new(),
                counts,
            },
            Input::Category(category) => {
                let labels = category.labels.clone();
                let high = (labels.len() - 1) as f64;
                Self { name, low: 0.0, high, is_whole: true, labels, counts }
            }
        }
    }

    /// False for a category.
    pub fn is_number(&self) -> bool {
        self.labels.is_empty()
    }

    /// A value as a person would write it.
    pub fn shown(&self, value: f64) -> String {
        match self.labels.get(value as usize) {
            Some(label) => label.clone(),
            None if self.is_whole && value.fract() == 0.0 => value.to_string(),
            None => {
                let digits = 4.0 + (value.abs() / (self.high - self.low)).log10().clamp(0.0, 8.0);
                significant(value, digits as usize)
            }
        }
    }

    /// The value at the middle of one of `cells` equal parts of its range.
    pub fn in_cell(&self, cell: usize, cells: usize) -> f64 {
        self.low + (self.high - self.low) * (cell as f64 + 0.5) / cells as f64
    }

    /// The distance between two values, in shares of its range. Two labels are 1 apart.
    pub(super) fn gap(&self, a: f64, b: f64) -> f64 {
        if self.is_number() && self.high > self.low {
            (a - b).abs() / (self.high - self.low)
        } else {
            f64::from(a != b)
        }
    }
}
