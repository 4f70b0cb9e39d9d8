//! Choosing among recipes by their free runs through rows that they were not fitted to.
//!
//! On short records, each of five blocks of time is held out in turn, every recipe is trained
//! beside it, and the best three of each block are kept. On long ones a single block is enough, and
//! the recipes race: after each round the better few go on, with more rows and more epochs.
//!
//! Effort is counted in estimated operations and not in seconds, so that a seed gives the same
//! result on any number of threads.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::model::System;
use super::problem::Identification;
use super::recipe::Structure;
use super::trial::{Contender, HeldStretches};
use crate::cancel::Cancelled;
use crate::math::stats::least;

const FOLDS: usize = 5;
const KEPT_PER_FOLD: usize = 3;
/// The held-out rows that judge each epoch of a long record.
const JUDGING_ROWS: usize = 8000;
/// The epochs that a race runs on in one step.
const EPOCHS_PER_STEP: usize = 10;

/// A stage of training.
#[derive(Clone, Copy)]
struct Heat {
    /// How many trials take part.
    trials: usize,
    rows: usize,
    epochs: usize,
    patience: u64,
    /// The operations that it may take at an effort of 1, or else it takes fewer epochs.
    work: f64,
}

const ALL: usize = usize::MAX;
const SHORT: Heat = Heat { trials: ALL, rows: ALL, epochs: 40, patience: 10, work: 3e11 };
const SCREENING: Heat = Heat { trials: ALL, rows: 4000, epochs: 20, patience: 8, work: 8e10 };
const RACE: [Heat; 4] = [
    Heat { trials: ALL, rows: 6000, epochs: 30, patience: 30, work: 3e11 },
    Heat { trials: 4, rows: 8000, epochs: 100, patience: 40, work: 5e11 },
    Heat { trials: 3, rows: 10_000, epochs: 120, patience: 40, work: 6e11 },
    Heat { trials: 2, rows: 24_000, epochs: 150, patience: 30, work: 9e11 },
];
const POLISH: Heat = Heat { trials: 2, rows: 100_000, epochs: 15, patience: 0, work: 4e11 };

impl Heat {
    fn epochs<'a>(
        self,
        effort: f64,
        rows: usize,
        recipes: impl Iterator<Item = &'a Structure>,
    ) -> usize {
        let work: f64 = recipes.map(Structure::work).sum();
        let affordable = self.work / (work * rows.min(self.rows) as f64);
        (effort * affordable.min(self.epochs as f64)).ceil() as usize
    }
}

/// A search in progress. It can be stored between any two steps.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StructureSearch {
    recipes: Vec<Structure>,
    /// Multiplies the epochs and the operations.
    effort: f64,
    seed: u64,
    is_race: bool,
    /// On short records only the members so far; in a race, those still in it come first.
    trials: Vec<Contender>,
    /// The recipes that have been tried, or in a race the rounds that are over.
    done: usize,
    epochs_in_round: usize,
}

impl StructureSearch {
    /// Before its first step. The recipes of one wiring must be neighbours.
    pub fn new(problem: &Identification, recipes: Vec<Structure>, effort: f64, seed: u64) -> Self {
        let is_race = problem.is_long;
        Self { recipes, effort, seed, is_race, trials: Vec::new(), done: 0, epochs_in_round: 0 }
    }

    /// The stages that are over, and all of them.
    pub fn progress(&self) -> (usize, usize) {
        (self.done, if self.is_race { RACE.len() } else { self.recipes.len() })
    }

    /// Whether no step is left.
    pub fn is_done(&self) -> bool {
        let (done, all) = self.progress();
        done >= all
    }

    /// How many it set out to try.
    pub fn recipe_count(&self) -> usize {
        self.recipes.len()
    }

    /// Tries the next wiring, or runs the race on a little. Once cancelled, it must be dropped.
    pub fn step(&mut self, problem: &Identification) -> Result<(), Cancelled> {
        if self.is_race { self.race(problem) } else { self.try_wiring(problem) }
    }

    fn try_wiring(&mut self, problem: &Identification) -> Result<(), Cancelled> {
        let folds = problem.folds(FOLDS);
        let mut alike = self.recipes[self.done..].chunk_by(|a, b| a.wiring == b.wiring);
        let recipes = alike.next().unwrap_or_default();
        let seed = self.seed.wrapping_mul(1000).wrapping_add(self.done as u64);
        let mut trials = Contender::start(&folds, recipes, seed)?;
        let epochs = SHORT.epochs(self.effort, FOLDS * problem.rows(), self.recipes.iter());
        Contender::advance_all(&mut trials, &folds, SHORT.rows, epochs, SHORT.patience)?;
        trials.append(&mut self.trials);
        trials.sort_by(|a, b| a.fold.cmp(&b.fold).then(a.loss.total_cmp(&b.loss)));
        for fold in trials.chunk_by(|a, b| a.fold == b.fold) {
            self.trials.extend(fold.iter().take(KEPT_PER_FOLD).cloned());
        }
        self.done += recipes.len();
        Ok(())
    }

