//! The figures that suit a run, from the frame that the dashboard would show.

mod classes;
mod fit;
mod inputs;
mod series;
mod training;
mod weights;

use super::figure::Figure;
use crate::protocol::{Frame, Intro, Job, Sample};
use crate::view::{Axis, held_out};

/// The splits as a sentence names them.
pub const SPLIT_NAMES: [&str; 3] = ["training", "validation", "test"];
/// More targets than this are left to the table of scores.
pub const MOST_TARGETS: usize = 4;

pub struct Scene<'a> {
    pub intro: &'a Intro,
    /// Its samples hold every row.
    pub frame: &'a Frame,
    /// For a series, each target's predictions on the held-out rows when they are fed back.
    pub free_run: &'a [Vec<f64>],
}

impl Scene<'_> {
    pub fn figures(&self) -> Vec<Figure> {
        let mut figures = vec![training::loss(self), training::state(self)];
        if self.splits().next().is_some() {
            figures.extend(match self.intro.job {
                Job::Classification => vec![classes::map(self), classes::confusion(self)],
                Job::Series => vec![series::forecast(self), fit::scatter(self), fit::errors(self)],
                _ => vec![fit::curve(self), fit::scatter(self), fit::errors(self)],
            });
        }
        figures.extend([weights::maps(self), inputs::importance(self)]);
        figures.extend(self.targets().map(|(target, _)| inputs::responses(self, target)));
        figures.into_iter().flatten().filter(|figure| !figure.panels.is_empty()).collect()
    }

    fn targets(&self) -> impl Iterator<Item = (usize, &str)> {
        self.intro.targets.iter().map(String::as_str).enumerate().take(MOST_TARGETS)
    }

    /// The splits that have rows.
    fn splits(&self) -> impl Iterator<Item = (usize, &Sample)> {
        self.frame.snapshot.samples.iter().enumerate().filter(|(_, sample)| sample.rows() > 0)
    }

    fn held_out(&self) -> usize {
        held_out(&self.frame.snapshot)
    }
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
