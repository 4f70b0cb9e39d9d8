//! The top's lines, section by section.

use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::Top;
use crate::show::tui::catalog::{Details, Section};
use crate::show::tui::draw::{Canvas, pointer, span, sparkline, strong, widest};
use crate::show::tui::theme::{Shade, Theme};
use crate::text::{clip, pad};

const SPARKLINE: usize = 12;
/// The pointer and the mark.
const MARGIN: usize = 3;

/// A column of a run's line.
struct Column {
    text: fn(&Details) -> String,
    /// Where room is short, the column with the highest is dropped first; one with 0 never is.
    drop_order: usize,
}

const COLUMNS: [Column; 6] = [
    Column { text: |details| details.state.clone(), drop_order: 1 },
    Column { text: |details| details.method.clone(), drop_order: 4 },
    Column { text: |details| details.progress.clone(), drop_order: 5 },
    Column { text: |details| sparkline(&curve(details), SPARKLINE), drop_order: 2 },
    Column { text: |details| details.score.clone(), drop_order: 0 },
    Column { text: |details| details.time.clone(), drop_order: 3 },
];

fn curve(details: &Details) -> Vec<(f64, f64)> {
    details.contender.trace.0.iter().map(|point| (point.epoch as f64, point.error)).collect()
}

/// Draws the list, scrolled to the chosen line.
pub fn draw(canvas: &mut Canvas, area: Rect, top: &Top) {
    let theme = canvas.theme;
    let shown = top.shown();
    if shown.is_empty() {
        return canvas.placeholder(area, "Nothing has that in its name.");
    }
    let width = usize::from(area.width) - MARGIN;
    let names = widest(shown.iter().map(|listing| &listing.choice.name), width / 3) + 2;
    let all_details: Vec<&Details> =
        shown.iter().filter_map(|listing| listing.details.as_ref()).collect();
    let widths = fitted(&all_details, width - names);

    let place = top.place();
    let mut lines = Vec::new();
    let mut chosen_line = 0;
    for (at, listing) in shown.iter().enumerate() {
        if at == 0 || shown[at - 1].section != listing.section {
            lines.push(heading(listing.section, area.width, theme));
        }
        let is_chosen = at == place;
        if is_chosen {
            chosen_line = lines.len();
        }
        let style = theme.item(is_chosen);
        let is_marked =
            listing.details.as_ref().is_some_and(|details| top.marked.contains(&details.folder));
        let mut line = Line::from(vec![
            span(pointer(is_chosen), style),
            span(if is_marked { "● " } else { "  " }, theme.accent()),
            span(pad(&clip(&listing.choice.name, names - 2), names), style),
        ]);
        match &listing.details {
            Some(details) => line.extend(cells(details, listing.section, &widths, theme)),
            None => {
                line.push_span(span(clip(&listing.choice.about, width - names - 1), theme.quiet()))
            }
        }
        lines.push(line);
    }
    canvas.scrolled(area, lines, chosen_line.saturating_sub(usize::from(area.height * 2 / 3)));
}

fn heading(section: Section, width: u16, theme: &Theme) -> Line<'static> {
    let title = format!(" {} ", section.title());
    let rule = "─".repeat(usize::from(width).saturating_sub(title.len() + 1));
    Line::from(vec![strong(title), span(rule, theme.faint())])
}

/// Each column's width with its gap, which is 0 for those that there is no room for.
fn fitted(all_details: &[&Details], room: usize) -> [usize; 6] {
    let mut widths =
        COLUMNS.map(|column| widest(all_details.iter().copied().map(column.text), 28) + 2);
    for order in (1..COLUMNS.len()).rev() {
        if widths.iter().sum::<usize>() > room + 1
            && let Some(at) = COLUMNS.iter().position(|column| column.drop_order == order)
        {
            widths[at] = 0;
        }
    }
    widths
}

fn cells(
    details: &Details,
    section: Section,
    widths: &[usize; 6],
    theme: &Theme,
) -> Vec<Span<'static>> {
    let lively = if section == Section::Running { theme.fg(Shade::GREEN) } else { theme.quiet() };
    let quiet = theme.quiet();
    let styles = [lively, quiet, quiet, theme.fg(Shade::ORANGE), Style::new(), lively];
    let cell = |at: usize| span(pad(&(COLUMNS[at].text)(details), widths[at]), styles[at]);
    (0..COLUMNS.len()).map(cell).collect()
}
