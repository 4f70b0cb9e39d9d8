//! The engine's messages in Python's words.
//!
//! The engine writes an option as `--name` or `--name value`, and puts commands and the user's own
//! words in backticks. The table of options says which are switches, and whether the word that
//! follows one is its value.

use super::{FOR_AUTO, FOR_TRAIN, FlagForm, OptionDefinition, find};

/// The arguments that are not called as their flags are.
const RENAMED: [(&str, &str); 4] =
    [("as", "as_"), ("set", "settings"), ("label", "labels"), ("limit", "limits")];
/// The switches of a model's methods, which are not in the table.
const METHOD_SWITCHES: [&str; 6] = ["beyond", "derivatives", "float32", "force", "keep", "shap"];
/// The words that mean something to an option that takes any text.
const SPECIAL_TEXTS: [&str; 2] = ["none", "comma"];
const PLACEHOLDERS: [&str; 5] = ["N", "H", "K", "M", "FILE"];
const PHRASES: [(&str, &str); 10] = [
    ("`nntop auto`", "`nntop.auto()`"),
    ("`nntop auto --init`", "`nntop.auto(init=...)`"),
    ("`nntop auto DATA --init RUN`", "`nntop.auto(data, init=RUN)`"),
    ("`nntop forecast`", "`forecast()`"),
    ("`nntop forecast --interval`", "`forecast(interval=...)`"),
    ("`nntop predict`", "`predict()`"),
    ("`nntop train`", "`nntop.train()`"),
    ("`nntop train --init`", "`nntop.train(init=...)`"),
    ("`nntop train --simulate`", "`nntop.train(simulate=True)`"),
    ("INPUT=LOW..HIGH", "a tuple, `(low, high)`"),
];
/// An estimator has no `task` or `target`, and searches by an argument.
const OF_ESTIMATORS: [(&str, &str); 4] = [
    ("`target`", "`y`"),
    ("`task='classification'`", "`nntop.Classifier`"),
    ("`task='regression'`", "`nntop.Regressor`"),
    ("`nntop.auto()`", "`auto=True`"),
];

/// The text with the arguments of Python's functions, or of its estimators, in place of flags.
pub fn in_python(text: &str, for_estimator: bool) -> String {
    let mut reworded = String::new();
    let mut rest = text;
    while let Some(next) = rest.chars().next() {
        let is_within_word =
            reworded.ends_with(|last: char| last.is_alphanumeric() || "_/-".contains(last));
        let phrase = PHRASES.iter().find(|(phrase, _)| rest.starts_with(phrase));
        let phrase = phrase.map(|(phrase, python)| (phrase.len(), python.to_string()));
        let Some((length, python)) = phrase.or_else(|| flag(rest).filter(|_| !is_within_word))
        else {
            let quoted = rest.strip_prefix('`').and_then(|inside| inside.find('`'));
            let (kept, after) = rest.split_at(quoted.map_or(next.len_utf8(), |end| end + 2));
            reworded += kept;
            rest = after;
            continue;
        };
        reworded +=
            replacement(&OF_ESTIMATORS, &python).filter(|_| for_estimator).unwrap_or(&python);
        rest = &rest[length..];
    }
    reworded
}

fn replacement(pairs: &[(&str, &'static str)], text: &str) -> Option<&'static str> {
    pairs.iter().find(|(old, _)| *old == text).map(|(_, new)| *new)
}

/// If the text begins with a flag: its length with that of any value, and the same as an argument.
fn flag(text: &str) -> Option<(usize, String)> {
    let rest = text.strip_prefix("--")?;
    let name = rest.split(|next: char| !matches!(next, 'a'..='z' | '0'..='9' | '-')).next()?;
    let name =
        Some(name.trim_end_matches('-')).filter(|name| name.starts_with(char::is_alphabetic))?;
    let length = "--".len() + name.len();
    let argument = replacement(&RENAMED, name).unwrap_or(name).replace('-', "_");
    let definition = find(FOR_TRAIN, name).or(find(FOR_AUTO, name));
    let is_switch = definition.is_some_and(|definition| definition.form == FlagForm::Switch);
    if is_switch || METHOD_SWITCHES.contains(&name) {
        return Some((length, format!("`{argument}=True`")));
    }
    let word = next_word(&text[length..]);
    Some(match literal(word, definition) {
        Some(value) => (length + 1 + word.len(), format!("`{argument}={value}`")),
        None => (length, format!("`{argument}`")),
    })
}

/// What follows one space, less the punctuation after it.
fn next_word(text: &str) -> &str {
    let word = text.strip_prefix(' ').and_then(|text| text.split(char::is_whitespace).next());
    let word = word.unwrap_or_default();
    if word.len() == 1 { word } else { word.trim_end_matches([',', '.', ';', ':', ')']) }
}

/// The word as Python would write it, if it is the option's value and not the rest of a sentence.
fn literal(word: &str, definition: Option<&OptionDefinition>) -> Option<String> {
    if word.parse::<f64>().is_ok_and(f64::is_finite) || PLACEHOLDERS.contains(&word) {
        return Some(word.into());
    }
    let takes = |text| definition.is_some_and(|definition| definition.check(text).is_ok());
    // One that takes any text, such as a column's name, would take the next word of any sentence.
    let takes_any_text = takes("any text");
    let is_value =
        !word.is_empty() && takes(word) && (!takes_any_text || SPECIAL_TEXTS.contains(&word));
    is_value.then(|| match word {
        "yes" => "True".into(),
        "no" => "False".into(),
        _ => format!("'{word}'"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_are_reworded_and_the_users_own_words_are_not() {
        for (text, expected) in [
            ("give --folds 4 or fewer", "give `folds=4` or fewer"),
            ("or give --group none to score", "or give `group='none'` to score"),
            ("give --header no, or --scale std.", "give `header=False`, or `scale='std'`."),
            ("give --delimiter comma.", "give `delimiter='comma'`."),
            ("--split or --target names it", "`split` or `target` names it"),
            ("leave out --target-transform", "leave out `target_transform`"),
            ("add --simulate or --force", "add `simulate=True` or `force=True`"),
            ("`nntop auto --init` continues it", "`nntop.auto(init=...)` continues it"),
            ("there is no column `--target 5`", "there is no column `--target 5`"),
            ("runs/--out/a--b.csv -- 强度 `", "runs/--out/a--b.csv -- 强度 `"),
        ] {
            assert_eq!(in_python(text, false), expected);
        }
    }

    #[test]
    fn an_estimator_is_told_of_its_own_arguments() {
        let text = "--task regression with --target, for the column `target`";
        assert_eq!(in_python(text, true), "`nntop.Regressor` with `y`, for the column `target`");
    }
}
