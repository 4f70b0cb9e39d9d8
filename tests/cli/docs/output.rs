//! Whether the output that a page shows is what a command printed.
//!
//! Processors differ in their last bits, and training enlarges that. So words must be the same, but
//! numbers need only be near, and the spaces that align them do not count.

/// Alone it stands for any lines, and at the end of a line for the rest of that line.
const ELISION: &str = "...";
/// The share of the larger number by which two may differ.
const TOLERANCE: f64 = 0.1;
/// A difference that never counts, for the sake of probabilities near 0.
const SLACK: f64 = 0.002;

pub fn matches(shown: &[&str], printed: &[&str]) -> bool {
    let Some((&first, rest)) = shown.split_first() else {
        return printed.is_empty();
    };
    if first == ELISION {
        return (0..=printed.len()).any(|skipped| matches(rest, &printed[skipped..]));
    }
    printed.first().is_some_and(|line| line_matches(first, line)) && matches(rest, &printed[1..])
}

fn line_matches(shown: &str, printed: &str) -> bool {
    let mut shown = words(shown);
    let mut printed = words(printed);
    if shown.last() == Some(&ELISION) {
        shown.pop();
        printed.truncate(shown.len());
    }
    shown.len() == printed.len() && shown.iter().zip(printed).all(|(a, b)| word_matches(a, b))
}

/// A comma or a colon ends a word too, as in CSV and JSON.
fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().flat_map(|word| word.split_inclusive([',', ':'])).collect()
}

fn word_matches(shown: &str, printed: &str) -> bool {
    match (Number::parse(shown), Number::parse(printed)) {
        (Some(shown), Some(printed)) => shown.is_near(&printed),
        _ => shown == printed,
    }
}

/// A word that is a number and punctuation, such as `(12.5%),`. A date or a name is none.
struct Number<'a> {
    before: &'a str,
    value: f64,
    after: &'a str,
}

impl<'a> Number<'a> {
    fn parse(word: &'a str) -> Option<Self> {
        let is_punctuation = |sign: char| sign.is_ascii_punctuation() && sign != '-';
        let start = word.len() - word.trim_start_matches(is_punctuation).len();
        let end = word.trim_end_matches(is_punctuation).len();
        let value = word.get(start..end)?.parse().ok().filter(|value: &f64| value.is_finite())?;
        Some(Self { before: &word[..start], value, after: &word[end..] })
    }

    fn is_near(&self, other: &Self) -> bool {
        let larger = self.value.abs().max(other.value.abs());
        let is_close = (self.value - other.value).abs() <= SLACK.max(TOLERANCE * larger);
        is_close && self.before == other.before && self.after == other.after
    }
}

#[test]
fn numbers_may_be_near_but_words_must_be_the_same() {
    let cases = [
        ("RMSE 2.18 (95%).", "RMSE   2.25 (93%).", true),
        ("60.25,0,2026-09-28", "60.3012,0,2026-09-28", true),
        ("0.0036", "0.0045", true),
        ("0.036", "0.045", false),
        (r#"{"y":60.25}"#, r#"{"y":60.3}"#, true),
        ("RMSE 2.18", "RMSE 2.5", false),
        ("RMSE 2.18", "RMSE -2.18", false),
        ("RMSE 2.18", "RMSE inf", false),
        ("RMSE 2.18", "MSE 2.18", false),
        ("RMSE 2.18", "RMSE 2.18 or so", false),
        ("95%", "95", false),
        ("60.25,0", "60.25,1", false),
        ("2026-09-28", "2026-09-29", false),
        ("P301", "P302", false),
        ("It beats ...", "It beats the mean.", true),
        ("It beats ...", "It loses to the mean.", false),
        ("It beats ...", "It", false),
    ];
    for (shown, printed, expected) in cases {
        assert_eq!(line_matches(shown, printed), expected, "{shown} | {printed}");
    }
}

#[test]
fn only_an_elision_passes_over_lines() {
    let printed = ["a", "b", "a", "c"];
    assert!(matches(&["...", "a", "c"], &printed));
    assert!(matches(&["a", "...", "c", "..."], &printed));
    assert!(!matches(&["a", "b"], &printed));
    assert!(!matches(&["b", "..."], &printed));
    assert!(!matches(&["...", "c", "...", "b", "..."], &printed));
}
