//! Words and numbers as people read them, and users' text made safe to show.

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// Replaces the characters that a terminal would obey rather than show.
pub fn printable(text: &str) -> String {
    let shown = |c: char| match c {
        '\t' | '\n' | '\r' => ' ',
        _ if is_obeyed(c) => '\u{fffd}',
        _ => c,
    };
    text.chars().map(shown).collect()
}

fn is_obeyed(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Indented JSON with an ending newline, in which all that a terminal would obey is escaped.
pub fn json(value: &impl serde::Serialize) -> String {
    escaped(&format!("{:#}\n", serde_json::json!(value)))
}

/// The same on one line.
pub fn json_line(value: &impl serde::Serialize) -> String {
    escaped(&(serde_json::to_string(value).unwrap_or_default() + "\n"))
}

fn escaped(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if c != '\n' && is_obeyed(c) {
            escaped += &format!("\\u{:04x}", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// Cuts printable text to `width` terminal cells, with an ellipsis where it was cut.
pub fn clip(text: &str, width: usize) -> String {
    let text = printable(text);
    if text.width() <= width {
        return text;
    }
    let mut used = 0;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used < width
    };
    text.chars().take_while(fits).chain((width > 0).then_some('…')).collect()
}

/// Exactly `width` terminal cells, the text on the left.
pub fn pad(text: &str, width: usize) -> String {
    let text = clip(text, width);
    let gap = width.saturating_sub(text.width());
    text + &" ".repeat(gap)
}

/// A cell of a CSV file that a spreadsheet will show, and not run as a formula.
pub fn spreadsheet_text(text: &str) -> String {
    let text = printable(text);
    let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
    let runs = text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number;
    if runs { format!("'{text}") } else { text }
}

/// The user's own cell, for a CSV file. It is changed only if a terminal would obey it, or if a
/// spreadsheet could run something in it, as it cannot in `+49 30 1234` or `- a point`.
pub fn copied_text(text: &str) -> String {
    let shown = |c: char| if is_obeyed(c) && !"\t\n\r".contains(c) { '\u{fffd}' } else { c };
    let text: String = text.chars().map(shown).collect();
    let start = text.trim_start();
    let calculates = start.strip_prefix(['+', '-']).is_some_and(|rest| {
        rest.contains(['(', '|', '!', '=', '+', '*', '/', '^', '&'])
            && start.parse::<f64>().is_err()
    });
    if calculates || start.starts_with(['=', '@']) { format!("'{text}") } else { text }
}

/// A number to `digits` significant digits, with an exponent only when it is very large or small.
pub fn significant(value: f64, digits: usize) -> String {
    if value == 0.0 || !value.is_finite() {
        return format!("{}", value + 0.0);
    }
    let scientific = format!("{value:.*e}", digits - 1);
    let exponent: i32 = scientific.split_once('e').and_then(|(_, e)| e.parse().ok()).unwrap_or(0);
    if !(-4..6).contains(&exponent) {
        return scientific;
    }
    format!("{value:.*}", (digits as i32 - 1 - exponent).max(0) as usize)
}

/// A number to four significant digits, without trailing zeros: for settings and axis labels.
pub fn brief(value: f64) -> String {
    rounded(value, 4)
}

/// A number to at most `digits` significant digits, without trailing zeros.
pub fn rounded(value: f64, digits: usize) -> String {
    let text = significant(value, digits);
    let (digits, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
    if !digits.contains('.') {
        return text;
    }
    format!("{}{exponent}", digits.trim_end_matches('0').trim_end_matches('.'))
}

/// Three decimals, and more where those would round a near-perfect fit to 1.
pub fn r_squared(r2: f64) -> String {
    match r2 {
        ..-99.0 => significant(r2, 2),
        0.9995.. => format!("{r2:.5}"),
        _ => format!("{r2:.3}"),
    }
}

/// A share from 0 to 1, as `97.3%`.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// A whole number with its thousands marked: `1,599`.
pub fn thousands(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", thousands(count / 1000), count % 1000),
    }
}

/// `12 kB`, `3.4 MB`, `1.2 GB`.
pub fn byte_size(bytes: usize) -> String {
    match bytes {
        0..1_000_000 => format!("{} kB", bytes.div_ceil(1000)),
        1_000_000..1_000_000_000 => format!("{:.1} MB", bytes as f64 / 1e6),
        _ => format!("{:.1} GB", bytes as f64 / 1e9),
    }
}

/// A span of time in its largest whole unit.
pub fn duration(seconds: u64) -> String {
    match seconds {
        0..60 => format!("{seconds} s"),
        60..3600 => format!("{} min", seconds / 60),
        3600..172_800 => format!("{} h", seconds / 3600),
        _ => format!("{} d", seconds / 86_400),
    }
}

/// `1 row`, `1,599 rows`.
pub fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with('s') => "es",
        _ => "s",
    };
    format!("{} {noun}{ending}", thousands(count as u64))
}

/// The first few phrases with commas between them, and how many more there are.
pub fn first_few(phrases: &[String], most: usize) -> String {
    match phrases.len().saturating_sub(most) {
        0 | 1 => phrases.join(", "),
        more => format!("{} and {more} more", phrases[..most].join(", ")),
    }
}

/// The same of names, each cut short if it is long.
pub fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>, most: usize) -> String {
    let names: Vec<String> = names.into_iter().map(|name| clip(name.as_ref(), 40)).collect();
    first_few(&names, most)
}

