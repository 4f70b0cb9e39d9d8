//! Files of more numbers than text could hold cheaply.

use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::stored::{FileError, write_with};

/// Writes a version, a checksum, and the value in postcard's encoding.
pub fn write(path: &Path, version: u32, value: &impl Serialize) -> Result<(), FileError> {
    let body = postcard::to_stdvec(value).map_err(|error| FileError::invalid(path, error))?;
    write_with(path, |out| {
        out.write_all(&version.to_le_bytes())?;
        out.write_all(&xxhash_rust::xxh3::xxh3_64(&body).to_le_bytes())?;
        out.write_all(&body)
    })
}

/// Reads what [`write`] wrote.
pub fn read<T: DeserializeOwned>(path: &Path, known: u32) -> Result<T, FileError> {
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
        _ => postcard::from_bytes(body).map_err(|_| damaged()),
    }
}
