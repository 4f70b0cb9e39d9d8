//! Data that is in no file, of which a run keeps a copy.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::cancel::CancelToken;
use crate::data::{DataError, ReadOptions, Table};

/// The copy's name in the folder of a run or a study. It has every column, so only the owner may
/// read it.
pub const HELD_DATA: &str = "input.dat";

/// What a pipe sent, or a program handed over.
#[derive(Serialize, Deserialize)]
pub struct HeldData {
    /// What messages call it.
    pub name: String,
    pub bytes: Vec<u8>,
}

impl HeldData {
    pub fn table(&self, options: &ReadOptions, token: &CancelToken) -> Result<Table, DataError> {
        Table::from_bytes(&self.name, &self.bytes, options, token)
    }
}

impl fmt::Debug for HeldData {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ({} bytes)", self.name, self.bytes.len())
    }
}
