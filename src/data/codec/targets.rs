//! Numeric targets between their own units and a net's outputs.
//!
//! Target k has output k. Each angle has a second one, and those come last. An answer is the mean
//! that its outputs stand for, taken back through its stages; shares are then made to sum to their
//! whole.

use faer::{Mat, MatRef};

use super::encode::MatchedTable;
use crate::data::cell::measure::detection_limit;
use crate::data::error::{few, quoted};
use crate::data::stage::{Affine, Linked, Real, Stage, Transform, Turn};
use crate::data::{Codec, DataError, Note, Output, Quantity, Table};
use crate::math::net::{CellRules, Known, Link};
use crate::text::counted;

impl Quantity {
    /// How it comes round, if it is an angle.
    pub fn turn(&self) -> Option<Turn> {
        if let [Stage::Turn(turn)] = self.stages[..] { Some(turn) } else { None }
    }

    /// What it is, if its output is not its scaled value.
    pub fn linked(&self) -> Option<Linked> {
        if let [Stage::Linked(linked)] = self.stages[..] { Some(linked) } else { None }
    }

    /// Its answer, from its output and from the second that only an angle has.
    pub fn answer<T: Real>(&self, output: T, second: T) -> T {
        self.decode(match self.stages[..] {
            [Stage::Turn(_)] => Turn::radians(output, second),
            [Stage::Linked(linked)] => linked.mean(output),
            _ => output,
        })
    }

    /// `value`, or of an angle the same direction as near to `other` as can be.
    pub fn nearest(&self, value: f64, other: f64) -> f64 {
        self.turn().map_or(value, |turn| turn.nearest(value, other))
    }

    /// An answer as it is held against an actual value: an angle the short way round, and no
    /// further out than a measurement could be.
    pub fn as_scored(&self, predicted: f64, actual: f64) -> f64 {
        let predicted = self.nearest(predicted, actual);
        self.measurable.map_or(predicted, |ends| ends.invert(predicted))
    }

    /// Actual less predicted.
    pub fn error(&self, actual: f64, predicted: f64) -> f64 {
        actual - self.as_scored(predicted, actual)
    }

    /// Its mean over its median, once that is known. It is 1 unless its log is fitted.
    pub fn mean_factor(&self) -> f64 {
        if let [Stage::Affine(first), Stage::Log(_), ..] = self.stages[..] {
            first.gain
        } else {
            1.0
        }
    }
}

impl Codec {
    /// The places of the targets that are angles, in the order of their second outputs.
    pub fn angles(&self) -> Vec<usize> {
        let targets = self.quantities();
        (0..targets.len()).filter(|&at| targets[at].turn().is_some()).collect()
    }

    /// Each target's second output, or its only one.
    pub fn second_outputs(&self) -> Vec<usize> {
        let count = self.quantities().len();
        let mut outputs = Vec::from_iter(0..count);
        for (output, target) in (count..).zip(self.angles()) {
            outputs[target] = output;
        }
        outputs
    }

    /// The places of the targets that sum to a whole, and that whole.
    pub fn shares(&self) -> Option<(Vec<usize>, f64)> {
        let targets = self.quantities();
        let whole = |at: usize| targets[at].bounds().filter(|bounds| bounds.is_share)?.ceiling;
        let parts = Vec::from_iter((0..targets.len()).filter(|&at| whole(at).is_some()));
        let whole = whole(*parts.first()?)?;
        Some((parts, whole))
    }

    pub(super) fn answers(&self, outputs: MatRef<f64>) -> Mat<f64> {
        let targets = self.quantities();
        let seconds = self.second_outputs();
        let mut answers = Mat::from_fn(outputs.nrows(), targets.len(), |row, at| {
            targets[at].answer(outputs[(row, at)], outputs[(row, seconds[at])])
        });
        if let Some((parts, whole)) = self.shares() {
            for mut row in answers.row_iter_mut() {
                let sum: f64 = parts.iter().map(|&part| row[part]).sum();
                for &part in &parts {
                    row[part] = row[part] / sum * whole;
                }
            }
        }
        answers
    }

    /// Multiplies the answers of a target that is fitted by its log, which were medians until now.
    pub fn raise_to_mean(&mut self, target: usize, factor: f64) {
        if let Output::Numbers(targets) = &mut self.output {
            targets[target].stages.insert(0, Stage::Affine(Affine { gain: factor, offset: 0.0 }));
        }
    }
}

impl MatchedTable<'_> {
    /// What a row tells of a target.
    pub(in crate::data) fn known(&self, row: usize, target: usize) -> Known {
        match &self.limits[target] {
            _ if self.targets[target][row].is_nan() => Known::Not,
            Some(limits) => limits[row],
            None => Known::Exactly,
        }
    }

    /// What a net is to give for the numeric targets of these rows, and how each cell is scored.
    pub(in crate::data) fn outputs(&self, rows: &[usize]) -> (Mat<f64>, Option<CellRules>) {
        let targets = self.codec.quantities();
        let target_of = Vec::from_iter((0..targets.len()).chain(self.codec.angles()));
        let known = |at: usize, output: usize| match self.known(rows[at], target_of[output]) {
            // A circle has no side beyond a limit.
            Known::AtLeast | Known::AtMost if targets[target_of[output]].turn().is_some() => {
                Known::Not
            }
            known => known,
        };
        let wanted = |at: usize, output: usize| {
            let target = &targets[target_of[output]];
            let value = self.targets[target_of[output]][rows[at]];
            match (known(at, output), target.turn()) {
                (Known::Not, _) => 0.0,
                (Known::AtMost, _) => target.encode(detection_limit(value)),
                (_, None) => target.encode(value),
                (_, Some(_)) if output < targets.len() => target.encode(value).cos(),
                (_, Some(_)) => target.encode(value).sin(),
            }
        };
        let link = |&target: &usize| targets[target].linked().map_or(Link::Identity, Linked::link);
        let cells = CellRules::new(target_of.iter().map(link).collect(), rows.len(), known);
        (Mat::from_fn(rows.len(), target_of.len(), wanted), cells)
    }

    /// Tells of the limits among the targets of these rows.
    pub(in crate::data) fn limits_note(&self, rows: &[usize]) -> Option<Note> {
        let mut phrases = Vec::new();
        for (target, limits) in self.codec.quantities().iter().zip(&self.limits) {
            let Some(limits) = limits else { continue };
            let count = rows.iter().filter(|&&row| limits[row] != Known::Exactly).count();
            phrases.push(format!("{} has {}", quoted(&target.name), counted(count, "limit")));
        }
        let effect =
            "The fit takes each for a value somewhere beyond it, and the errors pass over it";
        (!phrases.is_empty())
            .then(|| Note::info(format!("The target {}. {effect}.", few(&phrases))))
    }
}

impl Codec {
    /// The weights of some `rows`, if it was trained with weights and the table has them too.
    pub fn row_weights(
        &self,
        table: &Table,
        rows: &[usize],
    ) -> Result<Option<Vec<f64>>, DataError> {
        let Some(weighing) = &self.weighing else { return Ok(None) };
        let column = self.layout.matched(table, &self.optional_names())?.get(weighing.column());
        column.map(|column| weighing.read(table, column, rows)).transpose()
    }
}
