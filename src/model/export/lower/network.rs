//! The steps of each kind of network that can be exported, and the description of a simulator or a
//! forecaster, which keep a state that no step can express.

use std::f64::consts::LN_2;

use faer::{Mat, RowRef};
use serde_json::json;

use crate::data::Codec;
use crate::data::stage::{Formula, Function, Real, Transform};
use crate::learn::network::blend::{Blend, Member};
use crate::learn::network::feature_map::{FeatureMap, Profile, RadialUnits};
use crate::learn::{Network, Radial, SeriesModel};
use crate::math::net::{Activation, Loss, Net};
use crate::math::system::{Signals, Simulator, Stretch};
use crate::math::temperature::Temperature;
use crate::model::export::program::{Element, Operation, Program, ProgramOutput, Term, VectorId};
use crate::text::{brief, counted, dashed};

impl Program {
    /// Adds the steps of a network, describes it, and gives the vector of its outputs.
    pub(super) fn network(
        &mut self,
        network: &Network,
        features: VectorId,
    ) -> Result<VectorId, String> {
        let sizes = dashed(&network.sizes());
        match network {
            Network::Layers(net) => {
                self.network = format!("a {sizes} feed-forward net");
                self.stored = json!(net);
                Ok(self.layers(net, features, "Layer"))
            }
            Network::Committee(members) => {
                self.network =
                    format!("a committee of {}", counted(members.len(), "feed-forward net"));
                self.stored = json!({ "members": members });
                Ok(self.committee(members, features))
            }
            Network::Blend(blend) => {
                self.network = format!("a blend of {}", counted(blend.members().count(), "member"));
                self.stored = json!({ "blend": blend });
                Ok(self.blend(blend, features))
            }
            Network::Radial(radial) => {
                self.network = format!("a {sizes} radial-basis net");
                self.stored = json!({ "radial": radial });
                self.radial(radial, features)
            }
            Network::Recurrent(_) | Network::Map(_) | Network::Memory(_) | Network::Series(_) => {
                Err(format!("a network of the kind `{}`", network.kind_name()))
            }
        }
    }

    /// Adds a step for each layer. Their titles begin with `title`.
    pub(super) fn layers(&mut self, net: &Net, features: VectorId, title: &str) -> VectorId {
        let last = net.shape.layers().len();
        let mut from = features;
        for (number, layer) in (1..).zip(net.layers()) {
            let title = format!("{title} {number}: {}", layer.activation);
            let mut terms = vec![Term { from, weights: layer.weights }];
            if number == last
                && let Some(weights) = net.linear()
            {
                terms.push(Term { from: features, weights });
            }
            from = self.layer(&title, terms, layer.biases, layer.activation);
        }
        from
    }

    fn committee(&mut self, members: &[Net], features: VectorId) -> VectorId {
        let mut outputs = Vec::new();
        for (number, net) in (1..).zip(members) {
            outputs.push(self.layers(net, features, &format!("Member {number}, layer")));
        }
        self.mean(outputs)
    }

    fn radial(&mut self, radial: &Radial, from: VectorId) -> Result<VectorId, String> {
        let centres = radial.centres.clone();
        let sharpness = LN_2 / radial.spread.powi(2);
        if centres.is_empty() || !sharpness.is_finite() {
            return Err("a radial-basis net with no units, or none of any width".into());
        }
        let gaussian = (Formula::X * (-sharpness).into()).exp();
        let units = self.radial_units("Gaussian units", from, centres, gaussian);
        let term = Term { from: units, weights: radial.weights.clone() };
        Ok(self.affine("Output layer", vec![term], radial.biases.clone()))
    }

    /// `profile` is a unit's output, from its squared distance.
    fn radial_units(
        &mut self,
        title: &str,
        from: VectorId,
        centres: Vec<Vec<f64>>,
        profile: Formula,
    ) -> VectorId {
        let squares = self.push(title, centres.len(), Operation::Distances { from, centres });
        self.map("From squared distances to outputs", squares, profile)
    }
}

