//! What a series is modelled for, and what a codec keeps of that.

use serde::{Deserialize, Serialize};

use crate::data::Note;
use crate::math::system::MOST_DELAY;
use crate::text::counted;

/// What a model of a series is fitted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Aim {
    /// The next row, from the true rows before it.
    NextRow,
    /// The outputs from the inputs alone.
    FreeRun,
    /// Each of so many rows after the last known one.
    Horizon(usize),
}

/// What a codec knows of a series.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Series {
    pub aim: Aim,
    /// For each of the codec's inputs. Only [`Aim::NextRow`] has any but 0, as the other models
    /// keep their own past.
    pub delays: Vec<Vec<usize>>,
    /// The columns that tell one record from another.
    pub record: Vec<String>,
    /// The most missing rows on end that are filled in.
    pub bridge: usize,
    /// As [`Timing::knows_calendars`].
    #[serde(default)]
    pub knows_calendars: bool,
    /// The time from row to row in training, if that was even: in seconds, or in the clock's unit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<f64>,
}

/// How a series' times are read.
#[derive(Clone, Copy)]
pub struct Timing {
    pub aim: Aim,
    /// Gaps of up to this many rows break nothing.
    pub bridge: usize,
    /// It keeps sets of days and time zones, and sees an unfinished period, as formats 1 and 2 did
    /// not.
    pub knows_calendars: bool,
}

impl Series {
    /// The default of `bridge`.
    pub const SHORT_GAP: usize = 3;

    /// Every one of so many inputs at delays 1 to `lags`.
    pub(in crate::data) fn of_last(lags: usize, inputs: usize) -> Self {
        let delays = vec![(1..=lags.min(MOST_DELAY + 1)).collect(); inputs];
        Self {
            aim: Aim::NextRow,
            delays,
            record: Vec::new(),
            bridge: Self::SHORT_GAP,
            knows_calendars: false,
            step: None,
        }
    }

    pub(in crate::data) fn timing(&self) -> Timing {
        Timing { aim: self.aim, bridge: self.bridge, knows_calendars: self.knows_calendars }
    }

    /// Why so many rows of a table get no prediction.
    pub(in crate::data) fn unanswered_note(&self, rows: usize) -> Option<Note> {
        let why = match self.aim {
            Aim::NextRow => {
                format!("each needs the {} before it to be known", counted(self.reach(), "row"))
            }
            Aim::FreeRun => "their true outputs start the run".into(),
            Aim::Horizon(_) => "each needs a known row before it".into(),
        };
        (rows > 0)
            .then(|| Note::info(format!("No prediction for {}: {why}.", counted(rows, "row"))))
    }

    /// What is predicted from what, for a paper's methods, given the targets and the number of
    /// inputs in words.
    pub fn method(&self, targets: &str, inputs: &str) -> String {
        match self.aim {
            Aim::NextRow => {
                format!("{targets} from the previous {} of {inputs}", counted(self.reach(), "row"))
            }
            Aim::FreeRun => format!("{targets} in a free run from {inputs}"),
            Aim::Horizon(rows) if self.delays.is_empty() => {
                format!("{targets} up to {} ahead", counted(rows, "row"))
            }
            Aim::Horizon(rows) => {
                format!("{targets} up to {} ahead, with {inputs} known ahead", counted(rows, "row"))
            }
        }
    }

    /// The longest delay.
    pub fn reach(&self) -> usize {
        self.delays.iter().flatten().copied().max().unwrap_or(0)
    }

    /// What is predicted from what, to go before the names of the inputs.
    pub fn basis(&self) -> String {
        match self.aim {
            Aim::NextRow => format!("the last {} of ", counted(self.reach(), "row")),
            Aim::FreeRun => "the course of ".into(),
            Aim::Horizon(_) if self.delays.is_empty() => "its own past".into(),
            Aim::Horizon(_) => "its own past and ".into(),
        }
    }

    /// The job, in a phrase.
    pub fn task(&self) -> String {
        match self.aim {
            Aim::NextRow => format!("forecasting from the last {}", counted(self.reach(), "row")),
            Aim::FreeRun => "simulation from the inputs alone".into(),
            Aim::Horizon(rows) => format!("forecasting {} ahead", counted(rows, "row")),
        }
    }

    /// Whether one that was loaded makes sense for so many inputs and targets.
    pub(in crate::data) fn fits(&self, inputs: usize, targets: usize) -> bool {
        let looks_back = |delays: &Vec<usize>| !delays.contains(&0);
        let has_its_delays = match self.aim {
            Aim::NextRow => self.delays.iter().take(targets).all(looks_back),
            Aim::Horizon(rows) if !(1..=MOST_DELAY).contains(&rows) => false,
            Aim::FreeRun | Aim::Horizon(_) => self.delays.iter().all(|delays| delays == &[0]),
        };
        has_its_delays
            && self.delays.len() == inputs
            && self.delays.iter().all(|delays| !delays.is_empty())
            && self.reach().max(self.bridge) <= MOST_DELAY
    }
}
