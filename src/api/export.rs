//! A model in a form that runs without nntop, and the rule that an export or a report replaces
//! only what it wrote itself.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::error::Error;
use super::model::{Model, level};
use crate::data::Note;
use crate::model::export::{Export, ExportError, Extras, Format, is_intact};
use crate::stored;

/// What [`Model::export`] writes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ExportOptions {
    /// `json`, `c`, its header `h`, `python`, `matlab`, `onnx` or `xlsx`. A file's ending can say it instead.
    pub to: Option<String>,
    /// The function's name in C or MATLAB. By default `predict`, or in MATLAB the file's name.
    pub name: Option<String>,
    /// Appends each target's prediction interval at this level, such as 0.9, and `unfamiliar`.
    pub interval: Option<f64>,
    /// Appends `d(TARGET)/d(INPUT)` for each numeric input, in C, Python or MATLAB.
    pub derivatives: bool,
    /// Computes in single precision, in C or ONNX.
    pub float32: bool,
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
            Error::input("name a format with --to: json, c, h, python, matlab, onnx or xlsx")
        })
    }
}

impl Model {
    /// The content of the file that `nntop export` writes.
    pub fn export(&self, options: &ExportOptions) -> Result<Vec<u8>, Error> {
        Ok(self.export_with_notes(None, options)?.content)
    }

    /// Writes that file, and gives its size in bytes.
    pub fn export_to(
        &self,
        file: impl AsRef<Path>,
        options: &ExportOptions,
    ) -> Result<usize, Error> {
        Ok(self.export_with_notes(Some(file.as_ref()), options)?.content.len())
    }

    /// Either of those, with what to know of the export. A C file gets its header beside it.
    pub fn export_with_notes(
        &self,
        file: Option<&Path>,
        options: &ExportOptions,
    ) -> Result<Export, Error> {
        let mut export = self.export_for(file, options)?;
        let Some(file) = file else { return Ok(export) };
        let is_untouched = |path: &Path| std::fs::read(path).is_ok_and(|found| is_intact(&found));
        stored::write(&writable(file, options.force, is_untouched)?, &export.content)?;
        if let Some(header) =
            export.header.as_ref().filter(|_| file.extension() == Some("c".as_ref()))
        {
            let beside = file.with_extension("h");
            // `force` is for the file that was named, and this one was not.
            let note = match writable(&beside, false, is_untouched) {
                Ok(path) => {
                    stored::write(&path, header)?;
                    Note::info(format!("Its header is {}.", beside.display()))
                }
                Err(_) => Note::warning(format!(
                    "{0} is not as nntop wrote it, so it stays and may no longer fit. To replace \
                     it, export again with --out {0} --force.",
                    beside.display()
                )),
            };
            export.notes.insert(0, note);
        }
        Ok(export)
    }

    fn export_for(&self, file: Option<&Path>, options: &ExportOptions) -> Result<Export, Error> {
        let format = options.format(file)?;
        let level = options.interval.map(level).transpose()?;
        let interval = level.map(|level| self.inner.interval_recipe(level));
        let interval = interval.transpose().map_err(Error::input)?;
        let is_named_by_file = format == Format::Matlab && options.name.is_none();
        let file_name = file.and_then(Path::file_stem).and_then(OsStr::to_str);
        let name = if is_named_by_file { file_name } else { options.name.as_deref() };
        let &ExportOptions { derivatives, float32, .. } = options;
        format.export(&self.inner, Extras { name, interval, derivatives, float32 }).map_err(
            |error| match error {
                ExportError::Name { .. } if is_named_by_file => Error::input(format!(
                    "{error}. MATLAB calls it by its file's name, so change --out"
                )),
                _ => error.into(),
            },
        )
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
