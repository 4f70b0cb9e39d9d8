//! The Data view: every guess about the table, and the way to change it.
//!
//! ```text
//! ╭ Columns ────────────────────────────────────────╮
//! │ name  role  kind  histogram  reason  first rows │
//! │ the chosen column, in full                      │
//! ╰─────────────────────────────────────────────────╯
//! ╭ Reading: notes, facts and defaults ─────────────╮
//! ```

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use crate::run::protocol::{ColumnReport, DataReport, Note, RunInfo, ShownRole};
use crate::show::tui::draw::{
    Canvas, below, padded, plain, pointer, row, small_histogram, span, strong, widest, wrap,
};
use crate::show::tui::run::ShownRun;
use crate::show::tui::theme::{Shade, Theme};
use crate::text::{clip, pad};

const ROLE_WIDTH: usize = 10;
const HISTOGRAM_WIDTH: usize = 14;
const CELL_WIDTH: usize = 9;
/// In a narrower pane, only the chosen column has its reason shown.
const WIDTH_FOR_REASONS: usize = 110;
const REASON_WIDTH: usize = 35;

/// The keys choose a column and, past the last, scroll what lies below.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &ShownRun) {
    let theme = canvas.theme;
    let report = &run.run_info.report;
    let width = area.width.saturating_sub(5);
    let mut reading: Vec<Line> =
        report.notes.iter().flat_map(|note| note_lines(note, width, theme)).collect();
    reading.extend(facts(&run.run_info, width, theme));

    // Each pane has its border, and the columns have a heading and two lines on the chosen one.
    let wanted = (report.columns.len() + 5).min(u16::MAX.into()) as u16;
    let left_over = area.height.saturating_sub(reading.len() as u16 + 2);
    let height = wanted.min(left_over.max(area.height * 2 / 3));
    let inside = padded(canvas.pane(Rect { height, ..area }, "Columns", Vec::new()));
    let chosen = chosen_column(run);
    draw_columns(canvas, inside, report, chosen);

    let inside = padded(canvas.pane(below(area, height), "Reading", Vec::new()));
    run.scroll.update(|scroll| chosen + canvas.scrolled(inside, reading, scroll - chosen));
}

/// The place of the column that the pointer is on.
pub fn chosen_column(run: &ShownRun) -> usize {
    run.scroll.get().min(run.run_info.report.columns.len().saturating_sub(1))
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

fn draw_columns(canvas: &mut Canvas, area: Rect, report: &DataReport, chosen: usize) {
    let theme = canvas.theme;
    let width = usize::from(area.width);
    let name_width = widest(report.columns.iter().map(|column| &column.name), width / 4).max(6) + 2;
    let kind_width = widest(report.columns.iter().map(|column| &column.kind), 16).max(4) + 2;
    let reason_width = if width < WIDTH_FOR_REASONS { 0 } else { REASON_WIDTH };
    let widths = [name_width, ROLE_WIDTH, kind_width, HISTOGRAM_WIDTH, reason_width];
    let cells_that_fit = width.saturating_sub(widths.iter().sum::<usize>() + 3) / CELL_WIDTH;
    let cell = |text: &str, width: usize| pad(&clip(text, width.saturating_sub(1)), width);

    let headings = ["column", "role", "kind", "histogram", "why"].into_iter().zip(widths);
    let mut heading: String =
        headings.filter(|&(_, width)| width > 0).map(|(text, width)| cell(text, width)).collect();
    if cells_that_fit > 0 {
        heading += "first rows";
    }
    canvas.line(row(area, 0), strong(format!("  {heading}")));

    let line = |(at, column): (usize, &ColumnReport)| {
        let style = match column.role {
            ShownRole::Target => theme.accent().bold(),
            ShownRole::LeftOut => theme.quiet(),
            _ => Style::new(),
        };
        let name_style = if at == chosen { theme.item(true) } else { style };
        let first_cells = column.first_cells.iter().take(cells_that_fit);
        let reason = Some(&column.reason).filter(|_| reason_width > 0);
        Line::from(vec![
            span(
                format!("{} {}", pointer(at == chosen), cell(&column.name, name_width)),
                name_style,
            ),
            span(cell(column.role.name(), ROLE_WIDTH) + &cell(&column.kind, kind_width), style),
            span(pad(&small_histogram(&column.histogram), HISTOGRAM_WIDTH), theme.accent()),
            span(
                reason.map(|reason| cell(reason, reason_width)).unwrap_or_default(),
                theme.quiet(),
            ),
            plain(String::from_iter(first_cells.map(|text| cell(text, CELL_WIDTH)))),
        ])
    };
    let list = Rect { height: area.height.saturating_sub(3), ..below(area, 1) };
    let lines = report.columns.iter().enumerate().map(line).collect();
    canvas.scrolled(list, lines, chosen.saturating_sub(usize::from(list.height / 2)));

    if let Some(ColumnReport { name, reason, detail, .. }) = report.columns.get(chosen) {
        let text = match detail.strip_prefix(reason.as_str()) {
            Some(_) => format!("{name}: {detail}. Enter changes its role or its kind."),
            None => format!("{name}: {reason}; {detail}. Enter changes its role or its kind."),
        };
        canvas.lines(below(area, list.height + 1), wrap(&text, theme.quiet(), area.width));
    }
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
