//! Finding a column, a sheet or a label by a name that may be spelt a little differently.

use std::borrow::Cow;
use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::any_number;
use super::number::number_text;
use crate::text::{bracketed_unit, printable};

/// Text as it is kept: in one Unicode form, with single spaces.
pub fn tidy(text: &str) -> String {
    if is_plain(text) {
        return text.into();
    }
    text.split_whitespace().collect::<Vec<_>>().join(" ").nfc().collect()
}

/// Whether it is of printable ASCII with single spaces, as most texts are.
fn is_plain(text: &str) -> bool {
    text.bytes().all(|byte| (b' '..=b'~').contains(&byte))
        && !(text.starts_with(' ') || text.ends_with(' '))
        && !text.as_bytes().windows(2).any(|pair| pair == b"  ")
}

/// What the spellings of one label share, whatever their case, width or closing full stop. The
/// apostrophe is the one that guards `'=a` in a spreadsheet.
pub fn fold(text: &str) -> String {
    let text: Cow<str> =
        if is_plain(text) { text.into() } else { printable(&tidy(text)).nfkc().collect() };
    let core = text.trim_start_matches('\'').trim_end_matches('.');
    match any_number(core).filter(|_| core.len() <= 15) {
        Some(number) => number_text(number),
        None if core.is_empty() => text.into(),
        None => core.to_lowercase(),
    }
}

/// As [`fold`], but a number's own spelling counts: `9.0` is `9`, but `1.10` is not `1.1`, nor
/// `007` `7`.
pub fn label_key(text: &str) -> String {
    let text = tidy(text);
    let key = fold(&text);
    let digits = text.trim_start_matches(['+', '\'']);
    let whole = digits.split_once(['.', ',']).filter(|(_, rest)| rest.bytes().all(|b| b == b'0'));
    let is_respelt = text.is_ascii() && whole.map_or(digits, |(whole, _)| whole) != key;
    if is_respelt && any_number(&text).is_some() { text } else { key }
}

/// 1 for `true` and 0 for `false`, in any case.
pub fn truth_value(text: &str) -> Option<f64> {
    let truth: bool = text.trim().to_lowercase().parse().ok()?;
    Some(truth.into())
}

fn truth_as_digit(text: &str) -> String {
    truth_value(text).map_or_else(|| fold(text), number_text)
}

/// Letters and digits alone: `Bill length (mm)` is `bill_length_mm`.
fn bare(text: &str) -> String {
    let bare: String = fold(text).chars().filter(|c| c.is_alphanumeric()).collect();
    if bare.is_empty() { text.into() } else { bare }
}

/// The words of a name in lower case: `PassengerId` and `passenger_id` have the same two.
pub fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in name.chars() {
        if c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    let words = spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

/// Whether the first or the last of a name's `words` is one of `known`.
pub fn begins_or_ends_with(words: &[String], known: &[&str]) -> bool {
    words.first().into_iter().chain(words.last()).any(|word| known.contains(&word.as_str()))
}

/// Whether a name says that its column is a result, as `y` and `model_output` do.
pub fn is_result_name(name: &str) -> bool {
    let results = ["y", "target", "output", "out", "label", "response"];
    words(name).last().is_some_and(|last| results.contains(&last.trim_end_matches('s')))
}

/// As [`is_result_name`], for a MATLAB variable. Its toolbox calls the targets `t`.
pub fn is_result_variable(name: &str) -> bool {
    let field = name.rsplit('.').next().unwrap_or(name);
    field.eq_ignore_ascii_case("t") || is_result_name(name)
}

/// The units in two spellings of a name, if the spelling changes them: `P (mW)` and `P (MW)`, or
/// `cost ($)` and `cost (€)`.
pub fn other_units<'a>(one: &'a str, other: &'a str) -> Option<[&'a str; 2]> {
    let unit = |name: &'a str| {
        let last_word = || name.rsplit_once([' ', '_', '/']).map(|(_, word)| (word, false));
        bracketed_unit(name).map(|unit| (unit, true)).or_else(last_word)
    };
    let (one, is_bracketed) = unit(one)?;
    let (other, is_also_bracketed) = unit(other)?;
    let are_bracketed = is_bracketed && is_also_bracketed;
    let signs = |unit: &str| unit.replace(|c| !"%‰$€£¥".contains(c), "");
    let changes: Vec<_> = one.chars().zip(other.chars()).filter(|(a, b)| a != b).collect();
    // Milli and mega, metre and molar, nano and newton, pico and peta, second and siemens.
    let changes_a_symbol = matches!(changes[..], [(letter, _)] if "mMnNpPsS".contains(letter))
        && one.len() > 1
        && one.eq_ignore_ascii_case(other);
    let is_symbol =
        one.chars().skip(1).any(char::is_uppercase) || (are_bracketed && one.len() <= 4);
    let differ = (changes_a_symbol && is_symbol) || (are_bracketed && signs(one) != signs(other));
    differ.then_some([one, other])
}

/// What is left of a name at one degree of likeness.
type Key = fn(&str) -> String;

/// An index of names, searched from the strictest likeness to the loosest.
pub struct Names {
    count: usize,
    /// A key that two names share finds neither.
    tiers: Vec<(Key, HashMap<String, Option<usize>>)>,
}

impl Names {
    /// An index of the names of columns or sheets.
    pub fn new(names: &[String]) -> Self {
        Self::with_keys(names, &[str::to_owned, fold, bare])
    }

    /// An index of labels, which punctuation tells apart: `A+` is not `A-`.
    pub fn of_labels(labels: &[String]) -> Self {
        Self::with_keys(labels, &[tidy, label_key, fold, truth_as_digit])
    }

    fn with_keys(names: &[String], keys: &[Key]) -> Self {
        let tier = |&key: &Key| {
            let mut index = HashMap::new();
            for (position, name) in names.iter().enumerate() {
                index.entry(key(name)).and_modify(|found| *found = None).or_insert(Some(position));
            }
            (key, index)
        };
        Self { count: names.len(), tiers: keys.iter().map(tier).collect() }
    }

    /// The place of the name that is most like this one, if just one is.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.tiers.iter().find_map(|(key, index)| *index.get(&key(name))?)
    }

    /// By name, or else by number from 1.
    pub fn find_or_count(&self, name: &str) -> Option<usize> {
        let counted = || name.trim().parse::<usize>().ok()?.checked_sub(1);
        self.find(name).or_else(|| counted().filter(|&index| index < self.count))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_found_by_the_strictest_likeness_that_tells_it_apart() {
        let names = Names::new(&["t", "T", "Bill length (mm)"].map(String::from));
        let given = ["T", "t", "t.", "bill_length_mm", "3", "4"];
        let found = given.map(|name| names.find_or_count(name));
        assert_eq!(found, [Some(1), Some(0), None, Some(2), Some(2), None]);
    }

    #[test]
    fn a_change_of_case_is_a_change_of_unit_only_where_it_alters_a_symbol() {
        assert_eq!(other_units("P (mW)", "P (MW)"), Some(["mW", "MW"]));
        assert_eq!(other_units("cost ($)", "cost (€)"), Some(["$", "€"]));
        assert_eq!(other_units("load (kg)", "LOAD (KG)"), None);
        assert_eq!(other_units("body mass", "body Mass"), None);
    }
}
