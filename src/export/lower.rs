//! From a model to a [`Program`]: the one place that spells out filling, scaling, categories, lags,
//! principal components and each kind of network.

use std::f64::consts::LN_2;

use serde_json::{Value, json};

use super::program::{Feature, Inlet, Operation, Outlet, Program, Rule, Step, Term, Vector};
use crate::data::stage::Formula;
use crate::data::{Aim, Classes, Codec, Input, Markers, Output, Projection, Quantity};
use crate::learn::{Network, Radial};
use crate::model::{IntervalRecipe, Intervals, Model};
use crate::net::{Activation, Net};
use crate::series::Tap;
use crate::text::dashed;
use crate::text::{brief, counted};

impl Program {
    /// The error names what no format can express.
    pub fn of(model: &Model, interval: Option<IntervalRecipe>) -> Result<Self, String> {
        let codec = &model.columns;
        let (mut program, formulas) = Self::reading(codec);
        let mut features = program.elementwise("Scale the numbers", 0, formulas);
        if let Some(pca) = &codec.pca {
            features = program.project(pca, features);
        }
        let outputs = program.network(&model.network, features)?;
        let answer = match &codec.output {
            Output::Numbers(targets) => program.unscale(targets, outputs),
            Output::Classes(classes) => program.classify(classes, outputs),
            Output::Nothing => return Err("a model that has no target".into()),
        };
        if let Some(recipe) = interval {
            program.interval = Some(recipe.level.to_string());
            program.add_intervals(codec, recipe, [features, answer]);
        }
        program.outputs = program.outlets(codec);
        match program.outputs.iter().all(|outlet| outlet.sample.is_finite()) {
            true => Ok(program),
            false => Err("a model whose answers overflow".into()),
        }
    }

    /// A program with no steps yet, and the stages of each of its features.
    pub(super) fn reading(codec: &Codec) -> (Self, Vec<Formula>) {
        let markers = Markers::new(&codec.missing);
        let mut program = Self {
            network: String::new(),
            stored: Value::Null,
            inputs: Vec::new(),
            outputs: Vec::new(),
            labels: codec.labels().unwrap_or_default().to_vec(),
            series: codec.aim() == Some(Aim::NextRow),
            interval: None,
            marks: markers.numbers().into(),
            word_marks: markers.words().map(str::to_uppercase).collect(),
            features: Vec::new(),
            steps: Vec::new(),
        };
        let inputs = codec.inputs.iter().enumerate();
        let formulas =
            inputs.flat_map(|(at, input)| program.take(input, codec.delays(at))).collect();
        (program, formulas)
    }

    /// Adds the steps of a network, describes it, and gives the vector of its outputs.
    fn network(&mut self, network: &Network, from: Vector) -> Result<Vector, String> {
        let sizes = dashed(&network.sizes());
        (self.network, self.stored) = match network {
            Network::Layers(net) => {
                self.layers(net, from, "Layer");
                (format!("a {sizes} feed-forward net"), json!(net))
            }
            Network::Committee(members) => {
                let member = |(k, net)| self.layers(net, from, &format!("Member {k}, layer"));
                let of = (1..).zip(members).map(member).collect();
                let size = members[0].shape.outputs();
                self.push("The members' mean", size, Operation::Mean { of });
                let nets = counted(members.len(), "feed-forward net");
                (format!("a committee of {nets}"), json!({ "members": members }))
            }
            Network::Blend(blend) => {
                self.blend(blend, from);
                let members = counted(blend.members().count(), "member");
                (format!("a blend of {members}"), json!({ "blend": blend }))
            }
            Network::Radial(radial) => {
                self.radial(radial, from)?;
                (format!("a {sizes} radial-basis net"), json!({ "radial": radial }))
            }
            Network::Recurrent(_) | Network::Map(_) | Network::Memory(_) | Network::Series(_) => {
                return Err(format!("a network of the kind `{}`", network.kind_name()));
            }
        };
        Ok(self.steps.len())
    }

    /// Adds a column's inlets, one for each lag, and its features. Gives each feature's stages.
    fn take(&mut self, input: &Input, delays: &[usize]) -> Vec<Formula> {
        let (first, name) = (self.inputs.len(), input.name());
        let names = delays.iter().map(|&delay| Tap { source: 0, delay }.named(name));
        for (place, name) in (first..).zip(names) {
            let (min, max, labels, sample) = match input {
                Input::Number(number) => {
                    let mut sample = typical(number, place);
                    if self.marks.contains(&sample) {
                        sample = number.mean;
                    }
                    (number.min, number.max, Vec::new(), sample)
                }
                Input::Category(category) => {
                    let count = category.labels.len();
                    (0.0, (count - 1) as f64, category.labels.clone(), (place % count) as f64)
                }
            };
            self.inputs.push(Inlet { name, min, max, labels, sample });
        }
        let mut formulas = Vec::new();
        for which in 0..input.width() {
            let (rule, fill, formula) = match input {
                Input::Number(number) => (Rule::Number, number.mean, number.encode(Formula::X)),
                Input::Category(category) => {
                    let label = category.indicated().start + which;
                    let (off, on) = category.levels;
                    let rule = Rule::Indicator { label, labels: category.labels.len(), off, on };
                    (rule, input.feature(which, f64::NAN), Formula::X)
                }
            };
            for place in first..self.inputs.len() {
                self.features.push(Feature { input: place, fill, rule });
                formulas.push(formula.clone());
            }
        }
        formulas
    }

