//! The steps of a blend: each member's stages and layers, and then their mean.

use crate::data::stage::{Formula, Transform};
use crate::learn::network::blend::{Blend, Member};
use crate::learn::network::feature_map::{FeatureMap, Profile, RadialUnits};
use crate::math::net::{Activation, Loss};
use crate::math::temperature::Temperature;
use crate::model::export::program::{Operation, Program, VectorId};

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
        for stage in &member.stages {
            from = self.stage(stage, from, title);
        }
        let mut net = member.net.clone();
        Temperature::scaling(weight, net.shape.outputs()).apply_to(&mut net);
        self.layers(&net, from, &format!("{title}, layer"))
    }

    fn stage(&mut self, stage: &FeatureMap, from: VectorId, member: &str) -> VectorId {
        let width = self.size_of(from);
        let title = |action: &str| format!("{member}: {action}");
        match stage {
            FeatureMap::Warp(warp) => {
                let formulas = warp.columns.iter().map(|stages| stages.apply(Formula::X));
                self.elementwise(&title("even out the features"), from, formulas)
            }
            FeatureMap::Curves(curves) => {
                let operation = Operation::Curves { from, curves: curves.clone() };
                self.push(&title("add the learned encodings"), width + curves.len(), operation)
            }
            FeatureMap::Products(pairs) => {
                let operation = Operation::Products { from, pairs: pairs.clone() };
                self.push(&title("add the products"), width + pairs.len(), operation)
            }
            FeatureMap::RadialUnits(RadialUnits { gains, centres, profile }) => {
                let from = self.multiply(&title("divide by the widths"), from, gains);
                let tip = (*profile == Profile::Peaked).then_some(Profile::TIP);
                let operation =
                    Operation::Radial { from, centres: centres.clone(), sharpness: 1.0, tip };
                self.push(&title("radial units"), centres.len(), operation)
            }
        }
    }
}
