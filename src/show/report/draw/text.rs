//! The widths of text in the figures' font, and text broken into lines that fit.

use std::sync::LazyLock;

use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, MetadataProvider};

use crate::show::report::markup::{self, Script};
use crate::text::printable;

/// The size of labels, in pixels.
pub const SMALL: f64 = 10.5;
/// The size of titles, in pixels.
pub const NORMAL: f64 = 11.5;
/// The size of a subscript or a superscript, in sizes.
pub const SCRIPT_SIZE: f64 = 0.75;
/// From one line to the next, in sizes.
pub const LEADING: f64 = 1.2;
/// Only a name longer than any real one is cut.
const MOST_LINES: usize = 5;

static FONT: LazyLock<FontRef> =
    LazyLock::new(|| FontRef::new(dejavu::sans::regular()).expect("the built-in font is sound"));

/// In pixels. A character that the font lacks is taken to be as wide as a Chinese one.
fn width_of(text: &str, size: f64) -> f64 {
    let metrics = FONT.glyph_metrics(Size::new(size as f32), LocationRef::default());
    let glyphs = FONT.charmap();
    let advance = |c: char| glyphs.map(c).and_then(|glyph| metrics.advance_width(glyph));
    let width = |(script, span): (Script, &str)| {
        let full: f64 = span.chars().map(|c| advance(c).map_or(size, f64::from)).sum();
        if script == Script::Plain { full } else { SCRIPT_SIZE * full }
    };
    markup::spans(text).into_iter().map(width).sum()
}

/// The text, cut after each character that `ends_a_piece`, but never inside its markup.
fn pieces(text: &str, ends_a_piece: impl Fn(char) -> bool) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut start = 0;
    for (at, character) in text.char_indices() {
        let end = at + character.len_utf8();
        let may_end = ends_a_piece(character) && !markup::is_open(&text[start..end], &text[end..]);
        if may_end || end == text.len() {
            pieces.push(&text[start..end]);
            start = end;
        }
    }
    pieces
}

/// Lines of one size.
#[derive(Clone)]
pub struct TextBlock {
    pub lines: Vec<String>,
    pub size: f64,
}

impl TextBlock {
    /// Text that is never broken.
    pub fn line(text: &str, size: f64) -> Self {
        Self::wrapped(text, size, f64::INFINITY)
    }

    /// Breaks after a space, an underscore or a hyphen where it can, and anywhere where it must.
    pub fn wrapped(text: &str, size: f64, width: f64) -> Self {
        let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
        let fits = |text: &str| width_of(text.trim_end(), size) <= width;
        let words = pieces(&text, |c| " _-/".contains(c)).into_iter();
        let pieces =
            words.flat_map(|word| if fits(word) { vec![word] } else { pieces(word, |_| true) });
        let mut lines: Vec<String> = Vec::new();
        for piece in pieces {
            let is_full = lines.len() == MOST_LINES;
            match lines.last_mut() {
                Some(line) if fits(&format!("{line}{piece}")) => line.push_str(piece),
                Some(line) if is_full => {
                    line.pop();
                    line.push('…');
                    break;
                }
                _ => lines.push(piece.into()),
            }
        }
        Self { lines: lines.iter().map(|line| line.trim_end().into()).collect(), size }
    }

    /// Of its longest line, in pixels.
    pub fn width(&self) -> f64 {
        self.lines.iter().map(|line| width_of(line, self.size)).fold(0.0, f64::max)
    }

    /// In pixels.
    pub fn height(&self) -> f64 {
        self.lines.len() as f64 * self.size * LEADING
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_is_broken_and_loses_nothing() {
        let name = "Superplasticizer (component 5)(kg in a m^3 mixture)";
        let block = TextBlock::wrapped(name, NORMAL, 150.0);
        assert!(block.lines.len() > 1 && block.width() <= 150.0);
        assert_eq!(block.lines.concat().replace(' ', ""), name.replace(' ', ""));
    }

    #[test]
    fn a_subscript_is_small_and_never_broken() {
        assert!(width_of("q_{max}", NORMAL) < width_of("qmax", NORMAL));
        assert_eq!(TextBlock::wrapped("q_{a b} g^{-1}", NORMAL, 32.0).lines, ["q_{a b}", "g^{-1}"]);
    }
}
