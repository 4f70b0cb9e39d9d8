//! Reads a column's words as numbers, where the column as a whole shows that they are.
//!
//! One cell does not tell: `<5` is a detection limit among measurements and a band among bands,
//! and `9:30` is a duration, a time of day or a ratio. Every cell keeps its word, so a model that
//! took the column for labels still finds them.

use std::collections::{BTreeMap, HashSet};

use crate::data::cell::dates::is_date;
use crate::data::cell::look::{Markers, is_placeholder};
use crate::data::cell::measure::{Measure, MeasureForm, seconds};
use crate::data::cell::number::Decimal;
use crate::data::column::kind::{are_few_codes, are_labels};
use crate::data::error::quoted;
use crate::data::source::{ColumnReading, Measures, Reading};
use crate::data::table::Column;
use crate::data::{Note, Table, limits};
use crate::text::{counted, listed};

/// How a table writes its numbers and its missing cells.
#[derive(Clone, Debug, Default)]
pub struct Notation {
    pub decimal: Decimal,
    pub markers: Markers,
}

/// The words of a column that are not numbers already, each with what it may mean.
struct Words<'a> {
    words: Vec<Word<'a>>,
    /// How many cells are plain numbers.
    numbers: usize,
}

struct Word<'a> {
    index: usize,
    text: &'a str,
    count: usize,
    measure: Option<Measure<'a>>,
}

/// What is to become of a column's words.
#[derive(Default)]
struct Conversion {
    /// By the word's index. NaN is a missing cell.
    values: BTreeMap<usize, f64>,
    measures: Measures,
    /// The rules that were used, as phrases.
    rules: Vec<String>,
}

impl Notation {
    /// That of a table which has been read.
    pub fn of(table: &Table) -> Self {
        Self { decimal: table.reading.decimal, markers: Markers::default() }
    }

    /// That of each column of a known reading.
    pub fn of_columns(known: &Reading) -> impl Iterator<Item = Self> {
        let of_column = |column: &ColumnReading| Self {
            decimal: known.decimal,
            markers: Markers::only(&column.missing),
        };
        known.columns.iter().map(of_column)
    }

    /// A column that is known to hold numbers, if every one of its words can be read as one.
    pub fn as_numbers(&self, column: &Column) -> Option<Column> {
        let words = self.words(column)?;
        let mut converted = column.clone();
        self.conversion(&words, words.guess_measures(column)).apply(&mut converted);
        let are_usable = converted.present_numbers().all(|number| number.abs() <= limits::LARGEST);
        (are_usable && !converted.has_words()).then_some(converted)
    }

    /// Converts the columns that hold numbers. Says by which rules, under each column's index.
    pub fn apply(&self, table: &mut Table) -> BTreeMap<usize, Note> {
        let mut notes = BTreeMap::new();
        let has_dates = |column: &Column| {
            let first = column.word_cells().next();
            first.is_some_and(|(_, word)| is_date(word) && seconds(word).is_none())
        };
        let dated: Vec<bool> = table.columns.iter().map(has_dates).collect();
        for (index, column) in table.columns.iter_mut().enumerate() {
            let follows_date = index > 0 && dated[index - 1];
            // `2024 Q1` and `2024 Mar` are no numbers with a unit.
            let Some(words) = self.words(column).filter(|_| !dated[index]) else { continue };
            if words.are_numbers(column, &self.markers) && !words.are_times(column, follows_date) {
                let conversion = self.conversion(&words, words.guess_measures(column));
                notes.extend(conversion.apply(column).map(|note| (index, note)));
            }
        }
        notes
    }

    /// Converts a column as was decided before.
    pub fn convert(&self, column: &mut Column, measures: &Measures) {
        if let Some(words) = self.words(column) {
            self.conversion(&words, measures.clone()).apply(column);
        }
    }

