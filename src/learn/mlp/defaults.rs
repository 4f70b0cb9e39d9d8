//! The size, start and algorithm of a net whose user named none, and whether those that were named
//! suit the data and each other. `docs/defaults.md` has the measurements behind each rule.

use std::ops::RangeInclusive;

use crate::data::{Dataset, FEWEST_TO_SPLIT, Note, SMALL_TABLE, Task, Tie};
use crate::learn::{AlgorithmChoice, Choices, Design, LearnError, loss_for};
use crate::math::net::{Activation, CellRules, Loss, Shape, Start};
use crate::math::optim::Info;
use crate::text::{brief, counted, significant};

/// The arithmetic in the system of one default epoch: about half a second on two cores.
const SYSTEM_FLOPS: f64 = 3e10;
/// Past this many weights, a net of many classes does better, and far sooner, under lbfgs.
const CLASS_WEIGHTS: usize = 1000;
const MANY_CLASSES: usize = 6;
/// The weights that a default first layer keeps to, if its fewest units allow.
const LAYER_WEIGHTS: usize = 1500;
/// With up to this many inputs, the rows can show many bends along each.
const FEW_INPUTS: usize = 4;
const SECOND_LAYER: usize = 12;
/// The most units of a first layer that has a second above it.
const WIDEST_OF_TWO: usize = 30;
/// With this many rows, an epoch gains much and the validation loss has little noise.
const MANY_ROWS: usize = 20_000;
/// The weight decay on the summed loss, for the algorithms that do not find their own.
const DECAY: f64 = 0.3;
/// A squared error below this share of the targets' variance is hardly ever left by a measurement.
const NO_NOISE: f64 = 1e-4;
/// The gradient falls with the error, and passes the usual limit at about five digits.
const PRECISE_MIN_GRAD: f64 = 1e-10;
const FEW_ROWS: usize = 20;
/// From here on an epoch is of dozens of steps, and chance hardly moves the validation loss.
const VERY_MANY_ROWS: usize = 1_000_000;
/// The future drifts from the past, so a series gains little from a long search for a lucky epoch.
const SERIES_PATIENCE: u64 = 6;
/// Completes the design of an mlp or an Elman net, and chooses its algorithm if none is given.
pub fn choose(
    design: &mut Design,
    algorithm: Option<AlgorithmChoice>,
    data: &Dataset,
) -> Result<Choices, LearnError> {
    if data.codec.task() == Task::Clustering {
        return Err(LearnError::conflict("an mlp needs a target", "name one with --target"));
    }
    let mut reasons = Vec::new();
    let shape = choose_layers(design, algorithm.as_ref(), data, &mut reasons)?;

    let mut choices = match algorithm {
        Some(given) => Choices::of(given),
        None => algorithm_for(&shape, data)?,
    };
    reasons.append(&mut choices.reasons);
    check_fit(choices.algorithm.info(), &shape)?;

    let start = design.start.unwrap_or_else(|| start_for(&choices.algorithm, &shape, data));
    start.check()?;
    if design.start.is_none() && design.init.is_none() {
        reasons.push(format!("a {start} start"));
    }
    design.start = Some(start);

    let notes = Vec::from_iter(overparameterised(&shape, data));
    Ok(Choices { reasons, notes, ..choices })
}

/// Fills in the sizes, the activations and the linear connection, and gives the result.
fn choose_layers(
    design: &mut Design,
    algorithm: Option<&AlgorithmChoice>,
    data: &Dataset,
    reasons: &mut Vec<String>,
) -> Result<Shape, LearnError> {
    let all_open = design.hidden.is_none() && design.activation.is_empty() && algorithm.is_none();
    let is_series = data.codec.lags().is_some();
    let rows = data.rows();
    if all_open && is_series && !design.is_recurrent() && rows < FEWEST_TO_SPLIT {
        design.hidden = Some(Vec::new());
        reasons.push("no hidden layer, as so short a series cannot show a curve to be real".into());
    }

    let is_activation_open = design.activation.is_empty();
    let chooses_size = design.hidden.is_none();
    let is_plain = !is_series && !design.is_recurrent() && design.linear != Some(true);
    let may_grow = is_plain && algorithm.is_none_or(is_self_regularising);
    let hidden = design.hidden.get_or_insert_with(|| hidden_layers(data, may_grow));
    if design.activation.is_empty() && !hidden.is_empty() {
        // Tansig units level off, and so would not carry a trend on beyond a limit, or to other times.
        let is_for_other_times = matches!(data.held_out.tie, Tie::Time(_) | Tie::Stretches(_));
        let is_smooth =
            may_grow && (is_small_experiment(data) || has_limits(data) || is_for_other_times);
        design.activation.push(if is_smooth { Activation::Silu } else { Activation::Tansig });
    }
    design.linear.get_or_insert(is_series && !hidden.is_empty());
    if design.output_activation.is_none() {
        design.output_activation = Some(output_activation(algorithm, data, reasons));
    }
    if all_open && too_large_for_gauss_newton(&design.shape(data)?, data).is_some() {
        design.hidden = Some(vec![hidden_units(data, 24..=64)]);
        design.activation = vec![Activation::Relu];
    }

    if data.trends.is_some() && is_activation_open {
        // Under positive weights, relu units could only bend upwards.
        design.activation.fill(Activation::Tansig);
    }

    let shape = design.shape(data)?;
    check_trends(&shape, data)?;
    check_output(&shape, data)?;
    if chooses_size {
        let units: Vec<String> = design.hidden.iter().flatten().map(usize::to_string).collect();
        let activation = shape.layers()[0].activation;
        let rows = counted(data.train.rows(), "training row");
        reasons.push(format!("{} {activation} units, for {rows}", units.join(" and ")));
    }
    Ok(shape)
}

