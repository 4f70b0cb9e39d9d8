//! What a series is modelled for, and which earlier rows of each column the net reads.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::data::{DataError, Note};
use crate::series::MOST_DELAY;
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
}

impl Series {
    /// The default of `bridge`.
    pub const SHORT_GAP: usize = 3;

    /// Every one of so many inputs at delays 1 to `lags`.
    pub(in crate::data) fn of_last(lags: usize, inputs: usize) -> Self {
        let delays = vec![(1..=lags.min(MOST_DELAY + 1)).collect(); inputs];
        Self { aim: Aim::NextRow, delays, record: Vec::new(), bridge: Self::SHORT_GAP }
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

    /// What is predicted from what, for a paper's methods, given the targets and the number of inputs in words.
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

/// The delays of the targets. A scenario writes `4` or `[1, 2, 12]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lags {
    /// 1 to this.
    Last(usize),
    Listed(Vec<usize>),
}

impl Lags {
    /// Rising, each once.
    pub fn delays(&self) -> Vec<usize> {
        match self {
            Self::Last(count) => (1..=*count).collect(),
            Self::Listed(delays) => in_order(delays.clone()),
        }
    }

    pub(in crate::data) fn check(&self) -> Result<(), DataError> {
        let is_allowed = |delay: &usize| (1..=MOST_DELAY).contains(delay);
        let is_sound = match self {
            Self::Last(count) => is_allowed(count),
            Self::Listed(delays) => !delays.is_empty() && delays.iter().all(is_allowed),
        };
        if is_sound { Ok(()) } else { Err(Self::refusal(self)) }
    }

    fn refusal(given: impl fmt::Display) -> DataError {
        let allowed = format!("1 or more, up to {MOST_DELAY}, or a list such as 1,2,12 or 1..3,12");
        DataError::value("--lags", given, &allowed)
    }
}

impl FromStr for Lags {
    type Err = DataError;

    fn from_str(text: &str) -> Result<Self, DataError> {
        let count = text.trim().parse().ok().map(Self::Last);
        count.or_else(|| parse_delays(text).map(Self::Listed)).ok_or_else(|| Self::refusal(text))
    }
}

impl fmt::Display for Lags {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Last(count) => write!(f, "{count}"),
            Self::Listed(delays) => f.write_str(&spelt(delays)),
        }
    }
}

impl Serialize for Lags {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Last(count) => count.serialize(to),
            Self::Listed(delays) => delays.serialize(to),
        }
    }
}

impl<'de> Deserialize<'de> for Lags {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        struct Visitor;

        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Lags;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a number of rows, or a list of delays")
            }

            fn visit_u64<E: de::Error>(self, count: u64) -> Result<Lags, E> {
                usize::try_from(count).map(Lags::Last).map_err(E::custom)
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Lags, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(items)).map(Lags::Listed)
            }
        }

        from.deserialize_any(Visitor)
    }
}

/// The delays of every input, as `0..3`, or of one, as `valve=2,3`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct InputLags {
    pub column: Option<String>,
    pub delays: Vec<usize>,
}

impl FromStr for InputLags {
    type Err = DataError;

    fn from_str(text: &str) -> Result<Self, DataError> {
        let named = text.rsplit_once('=');
        let delays = parse_delays(named.map_or(text, |(_, delays)| delays)).ok_or_else(|| {
            let allowed = format!("delays of 0 to {MOST_DELAY}, such as 0..3 or valve=2,3");
            DataError::value("--input-lags", text, &allowed)
        })?;
        Ok(Self { column: named.map(|(column, _)| column.trim().into()), delays })
    }
}

impl TryFrom<String> for InputLags {
    type Error = DataError;

    fn try_from(text: String) -> Result<Self, DataError> {
        text.parse()
    }
}

impl From<InputLags> for String {
    fn from(InputLags { column, delays }: InputLags) -> String {
        column.map(|name| name + "=").unwrap_or_default() + &spelt(&delays)
    }
}

fn in_order(mut delays: Vec<usize>) -> Vec<usize> {
    delays.sort_unstable();
    delays.dedup();
    delays
}

/// Numbers and ranges that include both ends, as in `1..3,12`.
fn parse_delays(text: &str) -> Option<Vec<usize>> {
    let mut delays = Vec::new();
    for range in text.split(',').filter(|range| !range.trim().is_empty()) {
        let (first, last) = range.split_once("..").unwrap_or((range, range));
        let first: usize = first.trim().parse().ok()?;
        let last = last.trim().parse().ok().filter(|last| (first..=MOST_DELAY).contains(last))?;
        delays = in_order(delays.into_iter().chain(first..=last).collect());
    }
    (!delays.is_empty()).then_some(delays)
}

fn spelt(delays: &[usize]) -> String {
    let runs = delays.chunk_by(|a, b| a.checked_add(1) == Some(*b)).map(|run| match run {
        [first, .., last] => format!("{first}..{last}"),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(",")
}
