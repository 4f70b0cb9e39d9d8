//! The labels of a column of categories or classes, with the spellings of each taken as one.

use std::collections::{BTreeMap, HashMap};

use crate::data::cell::any_number;
use crate::data::cell::names::{Names, label_key, tidy};
use crate::data::cell::number::number_text;
use crate::data::error::quoted;
use crate::data::table::{Cell, Column};
use crate::data::{DataError, Note, limits};
use crate::text::listed;

/// How often each text occurs in a column.
#[derive(Default)]
pub struct Tally {
    counts: BTreeMap<String, usize>,
    gave_up: bool,
}

impl Tally {
    /// Counts the texts in these rows too. It gives up once there are far more than there may be
    /// labels.
    pub fn add(&mut self, column: &Column, rows: impl Iterator<Item = usize>) {
        self.add_up_to(5 * limits::LABELS.most, column, rows);
    }

    fn add_up_to(&mut self, most: usize, column: &Column, rows: impl Iterator<Item = usize>) {
        let mut words = vec![0; column.words.len()];
        let mut numbers = HashMap::<_, usize>::new();
        let mut distinct_words = 0;
        for row in rows {
            match (column.word_index(row), column.cell(row)) {
                (None, Cell::Number(number)) => *numbers.entry(number.to_bits()).or_default() += 1,
                (Some(word), Cell::Number(_) | Cell::Word(_)) => {
                    distinct_words += usize::from(words[word] == 0);
                    words[word] += 1;
                }
                _ => {}
            }
            if distinct_words + numbers.len() > most {
                self.gave_up = true;
                break;
            }
        }
        let words = column.words.iter().zip(words).filter(|(_, count)| *count > 0);
        let words = words.map(|(word, count)| (tidy(word), count));
        let numbers = numbers.into_iter().map(|(bits, n)| (number_text(f64::from_bits(bits)), n));
        for (text, count) in words.chain(numbers) {
            *self.counts.entry(text).or_default() += count;
        }
    }

    /// Counts the texts in these rows.
    pub fn of(column: &Column, rows: impl Iterator<Item = usize>) -> Self {
        let mut tally = Self::default();
        tally.add(column, rows);
        tally
    }

    /// The same, for an input that may have thousands of labels.
    pub fn of_many(column: &Column, rows: impl Iterator<Item = usize>) -> Self {
        let mut tally = Self::default();
        tally.add_up_to(5 * limits::MANY_LABELS.most, column, rows);
        tally
    }

    /// Merges the spellings of each label under the commonest. Numbers sort by value, words by the
    /// alphabet.
    pub fn labels(self) -> Labels {
        let mut groups = BTreeMap::<String, Vec<(String, usize)>>::new();
        for (text, count) in self.counts {
            groups.entry(label_key(&text)).or_default().push((text, count));
        }
        let mut groups: Vec<_> = groups.into_iter().collect();
        let value = |key: &str| any_number(key).unwrap_or(f64::INFINITY);
        groups.sort_by(|a, b| value(&a.0).total_cmp(&value(&b.0)));
        let mut labels = Labels { are_too_many: self.gave_up, ..Labels::default() };
        for (key, mut spellings) in groups {
            spellings.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
            // Short codes that are all in regular use differ on purpose: AA, Aa and aa.
            let is_regular = |(_, count): &(_, usize)| *count >= 3 && 10 * count >= spellings[0].1;
            let is_code = key.len() <= 2 && key.chars().all(char::is_alphabetic);
            if is_code && spellings.iter().all(is_regular) {
                spellings.sort();
            } else if spellings.len() > 1 {
                labels.merged.push(listed(spellings.iter().map(|(text, _)| quoted(text)), 3));
                spellings[0].1 = spellings.iter().map(|(_, count)| count).sum();
                spellings.truncate(1);
            }
            for (text, count) in spellings {
                labels.names.push(text);
                labels.counts.push(count);
            }
        }
        labels
    }
}

impl Column {
    /// Those of all its rows.
    pub(in crate::data) fn labels(&self) -> Labels {
        Tally::of(self, 0..self.numbers.len()).labels()
    }
}

/// A column's labels in order, and how often each occurs.
#[derive(Default)]
pub struct Labels {
    pub names: Vec<String>,
    pub counts: Vec<usize>,
    /// The sets of spellings that were taken as one.
    merged: Vec<String>,
    /// There were too many to count.
    are_too_many: bool,
}

impl Labels {
    /// Whether these are names or measurements rather than labels.
    pub fn hardly_repeat(&self) -> bool {
        self.names.len() > 30 && 2 * self.names.len() > self.counts.iter().sum()
    }

    /// Refuses too many, and tells of spellings taken as one.
    pub fn accept(self, column: &str, notes: &mut Vec<Note>) -> Result<Self, DataError> {
        let count = if self.are_too_many { usize::MAX } else { self.names.len() };
        limits::LABELS.check(count, || format!("column {}", quoted(column)))?;
        if !self.merged.is_empty() {
            let sets = self.merged[..self.merged.len().min(3)].join("; ");
            let text = format!("In {}, took these spellings as one label: {sets}.", quoted(column));
            notes.push(Note::info(text));
        }
        Ok(self)
    }
}

/// Each cell's index among `labels`: NaN for a missing cell, and `labels.len()` for another label.
pub fn indices(column: &Column, labels: &[String]) -> Vec<f64> {
    let names = Names::of_labels(labels);
    let index = |text: &str| names.find(text).unwrap_or(labels.len()) as f64;
    let mut of_words: Vec<f64> = column.words.iter().map(|word| index(word)).collect();
    for &word in &column.missing_words {
        if of_words[word] == labels.len() as f64 {
            of_words[word] = f64::NAN;
        }
    }
    let mut of_numbers = HashMap::new();
    let of_row = |(row, &number): (usize, &f64)| match column.word_index(row) {
        Some(word) => of_words[word],
        None if number.is_nan() => number,
        None => *of_numbers.entry(number.to_bits()).or_insert_with(|| index(&number_text(number))),
    };
    column.numbers.iter().enumerate().map(of_row).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::tests::read;

    #[test]
    fn every_spelling_of_a_label_finds_it() {
        let spellings = ["1", "01", "1.0", "+1", "1.10", "1.1", "True", "TRUE", "aa", "Aa", "aa."];
        for left_out in 0..1 << spellings.len() {
            let kept = (0..).zip(spellings).filter(|(at, _)| left_out >> at & 1 == 0);
            let table = read(format!("a,b\nx,0{}", String::from_iter(kept.map(row))));
            let column = &table.columns[0];
            let labels = column.labels().names;
            assert!(indices(column, &labels).iter().all(|&at| at < labels.len() as f64));
        }
        fn row((at, spelling): (usize, &str)) -> String {
            format!("\n{spelling},{at}")
        }
    }

    #[test]
    fn truth_values_and_their_numbers_stand_for_each_other() {
        let found = |cells: &str, labels: [&str; 2]| {
            indices(&read(cells).columns[0], &labels.map(String::from))
        };
        assert_eq!(found("a,b\n1,5\n0,6\n2,7", ["False", "True"]), [1.0, 0.0, 2.0]);
        assert_eq!(found("a,b\nTRUE,5\nfalse,6", ["0", "1"]), [1.0, 0.0]);
    }

    #[test]
    fn numbers_share_a_label_only_if_their_spelling_means_nothing() {
        assert_eq!(label_key("9.0"), label_key("+9"));
        assert_eq!(label_key("Yes."), label_key("yes"));
        assert_ne!(label_key("1.10"), label_key("1.1"));
        assert_ne!(label_key("007"), label_key("7"));
    }
}
