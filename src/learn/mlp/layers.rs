//! The layers that a design describes, and whether they suit the data and the algorithm.

use crate::data::{Dataset, Task};
use crate::learn::{Design, Kind, LearnError};
use crate::math::net::{Activation, Layer, Loss, Net, Shape};
use crate::math::optim::Info;
use crate::text::{brief, counted};

/// The most that an algorithm's weights × weights matrices may take.
pub const MATRIX_BYTES: f64 = 4e9;

/// Whether the first layer also takes its own outputs from the row before.
pub fn is_recurrent(design: &Design) -> bool {
    design.kind == Kind::Elman
}

/// The size of one weights × weights matrix.
pub fn matrix_bytes(shape: &Shape) -> f64 {
    (shape.weight_count() as f64).powi(2) * 8.0
}

/// The layers of a completed design.
pub fn shape(design: &Design, data: &Dataset) -> Result<Shape, LearnError> {
    let hidden = design.hidden.as_deref().unwrap_or_default();
    if design.activation.len() > 1 && design.activation.len() != hidden.len() {
        let given = counted(design.activation.len(), "activation");
        let problem = format!("{given} for {}", counted(hidden.len(), "hidden layer"));
        return Err(LearnError::conflict(problem, "give one for all, or one for each"));
    }
    let output = design.output_activation.unwrap_or(Activation::Purelin);
    let layers = hidden.iter().copied().zip(design.activation.iter().copied().cycle());
    let layers = layers.chain([(data.codec.output_count(), output)]);
    let layers = layers.map(|(units, activation)| Layer { units, activation }).collect();
    let context = hidden.first().filter(|_| is_recurrent(design)).unwrap_or(&0);
    let inputs = data.codec.feature_count().saturating_add(*context);
    Ok(Shape::new(inputs, layers, design.linear == Some(true))?)
}

/// Takes the layers from the starting weights, and refuses a design that says otherwise.
pub fn follow_init(design: &mut Design, net: &Net, data: &Dataset) -> Result<(), LearnError> {
    let Some((output, hidden)) = net.shape.layers().split_last() else { return Ok(()) };
    design.hidden.get_or_insert_with(|| hidden.iter().map(|layer| layer.units).collect());
    if design.activation.is_empty() {
        design.activation = hidden.iter().map(|layer| layer.activation).collect();
    }
    design.output_activation.get_or_insert(output.activation);
    design.linear.get_or_insert(net.shape.has_linear());
    let wanted = shape(design, data)?;
    if wanted == net.shape {
        return Ok(());
    }
    let given = describe(&net.shape);
    let wanted = describe(&wanted);
    let problem = format!(
        "the starting weights are for {given}, but the data and settings call for {wanted}"
    );
    Err(LearnError::conflict(problem, "change them to fit, or leave out --init"))
}

fn describe(shape: &Shape) -> String {
    let layers = shape.layers().iter().map(|l| format!(", {} {}", l.units, l.activation));
    let linear = if shape.has_linear() { " and a linear connection" } else { "" };
    format!("{}{}{linear}", counted(shape.inputs(), "input"), layers.collect::<String>())
}

/// Refuses a softmax where the targets are not one output for each class.
pub fn check_output(shape: &Shape, data: &Dataset) -> Result<(), LearnError> {
    let one_per_class = data.codec.task() == Task::Classification && data.codec.coding().is_none();
    if shape.loss_kind() == Loss::CrossEntropy && !one_per_class {
        let way_out = "add --task classification, or choose another --output-activation";
        return Err(LearnError::conflict(
            "a softmax output is for classes with no --coding",
            way_out,
        ));
    }
    Ok(())
}

/// Refuses an algorithm that cannot train this net, or not within memory.
pub fn check_fit(info: &Info, shape: &Shape) -> Result<(), LearnError> {
    let name = info.name;
    if info.squared_error_only && shape.loss_kind() != Loss::Mse {
        return Err(LearnError::conflict(
            format!(
                "{name} uses squared error, and this net has a softmax output with cross-entropy"
            ),
            format!("choose lm, or start a run with --algorithm {name} and no softmax"),
        ));
    }
    let bytes = info.square_matrices as f64 * matrix_bytes(shape);
    if bytes > MATRIX_BYTES {
        let problem = format!(
            "{name} on {} needs {} GB for its matrices, and the limit is {} GB",
            counted(shape.weight_count(), "weight"),
            brief(bytes / 1e9),
            brief(MATRIX_BYTES / 1e9)
        );
        let way_out = "choose fewer --hidden units, or --algorithm scg or lbfgs";
        return Err(LearnError::TooLarge { problem, way_out });
    }
    Ok(())
}
