//! Every option, with its help and its effect.

use std::path::PathBuf;

use super::value::{Given, assignment, number, two_numbers, whole, yes_or_no};
use super::{Apply, Draft, FlagForm, OptionDefinition, OptionGroup, Scope};
use crate::data::Source;
use crate::learn::{AlgorithmChoice, Design, Kind, all_algorithms};
use crate::run::scenario::{Override, TIME};
use crate::run::study::{EFFORT, Strategy};
use crate::text::layer_sizes;

impl OptionDefinition {
    const fn new(form: FlagForm, name: &'static str, value_name: &'static str) -> Self {
        let apply: Apply = assign_setting;
        Self {
            name,
            form,
            value_name,
            help: "",
            is_common: false,
            scope: None,
            takes_hyphens: false,
            choices: None,
            alias: None,
            rival: None,
            apply,
        }
    }

    const fn help(self, help: &'static str) -> Self {
        Self { help, ..self }
    }

    /// Without this, the option sets the algorithm's setting or the stop rule of its own name.
    const fn does(self, apply: Apply) -> Self {
        Self { apply, ..self }
    }

    const fn common(self) -> Self {
        Self { is_common: true, ..self }
    }

    const fn only_for(self, scope: Scope) -> Self {
        Self { scope: Some(scope), ..self }
    }

    const fn with_hyphens(self) -> Self {
        Self { takes_hyphens: true, ..self }
    }

    const fn among(self, choices: fn() -> Vec<&'static str>) -> Self {
        Self { choices: Some(choices), ..self }
    }

    const fn also_called(self, alias: &'static str) -> Self {
        Self { alias: Some(alias), ..self }
    }

    const fn excluding(self, rival: &'static str) -> Self {
        Self { rival: Some(rival), ..self }
    }
}

const fn switch(name: &'static str) -> OptionDefinition {
    OptionDefinition::new(FlagForm::Switch, name, "")
}

const fn value(name: &'static str, value_name: &'static str) -> OptionDefinition {
    OptionDefinition::new(FlagForm::Value, name, value_name)
}

const fn repeated(name: &'static str, value_name: &'static str) -> OptionDefinition {
    OptionDefinition::new(FlagForm::Repeated, name, value_name)
}

const fn list(name: &'static str, value_name: &'static str) -> OptionDefinition {
    OptionDefinition::new(FlagForm::List, name, value_name)
}

pub static COLUMNS: OptionGroup = OptionGroup {
    heading: "Columns",
    definitions: &[
        list("target", "COLUMNS")
            .help("What to predict [default: the last column]")
            .common()
            .does(|draft, given| given.set_all(&mut draft.scenario.data.target)),
        list("inputs", "COLUMNS")
            .help("The columns to predict from [default: all that can be used]")
            .does(|draft, given| given.set_all(&mut draft.scenario.data.inputs)),
        list("ignore", "COLUMNS")
            .help("Columns to leave out")
            .common()
            .does(|draft, given| given.set_all(&mut draft.scenario.data.ignore)),
        list("as", "COLUMN=KIND")
            .help("A column's kind: number, category, log, count, angle, angle:PERIOD or calendar")
            .does(set_kinds),
        value("task", "TASK")
            .help("regression or classification [default: text, or only 0 and 1, is classes]")
            .does(|draft, given| given.set(&mut draft.scenario.data.task, str::parse)),
        value("weights", "COLUMN")
            .help("The column that tells how much each row counts, in the fit and the scores")
            .does(|draft, given| {
                draft.scenario.data.sigma = None;
                given.set(&mut draft.scenario.data.weights, str::parse)
            }),
        value("sigma", "COLUMN")
            .help("The column of the target's standard deviation, which weighs a row by 1/sigma^2")
            .excluding("weights")
            .does(|draft, given| {
                draft.scenario.data.weights = None;
                given.set(&mut draft.scenario.data.sigma, str::parse)
            }),
        list("increasing", "COLUMNS")
            .help("Inputs that the answer never falls with")
            .does(|draft, given| given.set_all(&mut draft.scenario.data.increasing)),
        list("decreasing", "COLUMNS")
            .help("Inputs that the answer never rises with")
            .does(|draft, given| given.set_all(&mut draft.scenario.data.decreasing)),
        switch("autoencode")
            .help("Make the inputs the targets too")
            .does(|draft, given| given.switch(&mut draft.scenario.data.autoencode)),
    ],
};

