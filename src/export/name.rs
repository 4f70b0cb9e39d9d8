//! The exported function's name, which must be one that its language leaves free.

use super::{ExportError, Format};
use crate::text::clip;

/// Keywords, and the functions of `math.h`, which also come with an `f` or an `l` on the end.
const TAKEN_IN_C: &str = "auto bool break case char const continue default do double else enum \
    extern false float for goto if inline int long main register restrict return short signed \
    sizeof static struct switch true typedef union unsigned void volatile while NAN INFINITY";
const MATH_H: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc \
    exp exp2 expm1 fabs fdim floor fma fmax fmin fmod fpclassify frexp gamma hypot ilogb isfinite \
    isinf isnan isnormal j0 j1 jn ldexp lgamma llrint llround log log10 log1p log2 logb lrint \
    lround modf nan nearbyint nextafter nexttoward pow remainder remquo rint round scalbln scalbn \
    signbit sin sinh sqrt tan tanh tgamma trunc y0 y1 yn";

/// Keywords, and the functions that the export calls.
const TAKEN_IN_MATLAB: &str = "break case catch classdef continue do else elseif end for function \
    global if otherwise parfor persistent return spmd switch try until while char double error exp \
    find iscell ischar isempty ismember isnan isnumeric log max min NaN numel size strcmp strcmpi \
    strtrim sum tanh warning zeros";

pub fn checked(format: Format, name: Option<&str>) -> Result<&str, ExportError> {
    let Some(name) = name else { return Ok("predict") };
    let among = |words: &str, name: &str| words.split(' ').any(|word| word == name);
    let is_identifier = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && name.len() <= 48;
    let in_math_h = among(MATH_H, name)
        || name.strip_suffix(['f', 'l']).is_some_and(|stem| among(MATH_H, stem));
    let problem = match format {
        Format::C | Format::Matlab if !is_identifier => {
            "use a letter, then up to 47 letters, digits or underscores"
        }
        Format::C if among(TAKEN_IN_C, name) || in_math_h => "C has its own use for that name",
        Format::Matlab if among(TAKEN_IN_MATLAB, name) => "MATLAB has its own use for that name",
        Format::C | Format::Matlab => return Ok(name),
        _ => "only c and matlab take a --name",
    };
    Err(ExportError::Name { name: clip(name, 60), problem })
}
