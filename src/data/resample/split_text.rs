//! A [`Split`] as `--split` takes it, and as a report words it.

use std::fmt;
use std::str::FromStr;

use super::Split;
use crate::data::DataError;
use crate::data::error::quoted;
use crate::text::brief;

/// In words, for a report.
impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let shares = |shares: [f64; 3]| shares.map(brief).join("/");
        match *self {
            Self::None => write!(f, "none"),
            Self::Random(a, b, c) => write!(f, "{} at random", shares([a, b, c])),
            Self::Blocks(a, b, c) => write!(f, "{} in blocks", shares([a, b, c])),
            Self::Time(a, b, c) => write!(f, "{} in time order", shares([a, b, c])),
            Self::Rows { .. } => write!(f, "by lists of rows"),
            Self::Column(ref name) => write!(f, "by column {}", quoted(name)),
            Self::Fold { index, of, .. } => write!(f, "fold {} of {of}", index.saturating_add(1)),
        }
    }
}

impl FromStr for Split {
    type Err = DataError;

    fn from_str(text: &str) -> Result<Self, DataError> {
        let (kind, rest) = text.split_once(':').unwrap_or((text, ""));
        let split = match (kind.trim().to_lowercase().as_str(), rest.trim()) {
            ("none", "") => Some(Self::None),
            ("blocks", "") => Some(Self::Blocks(70.0, 15.0, 15.0)),
            ("blocks", shares) => parse_shares(shares, Self::Blocks),
            ("time", "") => Some(Self::Time(70.0, 15.0, 15.0)),
            ("time", shares) => parse_shares(shares, Self::Time),
            ("column", name) if !name.is_empty() => Some(Self::Column(name.into())),
            ("rows", lists) => lists.split_once('/').and_then(|(validation, test)| {
                Some(Self::Rows { validation: parse_rows(validation)?, test: parse_rows(test)? })
            }),
            (shares, "") => parse_shares(shares, Self::Random),
            _ => None,
        };
        let allowed = "70/15/15, 80/20, none, time, blocks, blocks:70/15/15, column:NAME or \
                       rows:VALIDATION/TEST such as rows:1-10,15/16-20";
        let split = split.ok_or_else(|| DataError::value("--split", text, allowed))?;
        split.check()?;
        Ok(split)
    }
}

/// Two shares are for training and test.
fn parse_shares(text: &str, split: fn(f64, f64, f64) -> Split) -> Option<Split> {
    let shares = text.split('/').map(|share| share.trim().parse().ok());
    match shares.collect::<Option<Vec<f64>>>()?[..] {
        [train, test] => Some(split(train, 0.0, test)),
        [train, validation, test] => Some(split(train, validation, test)),
        _ => None,
    }
}

/// Numbers and ranges, as in `1-10,15`.
fn parse_rows(text: &str) -> Option<Vec<usize>> {
    const MOST_LISTED: usize = 10_000_000;
    let mut rows = Vec::new();
    for range in text.split(',').filter(|range| !range.trim().is_empty()) {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let first: usize = first.trim().parse().ok()?;
        let last: usize = last.trim().parse().ok()?;
        if last.checked_sub(first)?.saturating_add(rows.len()) >= MOST_LISTED {
            return None;
        }
        rows.extend(first..=last);
    }
    Some(rows)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_the_flag_is_read() {
        let cases = [
            ("80/20", Split::Random(80.0, 0.0, 20.0)),
            ("Time", Split::Time(70.0, 15.0, 15.0)),
            ("blocks:6/2/2", Split::Blocks(6.0, 2.0, 2.0)),
            ("column:Set: A", Split::Column("Set: A".into())),
            ("rows:1-3,7/", Split::Rows { validation: vec![1, 2, 3, 7], test: Vec::new() }),
        ];
        for (text, split) in cases {
            assert_eq!(text.parse::<Split>().unwrap(), split);
        }
        for text in ["0/50/50", "80", "rows:3-1/4", "rows:1-99999999999/", "column:"] {
            assert!(text.parse::<Split>().is_err(), "{text}");
        }
    }
}
