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
    strtrim sum tanh warning zeros";

pub fn checked(format: Format, name: Option<&str>) -> Result<&str, ExportError> {
    let Some(name) = name else { return Ok("predict") };
    let among = |words: &str, name: &str| words.split_whitespace().any(|word| word == name);
    let is_identifier = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && name.len() <= 48;
    let mut stems = TYPE_ENDINGS.split(' ').filter_map(|ending| name.strip_suffix(ending));
    let is_taken_in_c = among(TAKEN_IN_C, name) || stems.any(|stem| among(TAKEN_IN_C, stem));
    let problem = match format {
        Format::C | Format::Matlab if !is_identifier => {
            "use a letter, then up to 47 letters, digits or underscores"
        }
        Format::C if is_taken_in_c => "C has its own use for that name",
        Format::Matlab if among(TAKEN_IN_MATLAB, name) => "MATLAB has its own use for that name",
        Format::C | Format::Matlab => return Ok(name),
        _ => "only c and matlab take a --name",
    };
    Err(ExportError::Name { name: clip(name, 60), problem })
}
