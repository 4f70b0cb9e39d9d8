//! A trained model: opening it, keeping it, and what it says of itself.

use std::path::Path;

use serde_json::Value;

use super::error::Error;
use super::lookup::Lookup;
use super::origin::is_scenario;
use crate::data::Note;
use crate::model::{self, Level};
use crate::run::store::{Folder, RunState, StatusFile};
use crate::run::study::Study;
use crate::stored::FileError;

/// A network with its scaling, categories and fills: it takes and gives values in their own units.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) inner: model::Model,
    pub(super) run: Option<Folder>,
}

/// Where a model is kept does not count.
impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        self.inner == other.inner
    }
}

impl Model {
    pub(super) fn new(inner: model::Model, run: Option<Folder>) -> Self {
        Self { inner, run }
    }

    /// Opens a model file, or the model of a run, by the run's folder or name.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let mut path = Lookup::of(path.as_ref()).path();
        refuse_study(&path)?;
        if !path.exists() && path.components().count() == 1 && path.extension().is_none() {
            path = Lookup::of(&path).run()?.path().into();
        }
        let inner = model::Model::load(&path).map_err(|error| match error {
            FileError::Syntax { .. } | FileError::Invalid { .. }
                if path.is_file() && !is_scenario(&path) =>
            {
                let way_out = "name a run or its model.ron first, and then any data";
                Error::input(format!("{} is not a model; {way_out}", path.display()))
            }
            _ => error.into(),
        })?;
        if path.is_file() && path.ends_with(model::FILE_NAME) {
            path.set_file_name(".");
        }
        Ok(Self::new(inner, Folder::at(&path)))
    }

    /// Writes a file that `nntop predict` and `nntop export` take. It replaces a model at `path`,
    /// and no other file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let has_content = path.metadata().is_ok_and(|found| found.len() > 0);
        if has_content && model::Model::load(path).is_err() {
            let shown = path.display();
            return Err(Error::input(format!(
                "{shown} exists, and is no model; give another name"
            )));
        }
        Ok(self.inner.save(path)?)
    }

    /// The content of such a file.
    pub fn to_ron(&self) -> String {
        self.inner.to_ron()
    }

    /// Reads what [`Model::to_ron`] gave, in this release or an earlier one.
    pub fn from_ron(text: &str) -> Result<Self, Error> {
        Ok(Self::new(model::Model::parse(text, Path::new("the model"))?, None))
    }

    /// The columns that it needs.
    pub fn inputs(&self) -> Vec<String> {
        self.inner.codec.input_columns()
    }

    /// The columns that it predicts.
    pub fn targets(&self) -> Vec<String> {
        self.inner.codec.target_names()
    }

    /// The classes; empty unless the target is a class.
    pub fn labels(&self) -> &[String] {
        self.inner.codec.labels().unwrap_or_default()
    }

    /// The index among those of a label in any of its spellings, such as ` YES` for `yes`.
    pub fn label_index(&self, label: &str) -> Option<usize> {
        self.inner.codec.class_of(label)
    }

    /// The folder of the run that it was trained in or loaded from, if there is one.
    pub fn run(&self) -> Option<&Path> {
        self.run.as_ref().map(Folder::path)
    }

    /// That run's summary, as [`Fit::summary`](crate::Fit::summary), if its training has ended.
    pub fn summary(&self) -> Option<Value> {
        self.run.as_ref()?.summary().ok()
    }

    /// What its user must know, whatever it is used for: that its run has not finished training.
    pub fn notes(&self) -> Vec<Note> {
        let Some(run) = &self.run else { return Vec::new() };
        let Ok(status) = StatusFile::read(run) else { return Vec::new() };
        let state = status.state(run);
        if matches!(state, RunState::Finished(_)) {
            return Vec::new();
        }
        let way_out = match state {
            RunState::Training => String::new(),
            _ => format!(" `nntop resume {run}` goes on, and `nntop stop {run}` settles for them."),
        };
        vec![Note::warning(format!(
            "{run} has not finished training (it is {}), so these are only its best weights so \
             far.{way_out}",
            state.word()
        ))]
    }

    /// Of two classes: says which to detect, or from what probability, or both.
    pub fn decide_by(
        &mut self,
        positive: Option<&str>,
        threshold: Option<f64>,
    ) -> Result<(), Error> {
        Ok(self.inner.codec.decide_by(positive, threshold)?)
    }
}

fn refuse_study(path: &Path) -> Result<(), Error> {
    let study = Study::open(path)?.filter(|study| !study.folder.is_run());
    let Some(study) = study else { return Ok(()) };
    let shown = path.display();
    let way_out = if study.is_searching() {
        format!("it has no model until `nntop auto {shown}` has finished it")
    } else {
        format!("`nntop compare {shown} --keep ENTRY` makes a model of an entry")
    };
    Err(Error::input(format!("{shown} is a study; {way_out}")))
}

/// The level of an interval that is to hold this share of the rows.
pub(super) fn level(share: f64) -> Result<Level, Error> {
    let refuse = |way_out| Error::input(format!("--interval cannot be `{share}`: {way_out}"));
    share.to_string().parse().map_err(refuse)
}