pub static SERIES: OptionGroup = OptionGroup {
    heading: "Time series",
    definitions: &[
        value("horizon", "H")
            .help("Forecast a series H rows ahead")
            .common()
            .does(|draft, given| given.set(&mut draft.scenario.data.horizon, whole)),
        value("season", "M")
            .help("The rows in a season; 1 for none [default: from the dates]")
            .does(|draft, given| given.set(&mut draft.scenario.data.season, whole)),
        switch("simulate")
            .help("Identify a system: fit a net that runs free from its inputs")
            .does(|draft, given| given.switch(&mut draft.scenario.data.simulate)),
        value("lags", "N|DELAYS")
            .help(
                "Predict each row of a series from the N before it, or from delays such as 1,2,12",
            )
            .does(|draft, given| given.set(&mut draft.scenario.data.lags, str::parse)),
        repeated("input-lags", "DELAYS")
            .help(
                "The delays of a series' inputs, as 0..3, or of one, as valve=2,3; may be repeated",
            )
            .does(|draft, given| given.set_all(&mut draft.scenario.data.input_lags)),
        value("bridge", "N")
            .help("Carry a series across gaps of up to N rows [default: 3, or more for --horizon]")
            .does(|draft, given| given.set(&mut draft.scenario.data.bridge, whole)),
    ],
};

pub static HELD_OUT: OptionGroup = OptionGroup { heading: "Held-out rows", definitions: &[
    value("split", "SPLIT")
        .help("70/15/15, none, time, blocks:70/15/15, rows:VALIDATION/TEST or column:NAME")
        .does(set_split),
    value("refit", "yes|no")
        .help("Once scored, fit a series' model to the held-out rows too [default: unless --split]")
        .does(|draft, given| given.set(&mut draft.scenario.data.refit, yes_or_no)),
    value("group", "COLUMN")
        .help("Hold out whole groups, such as patients, or none")
        .common()
        .does(|draft, given| given.set(&mut draft.scenario.data.group, str::parse)),
    value("test", "FILE")
        .help("Take the test rows from a file of their own, or with none set none aside")
        .does(set_test),
    value("unknowns", "FILE")
        .help("Rows without a target, to be predicted at the end")
        .does(|draft, given| given.set(&mut draft.scenario.data.unknowns, file)),
]};

pub static SCALING: OptionGroup = OptionGroup {
    heading: "Scaling",
    definitions: &[
        value("scale", "SCALE")
            .help("robust, std, minmax, none or a range such as 0.2..0.8")
            .with_hyphens()
            .does(set_scale),
        value("target-scale", "SCALE")
            .help("Another scaling for the targets")
            .only_for(Scope::ScaledNumbers)
            .with_hyphens()
            .does(|draft, given| given.set(&mut draft.scenario.data.target_scale, str::parse)),
        value("target-transform", "log|none")
            .help("log or none [default: a log for a target that spans decades]")
            .only_for(Scope::Numbers)
            .does(|draft, given| given.set(&mut draft.scenario.data.target_transform, str::parse)),
        value("outliers", "keep|drop")
            .help("What becomes of a row with a value far beyond all others [default: drop]")
            .only_for(Scope::Tables)
            .does(|draft, given| given.set(&mut draft.scenario.data.outliers, str::parse)),
        value("pca", "SHARE")
            .help("Keep the principal components with this share of the variance, or this many")
            .does(|draft, given| given.set(&mut draft.scenario.data.pca, number)),
    ],
};

pub static CLASSES: OptionGroup = OptionGroup {
    heading: "Classes",
    definitions: &[
        value("coding", "OFF,ON")
            .help("Train classes by squared error on these two values, such as 0.1,0.9")
            .only_for(Scope::Classes)
            .with_hyphens()
            .does(|draft, given| given.set(&mut draft.scenario.data.coding, two_numbers)),
        value("class-weights", "WEIGHTS")
            .help("balanced, or a list such as rare=5,common=1")
            .does(|draft, given| given.set(&mut draft.scenario.data.class_weights, str::parse)),
        value("positive", "LABEL")
            .help("Of two classes, the one to detect [default: the rarer]")
            .with_hyphens()
            .does(|draft, given| given.set(&mut draft.scenario.data.positive, str::parse)),
        value("threshold", "P")
            .help("The probability from which a row is taken for that class [default: 0.5]")
            .does(|draft, given| {
                draft.scenario.data.sensitivity = None;
                given.set(&mut draft.scenario.data.threshold, number)
            }),
        value("sensitivity", "SHARE")
            .help("Choose the threshold on held-out rows, so as to find this share of that class")
            .excluding("threshold")
            .does(|draft, given| {
                draft.scenario.data.threshold = None;
                given.set(&mut draft.scenario.data.sensitivity, number)
            }),
    ],
};

