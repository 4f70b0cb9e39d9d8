//! What `auto` settles before it begins, and the rounds of jobs that it has proposed so far.
//!
//! A round is written down by whichever worker gets there first, so that a viewer can tell how the
//! search stands without reading the data.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::StudyError;
use super::outline::Method;
use crate::data::Dataset;
use crate::learn::auto::{Recipe, TableSize, indispensable_rows};
use crate::model::check_sensitivity;
use crate::run::protocol::Leaderboard;
use crate::run::scenario::ScenarioError;
use crate::run::store::Folder;
use crate::run::train::seconds_to_train;
use crate::setting::{Setting, Step};
use crate::stored::{self, FileError};

pub const EFFORT: Setting =
    Setting::new("effort", 1.0, [0.01, 1000.0], Step::Ladder, "Multiplies the work");

/// The directory of the rounds.
pub const ROUNDS: &str = "rounds";
/// Until the library is written, each job's member is kept here.
pub const MEMBERS: &str = "members";
/// Is written last of all, with the verdict of the run.
pub const ENDED: &str = "rounds/verdict.ron";

const FEWEST_UNITS: usize = 4;
/// With fewer rows than this, a fold holds out a tenth of them and not a fifth.
const FEW_ROWS: usize = 100;
/// No recipe is dropped before it has answered this many rows.
const ROWS_TO_JUDGE_BY: usize = 1000;
/// With more rows than this, the fold nets have seen enough, and final nets are not worth their
/// time.
const PLENTY_OF_ROWS: usize = 50_000;

/// Against the clock, a long table is sampled: this many values for each second, but more rows than
/// any radial net takes, as that would be too slow to answer all the others.
const VALUES_IN_A_SECOND: f64 = 2e5;
const FEWEST_SAMPLED_ROWS: usize = 60_000;
/// What a member takes to answer a row, for each of its numbers.
const SECONDS_FOR_A_NUMBER: f64 = 6e-11;
/// Against the clock, no recipe of nets may take more of the time than this.
const SHARE_OF_A_RECIPE: f64 = 0.35;

/// The part of `study.ron` that only `auto` has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// One for each entry. The first is the linear fit.
    pub recipes: Vec<Recipe>,
    pub effort: f64,
    /// The seconds in which a worker is to be done.
    pub time: Option<f64>,
    pub folds: usize,
    /// The folds of the first round.
    pub first_folds: usize,
    /// The final members of a recipe that is not exact.
    pub final_nets: usize,
    /// Training rows that no fold holds out. A designed experiment has runs without which its
    /// quadratic is undetermined, and a fold that lacked them would condemn the very model that the
    /// design was made for.
    pub always_fitted: Vec<usize>,
    /// Whether it ends in one net that has learnt the blend's answers.
    #[serde(default)]
    pub distils: bool,
    /// How many of the training rows it takes, if it has no time for all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sampled_rows: Option<usize>,
}

/// The jobs that may be done side by side.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Round {
    pub jobs: Vec<usize>,
    /// By entry: its share in a blend of the members so far.
    pub shares: BTreeMap<usize, f64>,
}

impl Round {
    pub const COUNT: usize = 3;

    /// Of the round with this number, from 1.
    pub fn path(folder: &Folder, number: usize) -> PathBuf {
        folder.file(&format!("{ROUNDS}/{number}.ron"))
    }
}

impl Search {
    /// The most final members of any recipe.
    pub const MOST_FINALS: usize = 2;

    /// Refuses data that no search could serve.
    pub fn new(method: &Method, data: &Dataset) -> Result<Self, StudyError> {
        let mut order = data.resampling(0);
        if data.codec.output_count() == 0 {
            return Err(StudyError::NoTarget);
        }
        if order.unit_count() < FEWEST_UNITS {
            return Err(StudyError::TooFewRows(order.unit_count()));
        }
        let effort = EFFORT.check(method.effort.unwrap_or(EFFORT.default))?;
        let mut size = TableSize::of(data, effort);
        let time = method.time.filter(|&seconds| seconds > 0.0);
        let affordable = |seconds: f64| {
            let rows = seconds * VALUES_IN_A_SECOND / (size.inputs + size.outputs) as f64;
            FEWEST_SAMPLED_ROWS.max(rows as usize)
        };
        let sampled_rows = time.map(affordable).filter(|&rows| rows < size.rows);
        size.rows = sampled_rows.unwrap_or(size.rows);
        if time.is_none() {
            size.effort = EFFORT.check(effort * size.spare_effort()).unwrap_or(effort);
        }
        if let Some(seconds) = time.filter(|&seconds| seconds < size.seconds()) {
            size.effort = (effort * seconds / size.seconds()).max(0.01);
        }

        let is_wanted = |recipe: &Recipe| match &method.recipes[..] {
            [] => recipe.is_usual(size),
            named => named.contains(recipe),
        };
        let mut recipes =
            Vec::from_iter(Recipe::all().filter(|recipe| is_wanted(recipe) && recipe.suits(size)));
        if recipes.is_empty() {
            return Err(StudyError::NoRecipe);
        }
        if recipes[0] != Recipe::Linear {
            recipes.insert(0, Recipe::Linear);
        }

        let mut always_fitted = Vec::new();
        if size.rows < FEW_ROWS
            && recipes.contains(&Recipe::Quadratic)
            && !data.held_out.is_in_order
        {
            always_fitted = indispensable_rows(&data.train);
            order.remove(|row| always_fitted.contains(&row));
        }
        let folds = order.most_folds().min(if size.rows < FEW_ROWS { 10 } else { 5 });
        let enough_folds = (ROWS_TO_JUDGE_BY * folds).div_ceil(size.rows).min(folds);
        // Folds in time order never learn from the latest rows.
        let has_finals = size.rows <= PLENTY_OF_ROWS || data.held_out.is_in_order;
        let search = Self {
            recipes,
            effort: size.effort,
            time,
            folds,
            always_fitted,
            distils: method.distil,
            sampled_rows,
            // Against the clock each recipe is finished before the next, so that some are whole.
            first_folds: if time.is_some() { folds } else { enough_folds },
            final_nets: if has_finals { 2 } else { 0 },
        };
        if data.spec.sensitivity.is_some() {
            let answered = |slot| data.train.select(&search.rows(slot, data).1);
            check_sensitivity(data, &Vec::from_iter((0..folds).map(answered)))
                .map_err(ScenarioError::from)?;
        }
        Ok(search)
    }

