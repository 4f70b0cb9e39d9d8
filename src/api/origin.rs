//! What a name for something to train stands for: a preset, a scenario, a run, a file or a pipe.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::error::{Error, ErrorKind};
use super::presets;
use crate::cancel::CancelToken;
use crate::data::{self, DataSpec, Dataset, Source, Stream, Table};
use crate::run::scenario::Scenario;
use crate::run::store::{Folder, HeldData};
use crate::run::study::{Method, Outline, Study};
use crate::stored::FileError;
use crate::text::suggest;

/// A scenario as its source has it, before any options.
#[derive(Clone, Debug)]
pub struct Origin {
    /// What a run of it is called.
    pub name: String,
    pub scenario: Scenario,
    /// Some if the source describes a study.
    pub method: Option<Method>,
    pub held: Option<Arc<HeldData>>,
}

impl Origin {
    pub fn new(name: &str, scenario: Scenario) -> Self {
        Self { name: name.into(), scenario, method: None, held: None }
    }

    /// Of data that is in no file.
    pub fn holding(name: &str, held: Arc<HeldData>) -> Self {
        let source = Source::File(name.into());
        Self { held: Some(held), ..Self::new(name, Scenario::new(DataSpec::new(source))) }
    }

    pub fn piped(held: Arc<HeldData>) -> Self {
        Self::holding("stdin", held)
    }

    pub fn of(source: &Path) -> Result<Self, Error> {
        let name = &*source.file_stem().unwrap_or_default().to_string_lossy();
        if let Some(held) = read_pipe(source)? {
            return Ok(Self::piped(Arc::new(held)));
        }
        // A run's folder may have a preset's name; `./NAME` then means the folder.
        if let Some(preset) = presets::find(&source.to_string_lossy()).filter(|_| !source.is_file())
        {
            let (scenario, method) = preset.outline();
            let method = Some(method).filter(|_| preset.is_study);
            return Ok(Self { method, ..Self::new(name, scenario) });
        }
        let run_of_scenario = source.parent().filter(|_| source.ends_with(Folder::SCENARIO));
        if let Some(run) = Folder::at(source).or_else(|| Folder::at(run_of_scenario?)) {
            let mut scenario = Scenario::load(&run.file(Folder::SCENARIO))?;
            scenario.paths_mut().for_each(|path| run.follow_move(path));
            return Ok(Self::new(&run.stem(), scenario));
        }
        if Study::open(source)?.is_some() {
            return Err(is_a_study(source));
        }
        if is_scenario(source) && Outline::is_at(source) {
            let (scenario, method) = Outline::load(source)?;
            return Ok(Self { method: Some(method), ..Self::new(name, scenario) });
        }
        if is_scenario(source) {
            return Ok(Self::new(name, Scenario::load(source)?));
        }
        if !source.exists() && source.extension().is_none() && source.components().count() <= 1 {
            let way_out = suggest(name, presets::all().map(|preset| preset.name));
            let message = format!("there is no file or preset `{name}`; {way_out}");
            return Err(Error::new(ErrorKind::Unreadable, message));
        }
        Ok(Self::new(name, Scenario::new(DataSpec::new(Source::File(source.into())))))
    }

    /// Of the table that several files make. Its runs are named after the first.
    pub fn of_files(paths: Vec<PathBuf>) -> Result<Self, Error> {
        if let Some(other) = paths.iter().find(|path| is_scenario(path) || !path.exists()) {
            return Err(Error::new(
                ErrorKind::Unreadable,
                format!(
                    "there is no data file {}; several names must all be of such files, and a list in an option takes commas",
                    other.display()
                ),
            ));
        }
        let first = paths.first().and_then(|path| path.file_stem()).unwrap_or_default();
        let name = first.to_string_lossy().into_owned();
        Ok(Self::new(&name, Scenario::new(DataSpec::new(Source::Files(paths)))))
    }

    /// The data of `scenario`, which is this one's with any options applied.
    pub fn dataset(&self, scenario: &Scenario, token: &CancelToken) -> Result<Dataset, Error> {
        Ok(scenario.dataset(Some(self.table(scenario, token)?), token)?)
    }

    /// Its main table.
    pub fn table(&self, scenario: &Scenario, token: &CancelToken) -> Result<Arc<Table>, Error> {
        scenario.data_spec()?.check()?;
        let options = scenario.data.reading();
        Ok(Arc::new(match &self.held {
            Some(held) => held.table(&options, token)?,
            None => Table::read(&scenario.data.source, &options, token)?,
        }))
    }

    pub fn held_bytes(&self) -> Option<&[u8]> {
        self.held.as_ref().map(|held| &held.bytes[..])
    }
}

/// The refusal of a study where one run is wanted.
pub fn is_a_study(source: &Path) -> Error {
    let source = source.display();
    Error::input(format!("{source} is a study of many runs; use `nntop compare {source}`"))
}

pub fn is_scenario(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("ron"))
}

/// Opens `-`, or a pipe such as a shell's `<(…)` makes. None for anything else.
pub fn open_pipe(path: &Path) -> Result<Option<Stream>, Error> {
    let name = "standard input".into();
    if path == Path::new("-") || path == Path::new("/dev/stdin") {
        return Ok(Some(Stream { name, reader: Box::new(std::io::stdin()), is_live: true }));
    }
    if !path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()) {
        return Ok(None);
    }
    let pipe = File::open(path).map_err(FileError::reading(path))?;
    Ok(Some(Stream { name, reader: Box::new(pipe), is_live: true }))
}

/// All that such a pipe sends.
pub fn read_pipe(path: &Path) -> Result<Option<HeldData>, Error> {
    let Some(Stream { name, reader, .. }) = open_pipe(path)? else { return Ok(None) };
    let bytes = data::drain(&name, reader, &CancelToken::default())?;
    Ok(Some(HeldData { name, bytes }))
}
