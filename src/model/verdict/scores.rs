//! What the verdict says of each target or class: its error, and how that stands against the
//! baselines.

use super::{Line, Tone, figure, out_of};
use crate::data::{Aim, Codec};
use crate::model::comparison::ScoredBaseline;
use crate::model::score::ClassScore;
use crate::model::{Comparison, Confusion, Detection, Metrics};
use crate::text::{clip, counted, joined, listed, r_squared, significant, thousands};

/// More targets than this are summed up, not listed.
const MOST_TARGETS: usize = 4;

/// The rows that a comparison was made on.
#[derive(Clone, Copy)]
pub(super) struct ScoredRows {
    /// The first word of a headline, such as `Test`.
    pub name: &'static str,
    pub count: usize,
    /// On the training rows themselves, it is idle to ask whether a lead is chance.
    pub are_held_out: bool,
}

impl Comparison {
    /// The verdict on rows from another file, of which the weights have met `rows_met`, if known.
    pub fn verdict(
        &self,
        codec: &Codec,
        rows_met: Option<usize>,
        more: impl Fn(usize) -> Vec<Line>,
    ) -> Vec<Line> {
        let rows = ScoredRows { name: "Overall", count: self.metrics.rows(), are_held_out: true };
        let mut lines = self.lines(codec, rows, more);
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
    pub(super) fn lines(
        &self,
        codec: &Codec,
        rows: ScoredRows,
        more: impl Fn(usize) -> Vec<Line>,
    ) -> Vec<Line> {
        let names = codec.target_names();
        let mut lines = Vec::new();
        let mut order: Vec<usize> = (0..names.len()).collect();
        if names.len() > MOST_TARGETS {
            order = self.worst_first(names.len());
        }
        for target in order.into_iter().take(MOST_TARGETS) {
            let name = clip(&names[target], 40);
            if self.metrics.rows_of(target) == 0 {
                lines.push(Tone::Warning.says(format!("No scored row has a value of {name}.")));
                continue;
            }
            lines.push(self.headline(codec, rows, target, &name));
            lines.push(self.against_baselines(target, rows.are_held_out));
            lines.extend(more(target));
        }
        if names.len() > MOST_TARGETS {
            let all = names.len();
            let beaten = (0..all).filter(|&target| self.beats_all(target)).count();
            let text = format!(
                "Those are the {MOST_TARGETS} that it fits worst. It beats every baseline on {beaten} of {all} targets."
            );
            lines.push(Tone::Plain.says(text));
        }
        if let (Metrics::Classes(score), Some(labels)) = (&self.metrics, codec.labels()) {
            lines.extend(score.lines(&names[0], labels));
        }
        lines
    }

    fn headline(&self, codec: &Codec, rows: ScoredRows, target: usize, name: &str) -> Line {
        let figure = figure(&self.metrics, target);
        let mut text = String::from(rows.name);
        match &self.metrics {
            Metrics::Classes(score) => {
                let log_loss = significant(score.log_loss, 3);
                text += &format!(" accuracy {figure} for {name}, log loss {log_loss}");
            }
            Metrics::Numbers(scores) => {
                if codec.aim() == Some(Aim::FreeRun) {
                    text += " free-run";
                }
                text += &format!(" RMSE {figure} for {name}");
                if let Some(r2) = scores[target].r2 {
                    text += &format!(", R² {}", r_squared(r2));
                }
                if let Some(share) = scores[target].relative_error {
                    text += &format!(", median error {}%", significant(100.0 * share, 2));
                }
            }
        }
        let noun = if matches!(codec.aim(), Some(Aim::Horizon(_))) { "forecast" } else { "row" };
        let count = rows.count * self.metrics.rows_of(target) / self.metrics.rows();
        Tone::Headline.says(format!("{text}, on {}.", counted(count, noun)))
    }

    fn against_baselines(&self, target: usize, weighs_chance: bool) -> Line {
        let mut rivals: Vec<&ScoredBaseline> = self.baselines.iter().collect();
        rivals.sort_by(|a, b| a.metrics.loss(target).total_cmp(&b.metrics.loss(target)));
        let is_behind = rivals.iter().any(|rival| self.compare_loss(rival, target).is_gt());

        let mut unbeaten = Vec::new();
        let mut beaten = Vec::new();
        let mut narrowly_beaten = Vec::new();
        for rival in rivals {
            let phrase = rival.phrase(target);
            if self.compare_loss(rival, target).is_ge() {
                unbeaten.push(phrase);
            } else if rival.clearly_beaten[target] || !weighs_chance {
                beaten.push(phrase);
            } else {
                narrowly_beaten.push(phrase);
            }
        }
        let tone = if is_behind {
            Tone::Warning
        } else if unbeaten.is_empty() && narrowly_beaten.is_empty() {
            Tone::Good
        } else {
            Tone::Plain
        };

        let mut clauses = Vec::new();
        if is_behind {
            clauses.push(format!("it did not beat {}", joined(unbeaten, "or")));
        } else if !unbeaten.is_empty() {
            clauses.push(format!("it ties with {}", joined(unbeaten, "and")));
        }
        if !beaten.is_empty() {
            let verb = if clauses.is_empty() { "beats" } else { "does beat" };
            clauses.push(format!("it {verb} {}", joined(beaten, "and")));
        }
        if !narrowly_beaten.is_empty() {
            let names = joined(narrowly_beaten, "and");
            clauses.push(format!("its lead over {names} could be chance"));
        }
        if let (Metrics::Classes(_), Some(first)) = (&self.metrics, clauses.first_mut()) {
            first.insert_str(0, "by log loss, ");
        }
        let sentences: Vec<String> = clauses.into_iter().map(sentence).collect();
        tone.says(sentences.join(" "))
    }
}

impl ScoredBaseline {
    /// Its name with its error: `a linear fit (9.803)`.
    fn phrase(&self, target: usize) -> String {
        let mut figures = figure(&self.metrics, target);
        if let Metrics::Classes(score) = &self.metrics {
            figures += &format!(", log loss {}", significant(score.log_loss, 3));
        }
        format!("{} ({figures})", self.kind.phrase())
    }
}

/// A clause with a capital and a full stop.
fn sentence(mut clause: String) -> String {
    clause[..1].make_ascii_uppercase();
    clause + "."
}

impl ClassScore {
    /// How many rows of each class were found; of two classes, with the figures of detection.
    pub(super) fn lines(&self, target: &str, labels: &[String]) -> Vec<Line> {
        let Some(detection) = &self.detection else {
            return vec![recalls(&self.confusion, labels)];
        };
        let mut lines = vec![detection.counts_line(&self.confusion, target, labels)];
        lines.extend(detection.area_line());
        lines
    }
}

/// The class that is missed most comes first.
fn recalls(confusion: &Confusion, labels: &[String]) -> Line {
    let mut classes: Vec<(f64, usize)> =
        (0..labels.len()).filter_map(|class| Some((confusion.recall(class)?, class))).collect();
    classes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let each = classes.iter().map(|&(_, class)| {
        let row = &confusion.0[class];
        format!("{} `{}`", out_of(row[class], row.iter().sum()), clip(&labels[class], 24))
    });
    Tone::Plain.says(format!("It found {}.", listed(each, 10)))
}

impl Detection {
    fn counts_line(&self, confusion: &Confusion, target: &str, labels: &[String]) -> Line {
        let class = self.class;
        let positives = &confusion.0[class];
        let others = &confusion.0[1 - class];
        Tone::Plain.says(format!(
            "At a threshold of {} it found {} with {} = {}, and raised {} among the other {}.",
            significant(self.threshold, 2),
            out_of(positives[class], positives.iter().sum()),
            clip(target, 40),
            clip(&labels[class], 24),
            counted(others[class], "false alarm"),
            thousands(others.iter().sum::<usize>() as u64)
        ))
    }

