//! What a trainer and its viewers say to each other: owned, serialisable and safe with NaN.
//!
//! A viewer sends a [`Command`] and receives an [`Event`]; start with those two, below. The main
//! event is a [`Frame`], which is whole in itself. A viewer that has missed any number of them has
//! caught up with the next, so nothing ever queues behind a slow one.
//!
//! The journal's [`Change`] and the history's [`Row`] are here because viewers show them, and a
//! [`Leaderboard`] is to a study what a frame is to a run.

mod change;
mod contender;
mod frame;
mod inside;
mod leaderboard;
mod lesson;
mod options;
mod snapshot;
mod timeline;

use std::ops::RangeInclusive;
use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender};
use serde::{Deserialize, Serialize};

pub use self::change::{Change, JournalEntry, Stop, THRESHOLD};
pub use self::contender::{Contender, RateRace, Trace, Waypoint};
pub use self::frame::{
    AnswerKind, BestEpoch, ChangeMark, Choice, EarlierBest, Ending, Frame, JudgedErrors, Phase,
    RunInfo, Status,
};
pub use self::inside::{
    ErrorSurface, Inside, InsideQuery, NetNames, PlaneKind, RefusedMove, Spot, WeightPath,
    WorkedRow,
};
pub use self::leaderboard::{Basis, EntryResult, Leaderboard, LossCurve, Quartiles};
pub use self::lesson::LessonStep;
pub use self::options::{Edit, OptionValues};
pub use self::snapshot::{
    Grid, Miss, PastSnapshot, SeriesChart, ShownRows, Snapshot, SplitFit, Surface, TargetChart,
    Thumbnails, TimePoint,
};
pub use self::timeline::{Bucket, Curve, Row, Span, Timeline, Track};

// These travel inside events, and viewers may not import the modules that define them.
pub use crate::data::{ColumnReport, DataReport, Note, PerSplit, ShownRole, SplitId};
pub use crate::learn::{Lattice, LossKind, Picture, RowChoice, WeightTable};
pub use crate::math::net::{Activation, UnitPass};
pub use crate::model::{
    Advice, Confusion, Coverage, DetectionCurves, Influence, IntervalRow, Line, OperatingPoint,
    Score, Tone,
};

/// A viewer's channels to a trainer, which are all that it holds of one.
pub struct Link {
    pub commands: Sender<Command>,
    pub events: Receiver<Event>,
}

/// What a viewer asks of a trainer. All but `Detail`, `Recall` and `Inside` are answered by one
/// [`Event::Reply`], once they have taken effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    /// Names and values as typed; `algorithm` is a name too. All take effect, or none.
    Set(Vec<(String, String)>),
    /// As `Set`, and training goes on under them even if it had paused or ended.
    Adopt(Vec<(String, String)>),
    /// Begins a race of rates beside the run, whose standings come as [`Event::RateRace`].
    RaceRates,
    /// Stops the algorithm from adapting a setting, or lets it again.
    Hold {
        setting: String,
        held: bool,
    },
    Pause,
    /// Ends a pause, or goes on after a stop by lifting the rule that fired.
    Resume,
    /// Takes one epoch and pauses.
    Step,
    /// Goes back to epoch 0 under the present settings.
    Restart {
        new_weights: bool,
    },
    /// Goes back to a row of the history and pauses there.
    Rewind {
        step: u64,
    },
    /// Sets one weight, by its place in the network's vector, and pauses.
    Weight {
        index: usize,
        value: f64,
    },
    /// Ends training and saves the run.
    Stop,
    /// The viewer is leaving on purpose, and the run is to stay as it is.
    Detach,
    /// Asks for the present settings as a scenario, which comes as [`Event::Preset`].
    Preset,
    /// Asks for these rows of the history at full resolution, which come as [`Event::Detail`].
    Detail(Vec<RangeInclusive<u64>>),
    /// Asks for the network at a row of the history, or as near as can soon be reached. It comes as
    /// [`Event::PastSnapshot`].
    Recall {
        step: u64,
    },
    /// Asks for a row's pass and the error surface, which come as [`Event::Inside`].
    Inside(InsideQuery),
}

/// What a trainer tells a viewer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Event {
    /// Comes before the first frame.
    RunInfo(Arc<RunInfo>),
    Frame(Arc<Frame>),
    /// In place of frames, for a viewer that prints lines.
    Status(Arc<Status>),
    /// A long step is under way, and this share of its present pass is done.
    Busy(f64),
    Reply(Result<(), Refusal>),
    /// The RON text of a scenario.
    Preset(String),
    Detail(Curve),
    PastSnapshot(PastSnapshot),
    RateRace(RateRace),
    /// Or why this network has no such thing to show.
    Inside(Result<Arc<Inside>, String>),
}

/// Why a command did not wholly succeed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Refusal {
    /// The command makes no sense here, and has changed nothing.
    #[error("{0}")]
    Invalid(String),
    /// It took effect, but the run could not be saved.
    #[error("{0}")]
    Unsaved(String),
}

/// How much a viewer wants to hear. Snapshots are made only while someone wants frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Interest {
    Replies,
    Status,
    Frames,
}

impl Command {
    /// Whether a step under way is better abandoned than waited for.
    pub fn interrupts(&self) -> bool {
        matches!(
            self,
            Self::Pause | Self::Stop | Self::Preset | Self::Restart { .. } | Self::Rewind { .. }
        )
    }

    /// Whether it gets an [`Event::Reply`].
    pub fn is_answered(&self) -> bool {
        !matches!(self, Self::Detail(_) | Self::Recall { .. } | Self::Inside(_))
    }
}
