//! The flags that override a scenario.

use std::path::PathBuf;

use clap::Args;
use clap::builder::BoolishValueParser;

use super::overriding::{replace, replace_list};
use super::read_flags::ReadFlags;
use crate::data::{
    ClassWeights, DataSpec, Group, InputLags, Lags, OutlierRule, Scale, Source, Split,
    TargetTransform, Task,
};
use crate::learn::{Algorithm, Kind};
use crate::net::{Activation, Start};
use crate::scenario::{Folds, NetworkSpec, Override, Scenario, Training};

#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Data")]
pub struct DataFlags {
    /// The columns to predict, by name or number [default: the last]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    pub target: Vec<String>,
    /// The columns to predict from [default: all that can be used]
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    inputs: Vec<String>,
    /// Columns to leave out
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    ignore: Vec<String>,
    /// regression or classification [default: text, or only 0 and 1, is classes]
    #[arg(long)]
    pub task: Option<Task>,
    /// Forecast a series H rows ahead
    #[arg(long, value_name = "H")]
    pub horizon: Option<usize>,
    /// The rows in a season; 1 for none [default: from the dates]
    #[arg(long, value_name = "M")]
    season: Option<usize>,
    /// Identify a system: fit a net that runs free from its inputs
    #[arg(long)]
    pub simulate: bool,
    /// Treat the rows as a series, and predict each from the N before it, or from delays such as 1,2,12
    #[arg(long, value_name = "N|DELAYS")]
    pub lags: Option<Lags>,
    /// The delays of a series' inputs, such as 0..3, or of one, as valve=2,3; may be repeated
    #[arg(long, value_name = "DELAYS")]
    input_lags: Vec<InputLags>,
    /// Carry a series across gaps of up to N rows [default: 3, or more for --horizon]
    #[arg(long, value_name = "N")]
    bridge: Option<usize>,
    /// Once a series' model is scored, fit it to the held-out rows too [default: unless --split is given]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    refit: Option<bool>,
    /// 70/15/15, none, time, blocks:70/15/15, rows:VALIDATION/TEST or column:NAME
    #[arg(long)]
    split: Option<Split>,
    /// Hold out whole groups of rows that share a value; none deals every row on its own [default:
    /// a column that identifies a subject]
    #[arg(long, value_name = "COLUMN")]
    group: Option<Group>,
    /// Take the test rows from a file of their own
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// Rows without a target, to be predicted at the end
    #[arg(long, value_name = "FILE")]
    unknowns: Option<PathBuf>,
    /// robust, std, minmax, none or a range such as 0.2..0.8
    #[arg(long, allow_hyphen_values = true)]
    scale: Option<Scale>,
    /// Another scaling for the targets
    #[arg(long, value_name = "SCALE", allow_hyphen_values = true)]
    target_scale: Option<Scale>,
    /// log or none [default: a log for a target that spans decades]
    #[arg(long, value_name = "log|none")]
    target_transform: Option<TargetTransform>,
    /// What becomes of a row with a value far beyond all others [default: drop]
    #[arg(long, value_name = "keep|drop")]
    outliers: Option<OutlierRule>,
    /// Keep the principal components with this share of the variance, or this many
    #[arg(long, value_name = "SHARE")]
    pca: Option<f64>,
    /// Train classes by squared error on these two values, such as 0.1,0.9
    #[arg(long, value_name = "OFF,ON", value_parser = pair, allow_hyphen_values = true)]
    coding: Option<(f64, f64)>,
    /// balanced, or a list such as rare=5,common=1
    #[arg(long, value_name = "WEIGHTS")]
    class_weights: Option<ClassWeights>,
    #[command(flatten)]
    decision: DecisionFlags,
    /// Choose the threshold on held-out rows, so as to find this share of that class
    #[arg(long, value_name = "SHARE", conflicts_with = "threshold")]
    sensitivity: Option<f64>,
    /// Make the inputs the targets too
    #[arg(long)]
    autoencode: bool,
    #[command(flatten)]
    read: ReadFlags,
}

