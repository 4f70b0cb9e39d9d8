//! Dealing the rows out to training, validation and test.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::error::quoted;
use super::spec::present;
use super::{DataError, DataSpec, Table, limits};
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
    /// Data rows, counted from 1. The rest train.
    Rows {
        #[serde(default)]
        validation: Vec<usize>,
        #[serde(default)]
        test: Vec<usize>,
    },
    /// A column that says `train`, `validation` or `test`.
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

const TRAIN: usize = 0;
const VALIDATION: usize = 1;
const TEST: usize = 2;

/// What a split deals out.
pub struct Deck<'a> {
    pub table: &'a Table,
    /// The table's usable rows, in file or time order.
    pub rows: &'a [usize],
    /// Each table row's class index.
    pub classes: Option<&'a [f64]>,
    pub seed: u64,
}

impl Split {
    /// The column that deals the rows, if one does.
    pub(super) fn column(&self) -> Option<&String> {
        match self {
            Self::Column(name) => Some(name),
            Self::Fold { within, .. } => within.as_ref()?.column(),
            _ => None,
        }
    }

    /// The split to use: the one given, as it applies to this data, or else the default.
    pub(super) fn settle(spec: &DataSpec, rows: usize) -> Self {
        let default = match spec.test {
            _ if rows < FEWEST_TO_SPLIT => Self::None,
            Some(_) => Self::Random(85.0, 15.0, 0.0),
            None => Self::Random(70.0, 15.0, 15.0),
        };
        let mut split = spec.split.clone().unwrap_or(default);
        if let Self::Random(_, validation, test) | Self::Blocks(_, validation, test) = &mut split
            && spec.test.is_some()
        {
            // With a test file, the second share of 80/20 can only mean validation.
            (*validation, *test) = (if *validation > 0.0 { *validation } else { *test }, 0.0);
        }
        match split {
            Self::Random(a, b, c) if spec.lags.is_some() => Self::Blocks(a, b, c),
            _ => split,
        }
    }

    pub fn check(&self) -> Result<(), DataError> {
        let allowed = match *self {
            Self::Random(a, b, c) | Self::Blocks(a, b, c)
                if !(a > 0.0 && b >= 0.0 && c >= 0.0 && (a + b + c).is_finite()) =>
            {
                "shares such as 70/15/15, the first above 0"
            }
            Self::Fold { index, of, .. } if of < 2 || index >= of => {
                "2 or more folds, and an index below their number"
            }
            Self::Fold { within: Some(ref outer), .. } => return outer.check(),
            _ => return Ok(()),
        };
        Err(DataError::value("--split", self, allowed))
    }

    /// The training, validation and test rows, each in the deck's order.
    pub(super) fn deal(&self, deck: &Deck, spec: &DataSpec) -> Result<[Vec<usize>; 3], DataError> {
        let mut parts = vec![TRAIN as u8; deck.table.rows()];
        let mut assign = |rows: &mut dyn Iterator<Item = &usize>, part: usize| {
            rows.for_each(|&row| parts[row] = part as u8);
        };
        let in_order = matches!(self, Self::Blocks(..)) || spec.lags.is_some();
        let order = || if in_order { deck.rows.to_vec() } else { deck.shuffled() };
        let share = |share: f64| (deck.rows.len() as f64 * share + 1e-9).round() as usize;
        let mut hold_out = |order: &mut Vec<usize>, count: usize, part: usize| {
            let kept = order.len().saturating_sub(count).max(1);
            assign(&mut order.split_off(kept).iter(), part);
        };
        match self {
            Self::None => {}
            &(Self::Random(a, b, c) | Self::Blocks(a, b, c)) => {
                let mut order = order();
                hold_out(&mut order, share(c / (a + b + c)), TEST);
                hold_out(&mut order, share(b / (a + b + c)), VALIDATION);
            }
            &Self::Fold { index, of, ref within } => {
                let mut order = order();
                let tested = match within {
                    Some(outer) => {
                        let [.., mut test] = outer.deal(deck, spec)?;
                        test.sort_unstable();
                        order.sort_by_cached_key(|row| test.binary_search(row).is_ok());
                        test.len()
                    }
                    None if spec.test.is_some() => 0,
                    None => share(0.15),
                };
                hold_out(&mut order, tested, TEST);
                if of > order.len() {
                    let problem = format!("{} cannot fill {of} folds", counted(order.len(), "row"));
                    return Err(DataError::content(&deck.table.name, problem, "use fewer --folds"));
                }
                order.sort_by_key(|&row| deck.class(row));
                let fold =
                    |place: usize| if in_order { place * of / order.len() } else { place % of };
                let rows = order.iter().enumerate().filter(|(place, _)| fold(*place) == index);
                assign(&mut rows.map(|(_, row)| row), VALIDATION);
            }
            Self::Rows { validation, test } => deal_listed(&mut parts, validation, test)?,
            Self::Column(name) => deal_by_column(&mut parts, deck, name)?,
        }
        let dealt = [TRAIN, VALIDATION, TEST].map(|part| {
            deck.rows
                .iter()
                .copied()
                .filter(|&row| usize::from(parts[row]) == part)
                .collect::<Vec<_>>()
        });
        if dealt[TRAIN].is_empty() {
            return Err(DataError::setting(
                "--split leaves no rows for training",
                "hold fewer out",
            ));
        }
        if spec.test.is_some() && !dealt[TEST].is_empty() {
            return Err(DataError::setting("both --split and --test give test rows", "keep one"));
        }
        Ok(dealt)
    }
}

