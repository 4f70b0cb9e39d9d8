//! One unit's part in a row's pass, as formulas with the numbers filled in.
//!
//! Each formula gives its operands as many digits as it takes for the same sum on a calculator to
//! end in the last digit of the result.

use crate::run::protocol::{Activation, UnitPass, WorkedRow};

/// A result's decimals.
const DECIMALS: usize = 4;
/// The most digits that an operand may have beyond those of a result.
const MOST_EXTRA: usize = 6;
/// A longer sum is cut short.
const MOST_TERMS: usize = 4;

/// The three parts of a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Forward,
    Backward,
    Update,
}

/// `name = symbols = numbers = result`. The two in the middle may be empty.
pub struct Equation {
    pub name: &'static str,
    pub symbols: String,
    pub numbers: String,
    pub result: String,
}

/// What becomes of one weight.
pub struct WeightChange {
    /// What it multiplies.
    pub feature: f64,
    pub before: f64,
    /// Minus the gradient: this row's share of it, and that of all the update's rows.
    pub share: f64,
    pub descent: f64,
    /// The step before, and the part of this one that momentum carries over from it.
    pub last_step: f64,
    pub carried: f64,
    pub step: f64,
}

impl Stage {
    pub const ALL: [Self; 3] = [Self::Forward, Self::Backward, Self::Update];

    /// As a title has it.
    pub fn word(self) -> &'static str {
        match self {
            Self::Forward => "forward",
            Self::Backward => "backward",
            Self::Update => "update",
        }
    }

    /// What a unit does at this stage, in a line.
    pub fn sentence(self, row: &WorkedRow, unit: &UnitPass) -> &'static str {
        match self {
            Self::Forward => {
                "Forward: a unit sums its inputs x by their weights w, and puts out y."
            }
            Self::Backward if is_output(row, unit) => {
                "Backward: the error e, times the unit's slope, is its blame δ."
            }
            Self::Backward => {
                "Backward: δ flows back along the very weights that carried y forward."
            }
            Self::Update if row.update.is_refused => {
                "Update: the step would raise the error, so it is refused and no weight moves."
            }
            Self::Update if row.update.turns.len() > 1 => {
                "Update: each row adds its share to the slope −g, and then the weights move."
            }
            Self::Update => "Update: a weight moves by its unit's blame δ times its own input x.",
        }
    }

    /// The working for a unit, and in the update for one of its weights.
    pub fn equations(self, row: &WorkedRow, unit: &UnitPass, weight: usize) -> Vec<Equation> {
        match self {
            Self::Forward => vec![sum(row, unit), output(row, unit)],
            Self::Backward => vec![error(row, unit), delta(row, unit)],
            Self::Update => update(row, unit, weight),
        }
    }
}

impl WeightChange {
    /// Of one of a unit's weights.
    pub fn of(row: &WorkedRow, unit: &UnitPass, weight: usize) -> Self {
        let update = &row.update;
        let index = unit.first_weight + weight;
        let feature = unit.features[weight];
        let before = update.before[index];
        let descent = -update.gradient[index];
        let rule = update.rule.as_ref().filter(|_| !update.is_refused);
        let last_step = rule.and_then(|rule| rule.last_step.get(index).copied()).unwrap_or(0.0);
        let carried = rule.map_or(0.0, |rule| rule.momentum * last_step);
        // A step that is tiny beside its weight would lose its digits in a difference.
        let step = match rule {
            Some(rule) => rule.rate * (descent - 2.0 * update.decay * before) + carried,
            None => update.after[index] - before,
        };
        let (twice, errors) = gradient_factors(row);
        let share = twice * row.weight * unit.delta * feature / errors;
        Self { feature, before, share, descent, last_step, carried, step }
    }
}

/// A number as a result: with four decimals, unless it is too large or too small for that.
pub fn figure(value: f64) -> String {
    digits(value, 0).replace('-', "−")
}

fn digits(value: f64, extra: usize) -> String {
    let decimals = |decimals: usize| format!("{:.*}", decimals + extra, value + 0.0);
    match value.abs() {
        0.0 | 0.001..10.0 => decimals(DECIMALS),
        10.0..100.0 => decimals(DECIMALS - 1),
        100.0..1e4 => decimals(1),
        // A longer exponent takes the place of a digit.
        ..1e-9 => format!("{value:.extra$e}"),
        _ => format!("{value:.*e}", 1 + extra),
    }
}