fn start_for(algorithm: &AlgorithmChoice, shape: &Shape, data: &Dataset) -> Start {
    // From small weights, br can take the bends of a curve for noise before it has found them.
    // But where rows count for little, or give only limits, nothing would straighten those bends.
    let is_even = data.codec.weighing.is_none() && !has_limits(data);
    let has_few_inputs = algorithm.name() == "br"
        && shape.inputs() <= FEW_INPUTS
        && is_even
        && !is_small_experiment(data);
    let needs_spread = (has_few_inputs || is_trainbr(algorithm)) && !shape.has_linear();
    if needs_spread { Start::NguyenWidrow } else { Start::Glorot }
}

fn has_limits(data: &Dataset) -> bool {
    data.train.cells.as_ref().is_some_and(CellRules::has_limits)
}

fn is_trainbr(algorithm: &AlgorithmChoice) -> bool {
    algorithm.name() == "br" && algorithm.value("matlab") > 0.0
}

fn is_self_regularising(algorithm: &AlgorithmChoice) -> bool {
    algorithm.name() == "br" && !is_trainbr(algorithm)
}

fn output_activation(
    algorithm: Option<&AlgorithmChoice>,
    data: &Dataset,
    reasons: &mut Vec<String>,
) -> Activation {
    if loss_for(&data.codec) == Loss::Mse {
        return Activation::Purelin;
    }
    match algorithm {
        Some(named) if named.info().squared_error_only || is_trainbr(named) => {
            reasons.push(format!("squared error on 0/1 targets, which {} needs", named.name()));
            Activation::Purelin
        }
        _ => Activation::Softmax,
    }
}

fn overparameterised(shape: &Shape, data: &Dataset) -> Option<Note> {
    let weights = shape.weight_count();
    let values = data.train.rows() * shape.outputs();
    (weights > values).then(|| {
        Note::info(format!(
            "The net has {} for {}, so a close fit to the training rows proves little.",
            counted(weights, "weight"),
            counted(values, "training value")
        ))
    })
}

/// One layer, or if it `may_grow` a wider one on few rows, and a second where that still leaves two
/// training values for each weight. Only a net that regularises itself may grow.
fn hidden_layers(data: &Dataset, may_grow: bool) -> Vec<usize> {
    let inputs = data.codec.feature_count();
    let outputs = data.codec.output_count();
    let widest = (3 * outputs).clamp(20, 64);
    if !may_grow {
        return vec![hidden_units(data, 4..=widest)];
    }
    let affordable = (LAYER_WEIGHTS / (inputs + 1)).max(4).max(outputs);
    // Spare units lead it out of poor minima, and to the inputs that matter.
    let fewest = match data.train.rows() {
        _ if is_small_experiment(data) => 6,
        ..FEW_ROWS => 4,
        _ => 8,
    };
    let first = hidden_units(data, fewest..=widest).min(affordable);
    // The outputs are sums of the last hidden layer, so a curve needs a unit for each.
    let [lower, upper] = [first.min(WIDEST_OF_TWO), outputs.clamp(SECOND_LAYER, widest)];
    let weights = (inputs + 1) * lower + (lower + 1 + outputs) * upper + outputs;
    let has_many_classes = data.codec.labels().is_some() && outputs >= MANY_CLASSES;
    let is_deep =
        !has_many_classes && first > SECOND_LAYER && 2 * weights <= data.train.rows() * outputs;
    if is_deep { vec![lower, upper] } else { vec![first] }
}

/// As many as leave two training values for each weight.
fn hidden_units(data: &Dataset, within: RangeInclusive<usize>) -> usize {
    let inputs = data.codec.feature_count();
    let outputs = data.codec.output_count();
    let affordable = data.train.rows() * outputs / (2 * (inputs + outputs + 1));
    affordable.clamp(*within.start(), *within.end())
}

/// A few dozen measurements of several inputs, which can show a gentle curve and no more.
fn is_small_experiment(data: &Dataset) -> bool {
    data.train.rows() < SMALL_TABLE.end
        && data.validation.is_empty()
        && data.codec.feature_count() > 1
        && data.codec.task() == Task::Regression
        && !is_to_be_learnt_exactly(data)
}

