//! A codec as a model file and the JSON export hold it. These types fix the format, so that the
//! working types are free to change.

use serde::{Deserialize, Serialize};

use super::columns::NumberFeatures;
use crate::data::codec::{self, Codec};
use crate::data::stage::{Affine, Bounds, Stage};
use crate::data::{ClassRule, Layout, Projection, Quantity, Series, Stamps, Weighing};

/// A [`Codec`] as it is stored.
#[derive(Serialize, Deserialize)]
pub struct StoredCodec {
    inputs: Vec<Input>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    stamps: Vec<Stamps>,
    /// Format 1 has only this of a series: every input at delays 1 to this.
    lags: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    series: Option<Series>,
    pca: Option<Projection>,
    output: Output,
    clock: Vec<String>,
    layout: Layout,
    missing: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    weighing: Option<Weighing>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    takes_partial_targets: bool,
}

#[derive(Serialize, Deserialize)]
enum Input {
    Number(Number),
    Category {
        name: String,
        labels: Vec<String>,
        shares: Vec<f64>,
        levels: (f64, f64),
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        effects: Vec<Vec<f64>>,
    },
}

#[derive(Serialize, Deserialize)]
enum Output {
    Nothing,
    Numbers(Vec<Number>),
    Classes {
        name: String,
        labels: Vec<String>,
        coding: Option<(f64, f64)>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        rule: Option<ClassRule>,
    },
}

#[derive(Serialize, Deserialize)]
struct Number {
    name: String,
    min: f64,
    max: f64,
    mean: f64,
    /// What the stages come to within the training range, if that is affine. Format 1 has only
    /// this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    scaling: Option<Affine>,
    #[serde(default)]
    stages: Vec<Stage>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    unit: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    has_hours: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    measurable: Option<Bounds>,
    #[serde(default, skip_serializing_if = "is_plain")]
    features: NumberFeatures,
}

fn is_plain(features: &NumberFeatures) -> bool {
    *features == NumberFeatures::default()
}

impl From<Quantity> for Number {
    fn from(quantity: Quantity) -> Self {
        let scaling = quantity.as_affine().filter(|_| quantity.bounds().is_none());
        let Quantity { name, min, max, mean, stages, unit, has_hours, measurable, features } =
            quantity;
        Self { name, min, max, mean, scaling, stages, unit, has_hours, measurable, features }
    }
}

impl From<Number> for Quantity {
    fn from(
        Number { name, min, max, mean, scaling, mut stages, unit, has_hours, measurable, features }: Number,
    ) -> Self {
        if stages.is_empty() {
            stages.extend(scaling.map(Stage::Affine));
        }
        Self { name, min, max, mean, stages, unit, has_hours, measurable, features }
    }
}

impl From<Codec> for StoredCodec {
    fn from(
        Codec {
            inputs,
            stamps,
            series,
            pca,
            output,
            clock,
            layout,
            missing,
            weighing,
            takes_partial_targets,
        }: Codec,
    ) -> Self {
        let lags = series.as_ref().map(Series::reach).filter(|&reach| reach > 0);
        let input = |input| match input {
            codec::Input::Number(number) => Input::Number(number.into()),
            codec::Input::Category(codec::Category { name, labels, shares, levels, effects }) => {
                Input::Category { name, labels, shares, levels, effects }
            }
        };
        let output = match output {
            codec::Output::Nothing => Output::Nothing,
            codec::Output::Numbers(targets) => {
                Output::Numbers(targets.into_iter().map(Into::into).collect())
            }
            codec::Output::Classes(codec::Classes { name, labels, coding, rule }) => {
                Output::Classes { name, labels, coding, rule }
            }
        };
        let inputs = inputs.into_iter().map(input).collect();
        Self {
            inputs,
            stamps,
            lags,
            series,
            pca,
            output,
            clock,
            layout,
            missing,
            weighing,
            takes_partial_targets,
        }
    }
}

impl From<StoredCodec> for Codec {
    fn from(
        StoredCodec {
            inputs,
            stamps,
            lags,
            series,
            pca,
            output,
            clock,
            layout,
            missing,
            weighing,
            takes_partial_targets,
        }: StoredCodec,
    ) -> Self {
        let series = series.or_else(|| lags.map(|lags| Series::of_last(lags, inputs.len())));
        let input = |input| match input {
            Input::Number(number) => codec::Input::Number(number.into()),
            Input::Category { name, labels, shares, levels, effects } => {
                codec::Input::Category(codec::Category { name, labels, shares, levels, effects })
            }
        };
        let output = match output {
            Output::Nothing => codec::Output::Nothing,
            Output::Numbers(targets) => {
                codec::Output::Numbers(targets.into_iter().map(Into::into).collect())
            }
            Output::Classes { name, labels, coding, rule } => {
                codec::Output::Classes(codec::Classes { name, labels, coding, rule })
            }
        };
        let inputs = inputs.into_iter().map(input).collect();
        Self {
            inputs,
            stamps,
            series,
            pca,
            output,
            clock,
            layout,
            missing,
            weighing,
            takes_partial_targets,
        }
    }
}
