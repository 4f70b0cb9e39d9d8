//! An assessment in plain words: the error on unseen rows first, then what it should be set against.

use serde::{Deserialize, Serialize};

use super::advice::Advice;
use super::comparison::{Baseline, Comparison};
use super::summary::Spread;
use super::{Assessment, Confusion, FoldScores, Metrics, Model, Score};
use crate::data::{Aim, Codec, Dataset, Series};

use crate::text::{clip, counted, joined, listed, r_squared, significant};

/// More targets than this are summed up, not listed.
const MOST_TARGETS: usize = 4;
const MOST_UNKNOWNS: usize = 8;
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
        let mut lines = Vec::new();
        if self.judged == 2 || self.folds.is_none() {
            lines.extend(self.on_split(data));
        }
        if let Some(folds) = &self.folds {
            lines.extend(folds.lines(data));
        }
        lines.extend(data.held_out.caveats().into_iter().map(|caveat| Tone::Plain.says(caveat)));
        let advice =
            (0..data.train.actual.ncols()).find_map(|target| Advice::of(self, target, model, data));
        lines.extend(advice.map(|advice| Tone::Plain.says(advice.sentence())));
        lines.extend(model.series_lines(data));
        lines.extend(self.other_splits().filter(|_| self.rolling.is_none()));
        lines.extend(unknowns(model, data));

        let guessed = if data.report.target_guessed { " (a guess: see --target)" } else { "" };
        let past = codec.series.as_ref().map(Series::basis);
        lines.push(Tone::Aside.says(format!(
            "Predicts {}{guessed} from {}{}.",
            listed(codec.target_names(), 6),
            past.unwrap_or_default(),
            listed(codec.input_names(), 12)
        )));
        lines
    }

    fn on_split(&self, data: &Dataset) -> Vec<Line> {
        let split = ["Training-only", "Validation", "Test"][self.judged];
        let comparison = &self.comparison;
        let more =
            |target| comparison.series_line(target, self.free_run.as_ref(), self.rolling.as_ref());
        let rows = comparison.metrics.rows();
        let mut lines = comparison.lines(&data.codec, split, rows, self.judged > 0, more);
        let tone = if self.judged == 0 { Tone::Warning } else { Tone::Plain };
        lines.push(tone.says(data.held_out.sentence()));
        if self.judged == 1 {
            lines.push(Tone::Warning.says("These rows chose the best epoch, so they flatter it."));
        }
        lines
    }

    fn other_splits(&self) -> Option<Line> {
        let shown = if self.folds.is_some() { 1 } else { self.judged };
        let splits = ["training", "validation"].iter().zip(&self.metrics).take(shown);
        let figures =
            splits.filter_map(|(name, m)| Some(format!("{name} {}", figure(m.as_ref()?, 0))));
        let measure = match self.metrics[0].as_ref()? {
            Metrics::Numbers(scores) if scores.is_empty() => return None,
            Metrics::Numbers(scores) if scores.len() > 1 => "RMSE of the first target",
            Metrics::Numbers(_) => "RMSE",
            Metrics::Classes(_) => "Accuracy",
        };
        let figures: Vec<String> = figures.collect();
        (!figures.is_empty())
            .then(|| Tone::Aside.says(format!("{measure} in {}.", figures.join(", "))))
    }
}

impl FoldScores {
    fn lines(&self, data: &Dataset) -> Vec<Line> {
        let folds = match self.repeats {
            1 => counted(self.folds, "fold"),
            repeats => format!("{repeats} repeats of {}", counted(self.folds, "fold")),
        };
        let spread = |target: usize| {
            let errors: Vec<f64> = self.each.iter().map(|fold| fold.error(target)).collect();
            let Spread { mean, sd } = Spread::of(&errors);
            let figures = match self.pooled.metrics {
                Metrics::Numbers(_) => {
                    format!("RMSE {} ± {}", significant(mean, 4), significant(sd, 2))
                }
                Metrics::Classes(_) => {
                    format!("accuracy {:.1}% ± {:.1}", 100.0 * (1.0 - mean), 100.0 * sd)
                }
            };
            Some(
                Tone::Plain.says(format!("Over {folds}: {figures} (mean and standard deviation).")),
            )
        };
        let mut lines =
            self.pooled.lines(&data.codec, "Cross-validated", self.rows(), true, spread);
        lines.push(Tone::Plain.says(format!(
            "Each fold held out {}: the score is for {}.",
            data.held_out.what_in_folds(),
            data.held_out.question()
        )));
        lines
    }
}

impl Comparison {
    /// The verdict on rows from another file, of which the weights have met `rows_met`, if known.
    pub fn verdict(
        &self,
        codec: &Codec,
        rows_met: Option<usize>,
        more: impl Fn(usize) -> Option<Line>,
    ) -> Vec<Line> {
        let mut lines = self.lines(codec, "Overall", self.metrics.rows(), true, more);
        lines.push(match rows_met {
            None => Tone::Aside.says("Any of these rows that it was trained on flatter it."),
            Some(0) => Tone::Aside.says("It was trained on none of these rows."),
            Some(met) => Tone::Warning.says(format!(
                "It was trained on {} of these, so this is no test score.",
                counted(met, "row")
            )),
        });
        lines
    }

