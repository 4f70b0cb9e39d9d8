//! Finds the name of a variable at the start of a formula's text. Names may hold spaces and signs.

/// Whether a character can be part of a bare word.
pub fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Whether a word of `text` ends at this byte.
fn ends_word(text: &str, at: usize) -> bool {
    !(text[..at].ends_with(is_in_word) && text[at..].starts_with(is_in_word))
}

/// How much of a name must be written.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Whole,
    FirstWords,
}

/// The place of the name that `text` begins with, and how many bytes stand for it. The longest
/// match wins, then the one in the same case. None if two are as good.
pub fn leading_name(text: &str, names: &[String], extent: Extent) -> Option<(usize, usize)> {
    let mut matches = Vec::new();
    for (place, name) in names.iter().enumerate() {
        if let Some(length) = matched_length(text, name, extent) {
            let is_exact = text[..length] == **name;
            matches.push(((length, is_exact), place));
        }
    }
    matches.sort_unstable();
    let (best @ (length, _), place) = matches.pop()?;
    matches.last().is_none_or(|(next, _)| *next < best).then_some((place, length))
}

/// The most bytes at the start of `text` that can stand for `name`, in any case.
fn matched_length(text: &str, name: &str, extent: Extent) -> Option<usize> {
    let may_stop_at = |at: usize| {
        extent == Extent::FirstWords
            && name[..at].ends_with(is_in_word)
            && !name[at..].starts_with(char::is_alphanumeric)
    };
    let mut longest = None;
    for ((in_text, a), (in_name, b)) in text.char_indices().zip(name.char_indices()) {
        if !a.to_lowercase().eq(b.to_lowercase()) {
            break;
        }
        let text_end = in_text + a.len_utf8();
        let name_end = in_name + b.len_utf8();
        if ends_word(text, text_end) && (name_end == name.len() || may_stop_at(name_end)) {
            longest = Some(text_end);
        }
    }
    longest
}
