//! A model in a form that runs without nntop, and the rule that an export or a report replaces
//! only what it wrote itself.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::error::Error;
use super::model::{Model, level};
use crate::data::Note;
use crate::learn::Network;
use crate::model::export::{ExportError, Format, is_intact};
use crate::stored;

/// What [`Model::export`] writes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExportOptions {
    /// `json`, `c`, `python`, `matlab`, `onnx` or `xlsx`. A file's ending can say it instead.
    pub to: Option<String>,
    /// The function's name in C or MATLAB. By default `predict`, or in MATLAB the file's name.
    pub name: Option<String>,
    /// Appends each target's prediction interval at this level, such as 0.9, and `unfamiliar`.
    pub interval: Option<f64>,
    /// Replaces a file that is not an earlier export, or has been changed since.
    pub force: bool,
}

impl ExportOptions {
    pub(crate) fn format(&self, file: Option<&Path>) -> Result<Format, Error> {
        if let Some(name) = &self.to {
            return Ok(name.parse()?);
        }
        let ending = file.and_then(Path::extension).and_then(OsStr::to_str);
        ending.and_then(|ending| ending.parse().ok()).ok_or_else(|| {
            Error::input("name a format with --to: json, c, python, matlab, onnx or xlsx")
        })
    }
}

impl Model {
    /// The content of the file that `nntop export` writes.
    pub fn export(&self, options: &ExportOptions) -> Result<Vec<u8>, Error> {
        self.export_for(None, options)
    }

    /// Writes that file, and gives its size in bytes.
    pub fn export_to(
        &self,
        file: impl AsRef<Path>,
        options: &ExportOptions,
    ) -> Result<usize, Error> {
        let file = file.as_ref();
        let content = self.export_for(Some(file), options)?;
        let is_untouched = |path: &Path| std::fs::read(path).is_ok_and(|found| is_intact(&found));
        stored::write(&writable(file, options.force, is_untouched)?, &content)?;
        Ok(content.len())
    }

    /// What to know before an export is passed on: that training rows can be read from it.
    pub fn export_notes(&self) -> Vec<Note> {
        let network = &self.inner.network;
        let way_out = match network {
            Network::Blend(_) => "A blend from this release's `nntop auto` holds none.",
            _ => "A net of another kind holds none.",
        };
        let text = format!(
            "This export holds rows of the training data, as the centres of its radial units. \
             {way_out}"
        );
        Vec::from_iter(network.holds_rows().then(|| Note::warning(text)))
    }

    fn export_for(&self, file: Option<&Path>, options: &ExportOptions) -> Result<Vec<u8>, Error> {
        let format = options.format(file)?;
        let level = options.interval.map(level).transpose()?;
        let interval = level.map(|level| self.inner.interval_recipe(level));
        let interval = interval.transpose().map_err(Error::input)?;
        let is_named_by_file = format == Format::Matlab && options.name.is_none();
        let file_name = file.and_then(Path::file_stem).and_then(OsStr::to_str);
        let name = if is_named_by_file { file_name } else { options.name.as_deref() };
        format.export(&self.inner, name, interval).map_err(|error| match error {
            ExportError::Name { .. } if is_named_by_file => Error::input(format!(
                "{error}. MATLAB calls it by its file's name, so change --out"
            )),
            _ => error.into(),
        })
    }
}

/// Where to write `path`, links followed, unless that would destroy something of the user's.
pub fn writable(
    path: &Path,
    force: bool,
    is_ours: impl FnOnce(&Path) -> bool,
) -> Result<PathBuf, Error> {
    let Ok(found) = path.metadata() else { return Ok(path.into()) };
    let shown = path.display();
    if !found.is_file() {
        return Err(Error::input(format!("{shown} is not a file; give --out another name")));
    }
    if !(force || found.len() == 0 || is_ours(path)) {
        return Err(Error::input(format!(
            "{shown} exists, and this command did not write it as it now is; give --out another \
             name, or replace it with --force"
        )));
    }
    Ok(path.canonicalize()?)
}