    /// For each target: its error, how that stands against the baselines, and whatever `more` adds.
    fn lines(
        &self,
        codec: &Codec,
        split: &str,
        rows: usize,
        weighs_chance: bool,
        more: impl Fn(usize) -> Option<Line>,
    ) -> Vec<Line> {
        let names = codec.target_names();
        let is_rolling = matches!(codec.aim(), Some(Aim::Horizon(_)));
        let rows = counted(rows, if is_rolling { "forecast" } else { "row" });
        let how = if codec.aim() == Some(Aim::FreeRun) { " free-run" } else { "" };
        let mut lines = Vec::new();
        for (target, name) in names.iter().enumerate().take(MOST_TARGETS) {
            let name = clip(name, 40);
            let figure = figure(&self.metrics, target);
            lines.push(Tone::Headline.says(match &self.metrics {
                Metrics::Classes(_) => format!("{split} accuracy {figure} for {name}, on {rows}."),
                Metrics::Numbers(scores) => {
                    let Score { r2, relative_error, .. } = scores[target];
                    let r2 = r2.map(|r2| format!(", R² {}", r_squared(r2))).unwrap_or_default();
                    let relative = relative_error
                        .map(|share| format!(", median error {}%", significant(100.0 * share, 2)));
                    format!(
                        "{split}{how} RMSE {figure} for {name}{r2}{}, on {rows}.",
                        relative.unwrap_or_default()
                    )
                }
            }));
            lines.push(self.against_baselines(target, weighs_chance));
            lines.extend(more(target));
        }
        if names.len() > MOST_TARGETS {
            let beaten = (0..names.len()).filter(|&target| self.beats_all(target)).count();
            let all = names.len();
            lines.push(
                Tone::Plain.says(format!("It beats every baseline on {beaten} of {all} targets.")),
            );
        }
        if let (Metrics::Classes(score), Some(labels)) = (&self.metrics, codec.labels()) {
            lines.push(Tone::Plain.says(recalls(&score.confusion, labels)));
        }
        lines
    }

    fn against_baselines(&self, target: usize, weighs_chance: bool) -> Line {
        let mut rivals: Vec<&Baseline> = self.baselines.iter().collect();
        rivals.sort_by(|a, b| a.metrics.error(target).total_cmp(&b.metrics.error(target)));
        let side = |rival: &Baseline| self.standing(rival, target);
        let is_clear = |rival: &Baseline| rival.clearly_beaten[target] || !weighs_chance;
        let named = |is_meant: &dyn Fn(&Baseline) -> bool, word: &str| {
            let meant = rivals.iter().filter(|rival| is_meant(rival));
            let each = meant.map(|rival| {
                format!("{} ({})", rival.kind.phrase(), figure(&rival.metrics, target))
            });
            Some(joined(each.collect(), word)).filter(|names| !names.is_empty())
        };

        let beaten = named(&|rival| side(rival).is_lt() && is_clear(rival), "and");
        let narrowly = named(&|rival| side(rival).is_lt() && !is_clear(rival), "and");
        let (tone, first) = if rivals.iter().any(|rival| side(rival).is_gt()) {
            let ahead = named(&|rival| side(rival).is_ge(), "or");
            (Tone::Warning, ahead.map(|names| format!("It did not beat {names}.")))
        } else {
            let level = named(&|rival| side(rival).is_eq(), "and");
            let tone = if level.is_none() && narrowly.is_none() { Tone::Good } else { Tone::Plain };
            (tone, level.map(|names| format!("It ties with {names}.")))
        };
        let verb = if first.is_some() { "does beat" } else { "beats" };
        let sentences = [
            first,
            beaten.map(|names| format!("It {verb} {names}.")),
            narrowly.map(|names| format!("Its lead over {names} could be chance.")),
        ];
        tone.says(sentences.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

pub(super) fn figure(metrics: &Metrics, target: usize) -> String {
    match metrics {
        Metrics::Numbers(scores) => significant(scores[target].rmse, 4),
        Metrics::Classes(score) => format!("{:.1}%", score.confusion.accuracy() * 100.0),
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
    let prediction = model.predict_rows(data.unknowns.as_ref()?);
    let answer = |values: faer::RowRef<f64>| match model.columns.labels() {
        Some(labels) => labels[values[0] as usize].clone(),
        None => values.iter().map(|&value| significant(value, 4)).collect::<Vec<_>>().join(" / "),
    };
    let answers = listed(prediction.values.row_iter().map(answer), MOST_UNKNOWNS);
    Some(Tone::Plain.says(format!("The unknown rows come out as {answers}.")))
}