/// Without needless zeros, and in brackets if negative.
fn operand(digits: &str) -> String {
    let is_plain = digits.contains('.') && !digits.contains('e');
    let text = if is_plain { digits.trim_end_matches('0').trim_end_matches('.') } else { digits };
    let text = text.replace('-', "−");
    if text.starts_with('−') { format!("({text})") } else { text }
}

/// The operands, with the fewest digits from which `compute` gives the result as it is shown.
fn rounded(values: &[f64], compute: impl Fn(&[f64]) -> f64, result: f64) -> Vec<String> {
    let with = |extra| Vec::from_iter(values.iter().map(|&value| digits(value, extra)));
    let suffices = |texts: &Vec<String>| {
        let values = Vec::from_iter(texts.iter().map(|text| text.parse().unwrap_or(f64::NAN)));
        figure(compute(&values)) == figure(result)
    };
    let texts = (0..=MOST_EXTRA).map(with).find(suffices).unwrap_or_else(|| with(0));
    texts.iter().map(|text| operand(text)).collect()
}

/// In the `template`, each operand's symbol stands in braces.
fn formula<const N: usize>(
    name: &'static str,
    template: &str,
    operands: [(&str, f64); N],
    compute: impl Fn([f64; N]) -> f64,
    result: f64,
) -> Equation {
    let of_slice = |values: &[f64]| compute(std::array::from_fn(|at| values[at]));
    let texts = rounded(&operands.map(|(_, value)| value), of_slice, result);
    let mut numbers = template.to_owned();
    for ((symbol, _), text) in operands.iter().zip(texts) {
        numbers = numbers
            .replace(&format!("({{{symbol}}})"), &format!("({})", text.trim_matches(['(', ')'])));
        numbers = numbers.replace(&format!("{{{symbol}}}"), &text);
    }
    Equation { name, symbols: template.replace(['{', '}'], ""), numbers, result: figure(result) }
}

fn sum_of_products(name: &'static str, symbols: &str, pairs: &[[f64; 2]], result: f64) -> Equation {
    let compute = |values: &[f64]| values.chunks(2).map(|pair| pair[0] * pair[1]).sum();
    let texts = rounded(pairs.as_flattened(), compute, result);
    let mut terms = Vec::from_iter(texts.chunks(2).map(|pair| pair.join("·")));
    if terms.len() > MOST_TERMS {
        terms.splice(2.., ["…".into()]);
    }
    Equation { name, symbols: symbols.into(), numbers: terms.join(" + "), result: figure(result) }
}

fn is_output(row: &WorkedRow, unit: &UnitPass) -> bool {
    unit.layer + 1 == row.names.units.len()
}

fn sum(row: &WorkedRow, unit: &UnitPass) -> Equation {
    let weights = &row.update.before[unit.first_weight..];
    let pairs = Vec::from_iter(weights.iter().zip(&unit.features).map(|(&w, &x)| [w, x]));
    sum_of_products("n", "Σ w·x", &pairs, unit.sum)
}

fn output(row: &WorkedRow, unit: &UnitPass) -> Equation {
    let template = match unit.activation {
        Activation::Tansig => "tanh({n})",
        Activation::Logsig => "1/(1 + exp(−{n}))",
        Activation::SlopedLogsig(slope) => &format!("1/(1 + exp(−{slope}·{{n}}))"),
        Activation::Purelin => "{n}",
        Activation::Satlin => "min(max({n}, 0), 1)",
        Activation::Gaussian => "exp(−{n}²)",
        Activation::Relu => "max({n}, 0)",
        Activation::Hardlim => "step({n})",
        Activation::Silu => "{n}/(1 + exp(−{n}))",
        Activation::Softmax => {
            let layer = row.units.iter().filter(|other| other.layer == unit.layer);
            let operands =
                [("n", unit.sum), ("Σ exp(n)", layer.map(|other| other.sum.exp()).sum())];
            let share = |[n, total]: [f64; 2]| n.exp() / total;
            return formula("y", "exp({n})/{Σ exp(n)}", operands, share, unit.output);
        }
    };
    formula("y", template, [("n", unit.sum)], |[n]| unit.activation.at(n).0, unit.output)
}

