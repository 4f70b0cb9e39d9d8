//! Choosing among structures by their free runs through rows that they were not fitted to.
//!
//! On short records, each of five blocks of time is held out in turn, every structure is trained
//! beside it, and the best three of each block are kept. On long ones a single block is enough, and
//! the structures race: after each heat the better few go on, with more rows and more epochs.
//!
//! Effort is counted in estimated operations and not in seconds, so that a seed gives the same
//! result on any number of threads.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::identification::Identification;
use super::model::System;
use super::structure::Structure;
use crate::cancel::Cancelled;
use crate::math::optim::{Fails, Objective, Optimizer, is_gain};
use crate::math::stats::least;

const FOLDS: usize = 5;
const KEPT_PER_FOLD: usize = 3;
/// The held-out rows that judge each epoch of a long record.
const JUDGING_ROWS: usize = 8000;
/// The epochs that a race runs on in one step.
const EPOCHS_PER_STEP: usize = 10;

/// One part of a contest, in which all train alike.
#[derive(Clone, Copy)]
struct Heat {
    /// How many contenders take part.
    contenders: usize,
    rows: usize,
    epochs: usize,
    patience: u64,
    /// The operations that it may take at an effort of 1, or else it takes fewer epochs.
    work: f64,
}

const ALL: usize = usize::MAX;
const SHORT: Heat = Heat { contenders: ALL, rows: ALL, epochs: 40, patience: 10, work: 3e11 };
const SCREENING: Heat = Heat { contenders: ALL, rows: 4000, epochs: 20, patience: 8, work: 8e10 };
const RACE: [Heat; 4] = [
    Heat { contenders: ALL, rows: 6000, epochs: 30, patience: 30, work: 3e11 },
    Heat { contenders: 4, rows: 8000, epochs: 100, patience: 40, work: 5e11 },
    Heat { contenders: 3, rows: 10_000, epochs: 120, patience: 40, work: 6e11 },
    Heat { contenders: 2, rows: 24_000, epochs: 150, patience: 30, work: 9e11 },
];
const POLISH: Heat = Heat { contenders: 2, rows: 100_000, epochs: 15, patience: 0, work: 4e11 };

impl Heat {
    fn epochs<'a>(
        self,
        effort: f64,
        rows: usize,
        structures: impl Iterator<Item = &'a Structure>,
    ) -> usize {
        let work: f64 = structures.map(Structure::work).sum();
        let affordable = self.work / (work * rows.min(self.rows) as f64);
        (effort * affordable.min(self.epochs as f64)).ceil() as usize
    }
}

/// A search in progress. It can be stored between any two steps.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StructureSearch {
    #[serde(rename = "recipes")]
    structures: Vec<Structure>,
    /// Multiplies the epochs and the operations.
    effort: f64,
    seed: u64,
    is_race: bool,
    /// On short records only the members so far; in a race, those still in it come first.
    #[serde(rename = "trials")]
    contenders: Vec<Contender>,
    /// The structures that have been tried, or in a race the heats that are over.
    done: usize,
    #[serde(rename = "epochs_in_round")]
    epochs_in_heat: usize,
}

impl StructureSearch {
    /// Before its first step. The structures of one wiring must be neighbours.
    pub fn new(
        identification: &Identification,
        structures: Vec<Structure>,
        effort: f64,
        seed: u64,
    ) -> Self {
        let is_race = identification.is_long;
        Self {
            structures,
            effort,
            seed,
            is_race,
            contenders: Vec::new(),
            done: 0,
            epochs_in_heat: 0,
        }
    }

    /// The steps that are over, and all of them.
    pub fn progress(&self) -> (usize, usize) {
        (self.done, if self.is_race { RACE.len() } else { self.structures.len() })
    }

    /// Whether no step is left.
    pub fn is_done(&self) -> bool {
        let (done, all) = self.progress();
        done >= all
    }

    /// How many it set out to try.
    pub fn structure_count(&self) -> usize {
        self.structures.len()
    }

    /// Tries the next wiring, or runs the race on a little. Once cancelled, it must be dropped.
    pub fn step(&mut self, identification: &Identification) -> Result<(), Cancelled> {
        if self.is_race { self.race(identification) } else { self.try_wiring(identification) }
    }