/// A truth table or a handful of labelled rows, such as XOR, which any decay would take for noise.
fn is_to_be_learnt_exactly(data: &Dataset) -> bool {
    let is_binary = |input: faer::ColRef<f64>| {
        input.iter().all(|&value| [input.min(), input.max()].contains(&Some(value)))
    };
    data.train.rows() < FEW_ROWS
        && data.validation.is_empty()
        && (data.codec.labels().is_some() || data.train.inputs.col_iter().all(is_binary))
}

/// Why the net should do without a second-order algorithm, if it should.
fn too_large_for_gauss_newton(shape: &Shape, data: &Dataset) -> Option<String> {
    let weights = shape.weight_count();
    // Rows are sampled, so only the smaller side of J counts: in a factor, and in the dual's
    // product.
    let order = weights.min(data.train.rows() * shape.outputs()) as f64;
    let flops = order * order * weights as f64;
    let has_many_classes =
        shape.loss_kind() == Loss::CrossEntropy && shape.outputs() >= MANY_CLASSES;
    let weights_text = counted(weights, "weight");
    if has_many_classes && weights > CLASS_WEIGHTS {
        Some(format!("it is the better for {} classes and {weights_text}", shape.outputs()))
    } else if flops > SYSTEM_FLOPS || 3.0 * matrix_bytes(shape) > MATRIX_BYTES {
        Some(format!("a second-order epoch on {weights_text} would take {flops:.1e} operations"))
    } else {
        None
    }
}

fn algorithm_for(shape: &Shape, data: &Dataset) -> Result<Choices, LearnError> {
    let decay = significant(DECAY / data.train.rows() as f64, 2).parse().unwrap_or(0.0);
    let too_large = too_large_for_gauss_newton(shape, data);
    let mut patience = None;
    let (name, (setting, value), reason) = match too_large.as_deref() {
        Some(reason) => ("lbfgs", ("decay", decay), reason),
        None if is_to_be_learnt_exactly(data) => {
            ("lm", ("decay", 0.0), "so few rows are to be learnt exactly")
        }
        None if shape.has_linear() && data.codec.lags().is_some() => {
            patience = Some(SERIES_PATIENCE);
            ("lm", ("mu", 10.0), "short steps leave a series' linear fit only as far as they must")
        }
        None => {
            let has_many_rows = data.train.rows() >= MANY_ROWS;
            patience = Some(match data.train.rows() {
                VERY_MANY_ROWS.. => 2,
                MANY_ROWS.. => 5,
                _ => 20,
            });
            let min_gain = if has_many_rows { 0.005 } else { 0.001 };
            ("br", ("min_gain", min_gain), "it finds its own decay and which inputs matter")
        }
    };
    let mut algorithm = AlgorithmChoice::named(name)?;
    algorithm.set(setting, value)?;
    let mut min_grad = None;
    if name == "br" {
        algorithm.set("precise_below", NO_NOISE)?;
        algorithm.set("wary", 1.0)?;
        // Without validation rows, only the gradient can end a fit to noisy data.
        min_grad = (!data.validation.is_empty()).then_some(PRECISE_MIN_GRAD);
    }
    let reasons = vec![format!("{name}, as {reason}")];
    Ok(Choices { reasons, patience, min_grad, ..Choices::of(algorithm) })
}

/// The most that an algorithm's weights × weights matrices may take.
pub const MATRIX_BYTES: f64 = 4e9;

/// The size of one weights × weights matrix.
pub fn matrix_bytes(shape: &Shape) -> f64 {
    (shape.weight_count() as f64).powi(2) * 8.0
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

/// Refuses an activation that would undo the signs of the weights.
fn check_trends(shape: &Shape, data: &Dataset) -> Result<(), LearnError> {
    let mut activations = shape.layers().iter().map(|layer| layer.activation);
    match activations.find(|activation| activation.can_fall() && data.trends.is_some()) {
        Some(activation) => Err(LearnError::conflict(
            format!("a {activation} unit both rises and falls, and so keeps to no trend"),
            "choose tansig, or leave out --increasing and --decreasing",
        )),
        None => Ok(()),
    }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::classic::tests::dataset;

    fn completed(table: &str) -> (Design, Choices) {
        let mut design = Design::default();
        let choices = design.complete(None, &dataset(table)).unwrap();
        (design, choices)
    }

    #[test]
    fn a_truth_table_is_learnt_exactly() {
        let (design, choices) = completed("a,b,y\n0,0,off\n0,1,on\n1,0,on\n1,1,off");
        assert_eq!(design.hidden, Some(vec![4]));
        assert_eq!(design.output_activation, Some(Activation::Softmax));
        assert_eq!(choices.algorithm.name(), "lm");
    }

    #[test]
    fn a_second_layer_needs_two_training_values_for_each_weight() {
        // A 1-20-12-1 net has 40 + 252 + 13 = 305 weights.
        for (rows, hidden) in [(609, vec![20]), (610, vec![20, 12])] {
            let lines =
                (0..rows).map(|x| format!("\n{},{}", f64::from(x).cos(), f64::from(x).sin()));
            let (design, choices) = completed(&format!("x,y{}", String::from_iter(lines)));
            assert_eq!(design.hidden, Some(hidden));
            assert_eq!(choices.algorithm.name(), "br");
        }
    }
}