pub static READING: OptionGroup = OptionGroup {
    heading: "Reading the table",
    definitions: &[
        repeated("missing", "TEXT")
            .help("A mark for a missing cell, beside the usual NA, ? and the like; may be repeated")
            .with_hyphens()
            .does(|draft, given| given.set_all(&mut draft.scenario.data.read.missing)),
        repeated("not-missing", "TEXT")
            .help(
                "A label that marks no missing cell, such as NA for North America; may be repeated",
            )
            .with_hyphens()
            .does(|draft, given| given.set_all(&mut draft.scenario.data.read.not_missing)),
        value("sheet", "SHEET")
            .help("A workbook's sheet, by name or number")
            .does(|draft, given| given.set(&mut draft.scenario.data.read.sheet, str::parse)),
        value("encoding", "ENCODING")
            .help("The text's encoding, such as windows-1252 or gbk [default: UTF-8]")
            .does(|draft, given| given.set(&mut draft.scenario.data.read.encoding, str::parse)),
        value("delimiter", "DELIMITER")
            .help("One character, `tab` or `space`")
            .does(|draft, given| given.set(&mut draft.scenario.data.read.delimiter, str::parse)),
        value("decimal", "MARK")
            .help("The decimal mark: . or ,")
            .does(|draft, given| given.set(&mut draft.scenario.data.read.decimal, str::parse)),
        value("skip", "N")
            .help("Lines to pass over above the table")
            .does(|draft, given| given.set(&mut draft.scenario.data.read.skip, whole)),
        value("header", "yes|no")
            .help("Whether the first line names the columns")
            .does(|draft, given| given.set(&mut draft.scenario.data.read.header, yes_or_no)),
        list("variables", "NAMES")
            .help("The matrices to take from a MATLAB or npz file")
            .does(|draft, given| given.set_all(&mut draft.scenario.data.read.variables)),
        switch("transpose")
            .help("The file has an example in each column")
            .does(|draft, given| given.switch(&mut draft.scenario.data.read.transpose)),
    ],
};

pub static NETWORK: OptionGroup = OptionGroup { heading: "Network", definitions: &[
    value("network", "KIND")
        .help("The kind of network; narx and statespace are for --simulate [default: mlp]")
        .among(kind_names)
        .does(set_kind),
    value("init", "FILE").help("Start from a model, or from layers in JSON").does(set_init),
    value("hidden", "SIZES")
        .help("Hidden layers: 20, 24x16, or 0 for none")
        .common()
        .does(|draft, given| given.set(&mut draft.scenario.network.hidden, layer_sizes)),
    list("activation", "NAMES")
        .help("tansig, logsig[:SLOPE], purelin, satlin, gaussian, relu or silu; or one per layer")
        .does(|draft, given| given.set_all(&mut draft.scenario.network.activation)),
    value("output-activation", "NAME")
        .help("The same, or softmax [default: purelin; softmax for classes]")
        .does(|draft, given| given.set(&mut draft.scenario.network.output_activation, str::parse)),
    OptionDefinition::new(FlagForm::SwitchOrValue, "linear", "yes|no")
        .help("Also connect the inputs straight to the outputs [default: yes for a series]")
        .does(|draft, given| given.set(&mut draft.scenario.network.linear, yes_or_no)),
    value("start", "START")
        .help("Starting weights: glorot, nguyen-widrow or uniform:LOW,HIGH [default: by algorithm]")
        .does(|draft, given| given.set(&mut draft.scenario.network.start, str::parse)),
    switch("genetic").help("Search for the starting weights genetically first").does(set_genetic),
    value("members", "N")
        .help("Average N nets, each stopped on its own fold")
        .does(|draft, given| given.set(&mut draft.scenario.network.members, whole)),
    value("states", "N")
        .help("The states of a state-space net [default: by the free run]")
        .does(|draft, given| given.set(&mut draft.scenario.network.states, whole)),
]};