    fn try_wiring(&mut self, identification: &Identification) -> Result<(), Cancelled> {
        let folds = identification.folds(FOLDS);
        let mut alike = self.structures[self.done..].chunk_by(|a, b| a.wiring == b.wiring);
        let structures = alike.next().unwrap_or_default();
        let seed = self.seed.wrapping_mul(1000).wrapping_add(self.done as u64);
        let mut contenders = Contender::start(&folds, structures, seed)?;
        let epochs =
            SHORT.epochs(self.effort, FOLDS * identification.rows(), self.structures.iter());
        Contender::advance_all(&mut contenders, &folds, SHORT.rows, epochs, SHORT.patience)?;
        contenders.append(&mut self.contenders);
        contenders.sort_by(|a, b| a.fold.cmp(&b.fold).then(a.loss.total_cmp(&b.loss)));
        for fold in contenders.chunk_by(|a, b| a.fold == b.fold) {
            self.contenders.extend(fold.iter().take(KEPT_PER_FOLD).cloned());
        }
        self.done += structures.len();
        Ok(())
    }

    fn race(&mut self, identification: &Identification) -> Result<(), Cancelled> {
        let folds = [interleaved(identification)];
        if self.contenders.is_empty() {
            self.contenders = Contender::start(&folds, &self.structures, self.seed)?;
        }
        let heat = RACE[self.done];
        let count = heat.contenders.min(self.contenders.len());
        let racing = &mut self.contenders[..count];
        let all = heat.epochs(
            self.effort,
            folds[0].0.rows(),
            racing.iter().map(|racer| &racer.structure),
        );
        let epochs = EPOCHS_PER_STEP.min(all.saturating_sub(self.epochs_in_heat));
        Contender::advance_all(racing, &folds, heat.rows, epochs, heat.patience)?;
        self.epochs_in_heat += epochs;
        racing.sort_by(|a, b| a.loss.total_cmp(&b.loss));
        if self.epochs_in_heat >= all || !racing.iter().any(|racer| racer.is_active(heat.patience))
        {
            for contender in racing.iter_mut() {
                contender.renew(identification);
            }
            self.epochs_in_heat = 0;
            self.done += 1;
        }
        Ok(())
    }

    /// The contenders whose systems are the result so far.
    pub fn members(&self) -> &[Contender] {
        match &self.contenders[..] {
            // The mean of two is the better only if they are about as good as each other.
            [first, second, ..] if self.is_race && second.loss <= 1.5 * first.loss => {
                &self.contenders[..2]
            }
            [_, _, ..] if self.is_race => &self.contenders[..1],
            all => all,
        }
    }

    /// The members for more rows than it searched on. On short records they come from a new search;
    /// on long ones, or if this one was cut short, each gets a few more epochs.
    pub fn members_for(&self, identification: &Identification) -> Result<Vec<System>, Cancelled> {
        if !self.is_race && self.is_done() {
            let mut again = Self { contenders: Vec::new(), done: 0, ..self.clone() };
            while !again.is_done() {
                again.step(identification)?;
            }
            return Ok(again.members().iter().map(|contender| contender.best.clone()).collect());
        }
        let structures = self.members().iter().map(|contender| &contender.structure);
        let most = if self.is_done() {
            POLISH.epochs(self.effort, identification.rows(), structures)
        } else {
            2
        };
        let sample = identification.sample(POLISH.rows);
        let polish = |contender: &Contender| {
            let mut system = contender.best.clone();
            identification.cover(&mut system);
            // One that stopped early did so for a reason.
            let epochs = most.min(2 + contender.best_epoch / 4);
            sample
                .descend(&mut system, &mut identification.optimizer(), epochs, |_, _| Ok(true))?;
            Ok(system)
        };
        let mut members: Vec<System> =
            self.members().par_iter().map(polish).collect::<Result<_, _>>()?;
        // A net may slip for some rows where training never looked. With the leaders as they were,
        // the median is of three, and passes over any one that does.
        if self.is_race {
            let spares = self.contenders.iter().cycle().take(3 - members.len());
            members.extend(spares.map(|contender| contender.best.clone()));
        }
        Ok(members)
    }
}

/// Every fifth stretch is held out, so that both sides see each part of the record.
fn interleaved<'a>(identification: &Identification<'a>) -> HeldStretches<'a> {
    let side = |is_held_out: bool| {
        let all = identification.stretches.iter().enumerate();
        let on_side = all.filter(|(place, _)| (place % FOLDS == 2) == is_held_out);
        identification.on(on_side.map(|(_, stretch)| stretch.clone()).collect())
    };
    (side(false), side(true).thinned(JUDGING_ROWS))
}

impl Identification<'_> {
    /// The best of some structures after a few epochs of each, judged on the last fifth of the rows.
    pub fn screen(&self, structures: &[Structure]) -> Result<Structure, Cancelled> {
        let Some((fitted, held_out)) = self.folds(FOLDS).pop().filter(|_| structures.len() > 1)
        else {
            return Ok(structures[0].clone());
        };
        let folds = [(fitted, held_out.thinned(SCREENING.rows))];
        let mut contenders = Contender::start(&folds, structures, 0)?;
        let epochs = SCREENING.epochs(1.0, self.rows(), structures.iter());
        Contender::advance_all(
            &mut contenders,
            &folds,
            SCREENING.rows,
            epochs,
            SCREENING.patience,
        )?;
        Ok(contenders
            .swap_remove(least(contenders.iter().map(|contender| contender.loss)))
            .structure)
    }
}

