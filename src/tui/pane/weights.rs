//! The weights as heat maps: small in the Overview, and as a view of their own.
//!
//! ```text
//! a heat map for each layer | histogram
//!                           | the units' health
//!                           | diagram, of a small net
//! ```

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

use super::diagram;
use crate::protocol::{Tone, WeightTable};
use crate::text::{counted, listed, pad, significant};
use crate::tui::draw::{
    Canvas, HeatMap, heat_scale, histogram, plain, row, span, strong, widest, wrap,
};
use crate::tui::scene::Scene;
use crate::tui::theme::Theme;
use crate::view::Sheet;

pub fn summary(canvas: &mut Canvas, area: Rect, scene: &Scene) {
    let sheets = Sheet::all(&scene.frame.snapshot.tables, &scene.intro);
    let inside = canvas.pane(area, "Weights", Vec::new());
    canvas.footnote(area, heat_scale(Sheet::reach(&sheets), canvas.theme));
    stack(canvas, inside.inner(Margin::new(1, 0)), &sheets, None);
}

pub fn draw(canvas: &mut Canvas, area: Rect, scene: &Scene) {
    let (theme, tables) = (canvas.theme, &scene.frame.snapshot.tables);
    let sheets = Sheet::all(tables, &scene.intro);
    let side = if area.width >= 72 { (area.width / 3).max(28) } else { 0 };
    let [maps, side] = Layout::horizontal([Fill(1), Length(side)]).areas(area);

    let mut rows = sheets
        .iter()
        .enumerate()
        .flat_map(|(at, sheet)| (0..sheet.rows.len()).map(move |row| (at, row)));
    let cursor = rows
        .nth(scene.cell.0)
        .map(|(at, row)| (at, row, scene.cell.1.min(sheets[at].columns.len() - 1)));
    let reading = cursor.into_iter().flat_map(|(at, row, column)| {
        let [from, to] = sheets[at]
            .ends(row, column)
            .map(|name| crate::text::clip(name, usize::from(maps.width / 4)));
        [strong(significant(sheets[at].cells[row][column], 4)), plain(format!("{from} → {to}"))]
    });
    let inside = canvas.pane(maps, "Weights", reading.collect());
    canvas.footnote(maps, heat_scale(Sheet::reach(&sheets), theme));
    stack(canvas, inside.inner(Margin::new(1, 0)), &sheets, cursor);
    if side.is_empty() {
        return;
    }

    let health = health(tables, theme, side.width - 4);
    let sketch = diagram::height(tables).filter(|height| *height + 12 <= side.height.max(20));
    let sketch = sketch.map_or(0, |height| (height * 2).min(side.height / 2).max(height) + 2);
    let [spread, units, net] =
        Layout::vertical([Fill(1), Length(health.len().min(6) as u16 + 2), Length(sketch)])
            .areas(side);
    let values: Vec<f64> = Sheet::values(&sheets).collect();
    let inside =
        canvas.pane(spread, "Spread", vec![span(counted(values.len(), "weight"), theme.quiet())]);
    histogram(canvas, inside, &values, None);
    let inside = canvas.pane(units, "Units", Vec::new());
    canvas.lines(inside.inner(Margin::new(1, 0)), health);
    if !net.is_empty() {
        let inside = canvas.pane(net, "Network", Vec::new());
        diagram::draw(canvas, inside.inner(Margin::new(1, 0)), tables);
    }
}

fn health(tables: &[WeightTable], theme: &Theme, width: u16) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for table in tables {
        for (units, state) in [(&table.saturated, "saturated"), (&table.dead, "dead")] {
            if !units.is_empty() {
                let numbers = listed(units.iter().map(|unit| (unit + 1).to_string()), 8);
                let text = format!("{} {state} in {}: {numbers}", units.len(), table.title);
                lines.extend(wrap(&text, theme.tone(Tone::Warning), width));
            }
        }
    }
    if lines.is_empty() { wrap("None is saturated or dead.", theme.quiet(), width) } else { lines }
}