    fn race(&mut self, problem: &Identification) -> Result<(), Cancelled> {
        let folds = [interleaved(problem)];
        if self.trials.is_empty() {
            self.trials = Contender::start(&folds, &self.recipes, self.seed)?;
        }
        let round = RACE[self.done];
        let count = round.trials.min(self.trials.len());
        let racing = &mut self.trials[..count];
        let all = round.epochs(self.effort, folds[0].0.rows(), racing.iter().map(|t| &t.recipe));
        let epochs = EPOCHS_PER_STEP.min(all.saturating_sub(self.epochs_in_round));
        Contender::advance_all(racing, &folds, round.rows, epochs, round.patience)?;
        self.epochs_in_round += epochs;
        racing.sort_by(|a, b| a.loss.total_cmp(&b.loss));
        if self.epochs_in_round >= all || !racing.iter().any(|t| t.is_active(round.patience)) {
            for trial in racing.iter_mut() {
                trial.renew(problem);
            }
            self.epochs_in_round = 0;
            self.done += 1;
        }
        Ok(())
    }

    /// The trials whose systems are the result so far.
    pub fn members(&self) -> &[Contender] {
        match &self.trials[..] {
            // The mean of two is the better only if they are about as good as each other.
            [first, second, ..] if self.is_race && second.loss <= 1.5 * first.loss => {
                &self.trials[..2]
            }
            [_, _, ..] if self.is_race => &self.trials[..1],
            all => all,
        }
    }

    /// The members for more rows than it searched on. On short records they come from a new search;
    /// on long ones, or if this one was cut short, each gets a few more epochs.
    pub fn members_for(&self, problem: &Identification) -> Result<Vec<System>, Cancelled> {
        if !self.is_race && self.is_done() {
            let mut again = Self { trials: Vec::new(), done: 0, ..self.clone() };
            while !again.is_done() {
                again.step(problem)?;
            }
            return Ok(again.members().iter().map(|trial| trial.best.clone()).collect());
        }
        let recipes = self.members().iter().map(|trial| &trial.recipe);
        let most =
            if self.is_done() { POLISH.epochs(self.effort, problem.rows(), recipes) } else { 2 };
        let sample = problem.sample(POLISH.rows);
        let polish = |trial: &Contender| {
            let mut system = trial.best.clone();
            problem.cover(&mut system);
            // One that stopped early did so for a reason.
            let epochs = most.min(2 + trial.best_epoch / 4);
            sample.descend(&mut system, &mut problem.optimizer(), epochs, |_, _| Ok(true))?;
            Ok(system)
        };
        let mut members: Vec<System> =
            self.members().par_iter().map(polish).collect::<Result<_, _>>()?;
        // A net may slip for some rows where training never looked. With the leaders as they were,
        // the median is of three, and passes over any one that does.
        if self.is_race {
            let spares = self.trials.iter().cycle().take(3 - members.len());
            members.extend(spares.map(|trial| trial.best.clone()));
        }
        Ok(members)
    }
}

/// Every fifth stretch is held out, so that both sides see each part of the record.
fn interleaved<'a>(problem: &Identification<'a>) -> HeldStretches<'a> {
    let side = |is_held_out: bool| {
        let all = problem.stretches.iter().enumerate();
        let on_side = all.filter(|(place, _)| (place % FOLDS == 2) == is_held_out);
        problem.on(on_side.map(|(_, stretch)| stretch.clone()).collect())
    };
    (side(false), side(true).thinned(JUDGING_ROWS))
}

impl Identification<'_> {
    /// The best of some recipes after a few epochs of each, judged on the last fifth of the rows.
    pub fn screen(&self, recipes: &[Structure]) -> Result<Structure, Cancelled> {
        let Some((fitted, held_out)) = self.folds(FOLDS).pop().filter(|_| recipes.len() > 1) else {
            return Ok(recipes[0].clone());
        };
        let folds = [(fitted, held_out.thinned(SCREENING.rows))];
        let mut trials = Contender::start(&folds, recipes, 0)?;
        let epochs = SCREENING.epochs(1.0, self.rows(), recipes.iter());
        Contender::advance_all(&mut trials, &folds, SCREENING.rows, epochs, SCREENING.patience)?;
        Ok(trials.swap_remove(least(trials.iter().map(|trial| trial.loss))).recipe)
    }
}