/// How far a unit's output should move: to its target, or as the units that it feeds ask.
fn error_of(row: &WorkedRow, unit: &UnitPass) -> f64 {
    unit.error(&row.units, &row.update.before, &row.targets)
}

fn error(row: &WorkedRow, unit: &UnitPass) -> Equation {
    let error = error_of(row, unit);
    if is_output(row, unit) {
        let operands = [("t", row.targets[unit.place]), ("y", unit.output)];
        return formula("e", "{t} − {y}", operands, |[t, y]| t - y, error);
    }
    let pairs = Vec::from_iter(unit.feeds(&row.units, &row.update.before));
    sum_of_products("e", "Σ w·δ", &pairs, error)
}

fn delta(row: &WorkedRow, unit: &UnitPass) -> Equation {
    let error = ("e", error_of(row, unit));
    let of_output = [error, ("y", unit.output)];
    match unit.activation {
        Activation::Logsig => {
            formula("δ", "{e}·{y}·(1 − {y})", of_output, |[e, y]| e * y * (1.0 - y), unit.delta)
        }
        Activation::Tansig => {
            formula("δ", "{e}·(1 − {y}²)", of_output, |[e, y]| e * (1.0 - y * y), unit.delta)
        }
        Activation::Purelin | Activation::Softmax => {
            formula("δ", "{e}", [error], |[e]| e, unit.delta)
        }
        other => {
            let operands = [error, ("slope", other.at(unit.sum).1)];
            formula("δ", "{e}·{slope}", operands, |[e, slope]| e * slope, unit.delta)
        }
    }
}

/// The 2 that a square's slope has and a log loss's lacks, and how many terms the loss is a mean of.
fn gradient_factors(row: &WorkedRow) -> (f64, f64) {
    let rows = row.update.turns.len();
    match row.units.last().map(|unit| unit.activation) {
        Some(Activation::Softmax) => (1.0, rows as f64),
        _ => (2.0, (rows * row.targets.len()) as f64),
    }
}

fn update(row: &WorkedRow, unit: &UnitPass, weight: usize) -> Vec<Equation> {
    let change = WeightChange::of(row, unit, weight);
    let after = row.update.after[unit.first_weight + weight];
    let operands = [("w", change.before), ("Δw", change.step)];
    let moved = formula("new w", "{w} + {Δw}", operands, |[w, step]| w + step, after);
    vec![share(row, unit, &change), step(row, &change), moved]
}

fn share(row: &WorkedRow, unit: &UnitPass, change: &WeightChange) -> Equation {
    let (twice, errors) = gradient_factors(row);
    let parts = [
        ("2·".into(), twice != 1.0),
        ("{row weight}·".into(), row.weight != 1.0),
        ("{δ}·{x}".into(), true),
        (format!("/{errors}"), errors != 1.0),
    ];
    let template: String =
        parts.into_iter().filter_map(|(part, applies)| applies.then_some(part)).collect();
    let name = if row.update.turns.len() > 1 { "share" } else { "−g" };
    let operands = [("row weight", row.weight), ("δ", unit.delta), ("x", change.feature)];
    let compute = |[weight, delta, x]: [f64; 3]| twice * weight * delta * x / errors;
    formula(name, &template, operands, compute, change.share)
}

fn step(row: &WorkedRow, change: &WeightChange) -> Equation {
    let update = &row.update;
    let Some(rule) = update.rule.as_ref().filter(|_| !update.is_refused) else {
        let symbols = format!("the step that {} takes", row.algorithm);
        return Equation {
            name: "Δw",
            symbols,
            numbers: String::new(),
            result: figure(change.step),
        };
    };
    let rate = if rule.is_smoothed { "(1 − m)·lr" } else { "lr" };
    let descent = if update.decay > 0.0 { "({(−g)} − 2·{decay}·{w})" } else { "{(−g)}" };
    let carried = if rule.momentum > 0.0 { " + {m}·{last Δw}" } else { "" };
    let operands = [
        (rate, rule.rate),
        ("(−g)", change.descent),
        ("decay", update.decay),
        ("w", change.before),
        ("m", rule.momentum),
        ("last Δw", change.last_step),
    ];
    let compute = |[rate, descent, decay, w, momentum, last]: [f64; 6]| {
        rate * (descent - 2.0 * decay * w) + momentum * last
    };
    formula("Δw", &format!("{{{rate}}}·{descent}{carried}"), operands, compute, change.step)
}
