//! The split that a user asks for, and the rows that it gives to training, validation and test.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::resampling::{Partition, Resampling};
use crate::data::error::quoted;
use crate::data::{DataError, SplitId, Table, bare_option};
use crate::math::optim::FEW_ROWS;
use crate::text::{brief, counted};

/// Which rows train, which validate and which test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum Split {
    /// Every row trains.
    None,
    /// Shares of training, validation and test rows, drawn class by class where there are classes.
    Random(f64, f64, f64),
    /// The same shares, one after another.
    Blocks(f64, f64, f64),
    /// The same shares, from the earliest date to the latest.
    Time(f64, f64, f64),
    /// Data rows, counted from 1. The rest train.
    Rows {
        #[serde(default)]
        validation: Vec<usize>,
        #[serde(default)]
        test: Vec<usize>,
    },
    /// A column that says `train`, `validation` or `test`, or else 0, 1 or 2.
    Column(String),
    /// Fold `index`, counted from 0, validates and the others train. The test rows are the same for
    /// every fold: those of the split `within`, or else 15%.
    Fold {
        index: usize,
        of: usize,
        #[serde(default, with = "bare_option", skip_serializing_if = "Option::is_none")]
        within: Option<Box<Split>>,
    },
}

/// With fewer rows, the default is to hold none out.
pub const FEWEST_TO_SPLIT: usize = 20;
/// A table of so many rows needs them all to fit, and has enough to cross-validate.
pub const SMALL_TABLE: std::ops::Range<usize> = 10..FEW_ROWS;

/// One fold of a cross-validation over the rows that are not test rows. `index` and `repeat` count
/// from 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fold {
    pub index: usize,
    pub of: usize,
    /// Each repeat draws the folds afresh.
    #[serde(default)]
    pub repeat: usize,
}

impl Fold {
    /// Refuses a fold that cannot exist.
    pub fn check(&self) -> Result<(), DataError> {
        if self.of >= 2 && self.index < self.of {
            return Ok(());
        }
        let given = format!("{} of {}", self.index, self.of);
        Err(DataError::value("the fold", given, "2 or more folds, and an index below their number"))
    }
}

impl Split {
    /// The split that decides the test rows.
    fn outermost(&self) -> &Self {
        match self {
            Self::Fold { within: Some(outer), .. } => outer.outermost(),
            _ => self,
        }
    }

    /// The column that gives the split, if one does.
    pub fn column(&self) -> Option<&String> {
        if let Self::Column(name) = self.outermost() { Some(name) } else { None }
    }

    /// Whether the user said which rows go where.
    pub fn is_given(&self) -> bool {
        matches!(self.outermost(), Self::Rows { .. } | Self::Column(_))
    }

    /// Whether it asks for the latest rows to be held out.
    pub fn is_by_time(&self) -> bool {
        matches!(self.outermost(), Self::Time(..))
    }

    /// Holds out no share for testing, as a file gives the test rows. The second share of 80/20 can
    /// then only mean validation.
    pub(in crate::data) fn give_up_test_share(&mut self) {
        if let Self::Random(_, validation, test)
        | Self::Blocks(_, validation, test)
        | Self::Time(_, validation, test) = self
        {
            if *validation == 0.0 {
                *validation = *test;
            }
            *test = 0.0;
        }
    }

    /// Refuses shares or folds that no table could satisfy.
    pub fn check(&self) -> Result<(), DataError> {
        match *self {
            Self::Random(train, validation, test)
            | Self::Blocks(train, validation, test)
            | Self::Time(train, validation, test) => {
                let is_finite = (train + validation + test).is_finite();
                if train > 0.0 && validation >= 0.0 && test >= 0.0 && is_finite {
                    return Ok(());
                }
                Err(DataError::value("--split", self, "shares such as 70/15/15, the first above 0"))
            }
            Self::Fold { index, of, ref within } => {
                Fold { index, of, repeat: 0 }.check()?;
                within.iter().try_for_each(|outer| outer.check())
            }
            _ => Ok(()),
        }
    }

