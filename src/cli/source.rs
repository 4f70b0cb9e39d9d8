//! What a SOURCE or DATA argument names: a preset, a scenario, a file or a pipe.

use std::io::Read;
use std::path::{Path, PathBuf};

use super::failure::{Failure, Outcome};
use super::presets;
use crate::cancel::CancelToken;
use crate::data::{self, DataSpec, Dataset, ReadOptions, Source, Table};
use crate::run::Folder;
use crate::scenario::Scenario;
use crate::stored::FileError;
use crate::study::{Method, Outline, StudyFolder};
use crate::text::suggest;

pub struct Origin {
    /// What a run of it is called.
    pub name: String,
    pub scenario: Scenario,
    /// Data that cannot be read a second time.
    pub piped: Option<Vec<u8>>,
}

impl Origin {
    pub fn of(source: &Path) -> Outcome<Self> {
        let name = source.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let of_data = || Scenario::new(DataSpec::new(Source::File(source.into())));
        if let Some(bytes) = piped(source)? {
            return Ok(Self { name: "stdin".into(), scenario: of_data(), piped: Some(bytes) });
        }
        // A run's folder may have a preset's name; `./NAME` then means the folder.
        if let Some(preset) = presets::find(&source.to_string_lossy()).filter(|_| !source.is_file())
        {
            return Ok(Self { name, scenario: preset.scenario(), piped: None });
        }
        if let Some(run) = Folder::at(source)
            .or_else(|| Folder::at(source.parent()?).filter(|_| source.ends_with(Folder::SCENARIO)))
        {
            let mut scenario = Scenario::load(&run.file(Folder::SCENARIO))?;
            scenario.paths_mut().for_each(|path| run.follow_move(path));
            return Ok(Self { name: run.stem(), scenario, piped: None });
        }
        let is_study_preset = presets::find_study(&source.to_string_lossy()).is_some();
        if (is_study_preset && !source.is_file())
            || (is_scenario(source) && Outline::is_at(source))
            || StudyFolder::open(source)?.is_some()
        {
            let source = source.display();
            let message = format!("{source} is a study of many runs; use `nntop compare {source}`");
            return Err(Failure::usage(message));
        }
        if !source.exists() && source.extension().is_none() && source.components().count() <= 1 {
            let way_out = suggest(&name, presets::names());
            return Err(Failure::usage(format!("there is no file or preset `{name}`; {way_out}")));
        }
        let scenario = if is_scenario(source) { Scenario::load(source)? } else { of_data() };
        Ok(Self { name, scenario, piped: None })
    }

    pub fn dataset(&self, token: &CancelToken) -> Outcome<Dataset> {
        let read =
            |bytes: &Vec<u8>| Table::from_bytes(STDIN, bytes, &self.scenario.data.read, token);
        Ok(self
            .scenario
            .dataset(self.piped.as_ref().map(read).transpose()?.map(Into::into), token)?)
    }
}

/// A source with the study that it describes, if it describes one.
pub fn outline(source: &Path) -> Outcome<(Origin, Method)> {
    let name = source.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let (scenario, method) = match presets::find_study(&source.to_string_lossy()) {
        Some(preset) if !source.is_file() => preset.outline(),
        _ if is_scenario(source) && Outline::is_at(source) => Outline::load(source)?,
        _ => return Ok((Origin::of(source)?, Method::default())),
    };
    Ok((Origin { name, scenario, piped: None }, method))
}

const STDIN: &str = "standard input";

pub fn is_scenario(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("ron"))
}

pub fn table(path: &Path, options: &ReadOptions, token: &CancelToken) -> Outcome<Table> {
    Ok(match piped(path)? {
        Some(bytes) => Table::from_bytes(STDIN, &bytes, options, token)?,
        None => Table::read(&Source::File(path.into()), options, token)?,
    })
}

/// The content of `-`, or of a pipe such as a shell's `<(…)` makes.
fn piped(path: &Path) -> Outcome<Option<Vec<u8>>> {
    let path = &if path == Path::new("-") { PathBuf::from("/dev/stdin") } else { path.into() };
    let is_stream = path.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir());
    let stream: Box<dyn Read> = match path.starts_with("/dev/stdin") {
        true => Box::new(std::io::stdin()),
        false if is_stream => {
            Box::new(std::fs::File::open(path).map_err(FileError::reading(path))?)
        }
        false => return Ok(None),
    };
    Ok(Some(data::drain(STDIN, stream, &CancelToken::default())?))
}
