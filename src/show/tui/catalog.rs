//! What the dashboard may ask of the world beyond its trainer.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crossbeam_channel::Receiver;

use crate::cancel::CancelToken;
use crate::model::explore::Explorer;
use crate::run::protocol::{Choice, Contender, Edit, Leaderboard, Link};

/// Something to open or to do. A run or a study is named by its folder.
#[derive(Clone, Debug, PartialEq)]
pub enum Request {
    /// Trains a preset, a scenario's file or a table, with these options.
    Train {
        source: PathBuf,
        options: Vec<Edit>,
    },
    /// Races a preset that is a study.
    Race(PathBuf),
    /// A table, whose columns are wanted.
    Table(PathBuf),
    /// Shows a run.
    Run(PathBuf),
    /// A new run of this one's scenario, read again from its file.
    Again(PathBuf),
    /// A new try beside this run: `scenario` has its settings as they are now, and `inputs` are
    /// the columns that it came to use.
    Try {
        run: PathBuf,
        scenario: String,
        inputs: Vec<String>,
        edits: Vec<Edit>,
    },
    /// Makes a try into a run of its own.
    Keep(PathBuf),
    Export {
        run: PathBuf,
        format: String,
    },
    Report(PathBuf),
    /// A model's file or its run, to be asked what if.
    Model(PathBuf),
    Predict {
        run: PathBuf,
        file: PathBuf,
    },
    /// A study that varies a run's scenario, as `--vary` says it.
    Compare {
        run: PathBuf,
        vary: String,
    },
    Auto(PathBuf),
    Study(PathBuf),
    /// A run of one entry's best start.
    Entry {
        study: PathBuf,
        number: usize,
    },
    /// Takes up a study's work.
    Continue(PathBuf),
    Stop(PathBuf),
    Remove(Vec<PathBuf>),
}

/// What came of a [`Request`].
pub enum Opened {
    Run(OpenRun),
    Study(OpenStudy),
    Model(Arc<Explorer>),
    /// A table's columns, and the index of the likeliest target.
    Columns {
        file: PathBuf,
        columns: Vec<Choice>,
        guess: usize,
    },
    /// What was done, in a sentence.
    Done(String),
}

/// A run whose trainer can be heard.
pub struct OpenRun {
    pub folder: PathBuf,
    pub link: Link,
    pub on_quit: OnQuit,
}

/// What quitting does to a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnQuit {
    /// This dashboard began it.
    Stop,
    /// Its trainer was at work before, and stays as it is.
    Detach,
    /// Its trainer was started only to show it, and leaves unless it is training.
    Release,
}

/// A study, and how it stands.
pub struct OpenStudy {
    pub folder: PathBuf,
    pub board: Leaderboard,
    /// Each later board that differs from the one before.
    pub boards: Receiver<Leaderboard>,
}

/// The parts of the top, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Running,
    Recent,
    Files,
    /// The presets that teach, in their order.
    Course,
    Presets,
}

/// A line of the top.
#[derive(Clone, Debug, PartialEq)]
pub struct Listing {
    pub section: Section,
    pub choice: Choice,
    pub request: Request,
    /// Of a run or a study.
    pub details: Option<Details>,
}

/// How a run or a study stands, in the words of the top's columns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Details {
    pub folder: PathBuf,
    pub state: String,
    pub method: String,
    pub progress: String,
    pub contender: Contender,
    pub score: String,
    /// The time left, or else its age.
    pub time: String,
}

/// A run, the edits of it, and the branches of each.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tries {
    /// The first run's name.
    pub name: String,
    /// By their numbers, from 1. A try is here once for each of its branches.
    pub all: Vec<Try>,
}

/// A branch of one of a run's tries.
#[derive(Clone, Debug, PartialEq)]
pub struct Try {
    pub number: usize,
    pub folder: PathBuf,
    pub is_training: bool,
    pub contender: Contender,
}

/// The files and processes outside the dashboard. Every error is a whole message for the user, and
/// any of these may be slow.
pub trait Catalog: Send + Sync {
    /// The lines of the top.
    fn listings(&self) -> Vec<Listing>;

    /// The tables in this folder.
    fn tables(&self) -> Vec<PathBuf>;

    /// The tries that this run is one of.
    fn tries(&self, run: &Path) -> Tries;

    /// Does what was picked, and tells its progress through `token`.
    fn open(&self, request: &Request, token: &CancelToken) -> Result<Opened, String>;

    /// Writes a run's settings as a new scenario file, and gives its path.
    fn save(&self, run: &Path, name: &str, scenario: &str) -> Result<PathBuf, String>;
}

impl Section {
    pub fn title(self) -> &'static str {
        match self {
            Self::Running => "Running",
            Self::Recent => "Recent",
            Self::Files => "Files",
            Self::Course => "A short course",
            Self::Presets => "More presets",
        }
    }
}

impl Tries {
    /// Whether there is more than one try, and not only branches of one.
    pub fn are_several(&self) -> bool {
        self.all.iter().any(|one| one.number != self.all[0].number)
    }
}
