//! An assessment in plain words: the error on unseen rows first, then what it should be set against.

use serde::{Deserialize, Serialize};

use super::{Assessment, Baseline, Confusion, Metrics, Model};
use crate::data::{Codec, Dataset};
use crate::learn::Network;
use crate::text::{clip, counted, listed, r_squared, significant};

/// More targets than this are summed up, not listed.
const MOST_TARGETS: usize = 4;
const MOST_UNKNOWNS: usize = 8;
/// A model whose error is within this share of a baseline's has not lost to it.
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
        lines.push(Tone::Aside.says(format!(
            "Predicts {}{guessed} from {}.",
            listed(codec.target_names(), 6),
            listed(codec.input_names(), 12)
        )));
        lines
    }

    /// The error on the judged rows, and how it stands against the baselines.
    pub fn scores(&self, codec: &Codec) -> Vec<Line> {
        let Some(own) = &self.metrics[self.judged] else { return Vec::new() };
        let split = ["Training-only", "Validation", "Test"][self.judged];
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
                let rmse = figure(free, target);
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
            _ => None,
        });
        lines
    }

    /// The best baseline, if the model does no better than it.
    fn unbeaten(&self, target: usize) -> Option<&Baseline> {
        let own = self.metrics[self.judged].as_ref()?.error(target);
        let is_ahead = |rival: &&Baseline| own.is_nan() || own >= rival.metrics.error(target);
        self.strongest(target).filter(is_ahead).filter(|_| own != 0.0)
    }

    fn strongest(&self, target: usize) -> Option<&Baseline> {
        let error = |baseline: &Baseline| baseline.metrics.error(target);
        self.baselines.iter().min_by(|a, b| error(a).total_cmp(&error(b)))
    }

    fn comparison(&self, own: &Metrics, target: usize) -> Line {
        let mut rivals: Vec<&Baseline> = self.baselines.iter().collect();
        rivals.sort_by(|a, b| a.metrics.error(target).total_cmp(&b.metrics.error(target)));
        let named = |rivals: &[&Baseline]| {
            let each =
                rivals.iter().map(|b| format!("{} ({})", b.phrase, figure(&b.metrics, target)));
            let mut each: Vec<String> = each.collect();
            let last = each.pop().unwrap_or_default();
            if each.is_empty() { last } else { format!("{} and {last}", each.join(", ")) }
        };
        let own = own.error(target);
        let (ahead, behind) = rivals
            .split_at(rivals.partition_point(|b| own.is_nan() || b.metrics.error(target) <= own));
        let but =
            if behind.is_empty() { String::new() } else { format!(", only {}", named(behind)) };
        match ahead.first() {
            Some(best) if own <= best.metrics.error(target) * (1.0 + TIE) => {
                Tone::Plain.says(format!("It ties with {}.", named(ahead)))
            }
            Some(_) => Tone::Warning.says(format!("It did not beat {}{but}.", named(ahead))),
            None if rivals[0].clearly_beaten[target] || self.judged == 0 => {
                Tone::Good.says(format!("It beats {}.", named(behind)))
            }
            None => Tone::Plain
                .says(format!("It beats {}, though its lead could be chance.", named(behind))),
        }
    }

    fn advice(&self, model: &Model, data: &Dataset) -> &'static str {
        let error = |split: usize| self.metrics[split].as_ref().map_or(0.0, |m| m.error(0));
        if model.network.sizes().len() == 2 {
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
    let each =
        recalls.iter().map(|(share, label)| format!("{} {:.0}%", clip(label, 24), share * 100.0));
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
