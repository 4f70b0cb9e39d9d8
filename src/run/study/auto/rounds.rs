//! The jobs of each round, which follow from the members of the rounds before it, and the run that
//! the last round ends in.
//!
//! Every recipe is tried on as many folds as hold out 1,000 rows. It goes on to the others if it
//! has a share in the best blend so far, or is cheap and close to the best loss. Each chosen recipe
//! is then fitted once or twice more, to all the rows; those fits and its folds' are its members.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use faer::Mat;

use crate::cancel::{CancelToken, Cancelled};
use crate::data::Dataset;
use crate::learn::auto::{Candidate, Fitted, HeldOutAnswers, Library, share_of};
use crate::learn::network::blend::Member;
use crate::math::linalg::stacked;
use crate::model::Line;
use crate::run::store::{Folder, Run};
use crate::run::study::manifest::VERSION;
use crate::run::study::search::{ENDED, MEMBERS, ROUNDS, Round, Search};
use crate::run::study::{Study, StudyError};
use crate::run::train::{Exit, Mode};
use crate::stored::{self, FileError, read_binary, write_binary};

/// A cheap recipe with no share so far still goes on if its loss is within this factor of the best.
const CLOSE: f64 = 1.02;

/// The recipes that have a member on each of some folds, and what those answered.
pub(super) struct FittedRecipes {
    pub entries: Vec<usize>,
    /// The rows of each fold.
    pub folds: Vec<Vec<usize>>,
    pub answers: HeldOutAnswers,
}

impl Study {
    /// Proposes it if need be, for which the rounds before it must be done.
    pub(in crate::run::study) fn round(
        &self,
        search: &Search,
        number: usize,
        data: &Dataset,
    ) -> Result<Round, StudyError> {
        if let Some(round) = search.known_round(&self.folder, number)? {
            return Ok(round);
        }
        let is_last = number == Round::COUNT;
        let fitted = self.fitted_recipes(
            search,
            if is_last { search.folds } else { search.first_folds },
            data,
        )?;
        let selection = fitted.answers.select();
        let shares = fitted
            .entries
            .iter()
            .enumerate()
            .map(|(at, &entry)| (entry, share_of(at, &selection.picks)));
        let shares: BTreeMap<usize, f64> = shares.filter(|&(_, share)| share > 0.0).collect();

        let jobs = if is_last {
            let finals = |&entry: &usize| search.jobs(&[entry], search.final_slots(entry));
            shares.keys().flat_map(finals).collect()
        } else {
            let each = selection.temperatures.iter().zip(&fitted.answers.by_recipe);
            let losses: Vec<f64> = each
                .map(|(map, outputs)| fitted.answers.loss_of(map.apply(outputs.as_ref()).as_ref()))
                .collect();
            let lowest = losses.iter().copied().fold(f64::INFINITY, f64::min);
            let size = search.table_size(data);
            // The linear fit goes on in any case, as the baseline.
            let goes_on = |&(entry, loss): &(usize, f64)| {
                let is_close = loss <= CLOSE * lowest && !search.recipes[entry].is_costly(size);
                entry == 0 || shares.contains_key(&entry) || is_close
            };
            let survivors = fitted.entries.iter().copied().zip(losses).filter(goes_on);
            let survivors: Vec<usize> = survivors.map(|(entry, _)| entry).collect();
            search.jobs(&survivors, search.first_folds..search.folds)
        };
        let round = Round { jobs, shares };
        self.make_directory(ROUNDS)?;
        stored::write(&Round::path(&self.folder, number), stored::to_ron(&round, 2))?;
        Ok(round)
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
                let outputs =
                    self.read_member(search.job(entry, slot))?.map(|fitted| fitted.answers);
                answers.extend(
                    outputs.filter(|outputs| {
                        outputs.shape() == (rows.len(), data.codec.output_count())
                    }),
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
        path.exists().then(|| read_binary(&path, VERSION).map(|(_, fitted)| fitted)).transpose()
    }

    fn member_path(&self, job: usize) -> PathBuf {
        self.folder.file(&format!("{MEMBERS}/{job}.bin"))
    }
}

/// An exact recipe whose members hold more numbers than this keeps only its final one.
const LARGE_MEMBER: usize = 20_000;

impl Study {
    /// What the run that a search ended in came to.
    pub fn blend_ending(&self) -> Result<Vec<Line>, FileError> {
        stored::read_ron(&self.folder.file(ENDED))
    }

