//! The steps of each kind of network that can be exported.

use std::f64::consts::LN_2;

use serde_json::json;

use crate::learn::{Network, Radial};
use crate::math::net::{Activation, Net};
use crate::model::export::program::{Operation, Program, Term, VectorId};
use crate::text::{counted, dashed};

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
            let mut biases = layer.biases;
            let mut activation = layer.activation;
            let mut terms = vec![Term { from, weights: layer.weights }];
            if number == last
                && let Some(weights) = net.linear()
            {
                terms.push(Term { from: features, weights });
            }
            if let Activation::SlopedLogsig(slope) = activation {
                let weights = terms.iter_mut().flat_map(|term| term.weights.iter_mut().flatten());
                for weight in weights.chain(&mut biases) {
                    *weight *= slope;
                }
                activation = Activation::Logsig;
            }
            from = self.layer(&title, terms, biases, activation);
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
        let operation = Operation::Radial { from, centres, sharpness, tip: None };
        let units = self.push("Gaussian units", radial.centres.len(), operation);
        let term = Term { from: units, weights: radial.weights.clone() };
        Ok(self.affine("Output layer", vec![term], radial.biases.clone()))
    }
}
