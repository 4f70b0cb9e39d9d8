//! Where the data came from, how its rows were divided, and how its columns were prepared.

use crate::data::stage::Linked;
use crate::data::{Codec, Dataset, Input, Quantity, Scale, Source, Split, Tie, Weighing};
use crate::learn::LossKind;
use crate::show::report::figures::MOST_TARGETS;
use crate::text::{brief, counted, joined, listed, percent, thousands};

/// The first paragraph of the methods.
pub fn paragraph(data: &Dataset, loss: LossKind) -> String {
    let source = source(&data.spec.source);
    let task = task(&data.codec, loss);
    let mut sentences = vec![format!("The data came from {source}, and the task was to {task}.")];
    sentences.extend(division(data));
    sentences.push(scaling(data));
    sentences.extend(preparation(data));
    sentences.join(" ")
}

fn source(source: &Source) -> String {
    match source {
        Source::File(_) | Source::Files(_) => {
            let paths = source.paths().iter();
            listed(paths.map(|path| path.file_name().unwrap_or_default().to_string_lossy()), 3)
        }
        Source::Formula { y, noise: 0.0, .. } => format!("the formula y = {y}"),
        Source::Formula { y, noise, .. } => {
            format!("the formula y = {y}, with normal noise of standard deviation {noise}")
        }
        Source::Table(_) => "a table in the scenario".into(),
    }
}

fn task(codec: &Codec, loss: LossKind) -> String {
    let inputs = counted(codec.inputs.len(), "column");
    let names = codec.target_names();
    let targets = if names.len() > MOST_TARGETS {
        counted(names.len(), "target")
    } else {
        joined(names, "and")
    };
    match (loss, codec.labels(), &codec.series) {
        (LossKind::Quantisation, ..) => format!("map its rows, by {inputs}"),
        (LossKind::Energy, ..) => {
            format!("store its rows as patterns, and recall them from {inputs}")
        }
        (_, Some(labels), _) => {
            format!("predict {targets} ({}) from {inputs}", counted(labels.len(), "class"))
        }
        (_, None, Some(series)) => format!("predict {}", series.method(&targets, &inputs)),
        (_, None, None) => format!("predict {targets} from {inputs}"),
    }
}

/// How many rows each split has, and how they came there.
fn division(data: &Dataset) -> Vec<String> {
    let [train, validation, test] = data.parts().map(|part| part.rows());
    let Some(test_file) = &data.spec.test else {
        return vec![split(data, [train, validation, test])];
    };
    vec![
        split(data, [train, validation, 0]),
        format!("The {} came from {}.", counted(test, "test row"), source(test_file)),
    ]
}

fn split(data: &Dataset, rows: [usize; 3]) -> String {
    let all = counted(rows.iter().sum(), "row");
    if rows[1..] == [0, 0] {
        return format!("All {all} were used for training.");
    }
    let how = match &data.spec.split {
        Some(Split::Random(..)) if let Some(group) = data.held_out.group() => {
            &format!("at random, keeping the rows of each {group} together,")
        }
        Some(Split::Random(..)) if let Tie::Stretches(length) = data.held_out.tie => {
            &format!("at random, in whole stretches of {length} rows,")
        }
        Some(Split::Random(..)) if data.held_out.tie == Tie::Clusters => {
            "at random, keeping rows with nearly the same inputs together,"
        }
        Some(Split::Random(..)) if data.held_out.tie == Tie::Copies => {
            "at random, keeping rows with the same inputs together,"
        }
        Some(Split::Random(..)) if data.codec.labels().is_some() => "at random within each class",
        Some(Split::Random(..)) => "at random",
        Some(Split::Time(..)) => "in time order",
        Some(Split::Blocks(..)) if data.codec.lags().is_some() => "in time order",
        Some(Split::Blocks(..)) => "in file order",
        Some(Split::Fold { .. }) => "as one fold of a cross-validation",
        _ => "as specified beforehand",
    };
    let mut shares = Vec::new();
    for (count, purpose) in rows.into_iter().zip(["training", "validation", "testing"]) {
        if count > 0 {
            shares.push(format!("{} for {purpose}", thousands(count as u64)));
        }
    }
    format!("The {all} were divided {how} into {}.", joined(shares, "and"))
}

fn scaling(data: &Dataset) -> String {
    let of_inputs = data.spec.scale.unwrap_or(Scale::Std);
    let of_targets = data.spec.target_scale.unwrap_or(of_inputs);
    if data.codec.quantities().is_empty() {
        format!("Numeric inputs were {}.", scaled(of_inputs))
    } else if of_targets == of_inputs {
        format!("Numeric inputs and targets were {}.", scaled(of_inputs))
    } else {
        format!("Numeric inputs were {}, and targets {}.", scaled(of_inputs), scaled(of_targets))
    }
}

