//! The exported function's name, which must be one that its language leaves free.

use super::{ExportError, Format};
use crate::text::clip;

/// Keywords, the standard library's functions, and what gcc and glibc's `math.h` add to them.
const TAKEN_IN_C: &str = include_str!("c_names.txt");
/// The endings by which a function comes in other types too, as in `tanhf`.
const TYPE_ENDINGS: &str = "f l ll f16 f32 f64 f128 f32x f64x d32 d64 d128";

/// Keywords, and the functions that the export calls.
const TAKEN_IN_MATLAB: &str = "break case catch classdef continue do else elseif end for function \
    global if otherwise parfor persistent return spmd switch try until while char double error exp \
    find isfinite str2double iscell ischar isempty ismember isnan isnumeric log max min NaN numel size strcmp strcmpi \
    strtrim sum tanh warning zeros atan sin sqrt true";

const LONGEST: usize = 48;

/// The name that the user gave if `format` can take it, and `predict` if they gave none.
pub fn checked(format: Format, name: Option<&str>) -> Result<&str, ExportError> {
    let Some(name) = name else { return Ok("predict") };
    let problem = match format {
        Format::C | Format::Matlab if !is_identifier(name) => {
            "use a letter, then up to 47 letters, digits or underscores"
        }
        Format::C if is_taken_in_c(name) => "C has its own use for that name",
        Format::Matlab if is_among(TAKEN_IN_MATLAB, name) => "MATLAB has its own use for that name",
        Format::C | Format::Matlab => return Ok(name),
        _ => "only c and matlab take a --name",
    };
    Err(ExportError::Name { name: clip(name, 60), problem })
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && name.len() <= LONGEST
}

fn is_taken_in_c(name: &str) -> bool {
    let mut stems = TYPE_ENDINGS.split(' ').filter_map(|ending| name.strip_suffix(ending));
    is_among(TAKEN_IN_C, name)
        || is_among("state inputs measured outputs", name)
        || stems.any(|stem| is_among(TAKEN_IN_C, stem))
}

fn is_among(words: &str, name: &str) -> bool {
    words.split_whitespace().any(|word| word == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_must_be_free_in_its_own_language() {
        // Each name, and whether C and MATLAB take it.
        let cases = [
            ("beam_2", true, true),
            (&"a".repeat(48), true, true),
            (&"a".repeat(49), false, false),
            ("2beams", false, false),
            ("a();b", false, false),
            ("größe", false, false),
            ("", false, false),
            ("while", false, false),
            ("tanhf", false, true),
            ("struct", false, true),
            ("zeros", true, false),
        ];
        for (name, in_c, in_matlab) in cases {
            assert_eq!(checked(Format::C, Some(name)).is_ok(), in_c, "{name} in C");
            assert_eq!(checked(Format::Matlab, Some(name)).is_ok(), in_matlab, "{name} in MATLAB");
        }
    }

    #[test]
    fn other_formats_have_a_fixed_name() {
        assert_eq!(checked(Format::Python, None).unwrap(), "predict");
        assert!(checked(Format::Python, Some("beam")).is_err());
    }
}
