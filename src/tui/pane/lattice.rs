//! A self-organising map: its grid among the data, its hits, and the distances between neighbours.

use ratatui::layout::Rect;
use ratatui::style::Style;

use super::tiles;
use crate::protocol::Lattice;
use crate::text::{clip, significant};
use crate::tui::draw::{Canvas, Plot, Stroke, span};
use crate::tui::scene::Scene;
use crate::tui::theme::Ink;
use crate::view::{Axis, extent};

const SHADES: [char; 5] = ['.', ':', '+', '*', '#'];

/// The grid where the data lies in a plane, and else the hits.
pub fn draw(canvas: &mut Canvas, area: Rect, scene: &Scene, lattice: &Lattice) {
    if is_planar(lattice) {
        unfolding(canvas, area, scene, lattice)
    } else {
        hits(canvas, area, lattice)
    }
}

pub fn in_full(canvas: &mut Canvas, area: Rect, scene: &Scene, lattice: &Lattice) {
    let halves = tiles(area, 2, 1);
    let sides = if is_planar(lattice) {
        unfolding(canvas, halves[0], scene, lattice);
        tiles(halves[1], 2, u16::MAX)
    } else {
        halves
    };
    hits(canvas, sides[0], lattice);
    let inside = canvas.pane(sides[1], "Neighbour distances", Vec::new());
    canvas.footnote(sides[1], span("ridges part the clusters", canvas.theme.quiet()));
    honeycomb(canvas, inside, lattice.columns, &lattice.gaps, Ink::ORANGE, |gap| {
        significant(gap, 2)
    });
}

fn is_planar(lattice: &Lattice) -> bool {
    lattice.units.first().is_some_and(|unit| unit.len() == 2)
}

fn hits(canvas: &mut Canvas, area: Rect, lattice: &Lattice) {
    let inside = canvas.pane(area, "Hits", Vec::new());
    let is_whole = lattice.hits.len() / lattice.columns <= inside.height.into()
        && lattice.columns <= inside.width.into();
    let legend = if is_whole { "rows won by each unit" } else { "some of the units only" };
    canvas.footnote(area, span(legend, canvas.theme.quiet()));
    let hits: Vec<f64> = lattice.hits.iter().map(|&hits| hits as f64).collect();
    honeycomb(canvas, inside, lattice.columns, &hits, Ink::BLUE, |hits| hits.to_string());
}

fn unfolding(canvas: &mut Canvas, area: Rect, scene: &Scene, lattice: &Lattice) {
    let (theme, names) = (canvas.theme, &scene.intro.features);
    let inside = canvas.pane(area, "Map", Vec::new());
    canvas.footnote(
        area,
        span(format!("{} ↑ {} →", clip(&names[1], 14), clip(&names[0], 14)), theme.quiet()),
    );
    let [xs, ys] = &scene.frame.snapshot.samples[0].inputs[..] else { return };
    let (Some(across), Some(up)) = (extent(xs.iter().copied()), extent(ys.iter().copied())) else {
        return;
    };
    let ticks = Plot::ticks(inside);
    let plot = &mut Plot::new(
        canvas,
        inside,
        Axis::rounded(across, ticks.0.max(4)),
        Axis::rounded(up, ticks.1),
    );
    xs.iter().zip(ys).for_each(|(&x, &y)| plot.dot(x, y, theme.quiet()));
    let place = |unit: usize| (lattice.units[unit][0], lattice.units[unit][1]);
    for &(from, to) in &lattice.links {
        plot.segment(place(from), place(to), Stroke::solid(theme.accent()));
    }
    if lattice.units.len() * 8 <= plot.area.area() as usize {
        (0..lattice.units.len())
            .map(place)
            .for_each(|(x, y)| plot.marker(x, y, '●', theme.ink(Ink::ORANGE)));
    }
}

/// A patch for each unit, odd rows shifted as on the grid, with its figure where that fits.
fn honeycomb(
    canvas: &mut Canvas,
    area: Rect,
    columns: usize,
    values: &[f64],
    ink: Ink,
    label: impl Fn(f64) -> String,
) {
    let (theme, rows) = (canvas.theme, values.len() / columns);
    let (width, height) = (usize::from(area.width), usize::from(area.height));
    let (wide, high) = ((2 * width / (2 * columns + 1)).clamp(1, 10), (height / rows).clamp(1, 3));
    // A grid that is larger than the pane shows every so many of its rows and columns.
    let (shown_rows, shown_columns) = (rows.min(height), columns.min(width));
    let (left, top) = (
        width.saturating_sub(shown_columns * wide + wide / 2) / 2,
        (height - shown_rows * high) / 2,
    );
    let most = extent(values.iter().copied()).map_or(1.0, |(_, most)| most.max(f64::MIN_POSITIVE));
    for (row, column) in
        (0..shown_rows).flat_map(|row| (0..shown_columns).map(move |column| (row, column)))
    {
        let value = values[row * rows / shown_rows * columns + column * columns / shown_columns];
        let (depth, figure) =
            (value / most, Some(label(value)).filter(|figure| figure.len() < wide));
        let (fill, style) = match theme.has_tints() {
            true => (
                ' ',
                theme.on_tint(
                    theme.tint(ink, 0.08 + 0.8 * depth),
                    depth > 0.7 && ink == Ink::ORANGE,
                ),
            ),
            false if figure.is_some() => {
                (' ', if depth > 0.5 { Style::new().bold() } else { theme.quiet() })
            }
            false => (SHADES[(depth * 4.0).round().min(4.0) as usize], theme.ink(ink)),
        };
        for line in 0..high {
            let text = figure.as_ref().filter(|_| line == (high - 1) / 2);
            let text = text
                .map_or_else(|| fill.to_string().repeat(wide), |figure| format!("{figure:^wide$}"));
            let (x, y) = (left + column * wide + row % 2 * (wide / 2), top + row * high + line);
            canvas.line(
                Rect::new(area.x + x as u16, area.y + y as u16, wide as u16, 1).intersection(area),
                span(text, style),
            );
        }
    }
}
