//! From a model to a [`Program`]. Start at [`Program::of`], which calls the other files in the
//! order of the steps that they add: `columns`, `network`, `intervals`, `slopes`.

mod columns;
mod intervals;
mod network;
mod slopes;

use super::program::{Element, Operation, Place, Program, ProgramOutput, Term, VectorId};
use crate::data::stage::{Formula, Function, Real};
use crate::data::{Codec, Output, Projection, Quantity};
use crate::math::net::Activation;
use crate::model::{IntervalSource, Intervals, Model};

/// Keeps an exponential finite in single precision, where what it divides is as good as 0.
const GREATEST_POWER: f64 = 80.0;

impl Program {
    /// The program that gives a model's answers, then any intervals, then any derivatives. The
    /// error names what no format can express.
    pub fn of(
        model: &Model,
        interval: Option<IntervalSource>,
        derivatives: bool,
    ) -> Result<Self, String> {
        let (mut program, features) = Self::of_answer(model)?;
        let codec = &model.codec;
        let mut names = codec.target_names();
        names.extend(program.labels.iter().map(|label| format!("p({label})")));
        let smooth = program.smooth_outputs();
        let smooth_names = Vec::from_iter(smooth.iter().map(|&(_, at)| names[at].clone()));
        if let Some(source) = interval {
            program.add_intervals(codec, source, features);
            names.extend(Intervals::names(codec));
        }
        if derivatives {
            let inputs = program.add_slopes(&smooth);
            if inputs.is_empty() {
                return Err("a model with no numeric input to have a slope by".into());
            }
            for output in smooth_names {
                let name =
                    |&input: &usize| format!("d({output})/d({})", program.inputs[input].name);
                names.extend(inputs.iter().map(name));
            }
        }
        let samples = program.run(&Vec::from_iter(program.inputs.iter().map(|input| input.sample)));
        if !samples.iter().all(|sample| sample.is_finite()) {
            return Err("a model whose answers overflow".into());
        }
        program.outputs = names.into_iter().zip(samples).map(ProgramOutput::new).collect();
        Ok(program)
    }

    /// For a search: the answer without its class, any intervals' ends and the squared novelty,
    /// and then the slopes of them all.
    pub fn with_doubt(model: &Model, source: IntervalSource) -> Result<Self, String> {
        let (mut program, features) = Self::of_answer(model)?;
        let (ends, squared_novelty) = program.ends_and_novelty(&model.codec, source, features);
        let places = [program.smooth_outputs(), ends, vec![squared_novelty]].concat();
        program.answer = program.pick("The answer and its doubt", places.clone());
        program.add_slopes(&places);
        Ok(program)
    }

    /// The elements of the answer that have slopes: all but a class.
    fn smooth_outputs(&self) -> Vec<Place> {
        self.elements(self.answer).split_off(usize::from(!self.labels.is_empty()))
    }

    /// The steps as far as the answer, and the vector of the network's inputs.
    fn of_answer(model: &Model) -> Result<(Self, VectorId), String> {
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
        program.answer = match &codec.output {
            Output::Numbers(_) => program.unscale(codec, outputs),
            Output::Classes(classes) => program.classify(classes, outputs),
            Output::Nothing => return Err("a model that has no target".into()),
        };
        Ok((program, features))
    }

    /// The means go first: taken into the biases, they would cost unscaled columns their digits.
    fn project(&mut self, pca: &Projection, features: VectorId) -> VectorId {
        let centring = pca.means.iter().map(|&mean| Formula::X - mean.into());
        let centred = self.elementwise("Centre the features", features, centring);
        let term = Term { from: centred, weights: pca.components.clone() };
        self.affine("Principal components", vec![term], vec![0.0; pca.components.len()])
    }

    /// As [`Codec::decode`].
    fn unscale(&mut self, codec: &Codec, outputs: VectorId) -> VectorId {
        let answer = |(at, (target, second)): (usize, (&Quantity, usize))| {
            let operands = [at, second].map(|output| (outputs, output));
            let used = if second == at { &operands[..1] } else { &operands[..] };
            Element::new(target.answer(Formula::X, Formula::Y), used.to_vec())
        };
        let targets = codec.quantities().iter().zip(codec.second_outputs()).enumerate();
        let answers = self.formulas("Back to the targets' units", targets.map(answer));
        let Some((parts, whole)) = codec.shares() else { return answers };
        let places = 0..self.size_of(answers);
        let weights = vec![places.clone().map(|at| f64::from(parts.contains(&at))).collect()];
        let sum =
            self.affine("The sum of the shares", vec![Term { from: answers, weights }], vec![0.0]);
        let closed = |at: usize| {
            if !parts.contains(&at) {
                return Element::copy((answers, at));
            }
            Element::new(Formula::X / Formula::Y * whole.into(), [(answers, at), (sum, 0)])
        };
        self.formulas("Shares of the whole", places.map(closed))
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
        let sums = self.affine(title, terms, biases);
        self.activate(sums, activation)
    }

