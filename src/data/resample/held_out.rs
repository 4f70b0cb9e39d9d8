//! What was held out, and so which question a score answers.

use std::collections::BTreeSet;

use serde::Serialize;

use super::units::Tie;
use crate::data::error::quoted;
use crate::text::{counted, thousands};

/// What parts the scored rows from the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SplitBy {
    Rows,
    Groups,
    Stretches,
    Clusters,
    Time,
    Given,
    None,
}

/// How the scored rows were chosen, and how many they are.
#[derive(Clone, Debug, PartialEq)]
pub struct HeldOut {
    pub by: SplitBy,
    pub tie: Tie,
    /// Whether units are held out from the end of the record, and not at random.
    pub is_in_order: bool,
    /// The test rows or, where there are none, the validation rows.
    pub rows: usize,
    /// If a column is the group: how many of its values those rows have, and how many all rows
    /// have.
    pub groups: usize,
    pub all_groups: usize,
    /// Of rows that the user chose: those with their group, or a copy, among the training rows.
    pub rows_sharing_a_unit: usize,
    /// Rows that would have been test rows, had the weights not met them.
    pub rows_met: usize,
    /// The starting weights carry no record of the rows that they have met.
    pub start_is_unknown: bool,
    /// The lines of the rows that train, but would have been validation rows had they not been pooled.
    pub pooled_lines: BTreeSet<u32>,
}

impl HeldOut {
    /// The name of the column whose groups were kept whole, if any.
    pub fn group(&self) -> Option<&str> {
        if let Tie::Group(name) = &self.tie { Some(name) } else { None }
    }

    /// What was held out, in a phrase.
    pub fn what(&self) -> String {
        let rows = counted(self.rows, "row");
        match (self.by, &self.tie) {
            (SplitBy::None, _) => "nothing".into(),
            (SplitBy::Given, _) if self.is_in_order => format!("the last {rows} of the file"),
            (SplitBy::Given, _) => format!("the {rows} given"),
            (_, Tie::Group(name)) => format!(
                "{} of the {} in {}, with all their rows",
                thousands(self.groups as u64),
                counted(self.all_groups, "group"),
                quoted(name)
            ),
            (_, Tie::Time(Some(name))) => format!("the latest {rows} by {}", quoted(name)),
            (_, Tie::Time(None)) => format!("the latest {rows}"),
            (_, Tie::Stretches(length)) => {
                format!("{rows} of this record, in whole stretches of {length}")
            }
            (_, Tie::Clusters) => format!("{rows} in whole clusters of near copies"),
            (_, Tie::Copies) => format!("{rows} at random, those with the same inputs together"),
            _ => format!("{rows} at random"),
        }
    }

    /// What each fold held out and what the score is for, in a sentence.
    pub fn sentence_on_folds(&self) -> String {
        format!(
            "Each fold held out {}: the score is for {}.",
            self.what_in_folds(),
            self.question()
        )
    }

    /// What each fold held out, in a phrase.
    pub fn what_in_folds(&self) -> String {
        match &self.tie {
            Tie::Group(name) => format!("whole groups of {}", quoted(name)),
            _ if self.is_in_order => "a stretch of rows, and learnt only from earlier ones".into(),
            Tie::Stretches(length) => format!("whole stretches of {}", counted(*length, "row")),
            Tie::Clusters => "whole clusters of near copies".into(),
            Tie::Copies => "rows at random, those with the same inputs together".into(),
            _ => "rows at random".into(),
        }
    }

    /// What the score is for, where nntop chose the rows.
    pub fn question(&self) -> String {
        match &self.tie {
            Tie::Group(_) => "new subjects".into(),
            Tie::Stretches(_) => "other times".into(),
            Tie::Clusters => "new clusters".into(),
            Tie::Time(_) => "later times".into(),
            Tie::FewCombinations(count) => {
                format!("new rows at the same {}", counted(*count, "setting"))
            }
            Tie::None | Tie::Copies => "new rows".into(),
        }
    }

    /// What was held out and what the score is for, in a sentence.
    pub fn sentence(&self) -> String {
        let sharing = counted(self.rows_sharing_a_unit, "row");
        let question = match (self.by, &self.tie) {
            (SplitBy::None, _) => {
                return "No rows were held out, so new rows may fare far worse.".into();
            }
            (SplitBy::Given, Tie::Group(name)) if self.rows_sharing_a_unit > 0 => {
                format!(
                    "new rows, not new subjects: {sharing} of them share a {} with training",
                    quoted(name)
                )
            }
            (SplitBy::Given, Tie::Copies) if self.rows_sharing_a_unit > 0 => {
                format!("rows like those, of which {sharing} repeat the inputs of a training row")
            }
            (SplitBy::Given, _) => "new rows like those".into(),
            _ => self.question(),
        };
        format!("Held out {}: the score is for {question}.", self.what())
    }

    /// Whatever else bears on how the scored rows were counted.
    pub fn caveats(&self) -> Vec<String> {
        let mut caveats = Vec::new();
        if self.rows_met > 0 {
            let rows = counted(self.rows_met, "row");
            caveats.push(format!("The weights had already met {rows}, which cannot test them."));
        }
        if self.start_is_unknown && self.by != SplitBy::None {
            caveats.push(
                "The starting weights do not say which rows they have met; any of these flatter it."
                    .into(),
            );
        }
        caveats
    }
}
