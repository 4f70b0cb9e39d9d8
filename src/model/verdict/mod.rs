//! An assessment in plain words: the error on unseen rows first, then what to set it against.
//!
//! A verdict is a list of [`Line`]s. Start with [`Assessment::verdict`], which gathers them from
//! `scores`,  `series` and `advice`.

mod advice;
mod scores;
mod series;

use serde::{Deserialize, Serialize};

use self::scores::ScoredRows;
use super::{Assessment, Coverage, FoldScores, Metrics, Model, Truth};
use crate::data::stage::Linked;
use crate::data::{Codec, Dataset, Quantity, Series, SplitId};
use crate::math::net::Known;
use crate::math::stats::{mean, standard_deviation};
use crate::text::{clip, counted, listed, percent, significant, thousands};

pub use self::advice::Advice;

/// The most predictions of unknown rows that are listed.
const MOST_UNKNOWNS: usize = 8;

impl Assessment {
    /// The whole verdict on a trained model.
    pub fn verdict(&self, model: &Model, data: &Dataset) -> Vec<Line> {
        let targets = data.codec.quantities();
        if !targets.is_empty() && targets.iter().all(Quantity::is_constant) {
            let nothing =
                Tone::Warning.says("The target never varies, so there is nothing to learn.");
            return vec![nothing, columns_used(&model.codec, data)];
        }
        let mut lines = self.findings(model, data);
        for caveat in data.held_out.caveats() {
            lines.push(Tone::Plain.says(caveat));
        }
        if let Some(weighing) = &data.codec.weighing {
            let column = weighing.column();
            lines.push(
                Tone::Plain.says(format!("The errors are weighted by {}.", clip(column, 40))),
            );
        }
        lines.extend(self.on_limits(model, data));
        lines.extend(self.with_outliers(model, data));
        let mut targets = self.decisive().worst_first(data.train.actual.ncols()).into_iter();
        if let Some(advice) = targets.find_map(|target| Advice::of(self, target, model, data)) {
            lines.push(Tone::Plain.says(advice.sentence()));
        }
        lines.extend(self.threshold_hint(data));
        lines.extend(model.series_lines(data));
        if self.rolling.is_none() {
            lines.extend(self.other_splits());
        }
        lines.extend(unknowns(model, data));
        lines.push(columns_used(&model.codec, data));
        lines
    }

    /// What was measured, with no advice.
    pub fn findings(&self, model: &Model, data: &Dataset) -> Vec<Line> {
        let mut lines = Vec::new();
        if self.judged == SplitId::Test || self.folds.is_none() {
            lines.extend(self.on_judged_split(&model.codec, data));
        }
        if let Some(folds) = &self.folds {
            lines.extend(folds.lines(data));
        }
        lines
    }

    fn on_judged_split(&self, codec: &Codec, data: &Dataset) -> Vec<Line> {
        let comparison = &self.comparison;
        let rows = ScoredRows {
            name: self.judged_title(),
            count: comparison.metrics.rows(),
            are_held_out: self.judged != SplitId::Train,
        };
        let more = |target| {
            let of_series =
                comparison.series_line(target, self.free_run.as_ref(), self.rolling.as_ref());
            let is_chance = |target: &Quantity| target.linked() == Some(Linked::Chance);
            let coverage =
                self.coverage.as_ref().filter(|_| !is_chance(&codec.quantities()[target]));
            let of_intervals = coverage.map(|coverage| coverage.line(target));
            of_series.into_iter().chain(of_intervals).collect()
        };
        let mut lines = comparison.lines(codec, rows, more);
        let tone = if rows.are_held_out { Tone::Plain } else { Tone::Warning };
        lines.push(tone.says(data.held_out.sentence()));
        if self.judged == SplitId::Validation {
            lines.push(Tone::Warning.says("These rows chose the best epoch, so they flatter it."));
        }
        lines
    }

