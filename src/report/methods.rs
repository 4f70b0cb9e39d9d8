//! How a run was made, in the words of a paper's methods, and the command that makes it again.

use super::figures::MOST_TARGETS;
use crate::data::{Dataset, Input, Scale, Source, Split, Tie};
use crate::knob::Knob;
use crate::learn::{Algorithm, COMMITTEE_FOLDS, LossKind, Network};
use crate::net::{Net, Start};
use crate::protocol::{Change, Intro, Stop};
use crate::run::{Folder, Review};
use crate::text::{brief, counted, dashed, joined, shell_word, thousands};
use crate::train::Session;

/// Changes at more epochs than this are left to the journal.
const MOST_CHANGES: usize = 12;

pub fn paragraphs(review: &Review, intro: &Intro) -> Vec<String> {
    let session = &review.session;
    if let Some(blend) = super::blend::methods(session) {
        return vec![data(&session.plan().data, intro.loss_kind), blend];
    }
    let training = [
        network(session),
        training(session, intro),
        changes(review),
        folds(session),
        ending(session),
    ];
    let training: Vec<_> = training.into_iter().filter(|sentence| !sentence.is_empty()).collect();
    vec![data(&session.plan().data, intro.loss_kind), training.join(" ")]
}

/// The scenario alone repeats a run only if nobody steered it and no clock stopped it.
pub fn command(review: &Review, folder: &str) -> String {
    match review.session.journal() {
        [only] if matches!(only.change, Change::Stop(stop) if ![Stop::User, Stop::Time].contains(&stop)) =>
        {
            format!("nntop train {}", shell_word(&format!("{folder}/{}", Folder::SCENARIO)))
        }
        _ => format!("nntop replay {}", shell_word(folder)),
    }
}

/// Short where that loses nothing.
fn exact(value: f64) -> String {
    Some(brief(value)).filter(|text| text.parse() == Ok(value)).unwrap_or_else(|| value.to_string())
}