    fn affine(&mut self, title: &str, terms: Vec<Term>, biases: Vec<f64>) -> VectorId {
        self.push(title, biases.len(), Operation::Sums { terms, biases })
    }

    fn activate(&mut self, sums: VectorId, activation: Activation) -> VectorId {
        let n = Formula::X;
        let over_one_plus_decay = |top: Formula, n: Formula| {
            top / (Formula::from(1.0) + (Formula::ZERO - n.at_least(-GREATEST_POWER)).exp())
        };
        let formula = match activation {
            Activation::Purelin => return sums,
            Activation::Softmax => return self.softmax(sums),
            Activation::Tansig => n.through(Function::Tanh),
            Activation::Logsig => over_one_plus_decay(1.0.into(), n),
            Activation::SlopedLogsig(slope) => over_one_plus_decay(1.0.into(), n * slope.into()),
            Activation::Silu => over_one_plus_decay(n.clone().at_least(-GREATEST_POWER), n),
            Activation::Satlin => n.at_least(0.0).at_most(1.0),
            Activation::Gaussian => (Formula::ZERO - n.clone() * n).exp(),
            Activation::Relu => n.at_least(0.0),
            Activation::Hardlim => n.if_below(Formula::ZERO, || Formula::ZERO, || 1.0.into()),
        };
        self.map(&format!("Apply {activation}"), sums, formula)
    }

    fn softmax(&mut self, from: VectorId) -> VectorId {
        let greatest = self.push("The greatest sum", 2, Operation::Greatest { from });
        let greatest = self.pick("Its value", vec![(greatest, 1)]);
        let powers =
            self.combine("Powers of e", &[from, greatest], (Formula::X - Formula::Y).exp());
        let total = self.total(powers);
        self.combine("Their shares", &[powers, total], Formula::X / Formula::Y)
    }

    /// A vector of one element.
    fn total(&mut self, from: VectorId) -> VectorId {
        let term = Term { from, weights: vec![vec![1.0; self.size_of(from)]] };
        self.affine("Their sum", vec![term], vec![0.0])
    }

    fn formulas(&mut self, title: &str, elements: impl IntoIterator<Item = Element>) -> VectorId {
        let elements = Vec::from_iter(elements);
        self.push(title, elements.len(), Operation::Formulas { elements })
    }

    /// One formula of several vectors, place by place. A vector of one element serves every place.
    fn combine(&mut self, title: &str, of: &[VectorId], formula: Formula) -> VectorId {
        let size = of.iter().map(|&vector| self.size_of(vector)).max().unwrap_or(0);
        let element = |at: usize| {
            let operands = of.iter().map(|&vector| (vector, at % self.size_of(vector)));
            Element::new(formula.clone(), Vec::from_iter(operands))
        };
        let elements = Vec::from_iter((0..size).map(element));
        self.formulas(title, elements)
    }

    /// A formula for each element of one vector.
    fn elementwise(
        &mut self,
        title: &str,
        from: VectorId,
        formulas: impl IntoIterator<Item = Formula>,
    ) -> VectorId {
        let element = |(at, formula)| Element::new(formula, [(from, at)]);
        self.formulas(title, formulas.into_iter().enumerate().map(element))
    }

    /// One formula for every element.
    fn map(&mut self, title: &str, from: VectorId, formula: Formula) -> VectorId {
        self.combine(title, &[from], formula)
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
        let (vectors, weights): (Vec<VectorId>, Vec<f64>) = parts.iter().copied().unzip();
        let sum = self.combine(title, &vectors, weighted_operands(&weights));
        self.activate(sum, activation)
    }

    fn mean(&mut self, members: Vec<VectorId>) -> VectorId {
        let mean = weighted_operands(&vec![1.0; members.len()]) / (members.len() as f64).into();
        self.combine("The members' mean", &members, mean)
    }

    fn pick(&mut self, title: &str, sources: Vec<Place>) -> VectorId {
        self.formulas(title, sources.into_iter().map(Element::copy))
    }

    /// Every element of a vector, as [`Self::pick`] takes them.
    fn elements(&self, vector: VectorId) -> Vec<Place> {
        (0..self.size_of(vector)).map(|at| (vector, at)).collect()
    }
}

fn weighted_operands(weights: &[f64]) -> Formula {
    let terms =
        weights.iter().enumerate().map(|(at, &weight)| Formula::Operand(at) * weight.into());
    terms.fold(Formula::ZERO, |sum, term| sum + term).simplified()
}