/// The sheets one above the other, their columns in line. `cursor` is a sheet, a row and a column.
fn stack(canvas: &mut Canvas, area: Rect, sheets: &[Sheet], cursor: Option<(usize, usize, usize)>) {
    let (theme, height) = (canvas.theme, usize::from(area.height));
    let rows: usize = sheets.iter().map(|sheet| sheet.rows.len()).sum();
    let titled = height >= rows + sheets.len() || (height >= sheets.len() * 6 && rows > height);
    let heights = share_out(height - if titled { sheets.len() } else { 0 }, sheets);
    let columns = sheets.iter().map(|sheet| sheet.columns.len()).max().unwrap_or(1).max(1);
    let room = usize::from(area.width);
    let names = widest(
        sheets.iter().flat_map(|sheet| &sheet.rows),
        (room.saturating_sub(columns + 1)).clamp(room / 5, room / 3 + 1),
    )
    .max(room.min(32) / 4)
        + 1;
    let cell_width = (room.saturating_sub(names) / columns).clamp(1, 8) as u16;

    let (reach, mut y) = (Sheet::reach(sheets), 0);
    for (at, (sheet, height)) in sheets.iter().zip(heights).enumerate() {
        let cursor = cursor.filter(|cursor| cursor.0 == at).map(|(_, row, column)| (row, column));
        if titled {
            canvas.line(row(area, y), heading(sheet, names, cell_width.into(), theme));
            y += 1;
        }
        let each = height / sheet.rows.len().max(1);
        for (index, name) in sheet.rows.iter().enumerate().filter(|_| each > 0) {
            let style = if cursor.is_some_and(|(row, _)| row == index) {
                Style::new().bold()
            } else {
                theme.quiet()
            };
            canvas.line(
                row(area, y + index * each + (each - 1) / 2),
                span(pad(name, names - 1), style),
            );
        }
        if each == 0 && height > 0 {
            // Too many rows to name each: the first and the last stand for them.
            let used =
                if theme.has_tints() { height.min(sheet.rows.len().div_ceil(2)) } else { height };
            for (index, name) in [(used - 1, sheet.rows.last()), (0, sheet.rows.first())] {
                canvas.line(
                    row(area, y + index),
                    span(pad(name.map_or("", |name| name), names - 1), theme.quiet()),
                );
            }
        }
        let map = Rect::new(area.x + names as u16, area.y + y as u16, area.width, height as u16);
        HeatMap { sheet, reach, cell_width, cursor }.draw(canvas, map.intersection(area));
        y += height;
    }
}

/// The layer's name, then a number over every so many columns.
fn heading(sheet: &Sheet, names: usize, cell_width: usize, theme: &Theme) -> Line<'static> {
    let title = format!("{} ", sheet.title);
    let mut ruler = String::new();
    let stride = if cell_width >= 3 { 1 } else { 5 };
    for (at, name) in
        sheet.columns.iter().enumerate().filter(|(at, _)| cell_width > 1 && (at + 1) % stride == 0)
    {
        let start = (names + at * cell_width).checked_sub(title.len());
        if let Some(gap) = start.and_then(|start| start.checked_sub(plain(&ruler).width())) {
            let name = name
                .strip_prefix("unit ")
                .map_or_else(|| crate::text::clip(name, cell_width.max(4)), Into::into);
            ruler += &(" ".repeat(gap) + &name);
        }
    }
    Line::from(vec![plain(title), span(ruler, theme.faint())])
}

/// Rows for each sheet: the same whole number for every weight if they fit, and else what the
/// small sheets leave goes to the large ones.
fn share_out(height: usize, sheets: &[Sheet]) -> Vec<usize> {
    let wanted: Vec<usize> = sheets.iter().map(|sheet| sheet.rows.len()).collect();
    if let each @ 1.. = (height / wanted.iter().sum::<usize>().max(1)).min(3) {
        return wanted.iter().map(|rows| rows * each).collect();
    }
    let mut given = vec![0; sheets.len()];
    for _ in 0..height {
        let unsatisfied = (0..sheets.len()).filter(|&at| given[at] < wanted[at]);
        if let Some(neediest) =
            unsatisfied.min_by_key(|&at| (given[at] > 0, given[at] * 1000 / wanted[at]))
        {
            given[neediest] += 1;
        }
    }
    given
}