/// A gain of less than this share of the held-out loss does not renew a contender's patience.
const LEAST_GAIN: f64 = 0.005;

/// The rows to fit, and those that are held out.
pub type HeldStretches<'a> = (Identification<'a>, Identification<'a>);

/// One structure on one fold, with its best weights and its place in training.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Contender {
    #[serde(rename = "recipe")]
    pub structure: Structure,
    pub fold: usize,
    /// With its best weights so far.
    pub best: System,
    /// Of those weights, on the held-out rows.
    pub loss: f64,
    pub best_epoch: usize,
    weights: Vec<f64>,
    optimizer: Optimizer,
    epoch: usize,
    /// The epoch and the loss of the last gain that counted.
    last_gain: (usize, f64),
}

impl Contender {
    /// An untrained contender of each structure beside each fold. Those of one wiring share a linear
    /// start.
    pub fn start(
        folds: &[HeldStretches],
        structures: &[Structure],
        seed: u64,
    ) -> Result<Vec<Self>, Cancelled> {
        let alike = structures.chunk_by(|a, b| a.wiring == b.wiring);
        let jobs =
            alike.flat_map(|structures| (0..folds.len()).map(move |fold| (structures, fold)));
        let job = |(job, (structures, fold)): (usize, (&[Structure], usize))| {
            let (fitted, held_out) = &folds[fold];
            let linear = fitted.linear_start(&structures[0].wiring)?;
            let contender = |(place, structure): (usize, &Structure)| {
                let seed = seed.wrapping_mul(1 << 20).wrapping_add((64 * job + place) as u64);
                let best = fitted.with_units(&linear, structure, seed);
                let loss = held_out.loss(&best)?.min(f64::MAX);
                Ok(Self {
                    structure: structure.clone(),
                    fold,
                    weights: best.net.weights.clone(),
                    best,
                    loss,
                    best_epoch: 0,
                    optimizer: fitted.optimizer(),
                    epoch: 0,
                    last_gain: (0, loss),
                })
            };
            structures.iter().enumerate().map(contender).collect()
        };
        let jobs: Vec<_> = jobs.enumerate().collect();
        let contenders: Vec<Vec<Self>> = jobs.into_par_iter().map(job).collect::<Result<_, _>>()?;
        Ok(contenders.concat())
    }

    /// Trains each for up to `epochs` more on about `rows` rows, side by side.
    pub fn advance_all(
        contenders: &mut [Self],
        folds: &[HeldStretches],
        rows: usize,
        epochs: usize,
        patience: u64,
    ) -> Result<(), Cancelled> {
        contenders.par_iter_mut().with_max_len(1).try_for_each(|contender| {
            let (fitted, held_out) = &folds[contender.fold];
            contender.advance(&fitted.sample(rows), held_out, epochs, patience)
        })
    }

    fn advance(
        &mut self,
        fitted: &Identification,
        held_out: &Identification,
        epochs: usize,
        patience: u64,
    ) -> Result<(), Cancelled> {
        if !self.is_active(patience) {
            return Ok(());
        }
        let form = self.best.clone();
        let mut held_out_loss = held_out.objective(&form);
        let mut system = self.best.clone();
        system.net.weights.clone_from(&self.weights);
        let before = self.epoch;
        fitted.descend(&mut system, &mut self.optimizer, epochs, |weights, _| {
            self.epoch += 1;
            let loss = held_out_loss.loss(weights)?;
            if loss < self.loss {
                self.loss = loss;
                self.best_epoch = self.epoch;
                self.best.net.weights.copy_from_slice(weights);
            }
            if is_gain(loss, self.last_gain.1, LEAST_GAIN) {
                self.last_gain = (self.epoch, loss);
            }
            Ok(!Fails((self.epoch - self.last_gain.0) as u64).exhaust(patience))
        })?;
        // Epochs in which no step could be found use up its patience too.
        self.epoch = before + epochs;
        self.weights = system.net.weights;
        Ok(())
    }

    /// A linear model is fitted from the start.
    pub fn is_active(&self, patience: u64) -> bool {
        self.structure.units > 0 && !Fails((self.epoch - self.last_gain.0) as u64).exhaust(patience)
    }

    /// Goes back to its best weights, with fresh damping and patience.
    pub fn renew(&mut self, identification: &Identification) {
        self.weights.clone_from(&self.best.net.weights);
        self.optimizer = identification.optimizer();
        self.epoch = self.best_epoch;
        self.last_gain = (self.epoch, self.loss);
    }
}