    /// None if there are no words, or if the first of them show that it is a column of text.
    fn words<'a>(&self, column: &'a Column) -> Option<Words<'a>> {
        let may_be_number = |(_, text): (usize, &str)| {
            is_placeholder(text) || Measure::parse(text, self.decimal).is_some()
        };
        if !column.word_cells().take(100).any(may_be_number) {
            return None;
        }
        let mut counts = vec![0; column.words.len()];
        for index in column.word_cells().filter_map(|(row, _)| column.word_index(row)) {
            counts[index] += 1;
        }
        let word = |(index, count): (usize, usize)| {
            let text = &*column.words[index];
            Word { index, text, count, measure: Measure::parse(text, self.decimal) }
        };
        let words = counts.into_iter().enumerate().filter(|&(_, count)| count > 0).map(word);
        Some(Words { words: words.collect(), numbers: column.present_numbers().count() })
    }

    fn conversion(&self, words: &Words, measures: Measures) -> Conversion {
        let Measures { ref unit, multiplies } = measures;
        let factor = |measure: &Measure| measure.multiplier().filter(|_| multiplies);
        let unit_of = |measure: &Measure| unit_of(measure, multiplies);
        let mut conversion = Conversion::default();
        let mut forms = BTreeMap::<MeasureForm, (&str, usize)>::new();
        for (word, measure) in words.measures() {
            let is_bare_bound = measure.is_bound() && unit_of(measure).is_empty();
            if unit_of(measure) != *unit && !is_bare_bound {
                continue;
            }
            let number = measure.number() * factor(measure).unwrap_or(1.0);
            let is_missing = self.markers.has_number(number);
            conversion.values.insert(word.index, if is_missing { f64::NAN } else { number });
            forms.entry(measure.form).or_insert((word.text, 0)).1 += word.count;
        }
        if multiplies {
            conversion.rules.push("K is a thousand, M a million and B a billion".into());
        }
        let rules = forms.into_iter().filter_map(|(form, (text, count))| rule(form, text, count));
        conversion.rules.extend(rules);

        let placeholders: Vec<&Word> = words.placeholders().collect();
        conversion.values.extend(placeholders.iter().map(|word| (word.index, f64::NAN)));
        if !placeholders.is_empty() {
            let texts = listed(placeholders.iter().map(|word| quoted(word.text)), 3);
            let cells = counted(placeholders.iter().map(|word| word.count).sum(), "cell");
            conversion.rules.push(format!("{texts} is a missing value ({cells})"));
        }
        conversion.measures = measures;
        conversion
    }
}

fn rule(form: MeasureForm, example: &str, count: usize) -> Option<String> {
    let meaning = match form {
        MeasureForm::Plain | MeasureForm::Joined => return None,
        MeasureForm::Negative => "is negative",
        MeasureForm::WithError => "is taken without its error",
        MeasureForm::Below => "is half its limit, as an input",
        MeasureForm::Above => "is its limit, as an input",
        MeasureForm::Duration if seconds(example).is_none() => "is a duration",
        MeasureForm::Duration if has_one_colon(example) => "is minutes and seconds",
        MeasureForm::Duration => "is hours, minutes and seconds",
    };
    Some(format!("a value such as {} {meaning} ({})", quoted(example), counted(count, "cell")))
}

impl Word<'_> {
    /// As `>50K`, `4K` and `1:10` could, and `$4.50` and `-` could not.
    fn could_be_label(&self) -> bool {
        match self.measure {
            Some(measure) => {
                measure.is_bound()
                    || measure.form == MeasureForm::Joined
                    || has_one_colon(self.text)
            }
            None => !is_placeholder(self.text) || self.text.contains(char::is_alphabetic),
        }
    }
}

impl<'a> Words<'a> {
    fn measures(&self) -> impl Iterator<Item = (&Word<'a>, &Measure<'a>)> + Clone {
        self.words.iter().filter_map(|word| Some((word, word.measure.as_ref()?)))
    }

