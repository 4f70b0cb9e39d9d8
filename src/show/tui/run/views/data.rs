//! The Data view: how the file was read, what deserves a look, and each column's role.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use crate::run::protocol::{DataReport, Note, RunInfo, ShownRole};
use crate::show::tui::draw::{Canvas, padded, plain, span, strong, widest, wrap};
use crate::show::tui::run::ShownRun;
use crate::show::tui::theme::{Shade, Theme};
use crate::text::pad;

const ROLE_WIDTH: usize = 10;

/// One list, which scrolls.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &ShownRun) {
    let theme = canvas.theme;
    let report = &run.run_info.report;
    let inside = padded(canvas.pane(area, "Data", Vec::new()));
    let width = inside.width.saturating_sub(1);
    let mut lines = facts(&run.run_info, width, theme);
    if !report.notes.is_empty() {
        lines.push(Line::default());
    }
    lines.extend(report.notes.iter().flat_map(|note| note_lines(note, width, theme)));
    lines.push(Line::default());
    lines.extend(columns(report, width, theme));
    run.scroll.update(|scroll| canvas.scrolled(inside, lines, scroll));
}

fn facts(run_info: &RunInfo, width: u16, theme: &Theme) -> Vec<Line<'static>> {
    let facts = &run_info.report.facts;
    let key_width = widest(facts.iter().map(|(key, _)| key), 16).max(8) + 2;
    let entry = |key: &str, text: &str| {
        hanging(span(pad(key, key_width), theme.quiet()).into(), text, Style::new(), width)
    };
    let mut lines: Vec<Line> = facts.iter().flat_map(|(key, text)| entry(key, text)).collect();
    for (at, default) in run_info.defaults.iter().enumerate() {
        lines.extend(entry(if at == 0 { "defaults" } else { "" }, default));
    }
    lines
}

fn note_lines(note: &Note, width: u16, theme: &Theme) -> Vec<Line<'static>> {
    let bullet = if note.warning { "! " } else { "· " };
    let style = if note.warning { theme.fg(Shade::ORANGE) } else { Style::new() };
    hanging(span(bullet, style).into(), &note.text, style, width)
}

fn columns(report: &DataReport, width: u16, theme: &Theme) -> Vec<Line<'static>> {
    let name_width =
        widest(report.columns.iter().map(|column| &column.name), usize::from(width / 3)).max(6);
    let kind_width = widest(report.columns.iter().map(|column| &column.kind), 16).max(4) + 2;
    let cells =
        |name: &str, role: &str| format!("{}  {}", pad(name, name_width), pad(role, ROLE_WIDTH));
    let mut lines = vec![strong(format!("   # {}kind", cells("column", "role"))).into()];
    for (number, column) in (1..).zip(&report.columns) {
        let style = match column.role {
            ShownRole::Target => theme.accent().bold(),
            ShownRole::LeftOut => theme.quiet(),
            _ => Style::new(),
        };
        let text = cells(&column.name, column.role.name()) + &pad(&column.kind, kind_width);
        let lead = vec![span(format!("{number:>4} "), theme.quiet()), span(text, style)];
        lines.extend(hanging(lead.into(), &column.detail, theme.quiet(), width));
    }
    lines
}

/// A lead, with text that wraps in the room beside it.
fn hanging(lead: Line<'static>, text: &str, style: Style, width: u16) -> Vec<Line<'static>> {
    let indent = lead.width();
    let wrapped = wrap(text, style, width.saturating_sub(indent as u16).max(12));
    let mut lines = vec![lead];
    lines.resize(wrapped.len().max(1), plain(" ".repeat(indent)).into());
    for (line, text) in lines.iter_mut().zip(wrapped) {
        line.extend(text);
    }
    lines
}
