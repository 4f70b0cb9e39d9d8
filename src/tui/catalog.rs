//! What the dashboard may ask of the world beyond its trainer.

use std::path::{Path, PathBuf};

use crate::cancel::CancelToken;
use crate::protocol::{Choice, Link};

/// Something to open.
#[derive(Clone, Debug, PartialEq)]
pub enum Pick {
    Preset(String),
    Scenario(PathBuf),
    /// A table; without a target, the user is asked for one first.
    Data {
        file: PathBuf,
        target: Option<String>,
    },
    Run(PathBuf),
    /// A new run of the present scenario, read again from its file.
    Again,
    /// The run on show, whose trainer has left.
    Same,
}

#[derive(Clone, Debug)]
pub struct Listing {
    pub group: &'static str,
    pub choice: Choice,
    pub pick: Pick,
}

/// Every error is a whole message for the user.
pub trait Catalog: Send + Sync {
    /// Whether the first run on show was only attached to, and not begun by this dashboard.
    fn is_attached(&self) -> bool {
        false
    }

    /// Presets, the files here and recent runs.
    fn listings(&self) -> Vec<Listing>;

    /// A table's columns, and the index of the likeliest target.
    fn columns(&self, file: &Path, token: &CancelToken) -> Result<(Vec<Choice>, usize), String>;

    fn open(&self, pick: &Pick, token: &CancelToken) -> Result<Link, String>;

    /// Writes a new scenario file, and gives its path.
    fn save(&self, name: &str, scenario: &str) -> Result<PathBuf, String>;
}
