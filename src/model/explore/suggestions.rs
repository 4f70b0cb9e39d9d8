//! The next experiments: points that promise much, or of which little is known.
//!
//! A net does not know what it has not seen, so a Gaussian process is fitted to the goal as it was
//! measured. Each suggestion in turn minimises cost − boldness · deviation, and then lowers the
//! deviation around itself (Desautels, Krause and Burdick, 2014). Boldness rises from the first
//! suggestion to the last.

use std::slice::from_ref;

use super::optimisation::Goal;
use super::search::{Candidates, FEW_STARTS, MultiStart};
use super::{Answer, ExploreError, Explorer, InputPoint, Optimisation};
use crate::learn::auto::Process;
use crate::math::stats::evenly;

const BOLDNESS: [f64; 2] = [0.1, 3.0];
/// The process gets at most this many rows. On a longer table the model knows the goal better, and
/// the process gives only the doubt.
const MOST_ROWS: usize = 250;
/// How near a suggestion may come to a row and to another suggestion, in shares of an input's range.
const APART_FROM_ROWS: f64 = 0.001;
const APART_FROM_OTHERS: f64 = 0.02;

impl Optimisation<'_> {
    /// `count` points to try next; fewer only where no more are to be had.
    pub fn suggestions(&self, count: usize) -> Result<Vec<InputPoint>, ExploreError> {
        let [goal] = &self.goals[..] else { return Err(ExploreError::TwoGoalsToSuggest) };
        let explorer = self.explorer;
        let features = |points: &[InputPoint]| explorer.model().codec.features_of(points);
        let (tried, values): (Vec<_>, Vec<_>) = known_values(goal, explorer).unzip();
        let process = Process::fit(features(&tried).as_ref(), &values);
        let mut process = process.filter(|_| !tried.is_empty()).ok_or(ExploreError::Undefined)?;
        let has_every_row = (1..=MOST_ROWS).contains(&explorer.rows.len());

        let candidates = Candidates::of(self);
        let mut suggested = Vec::new();
        let [least, most] = BOLDNESS;
        for number in 0..count {
            let share = if count == 1 { 0.7 } else { number as f64 / (count - 1) as f64 };
            let boldness = least * (most / least).powf(share);
            let cost = |point: &[f64], answer: &Answer| {
                let (mean, deviation) = process.at(features(&[point.to_vec()]).as_ref());
                let value = if has_every_row { mean } else { goal.value(point, answer) };
                goal.sense.shortfall(value) - boldness * deviation
            };
            let crowding = |point: &[f64], _: &Answer| {
                let nearest = |others: &[InputPoint]| {
                    others.iter().map(|other| explorer.distance(point, other)).fold(1.0, f64::min)
                };
                (APART_FROM_ROWS - nearest(&explorer.known))
                    .max(APART_FROM_OTHERS - nearest(&suggested))
            };
            let search = MultiStart::new(self, &cost, Some(&crowding), &candidates);
            let found = match search.run(&[], FEW_STARTS) {
                Ok(mut found) => found.swap_remove(0),
                Err(_) if number > 0 => break,
                // Either nothing is allowed, which this explains, or all that is has been tried.
                Err(_) => self.optima(1)?.swap_remove(0),
            };
            process.promise(features(from_ref(&found)).as_ref());
            suggested.push(found);
        }
        Ok(suggested)
    }
}

/// Known points with the goal's value: as it was measured or, without the rows, as it is predicted.
fn known_values(goal: &Goal, explorer: &Explorer) -> impl Iterator<Item = (InputPoint, f64)> {
    let with_value = |at: usize| {
        let point = &explorer.known[at];
        let mut answer = explorer.answer(point);
        if let Some(row) = explorer.rows.get(at) {
            answer.values.clone_from(&row.measured);
        }
        (point.clone(), goal.value(point, &answer))
    };
    evenly(explorer.known.len(), MOST_ROWS).map(with_value).filter(|(_, value)| value.is_finite())
}