#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Network")]
pub struct NetworkFlags {
    /// mlp, perceptron, adaline, rbf, elman, som, hopfield or bam; narx or statespace for --simulate [default: mlp]
    #[arg(long, value_name = "KIND")]
    network: Option<Kind>,
    /// Hidden layers: 20, 24x16, or 0 for none [default: from the data]
    #[arg(long, value_name = "SIZES", value_parser = sizes)]
    hidden: Option<Sizes>,
    /// tansig, logsig, purelin, satlin, gaussian, relu, silu or logsig:SLOPE; one, or one per layer
    #[arg(long, value_delimiter = ',')]
    activation: Vec<Activation>,
    /// The same, or softmax [default: purelin; softmax for classes]
    #[arg(long, value_name = "ACTIVATION")]
    output_activation: Option<Activation>,
    /// Also connect the inputs straight to the outputs [default: yes for a series]
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    #[arg(num_args = 0..=1, default_missing_value = "yes")]
    linear: Option<bool>,
    /// Starting weights: glorot, nguyen-widrow or uniform:LOW,HIGH [default: by the algorithm]
    #[arg(long)]
    start: Option<Start>,
    /// Start from a model, or from layers in JSON
    #[arg(long, value_name = "FILE")]
    pub init: Option<PathBuf>,
    /// Search for the starting weights genetically first
    #[arg(long)]
    genetic: bool,
    /// Average N nets, each stopped on its own fold
    #[arg(long, value_name = "N")]
    members: Option<usize>,
    /// The states of a state-space net [default: by the free run]
    #[arg(long, value_name = "N")]
    states: Option<usize>,
}

#[derive(Args, Clone, Debug, Default, PartialEq)]
#[command(next_help_heading = "Training", allow_negative_numbers = true)]
pub struct TrainingFlags {
    #[arg(long, help = algorithm_help(), value_parser = Algorithm::named)]
    algorithm: Option<Algorithm>,
    /// The learning rate
    #[arg(long)]
    lr: Option<String>,
    /// The share of the last step that carries over
    #[arg(long)]
    momentum: Option<String>,
    /// Levenberg-Marquardt's first damping
    #[arg(long)]
    mu: Option<String>,
    /// Any setting of the algorithm; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment, long_help = settings_help())]
    pub set: Vec<(String, String)>,
    /// Keep a setting fixed that the algorithm would adjust
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    hold: Vec<String>,
    /// Stop after this many epochs
    #[arg(long, value_name = "N")]
    epochs: Option<String>,
    /// Stop at this training loss
    #[arg(long, value_name = "LOSS")]
    goal: Option<String>,
    /// Stop after N epochs with no better validation loss; 0 never does
    #[arg(long, value_name = "N")]
    max_fail: Option<String>,
    /// Stop when the gradient is this small
    #[arg(long, value_name = "SIZE")]
    min_grad: Option<String>,
    /// Stop when no weight moves further than this
    #[arg(long, value_name = "SIZE")]
    min_step: Option<String>,
    /// Stop after this many seconds
    #[arg(long, value_name = "SECONDS")]
    time: Option<String>,
    /// Decides the split and the starting weights [default: 1]
    #[arg(long)]
    pub seed: Option<u64>,
}

#[derive(Args, Clone, Copy, Default)]
#[command(next_help_heading = "Cross-validation")]
pub struct FoldFlags {
    /// Score on K folds, or with loo on each row or group in turn, and then fit to all those rows
    #[arg(long, value_name = "K|loo")]
    pub folds: Option<Folds>,
    /// Deal the folds afresh this many times
    #[arg(long, value_name = "R")]
    pub repeats: Option<usize>,
}

/// Everything that can override a scenario.
#[derive(Args, Clone, Debug, Default, PartialEq)]
pub struct ScenarioFlags {
    #[command(flatten)]
    pub data: DataFlags,
    #[command(flatten)]
    pub network: NetworkFlags,
    #[command(flatten)]
    pub training: TrainingFlags,
}

#[derive(Clone, Debug, PartialEq)]
struct Sizes(Vec<usize>);

fn sizes(text: &str) -> Result<Sizes, String> {
    let text = if text.eq_ignore_ascii_case("none") { "0" } else { text };
    let sizes: Result<_, _> = text.split(['x', 'X', ',']).map(|size| size.trim().parse()).collect();
    sizes.map(Sizes).map_err(|_| "give sizes such as 20 or 24x16, or 0 for none".into())
}

fn pair(text: &str) -> Result<(f64, f64), String> {
    let parse = |(a, b): (&str, &str)| Some((a.trim().parse().ok()?, b.trim().parse().ok()?));
    text.split_once(',').and_then(parse).ok_or_else(|| "give two numbers, such as 0.1,0.9".into())
}

pub fn assignment(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE, such as lr=0.05")?;
    Ok((name.trim().into(), value.trim().into()))
}

fn algorithm_help() -> String {
    let names: Vec<_> = Kind::Mlp.algorithms().iter().map(|info| info.name).collect();
    format!("{}; or MATLAB's name for one [default: from the data]", names.join(", "))
}

fn settings_help() -> String {
    let line = |info: &crate::optim::Info| {
        let knobs =
            info.knobs.iter().map(|knob| format!("{}={}", knob.name, knob.show(knob.default)));
        format!("\n{}: {}", info.name, knobs.collect::<Vec<_>>().join(" "))
    };
    let lines: String = crate::learn::all_algorithms().map(line).collect();
    format!(
        "Any setting of the algorithm; may be repeated. They are, with their defaults:\n{lines}"
    )
}