    /// Whether one that was read from a file makes sense for a study of this size.
    pub fn is_sound(&self, entries: usize, folds: usize) -> bool {
        self.recipes.len() == entries
            && self.recipes.first() == Some(&Recipe::Linear)
            && EFFORT.check(self.effort).is_ok()
            && self.folds == folds
            && folds >= 2
            && (1..=self.folds).contains(&self.first_folds)
            && self.final_nets <= Self::MOST_FINALS
    }

    /// What its recipes are sized for.
    pub fn table_size(&self, data: &Dataset) -> TableSize {
        let all = TableSize::of(data, self.effort);
        TableSize { rows: self.sampled_rows.unwrap_or(all.rows), ..all }
    }

    /// When a member that begins now must end, if the time since the search `began` is limited. A
    /// net then keeps its best weights so far, and any other member is lost. The linear fit has no
    /// limit. Time is kept for the members so far, which hold so many `numbers`, to answer each row.
    pub fn deadline(
        &self,
        entry: usize,
        data: &Dataset,
        began: Instant,
        numbers: usize,
        runners: usize,
    ) -> Option<Instant> {
        let time = self.time.filter(|_| entry > 0)?;
        let answering = data.rows() as f64 * numbers as f64 * SECONDS_FOR_A_NUMBER / runners as f64;
        let mut seconds = seconds_to_train(time, data, self.table_size(data).rows) - answering;
        if !self.recipes[entry].is_exact() {
            let turns = self.folds.div_ceil(runners);
            let own = SHARE_OF_A_RECIPE * seconds / turns as f64;
            seconds = seconds.min(began.elapsed().as_secs_f64() + own);
        }
        began.checked_add(Duration::try_from_secs_f64(seconds.max(0.0)).ok()?)
    }

    /// The number of the job that fits an entry's member on a fold. Final members follow the folds.
    pub fn job(&self, entry: usize, slot: usize) -> usize {
        slot * self.recipes.len() + entry + 1
    }

    /// Fold by fold, so that every recipe has a result early on.
    pub fn jobs(&self, entries: &[usize], slots: Range<usize>) -> Vec<usize> {
        slots.flat_map(|slot| entries.iter().map(move |&entry| self.job(entry, slot))).collect()
    }

    /// The round with this number, from 1, if it has been proposed.
    pub fn known_round(&self, folder: &Folder, number: usize) -> Result<Option<Round>, FileError> {
        if number == 1 {
            let jobs = self.jobs(&Vec::from_iter(0..self.recipes.len()), 0..self.first_folds);
            return Ok(Some(Round { jobs, ..Round::default() }));
        }
        let path = Round::path(folder, number);
        path.exists().then(|| stored::read_ron(&path)).transpose()
    }

    /// Gives a leaderboard the shares so far, and the most jobs that the search may come to.
    pub fn show_rounds(&self, folder: &Folder, board: &mut Leaderboard) -> Result<(), FileError> {
        let all = 0..self.recipes.len();
        let mut shares = BTreeMap::new();
        // Making the run counts as one more job.
        board.planned = 1;
        for number in 1..=Round::COUNT {
            let round = self.known_round(folder, number)?;
            board.planned += match &round {
                Some(round) => round.jobs.len(),
                None if number == Round::COUNT => {
                    all.clone().map(|entry| self.final_slots(entry).len()).sum()
                }
                None => all.len() * (self.folds - self.first_folds),
            };
            shares = round.map_or(shares, |round| round.shares);
        }
        board.done = if folder.file(ENDED).exists() {
            board.planned
        } else {
            board.done.min(board.planned - 1)
        };
        for entry in &mut board.entries {
            entry.label = self.recipes[entry.number - 1].to_string();
            entry.share = shares.get(&(entry.number - 1)).copied();
        }
        Ok(())
    }

    /// The slots of an entry's final members.
    pub fn final_slots(&self, entry: usize) -> Range<usize> {
        self.folds..self.folds + if self.recipes[entry].is_exact() { 1 } else { self.final_nets }
    }

    /// The rows that a slot's member is fitted to, and those that it answers. In time order the
    /// latest fold comes first, as it is most like the final fit.
    pub fn rows(&self, slot: usize, data: &Dataset) -> (Vec<usize>, Vec<usize>) {
        let most = self.sampled_rows.unwrap_or(usize::MAX);
        let mut order = data.resampling_among(&data.train, most, data.sampling.seed);
        let Some(index) = self.folds.checked_sub(slot + 1) else {
            return (order.rows(), Vec::new());
        };
        let mut kept = order.rows();
        kept.retain(|row| self.always_fitted.contains(row));
        order.remove(|row| kept.contains(&row));
        let fold = order.scoring_fold(index, self.folds);
        // The two halves of the scored rows stop each other, so none need be set aside for that.
        ([fold.fit, fold.stop, kept].concat(), fold.score)
    }
}
