//! What a trainer and its viewers say to each other: owned, serialisable and safe with NaN.
//!
//! A [`Frame`] is whole in itself. A viewer that has missed any number of them has caught up with
//! the next, so nothing ever queues behind a slow one.

mod change;
mod curve;
mod ending;
mod frame;
mod leaderboard;
mod problem;
mod row;
mod series;
mod snapshot;
mod timeline;

use std::ops::RangeInclusive;
use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender};
use serde::{Deserialize, Serialize};

pub use change::{Change, Entry, Stop};
pub use curve::{Bucket, Curve, Span, Track};
pub use ending::{EarlierBest, Ending, Standing};
pub use frame::{Choice, Frame, Intro, Job, Mark, Milestone, Phase, Status};
pub use leaderboard::{Basis, EntryResult, Leaderboard, LossCurve, Spread};
pub use problem::{Edit, Problem};
pub use row::{Row, SPLITS};
pub use series::{SeriesChart, TargetChart, TimePoint};
pub use snapshot::{Fit, Grid, Miss, Sample, Snapshot, Still, Surface, Thumbnails};
pub use timeline::Timeline;

pub use crate::data::{Note, Report};
pub use crate::learn::{Lattice, LossKind, Picture, WeightTable};
pub use crate::model::{
    Advice, Confusion, Coverage, DetectionCurves, Influence, IntervalRow, Line, OperatingPoint,
    Score, Tone,
};

/// A viewer's two ends: all that it holds of a trainer.
pub struct Link {
    pub commands: Sender<Command>,
    pub events: Receiver<Event>,
}

/// Each command but `Detail` and `Recall` is answered by one [`Event::Reply`], once it has taken effect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    /// Names and values as typed; `algorithm` is a name too. All take effect, or none.
    Set(Vec<(String, String)>),
    Hold {
        knob: String,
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
    /// Ends training and saves the run.
    Stop,
    /// The viewer is leaving on purpose, and the run is to stay as it is.
    Detach,
    /// Asks for the present settings as a scenario, which comes as [`Event::Preset`].
    Preset,
    /// Asks for these rows of the history at full resolution, which come as [`Event::Detail`].
    Detail(Vec<RangeInclusive<u64>>),
    /// Asks for the network at a row of the history, or as near as can soon be reached. It comes as
    /// [`Event::Still`].
    Recall {
        step: u64,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Event {
    Intro(Arc<Intro>),
    Frame(Arc<Frame>),
    /// In place of frames, for a viewer that prints lines.
    Status(Arc<Status>),
    /// A long step is under way, and this share of its present pass is done.
    Busy(f64),
    Reply(Result<(), Refusal>),
    Preset(String),
    Detail(Curve),
    Still(Still),
}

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
        !matches!(self, Self::Detail(_) | Self::Recall { .. })
    }
}
