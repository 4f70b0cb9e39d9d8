//! The figures that suit a run or a study, from what the dashboard would show of it.

mod classes;
mod detection;
mod fit;
mod inputs;
mod intervals;
mod maps;
pub mod race;
mod series;
mod training;
mod weights;

use super::figure::Figure;
use crate::explore::Explorer;
use crate::protocol::{Frame, Intro, Job, SPLITS, Sample, Snapshot};
use crate::view::Axis;

/// The splits as a sentence names them.
pub const SPLIT_NAMES: [&str; 3] = ["training", "validation", "test"];
/// More targets than this are left to the table of scores.
pub const MOST_TARGETS: usize = 4;

pub struct Scene<'a> {
    pub intro: &'a Intro,
    pub frame: &'a Frame,
    /// A cross-validation's answers, in the place of the validation rows'.
    pub out_of_fold: Option<&'a Snapshot>,
    pub explorer: Option<&'a Explorer>,
}

/// Predictions beside the truth, however the model was made.
#[derive(Clone, Copy)]
struct Answers<'a> {
    targets: &'a [String],
    labels: &'a [String],
    /// Its samples hold every row.
    snapshot: &'a Snapshot,
    names: [&'static str; 3],
    keys: [&'static str; 3],
}

impl<'a> Scene<'a> {
    /// A map or a memory makes no fit to be judged row by row, and so has none.
    pub fn results(&self) -> Vec<Figure> {
        if !self.intro.loss_kind.is_fit() {
            return Vec::new();
        }
        let answers = self.out_of_fold.map_or(self.answers(), |snapshot| Answers {
            snapshot,
            names: ["out-of-fold"; 3],
            keys: ["folds"; 3],
            ..self.answers()
        });
        let mut figures = match self.intro.job {
            Job::Classification => detection::figures(self),
            Job::Series => vec![series::forecast(self), series::autocorrelation(self)],
            _ => vec![fit::curve(self)],
        };
        figures.extend(match answers.labels {
            [] => vec![fit::scatter(answers), intervals::intervals(self), fit::errors(answers)],
            _ => vec![classes::confusion(answers), classes::map(self)],
        });
        figures.push(inputs::importance(self));
        figures.extend(answers.targets().map(|(target, _)| inputs::responses(self, target)));
        figures.push(maps::maps(self));
        drawable(figures)
    }

    pub fn diagnostics(&self) -> Vec<Figure> {
        drawable([training::loss(self), training::state(self), weights::maps(self)])
    }

    fn answers(&self) -> Answers<'a> {
        let Intro { targets, labels, .. } = self.intro;
        Answers {
            targets,
            labels,
            snapshot: &self.frame.snapshot,
            names: SPLIT_NAMES,
            keys: SPLITS,
        }
    }
}

impl<'a> Answers<'a> {
    fn targets(self) -> impl Iterator<Item = (usize, &'a str)> {
        self.targets.iter().map(String::as_str).enumerate().take(MOST_TARGETS)
    }

    /// The splits that have rows.
    fn splits(self) -> impl Iterator<Item = (usize, &'a Sample)> {
        self.snapshot.samples.iter().enumerate().filter(|(_, sample)| sample.rows() > 0)
    }
}

pub fn drawable(figures: impl IntoIterator<Item = Option<Figure>>) -> Vec<Figure> {
    figures.into_iter().flatten().filter(|figure| !figure.panels.is_empty()).collect()
}

/// An axis on whose ends no point lies.
fn padded((low, high): (f64, f64), ticks: usize) -> Axis {
    let margin = (high - low) * 0.04;
    Axis::linear((low - margin, high + margin), ticks)
}

/// The name of a figure that there is one of for each target.
fn numbered(name: &str, target: usize, targets: usize) -> String {
    if targets > 1 { format!("{name}-{}", target + 1) } else { name.into() }
}
