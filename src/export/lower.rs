//! From a model to a [`Program`]: the one place that spells out filling, scaling, categories, lags,
//! principal components and each kind of network.

use std::f64::consts::LN_2;

use faer::Mat;
use serde_json::{Value, json};

use super::program::{Feature, Inlet, Operation, Outlet, Program, Rule, Step, Term, Vector};
use crate::data::{Classes, Codec, Input, Markers, Output, Projection, Quantity};
use crate::learn::{Network, Radial};
use crate::model::Model;
use crate::net::{Activation, Net};
use crate::text::dashed;
use crate::text::{brief, counted};

impl Program {
    /// The error names what no format can express.
    pub fn of(model: &Model) -> Result<Self, String> {
        let codec = &model.columns;
        let markers = Markers::new(&codec.missing);
        let mut program = Self {
            network: String::new(),
            stored: Value::Null,
            inputs: Vec::new(),
            outputs: Vec::new(),
            labels: codec.labels().unwrap_or_default().to_vec(),
            series: codec.lags.is_some(),
            marks: markers.numbers().into(),
            word_marks: markers.words().map(str::to_uppercase).collect(),
            features: Vec::new(),
            steps: Vec::new(),
        };
        let mut sample = Vec::new();
        for input in &codec.inputs {
            sample.extend(program.take(input, codec.lags));
        }
        let features = codec.pca.as_ref().map_or(0, |pca| program.project(pca));
        let outputs = program.network(&model.network, features)?;
        match &codec.output {
            Output::Numbers(targets) => program.unscale(targets, outputs),
            Output::Classes(classes) => program.classify(classes, outputs),
            Output::Nothing => return Err("a model that has no target".into()),
        };
        program.outputs = outlets(model, &sample);
        match program.outputs.iter().all(|outlet| outlet.sample.is_finite()) {
            true => Ok(program),
            false => Err("a model whose answers overflow".into()),
        }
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
            Network::Radial(radial) => {
                self.radial(radial, from)?;
                (format!("a {sizes} radial-basis net"), json!({ "radial": radial }))
            }
            Network::Recurrent(_) | Network::Map(_) | Network::Memory(_) => {
                return Err(format!("a network of the kind `{}`", network.kind_name()));
            }
        };
        Ok(self.steps.len())
    }

    /// Adds a column's inlets, one for each lag, and its features. Gives those features' values in
    /// the sample row.
    fn take(&mut self, input: &Input, lags: Option<usize>) -> Vec<f64> {
        let (first, name) = (self.inputs.len(), input.name());
        let names = lags.map_or(vec![name.into()], |lags| {
            (1..=lags).map(|delay| format!("{name}[-{delay}]")).collect()
        });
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
        let mut sample = Vec::new();
        for which in 0..input.width() {
            let rule = match input {
                Input::Number(Quantity { scaling, .. }) => {
                    Rule::Scaled { offset: scaling.offset, gain: scaling.gain }
                }
                Input::Category(category) => {
                    let (label, (off, on)) = (category.indicated().start + which, category.levels);
                    Rule::Indicator { label, labels: category.labels.len(), off, on }
                }
            };
            let fill = input.feature(which, f64::NAN);
            for (place, inlet) in self.inputs.iter().enumerate().skip(first) {
                self.features.push(Feature { input: place, fill, rule });
                sample.push(input.feature(which, inlet.sample));
            }
        }
        sample
    }

    fn push(&mut self, title: &str, size: usize, operation: Operation) -> Vector {
        self.steps.push(Step { title: title.into(), size, operation });
        self.steps.len()
    }

    fn affine(&mut self, title: &str, term: Term, biases: Vec<f64>) -> Vector {
        let (terms, activation) = (vec![term], Activation::Purelin);
        self.push(title, biases.len(), Operation::Layer { terms, biases, activation })
    }

    /// `maps` has a (gain, offset) for each element.
    fn stretch(
        &mut self,
        title: &str,
        from: Vector,
        maps: impl Iterator<Item = (f64, f64)>,
    ) -> Vector {
        let (gains, offsets): (Vec<_>, Vec<_>) = maps.unzip();
        self.push(title, gains.len(), Operation::Stretch { from, gains, offsets })
    }

    /// The means go first: taken into the biases, they would cost unscaled columns their digits.
    fn project(&mut self, pca: &Projection) -> Vector {
        let from = self.stretch("Centre the features", 0, pca.means.iter().map(|m| (1.0, -m)));
        let term = Term { from, weights: pca.components.clone() };
        self.affine("Principal components", term, vec![0.0; pca.components.len()])
    }

    fn layers(&mut self, net: &Net, features: Vector, title: &str) -> Vector {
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
        let from = self.push("Gaussian units", size, Operation::Bumps { from, centres, sharpness });
        let term = Term { from, weights: radial.weights.clone() };
        Ok(self.affine("Output layer", term, radial.biases.clone()))
    }

    fn unscale(&mut self, targets: &[Quantity], from: Vector) -> Vector {
        let maps = targets.iter().map(|target| (target.scaling.gain, target.scaling.offset));
        self.stretch("Back to the targets' units", from, maps)
    }

    fn classify(&mut self, classes: &Classes, mut from: Vector) -> Vector {
        if let Some((off, on)) = classes.coding.filter(|&coding| coding != (0.0, 1.0)) {
            let map = (1.0 / (on - off), -off / (on - off));
            let maps = std::iter::repeat_n(map, classes.output_count());
            from = self.stretch("From the classes' coding to 0 and 1", from, maps);
        }
        if classes.output_count() < classes.labels.len() {
            let term = Term { from, weights: vec![vec![1.0], vec![-1.0]] };
            from = self.affine("One output speaks for both classes", term, vec![0.0, 1.0]);
        }
        let size = 1 + classes.labels.len();
        self.push("The class, then each one's probability", size, Operation::Classify { from })
    }
}

/// A short number off the mean, where a standardised input would be 0 and put no weight to the test.
fn typical(number: &Quantity, place: usize) -> f64 {
    let end = if place.is_multiple_of(2) { number.max } else { number.min };
    let value = number.mean + (end - number.mean) / 4.0;
    let short = brief(value).parse().ok();
    short.filter(|short| (number.min..=number.max).contains(short)).unwrap_or(value)
}

/// The columns of `nntop predict`, with the model's own answer to the sample.
fn outlets(model: &Model, sample: &[f64]) -> Vec<Outlet> {
    let codec: &Codec = &model.columns;
    let mut features = Mat::from_fn(1, sample.len(), |_, at| sample[at]);
    if let Some(pca) = &codec.pca {
        features = pca.apply(&features);
    }
    let prediction = model.predict(features.as_ref());
    let answers = [Some(prediction.values), prediction.probabilities];
    let answers = answers.iter().flatten().flat_map(|matrix| matrix.row(0).iter().copied());
    let shares = codec.labels().unwrap_or_default().iter().map(|label| format!("p({label})"));
    let names = codec.target_names().into_iter().chain(shares);
    names.zip(answers).map(|(name, sample)| Outlet { name, sample }).collect()
}