    fn placeholders(&self) -> impl Iterator<Item = &Word<'a>> + Clone {
        self.words.iter().filter(|word| is_placeholder(word.text))
    }

    /// Whether the column is mostly numbers, and not labels that look like them.
    fn are_numbers(&self, column: &Column, markers: &Markers) -> bool {
        let filled = self.numbers + self.words.iter().map(|word| word.count).sum::<usize>();
        let measured: usize = self.measures().map(|(word, _)| word.count).sum();
        let placeholders: usize = self.placeholders().map(|word| word.count).sum();
        let others = filled - self.numbers - measured - placeholders;
        if self.numbers + measured <= others {
            return false;
        }
        let mut plain = HashSet::new();
        for number in column.present_numbers() {
            plain.insert(number.to_bits());
            if plain.len() > 100 {
                return true;
            }
        }
        let distinct = plain.len() + self.words.len();
        if self.numbers == 0 {
            let could_be_labels =
                others > 0 || self.measures().all(|(word, _)| word.could_be_label());
            return !(could_be_labels && are_labels(distinct, filled));
        }
        // `1`, `2`, `3` and `>3`; or `None`, `5` and `10`. A dash is no label unless the user says
        // so.
        let is_label = |word: &Word| word.could_be_label() || markers.keeps(word.text);
        let has_fractions = column.present_numbers().any(|number| number.fract() != 0.0);
        let has_gaps = spans_more_than(column, 2 * distinct);
        let has_limits = self.measures().any(|(_, m)| m.is_bound()) && (has_fractions || has_gaps);
        let are_codes = self.words.iter().all(is_label)
            && are_few_codes(distinct, filled, self.words.iter().map(|word| word.count));
        has_limits || !are_codes
    }

    /// Whether these are times of day, and not durations: they could all be, and either follow a
    /// date or run on from row to row as a clock does.
    fn are_times(&self, column: &Column, follows_date: bool) -> bool {
        let is_time =
            |(word, _): (&Word, &Measure)| seconds(word.text).is_some() && is_date(word.text);
        if self.measures().next().is_none() || !self.measures().all(is_time) {
            return false;
        }
        let times = column.word_cells().take(1000).filter_map(|(_, word)| seconds(word));
        let times: Vec<f64> = times.collect();
        let steps = times.len().saturating_sub(1);
        let rises = times.windows(2).filter(|pair| pair[1] >= pair[0]).count();
        let falls = times.windows(2).filter(|pair| pair[1] <= pair[0]).count();
        // The clock may pass midnight once, however few the rows.
        let runs_on = 4 * (rises.max(falls) + 1) >= 3 * (steps + 1);
        // The results of a race are in order too, but are short and unevenly spaced.
        let evens = times.windows(3).filter(|t| t[2] - t[1] == t[1] - t[0]).count();
        let is_late =
            |word: &Word| word.text.split(':').next().and_then(|h| h.parse().ok()) >= Some(7);
        follows_date || (runs_on && (2 * evens + 2 >= steps || self.words.iter().any(is_late)))
    }

    /// The commonest unit is the column's, unless some of its numbers have none.
    fn guess_measures(&self, column: &Column) -> Measures {
        let has_plain = column.present_numbers().any(|number| number != 0.0);
        let multiplies = self.have_multipliers(has_plain);
        let mut units = BTreeMap::<String, usize>::new();
        for (word, measure) in self.measures() {
            *units.entry(unit_of(measure, multiplies)).or_default() += word.count;
        }
        let commonest = units.into_iter().max_by_key(|(_, count)| *count).map(|(unit, _)| unit);
        Measures { unit: commonest.filter(|_| !has_plain).unwrap_or_default(), multiplies }
    }

    /// `K` throughout a column may be kelvins, and `M` moles in a litre, so there it is a unit.
    fn have_multipliers(&self, has_plain: bool) -> bool {
        let mut scaled = self.measures().filter(|(_, measure)| measure.multiplier().is_some());
        let Some((word, first)) = scaled.next() else { return false };
        !first.prefix.is_empty()
            || (has_plain && !word.text.contains(' '))
            || scaled.any(|(_, measure)| measure.multiplier() != first.multiplier())
    }
}

fn unit_of(measure: &Measure, multiplies: bool) -> String {
    if multiplies && measure.multiplier().is_some() {
        return measure.prefix.to_owned();
    }
    [measure.prefix, measure.suffix].concat()
}

fn has_one_colon(text: &str) -> bool {
    text.matches(':').count() == 1
}

fn spans_more_than(column: &Column, width: usize) -> bool {
    let low = column.present_numbers().fold(f64::INFINITY, f64::min);
    column.present_numbers().any(|number| number - low > width as f64)
}

impl Conversion {
    fn apply(self, column: &mut Column) -> Option<Note> {
        if self.values.is_empty() {
            return None;
        }
        let mut values = vec![None; column.words.len()];
        for (index, value) in self.values {
            values[index] = Some(value);
            if value.is_nan() {
                column.missing_words.push(index);
            }
        }
        for row in 0..column.word_codes.len() {
            if let Some(value) = column.word_index(row).and_then(|index| values[index]) {
                column.numbers[row] = value;
            }
        }
        let mut text = format!("Read {} as numbers", quoted(&column.name));
        let unit = &self.measures.unit;
        if !unit.is_empty() {
            text += &format!(" in {}", quoted(unit));
            column.unit = Some(unit.clone());
        }
        column.measures = Some(self.measures);
        if !self.rules.is_empty() {
            text += &format!(": {}", self.rules.join("; "));
        }
        Some(Note::info(text + "."))
    }
}