    fn area_line(&self) -> Option<Line> {
        Some(Tone::Plain.says(format!(
            "AUC {:.3} (95% interval {:.3} to {:.3}), Brier score {}.",
            self.auc?,
            self.auc_low?,
            self.auc_high?,
            significant(self.brier, 3)
        )))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{BaselineKind, Score};

    /// A model beside a linear fit with an RMSE of 2, and the mean with one of 4.
    fn against_baselines(rmse: f64, clearly_beats_linear: bool) -> Line {
        let metrics = |rmse: f64| Metrics::Numbers(vec![Score::of([(0.0, rmse)].into_iter())]);
        let baseline = |kind, rmse, is_beaten| ScoredBaseline {
            kind,
            metrics: metrics(rmse),
            clearly_beaten: vec![is_beaten],
            clearly_ahead: vec![false],
        };
        let baselines = vec![
            baseline(BaselineKind::Mean, 4.0, true),
            baseline(BaselineKind::Linear, 2.0, clearly_beats_linear),
        ];
        let comparison =
            Comparison { metrics: metrics(rmse), baselines, has_signal: vec![true], curves: None };
        comparison.against_baselines(0, true)
    }

    #[test]
    fn only_a_clear_lead_over_every_baseline_is_good_news() {
        let linear = "a linear fit (2.000)";
        let mean = "the mean (4.000)";
        let cases = [
            (1.0, true, Tone::Good, format!("It beats {linear} and {mean}.")),
            (
                1.9,
                false,
                Tone::Plain,
                format!("It beats {mean}. Its lead over {linear} could be chance."),
            ),
            (2.001, false, Tone::Plain, format!("It ties with {linear}. It does beat {mean}.")),
            (3.0, false, Tone::Warning, format!("It did not beat {linear}. It does beat {mean}.")),
            (5.0, false, Tone::Warning, format!("It did not beat {linear} or {mean}.")),
        ];
        for (rmse, is_clear, tone, text) in cases {
            assert_eq!(against_baselines(rmse, is_clear), tone.says(text));
        }
    }
}
