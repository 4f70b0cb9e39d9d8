//! The line of the keys that apply just now.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::action::View;
use super::draw::{Canvas, shed, span};
use super::keys::{self, Binding};

struct Entry {
    keys: &'static str,
    word: &'static str,
    rank: u8,
}

impl Entry {
    fn width(&self) -> usize {
        self.keys.chars().count() + self.word.len() + 3
    }
}

/// `word_and_rank` gives a key's entry, if the key does anything just now. Where room is short, the
/// highest ranks go first.
pub fn draw(
    canvas: &mut Canvas,
    area: Rect,
    view: View,
    word_and_rank: impl Fn(&Binding) -> Option<(&'static str, u8)>,
) {
    let mut entries = Vec::new();
    for binding in keys::bindings().filter(|binding| binding.bar.1 > 0 && binding.applies_in(view))
    {
        if let Some((word, rank)) = word_and_rank(binding) {
            entries.push(Entry { keys: binding.shown, word, rank });
        }
    }
    shed(&mut entries, area.width.into(), Entry::width, |entry| entry.rank.into());
    let mut line = Line::default();
    for Entry { keys, word, .. } in entries {
        line.push_span(span(format!(" {keys}"), canvas.theme.accent().bold()));
        line.push_span(span(format!(" {word} "), canvas.theme.quiet()));
    }
    canvas.line(area, line);
}