    /// The columns of `nntop predict`, with the answer to the inputs' samples.
    fn outlets(&self, codec: &Codec) -> Vec<Outlet> {
        let answers = self.run(&self.inputs.iter().map(|inlet| inlet.sample).collect::<Vec<_>>());
        let shares = self.labels.iter().map(|label| format!("p({label})"));
        let ends = self.interval.iter().flat_map(|_| Intervals::names(codec));
        let names = codec.target_names().into_iter().chain(shares).chain(ends);
        names.zip(answers).map(|(name, sample)| Outlet { name, sample }).collect()
    }

    pub(super) fn push(&mut self, title: &str, size: usize, operation: Operation) -> Vector {
        self.steps.push(Step { title: title.into(), size, operation });
        self.steps.len()
    }

    pub(super) fn affine(&mut self, title: &str, term: Term, biases: Vec<f64>) -> Vector {
        let (terms, activation) = (vec![term], Activation::Purelin);
        self.push(title, biases.len(), Operation::Layer { terms, biases, activation })
    }

    pub(super) fn elementwise(
        &mut self,
        title: &str,
        from: Vector,
        formulas: Vec<Formula>,
    ) -> Vector {
        self.push(title, formulas.len(), Operation::Elementwise { from, formulas })
    }

    /// The means go first: taken into the biases, they would cost unscaled columns their digits.
    fn project(&mut self, pca: &Projection, from: Vector) -> Vector {
        let centred = pca.means.iter().map(|&mean| Formula::X - mean.into());
        let from = self.elementwise("Centre the features", from, centred.collect());
        let term = Term { from, weights: pca.components.clone() };
        self.affine("Principal components", term, vec![0.0; pca.components.len()])
    }

    pub(super) fn layers(&mut self, net: &Net, features: Vector, title: &str) -> Vector {
        let (last, mut from) = (net.shape.layers().len(), features);
        for (number, layer) in (1..).zip(net.layers()) {
            let title = format!("{title} {number}: {}", layer.activation);
            let (mut biases, mut activation) = (layer.biases, layer.activation);
            let mut terms = vec![Term { from, weights: layer.weights }];
            if number == last {
                terms.extend(net.linear().map(|weights| Term { from: features, weights }));
            }
            if let Activation::SlopedLogsig(slope) = activation {
                let weights = terms.iter_mut().flat_map(|term| term.weights.iter_mut().flatten());
                weights.chain(&mut biases).for_each(|weight| *weight *= slope);
                activation = Activation::Logsig;
            }
            from = self.push(&title, biases.len(), Operation::Layer { terms, biases, activation });
        }
        from
    }

    fn radial(&mut self, radial: &Radial, from: Vector) -> Result<Vector, String> {
        let (centres, sharpness) = (radial.centres.clone(), LN_2 / radial.spread.powi(2));
        if centres.is_empty() || !sharpness.is_finite() {
            return Err("a radial-basis net with no units, or none of any width".into());
        }
        let size = centres.len();
        let from = self.push(
            "Gaussian units",
            size,
            Operation::Bumps { from, centres, sharpness, tip: None },
        );
        let term = Term { from, weights: radial.weights.clone() };
        Ok(self.affine("Output layer", term, radial.biases.clone()))
    }

    fn unscale(&mut self, targets: &[Quantity], from: Vector) -> Vector {
        let formulas = targets.iter().map(|target| target.decode(Formula::X));
        self.elementwise("Back to the targets' units", from, formulas.collect())
    }

    fn classify(&mut self, classes: &Classes, mut from: Vector) -> Vector {
        if let Some((off, on)) = classes.coding.filter(|&coding| coding != (0.0, 1.0)) {
            let level = (Formula::X - off.into()) / (on - off).into();
            let formulas = vec![level; classes.output_count()];
            from = self.elementwise("From the classes' coding to 0 and 1", from, formulas);
        }
        if classes.output_count() < classes.labels.len() {
            let term = Term { from, weights: vec![vec![1.0], vec![-1.0]] };
            from = self.affine("One output speaks for both classes", term, vec![0.0, 1.0]);
        }
        let size = 1 + classes.labels.len();
        let shares =
            self.push("The class, then each one's share", size, Operation::Classify { from });
        classes.rule.as_ref().map_or(shares, |rule| self.apply_class_rule(rule, shares))
    }
}

/// A short number off the mean, where a standardised input would be 0 and put no weight to the test.
fn typical(number: &Quantity, place: usize) -> f64 {
    let end = if place.is_multiple_of(2) { number.max } else { number.min };
    let value = number.mean + (end - number.mean) / 4.0;
    let short = brief(value).parse().ok();
    short.filter(|short| (number.min..=number.max).contains(short)).unwrap_or(value)
}
