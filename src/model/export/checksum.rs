//! A checksum inside each export, by which a later one tells whether the user has changed it.

use std::ops::Range;

use memchr::memmem;

/// Stands in the content until the checksum is known. It must come before any of the user's text.
pub const BLANK: &str = "nntop checksum 0000000000000000";
const DIGITS: usize = 16;

/// Replaces the zeros of [`BLANK`] by the checksum of the content with those zeros.
pub fn filled_in(mut content: Vec<u8>) -> Vec<u8> {
    if let Some(digits) = find_digits(&content) {
        content[digits.clone()].fill(b'0');
        let checksum = format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&content));
        content[digits].copy_from_slice(checksum.as_bytes());
    }
    content
}

/// Whether this is an export just as it was written.
pub fn is_intact(content: &[u8]) -> bool {
    find_digits(content).is_some() && filled_in(content.to_vec()) == content
}

fn find_digits(content: &[u8]) -> Option<Range<usize>> {
    let label = &BLANK[..BLANK.len() - DIGITS];
    let start = memmem::find(content, label.as_bytes())? + label.len();
    let end = start + DIGITS;
    (end <= content.len()).then_some(start..end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_to_any_byte_is_noticed() {
        let content = filled_in(format!("/* {BLANK} */ y = 2 * x;").into());
        assert!(is_intact(&content));
        for at in 0..content.len() {
            let mut changed = content.clone();
            changed[at] ^= 1;
            assert!(!is_intact(&changed), "byte {at}");
        }
    }

    #[test]
    fn a_file_without_a_whole_checksum_is_not_taken_for_an_export() {
        for text in ["", "mine", BLANK, "notes on the nntop checksum of it"] {
            assert!(!is_intact(text.as_bytes()), "{text}");
        }
    }

    #[test]
    fn a_column_that_is_named_like_the_blank_keeps_its_name() {
        let content = filled_in(format!("{BLANK}; input: {BLANK}").into());
        assert!(is_intact(&content));
        assert!(content.ends_with(BLANK.as_bytes()));
    }
}
