//! The steps of a blend: each member's stages and layers, and then their mean.

use super::program::{Operation, Program, Term, Vector};
use crate::blend::{Blend, Bumps, Member, Profile, Stage, Temperature};
use crate::data::stage::{Formula, Transform};
use crate::net::{Activation, Loss};

impl Program {
    /// Gives the vector of the blend's outputs.
    pub(super) fn blend(&mut self, blend: &Blend, features: Vector) -> Vector {
        let count = blend.members().count() as f64;
        let mut of = Vec::new();
        for ingredient in &blend.ingredients {
            for (part, member) in ingredient.members.iter() {
                let title = format!("Member {} ({})", of.len() + 1, ingredient.recipe);
                of.push(self.member(member, count * ingredient.share * part, features, &title));
            }
        }
        let mean = self.push("The members' mean", blend.outputs, Operation::Mean { of });
        if blend.loss == Loss::Mse {
            return mean;
        }
        let row = |unit| (0..blend.outputs).map(|at| f64::from(at == unit)).collect();
        let terms = vec![Term { from: mean, weights: (0..blend.outputs).map(row).collect() }];
        let biases = vec![0.0; blend.outputs];
        let softmax = Operation::Layer { terms, biases, activation: Activation::Softmax };
        self.push("From logits to probabilities", blend.outputs, softmax)
    }

    /// Its outputs are multiplied by `weight`, so that a plain mean gives each member its share.
    fn member(&mut self, member: &Member, weight: f64, features: Vector, title: &str) -> Vector {
        let mut from = features;
        for stage in &member.stages {
            from = self.stage(stage, from, title);
        }
        let mut net = member.net.clone();
        Temperature::scaling(weight, net.shape.outputs()).apply_to(&mut net);
        self.layers(&net, from, &format!("{title}, layer"))
    }

    fn stage(&mut self, stage: &Stage, from: Vector, member: &str) -> Vector {
        let width = self.size_of(from);
        match stage {
            Stage::Warp(warp) => {
                let formulas = warp.columns.iter().map(|stages| stages.apply(Formula::X));
                self.elementwise(
                    &format!("{member}: even out the features"),
                    from,
                    formulas.collect(),
                )
            }
            Stage::Curves(curves) => {
                let operation = Operation::Curves { from, curves: curves.clone() };
                self.push(
                    &format!("{member}: add the learned encodings"),
                    width + curves.len(),
                    operation,
                )
            }
            Stage::Products(pairs) => {
                let operation = Operation::Products { from, pairs: pairs.clone() };
                self.push(&format!("{member}: add the products"), width + pairs.len(), operation)
            }
            Stage::Bumps(Bumps { gains, centres, profile }) => {
                let formulas = gains.iter().map(|&gain| Formula::X * gain.into()).collect();
                let from =
                    self.elementwise(&format!("{member}: divide by the widths"), from, formulas);
                let tip = (*profile == Profile::Peaked).then_some(Profile::TIP);
                let operation =
                    Operation::Bumps { from, centres: centres.clone(), sharpness: 1.0, tip };
                self.push(&format!("{member}: radial units"), centres.len(), operation)
            }
        }
    }
}