fn source(source: &Source) -> String {
    match source {
        Source::File(path) => path.file_name().unwrap_or_default().to_string_lossy().into(),
        Source::Formula { y, .. } => format!("the formula y = {y}"),
        Source::Table(_) => "a table in the scenario".into(),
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

fn data(data: &Dataset, loss: LossKind) -> String {
    let (codec, spec) = (&data.codec, &data.spec);
    let (mut targets, inputs) = (codec.target_names(), counted(codec.inputs.len(), "column"));
    if targets.len() > MOST_TARGETS {
        targets = vec![counted(targets.len(), "target")];
    }
    let targets = joined(targets, "and");
    let task = match (codec.labels(), &codec.series) {
        (Some(labels), _) => {
            format!("{targets} ({}) from {inputs}", counted(labels.len(), "class"))
        }
        (_, Some(series)) => series.method(&targets, &inputs),
        _ => format!("{targets} from {inputs}"),
    };
    let task = match loss {
        LossKind::Quantisation => format!("map its rows, by {inputs}"),
        LossKind::Energy => format!("store its rows as patterns, and recall them from {inputs}"),
        _ => format!("predict {task}"),
    };
    let (source, split) = (source(&spec.source), split(data));
    let mut text = format!("The data came from {source}, and the task was to {task}. {split}");
    let scale = spec.scale.unwrap_or(Scale::Std);
    text += &match spec.target_scale.unwrap_or(scale) {
        _ if codec.quantities().is_empty() => format!(" Numeric inputs were {}.", scaled(scale)),
        same if same == scale => format!(" Numeric inputs and targets were {}.", scaled(scale)),
        other => format!(" Numeric inputs were {}, and targets {}.", scaled(scale), scaled(other)),
    };
    if codec.inputs.iter().any(|input| matches!(input, Input::Category(_))) {
        text += " Categories were coded as indicators.";
    }
    text += " Any missing input took its training mean.";
    if let Some(pca) = &codec.pca {
        let (kept, share) =
            (counted(pca.components.len(), "principal component"), pca.variance_kept);
        text += &format!(
            " The inputs were reduced to {kept}, with {:.1}% of their variance.",
            share * 100.0
        );
    }
    if let Some((off, on)) = codec.coding() {
        text += &format!(" Classes were coded as {off} and {on}.");
    }
    for target in codec.quantities().iter().filter(|target| target.is_logged()) {
        text += &format!(" The logarithm of {} was fitted.", target.name);
    }
    if !data.held_out.outlier_lines.is_empty() {
        let rows = counted(data.held_out.outlier_lines.len(), "row");
        text += &format!(" A value far beyond all others excluded {rows}.");
    }
    if spec.class_weights.is_some() {
        text += " Each row's loss was weighted by its class.";
    }
    text
}

fn split(data: &Dataset) -> String {
    let mut rows = data.parts().map(|part| part.rows());
    let apart = data.spec.test.as_ref().map_or(String::new(), |test| {
        format!(
            " The {} came from {}.",
            counted(std::mem::take(&mut rows[2]), "test row"),
            source(test)
        )
    });
    let all = counted(rows.iter().sum(), "row");
    let how = match &data.spec.split {
        _ if rows[1..] == [0, 0] => return format!("All {all} were used for training.{apart}"),
        Some(Split::Random(..)) if let Some(group) = data.held_out.group() => {
            &format!("at random, keeping the rows of each {group} together,")
        }
        Some(Split::Random(..)) if data.held_out.tie == Tie::Copies => {
            "at random, keeping rows with the same inputs together,"
        }
        Some(Split::Time(..)) => "in time order",
        Some(Split::Random(..)) if data.codec.labels().is_some() => "at random within each class",
        Some(Split::Random(..)) => "at random",
        Some(Split::Blocks(..)) if data.codec.lags().is_some() => "in time order",
        Some(Split::Blocks(..)) => "in file order",
        Some(Split::Fold { .. }) => "as one fold of a cross-validation",
        _ => "as specified beforehand",
    };
    let shares =
        rows.into_iter().zip(["training", "validation", "testing"]).filter(|(n, _)| *n > 0);
    let shares = shares.map(|(count, using)| format!("{} for {using}", thousands(count as u64)));
    format!("The {all} were divided {how} into {}.{apart}", joined(shares.collect(), "and"))
}

fn network(session: &Session) -> String {
    let (plan, network) = (session.plan(), session.model().network);
    let (Network::Layers(net) | Network::Recurrent(net)) = &network else {
        let (kind, sizes) = (plan.design.kind.name(), dashed(&network.sizes()));
        return format!("The network ({kind}, seed {}) had the sizes {sizes}.", plan.seed);
    };
    let start = match plan.design.start {
        _ if plan.design.init.is_some() => "were taken from an earlier net".into(),
        _ if plan.design.genetic.is_some() => "came from a genetic search".into(),
        Some(Start::NguyenWidrow) => "were drawn by the Nguyen-Widrow method".into(),
        Some(Start::Glorot) => "were drawn by Glorot's method".into(),
        Some(Start::Uniform(low, high)) => format!("were drawn uniformly from [{low}, {high}]"),
        None => "were 0".into(),
    };
    let from_fit = match net.can_start_from_linear_fit() && plan.design.init.is_none() {
        true => {
            " The direct connections were then set to the least-squares fit, and the other output weights made small."
        }
        false => "",
    };
    let layers = layers(net, network.sizes()[0]);
    format!(
        "{layers} The starting weights {start}, and the random seed was {}.{from_fit}",
        plan.seed
    )
}

/// A net that takes more than its `inputs` takes its own hidden layer's outputs too.
fn layers(net: &Net, inputs: usize) -> String {
    let (shape, hidden) = (&net.shape, net.shape.layers().len() - 1);
    let kind = if shape.inputs() > inputs { "recurrent (Elman)" } else { "feed-forward" };
    let mut parts = vec![counted(inputs, "input")];
    for (at, layer) in shape.layers().iter().enumerate() {
        let units = |noun: &str| counted(layer.units, &format!("{} {noun}", layer.activation));
        parts.push(if at < hidden {
            format!("a hidden layer of {}", units("unit"))
        } else {
            units("output")
        });
    }
    let linear =
        if shape.has_linear() { ", with direct connections from inputs to outputs" } else { "" };
    let weights = thousands(shape.weight_count() as u64);
    format!(
        "The {kind} network had {}{linear} ({weights} weights and biases).",
        joined(parts, "and")
    )
}

fn method(algorithm: &Algorithm) -> String {
    let about = algorithm.info().about;
    format!("the method “{}” ({}", about.split(':').next().unwrap_or(about), algorithm.name())
}

/// The settings that training began with.
fn training(session: &Session, intro: &Intro) -> String {
    let (algorithm, version) = (&session.plan().algorithm, env!("CARGO_PKG_VERSION"));
    // A setting that was left to the data is given as the data settled it.
    let untrained =
        session.plan().learner(algorithm, session.plan().seed, &Default::default()).ok();
    let setting = |(knob, chosen): (&Knob, f64)| {
        let in_force = untrained.as_ref().and_then(|learner| learner.get(&knob.name));
        let value = in_force
            .filter(|&value| value != chosen)
            .and_then(|value| brief(value).parse().ok())
            .unwrap_or(chosen);
        let held = if algorithm.held().any(|name| name == knob.name) { " held at" } else { "" };
        let is_word = value == 0.0 && !knob.zero_word.is_empty();
        format!(
            ", {}{held} {}",
            knob.name,
            if is_word { knob.zero_word.to_string() } else { exact(value) }
        )
    };
    let settings: String = algorithm.values().map(setting).collect();
    let (loss, method) = (&intro.loss, method(algorithm));
    format!("It was trained in nntop {version} on the {loss}, by {method}{settings}).")
}

fn changes(review: &Review) -> String {
    let told = |(_, change): &(u64, Change)| {
        Some(match change {
            Change::Set { knob, value } => format!("{knob} was set to {}", exact(*value)),
            Change::Limit { knob, value } => {
                format!("the limit {knob} was set to {}", exact(*value))
            }
            Change::Waive { knob } => format!("the limit {knob} was lifted"),
            Change::Hold { knob, held: true } => format!("{knob} was held"),
            Change::Hold { knob, held: false } => format!("{knob} was left to adapt"),
            Change::Switch { algorithm } => match Algorithm::named(algorithm) {
                Ok(known) => format!("training went over to {})", method(&known)),
                Err(_) => format!("training went over to {algorithm}"),
            },
            Change::Restart { seed } => format!("training began again from seed {seed}"),
            Change::Rewind { step } => format!("training went back to step {step} of its history"),
            Change::BackToBest => "training went back to its best weights".into(),
            Change::Lift => "the search for a step was begun afresh".into(),
            Change::NextFit | Change::Stop(_) | Change::Continue => return None,
        })
    };
    let at_once = |changes: &[(u64, Change)]| {
        let each: Vec<String> = changes.iter().filter_map(told).collect();
        (!each.is_empty())
            .then(|| format!("at epoch {}, {}", thousands(changes[0].0), joined(each, "and")))
    };
    let mut all: Vec<String> =
        review.changes.chunk_by(|a, b| a.0 == b.0).filter_map(at_once).collect();
    if all.is_empty() {
        return String::new();
    }
    if all.len() > MOST_CHANGES + 1 {
        let more = all.split_off(MOST_CHANGES).len();
        all.push(format!("and {more} more times, as {} records", Folder::JOURNAL));
    }
    format!("The run was steered as it trained: {}.", all.join("; "))
}

fn folds(session: &Session) -> String {
    let plan = session.plan();
    let mut text = String::new();
    if let Some(members) = plan.design.members {
        text += &format!(
            "The outputs of {members} such networks were averaged, each stopped early on its own fold of the \
                 training rows (one of {}). ",
            members.clamp(*COMMITTEE_FOLDS.start(), *COMMITTEE_FOLDS.end())
        );
    }
    if let Some(folds) = plan.cross_validation {
        text += &format!(
            "It was scored by {}-fold cross-validation, done {}, in which each fold held out {}; \
 scaling was fitted, and training stopped, within the other rows. The final model was then \
 fitted to all of them.",
            folds.folds,
            counted(folds.repeats, "time"),
            plan.data.held_out.what_in_folds().replace('`', "")
        );
    }
    text.trim_end().into()
}

fn ending(session: &Session) -> String {
    let progress = session.progress();
    let (row, best, limits) = (&progress.row, progress.milestone(), &progress.limits);
    let why = match session.ended() {
        None => "had not ended".into(),
        Some(Stop::Goal) => format!("met its goal of {}", exact(limits.goal)),
        Some(Stop::Epochs) => "reached its limit".into(),
        Some(Stop::Time) => "reached its time limit".into(),
        Some(Stop::Gradient) => "ended with a vanishing gradient".into(),
        Some(Stop::MinStep) => "ended with the weights at rest".into(),
        Some(Stop::Mu) => "found no further step that lowered the loss".into(),
        Some(Stop::NoStep) => "came to rest".into(),
        Some(Stop::Validation) => {
            let checks = counted(row.val_fail.unwrap_or(0) as usize, "epoch");
            format!("stopped early, after {checks} without a better validation loss,")
        }
        Some(Stop::User) => "was stopped on request".into(),
        Some(Stop::Diverged) => "diverged".into(),
    };
    let chosen = match best.losses[1] {
        Some(_) => ", which had the lowest validation loss,",
        None => "",
    };
    let branch = if best.branch == row.branch { "" } else { " of an earlier branch" };
    let [last, kept] = [row.epoch, best.epoch].map(thousands);
    format!(
        "Training {why} at epoch {last}. The weights of epoch {kept}{branch}{chosen} were kept."
    )
}