fn scaled(scale: Scale) -> String {
    match scale {
        Scale::None => "left unscaled".into(),
        Scale::Std => "standardised to the training rows' mean and standard deviation".into(),
        Scale::Robust => {
            scaled(Scale::Std)
                + ", after any far values of an input had been drawn in logarithmically"
        }
        Scale::MinMax => scaled(Scale::Range(-1.0, 1.0)),
        Scale::Range(low, high) => format!("mapped from their training range onto [{low}, {high}]"),
    }
}

/// All else that was done to the columns and the rows.
fn preparation(data: &Dataset) -> Vec<String> {
    let codec = &data.codec;
    let mut sentences = Vec::new();
    let mut of_inputs = |is_so: &dyn Fn(&Input) -> bool, what: &str| {
        let names =
            Vec::from_iter(codec.inputs.iter().filter(|input| is_so(input)).map(Input::name));
        if !names.is_empty() {
            sentences.push(what.replace("{}", &listed(names, 6)));
        }
    };
    let is_number =
        |input: &Input, is_so: fn(&Quantity) -> bool| input.as_number().is_some_and(is_so);
    let has_effects = |input: &Input| matches!(input, Input::Category(own) if own.has_effects());
    of_inputs(
        &|input| input.as_number().is_none() && !has_effects(input),
        "Categories were coded as indicators.",
    );
    of_inputs(
        &has_effects,
        "The labels of {} were coded by their shrunken additive effects, out of fold in training.",
    );
    of_inputs(&|input| is_number(input, Quantity::is_logged), "The logarithm was taken of {}.");
    of_inputs(&|input| is_number(input, Quantity::is_angle), "Sines and cosines stood for {}.");
    of_inputs(
        &|input| is_number(input, Quantity::flags_blanks),
        "An indicator marked the blanks of {}.",
    );
    sentences.push("Any missing input took its training mean.".into());
    if let Some(pca) = &codec.pca {
        let kept = counted(pca.components.len(), "principal component");
        let share = percent(pca.variance_kept);
        sentences
            .push(format!("The inputs were reduced to {kept}, with {share} of their variance."));
    }
    if let Some((off, on)) = codec.coding() {
        sentences.push(format!("Classes were coded as {off} and {on}."));
    }
    sentences.extend(targets(data));
    if !data.outliers.lines.is_empty() {
        let rows = counted(data.outliers.lines.len(), "row");
        sentences.push(format!("A value far beyond all others excluded {rows}."));
    }
    if let Some(weighing) = &codec.weighing {
        let weight = match weighing {
            Weighing::Weights(name) => name.clone(),
            Weighing::Sigma(name) => format!("the inverse square of {name}"),
        };
        sentences.push(format!("Each row was weighted by {weight}, in the fit and the errors."));
    }
    if data.spec.class_weights.is_some() {
        sentences.push("Each row's loss was weighted by its class.".into());
    }
    sentences
}

/// What was made of the numeric targets, beyond scaling them.
fn targets(data: &Dataset) -> Vec<String> {
    let mut sentences = Vec::new();
    for target in data.codec.quantities() {
        let name = &target.name;
        sentences.push(match target.linked() {
            Some(Linked::Count { .. }) => {
                format!("The count {name} was fitted by Poisson deviance.")
            }
            Some(Linked::Chance) => format!("The probability of {name} was fitted by log loss."),
            None if target.turn().is_some() => {
                format!("The sine and cosine of {name} were fitted.")
            }
            None if !target.is_logged() => continue,
            None if data.spec.answers_means() => {
                format!("The logarithm of {name} was fitted, and undone with a smearing factor.")
            }
            None => format!("The logarithm of {name} was fitted."),
        });
    }
    if let Some((_, whole)) = data.codec.shares() {
        sentences.push(format!("Predicted shares were scaled to sum to {}.", brief(whole)));
    }
    if data.train.cells.as_ref().is_some_and(|cells| cells.has_limits()) {
        sentences.push("Censored values were fitted by a Tobit likelihood, and not scored.".into());
    }
    for (names, way) in [(&data.spec.increasing, "fall"), (&data.spec.decreasing, "rise")] {
        if !names.is_empty() {
            let names = joined(names.clone(), "or");
            sentences.push(format!("The weights' signs let no prediction {way} with {names}."));
        }
    }
    sentences
}
