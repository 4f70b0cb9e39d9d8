//! SHAP values: how far each input moves a row's answer from the usual one.
//!
//! They are interventional, and taken against the background that the model keeps, so a row has the
//! same values whatever rows it comes with.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::{MOST_FEATURES, Variable};
use crate::math::linalg::to_rows;
use crate::math::shapley::Shapley;
use crate::model::{Model, Predictions};

/// Explains one model's answers.
pub struct Shap<'a> {
    model: &'a Model,
    pub variables: Vec<Variable<'a>>,
    /// The outputs that are explained, each with its place and its name: the targets, or the
    /// probabilities, of which two classes need only one.
    pub outputs: Vec<(usize, String)>,
    shapley: Shapley,
}

/// Why a model has no SHAP values.
#[derive(Debug, thiserror::Error)]
pub enum ShapError {
    #[error("--shap is for a model that predicts each row from its inputs alone; leave it out")]
    Kind,
    #[error("--shap takes at most {MOST_FEATURES} features; train with fewer --inputs, or --pca")]
    TooWide,
    #[error(
        "this model holds no background for --shap, as it is from an earlier release or is still \
         training; stop its run, or train its scenario.ron again"
    )]
    NoBackground,
}

impl<'a> Shap<'a> {
    pub fn of(model: &'a Model) -> Result<Self, ShapError> {
        let codec = &model.codec;
        if !model.can_be_calibrated() || codec.output_count() == 0 {
            return Err(ShapError::Kind);
        }
        if codec.feature_count() > MOST_FEATURES {
            return Err(ShapError::TooWide);
        }
        let background = model.background().ok_or(ShapError::NoBackground)?;
        let variables = Variable::all(codec);
        let groups = variables.iter().map(|variable| variable.features.clone()).collect();

        let mut names = Predictions::column_names(codec, "");
        if codec.labels().is_some() {
            names.remove(0);
        }
        let positive = codec.class_rule().and_then(|rule| rule.positive);
        let is_explained = |(at, _): &(usize, String)| positive.is_none_or(|class| class == *at);
        let outputs = names.into_iter().enumerate().filter(is_explained).collect();
        Ok(Self { model, variables, outputs, shapley: Shapley::new(background, groups) })
    }

    /// The columns of [`Self::values`]: for each output, each variable's and then the base value.
    pub fn names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for (_, output) in &self.outputs {
            let of = if self.outputs.len() > 1 { format!("{output}:") } else { String::new() };
            names.extend(self.variables.iter().map(|input| format!("{of}shap({})", input.name)));
            names.push(format!("{of}base_value"));
        }
        names
    }

    /// A row for each of the encoded `inputs`.
    pub fn values(&self, inputs: MatRef<f64>) -> Mat<f64> {
        let answers = |mixes: MatRef<f64>| self.model.predict(mixes).into_outputs();
        let rows = to_rows(inputs);
        let rows: Vec<_> = rows.par_iter().map(|row| self.shapley.values(row, answers)).collect();
        let each = self.variables.len() + 1;
        Mat::from_fn(rows.len(), each * self.outputs.len(), |row, column| {
            rows[row][(column % each, self.outputs[column / each].0)]
        })
    }
}
