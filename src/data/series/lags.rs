//! Which earlier rows of each column the net reads, as `--lags` and `--input-lags` give them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::data::DataError;
use crate::math::system::MOST_DELAY;

/// The delays of the targets. A scenario writes `4` or `[1, 2, 12]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lags {
    /// 1 to this.
    Last(usize),
    Listed(Vec<usize>),
}

impl Lags {
    /// The delays in rising order, each once.
    pub fn delays(&self) -> Vec<usize> {
        match self {
            Self::Last(count) => (1..=*count).collect(),
            Self::Listed(delays) => in_order(delays.clone()),
        }
    }

    /// Refuses a delay of 0, which would give the target away, and one that is too long.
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
    /// None for every input.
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

/// The reverse of [`parse_delays`].
fn spelt(delays: &[usize]) -> String {
    let runs = delays.chunk_by(|a, b| a.checked_add(1) == Some(*b)).map(|run| match run {
        [first, .., last] => format!("{first}..{last}"),
        _ => run[0].to_string(),
    });
    runs.collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lone_number_is_a_count_of_lags_but_one_delay_of_an_input() {
        assert_eq!("3".parse::<Lags>().unwrap().delays(), [1, 2, 3]);
        assert_eq!("3".parse::<InputLags>().unwrap().delays, [3]);
        assert_eq!("12, 2..3,1,2".parse::<Lags>().unwrap().to_string(), "1..3,12");
        assert!("3..1".parse::<Lags>().is_err());
    }
}
