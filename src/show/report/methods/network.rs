//! The network's layers, and the weights that it started from.

use crate::learn::Network;
use crate::math::net::{Net, Start};
use crate::run::scenario::Plan;
use crate::run::train::Session;
use crate::text::{counted, dashed, joined, thousands};

/// The opening of the paragraph on the model.
pub fn sentences(session: &Session) -> String {
    let plan = session.plan();
    let seed = plan.seed;
    let network = session.model().network;
    let (Network::Layers(net) | Network::Recurrent(net)) = &network else {
        let kind = plan.design.kind.name();
        let sizes = dashed(&network.sizes());
        return format!("The network ({kind}, seed {seed}) had the sizes {sizes}.");
    };
    let mut text = layers(net, network.sizes()[0]);
    text += &format!(" The starting weights {}, and the random seed was {seed}.", start(plan));
    if net.can_start_from_linear_fit() && plan.init.is_none() {
        text += " The direct connections were then set to the least-squares fit, and the other \
                 output weights made small.";
    }
    text
}

fn start(plan: &Plan) -> String {
    match plan.design.start {
        _ if plan.init.is_some() => "were taken from an earlier net".into(),
        _ if plan.design.genetic.is_some() => "came from a genetic search".into(),
        Some(Start::NguyenWidrow) => "were drawn by the Nguyen-Widrow method".into(),
        Some(Start::Glorot) => "were drawn by Glorot's method".into(),
        Some(Start::Uniform(low, high)) => format!("were drawn uniformly from [{low}, {high}]"),
        None => "were 0".into(),
    }
}

/// A net that takes more than its `inputs` takes its own hidden layer's outputs too.
fn layers(net: &Net, inputs: usize) -> String {
    let shape = &net.shape;
    let hidden_layers = shape.layers().len() - 1;
    let mut parts = vec![counted(inputs, "input")];
    for (at, layer) in shape.layers().iter().enumerate() {
        let units = |noun: &str| counted(layer.units, &format!("{} {noun}", layer.activation));
        if at < hidden_layers {
            parts.push(format!("a hidden layer of {}", units("unit")));
        } else {
            parts.push(units("output"));
        }
    }
    let mut parts = joined(parts, "and");
    if shape.has_linear() {
        parts += ", with direct connections from inputs to outputs";
    }
    let kind = if shape.inputs() > inputs { "recurrent (Elman)" } else { "feed-forward" };
    let weights = thousands(shape.weight_count() as u64);
    format!("The {kind} network had {parts} ({weights} weights and biases).")
}