    /// Splits the usable `rows` of a table, which `order` holds as units.
    pub(in crate::data) fn apply(
        &self,
        mut order: Resampling,
        table: &Table,
        rows: &[usize],
        has_test_file: bool,
    ) -> Result<Partition, DataError> {
        let count = |share: f64| (rows.len() as f64 * share + 1e-9).round() as usize;
        let partition = match self {
            Self::None => Partition { fit: rows.into(), ..Partition::default() },
            &(Self::Random(train, validation, test)
            | Self::Blocks(train, validation, test)
            | Self::Time(train, validation, test)) => {
                let total = train + validation + test;
                let score = order.take_to_score(count(test / total));
                let stop = order.take_to_stop(count(validation / total));
                Partition { fit: order.rows(), stop, score }
            }
            &Self::Fold { index, of, ref within } => {
                let mut score = match within {
                    Some(outer) => outer.apply(order.clone(), table, rows, has_test_file)?.score,
                    None if has_test_file => Vec::new(),
                    None => order.clone().take_to_score(count(0.15)),
                };
                score.sort_unstable();
                order.remove(|row| score.binary_search(&row).is_ok());
                if of > order.unit_count() {
                    let problem =
                        format!("{} cannot fill {of} folds", counted(order.unit_count(), "row"));
                    return Err(DataError::content(table.name(), problem, "use fewer folds"));
                }
                Partition { score, ..order.stopping_fold(index, of) }
            }
            Self::Rows { validation, test } => by_use(rows, &listed_uses(table, validation, test)?),
            Self::Column(name) => by_use(rows, &uses_in_column(table, rows, name)?),
        };
        if partition.fit.is_empty() {
            return Err(DataError::setting(
                "--split leaves no rows for training",
                "hold fewer out",
            ));
        }
        if has_test_file && !partition.score.is_empty() {
            return Err(DataError::setting("both --split and --test give test rows", "keep one"));
        }
        Ok(partition)
    }
}

fn by_use(rows: &[usize], uses: &[SplitId]) -> Partition {
    let having =
        |wanted: SplitId| rows.iter().copied().filter(|&row| uses[row] == wanted).collect();
    Partition {
        fit: having(SplitId::Train),
        stop: having(SplitId::Validation),
        score: having(SplitId::Test),
    }
}

fn listed_uses(
    table: &Table,
    validation: &[usize],
    test: &[usize],
) -> Result<Vec<SplitId>, DataError> {
    let mut uses = vec![SplitId::Train; table.rows()];
    for (rows, wanted) in [(validation, SplitId::Validation), (test, SplitId::Test)] {
        for &row in rows {
            let fault = match uses.get_mut(row.wrapping_sub(1)) {
                None => ", which is not there",
                Some(SplitId::Validation | SplitId::Test) => " twice",
                Some(unlisted) => {
                    *unlisted = wanted;
                    continue;
                }
            };
            let way_out = format!("list each row once, from 1 to {}", table.rows());
            return Err(DataError::setting(format!("--split lists row {row}{fault}"), way_out));
        }
    }
    Ok(uses)
}

/// Each row's use, as a column names it. Its numbers are JMP's; without a 0 they could as well
/// count from 1, and are refused.
fn uses_in_column(table: &Table, rows: &[usize], name: &str) -> Result<Vec<SplitId>, DataError> {
    let column = &table.columns[table.select("--split", &[name.into()])?[0]];
    let counts_from_0 = column.present_numbers().any(|number| number == 0.0);
    let mut uses = vec![SplitId::Train; table.rows()];
    for &row in rows {
        uses[row] = match column.text(row).to_lowercase().as_str() {
            "train" | "training" | "0" => SplitId::Train,
            "validation" | "validate" | "valid" | "val" | "dev" => SplitId::Validation,
            "test" | "testing" => SplitId::Test,
            "1" if counts_from_0 => SplitId::Validation,
            "2" if counts_from_0 => SplitId::Test,
            _ => {
                let cell = quoted(&column.text(row));
                let problem =
                    format!("{cell} in column {} is no part of a split", quoted(&column.name));
                let way_out = "write train, validation or test, or else 0, 1 or 2";
                return Err(DataError::content(&table.place(row), problem, way_out));
            }
        };
    }
    Ok(uses)
}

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
