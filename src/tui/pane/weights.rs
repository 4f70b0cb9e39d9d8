//! The weights as heat maps: small in the Overview, and as a view of their own.
//!
//! ```text
//! a heat map for each layer | histogram
//!                           | the units' health
//!                           | diagram, of a small net
//! ```

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Margin, Rect};
use ratatui::text::Line;

use super::sheets::stack;
use super::{diagram, filling};
use crate::protocol::{Tone, WeightTable};
use crate::text::{counted, listed, significant};
use crate::tui::draw::{Canvas, heat_scale, histogram, plain, span, strong, wrap};
use crate::tui::scene::Scene;
use crate::tui::theme::Theme;
use crate::view::Sheet;

pub fn summary(canvas: &mut Canvas, area: Rect, scene: &Scene) {
    let sheets = Sheet::all(&scene.frame.snapshot.tables, &scene.intro);
    let inside = canvas.pane(area, "Weights", Vec::new());
    let reach = stack(canvas, inside.inner(Margin::new(1, 0)), &sheets, None);
    canvas.footnote(area, heat_scale(reach, canvas.theme));
}

pub fn draw(canvas: &mut Canvas, area: Rect, scene: &mut Scene) {
    let theme = canvas.theme;
    let snapshot = scene.frame.snapshot.clone();
    let tables = &snapshot.tables;
    let sheets = Sheet::all(tables, &scene.intro);
    let side = if area.width >= 72 { (area.width * 3 / 10).max(24) } else { 0 };
    let [maps, side] = Layout::horizontal([Fill(1), Length(side)]).areas(area);
    let notes = health(tables, theme, side.width.saturating_sub(4)).len().min(6) as u16;
    let sketch = diagram::height(tables).filter(|height| *height + 12 <= side.height.max(20));
    let sketch = sketch.map_or(0, |height| (height * 2).min(side.height / 2).max(height) + 2);
    let [spread, units, net] =
        Layout::vertical([Fill(1), Length(notes + 2), Length(sketch)]).areas(side);
    let mut places = vec![maps, spread, units];
    if diagram::height(tables).is_some() {
        places.push(net);
    }
    for (pane, area) in filling(area, places, scene).into_iter().enumerate() {
        match pane {
            _ if area.is_empty() => {}
            0 => heat_maps(canvas, area, &sheets, scene),
            1 => {
                let values: Vec<f64> = Sheet::values(&sheets).collect();
                let count = span(counted(values.len(), "weight"), theme.quiet());
                let inside = canvas.pane(area, "Spread", vec![count]);
                histogram(canvas, inside, &values, None);
            }
            2 => {
                let inside = canvas.pane(area, "Units", Vec::new()).inner(Margin::new(1, 0));
                canvas.lines(inside, health(tables, theme, inside.width));
            }
            _ => diagram::draw(canvas, area, tables),
        }
    }
}

fn heat_maps(canvas: &mut Canvas, maps: Rect, sheets: &[Sheet], scene: &Scene) {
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
    let reach = stack(canvas, inside.inner(Margin::new(1, 0)), sheets, cursor);
    canvas.footnote(maps, heat_scale(reach, canvas.theme));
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
