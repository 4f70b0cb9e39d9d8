//! A self-organising map: its grid among the data, its hits, and the distances between neighbours.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::picture_box;
use crate::run::protocol::Lattice;
use crate::show::tui::draw::{Canvas, Plot, Stroke, span, tiles};
use crate::show::tui::run::ShownRun;
use crate::show::tui::theme::{Shade, Theme};
use crate::show::view::{Axis, extent};
use crate::text::{clip, significant};

/// What fills a unit's patch where there are no tints and no room for its figure.
const SHADES: [char; 5] = ['.', ':', '+', '*', '#'];

/// One pane: the grid where the data lies in a plane, and else the hits.
pub fn draw(canvas: &mut Canvas, area: Rect, run: &ShownRun, lattice: &Lattice) {
    if is_planar(lattice) {
        grid_among_data(canvas, area, run, lattice);
    } else {
        hits(canvas, area, run, lattice);
    }
}

/// Every pane that the map has.
pub fn draw_all(canvas: &mut Canvas, area: Rect, run: &ShownRun, lattice: &Lattice) {
    let mut places = tiles(area, 2, 1);
    if is_planar(lattice) {
        grid_among_data(canvas, places[0], run, lattice);
        places = tiles(places[1], 2, u16::MAX);
    }
    hits(canvas, places[0], run, lattice);
    distances(canvas, places[1], run, lattice);
}

fn is_planar(lattice: &Lattice) -> bool {
    lattice.units.first().is_some_and(|unit| unit.len() == 2)
}

fn hits(canvas: &mut Canvas, area: Rect, run: &ShownRun, lattice: &Lattice) {
    let inside = picture_box(canvas, area, run, "Hits", Vec::new());
    let rows = lattice.hits.len() / lattice.columns;
    let is_whole = rows <= inside.height.into() && lattice.columns <= inside.width.into();
    let legend = if is_whole { "rows won by each unit" } else { "some of the units only" };
    canvas.quiet_footnote(area, legend);
    let hits: Vec<f64> = lattice.hits.iter().map(|&hits| hits as f64).collect();
    patches(canvas, inside, lattice.columns, &hits, Shade::BLUE, |hits| hits.to_string());
}

fn distances(canvas: &mut Canvas, area: Rect, run: &ShownRun, lattice: &Lattice) {
    let inside = picture_box(canvas, area, run, "Neighbour distances", Vec::new());
    canvas.quiet_footnote(area, "ridges part the clusters");
    let label = |gap| significant(gap, 2);
    patches(canvas, inside, lattice.columns, &lattice.gaps, Shade::ORANGE, label);
}

fn grid_among_data(canvas: &mut Canvas, area: Rect, run: &ShownRun, lattice: &Lattice) {
    let theme = canvas.theme;
    let [x_name, y_name] = [0, 1].map(|axis| clip(&run.run_info.features[axis], 14));
    let inside = picture_box(canvas, area, run, "Map", Vec::new());
    canvas.quiet_footnote(area, format!("{y_name} ↑ {x_name} →"));
    let [xs, ys] = &run.frame.snapshot.samples.train.inputs[..] else { return };
    let Some(x_range) = extent(xs.iter().copied()) else { return };
    let Some(y_range) = extent(ys.iter().copied()) else { return };
    let (across, down) = Plot::ticks(inside);
    let x = Axis::rounded(x_range, across.max(4));
    let plot = &mut Plot::new(canvas, inside, x, Axis::rounded(y_range, down));
    for (&x, &y) in xs.iter().zip(ys) {
        plot.dot(x, y, theme.quiet());
    }
    let place = |unit: usize| (lattice.units[unit][0], lattice.units[unit][1]);
    for &(from, to) in &lattice.links {
        plot.segment(place(from), place(to), Stroke::solid(theme.accent()));
    }
    if lattice.units.len() * 8 <= plot.area.area() as usize {
        for unit in &lattice.units {
            plot.marker(unit[0], unit[1], '●', theme.fg(Shade::ORANGE));
        }
    }
}

/// A patch for each unit, odd rows shifted as on the grid, with its figure where that fits.
fn patches(
    canvas: &mut Canvas,
    area: Rect,
    columns: usize,
    values: &[f64],
    colour: Shade,
    label: impl Fn(f64) -> String,
) {
    let rows = values.len() / columns;
    let width = usize::from(area.width);
    let height = usize::from(area.height);
    let patch_width = (2 * width / (2 * columns + 1)).clamp(1, 10);
    let patch_height = (height / rows).clamp(1, 3);
    // A grid that is larger than the pane shows every so many of its rows and columns.
    let shown_rows = rows.min(height);
    let shown_columns = columns.min(width);
    let left = width.saturating_sub(shown_columns * patch_width + patch_width / 2) / 2;
    let top = (height - shown_rows * patch_height) / 2;
    let most = extent(values.iter().copied()).map_or(1.0, |(_, most)| most.max(f64::MIN_POSITIVE));
    for row in 0..shown_rows {
        for column in 0..shown_columns {
            let value =
                values[row * rows / shown_rows * columns + column * columns / shown_columns];
            let figure = Some(label(value)).filter(|figure| figure.len() < patch_width);
            let (fill, style) = patch_style(value / most, figure.is_some(), colour, canvas.theme);
            let x = area.x + (left + column * patch_width + row % 2 * (patch_width / 2)) as u16;
            for line in 0..patch_height {
                let text = match &figure {
                    Some(figure) if line == (patch_height - 1) / 2 => {
                        format!("{figure:^patch_width$}")
                    }
                    _ => fill.to_string().repeat(patch_width),
                };
                let y = area.y + (top + row * patch_height + line) as u16;
                let place = Rect::new(x, y, patch_width as u16, 1).intersection(area);
                canvas.line(place, span(text, style));
            }
        }
    }
}

/// The glyph that fills a patch, and its style. `share` is of the largest value.
fn patch_style(share: f64, has_figure: bool, colour: Shade, theme: &Theme) -> (char, Style) {
    if theme.has_tints() {
        let is_bright = share > 0.7 && colour == Shade::ORANGE;
        (' ', theme.on_tint(theme.tint(colour, 0.08 + 0.8 * share), is_bright))
    } else if has_figure {
        (' ', if share > 0.5 { Style::new().bold() } else { theme.quiet() })
    } else {
        (SHADES[(share * 4.0).round().min(4.0) as usize], theme.fg(colour))
    }
}
