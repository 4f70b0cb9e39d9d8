//! An assessment in plain words: the error on unseen rows first, then what it should be set against.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::{Assessment, Baseline, Confusion, Metrics, Model};
use crate::data::{Codec, Dataset};
use crate::learn::Network;
use crate::text::{clip, counted, joined, listed, r_squared, significant};

/// More targets than this are summed up, not listed.
const MOST_TARGETS: usize = 4;
const MOST_UNKNOWNS: usize = 8;
/// A model whose error is within this share of a baseline's ties with it.
const TIE: f64 = 1e-3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub tone: Tone,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tone {
    Headline,
    Good,
    Warning,
    Plain,
    Aside,
}

impl Tone {
    pub fn says(self, text: impl Into<String>) -> Line {
        Line { tone: self, text: text.into() }
    }
}

impl Assessment {
    /// The whole verdict on a trained model.
    pub fn verdict(&self, model: &Model, data: &Dataset) -> Vec<Line> {
        let codec = &model.columns;
        let mut lines = self.scores(codec);
        let targets = 0..data.train.actual.ncols();
        if targets.into_iter().any(|target| self.unbeaten(target).is_some()) {
            lines.push(Tone::Plain.says(self.advice(model, data)));
        }
        lines.extend(self.other_splits());
        lines.extend(unknowns(model, data));
        let guessed = if data.report.target_guessed { " (a guess: see --target)" } else { "" };
        let past = codec
            .lags
            .map(|lags| format!("the last {} of ", counted(lags, "row")))
            .unwrap_or_default();
        lines.push(Tone::Aside.says(format!(
            "Predicts {}{guessed} from {past}{}.",
            listed(codec.target_names(), 6),
            listed(codec.input_names(), 12)
        )));
        lines
    }

    /// The error on the judged rows, and how it stands against the baselines.
    pub fn scores(&self, codec: &Codec) -> Vec<Line> {
        let Some(own) = &self.metrics[self.judged] else { return Vec::new() };
        let split = if self.on_given_rows {
            "Overall"
        } else {
            ["Training-only", "Validation", "Test"][self.judged]
        };
        let names = codec.target_names();
        let mut lines = Vec::new();
        for (target, name) in names.iter().enumerate().take(MOST_TARGETS) {
            let (name, rows) = (clip(name, 40), counted(own.rows(), "row"));
            lines.push(Tone::Headline.says(match own {
                Metrics::Classes(_) => {
                    format!("{split} accuracy {} for {name}, on {rows}.", figure(own, 0))
                }
                Metrics::Numbers(scores) => {
                    let r2 = scores[target].r2.map(|r2| format!(", R² {}", r_squared(r2)));
                    let (rmse, r2) = (figure(own, target), r2.unwrap_or_default());
                    format!("{split} RMSE {rmse} for {name}{r2}, on {rows}.")
                }
            }));
            lines.push(self.comparison(own, target));
            lines.extend(self.free_run.iter().map(|free| {
                let rmse = figure(&free.metrics, target);
                Tone::Plain.says(format!("That is one step ahead; running free, RMSE {rmse}."))
            }));
        }
        if names.len() > MOST_TARGETS {
            let beaten = (0..names.len()).filter(|&target| self.unbeaten(target).is_none()).count();
            let all = names.len();
            lines.push(
                Tone::Plain.says(format!("It beats every baseline on {beaten} of {all} targets.")),
            );
        }
        if let (Metrics::Classes(confusion), Some(labels)) = (own, codec.labels()) {
            lines.push(Tone::Plain.says(recalls(confusion, labels)));
        }
        lines.extend(match self.judged {
            0 => Some(Tone::Warning.says("No rows were held out, so new rows may fare far worse.")),
            1 => Some(Tone::Warning.says("These rows chose the best epoch, so they flatter it.")),
            _ => self
                .on_given_rows
                .then(|| Tone::Aside.says("Any of these rows that it was trained on flatter it.")),
        });
        lines
    }

    /// The best baseline, if the model does no better than it.
    fn unbeaten(&self, target: usize) -> Option<&Baseline> {
        let own = self.metrics[self.judged].as_ref()?.error(target);
        let is_ahead = |rival: &&Baseline| standing(own, rival.metrics.error(target)).is_ge();
        self.strongest(target).filter(is_ahead).filter(|_| own != 0.0)
    }

    fn strongest(&self, target: usize) -> Option<&Baseline> {
        let error = |baseline: &Baseline| baseline.metrics.error(target);
        self.baselines.iter().min_by(|a, b| error(a).total_cmp(&error(b)))
    }

