//! The Data view: how the file was read, what deserves a look, and each column's role.

use ratatui::layout::{Margin, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

use crate::text::pad;
use crate::tui::draw::{Canvas, plain, span, strong, widest, wrap};
use crate::tui::scene::Scene;
use crate::tui::theme::Ink;

pub fn draw(canvas: &mut Canvas, area: Rect, scene: &mut Scene) {
    let (theme, intro) = (canvas.theme, &scene.intro);
    let inside = canvas.pane(area, "Data", Vec::new()).inner(Margin::new(1, 0));
    let width = inside.width.saturating_sub(1);
    // A lead, with text that wraps in the room beside it.
    let hanging = |lead: Line<'static>, text: &str, style| {
        let indent = lead.width();
        let rest = wrap(text, style, width.saturating_sub(indent as u16).max(12));
        let mut lines: Vec<Line> = vec![lead];
        for (at, line) in rest.into_iter().enumerate() {
            lines.extend((at > 0).then(|| plain(pad("", indent)).into()));
            lines[at].extend(line);
        }
        lines
    };

    let report = &intro.report;
    let mut lines = Vec::new();
    let keys = widest(report.facts.iter().map(|(key, _)| key), 16).max(8) + 2;
    let defaults = ["defaults"].into_iter().chain(std::iter::repeat("")).zip(&intro.defaults);
    for (key, value) in
        report.facts.iter().map(|(key, value)| (key.as_str(), value)).chain(defaults)
    {
        lines.extend(hanging(span(pad(key, keys), theme.quiet()).into(), value, Style::new()));
    }
    lines.extend((!report.notes.is_empty()).then(Line::default));
    for note in &report.notes {
        let (lead, style) =
            if note.warning { ("! ", theme.ink(Ink::ORANGE)) } else { ("· ", Style::new()) };
        lines.extend(hanging(span(lead, style).into(), &note.text, style));
    }

    let names =
        widest(report.columns.iter().map(|column| &column.name), usize::from(width / 3)).max(6) + 2;
    let kinds = widest(report.columns.iter().map(|column| &column.kind), 16).max(4) + 2;
    lines.extend([
        Line::default(),
        strong(format!("   # {}{}{}", pad("column", names), pad("role", 10), "kind")).into(),
    ]);
    for (number, column) in (1..).zip(&report.columns) {
        let style = match column.role.as_str() {
            "target" => theme.accent().bold(),
            "left out" => theme.quiet(),
            _ => Style::new(),
        };
        let cells = format!(
            "{}  {}{}",
            pad(&column.name, names - 2),
            pad(&column.role, 10),
            pad(&column.kind, kinds)
        );
        let lead = vec![span(format!("{number:>4} "), theme.quiet()), span(cells, style)];
        lines.extend(hanging(lead.into(), &column.detail, theme.quiet()));
    }
    canvas.scrolled(inside, lines, &mut scene.scroll);
}
