//! The kind and size of a system: those that are worth trying, and the untrained net of each.

use std::fmt;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::arx::WIDE_MARGIN;
use super::identification::Identification;
use super::model::{System, Tap, Wiring};
use crate::cancel::Cancelled;
use crate::text::counted;

/// A linear start is refined on no more rows than this.
const STARTING_ROWS: usize = 16_000;
/// The deviation of a new unit's sum: enough to bend, too little to saturate.
const SUM_SPREAD: f64 = 0.6;
const REFINING_EPOCHS: usize = 20;

/// All that is chosen before a system is trained.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Structure {
    pub wiring: Wiring,
    pub units: usize,
    /// Whether the outputs stay within the range of the training rows, as a tank's level does.
    pub saturates: bool,
}

impl Wiring {
    /// States that are fed back, and each input at its dead time.
    pub fn state_space(outputs: usize, states: usize, dead_times: &[usize]) -> Self {
        let feedback = Tap::on(outputs..outputs + states, |_| [1]);
        let drive = Tap::on(0..dead_times.len(), |input| [dead_times[input]]);
        Self { outputs, states, feedback, drive }
    }
}

impl Identification<'_> {
    /// The linear model of a wiring, fitted to the free run.
    pub fn linear_start(&self, wiring: &Wiring) -> Result<System, Cancelled> {
        let sample = self.thinned(STARTING_ROWS);
        if wiring.states > 0 {
            return sample.state_space(wiring.states, wiring.drive.clone());
        }
        let mut system = self.arx(wiring.clone());
        sample.refine(&mut system, REFINING_EPOCHS)?;
        Ok(system)
    }

    /// A linear model with hidden units beside it. They add nothing yet, so it runs as before.
    pub fn with_units(&self, linear: &System, structure: &Structure, seed: u64) -> System {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (means, covariance) = self.tap_moments(linear);
        let taps = means.len();
        let unit = |_| {
            let weights = (0..taps).map(|_| rng.sample::<f64, _>(StandardNormal));
            let mut weights: Vec<f64> = weights.collect();
            let pairs = (0..taps).flat_map(|i| (0..taps).map(move |j| (i, j)));
            let variance: f64 =
                pairs.map(|(i, j)| weights[i] * covariance[(i, j)] * weights[j]).sum();
            let gain = SUM_SPREAD / variance.sqrt().max(0.1);
            for weight in weights.iter_mut() {
                *weight *= gain;
            }
            let centre: f64 = weights.iter().zip(&means).map(|(weight, mean)| weight * mean).sum();
            weights.push(rng.random_range(-1.0..1.0) - centre);
            weights
        };
        let hidden: Vec<Vec<f64>> = (0..structure.units).map(unit).collect();
        let mut system = linear.clone();
        system.net = linear.wiring.net(&hidden, &linear.linear_part());
        let limits = self.output_limits(if structure.saturates { 0.0 } else { WIDE_MARGIN });
        system.limits[..limits.len()].copy_from_slice(&limits);
        system
    }
}

impl Structure {
    /// Of the net that it makes.
    pub fn weight_count(&self) -> usize {
        self.wiring.weight_count(self.units)
    }

    /// Roughly the arithmetic of one epoch on one row.
    pub fn work(&self) -> f64 {
        let weights = self.weight_count() as f64;
        let carried = self.wiring.signals() * (self.wiring.feedback.len() + 1);
        weights * (weights * self.wiring.outputs as f64 + 4.0 * carried as f64) + 15_000.0
    }
}

impl fmt::Display for Structure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.wiring.states {
            0 => write!(f, "narx, {}", counted(self.wiring.depth(), "lag"))?,
            states => write!(f, "statespace, {}", counted(states, "state"))?,
        }
        if let Some(dead_time @ 1..) = self.wiring.drive.iter().map(|tap| tap.delay).min() {
            write!(f, ", dead time {dead_time}")?;
        }
        match self.units {
            0 => write!(f, ", linear")?,
            units => write!(f, ", {}", counted(units, "unit"))?,
        }
        if self.saturates { write!(f, ", saturating") } else { Ok(()) }
    }
}

/// Past this, an epoch of Levenberg-Marquardt is too slow for a search.
const MOST_WEIGHTS: usize = 700;

/// The orders that are tried for each form, and the hidden layers that are tried with each.
struct Grid {
    narx: &'static [usize],
    state_space: &'static [usize],
    /// Each is a number of units, and whether the outputs saturate.
    sizes: &'static [(usize, bool)],
}