/// `a`, `a and b`, `a, b and c`, with `word` for the "and".
pub fn joined(mut items: Vec<String>, word: &str) -> String {
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {word} {last}", items.join(", ")) }
}

/// `kN` of `load (kN)`.
pub fn bracketed_unit(name: &str) -> Option<&str> {
    Some(name.strip_suffix([')', ']'])?.rsplit_once(['(', '['])?.1)
}

/// Reads the value of `--hidden`. No layer comes out as one of 0 units.
pub fn layer_sizes(text: &str) -> Result<Vec<usize>, &'static str> {
    let text = if text.eq_ignore_ascii_case("none") { "0" } else { text };
    let sizes: Result<_, _> = text.split(['x', 'X', ',']).map(|size| size.trim().parse()).collect();
    sizes.map_err(|_| "give sizes such as 20 or 24x16, or 0 for none")
}

/// Hidden layers as `--hidden` takes them: `24x16`, or `none`.
pub fn layers(sizes: &[usize]) -> String {
    if sizes.is_empty() { "none".into() } else { dashed(sizes).replace('-', "x") }
}

/// A network's sizes, as `8-20-1`.
pub fn dashed(sizes: &[usize]) -> String {
    sizes.iter().map(usize::to_string).collect::<Vec<_>>().join("-")
}

/// Text as one word of a shell command.
pub fn shell_word(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "-_./=,".contains(c));
    if is_plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// The way out after an unknown name: the nearest of `known` if one is near, and the list.
pub fn suggest<S: AsRef<str>>(given: &str, known: impl IntoIterator<Item = S>) -> String {
    let known: Vec<S> = known.into_iter().collect();
    let choices = listed(&known, 30);
    match nearest(given, &known) {
        Some(name) => format!("did you mean `{}`? Choose from: {choices}", clip(name, 80)),
        None => format!("choose from: {choices}"),
    }
}

/// The known name that is most like an unknown one, if it is like enough to have been meant.
pub fn nearest<'a, S: AsRef<str>>(given: &str, known: &'a [S]) -> Option<&'a str> {
    let given = clip(given, 80).to_lowercase();
    let likeness = |name: &str| strsim::jaro_winkler(&given, &clip(name, 80).to_lowercase());
    let nearest = known.iter().map(S::as_ref).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    nearest.filter(|name| likeness(name) > 0.78)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_their_significant_digits() {
        let cases = [(31.234, "31.2"), (0.001, "0.00100"), (9.996, "10.0"), (2.5e-7, "2.50e-7")];
        for (value, text) in cases {
            assert_eq!(significant(value, 3), text);
        }
        assert_eq!([0.05, 1e10, 2000.0, -0.0].map(brief), ["0.05", "1e10", "2000", "0"]);
        assert_eq!(counted(1_002_003, "class"), "1,002,003 classes");
    }

    #[test]
    fn wide_characters_line_up_and_escapes_are_disarmed() {
        assert_eq!(pad("强度强度", 6), "强度… ");
        assert_eq!(printable("a\x1b[2J\nb"), "a\u{fffd}[2J b");
    }

    #[test]
    fn formulas_stay_text_and_numbers_stay_numbers() {
        assert_eq!(["=1+1", "-3", "@a", "b"].map(spreadsheet_text), ["'=1+1", "-3", "'@a", "b"]);
    }
}