    fn comparison(&self, own: &Metrics, target: usize) -> Line {
        let mut rivals: Vec<&Baseline> = self.baselines.iter().collect();
        rivals.sort_by(|a, b| a.metrics.error(target).total_cmp(&b.metrics.error(target)));
        let own = own.error(target);
        let named = |side: Ordering, word| {
            let on_side =
                rivals.iter().filter(|rival| standing(own, rival.metrics.error(target)) == side);
            let each = on_side
                .map(|rival| format!("{} ({})", rival.phrase, figure(&rival.metrics, target)));
            Some(joined(each.collect(), word)).filter(|names| !names.is_empty())
        };
        let beaten = named(Ordering::Less, "and");
        let also =
            beaten.as_ref().map(|names| format!(" It does beat {names}.")).unwrap_or_default();
        match (
            named(Ordering::Greater, "or"),
            named(Ordering::Equal, "and"),
            beaten.unwrap_or_default(),
        ) {
            (Some(ahead), level, _) => {
                let ahead = joined([ahead].into_iter().chain(level).collect(), "or");
                Tone::Warning.says(format!("It did not beat {ahead}.{also}"))
            }
            (None, Some(level), _) => Tone::Plain.says(format!("It ties with {level}.{also}")),
            (.., beaten) if rivals[0].clearly_beaten[target] || self.judged == 0 => {
                Tone::Good.says(format!("It beats {beaten}."))
            }
            (.., beaten) => Tone::Plain.says(format!(
                "It beats {beaten}, but its lead over {} could be chance.",
                rivals[0].phrase
            )),
        }
    }

    fn advice(&self, model: &Model, data: &Dataset) -> &'static str {
        // Against each split's own spread, as a later stretch of a series may just swing more.
        let error = |split: usize| match &self.metrics[split] {
            Some(Metrics::Numbers(scores)) => scores[0].r2.map_or(0.0, |r2| (1.0 - r2).sqrt()),
            other => other.as_ref().map_or(0.0, |metrics| metrics.error(0)),
        };
        let is_single_layer = model.network.sizes().len() == 2;
        if is_single_layer && self.underfits(data) {
            "It misses its own training rows: try more --epochs, another rate, or an mlp with --hidden units."
        } else if is_single_layer {
            "This model has no hidden layer: an mlp with --hidden units can learn more."
        } else if matches!(model.network, Network::Radial(_) | Network::Committee(_)) {
            "More rows, or inputs that say more about the target, may help; so may another kind of --network."
        } else if self.underfits(data) {
            "It misses its own training rows: try more --epochs or --hidden units, another \
             --algorithm or --seed, or inputs that say more about the target."
        } else if error(self.judged) > error(0) * 1.3 {
            "It fits its training rows far better than new ones: try fewer --hidden units, \
             more rows, or `nntop auto`."
        } else {
            "The data may hold little beyond a linear relation: --hidden 0 gives the simpler model."
        }
    }

    fn other_splits(&self) -> Option<Line> {
        let splits = ["training", "validation"].iter().zip(&self.metrics).take(self.judged);
        let figures =
            splits.filter_map(|(name, m)| Some(format!("{name} {}", figure(m.as_ref()?, 0))));
        let figures: Vec<String> = figures.collect();
        let measure = match self.metrics[0].as_ref()? {
            Metrics::Numbers(scores) if scores.len() > 1 => "RMSE of the first target",
            Metrics::Numbers(_) => "RMSE",
            Metrics::Classes(_) => "Accuracy",
        };
        (!figures.is_empty())
            .then(|| Tone::Aside.says(format!("{measure} in {}.", figures.join(", "))))
    }
}

/// A model's error beside a baseline's. NaN is greater than any.
fn standing(own: f64, rival: f64) -> Ordering {
    let is_level = (own - rival).abs() <= TIE * rival;
    if is_level { Ordering::Equal } else { own.partial_cmp(&rival).unwrap_or(Ordering::Greater) }
}

fn figure(metrics: &Metrics, target: usize) -> String {
    match metrics {
        Metrics::Numbers(scores) => significant(scores[target].rmse, 4),
        Metrics::Classes(confusion) => format!("{:.1}%", confusion.accuracy() * 100.0),
    }
}

fn recalls(confusion: &Confusion, labels: &[String]) -> String {
    let recall = |(class, label)| Some((confusion.recall(class)?, label));
    let mut recalls: Vec<(f64, &String)> = labels.iter().enumerate().filter_map(recall).collect();
    recalls.sort_by(|a, b| a.0.total_cmp(&b.0));
    let each = recalls
        .iter()
        .map(|(share, label)| format!("{:.0}% of {}", share * 100.0, clip(label, 24)));
    format!("Recall, lowest first: {}.", listed(each, 10))
}

fn unknowns(model: &Model, data: &Dataset) -> Option<Line> {
    let prediction = model.predict(data.unknowns.as_ref()?.inputs.as_ref());
    let answer = |values: faer::RowRef<f64>| match model.columns.labels() {
        Some(labels) => labels[values[0] as usize].clone(),
        None => values.iter().map(|&value| significant(value, 4)).collect::<Vec<_>>().join(" / "),
    };
    let answers = listed(prediction.values.row_iter().map(answer), MOST_UNKNOWNS);
    Some(Tone::Plain.says(format!("The unknown rows come out as {answers}.")))
}
