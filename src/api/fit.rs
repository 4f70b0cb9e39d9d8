//! What came of training, and of a comparison.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

use super::error::Error;
use super::model::Model;
use crate::cancel::CancelToken;
use crate::data::{Note, PerSplit};
use crate::model::Line;
use crate::run::protocol::{Leaderboard, Row, Stop};
use crate::run::store::{Folder, Review};
use crate::run::study::{self, Study};
use crate::run::train::{Conclusion, Session};

/// How training stands after an epoch. Losses are in the targets' own units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Epoch {
    /// Counts from 1.
    pub number: u64,
    /// The loss on the training rows.
    pub train: f64,
    /// The loss on the validation rows, if there are any.
    pub validation: Option<f64>,
}

impl Epoch {
    pub(super) fn of(row: &Row) -> Self {
        let PerSplit { train, validation, .. } = row.losses;
        Self { number: row.epoch, train: train.unwrap_or(f64::NAN), validation }
    }
}

/// The result of training: the best model, and how good it is.
#[derive(Clone, Debug)]
pub struct Fit {
    model: Model,
    verdict: String,
    summary: Value,
    notes: Vec<Note>,
    has_diverged: bool,
    pub(super) history: Vec<Epoch>,
    /// Of a fit that has no folder.
    pub(super) unsaved: Option<Arc<UnsavedRun>>,
}

/// What a report would read from a run's folder, the data included.
pub(super) struct UnsavedRun {
    pub review: Review,
    /// Of a search.
    pub recipes: Option<Leaderboard>,
}

impl fmt::Debug for UnsavedRun {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("UnsavedRun").finish_non_exhaustive()
    }
}

impl Fit {
    /// The best weights of the run, even of one that diverged.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Why training stopped, and the error on unseen rows beside that of simpler models.
    pub fn verdict(&self) -> &str {
        &self.verdict
    }

    /// What `nntop train --json` prints, such as `["metrics"]["test"]["rmse"]` and `["stop"]`.
    pub fn summary(&self) -> &Value {
        &self.summary
    }

    /// What was made of the data, and what may mislead.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Whether the loss blew up, as it does under too high a learning rate.
    pub fn has_diverged(&self) -> bool {
        self.has_diverged
    }

    /// The loss curve: each epoch that led to the end. A search has none.
    pub fn history(&self) -> &[Epoch] {
        &self.history
    }

    pub(super) fn of(session: &Session, end: &Conclusion, folder: Option<&Folder>) -> Self {
        let run = folder.map(Folder::to_string).unwrap_or_default();
        Self {
            model: Model::new(end.saved_model(session).clone(), folder.cloned()),
            verdict: paragraph([&end.reason].into_iter().chain(&end.verdict)),
            summary: serde_json::json!(end.summary(&run, session)),
            notes: session.plan().notes.clone(),
            has_diverged: end.stop == Stop::Diverged,
            history: Vec::new(),
            unsaved: None,
        }
    }

    /// Of a search that has ended in a run.
    pub(super) fn of_blend(study: &Study, notes: Vec<Note>) -> Result<Self, Error> {
        let model = Model::load(study.folder.path())?;
        Ok(Self {
            verdict: paragraph(&study.blend_ending()?),
            summary: study.folder.summary()?,
            model,
            notes,
            has_diverged: false,
            history: Vec::new(),
            unsaved: None,
        })
    }

    /// For when its folder is about to be removed.
    pub(super) fn without_folder(mut self) -> Result<Self, Error> {
        if let Some(folder) = self.model.run.take() {
            let review = Review::of(&folder, &CancelToken::default())?;
            let study = Study::open(folder.path())?;
            let recipes = study.map(|study| study.reader().leaderboard()).transpose()?;
            self.unsaved = Some(Arc::new(UnsavedRun { review, recipes }));
        }
        self.summary["run"] = "".into();
        Ok(self)
    }
}

/// The result of a comparison: its entries, ranked.
#[derive(Clone, Debug)]
pub struct Standings {
    verdict: String,
    summary: Value,
    notes: Vec<Note>,
}

impl Standings {
    /// Which entry leads, and whether its lead is more than noise.
    pub fn verdict(&self) -> &str {
        &self.verdict
    }

    /// What `nntop compare --json` prints, such as `["entries"]`, the best first.
    pub fn summary(&self) -> &Value {
        &self.summary
    }

    /// What was made of the data, and what may mislead.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    pub(super) fn of(study: &Study, notes: Vec<Note>) -> Result<Self, Error> {
        let board = study.reader().leaderboard()?;
        let summary = study::summary(&study.folder, &board);
        Ok(Self { verdict: paragraph(&board.verdict), summary, notes })
    }

    /// For when its folder is about to be removed.
    pub(super) fn without_folder(mut self) -> Self {
        self.summary["study"] = "".into();
        self
    }
}

/// A line for each.
pub(super) fn paragraph<'a>(lines: impl IntoIterator<Item = &'a Line>) -> String {
    Vec::from_iter(lines.into_iter().map(|line| line.text.as_str())).join("\n")
}