const SHORT_GRID: Grid = Grid {
    narx: &[1, 2, 3, 5, 8],
    state_space: &[1, 2, 3, 4, 6],
    sizes: &[(0, false), (3, false), (3, true), (6, true)],
};
const LONG_GRID: Grid =
    Grid { narx: &[2, 4, 10], state_space: &[2, 3, 4, 6, 7, 8], sizes: &[(12, false)] };

/// The two kinds of system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SystemForm {
    Narx,
    StateSpace,
}

/// What the user has settled. The rest is chosen.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StructureSpec {
    pub form: Option<SystemForm>,
    /// The delays of the outputs, which only a NARX net has.
    pub lags: Option<Vec<usize>>,
    pub drive: Option<Vec<Tap>>,
    pub states: Option<usize>,
    pub units: Option<usize>,
}

impl StructureSpec {
    fn allows(&self, form: SystemForm) -> bool {
        let implied = if self.states.is_some() {
            Some(SystemForm::StateSpace)
        } else {
            self.lags.as_ref().map(|_| SystemForm::Narx)
        };
        self.form.or(implied).is_none_or(|only| only == form)
    }

    /// Whether a structure that was chosen earlier is still one that could be.
    pub fn admits(&self, Structure { wiring, units, .. }: &Structure) -> bool {
        let form = if wiring.states == 0 { SystemForm::Narx } else { SystemForm::StateSpace };
        let lags =
            |lags: &Vec<usize>| wiring.feedback == Tap::on(0..wiring.outputs, |_| lags.clone());
        self.allows(form)
            && self.lags.as_ref().is_none_or(lags)
            && self.drive.as_ref().is_none_or(|drive| *drive == wiring.drive)
            && self.states.is_none_or(|states| states == wiring.states)
            && self.units.is_none_or(|given| given == *units)
    }

    fn wiring(
        &self,
        form: SystemForm,
        outputs: usize,
        order: usize,
        dead_times: &[usize],
    ) -> Wiring {
        let order = self.lags.as_ref().map_or(order, Vec::len);
        let mut wiring = match form {
            SystemForm::Narx => Wiring::narx(outputs, order, dead_times),
            SystemForm::StateSpace => {
                Wiring::state_space(outputs, self.states.unwrap_or(order + outputs - 1), dead_times)
            }
        };
        if let (SystemForm::Narx, Some(lags)) = (form, &self.lags) {
            wiring.feedback = Tap::on(0..outputs, |_| lags.iter().copied());
        }
        if let Some(drive) = &self.drive {
            wiring.drive.clone_from(drive);
        }
        wiring
    }
}

impl Identification<'_> {
    /// Each kind at several orders, the simplest first. There is always one.
    pub fn candidates(&self, given: &StructureSpec) -> Vec<Structure> {
        use SystemForm::{Narx, StateSpace};
        let is_long = self.is_long;
        let Grid { narx, state_space, sizes } = if is_long { LONG_GRID } else { SHORT_GRID };
        let found = self.dead_times();

        let mut structures: Vec<Structure> = Vec::new();
        let narx = narx.iter().map(|&order| (Narx, order));
        let orders = narx.chain(state_space.iter().map(|&order| (StateSpace, order)));
        for (form, order) in orders.filter(|&(form, _)| given.allows(form)) {
            for dead_times in &worth_trying(&found, order, is_long) {
                let wiring = given.wiring(form, self.data.outputs.ncols(), order, dead_times);
                for &(units, saturates) in sizes {
                    let fits = |&units: &usize| wiring.weight_count(units) <= MOST_WEIGHTS;
                    let units = given.units.or((0..=units).rfind(fits)).unwrap_or(0);
                    let structure = Structure { wiring: wiring.clone(), units, saturates };
                    if !structures.contains(&structure)
                        && (structures.is_empty() || self.affords(order))
                    {
                        structures.push(structure);
                    }
                }
            }
        }
        structures
    }
}

/// Many rows reveal effects so slight that the test for a dead time passes them over. A long record
/// therefore does without one wherever the order is high enough to take it in.
fn worth_trying(found: &[usize], order: usize, is_long: bool) -> Vec<Vec<usize>> {
    let longest = found.iter().copied().max().unwrap_or(0);
    let mut dead_times = Vec::new();
    if !is_long || 2 * longest > order {
        dead_times.push(found.to_vec());
    }
    if is_long && longest <= order {
        dead_times.push(vec![0; found.len()]);
    }
    dead_times
}
