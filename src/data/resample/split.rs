//! The split that a user asks for, and the rows that it gives to training, validation and test.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::resampling::{Partition, Resampling};
use crate::data::error::quoted;
use crate::data::spec::present;
use crate::data::{DataError, DataSpec, Table};
use crate::text::{brief, counted};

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
        #[serde(default, with = "present", skip_serializing_if = "Option::is_none")]
        within: Option<Box<Split>>,
    },
}

/// With fewer rows, the default is to hold none out.
pub const FEWEST_TO_SPLIT: usize = 20;

/// One fold of a cross-validation over the rows that are not test rows. Both count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fold {
    pub index: usize,
    pub of: usize,
    /// Each repeat deals the folds afresh.
    #[serde(default)]
    pub repeat: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Train,
    Validation,
    Test,
}

impl Fold {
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

    /// The column that deals the rows, if one does.
    pub fn column(&self) -> Option<&String> {
        if let Self::Column(name) = self.outermost() { Some(name) } else { None }
    }

    /// Whether the user said which rows go where.
    pub fn is_given(&self) -> bool {
        matches!(self.outermost(), Self::Rows { .. } | Self::Column(_))
    }

    pub fn is_by_time(&self) -> bool {
        matches!(self.outermost(), Self::Time(..))
    }

    /// The split to use: the one given, as it applies to this data, or else the default.
    pub(in crate::data) fn settle(
        spec: &DataSpec,
        rows: usize,
        drifts: bool,
        is_cross_validated: bool,
    ) -> Self {
        let by_shares = if drifts && !spec.is_series() { Self::Time } else { Self::Random };
        let default = match spec.test {
            _ if is_cross_validated => by_shares(100.0, 0.0, 0.0),
            _ if rows < FEWEST_TO_SPLIT => Self::None,
            Some(_) => by_shares(85.0, 15.0, 0.0),
            None => by_shares(70.0, 15.0, 15.0),
        };
        let mut split = spec.split.clone().unwrap_or(default);
        if let Self::Random(_, validation, test)
        | Self::Blocks(_, validation, test)
        | Self::Time(_, validation, test) = &mut split
            && spec.test.is_some()
        {
            // With a test file, the second share of 80/20 can only mean validation.
            if *validation == 0.0 {
                *validation = *test;
            }
            *test = 0.0;
        }
        match split {
            Self::Random(a, b, c) | Self::Time(a, b, c) if spec.is_series() => {
                Self::Blocks(a, b, c)
            }
            _ => split,
        }
    }

    pub fn check(&self) -> Result<(), DataError> {
        match *self {
            Self::Random(a, b, c) | Self::Blocks(a, b, c) | Self::Time(a, b, c)
                if !(a > 0.0 && b >= 0.0 && c >= 0.0 && (a + b + c).is_finite()) =>
            {
                Err(DataError::value("--split", self, "shares such as 70/15/15, the first above 0"))
            }
            Self::Fold { index, of, ref within } => {
                Fold { index, of, repeat: 0 }.check()?;
                within.iter().try_for_each(|outer| outer.check())
            }
            _ => Ok(()),
        }
    }

    /// Deals the usable `rows` of a table, which `order` holds as units.
    pub(in crate::data) fn deal(
        &self,
        mut order: Resampling,
        table: &Table,
        rows: &[usize],
        has_test_file: bool,
    ) -> Result<Partition, DataError> {
        let count = |share: f64| (rows.len() as f64 * share + 1e-9).round() as usize;
        let dealt = match self {
            Self::None => Partition { fit: rows.into(), ..Partition::default() },
            &(Self::Random(a, b, c) | Self::Blocks(a, b, c) | Self::Time(a, b, c)) => {
                let score = order.take_to_score(count(c / (a + b + c)));
                let stop = order.take_to_stop(count(b / (a + b + c)));
                Partition { fit: order.rows(), stop, score }
            }
            &Self::Fold { index, of, ref within } => {
                let mut score = match within {
                    Some(outer) => outer.deal(order.clone(), table, rows, has_test_file)?.score,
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
        if dealt.fit.is_empty() {
            return Err(DataError::setting(
                "--split leaves no rows for training",
                "hold fewer out",
            ));
        }
        if has_test_file && !dealt.score.is_empty() {
            return Err(DataError::setting("both --split and --test give test rows", "keep one"));
        }
        Ok(dealt)
    }
}

fn by_use(rows: &[usize], uses: &[Use]) -> Partition {
    let having = |wanted: Use| rows.iter().copied().filter(|&row| uses[row] == wanted).collect();
    Partition { fit: having(Use::Train), stop: having(Use::Validation), score: having(Use::Test) }
}

fn listed_uses(table: &Table, validation: &[usize], test: &[usize]) -> Result<Vec<Use>, DataError> {
    let mut uses = vec![Use::Train; table.rows()];
    for (rows, wanted) in [(validation, Use::Validation), (test, Use::Test)] {
        for &row in rows {
            let fault = match uses.get_mut(row.wrapping_sub(1)) {
                None => ", which is not there",
                Some(Use::Validation | Use::Test) => " twice",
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

/// The numbers are JMP's. Without a 0 they could as well count from 1, and are refused.
fn uses_in_column(table: &Table, rows: &[usize], name: &str) -> Result<Vec<Use>, DataError> {
    let column = &table.columns[table.select("--split", &[name.into()])?[0]];
    let counts_from_0 = column.present_numbers().any(|number| number == 0.0);
    let mut uses = vec![Use::Train; table.rows()];
    for &row in rows {
        uses[row] = match column.text(row).to_lowercase().as_str() {
            "train" | "training" | "0" => Use::Train,
            "validation" | "validate" | "valid" | "val" | "dev" => Use::Validation,
            "test" | "testing" => Use::Test,
            "1" if counts_from_0 => Use::Validation,
            "2" if counts_from_0 => Use::Test,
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
        split.check().map(|()| split)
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

fn parse_rows(text: &str) -> Option<Vec<usize>> {
    const MOST_LISTED: usize = 10_000_000;
    let mut rows = Vec::new();
    for range in text.split(',').filter(|range| !range.trim().is_empty()) {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let (first, last): (usize, usize) = (first.trim().parse().ok()?, last.trim().parse().ok()?);
        if last.checked_sub(first)?.saturating_add(rows.len()) >= MOST_LISTED {
            return None;
        }
        rows.extend(first..=last);
    }
    Some(rows)
}