impl Program {
    /// Gives the vector of the blend's outputs.
    pub(super) fn blend(&mut self, blend: &Blend, features: VectorId) -> VectorId {
        let count = blend.members().count() as f64;
        let mut outputs = Vec::new();
        for component in &blend.components {
            for (part, member) in component.members.iter() {
                let title = format!("Member {} ({})", outputs.len() + 1, component.recipe);
                let weight = count * component.share * part;
                outputs.push(self.member(member, weight, features, &title));
            }
        }
        let mean = self.mean(outputs);
        if blend.loss == Loss::Mse {
            return mean;
        }
        self.weighted_sum("From logits to probabilities", &[(mean, 1.0)], Activation::Softmax)
    }

    /// Its outputs are multiplied by `weight`, so that a plain mean gives each member its share.
    fn member(
        &mut self,
        member: &Member,
        weight: f64,
        features: VectorId,
        title: &str,
    ) -> VectorId {
        let mut from = features;
        for map in &member.maps {
            from = self.feature_map(map, from, title);
        }
        let mut net = member.net.clone();
        Temperature::scaling(weight, net.shape.outputs()).apply_to(&mut net);
        self.layers(&net, from, &format!("{title}, layer"))
    }

    fn feature_map(&mut self, map: &FeatureMap, from: VectorId, member: &str) -> VectorId {
        let copies = self.elements(from).into_iter().map(Element::copy);
        let title = |action: &str| format!("{member}: {action}");
        match map {
            FeatureMap::Warp(warp) => {
                let formulas = warp.columns.iter().map(|stages| stages.apply(Formula::X));
                self.elementwise(&title("even out the features"), from, formulas)
            }
            FeatureMap::Curves(curves) => {
                let operation = Operation::Curves { from, curves: curves.clone() };
                let values = self.push(&title("learned encodings"), curves.len(), operation);
                let values = self.elements(values).into_iter().map(Element::copy);
                self.formulas(&title("add the encodings"), copies.chain(values))
            }
            FeatureMap::Products(pairs) => {
                let product = |&(a, b): &(usize, usize)| {
                    Element::new(Formula::X * Formula::Y, [(from, a), (from, b)])
                };
                self.formulas(&title("add the products"), copies.chain(pairs.iter().map(product)))
            }
            FeatureMap::RadialUnits(RadialUnits { gains, centres, profile }) => {
                let from = self.multiply(&title("divide by the widths"), from, gains);
                let distance = match profile {
                    Profile::Peaked => (Formula::X + Profile::TIP.into()).through(Function::Sqrt),
                    _ => Formula::X,
                };
                let profile = (Formula::ZERO - distance).exp();
                self.radial_units(&title("radial units"), from, centres.clone(), profile)
            }
        }
    }
}

impl Program {
    /// The inputs and outputs of one row of a series. Its one step scales the inputs.
    pub fn of_series(series: &SeriesModel, codec: &Codec) -> Self {
        let (mut program, scalings) = Self::with_inputs(codec);
        program.answer = program.elementwise("Scale the numbers", 0, scalings);
        let samples = match series {
            SeriesModel::Simulator(simulator) => {
                let nets = counted(simulator.members.len(), "net");
                program.network =
                    format!("a simulator of {nets}, whose sample is the first step from rest");
                if let Some(step) = codec.series.as_ref().and_then(|series| series.step) {
                    let step = brief(step);
                    program.network += &format!(
                        ". A step takes {step}, in the time column's unit or else in seconds"
                    );
                }
                program.first_step_from_rest(simulator, codec)
            }
            SeriesModel::Forecasters(_) => {
                program.network = "a forecaster".into();
                vec![f64::NAN; codec.output_count()]
            }
        };
        program.stored = json!({ "series": series });
        let outputs = codec.target_names().into_iter().zip(samples);
        program.outputs = outputs.map(ProgramOutput::new).collect();
        program
    }

    /// A simulator's answer to the sample row.
    fn first_step_from_rest(&self, simulator: &Simulator, codec: &Codec) -> Vec<f64> {
        let mut features = Vec::new();
        for (column, input) in codec.inputs.iter().zip(&self.inputs) {
            features.extend((0..column.width()).map(|which| column.feature(which, input.sample)));
        }
        let outputs = Mat::zeros(1, codec.output_count());
        let signals =
            Signals { inputs: RowRef::from_slice(&features).as_mat(), outputs: outputs.as_ref() };
        let simulated = simulator.simulate(signals, &Stretch::whole(0..1));
        codec.decode(simulated.as_ref()).row(0).iter().copied().collect()
    }
}
