//! From a search's members to a library, and from that to a finished run in the same folder.

use super::rounds::{ENDED, MEMBERS};
use super::search::Search;
use crate::cancel::{CancelToken, Cancelled};
use crate::data::Dataset;
use crate::learn::auto::{Candidate, Library};
use crate::learn::network::blend::Member;
use crate::model::Line;
use crate::run::store::{Folder, Run};
use crate::run::study::{Study, StudyError};
use crate::run::train::{Exit, Mode};
use crate::stored::{self, FileError};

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
        data: &Dataset,
        token: &CancelToken,
    ) -> Result<(), StudyError> {
        if !self.folder.file(Folder::SCENARIO).exists() {
            self.library(search, data)?.save(&self.folder.file(Library::FILE_NAME))?;
            let mut scenario = self.manifest.scenario(0, 0);
            scenario.title = self.manifest.title.clone();
            scenario.network.library = Some(Library::FILE_NAME.into());
            for path in scenario.data.paths_mut() {
                *path = path.strip_prefix(self.folder.path()).unwrap_or(path).into();
            }
            stored::write(&self.folder.file(Folder::SCENARIO), scenario.to_ron())?;
        }
        let end = match Run::open(self.folder.clone(), token)?.into_trainer(Mode::default()).run() {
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
