//! Heat maps one above the other, with their columns in line and their rows named.

use ratatui::layout::Rect;
use ratatui::style::Style;

use crate::text::{clip, pad, significant};
use crate::tui::draw::{Canvas, HeatMap, plain, row, span, widest};
use crate::view::Sheet;

/// `cursor` is a sheet, a row and a column. Each map has a scale of its own if there is room for
/// a heading to state it; otherwise they share one, whose reach is returned.
pub fn stack(
    canvas: &mut Canvas,
    area: Rect,
    sheets: &[Sheet],
    cursor: Option<(usize, usize, usize)>,
) -> Option<f64> {
    let (height, room) = (usize::from(area.height), usize::from(area.width));
    let per_line = if canvas.theme.has_tints() { 2 } else { 1 };
    let fewest: usize = sheets.iter().map(|sheet| sheet.rows.len().div_ceil(per_line)).sum();
    let titled = height >= fewest + sheets.len() || height >= sheets.len() * 6;
    let heights = share_out(height - if titled { sheets.len() } else { 0 }, sheets, per_line);
    let shared_reach = (!titled).then(|| Sheet::reach(sheets));

    // Names give way before a map falls below two cells to a weight, but only so far.
    let columns = sheets.iter().map(|sheet| sheet.columns.len()).max().unwrap_or(1).max(1);
    let beside_double = room.checked_sub(2 * columns + 1).filter(|&left| left >= 8);
    let most =
        beside_double.unwrap_or(room.saturating_sub(columns + 1)).clamp(room / 6, room / 3 + 1);
    let names = widest(sheets.iter().flat_map(|sheet| &sheet.rows), most).max(room.min(32) / 4) + 1;
    let cell_width = (room.saturating_sub(names) / columns).clamp(1, 8) as u16;

    let mut y = 0;
    for (at, (sheet, height)) in sheets.iter().zip(heights).enumerate() {
        let cursor = cursor.filter(|cursor| cursor.0 == at).map(|(_, row, column)| (row, column));
        let reach = shared_reach.unwrap_or_else(|| Sheet::reach(std::slice::from_ref(sheet)));
        let map = HeatMap { sheet, reach, cell_width, cursor };
        if titled {
            heading(canvas, row(area, y), &map, names);
            y += 1;
        }
        let band =
            Rect::new(area.x, area.y + y as u16, area.width, height as u16).intersection(area);
        name_rows(canvas, band, &map, names - 1);
        map.draw(canvas, Rect { x: band.x + names as u16, ..band }.intersection(band));
        y += height;
    }
    shared_reach
}

/// The layer's name and scale, and the names of the columns that they leave room for.
fn heading(canvas: &mut Canvas, area: Rect, map: &HeatMap, indent: usize) {
    let (theme, sheet, cell) = (canvas.theme, map.sheet, usize::from(map.cell_width));
    let scale = format!("{} ±{}", sheet.activation, significant(map.reach, 2));
    let mut line = vec![plain(&sheet.title), span(format!(" {}  ", scale.trim()), theme.quiet())];
    let mut used: usize = line.iter().map(|part| part.width()).sum();
    let stride = if cell >= 3 { 1 } else { 10 / cell };
    for (at, name) in sheet.columns.iter().enumerate().filter(|(at, _)| (at + 1) % stride == 0) {
        let name = plain(
            name.strip_prefix("unit ")
                .map_or_else(|| clip(name, (cell * stride).max(5) - 1), Into::into),
        );
        let start = indent + at * cell + cell.saturating_sub(name.width()) / 2;
        if let Some(gap) =
            start.checked_sub(used).filter(|_| start + name.width() <= area.width.into())
        {
            used = start + name.width();
            line.extend([plain(" ".repeat(gap)), name.style(theme.faint())]);
        }
    }
    canvas.line(area, line);
}

/// Where the rows are too many to name, the first and the last stand for them.
fn name_rows(canvas: &mut Canvas, area: Rect, map: &HeatMap, width: usize) {
    let (names, height) = (&map.sheet.rows, usize::from(area.height));
    let places: Vec<(usize, usize)> = match height / names.len().max(1) {
        _ if height == 0 || names.is_empty() => Vec::new(),
        0 => vec![(names.len() - 1, height - 1), (0, 0)],
        each => (0..names.len()).map(|at| (at, at * each + (each - 1) / 2)).collect(),
    };
    for (at, y) in places {
        let chosen = map.cursor.is_some_and(|(row, _)| row == at);
        let style = if chosen { Style::new().bold() } else { canvas.theme.quiet() };
        canvas.line(row(area, y), span(shortened(&names[at], width), style));
    }
}

/// The lags and labels of one column differ only in their endings, so those are cut last.
fn shortened(name: &str, width: usize) -> String {
    let (column, ending) = name.split_at(name.rfind(['[', '=']).unwrap_or(name.len()));
    let ending = clip(ending, width.saturating_sub(3));
    pad(&(clip(column, width - plain(&ending).width()) + &ending), width)
}

/// Lines for each sheet. If there are too few for a line to a row, each sheet first gets its share
/// at `per_line` rows to a line, and then the smallest get a line to a row.
fn share_out(height: usize, sheets: &[Sheet], per_line: usize) -> Vec<usize> {
    let rows: Vec<usize> = sheets.iter().map(|sheet| sheet.rows.len()).collect();
    if let each @ 1.. = (height / rows.iter().sum::<usize>().max(1)).min(3) {
        return rows.iter().map(|rows| rows * each).collect();
    }
    let mut given = vec![0; sheets.len()];
    for _ in 0..height {
        let short = (0..rows.len()).filter(|&at| given[at] * per_line < rows[at]);
        if let Some(neediest) = short.min_by_key(|&at| given[at] * 1000 / rows[at]) {
            given[neediest] += 1;
        }
    }
    let mut smallest_first: Vec<usize> = (0..rows.len()).collect();
    smallest_first.sort_by_key(|&at| rows[at]);
    for at in smallest_first {
        if given.iter().sum::<usize>() - given[at] + rows[at] <= height {
            given[at] = rows[at];
        }
    }
    given
}
