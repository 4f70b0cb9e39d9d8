//! The line of the keys that apply just now.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::draw::{Canvas, span};
use super::keys::{self, Binding, View};

/// `entry` gives a key's word and rank, if the key does anything just now.
pub fn draw(
    canvas: &mut Canvas,
    area: Rect,
    view: View,
    entry: impl Fn(&Binding) -> Option<(&'static str, u8)>,
) {
    let bindings = keys::bindings().filter(|binding| binding.bar.1 > 0 && binding.applies_in(view));
    let mut entries: Vec<_> = bindings.filter_map(|own| Some((own.shown, entry(own)?))).collect();
    let width = |(shown, (word, _)): &(&str, (&str, u8))| shown.chars().count() + word.len() + 3;
    while entries.iter().map(width).sum::<usize>() > usize::from(area.width) {
        let Some(least) = (0..entries.len()).max_by_key(|&at| entries[at].1.1) else { break };
        entries.remove(least);
    }
    let theme = canvas.theme;
    let spans = entries.into_iter().flat_map(|(shown, (word, _))| {
        [span(format!(" {shown}"), theme.accent().bold()), span(format!(" {word} "), theme.quiet())]
    });
    canvas.line(area, Line::from_iter(spans));
}
