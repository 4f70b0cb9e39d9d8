//! The Weights view.
//!
//! ```text
//! a heat map for each layer | histogram
//!                           | the units' health
//!                           | diagram, of a small net
//! ```

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};
use ratatui::text::Line;

use crate::run::protocol::{Tone, WeightTable};
use crate::show::tui::draw::{Canvas, histogram, padded, span, wrap};
use crate::show::tui::run::ShownRun;
use crate::show::tui::run::pane::{self, Pane};
use crate::show::tui::theme::Theme;
use crate::show::view::WeightGrid;
use crate::text::{counted, listed};

/// A narrow window has only the heat maps, and a blend only its shares.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &mut ShownRun) {
    let tables = &run.frame.snapshot.tables;
    let has_units = !run.frame.status.took_no_epochs();
    let side_width = if area.width >= 72 && has_units { (area.width * 3 / 10).max(24) } else { 0 };
    let [maps, side] = Layout::horizontal([Fill(1), Length(side_width)]).areas(area);
    let health_height = if side.height >= 30 { 4 } else { 2 };
    let least_for_diagram = pane::diagram::height(tables);
    let diagram_height = match least_for_diagram {
        Some(least) if least + 12 <= side.height.max(20) => {
            (least * 2).min(side.height / 2).max(least) + 2
        }
        _ => 0,
    };
    let heights = [Fill(1), Length(health_height + 2), Length(diagram_height)];
    let [upper, middle, lower] = Layout::vertical(heights).areas(side);
    let mut panes: Vec<(Pane, Rect)> =
        vec![(pane::weights::draw_with_cursor, maps), (spread, upper), (units, middle)];
    if least_for_diagram.is_some() {
        panes.push((pane::diagram::draw, lower));
    }
    super::draw_panes(canvas, area, run, panes);
}

fn spread(canvas: &mut Canvas, area: Rect, run: &ShownRun) {
    let weights: Vec<f64> = WeightGrid::values(&run.weight_grids()).collect();
    let count = span(counted(weights.len(), "weight"), canvas.theme.quiet());
    let inside = pane::picture_box(canvas, area, run, "Spread", vec![count]);
    histogram(canvas, inside, &weights, None);
}

fn units(canvas: &mut Canvas, area: Rect, run: &ShownRun) {
    let inside = padded(pane::picture_box(canvas, area, run, "Units", Vec::new()));
    canvas.lines(inside, health(&run.frame.snapshot.tables, canvas.theme, inside.width));
}

/// Which units are saturated or dead.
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