    /// How the model fares on the judged cells that have only a limit, if any have.
    fn on_limits(&self, model: &Model, data: &Dataset) -> Option<Line> {
        let part = data.splits()[self.judged];
        let cells = part.cells.as_ref().filter(|cells| cells.has_limits())?;
        let outputs = model.network.predict(part.inputs.as_ref());
        let all = (0..part.rows()).flat_map(|row| (0..outputs.ncols()).map(move |at| (row, at)));
        let limits =
            all.filter(|&(row, at)| matches!(cells.known(row, at), Known::AtLeast | Known::AtMost));
        let is_kept = |&cell: &(usize, usize)| {
            cells.loss(cell.0, cell.1, outputs[cell], part.targets[cell]).loss == 0.0
        };
        Some(Tone::Plain.says(format!(
            "The errors pass over limits. It answered beyond {} of those in the {} rows.",
            out_of(limits.clone().filter(is_kept).count(), limits.count()),
            self.judged.word()
        )))
    }

    /// Names the rows that were left out as slips, and gives the score that counts them.
    fn with_outliers(&self, model: &Model, data: &Dataset) -> Option<Line> {
        let part = &data.outliers;
        let lines = listed(part.lines.iter().map(u32::to_string), 6);
        let (subject, them) = match part.rows() {
            0 => return None,
            1 => (format!("Line {lines}, far beyond all other rows, counts"), "it"),
            _ => (format!("Lines {lines}, far beyond all other rows, count"), "them"),
        };
        let scored = &self.decisive().metrics;
        let far = Metrics::of(Truth::of(&data.codec, part), &model.predict(part.inputs.as_ref()));
        let pooled = |figure: &dyn Fn(&Metrics) -> f64| {
            let sum = figure(scored) * scored.rows() as f64 + figure(&far) * far.rows() as f64;
            sum / (scored.rows() + far.rows()) as f64
        };
        let rmse = |target| significant(pooled(&|metrics| metrics.error(target).powi(2)).sqrt(), 4);
        let score = match scored {
            Metrics::Numbers(scores) => {
                format!("RMSE would be {}", listed((0..scores.len()).map(rmse), 4))
            }
            Metrics::Classes(_) => {
                format!("accuracy would be {}", percent(1.0 - pooled(&|metrics| metrics.error(0))))
            }
        };
        Some(
            Tone::Plain.says(format!(
                "{subject} in neither the fit nor the score. With {them}, the {score}."
            )),
        )
    }

    /// A hint for a model that can tell a rare class apart, but seldom finds it the likelier.
    fn threshold_hint(&self, data: &Dataset) -> Option<Line> {
        const HINT: &str = "A lower --threshold finds more, with more false alarms; \
                            --sensitivity 0.8 chooses one.";
        let Metrics::Classes(score) = &self.decisive().metrics else { return None };
        let detection = score.detection.as_ref()?;
        let is_chosen = data.spec.threshold.is_some() || data.spec.sensitivity.is_some();
        let would_help = detection.sensitivity? < 0.5 && detection.auc_low? > 0.5;
        (would_help && !is_chosen).then(|| Tone::Plain.says(HINT))
    }

    /// The errors on the splits before the judged one.
    fn other_splits(&self) -> Option<Line> {
        let measure = match self.metrics.train.as_ref()? {
            Metrics::Numbers(scores) if scores.is_empty() => return None,
            Metrics::Numbers(scores) if scores.len() > 1 => "RMSE of the first target",
            Metrics::Numbers(_) => "RMSE",
            Metrics::Classes(_) => "Accuracy",
        };
        let first_unshown = if self.folds.is_some() { SplitId::Validation } else { self.judged };
        let mut figures = Vec::new();
        for (split, metrics) in self.metrics.iter().filter(|&(split, _)| split < first_unshown) {
            if let Some(metrics) = metrics {
                figures.push(format!("{} {}", split.word(), figure(metrics, 0)));
            }
        }
        if figures.is_empty() {
            return None;
        }
        Some(Tone::Aside.says(format!("{measure} in {}.", figures.join(", "))))
    }
}

