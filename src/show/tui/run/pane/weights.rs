//! The weights as heat maps, one above the other, with their columns in line and their rows named.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::picture_box;
use crate::show::tui::draw::{
    Canvas, HeatMap, heat_scale, padded, plain, row, span, strong, widest,
};
use crate::show::tui::run::ShownRun;
use crate::show::view::WeightGrid;
use crate::text::{clip, pad, significant};

/// The weight that is being read.
#[derive(Clone, Copy)]
struct Cursor {
    grid: usize,
    row: usize,
    column: usize,
}

/// With no cursor, as the overview has it.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &ShownRun) {
    draw_grids(canvas, area, run, &run.weight_grids(), None);
}

/// Draws the pane with a cursor, whose weight is spelt out in the title.
pub fn draw_with_cursor(canvas: &mut Canvas, area: Rect, run: &ShownRun) {
    let grids = run.weight_grids();
    draw_grids(canvas, area, run, &grids, locate(&grids, run.cell));
}

/// `row` is counted through all the grids.
fn locate(grids: &[WeightGrid], (mut row, column): (usize, usize)) -> Option<Cursor> {
    for (at, grid) in grids.iter().enumerate() {
        if row < grid.rows.len() {
            return Some(Cursor { grid: at, row, column: column.min(grid.columns.len() - 1) });
        }
        row -= grid.rows.len();
    }
    None
}

fn draw_grids(
    canvas: &mut Canvas,
    area: Rect,
    run: &ShownRun,
    grids: &[WeightGrid],
    cursor: Option<Cursor>,
) {
    let mut notes = Vec::new();
    if let Some(Cursor { grid, row, column }) = cursor {
        let [from, to] =
            grids[grid].ends(row, column).map(|name| clip(name, usize::from(area.width / 4)));
        notes.push(strong(significant(grids[grid].cells[row][column], 4)));
        notes.push(plain(format!("{from} → {to}")));
    }
    let title = run.frame.snapshot.part_in_tables.as_deref().unwrap_or("Weights");
    let inside = padded(picture_box(canvas, area, run, title, notes));
    let shared_reach = stack(canvas, inside, grids, cursor);
    canvas.footnote(area, heat_scale(shared_reach, canvas.theme));
}

/// Each map has a scale of its own if there is room for a heading to state it. Otherwise they share
/// one, whose reach is given back.
fn stack(
    canvas: &mut Canvas,
    area: Rect,
    grids: &[WeightGrid],
    cursor: Option<Cursor>,
) -> Option<f64> {
    let height = usize::from(area.height);
    let room = usize::from(area.width);
    let per_line = if canvas.theme.has_tints() { 2 } else { 1 };
    let fewest: usize = grids.iter().map(|grid| grid.rows.len().div_ceil(per_line)).sum();
    let titled = height >= fewest + grids.len() || height >= grids.len() * 6;
    let headings = if titled { grids.len() } else { 0 };
    let rows: Vec<usize> = grids.iter().map(|grid| grid.rows.len()).collect();
    let heights = share_out(height - headings, &rows, per_line);
    let shared_reach = (!titled).then(|| WeightGrid::largest_of(grids));

    // Names give way before a map falls below two cells to a weight, but only so far.
    let columns = grids.iter().map(|grid| grid.columns.len()).max().unwrap_or(1).max(1);
    let beside_double = room.checked_sub(2 * columns + 1).filter(|&left| left >= 8);
    let most =
        beside_double.unwrap_or(room.saturating_sub(columns + 1)).clamp(room / 6, room / 3 + 1);
    let names = widest(grids.iter().flat_map(|grid| &grid.rows), most).max(room.min(32) / 4) + 1;
    let cell_width = (room.saturating_sub(names) / columns).clamp(1, 8) as u16;

    let mut y = 0;
    for (at, (grid, height)) in grids.iter().zip(heights).enumerate() {
        let cursor =
            cursor.filter(|cursor| cursor.grid == at).map(|cursor| (cursor.row, cursor.column));
        let reach = shared_reach.unwrap_or_else(|| grid.largest());
        let map = HeatMap { grid, reach, cell_width, cursor };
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
    let theme = canvas.theme;
    let grid = map.grid;
    let cell = usize::from(map.cell_width);
    let scale = format!("{} ±{}", grid.activation, significant(map.reach, 2));
    let mut line = vec![plain(&grid.title), span(format!(" {}  ", scale.trim()), theme.quiet())];
    if line.iter().map(|part| part.width()).sum::<usize>() > usize::from(area.width) + 2 {
        line[1] = span(format!(" ±{}  ", significant(map.reach, 2)), theme.quiet());
    }
    let mut used: usize = line.iter().map(|part| part.width()).sum();
    let stride = if cell >= 3 { 1 } else { 10 / cell };
    for (at, name) in grid.columns.iter().enumerate().filter(|(at, _)| (at + 1) % stride == 0) {
        let name = match name.strip_prefix("unit ") {
            Some(number) => span(number, theme.faint()),
            None => span(clip(name, (cell * stride).max(5) - 1), theme.faint()),
        };
        let start = indent + at * cell + cell.saturating_sub(name.width()) / 2;
        let end = start + name.width();
        if start >= used && end <= area.width.into() {
            line.extend([plain(" ".repeat(start - used)), name]);
            used = end;
        }
    }
    canvas.line(area, line);
}

/// Where the rows are too many to name, the first and the last stand for them.
fn name_rows(canvas: &mut Canvas, area: Rect, map: &HeatMap, width: usize) {
    let names = &map.grid.rows;
    let height = usize::from(area.height);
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

/// Lines for each map, which have these numbers of `rows`. If there are too few for a line to a
/// row, each first gets its share at `per_line` rows to a line, and then the smallest get a line to
/// a row.
fn share_out(height: usize, rows: &[usize], per_line: usize) -> Vec<usize> {
    let lines_per_row = (height / rows.iter().sum::<usize>().max(1)).min(3);
    if lines_per_row > 0 {
        return rows.iter().map(|rows| rows * lines_per_row).collect();
    }
    let mut given = vec![0; rows.len()];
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_map_gets_a_line_to_a_row_before_a_large_one() {
        assert_eq!(share_out(30, &[10, 2], 2), [20, 4]);
        assert_eq!(share_out(8, &[10, 2], 2), [5, 2]);
    }

    #[test]
    fn a_shortened_name_keeps_its_lag() {
        assert_eq!(shortened("temperature[-12]", 10), "temp…[-12]");
    }
}