impl DataFlags {
    pub fn apply(&self, spec: &mut DataSpec) {
        self.read.apply(&mut spec.read);
        replace_list(&mut spec.target, &self.target);
        replace_list(&mut spec.inputs, &self.inputs);
        replace_list(&mut spec.ignore, &self.ignore);
        replace(&mut spec.task, &self.task);
        replace(&mut spec.lags, &self.lags);
        replace_list(&mut spec.input_lags, &self.input_lags);
        replace(&mut spec.horizon, &self.horizon);
        replace(&mut spec.season, &self.season);
        replace(&mut spec.bridge, &self.bridge);
        spec.simulate |= self.simulate;
        // A saved scenario spells out a refit that followed from its split being the default.
        spec.refit.take_if(|_| self.split.is_some());
        replace(&mut spec.refit, &self.refit);
        replace(&mut spec.split, &self.split);
        replace(&mut spec.group, &self.group);
        replace(&mut spec.target_transform, &self.target_transform);
        replace(&mut spec.outliers, &self.outliers);
        replace(&mut spec.test, &self.test.clone().map(Source::File));
        replace(&mut spec.unknowns, &self.unknowns.clone().map(Source::File));
        // A saved scenario spells out the targets' scale even where it only follows the inputs'.
        if self.scale.is_some() && spec.target_scale == spec.scale {
            spec.target_scale = None;
        }
        replace(&mut spec.scale, &self.scale);
        replace(&mut spec.target_scale, &self.target_scale);
        replace(&mut spec.pca, &self.pca);
        replace(&mut spec.coding, &self.coding);
        replace(&mut spec.class_weights, &self.class_weights);
        replace(&mut spec.positive, &self.decision.positive);
        if self.decision.threshold.or(self.sensitivity).is_some() {
            spec.threshold = self.decision.threshold;
            spec.sensitivity = self.sensitivity;
        }
        spec.autoencode |= self.autoencode;
    }
}

#[derive(Args, Clone, Debug, Default, PartialEq)]
pub struct DecisionFlags {
    /// Of two classes, the one to detect [default: the rarer]
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    pub positive: Option<String>,
    /// The probability from which a row is taken for that class [default: 0.5, or the model's own]
    #[arg(long, value_name = "P")]
    pub threshold: Option<f64>,
}

impl NetworkFlags {
    pub fn names_sizes(&self) -> bool {
        self.hidden.is_some()
    }

    fn apply(&self, spec: &mut NetworkSpec) {
        // A scenario's layers say nothing about another kind of network, or about weights from a file.
        if self.network.is_some_and(|kind| kind != spec.kind) || self.init.is_some() {
            *spec =
                NetworkSpec { kind: self.network.unwrap_or(spec.kind), ..NetworkSpec::default() };
        }
        replace(&mut spec.hidden, &self.hidden.clone().map(|Sizes(sizes)| sizes));
        replace_list(&mut spec.activation, &self.activation);
        replace(&mut spec.output_activation, &self.output_activation);
        replace(&mut spec.linear, &self.linear);
        replace(&mut spec.start, &self.start);
        replace(&mut spec.init, &self.init);
        replace(&mut spec.members, &self.members);
        replace(&mut spec.states, &self.states);
        if self.genetic {
            spec.genetic.get_or_insert_default();
        }
    }
}

impl TrainingFlags {
    fn apply(&self, training: &mut Training) -> Vec<Override> {
        self.algorithm.iter().for_each(|algorithm| training.choose(algorithm.clone()));
        replace(&mut training.seed, &self.seed);
        let named = [
            ("lr", &self.lr),
            ("momentum", &self.momentum),
            ("mu", &self.mu),
            ("epochs", &self.epochs),
            ("goal", &self.goal),
            ("max_fail", &self.max_fail),
            ("min_grad", &self.min_grad),
            ("min_step", &self.min_step),
            ("time", &self.time),
        ];
        let named =
            named.into_iter().filter_map(|(name, text)| Some(Override::set(name, text.as_ref()?)));
        let assigned = self.set.iter().map(|(name, text)| Override::set(name, text));
        let held = self.hold.iter().map(|name| Override::Hold { name: name.clone() });
        named.chain(assigned).chain(held).collect()
    }
}

impl ScenarioFlags {
    /// Hands back the settings, which must wait until the algorithm is known.
    pub fn apply(&self, scenario: &mut Scenario) -> Vec<Override> {
        let kind = scenario.network.kind;
        self.data.apply(&mut scenario.data);
        self.network.apply(&mut scenario.network);
        if scenario.network.kind != kind {
            scenario.training.algorithm = None;
        }
        self.training.apply(&mut scenario.training)
    }
}
