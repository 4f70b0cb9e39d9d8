//! The jobs of each round, which follow from the members of the rounds before it.
//!
//! A round is written down by whichever worker gets there first, so that a viewer can tell how the
//! search stands without reading the data.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use faer::Mat;
use serde::{Deserialize, Serialize};

use super::search::Search;
use crate::data::Dataset;
use crate::learn::auto::{Fitted, HeldOutAnswers, TableSize, share_of};
use crate::math::linalg::stacked;
use crate::run::protocol::Leaderboard;
use crate::run::study::manifest::VERSION;
use crate::run::study::{Study, StudyError};
use crate::stored::{self, FileError, read_binary, write_binary};

const ROUNDS: &str = "rounds";
/// Is written last of all, with the verdict of the run.
pub(super) const ENDED: &str = "rounds/verdict.ron";
/// Until the library is written, each job's member is kept here.
pub(super) const MEMBERS: &str = "members";
/// A cheap recipe with no share so far still goes on if its loss is within this factor of the best.
const CLOSE: f64 = 1.05;

/// The jobs that may be done side by side.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Round {
    pub jobs: Vec<usize>,
    /// By entry: its share in a blend of the members so far.
    pub shares: BTreeMap<usize, f64>,
}

/// The recipes that have a member on each of some folds, and what those answered.
pub(super) struct FittedRecipes {
    pub entries: Vec<usize>,
    /// The rows of each fold.
    pub folds: Vec<Vec<usize>>,
    pub answers: HeldOutAnswers,
}

impl Round {
    pub const COUNT: usize = 3;

    fn first(search: &Search) -> Self {
        Self {
            jobs: jobs(search, &Vec::from_iter(0..search.recipes.len()), 0..search.first_folds),
            ..Self::default()
        }
    }
}

/// Fold by fold, so that every recipe has a result early on.
fn jobs(search: &Search, entries: &[usize], slots: Range<usize>) -> Vec<usize> {
    slots.flat_map(|slot| entries.iter().map(move |&entry| search.job(entry, slot))).collect()
}

impl Study {
    /// Whether it is a search that has ended in a run.
    pub fn has_blend(&self) -> bool {
        self.folder.file(ENDED).exists()
    }

    /// The round with this number, from 1, if it has been proposed.
    fn known_round(&self, search: &Search, number: usize) -> Result<Option<Round>, FileError> {
        if number == 1 {
            return Ok(Some(Round::first(search)));
        }
        let path = self.round_path(number);
        path.exists().then(|| stored::read_ron(&path)).transpose()
    }

    /// Proposes it if need be, for which the rounds before it must be done.
    pub(in crate::run::study) fn round(
        &self,
        search: &Search,
        number: usize,
        data: &Dataset,
    ) -> Result<Round, StudyError> {
        if let Some(round) = self.known_round(search, number)? {
            return Ok(round);
        }
        let is_last = number == Round::COUNT;
        let fitted_recipes = self.fitted_recipes(
            search,
            if is_last { search.folds } else { search.first_folds },
            data,
        )?;
        let selection = fitted_recipes.answers.select();
        let shares = fitted_recipes
            .entries
            .iter()
            .enumerate()
            .map(|(at, &entry)| (entry, share_of(at, &selection.picks)));
        let shares: BTreeMap<usize, f64> = shares.filter(|&(_, share)| share > 0.0).collect();

        let jobs = if is_last {
            let finals = |&entry: &usize| jobs(search, &[entry], search.final_slots(entry));
            shares.keys().flat_map(finals).collect()
        } else {
            let own = selection.temperatures.iter().zip(&fitted_recipes.answers.by_recipe);
            let losses: Vec<f64> = own
                .map(|(map, own)| fitted_recipes.answers.loss_of(map.apply(own.as_ref()).as_ref()))
                .collect();
            let lowest = losses.iter().copied().fold(f64::INFINITY, f64::min);
            let size = TableSize::of(data, search.effort);
            // The linear fit goes on in any case, as the baseline.
            let goes_on = |&(entry, loss): &(usize, f64)| {
                let is_close = loss <= CLOSE * lowest && !search.recipes[entry].is_costly(size);
                entry == 0 || shares.contains_key(&entry) || is_close
            };
            let survivors = fitted_recipes.entries.iter().copied().zip(losses).filter(goes_on);
            let survivors: Vec<usize> = survivors.map(|(entry, _)| entry).collect();
            jobs(search, &survivors, search.first_folds..search.folds)
        };
        let round = Round { jobs, shares };
        self.make_directory(ROUNDS)?;
        stored::write(&self.round_path(number), stored::to_ron(&round, 2))?;
        Ok(round)
    }

