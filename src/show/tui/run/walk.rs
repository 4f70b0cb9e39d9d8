//! The user's place in the Inside view: a row, a stage of its pass, a unit and one of its weights.

use std::sync::Arc;

use crate::run::protocol::{
    Command, Frame, Inside, InsideQuery, Phase, RowChoice, UnitPass, WorkedRow,
};
use crate::setting::StepDirection;
use crate::show::view::Stage;

/// A pass stops at every unit of a net this small, and else at one in each layer.
const FEW_UNITS: usize = 8;

/// Fetches a row's pass from the trainer, and steps through it.
pub struct Walk {
    /// The trainer's last answer, or why it has none.
    pub answer: Option<Result<Arc<Inside>, String>>,
    /// None shows the whole pass at once.
    pub stage: Option<Stage>,
    /// Among all the units, and among that one's weights.
    pub unit: usize,
    pub weight: usize,
    /// The place in its layer of the unit that was last chosen, which a large net's pass stops at.
    place: usize,
    pub row: RowChoice,
    /// The weights that the surface lies over, if the user has chosen them.
    pub pair: Option<[usize; 2]>,
    /// What the answer is to, for as long as it is up to date.
    asked: Option<InsideQuery>,
    /// One request is out at a time, so that none queues behind a fast trainer.
    pub is_awaited: bool,
}

impl Default for Walk {
    fn default() -> Self {
        Self {
            answer: None,
            stage: None,
            unit: 0,
            weight: 0,
            place: 0,
            row: RowChoice::Turn(0),
            pair: None,
            asked: None,
            is_awaited: false,
        }
    }
}

impl Walk {
    /// What there is to show.
    pub fn inside(&self) -> Option<&Arc<Inside>> {
        self.answer.as_ref()?.as_ref().ok()
    }

    /// The chosen unit.
    pub fn unit_of<'a>(&self, row: &'a WorkedRow) -> &'a UnitPass {
        &row.units[self.unit]
    }

    /// The chosen weight's place in the network's vector.
    pub fn weight_index(&self, row: &WorkedRow) -> usize {
        self.unit_of(row).first_weight + self.weight
    }

    /// Whether the pass has come to this stage of a unit, so that its figures may show.
    pub fn has_reached(&self, stage: Stage, unit: usize) -> bool {
        match (self.stage, stage) {
            (Some(Stage::Forward), Stage::Forward) => unit <= self.unit,
            (Some(Stage::Backward), Stage::Backward) => unit >= self.unit,
            (Some(now), _) => stage <= now,
            (None, _) => true,
        }
    }

    /// The request for what is to be shown, unless that is here or on its way.
    pub fn request(&mut self, step: Option<u64>) -> Option<Command> {
        let query = InsideQuery { step, row: self.row, pair: self.pair };
        let is_traced = self.inside().is_none_or(|inside| inside.surface.traced == 1.0);
        if self.is_awaited || (self.asked == Some(query) && is_traced) {
            return None;
        }
        self.asked = Some(query);
        self.is_awaited = true;
        Some(Command::Inside(query))
    }

    /// Takes the answer to a request.
    pub fn take(&mut self, answer: Result<Arc<Inside>, String>) {
        self.is_awaited = false;
        // Each fold of a cross-validation may have another number of inputs.
        if let (Some(before), Ok(now)) = (self.inside().cloned(), &answer) {
            self.choose_weight(self.weight_index(&before.row), &now.row);
        }
        self.answer = Some(answer);
    }

    /// Notes that the run has moved on. Another epoch begins at its first row.
    pub fn follow(&mut self, before: &Frame, now: &Frame) {
        self.asked = None;
        let (before, now) = (&before.status, &now.status);
        if now.row.step != before.row.step && matches!(self.row, RowChoice::Turn(_)) {
            self.row = RowChoice::Turn(0);
        }
        let has_resumed = now.phase == Phase::Training && before.phase != Phase::Training;
        if has_resumed || now.row.branch != before.row.branch {
            self.stage = None;
        }
    }

    /// Goes to the next stop of the pass, or to the one before, which may be another row's. True if
    /// that is in the next epoch, which the trainer must then be told to reach.
    pub fn step(&mut self, direction: StepDirection, row: &WorkedRow) -> bool {
        let stops = self.stops(row);
        let now =
            stops.iter().position(|&(stage, at)| (Some(stage), at) == (self.stage, self.unit));
        let turn = self.turn(row);
        let last = stops.len() - 1;
        let (next_turn, next) = match (direction, now) {
            (StepDirection::Up, None) => (turn, Some(0)),
            (StepDirection::Up, Some(now)) if now < last => (turn, Some(now + 1)),
            (StepDirection::Up, Some(_)) => (turn + 1, Some(0)),
            (StepDirection::Down, Some(0)) if turn > 0 => (turn - 1, Some(last)),
            (StepDirection::Down, now) => (turn, now.and_then(|now| now.checked_sub(1))),
        };
        if next_turn != turn {
            self.row = RowChoice::Turn(next_turn % row.rows);
        }
        self.stage = next.map(|at| stops[at].0);
        if let Some(unit) = next.map(|at| stops[at].1).filter(|&unit| unit != self.unit) {
            (self.unit, self.weight) = (unit, 0);
        }
        next_turn == row.rows
    }

    /// Goes to the row that the epoch takes next, or to the one before.
    pub fn step_row(&mut self, direction: StepDirection, row: &WorkedRow) {
        let ahead = if direction == StepDirection::Up { 1 } else { row.rows - 1 };
        self.row = RowChoice::Turn((self.turn(row) + ahead) % row.rows);
    }

    /// Chooses a weight by its place in the network's vector, and with it a unit.
    pub fn choose_weight(&mut self, index: usize, row: &WorkedRow) {
        let index = index.min(row.update.before.len() - 1);
        self.unit = row.units.partition_point(|unit| unit.first_weight <= index) - 1;
        self.weight = index - row.units[self.unit].first_weight;
        let unit = &row.units[self.unit];
        if self.place.min(row.names.units[unit.layer].len() - 1) != unit.place {
            self.place = unit.place;
        }
    }

    /// Lays the chosen weight along one axis of the surface.
    pub fn choose_axis(&mut self, axis: usize, row: &WorkedRow) {
        let index = self.weight_index(row);
        let mut pair = self.pair.unwrap_or([0, 1]);
        if pair[1 - axis] == index {
            pair.reverse();
        }
        pair[axis] = index;
        self.pair = Some(pair);
    }

    /// Keys may come faster than answers.
    fn turn(&self, row: &WorkedRow) -> usize {
        if let RowChoice::Turn(turn) = self.row { turn } else { row.turn }
    }

    /// Each stage with the units that it stops at: up the net, and then twice down it.
    fn stops(&self, row: &WorkedRow) -> Vec<(Stage, usize)> {
        let is_stop = |&at: &usize| {
            let unit = &row.units[at];
            let last_place = row.names.units[unit.layer].len() - 1;
            row.units.len() <= FEW_UNITS || unit.place == self.place.min(last_place)
        };
        let units = (0..row.units.len()).filter(is_stop);
        let forward = units.clone().map(|unit| (Stage::Forward, unit));
        let backward = units.clone().rev().map(|unit| (Stage::Backward, unit));
        forward.chain(backward).chain(units.rev().map(|unit| (Stage::Update, unit))).collect()
    }
}
