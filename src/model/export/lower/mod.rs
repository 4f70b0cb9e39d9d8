//! From a model to a [`Program`]. Start at [`Program::of`], which calls the other files in the
//! order of the steps that they add: `columns`, `network`, `intervals`.

mod columns;
mod intervals;
mod network;

use super::program::{Operation, Program, ProgramOutput, Term, VectorId};
use crate::data::stage::Formula;
use crate::data::{Codec, Output, Projection, Quantity};
use crate::math::net::Activation;
use crate::model::{IntervalSource, Intervals, Model};

impl Program {
    /// The program that gives a model's answers. The error names what no format can express.
    pub fn of(model: &Model, interval: Option<IntervalSource>) -> Result<Self, String> {
        let codec = &model.codec;
        let (mut program, scalings) = Self::with_inputs(codec);
        let mut features = program.elementwise("Scale the numbers", 0, scalings);
        if let Some(pca) = &codec.pca {
            features = program.project(pca, features);
        }
        let outputs = program.network(&model.network, features)?;
        if model.network.holds_rows() {
            program.network += ", whose centres are rows of the training data";
        }
        let answer = match &codec.output {
            Output::Numbers(targets) => program.unscale(targets, outputs),
            Output::Classes(classes) => program.classify(classes, outputs),
            Output::Nothing => return Err("a model that has no target".into()),
        };
        if let Some(source) = interval {
            program.add_intervals(codec, source, features, answer);
        }
        program.outputs = program.describe_outputs(codec);
        if !program.outputs.iter().all(|output| output.sample.is_finite()) {
            return Err("a model whose answers overflow".into());
        }
        Ok(program)
    }

    /// The means go first: taken into the biases, they would cost unscaled columns their digits.
    fn project(&mut self, pca: &Projection, features: VectorId) -> VectorId {
        let centring = pca.means.iter().map(|&mean| Formula::X - mean.into());
        let centred = self.elementwise("Centre the features", features, centring);
        let term = Term { from: centred, weights: pca.components.clone() };
        self.affine("Principal components", vec![term], vec![0.0; pca.components.len()])
    }

    fn unscale(&mut self, targets: &[Quantity], outputs: VectorId) -> VectorId {
        let formulas = targets.iter().map(|target| target.decode(Formula::X));
        self.elementwise("Back to the targets' units", outputs, formulas)
    }

    /// The columns of `nntop predict`, with the answer to the sample row.
    fn describe_outputs(&self, codec: &Codec) -> Vec<ProgramOutput> {
        let mut names = codec.target_names();
        names.extend(self.labels.iter().map(|label| format!("p({label})")));
        if self.interval.is_some() {
            names.extend(Intervals::names(codec));
        }
        let sample_row: Vec<f64> = self.inputs.iter().map(|input| input.sample).collect();
        let samples = names.into_iter().zip(self.run(&sample_row));
        samples.map(|(name, sample)| ProgramOutput { name, sample }).collect()
    }
}

/// The kinds of step that several files add. Each gives the vector that it makes.
impl Program {
    fn layer(
        &mut self,
        title: &str,
        terms: Vec<Term>,
        biases: Vec<f64>,
        activation: Activation,
    ) -> VectorId {
        self.push(title, biases.len(), Operation::Layer { terms, biases, activation })
    }

    fn affine(&mut self, title: &str, terms: Vec<Term>, biases: Vec<f64>) -> VectorId {
        self.layer(title, terms, biases, Activation::Purelin)
    }

    fn elementwise(
        &mut self,
        title: &str,
        from: VectorId,
        formulas: impl IntoIterator<Item = Formula>,
    ) -> VectorId {
        let formulas: Vec<Formula> = formulas.into_iter().collect();
        self.push(title, formulas.len(), Operation::Elementwise { from, formulas })
    }

    /// One formula for every element.
    fn map(&mut self, title: &str, from: VectorId, formula: Formula) -> VectorId {
        self.elementwise(title, from, vec![formula; self.size_of(from)])
    }

    /// Each element times its own factor.
    fn multiply(&mut self, title: &str, from: VectorId, factors: &[f64]) -> VectorId {
        self.elementwise(title, from, factors.iter().map(|&factor| Formula::X * factor.into()))
    }

    /// Of vectors of one size, each with its weight.
    fn weighted_sum(
        &mut self,
        title: &str,
        parts: &[(VectorId, f64)],
        activation: Activation,
    ) -> VectorId {
        let size = self.size_of(parts[0].0);
        let terms =
            parts.iter().map(|&(from, weight)| Term { from, weights: diagonal(size, weight) });
        self.layer(title, terms.collect(), vec![0.0; size], activation)
    }

    fn mean(&mut self, members: Vec<VectorId>) -> VectorId {
        self.push("The members' mean", self.size_of(members[0]), Operation::Mean { of: members })
    }

    fn pick(&mut self, title: &str, sources: Vec<(VectorId, usize)>) -> VectorId {
        self.push(title, sources.len(), Operation::Pick { sources })
    }

    /// Every element of a vector, as [`Self::pick`] takes them.
    fn elements(&self, vector: VectorId) -> Vec<(VectorId, usize)> {
        (0..self.size_of(vector)).map(|at| (vector, at)).collect()
    }
}

fn diagonal(size: usize, value: f64) -> Vec<Vec<f64>> {
    let mut rows = vec![vec![0.0; size]; size];
    for (at, row) in rows.iter_mut().enumerate() {
        row[at] = value;
    }
    rows
}
