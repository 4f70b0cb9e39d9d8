//! The top's lines, section by section.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::Top;
use crate::text::{clip, pad};
use crate::tui::catalog::{Record, Section};
use crate::tui::draw::{Canvas, plain, span, sparkline, widest};
use crate::tui::theme::{Ink, Theme};

const SPARKLINE: usize = 12;
/// The pointer and the mark.
const MARGIN: usize = 3;

/// A column of a run's line: its text, and the order in which it gives way, the highest first.
type Column = (fn(&Record) -> String, u8);

const COLUMNS: [Column; 6] = [
    (|record| record.state.clone(), 1),
    (|record| record.method.clone(), 4),
    (|record| record.progress.clone(), 5),
    (|record| sparkline(&record.curve, SPARKLINE), 2),
    (|record| record.score.clone(), 0),
    (|record| record.time.clone(), 3),
];

pub fn draw(canvas: &mut Canvas, area: Rect, top: &Top) {
    let theme = canvas.theme;
    let shown = top.shown();
    if shown.is_empty() {
        return canvas.placeholder(area, "Nothing has that in its name.");
    }
    let width = usize::from(area.width) - MARGIN;
    let names = widest(shown.iter().map(|listing| &listing.choice.name), width / 3) + 2;
    let records: Vec<&Record> =
        shown.iter().filter_map(|listing| listing.record.as_ref()).collect();
    let widths = fitted(&records, width - names);

    let place = top.place();
    let mut lines = Vec::new();
    let mut chosen_line = 0;
    for (at, listing) in shown.iter().enumerate() {
        if at == 0 || shown[at - 1].section != listing.section {
            let title = format!(" {:?} ", listing.section);
            let rule = "─".repeat(usize::from(area.width).saturating_sub(title.len() + 1));
            lines.push(Line::from(vec![
                span(title, Style::new().bold()),
                span(rule, theme.faint()),
            ]));
        }
        let is_chosen = at == place;
        if is_chosen {
            chosen_line = lines.len();
        }
        let style = if is_chosen { theme.accent().bold() } else { Style::new() };
        let is_own = |folder: &_| listing.record.as_ref().is_some_and(|own| own.folder == *folder);
        let mark = top.marked.iter().position(is_own);
        let mut line = Line::from(vec![
            span(if is_chosen { "▸" } else { " " }, style),
            mark.map_or(plain("  "), |mark| span("● ", theme.ink(Ink::class(mark)))),
            span(pad(&clip(&listing.choice.name, names - 2), names), style),
        ]);
        match &listing.record {
            Some(record) => line.extend(cells(record, listing.section, &widths, theme)),
            None => {
                line.push_span(span(clip(&listing.choice.about, width - names - 1), theme.quiet()))
            }
        }
        lines.push(line);
    }
    canvas.scrolled(area, lines, &mut chosen_line.saturating_sub(usize::from(area.height * 2 / 3)));
}

/// Each column's width with its gap, which is 0 for those that there is no room for.
fn fitted(records: &[&Record], room: usize) -> [usize; 6] {
    let mut widths = COLUMNS.map(|(text, _)| widest(records.iter().map(|own| text(own)), 28) + 2);
    for spare in (1..COLUMNS.len() as u8).rev() {
        if widths.iter().sum::<usize>() > room + 1 {
            COLUMNS
                .iter()
                .zip(&mut widths)
                .filter(|(own, _)| own.1 == spare)
                .for_each(|(_, width)| *width = 0);
        }
    }
    widths
}

fn cells(
    record: &Record,
    section: Section,
    widths: &[usize; 6],
    theme: &Theme,
) -> Vec<Span<'static>> {
    let lively = if section == Section::Running { theme.ink(Ink::GREEN) } else { theme.quiet() };
    let quiet = theme.quiet();
    let styles = [lively, quiet, quiet, theme.ink(Ink::ORANGE), Style::new(), lively];
    let cell = |at: usize| span(pad(&COLUMNS[at].0(record), widths[at]), styles[at]);
    (0..COLUMNS.len()).map(cell).collect()
}
