//! The figures that suit a run or a study, from what the dashboard would show of it.

mod classes;
mod fit;
mod inputs;
pub mod race;
mod series;
mod training;
mod weights;

use super::figure::Figure;
use crate::protocol::{Frame, Intro, Job, Sample, Snapshot};
use crate::view::Axis;

/// The splits as a sentence names them.
pub const SPLIT_NAMES: [&str; 3] = ["training", "validation", "test"];
/// More targets than this are left to the table of scores.
pub const MOST_TARGETS: usize = 4;

pub struct Scene<'a> {
    pub intro: &'a Intro,
    pub frame: &'a Frame,
}

/// Predictions beside the truth, however the model was made.
#[derive(Clone, Copy)]
pub struct Answers<'a> {
    pub targets: &'a [String],
    pub labels: &'a [String],
    /// Its samples hold every row.
    pub snapshot: &'a Snapshot,
}

impl<'a> Scene<'a> {
    pub fn figures(&self) -> Vec<Figure> {
        let mut figures = vec![training::loss(self), training::state(self)];
        // A map or a memory makes no fit to be judged row by row.
        if !self.intro.loss_kind.is_fit() {
            return drawable(figures.into_iter().chain([weights::maps(self)]));
        }
        figures.push(match self.intro.job {
            Job::Classification => classes::map(self),
            Job::Series => series::forecast(self),
            _ => fit::curve(self),
        });
        figures.push(series::autocorrelation(self));
        figures.extend(self.answers().figures().into_iter().map(Some));
        figures.extend([weights::maps(self), inputs::importance(self)]);
        figures.extend(self.answers().targets().map(|(target, _)| inputs::responses(self, target)));
        drawable(figures)
    }

    fn answers(&self) -> Answers<'a> {
        let Intro { targets, labels, .. } = self.intro;
        Answers { targets, labels, snapshot: &self.frame.snapshot }
    }
}

impl<'a> Answers<'a> {
    pub fn figures(self) -> Vec<Figure> {
        match self.labels {
            [] => drawable([fit::scatter(self), fit::errors(self)]),
            _ => drawable([classes::confusion(self)]),
        }
    }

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