    /// Each step is skipped if an earlier process has taken it.
    pub(in crate::run::study) fn make_run(
        &self,
        search: &Search,
        data: &Arc<Dataset>,
        token: &CancelToken,
    ) -> Result<(), StudyError> {
        if !self.folder.file(Folder::SCENARIO).exists() {
            let mut library = self.library(search, data)?;
            if search.distils {
                library = self.distilled(library, search, data, token)?;
            }
            library.save(&self.folder.file(Library::FILE_NAME))?;
            let mut scenario = self.manifest.scenario(0, 0);
            scenario.title = self.manifest.title.clone();
            if search.time.is_some() {
                let is_tried =
                    |name: &String| library.candidates.iter().any(|own| own.recipe == *name);
                let names = search.recipes.iter().map(ToString::to_string);
                scenario.network.untried = names.filter(|name| !is_tried(name)).collect();
            }
            scenario.network.sampled_rows = search.sampled_rows;
            scenario.network.library = Some(Library::FILE_NAME.into());
            for path in scenario.data.paths_mut() {
                *path = path.strip_prefix(self.folder.path()).unwrap_or(path).into();
            }
            stored::write(&self.folder.file(Folder::SCENARIO), scenario.to_ron())?;
        }
        let run = Run::open_on(self.folder.clone(), Some(data.clone()), token)?;
        let end = match run.into_trainer(Mode::default()).run() {
            Exit::Ended(end) | Exit::Signalled(_, end) => end,
            Exit::Unsaved(trouble) => {
                return Err(StudyError::Unsaved { trouble, folder: self.folder.to_string() });
            }
            Exit::Abandoned => return Err(Cancelled.into()),
        };
        let lines = [vec![end.reason], end.verdict].concat();
        stored::write(&self.folder.file(ENDED), stored::to_ron(&lines, 1))?;
        // The library has all that is still needed of them.
        std::fs::remove_dir_all(self.folder.file(MEMBERS)).ok();
        Ok(())
    }

    fn library(&self, search: &Search, data: &Dataset) -> Result<Library, StudyError> {
        let seconds = self.reader().finished_trials()?.map(|trial| trial.seconds).sum();
        let fitted_recipes = self.fitted_recipes(search, search.folds, data)?;
        let selection = fitted_recipes.answers.select();
        let mut candidates = Vec::new();
        for (at, (&entry, temperature)) in
            fitted_recipes.entries.iter().zip(&selection.temperatures).enumerate()
        {
            let mut members = Vec::new();
            if selection.picks.contains(&at) {
                members = self.members(search, entry, data)?;
            }
            members.iter_mut().for_each(|(_, member)| temperature.apply_to(&mut member.net));
            candidates.push(Candidate {
                recipe: search.recipes[entry].to_string(),
                members: members.into(),
                answers: temperature.apply(fitted_recipes.answers.by_recipe[at].as_ref()),
            });
        }
        Ok(Library {
            fingerprint: data.fingerprint,
            folds: fitted_recipes.folds,
            candidates,
            picks: selection.picks,
            seconds,
            // A search that an earlier release began may have members of that release.
            has_mixed_centres: self.manifest.version > 2,
        })
    }

    /// An entry's members, each with its part of the entry's share.
    fn members(
        &self,
        search: &Search,
        entry: usize,
        data: &Dataset,
    ) -> Result<Vec<(f64, Member)>, StudyError> {
        let read = |slots: std::ops::Range<usize>| -> Result<Vec<Member>, StudyError> {
            let each = slots.map(|slot| self.read_member(search.job(entry, slot)));
            let each: Vec<_> = each.collect::<Result<_, _>>()?;
            Ok(each.into_iter().flatten().map(|fitted| fitted.member).collect())
        };
        let is_exact = search.recipes[entry].is_exact();
        let finals = read(search.final_slots(entry))?;
        let kept_folds = match finals.first() {
            Some(member) if is_exact && member.number_count() > LARGE_MEMBER => 0,
            // The earlier folds have seen only the distant past.
            _ if data.held_out.is_in_order => 1,
            _ => search.folds,
        };
        let folds = read(0..kept_folds)?;
        let final_weight = search.recipes[entry].final_weight(folds.len());
        let total = folds.len() as f64 + final_weight * finals.len() as f64;
        let folds = folds.into_iter().map(|member| (1.0 / total, member));
        Ok(folds.chain(finals.into_iter().map(|member| (final_weight / total, member))).collect())
    }
}
