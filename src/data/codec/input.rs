//! An input column, and the features that it gives.

use std::ops::Range;

use crate::data::Quantity;

/// An input column, as the training rows had it.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Number(Quantity),
    Category(Category),
}

/// A column of labels. Each has an indicator, but of two labels only the second.
#[derive(Clone, Debug, PartialEq)]
pub struct Category {
    pub name: String,
    pub labels: Vec<String>,
    /// Each label's share of the training rows. For a missing or unknown label, each indicator is
    /// that share of the way from off to on.
    pub shares: Vec<f64>,
    /// An indicator's (off, on) values.
    pub levels: (f64, f64),
}

impl Category {
    /// The labels that have an indicator.
    pub fn indicated(&self) -> Range<usize> {
        usize::from(self.labels.len() == 2)..self.labels.len()
    }

    #[inline]
    fn indicator(&self, which: usize, value: f64) -> f64 {
        let label = self.indicated().start + which;
        let (off, on) = self.levels;
        if value == label as f64 {
            on
        } else if (0.0..self.labels.len() as f64).contains(&value) {
            off
        } else {
            off + (on - off) * self.shares[label]
        }
    }
}

impl Input {
    /// The column's name.
    pub fn name(&self) -> &str {
        match self {
            Self::Number(Quantity { name, .. }) | Self::Category(Category { name, .. }) => name,
        }
    }

    /// None for categories.
    pub fn as_number(&self) -> Option<&Quantity> {
        match self {
            Self::Number(number) => Some(number),
            Self::Category(_) => None,
        }
    }

    /// The number of features that the column gives, before lags.
    pub fn width(&self) -> usize {
        match self {
            Self::Number(_) => 1,
            Self::Category(category) => category.indicated().len(),
        }
    }

    /// One of those features, from the number or the label's index; NaN is a missing cell.
    #[inline]
    pub fn feature(&self, which: usize, value: f64) -> f64 {
        match self {
            Self::Number(number) => number.encode(if value.is_nan() { number.mean } else { value }),
            Self::Category(category) => category.indicator(which, value),
        }
    }

    /// `age`, or `sex=male`.
    pub(super) fn feature_names(&self) -> Vec<String> {
        match self {
            Self::Number(number) => vec![number.name.clone()],
            Self::Category(category) => {
                let labels = &category.labels[category.indicated()];
                labels.iter().map(|label| format!("{}={label}", category.name)).collect()
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_or_unknown_label_gets_the_average_of_each_indicator() {
        let input = Input::Category(Category {
            name: "wood".into(),
            labels: ["ash", "elm", "oak"].map(String::from).into(),
            shares: vec![0.5, 0.25, 0.25],
            levels: (-1.0, 1.0),
        });
        let features = |value| [0, 1, 2].map(|which| input.feature(which, value));
        assert_eq!(features(1.0), [-1.0, 1.0, -1.0]);
        assert_eq!([features(f64::NAN), features(3.0)], [[0.0, -0.5, -0.5]; 2]);
    }
}
