//! Cells to a column: each is parsed once, straight to a number where it is one.

use std::collections::HashSet;
use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

use super::notation::Notation;
use crate::data::cell::number::{is_code, number_text};
use crate::data::column::kind::are_labels;
use crate::data::error::quoted;
use crate::data::table::Column;
use crate::data::{Note, limits};
use crate::text::{counted, shell_word};

/// With more distinct texts than this among its first cells, a column's numbers are no labels.
const MOST_FIRST_LABELS: usize = 200;

/// The words met so far in one column.
#[derive(Clone, Default)]
pub struct Vocabulary {
    pub notation: Notation,
    /// The index of each among the column's words, with the hash that finds it.
    indices: HashTable<(u32, u32)>,
    hasher: RandomState,
    /// The numbers may be labels, so `1.10` must not become `1.1`.
    keeps_spellings: bool,
    /// The first word that was taken for a missing cell, such as `NA`, and how often it was.
    marker: Option<(Box<str>, usize)>,
}

impl Vocabulary {
    /// For a column that begins with these cells.
    pub fn new<'a>(first_cells: impl Iterator<Item = &'a str>, notation: Notation) -> Self {
        let distinct: HashSet<&str> = first_cells.collect();
        Self { notation, keeps_spellings: distinct.len() <= MOST_FIRST_LABELS, ..Self::default() }
    }

    /// Whether the column whose words these are has this one.
    pub fn has(&self, column: &Column, text: &str) -> bool {
        self.find(text, self.hash(text), &column.words).is_some()
    }

    /// The cell's number, if there is nothing else to keep of it.
    #[inline]
    pub fn plain_number(&self, text: &str) -> Option<f64> {
        let number = self.notation.decimal.parse(text)?;
        let is_spelt = is_code(text) || (self.keeps_spellings && has_own_spelling(text));
        (!is_spelt && !self.notation.markers.has_number(number)).then_some(number)
    }

    /// Adds cells that came as numbers. NaN is a missing one.
    pub fn push_numbers(&mut self, column: &mut Column, numbers: &[f64]) {
        let markers = &self.notation.markers;
        let are_finite = numbers.iter().fold(true, |all, number| all & !number.is_infinite());
        if are_finite && markers.numbers().is_empty() {
            return column.numbers.extend(numbers);
        }
        for &number in numbers {
            if number.is_infinite() {
                self.push(column, &number.to_string());
            } else if self.notation.markers.has_number(number) {
                column.note_mark(&number_text(number));
                column.numbers.push(f64::NAN);
            } else {
                column.numbers.push(number);
            }
        }
    }

    /// Adds a cell to the end of the column whose words these are.
    #[inline]
    pub fn push(&mut self, column: &mut Column, text: &str) {
        let notation = &self.notation;
        let (number, is_spelt) = match notation.decimal.parse(text) {
            Some(number) if notation.markers.has_number(number) => {
                column.note_mark(&number_text(number));
                (f64::NAN, false)
            }
            Some(number) => {
                let may_be_label =
                    self.keeps_spellings && column.words.len() <= limits::LABELS.most;
                (number, is_code(text) || (may_be_label && has_own_spelling(text)))
            }
            None if notation.markers.has_word(text) => {
                self.count_marker(text);
                column.note_mark(text);
                (f64::NAN, false)
            }
            None => (f64::NAN, true),
        };
        if is_spelt {
            let code = self.code(text, &mut column.words);
            column.word_codes.resize(column.numbers.len(), 0);
            column.word_codes.push(code);
        }
        column.numbers.push(number);
    }

    /// Empties the column, and gives its cells. Words are kept for later cells only while they are
    /// few enough to be labels, so that memory does not grow with a stream.
    pub fn take_cells(&mut self, column: &mut Column) -> Column {
        let numbers = std::mem::take(&mut column.numbers);
        let word_codes = std::mem::take(&mut column.word_codes);
        let taken = Column { numbers, word_codes, is_partial: true, ..column.clone() };
        if column.words.len() > limits::LABELS.most {
            column.words.clear();
            self.indices.clear();
        }
        taken
    }

    /// 1 + the index of `text` among the column's `words`, to which it is added if it is new.
    fn code(&mut self, text: &str, words: &mut Vec<Box<str>>) -> u32 {
        let hash = self.hash(text);
        let index = self.find(text, hash, words).unwrap_or_else(|| {
            let index = words.len() as u32;
            words.push(text.into());
            self.indices.insert_unique(widened(hash), (index, hash), |&(_, hash)| widened(hash));
            index
        });
        index + 1
    }

    fn hash(&self, text: &str) -> u32 {
        self.hasher.hash_one(text) as u32
    }

    fn find(&self, text: &str, hash: u32, words: &[Box<str>]) -> Option<u32> {
        let is_it = |&(index, own): &(u32, u32)| own == hash && *words[index as usize] == *text;
        self.indices.find(widened(hash), is_it).map(|&(index, _)| index)
    }

    fn count_marker(&mut self, text: &str) {
        if text.starts_with(char::is_alphabetic) {
            let (marker, count) = self.marker.get_or_insert_with(|| (text.into(), 0));
            *count += usize::from(**marker == *text);
        }
    }
}

/// A hash table looks at both ends of a hash.
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// Says that a word such as `NA` may have been a label, unless it also stands among numbers.
pub fn marker_note(columns: &[Column], vocabularies: &[Vocabulary]) -> Option<Note> {
    let marked = columns.iter().zip(vocabularies);
    let marked = marked.filter_map(|(column, words)| Some((column, words.marker.as_ref()?)));
    let has_labels = |column: &Column| {
        column.word_cells().nth(column.filled() / 2).is_some()
            && are_labels(column.words.len(), column.filled())
    };
    let (column, (marker, count)) = marked.clone().find(|(column, _)| has_labels(column))?;
    let mut others = marked.filter(|(_, (other, _))| other == marker);
    if others.any(|(other, _)| !other.has_words() && !other.is_empty()) {
        return None;
    }
    Some(Note::omission(format!(
        "Took {} in {} for a missing value ({}). If it is a label, give --not-missing {}.",
        quoted(marker),
        quoted(&column.name),
        counted(*count, "cell"),
        shell_word(marker)
    )))
}

/// Whether a number is written otherwise than it would be printed: `1.10`, `01.5`, `12E3`.
fn has_own_spelling(text: &str) -> bool {
    match text.as_bytes() {
        [b'0', b'0'..=b'9', ..] | [b'+', ..] => true,
        [rest @ .., b'0'] if rest.contains(&b'.') => true,
        bytes => bytes.iter().any(|byte| matches!(byte, b'e' | b'E')),
    }
}
