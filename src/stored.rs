//! How nntop reads and writes its own files: one RON dialect, format versions, and whole-file
//! writes that a crash cannot leave half done.
//!
//! A model's file holds types of its own, in `data/codec/stored.rs` and `model/file.rs`. A checkpoint
//! is derived from the working types, from `Progress` down, so their fields are its format, and the
//! stored samples fail if one changes. To change a format, raise the file's `VERSION`, migrate the
//! older ones where it is read, and add samples beside those in `tests/fixtures`. Existing samples
//! are never remade.

use std::fs::Permissions;
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use ron::extensions::Extensions;
use ron::ser::PrettyConfig;
use ron::value::RawValue;
use serde::de::DeserializeOwned;
use serde::ser::Error as _;
use serde::{Deserialize, Serialize, Serializer};

use crate::text::{clip, suggest};

/// Far above the checkpoint of the largest net that can be trained.
const MOST_BYTES: u64 = 2 << 30;
/// Opens the first line of a sealed file, and is followed by a hash of the other lines.
const SEAL: &str = "// checksum ";

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("{origin}, line {line}, column {column}: {problem}")]
    Syntax { origin: String, line: usize, column: usize, problem: String },
    #[error(
        "{origin} has format {found}, and this nntop reads up to {known}: install a newer nntop"
    )]
    Newer { origin: String, found: u32, known: u32 },
    #[error("{origin}: {problem}")]
    Invalid { origin: String, problem: String },
}

impl FileError {
    pub fn reading(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Read { path: path.into(), cause }
    }

    pub fn writing(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Write { path: path.into(), cause }
    }

    pub fn invalid(path: &Path, problem: impl ToString) -> Self {
        Self::Invalid { origin: path.display().to_string(), problem: problem.to_string() }
    }
}

/// RON with no `Some(…)` and no doubled brackets, and no header line to ask for that.
pub fn dialect() -> ron::Options {
    let extensions = Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES;
    ron::Options::default().with_default_extension(extensions)
}

/// Writes a line per field down to `depth`, and anything deeper on one line.
pub fn to_ron(value: &impl Serialize, depth: usize) -> String {
    let style = PrettyConfig::new().depth_limit(depth).compact_arrays(depth > 1);
    dialect().to_string_pretty(value, style).expect("nntop's types all fit RON") + "\n"
}

/// For `serialize_with`: gives a large field of a scenario's part more lines than its depth would.
pub fn spread_out<S: Serializer>(value: &impl Serialize, out: S) -> Result<S::Ok, S::Error> {
    let style = PrettyConfig::new().depth_limit(3);
    let text = dialect().to_string_pretty(value, style).map_err(S::Error::custom)?;
    let indented = text.replace('\n', "\n        ");
    RawValue::from_ron(&indented).map_err(S::Error::custom)?.serialize(out)
}

pub fn from_ron<T: DeserializeOwned>(text: &str, origin: &str) -> Result<T, FileError> {
    dialect().from_str(text).map_err(|error| FileError::Syntax {
        origin: origin.into(),
        line: error.span.end.line,
        column: error.span.end.col,
        problem: explain(&error.code),
    })
}

/// RON's message, with the nearest name where one was unknown.
pub fn explain(error: &ron::Error) -> String {
    match error {
        ron::Error::NoSuchStructField { expected, found, .. } => {
            format!("unknown field `{}`; {}", clip(found, 40), suggest(found, *expected))
        }
        ron::Error::NoSuchEnumVariant { expected, found, .. } => {
            format!("unknown name `{}`; {}", clip(found, 40), suggest(found, *expected))
        }
        other => other.to_string(),
    }
}

pub fn read_text(path: &Path) -> Result<String, FileError> {
    let found = path.metadata().map_err(FileError::reading(path))?;
    if !found.is_file() || found.len() > MOST_BYTES {
        return Err(FileError::invalid(path, "name an ordinary file, of at most 2 GB"));
    }
    let bytes = std::fs::read(path).map_err(FileError::reading(path))?;
    match encoding_rs::UTF_8.decode(&bytes) {
        // RON would take a file with bare CRs for one line, and a comment for all of it.
        (text, _, false) => Ok(text.replace("\r\n", "\n").replace('\r', "\n")),
        _ => Err(FileError::invalid(path, "this is not UTF-8 text; save it as UTF-8")),
    }
}

pub fn read_ron<T: DeserializeOwned>(path: &Path) -> Result<T, FileError> {
    from_ron(&read_text(path)?, &path.display().to_string())
}

/// Reads a file that has a `version` field, and tells a newer format from a damaged file.
pub fn read_versioned<T: DeserializeOwned>(
    path: &Path,
    known: u32,
    version_of: impl FnOnce(&T) -> u32,
) -> Result<T, FileError> {
    parse_versioned(&read_text(path)?, path, known, version_of)
}