impl Deck<'_> {
    fn class(&self, row: usize) -> usize {
        self.classes.map_or(0, |classes| classes[row] as usize)
    }

    /// A random order in which every stretch has its share of each class, and which begins with one
    /// row of each. A hash gives the same order in every release, as a library's shuffle may not.
    fn shuffled(&self) -> Vec<usize> {
        let key = |row: usize| xxh3_64_with_seed(&(row as u64).to_le_bytes(), self.seed);
        let mut order = self.rows.to_vec();
        order.sort_by_cached_key(|&row| key(row));
        if self.classes.is_some() {
            let mut sizes = vec![0; limits::LABELS.most];
            order.iter().for_each(|&row| sizes[self.class(row)] += 1);
            let mut ranks = vec![0; sizes.len()];
            let depth = |row: usize| {
                let class = self.class(row);
                ranks[class] += 1;
                let depth = (f64::from(ranks[class]) - 0.5) / f64::from(sizes[class]);
                (if ranks[class] == 1 { 0.0 } else { depth }, row)
            };
            let mut by_depth: Vec<(f64, usize)> = order.into_iter().map(depth).collect();
            by_depth.sort_by(|a, b| a.0.total_cmp(&b.0));
            order = by_depth.into_iter().map(|(_, row)| row).collect();
        }
        order
    }
}

fn deal_listed(parts: &mut [u8], validation: &[usize], test: &[usize]) -> Result<(), DataError> {
    let way_out = format!("list each row once, from 1 to {}", parts.len());
    for (rows, part) in [(validation, VALIDATION), (test, TEST)] {
        for &row in rows {
            let fault = match parts.get_mut(row.wrapping_sub(1)) {
                None => ", which is not there",
                Some(dealt) if usize::from(*dealt) != TRAIN => " twice",
                Some(dealt) => {
                    *dealt = part as u8;
                    continue;
                }
            };
            return Err(DataError::setting(format!("--split lists row {row}{fault}"), way_out));
        }
    }
    Ok(())
}

fn deal_by_column(parts: &mut [u8], deck: &Deck, name: &str) -> Result<(), DataError> {
    let column = &deck.table.columns[deck.table.select("--split", &[name.into()])?[0]];
    for &row in deck.rows {
        parts[row] = match column.text(row).to_lowercase().as_str() {
            "train" | "training" => TRAIN,
            "validation" | "validate" | "valid" | "val" | "dev" => VALIDATION,
            "test" | "testing" => TEST,
            _ => {
                let (cell, name) = (quoted(&column.text(row)), quoted(&column.name));
                let problem = format!("{cell} in column {name} is no part of a split");
                let way_out = "write train, validation or test";
                return Err(DataError::content(&deck.table.place(row), problem, way_out));
            }
        } as u8;
    }
    Ok(())
}

/// In words, for a report.
impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let shares = |shares: [f64; 3]| shares.map(brief).join("/");
        match *self {
            Self::None => write!(f, "none"),
            Self::Random(a, b, c) => write!(f, "{} at random", shares([a, b, c])),
            Self::Blocks(a, b, c) => write!(f, "{} in blocks", shares([a, b, c])),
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
            ("column", name) if !name.is_empty() => Some(Self::Column(name.into())),
            ("rows", lists) => lists.split_once('/').and_then(|(validation, test)| {
                Some(Self::Rows { validation: parse_rows(validation)?, test: parse_rows(test)? })
            }),
            (shares, "") => parse_shares(shares, Self::Random),
            _ => None,
        };
        let allowed = "70/15/15, 80/20, none, blocks, blocks:70/15/15, column:NAME or \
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