    /// Gives a leaderboard the shares so far, and the most jobs that the search may come to.
    pub(in crate::run::study) fn show_rounds(
        &self,
        search: &Search,
        board: &mut Leaderboard,
    ) -> Result<(), FileError> {
        let all = 0..search.recipes.len();
        let mut shares = BTreeMap::new();
        // Making the run counts as one more job.
        board.planned = 1;
        for number in 1..=Round::COUNT {
            let round = self.known_round(search, number)?;
            board.planned += match &round {
                Some(round) => round.jobs.len(),
                None if number == Round::COUNT => {
                    all.clone().map(|entry| search.final_slots(entry).len()).sum()
                }
                None => all.len() * (search.folds - search.first_folds),
            };
            shares = round.map_or(shares, |round| round.shares);
        }
        board.done =
            if self.has_blend() { board.planned } else { board.done.min(board.planned - 1) };
        for entry in &mut board.entries {
            entry.label = search.recipes[entry.number - 1].to_string();
            entry.share = shares.get(&(entry.number - 1)).copied();
        }
        Ok(())
    }

    /// The recipes that have a member on each of the first `count` folds.
    pub(super) fn fitted_recipes(
        &self,
        search: &Search,
        count: usize,
        data: &Dataset,
    ) -> Result<FittedRecipes, StudyError> {
        let folds: Vec<_> = (0..count).map(|slot| search.rows(slot, data).1).collect();
        let mut entries = Vec::new();
        let mut by_recipe = Vec::new();
        for entry in 0..search.recipes.len() {
            let mut answers: Vec<Mat<f64>> = Vec::new();
            for (slot, rows) in folds.iter().enumerate() {
                let own = self.read_member(search.job(entry, slot))?.map(|fitted| fitted.answers);
                answers.extend(
                    own.filter(|own| own.shape() == (rows.len(), data.codec.output_count())),
                );
            }
            if answers.len() == count {
                entries.push(entry);
                by_recipe.push(stacked(&Vec::from_iter(&answers)));
            }
        }
        if entries.first() != Some(&0) {
            return Err(StudyError::NoLinearFit { folder: self.folder.to_string() });
        }
        Ok(FittedRecipes {
            entries,
            answers: HeldOutAnswers::new(data, &folds.concat(), by_recipe),
            folds,
        })
    }

    pub(super) fn write_member(&self, job: usize, fitted: &Fitted) -> Result<(), FileError> {
        self.make_directory(MEMBERS)?;
        write_binary(&self.member_path(job), VERSION, fitted)
    }

    /// None if its job failed, ran out of time, or was never proposed.
    pub(super) fn read_member(&self, job: usize) -> Result<Option<Fitted>, FileError> {
        let path = self.member_path(job);
        path.exists().then(|| read_binary(&path, VERSION)).transpose()
    }

    fn member_path(&self, job: usize) -> PathBuf {
        self.folder.file(&format!("{MEMBERS}/{job}.bin"))
    }

    fn round_path(&self, number: usize) -> PathBuf {
        self.folder.file(&format!("{ROUNDS}/{number}.ron"))
    }
}