/// Puts a checksum above RON whose parts depend on one another in too many ways to check.
pub fn sealed(text: &str) -> String {
    format!("{}\n{text}", seal(text.lines()))
}

fn seal<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let mut hash = xxhash_rust::xxh3::Xxh3::new();
    lines.for_each(|line| hash.update(line.as_bytes()));
    format!("{SEAL}{:016x}", hash.digest())
}

/// As [`read_versioned`], for a file that was [`sealed`].
pub fn read_sealed<T: DeserializeOwned>(
    path: &Path,
    known: u32,
    version_of: impl FnOnce(&T) -> u32,
) -> Result<T, FileError> {
    let text = read_text(path)?;
    let value = parse_versioned(&text, path, known, version_of)?;
    let mut lines = text.lines();
    if lines.next() == Some(&seal(text.lines().skip(1))) {
        return Ok(value);
    }
    Err(FileError::invalid(
        path,
        "it has been edited or damaged; train the run's scenario.ron anew",
    ))
}

/// As [`read_versioned`], from the file's text.
pub fn parse_versioned<T: DeserializeOwned>(
    text: &str,
    path: &Path,
    known: u32,
    version_of: impl FnOnce(&T) -> u32,
) -> Result<T, FileError> {
    #[derive(Deserialize)]
    struct Head {
        version: u32,
    }
    let origin = path.display().to_string();
    let value = from_ron(text, &origin);
    let found = match &value {
        Ok(value) => version_of(value),
        Err(_) => from_ron(text, &origin).map_or(known, |head: Head| head.version),
    };
    if found > known { Err(FileError::Newer { origin, found, known }) } else { value }
}

/// Writes beside `path`, syncs and renames, so that the file is whole at every moment. A file that
/// is replaced keeps its permissions.
pub fn write_with(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    write_with_mode(path, 0o666, fill)
}

/// The same, for a new file that only its owner may read.
pub fn write_private(path: &Path, content: &[u8]) -> Result<(), FileError> {
    write_with_mode(path, 0o600, |out| out.write_all(content))
}

fn write_with_mode(
    path: &Path,
    mode: u32,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result<(), FileError> {
    let write = || {
        let folder = path.parent().unwrap_or(Path::new("."));
        let mut draft = tempfile::Builder::new();
        let draft = draft.prefix(DRAFT_PREFIX).permissions(Permissions::from_mode(mode));
        let draft = draft.tempfile_in(folder)?;
        // Before anything is written, so that a private file is never open to others.
        if let Ok(earlier) = path.metadata() {
            // Some file systems have no permissions to set.
            draft.as_file().set_permissions(earlier.permissions()).ok();
        }
        let mut writer = BufWriter::new(draft.as_file());
        fill(&mut writer)?;
        writer.into_inner()?.sync_data()?;
        draft.persist(path)?;
        Ok(())
    };
    write().map_err(FileError::writing(path))
}

/// Begins the name of a file that is still being written.
pub const DRAFT_PREFIX: &str = ".draft-";

pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<(), FileError> {
    write_with(path, |out| out.write_all(content.as_ref()))
}

/// Writes a version, a checksum, and the value in postcard's encoding.
pub fn write_binary(path: &Path, version: u32, value: &impl Serialize) -> Result<(), FileError> {
    let body = postcard::to_stdvec(value).map_err(|error| FileError::invalid(path, error))?;
    write_with(path, |out| {
        out.write_all(&version.to_le_bytes())?;
        out.write_all(&xxhash_rust::xxh3::xxh3_64(&body).to_le_bytes())?;
        out.write_all(&body)
    })
}

/// Reads the version and the value that [`write_binary`] wrote.
pub fn read_binary<T: DeserializeOwned>(path: &Path, known: u32) -> Result<(u32, T), FileError> {
    let damaged = || FileError::invalid(path, "the file is damaged; train again in a new folder");
    if !path.metadata().map_err(FileError::reading(path))?.is_file() {
        return Err(damaged());
    }
    let bytes = std::fs::read(path).map_err(FileError::reading(path))?;
    let (version, rest) = bytes.split_first_chunk().ok_or_else(damaged)?;
    let (checksum, body) = rest.split_first_chunk().ok_or_else(damaged)?;
    if u64::from_le_bytes(*checksum) != xxhash_rust::xxh3::xxh3_64(body) {
        return Err(damaged());
    }
    match u32::from_le_bytes(*version) {
        found if found > known => {
            Err(FileError::Newer { origin: path.display().to_string(), found, known })
        }
        found => Ok((found, postcard::from_bytes(body).map_err(|_| damaged())?)),
    }
}
