//! An assessment in plain words: the error on unseen rows first, then what it should be set against.

use serde::{Deserialize, Serialize};

use super::advice::Advice;
use super::comparison::{Baseline, Comparison};
use super::summary::Spread;
use super::{Assessment, Confusion, Coverage, Detection, FoldScores, Metrics, Model, Score};
use crate::data::{Aim, Codec, Dataset, Series};

use crate::text::{clip, counted, joined, listed, r_squared, significant, thousands};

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
    /// What was measured, with no advice.
    pub fn findings(&self, model: &Model, data: &Dataset) -> Vec<Line> {
        let mut lines = Vec::new();
        if self.judged == 2 || self.folds.is_none() {
            lines.extend(self.on_split(&model.columns, data));
        }
        if let Some(folds) = &self.folds {
            lines.extend(folds.lines(data));
        }
        lines
    }

    /// The whole verdict on a trained model.
    pub fn verdict(&self, model: &Model, data: &Dataset) -> Vec<Line> {
        let codec = &model.columns;
        let mut lines = self.findings(model, data);
        lines.extend(data.held_out.caveats().into_iter().map(|caveat| Tone::Plain.says(caveat)));
        let advice =
            (0..data.train.actual.ncols()).find_map(|target| Advice::of(self, target, model, data));
        lines.extend(advice.map(|advice| Tone::Plain.says(advice.sentence())));
        lines.extend(self.on_threshold(data));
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

    fn on_split(&self, codec: &Codec, data: &Dataset) -> Vec<Line> {
        let split = ["Training-only", "Validation", "Test"][self.judged];
        let comparison = &self.comparison;
        let more = |target| {
            let of_series =
                comparison.series_line(target, self.free_run.as_ref(), self.rolling.as_ref());
            of_series
                .into_iter()
                .chain(self.coverage.as_ref().map(|own| coverage(own, target)))
                .collect()
        };
        let rows = comparison.metrics.rows();
        let mut lines = comparison.lines(codec, split, rows, self.judged > 0, more);
        let tone = if self.judged == 0 { Tone::Warning } else { Tone::Plain };
        lines.push(tone.says(data.held_out.sentence()));
        if self.judged == 1 {
            lines.push(Tone::Warning.says("These rows chose the best epoch, so they flatter it."));
        }
        lines
    }

    /// Where a model can tell a rare class apart, but seldom finds it the likelier.
    fn on_threshold(&self, data: &Dataset) -> Option<Line> {
        let Metrics::Classes(score) = &self.decisive().metrics else { return None };
        let detection = score.detection.as_ref()?;
        let is_chosen = data.spec.threshold.or(data.spec.sensitivity).is_some();
        (!is_chosen && detection.sensitivity? < 0.5 && detection.auc_low? > 0.5).then(|| {
            Tone::Plain.says("A lower --threshold finds more, with more false alarms; --sensitivity 0.8 chooses one.")
        })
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
            vec![
                Tone::Plain.says(format!("Over {folds}: {figures} (mean and standard deviation).")),
            ]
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
        more: impl Fn(usize) -> Vec<Line>,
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
        more: impl Fn(usize) -> Vec<Line>,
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
                Metrics::Classes(score) => {
                    format!(
                        "{split} accuracy {figure} for {name}, log loss {}, on {rows}.",
                        significant(score.log_loss, 3)
                    )
                }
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
            let sentences = match &score.detection {
                Some(detection) => detected(detection, &score.confusion, &names[0], labels),
                None => vec![found(&score.confusion, labels)],
            };
            lines.extend(sentences.into_iter().map(|sentence| Tone::Plain.says(sentence)));
        }
        lines
    }

    fn against_baselines(&self, target: usize, weighs_chance: bool) -> Line {
        let mut rivals: Vec<&Baseline> = self.baselines.iter().collect();
        rivals.sort_by(|a, b| a.metrics.loss(target).total_cmp(&b.metrics.loss(target)));
        let side = |rival: &Baseline| self.standing(rival, target);
        let is_clear = |rival: &Baseline| rival.clearly_beaten[target] || !weighs_chance;
        let named = |is_meant: &dyn Fn(&Baseline) -> bool, word: &str| {
            let meant = rivals.iter().filter(|rival| is_meant(rival));
            let each = meant.map(|rival| {
                let loss = match &rival.metrics {
                    Metrics::Classes(score) => {
                        format!(", log loss {}", significant(score.log_loss, 3))
                    }
                    Metrics::Numbers(_) => String::new(),
                };
                format!("{} ({}{loss})", rival.kind.phrase(), figure(&rival.metrics, target))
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
        let text = sentences.into_iter().flatten().collect::<Vec<_>>().join(" ");
        match (&self.metrics, text.strip_prefix('I')) {
            (Metrics::Classes(_), Some(rest)) => tone.says(format!("By log loss, i{rest}")),
            _ => tone.says(text),
        }
    }
}

pub(super) fn figure(metrics: &Metrics, target: usize) -> String {
    match metrics {
        Metrics::Numbers(scores) => significant(scores[target].rmse, 4),
        Metrics::Classes(score) => format!("{:.1}%", score.confusion.accuracy() * 100.0),
    }
}

fn coverage(coverage: &Coverage, target: usize) -> Line {
    let share = coverage.share(target);
    let error = (coverage.level * (1.0 - coverage.level) / coverage.rows as f64).sqrt();
    let tone =
        if share < coverage.level - 0.05 - 2.0 * error { Tone::Warning } else { Tone::Plain };
    tone.says(format!(
        "Its {:.0}% intervals covered {:.0}% of the test rows ({}), and were {} wide on average.",
        100.0 * coverage.level,
        100.0 * share,
        out_of(coverage.held[target], coverage.rows),
        significant(coverage.mean_width[target], 3)
    ))
}

fn out_of(some: usize, all: usize) -> String {
    format!("{} of {}", thousands(some as u64), thousands(all as u64))
}

/// The class that is missed most comes first.
fn found(confusion: &Confusion, labels: &[String]) -> String {
    let mut classes: Vec<(f64, usize)> =
        (0..labels.len()).filter_map(|class| Some((confusion.recall(class)?, class))).collect();
    classes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let each = classes.iter().map(|&(_, class)| {
        let row = &confusion.0[class];
        format!("{} {}", out_of(row[class], row.iter().sum()), quoted(&labels[class]))
    });
    format!("It found {}.", listed(each, 10))
}

fn quoted(label: &str) -> String {
    format!("`{}`", clip(label, 24))
}

fn detected(
    detection: &Detection,
    confusion: &Confusion,
    target: &str,
    labels: &[String],
) -> Vec<String> {
    let class = detection.class;
    let [positives, others] = [class, 1 - class].map(|actual| &confusion.0[actual]);
    let counts = format!(
        "At a threshold of {} it found {} with {} = {}, and raised {} among the other {}.",
        significant(detection.threshold, 2),
        out_of(positives[class], positives.iter().sum()),
        clip(target, 40),
        clip(&labels[class], 24),
        counted(others[class], "false alarm"),
        thousands(others.iter().sum::<usize>() as u64)
    );
    let area =
        detection.auc.zip(detection.auc_low.zip(detection.auc_high)).map(|(auc, (low, high))| {
            format!(
                "AUC {auc:.3} (95% interval {low:.3} to {high:.3}), Brier score {}.",
                significant(detection.brier, 3)
            )
        });
    [counts].into_iter().chain(area).collect()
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