impl FoldScores {
    fn lines(&self, data: &Dataset) -> Vec<Line> {
        let rows = ScoredRows { name: "Cross-validated", count: self.rows(), are_held_out: true };
        let mut lines = self.pooled.lines(&data.codec, rows, |target| vec![self.spread(target)]);
        lines.push(Tone::Plain.says(data.held_out.sentence_on_folds()));
        lines
    }

    /// How a target's error varies between the folds.
    fn spread(&self, target: usize) -> Line {
        let folds = match self.repeats {
            1 => counted(self.folds, "fold"),
            repeats => format!("{repeats} repeats of {}", counted(self.folds, "fold")),
        };
        let errors: Vec<f64> = self
            .each
            .iter()
            .filter(|fold| fold.rows_of(target) > 0)
            .map(|fold| fold.error(target))
            .collect();
        let mean = mean(errors.iter());
        let deviation = standard_deviation(&errors);
        let figures = match self.pooled.metrics {
            Metrics::Numbers(_) => {
                format!("RMSE {} ± {}", significant(mean, 4), significant(deviation, 2))
            }
            Metrics::Classes(_) => {
                format!("accuracy {} ± {:.1}", percent(1.0 - mean), 100.0 * deviation)
            }
        };
        Tone::Plain.says(format!("Over {folds}: {figures} (mean and standard deviation)."))
    }
}

impl Coverage {
    /// A warning, if the intervals fall short of their level by more than chance explains.
    fn line(&self, target: usize) -> Line {
        let share = self.share(target);
        let standard_error =
            (self.level * (1.0 - self.level) / self.measured[target] as f64).sqrt();
        let falls_short = share < self.level - 0.05 - 2.0 * standard_error;
        let tone = if falls_short { Tone::Warning } else { Tone::Plain };
        tone.says(format!(
            "Its {:.0}% intervals covered {:.0}% of the test rows ({}), and were {} wide on \
             average.",
            100.0 * self.level,
            100.0 * share,
            out_of(self.held[target], self.measured[target]),
            significant(self.mean_width[target], 3)
        ))
    }
}

/// The predictions for the scenario's unknown rows, if it has any.
fn unknowns(model: &Model, data: &Dataset) -> Option<Line> {
    let prediction = model.predict_rows(data.unknowns.as_ref()?);
    let answer = |values: faer::RowRef<f64>| match model.codec.labels() {
        Some(labels) => labels[values[0] as usize].clone(),
        None => values.iter().map(|&value| significant(value, 4)).collect::<Vec<_>>().join(" / "),
    };
    let answers = listed(prediction.values.row_iter().map(answer), MOST_UNKNOWNS);
    Some(Tone::Plain.says(format!("The unknown rows come out as {answers}.")))
}

fn columns_used(codec: &Codec, data: &Dataset) -> Line {
    let guessed = if data.report.target_guessed { " (a guess: see --target)" } else { "" };
    Tone::Aside.says(format!(
        "Predicts {}{guessed} from {}{}.",
        listed(codec.target_names(), 6),
        codec.series.as_ref().map(Series::basis).unwrap_or_default(),
        listed(codec.input_columns(), 12)
    ))
}

/// A sentence or two, which each front end shows in the style of its tone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub tone: Tone,
    pub text: String,
}

/// How much a line matters, and whether its news is good.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Tone {
    Headline,
    Good,
    Warning,
    Plain,
    Aside,
}

impl Tone {
    /// A line in this tone.
    pub fn says(self, text: impl Into<String>) -> Line {
        Line { tone: self, text: text.into() }
    }
}

/// A target's RMSE, or the accuracy in per cent.
pub(super) fn figure(metrics: &Metrics, target: usize) -> String {
    match metrics {
        Metrics::Numbers(scores) => significant(scores[target].rmse, 4),
        Metrics::Classes(score) => percent(score.accuracy),
    }
}

/// `12 of 1,500`.
pub(super) fn out_of(some: usize, all: usize) -> String {
    format!("{} of {}", thousands(some as u64), thousands(all as u64))
}
