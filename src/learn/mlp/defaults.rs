//! The size, start and algorithm of a net whose user named none. `docs/defaults.md` has the
//! measurements behind each rule.

use crate::data::{Dataset, Note, Task};
use crate::learn::{Algorithm, Choices, Design, LearnError};
use crate::net::{Activation, Layer, Loss, Net, Shape, Start};
use crate::optim::Info;
use crate::text::{brief, counted};

/// The arithmetic that one default epoch may take: about a second on two cores.
const EPOCH_FLOPS: f64 = 5e10;
/// The most that an algorithm's weights × weights matrices may take.
const MATRIX_BYTES: f64 = 4e9;

pub fn choose(
    design: &mut Design,
    algorithm: Option<Algorithm>,
    data: &Dataset,
    recurrent: bool,
) -> Result<Choices, LearnError> {
    if data.codec.task() == Task::Clustering {
        return Err(LearnError::Mismatch("an mlp needs a target: name one with --target".into()));
    }
    let mut reasons = Vec::new();
    if let Some(net) = design.init.clone() {
        follow_init(design, &net, data)?;
    }
    let (rows, classes) = (data.train.rows(), data.codec.task() == Task::Classification);
    let hidden = design.hidden.get_or_insert_with(|| {
        let units = hidden_units(data);
        reasons.push(format!("{units} hidden units, for {}", counted(rows, "training row")));
        vec![units]
    });
    if design.activation.is_empty() && !hidden.is_empty() {
        design.activation.push(Activation::Tansig);
    }
    design.output_activation.get_or_insert_with(|| match &algorithm {
        _ if !classes || data.codec.coding().is_some() => Activation::Purelin,
        Some(named) if named.info().squared_error_only => {
            reasons.push(format!("squared error on 0/1 targets, which {} needs", named.name()));
            Activation::Purelin
        }
        _ => Activation::Softmax,
    });
    design.linear.get_or_insert(data.codec.lags().is_some() && !hidden.is_empty());
    design.start.get_or_insert(Start::Glorot).check()?;

    let shape = shape(design, data, recurrent)?;
    check_output(&shape, data)?;
    let algorithm = match algorithm {
        Some(named) => named,
        None => {
            let (algorithm, reason) = algorithm_for(&shape, data)?;
            reasons.push(reason);
            algorithm
        }
    };
    check_fit(algorithm.info(), &shape)?;
    Ok(Choices { algorithm, reasons, notes: Vec::from_iter(overparameterised(&shape, data)) })
}

fn overparameterised(shape: &Shape, data: &Dataset) -> Option<Note> {
    let (weights, values) = (shape.weight_count(), data.train.rows() * shape.outputs());
    (weights > values).then(|| {
        Note::info(format!(
            "The net has {} for {}, so a close fit to the training rows proves little.",
            counted(weights, "weight"),
            counted(values, "training value")
        ))
    })
}

fn hidden_units(data: &Dataset) -> usize {
    let (inputs, outputs) = (data.codec.feature_count(), data.codec.output_count());
    let values = data.train.rows() * outputs;
    let affordable = values / (2 * (inputs + outputs + 1));
    affordable.clamp(4, 20.max(3 * outputs).min(64))
}

fn algorithm_for(shape: &Shape, data: &Dataset) -> Result<(Algorithm, String), LearnError> {
    let weights = shape.weight_count();
    let flops = shape.gauss_newton_flops(data.train.rows()) + (weights as f64).powi(3);
    let (name, reason) = if flops > EPOCH_FLOPS {
        let (weights, gigaflops) = (counted(weights, "weight"), brief(flops / 1e9));
        ("scg", format!("an lm epoch on {weights} would take {gigaflops} billion operations"))
    } else if shape.loss_kind() == Loss::Mse {
        ("br", "Levenberg-Marquardt that regularises itself".into())
    } else {
        ("lm", "the quickest to converge on a net of this size".into())
    };
    Ok((Algorithm::named(name)?, format!("{name}: {reason}")))
}

/// The layers of a completed design.
pub fn shape(design: &Design, data: &Dataset, recurrent: bool) -> Result<Shape, LearnError> {
    let hidden = design.hidden.as_deref().unwrap_or_default();
    if design.activation.len() > 1 && design.activation.len() != hidden.len() {
        let given = counted(design.activation.len(), "activation");
        return Err(LearnError::Mismatch(format!(
            "{given} for {}: give one for all, or one for each",
            counted(hidden.len(), "hidden layer")
        )));
    }
    let output = design.output_activation.unwrap_or(Activation::Purelin);
    let layers = hidden.iter().copied().zip(design.activation.iter().copied().cycle());
    let layers = layers.chain([(data.codec.output_count(), output)]);
    let layers = layers.map(|(units, activation)| Layer { units, activation }).collect();
    let context = hidden.first().filter(|_| recurrent).unwrap_or(&0);
    Ok(Shape::new(
        data.codec.feature_count().saturating_add(*context),
        layers,
        design.linear == Some(true),
    )?)
}

/// Takes the layers from the starting weights, and refuses a design that says otherwise.
fn follow_init(design: &mut Design, net: &Net, data: &Dataset) -> Result<(), LearnError> {
    let Some((output, hidden)) = net.shape.layers().split_last() else { return Ok(()) };
    design.hidden.get_or_insert_with(|| hidden.iter().map(|layer| layer.units).collect());
    if design.activation.is_empty() {
        design.activation = hidden.iter().map(|layer| layer.activation).collect();
    }
    design.output_activation.get_or_insert(output.activation);
    design.linear.get_or_insert(net.shape.has_linear());
    let wanted = shape(design, data, false)?;
    if wanted == net.shape {
        return Ok(());
    }
    Err(LearnError::Mismatch(format!(
        "the starting weights are for {}, but the data and settings call for {}; \
         change them to fit, or leave out --init",
        describe(&net.shape),
        describe(&wanted)
    )))
}

fn describe(shape: &Shape) -> String {
    let layers = shape.layers().iter().map(|l| format!(", {} {}", l.units, l.activation));
    let linear = if shape.has_linear() { " and a linear connection" } else { "" };
    format!("{}{}{linear}", counted(shape.inputs(), "input"), layers.collect::<String>())
}

fn check_output(shape: &Shape, data: &Dataset) -> Result<(), LearnError> {
    let one_per_class = data.codec.task() == Task::Classification && data.codec.coding().is_none();
    if shape.loss_kind() == Loss::CrossEntropy && !one_per_class {
        let message = "a softmax output is for classes with no --coding: \
                       add --task classification, or choose another --output-activation";
        return Err(LearnError::Mismatch(message.into()));
    }
    Ok(())
}

/// Refuses an algorithm that cannot train this net, or not within memory.
pub fn check_fit(info: &Info, shape: &Shape) -> Result<(), LearnError> {
    let name = info.name;
    if info.squared_error_only && shape.loss_kind() != Loss::Mse {
        return Err(LearnError::Mismatch(format!(
            "{name} uses squared error, and this net has a softmax output with cross-entropy; \
             choose lm, or start a run with --algorithm {name} and no softmax"
        )));
    }
    let bytes = info.square_matrices as f64 * (shape.weight_count() as f64).powi(2) * 8.0;
    if bytes > MATRIX_BYTES {
        return Err(LearnError::Mismatch(format!(
            "{name} on {} needs {} GB for its matrices, and the limit is {} GB; \
             choose fewer --hidden units, or --algorithm scg or lbfgs",
            counted(shape.weight_count(), "weight"),
            brief(bytes / 1e9),
            brief(MATRIX_BYTES / 1e9)
        )));
    }
    Ok(())
}