pub static TRAINING: OptionGroup = OptionGroup {
    heading: "Training",
    definitions: &[
        value("algorithm", "ALGORITHM")
            .help("Such as br, lm, gdm or adam, or MATLAB's name")
            .common()
            .among(algorithm_names)
            .does(set_algorithm),
        value("lr", "RATE").help("The learning rate").common(),
        value("momentum", "SHARE").help("The share of the last step that carries over").common(),
        value("schedule", "NAME")
            .help("How the learning rate moves: constant, plateau, cosine or step"),
        value("mu", "MU").help("Levenberg-Marquardt's first damping"),
        repeated("set", "NAME=VALUE")
            .help("Any setting of the algorithm; may be repeated")
            .does(assign_named_settings),
        list("hold", "NAME")
            .help("Keep a setting fixed that the algorithm would adjust")
            .does(hold_settings),
        value("seed", "SEED")
            .help("Decides the split and the start [default: 1]")
            .common()
            .does(|draft, given| given.set(&mut draft.scenario.training.seed, whole)),
    ],
};

pub static STOPPING: OptionGroup = OptionGroup {
    heading: "Stopping",
    definitions: &[
        value("epochs", "N").help("Stop after this many epochs").common(),
        value("goal", "LOSS").help("Stop at this training loss"),
        value("patience", "N")
            .also_called("max-fail")
            .help("Stop after N epochs with no better validation loss; 0 never does"),
        value("min-grad", "SIZE").help("Stop when the gradient is this small"),
        value("min-step", "SIZE").help("Stop when no weight moves further than this"),
        value("time", "SECONDS").help("Stop after this many seconds"),
    ],
};

pub static FOLDS: OptionGroup = OptionGroup {
    heading: "Held-out rows",
    definitions: &[
        value("folds", "K|loo")
            .help("Cross-validate, and then fit to all the rows")
            .common()
            .does(|draft, given| given.set(&mut draft.scenario.training.folds, str::parse)),
        value("repeats", "R")
            .help("Deal the folds afresh this many times")
            .does(|draft, given| given.set(&mut draft.scenario.training.repeats, whole)),
    ],
};

pub static STUDY: OptionGroup = OptionGroup { heading: "Study", definitions: &[
    repeated("vary", "NAME=VALUES")
        .help(
            "A flag or setting and its values: hidden=2..8, hidden=10..50:10 or algorithm=lm,gdx; \
             may be repeated. Put ; between values that hold commas",
        )
        .common()
        .does(|draft, given| given.set_all(&mut draft.vary)),
    value("restarts", "N")
        .help("Starting weights to try for each entry [default: 5, or 1 with --folds]")
        .common()
        .does(|draft, given| given.set(&mut draft.method.restarts, whole)),
    value("folds", "K")
        .help("Cross-validate over K folds of the rows that are not test rows")
        .common()
        .does(|draft, given| given.set(&mut draft.method.folds, whole)),
    switch("grow")
        .help("Add hidden units to a trained net until its error stops falling")
        .common()
        .does(|draft, given| set_strategy(draft, given, Strategy::Grow)),
    switch("prune")
        .help("Remove a trained net's least useful hidden units, retraining each time")
        .excluding("grow")
        .does(|draft, given| set_strategy(draft, given, Strategy::Prune)),
]};

pub static SEARCH: OptionGroup = OptionGroup { heading: "Search", definitions: &[
    value("effort", "N")
        .help("Multiplies the work that goes into each member [default: 1]")
        .only_for(Scope::Searches)
        .common()
        .does(|draft, given| given.set(&mut draft.method.effort, |text| EFFORT.parse(text))),
    value("time", "SECONDS")
        .help("Finish within about this many seconds, even if the work is not done")
        .common()
        .does(|draft, given| given.set(&mut draft.method.time, |text| TIME.parse(text))),
    list("recipes", "NAMES")
        .help(
            "Try only these beside linear: quadratic, small, small-deep, radial, radial-peaked, \
             adam, adam-coarse, adam-fine or adam-sparse",
        )
        .does(|draft, given| given.set_all(&mut draft.method.recipes)),
    switch("distil")
        .also_called("distill")
        .help("End in one small net that has learnt the blend's answers")
        .does(|draft, given| given.switch(&mut draft.method.distil)),
    value("init", "RUN")
        .help("Continue an earlier blend: train its recipes on this data, with its columns")
        .excluding("recipes")
        .does(|draft, given| given.set(&mut draft.earlier_blend, str::parse)),
    value("seed", "SEED")
        .help("Decides the split, the folds and the starting weights [default: 1]")
        .does(|draft, given| given.set(&mut draft.scenario.training.seed, whole)),
]};

/// Less those that come only of `auto` and `--horizon`.
fn kind_names() -> Vec<&'static str> {
    let kinds = Kind::all().filter(|kind| ![Kind::Blend, Kind::Forecaster].contains(kind));
    kinds.map(Kind::name).collect()
}

fn algorithm_names() -> Vec<&'static str> {
    Kind::Mlp.algorithms().iter().map(|info| info.name).collect()
}

pub fn settings_help() -> String {
    let mut help = "They are, with their defaults:\n".to_owned();
    for info in all_algorithms() {
        help += &format!("\n{}:", info.name);
        for setting in info.settings {
            help += &format!(" {}={}", setting.name, setting.show(setting.default));
        }
    }
    help
}

fn file(text: &str) -> Result<Source, std::convert::Infallible> {
    Ok(Source::File(PathBuf::from(text)))
}

fn set_kinds(draft: &mut Draft, given: Given) -> Result<(), String> {
    for text in given.texts {
        let (column, kind) = text.rsplit_once('=').unwrap_or((text, ""));
        draft.scenario.data.kinds.insert(column.trim().into(), kind.parse()?);
    }
    Ok(())
}

fn set_test(draft: &mut Draft, given: Given) -> Result<(), String> {
    let data = &mut draft.scenario.data;
    data.no_test_rows = given.text() == "none";
    data.test = (!data.no_test_rows).then(|| Source::File(given.text().into()));
    Ok(())
}

/// A saved scenario spells out a refit that followed from its split being the default.
fn set_split(draft: &mut Draft, given: Given) -> Result<(), String> {
    draft.scenario.data.refit = None;
    given.set(&mut draft.scenario.data.split, str::parse)
}

/// A saved scenario spells out the targets' scale even where it only follows the inputs'.
fn set_scale(draft: &mut Draft, given: Given) -> Result<(), String> {
    let data = &mut draft.scenario.data;
    if data.target_scale == data.scale {
        data.target_scale = None;
    }
    given.set(&mut data.scale, str::parse)
}

/// A scenario's layers and algorithm say nothing about another kind of network.
fn set_kind(draft: &mut Draft, given: Given) -> Result<(), String> {
    let mut kind = None;
    given.set(&mut kind, str::parse)?;
    if let Some(kind) = kind.filter(|&kind| kind != draft.scenario.network.kind) {
        draft.scenario.network = Design { kind, ..Design::default() };
        draft.scenario.training.algorithm = None;
    }
    Ok(())
}

/// Nor do its layers say anything about weights from a file.
fn set_init(draft: &mut Draft, given: Given) -> Result<(), String> {
    let network = &mut draft.scenario.network;
    *network = Design { kind: network.kind, ..Design::default() };
    given.set(&mut network.init, str::parse)
}

fn set_genetic(draft: &mut Draft, given: Given) -> Result<(), String> {
    let genetic = &mut draft.scenario.network.genetic;
    if yes_or_no(given.text())? {
        genetic.get_or_insert_default();
    } else {
        *genetic = None;
    }
    Ok(())
}

fn set_strategy(draft: &mut Draft, given: Given, strategy: Strategy) -> Result<(), String> {
    if yes_or_no(given.text())? {
        draft.method.strategy = strategy;
    }
    Ok(())
}

fn set_algorithm(draft: &mut Draft, given: Given) -> Result<(), String> {
    let algorithm = AlgorithmChoice::named(given.text()).map_err(|error| error.to_string())?;
    draft.scenario.training.choose(algorithm);
    Ok(())
}

fn assign_setting(draft: &mut Draft, given: Given) -> Result<(), String> {
    draft.overrides.push(Override::set(given.name.replace('-', "_"), given.text()));
    Ok(())
}

fn assign_named_settings(draft: &mut Draft, given: Given) -> Result<(), String> {
    for text in given.texts {
        let (name, value) = assignment(text)?;
        draft.overrides.push(Override::set(name, value));
    }
    Ok(())
}

fn hold_settings(draft: &mut Draft, given: Given) -> Result<(), String> {
    draft.overrides.extend(given.texts.iter().map(|&name| Override::Hold { name: name.into() }));
    Ok(())
}
