//! A figure as SVG: a legend above a grid of panels, with margins that fit their labels.
//!
//! Type has one size whatever the figure's width, so a figure is laid out afresh for a narrow
//! column and never shrunk.

mod axis;
mod marks;
mod svg;
mod text;

use self::axis::{AxisLabels, PlotArea};
use self::marks::MarkPainter;
use self::svg::{Anchor, Pen, Svg};
use self::text::{NORMAL, SMALL, TextBlock};
use super::colour;
use super::figure::{Figure, Mark, MarkKind, Panel, TitledAxis};

/// In pixels.
const EDGE: f64 = 4.0;
const RIGHT_MARGIN: f64 = 16.0;
/// On a panel's left, where its letter must fit.
const LEAST_MARGIN: f64 = 28.0;
const SWATCH: (f64, f64) = (20.0, 10.0);
const GAP: f64 = 6.0;
/// The share of a panel's cell that the names on its left may take.
const NAME_SHARE: f64 = 0.42;

/// The figure as a document of its own.
pub fn svg(figure: &Figure) -> String {
    let grid = Grid::of(figure);
    let mut svg = Svg::default();
    let mut bottom = legend(&mut svg, figure, grid.first_margin);
    let lettered = if figure.panels.len() > 1 { figure.panels.len() } else { 0 };
    let mut letters = ('a'..='z').cycle().take(lettered);
    for row in figure.panels.chunks(figure.columns) {
        bottom = panel_row(&mut svg, &grid, row, bottom, &mut letters);
    }
    svg.finish(figure.width, bottom.ceil())
}

/// Draws panels side by side below `start`, each with the next of any `letters`, and gives their
/// lower edge.
fn panel_row(
    svg: &mut Svg,
    grid: &Grid,
    row: &[Panel],
    start: f64,
    letters: &mut impl Iterator<Item = char>,
) -> f64 {
    let letters = letters.take(row.len()).map(|letter| format!("({letter})"));
    let letters = Vec::from_iter(letters.map(|letter| TextBlock::line(&letter, NORMAL)));
    let title_room = grid.width + EDGE;
    let titles: Vec<_> =
        row.iter().map(|panel| TextBlock::wrapped(&panel.title, NORMAL, title_room)).collect();
    let above = titles.iter().chain(&letters).map(TextBlock::height).fold(0.0, f64::max);
    let top = start + 1.5 * GAP + above;
    let mut bottom = start;
    for (column, (panel, title)) in row.iter().zip(&titles).enumerate() {
        let left = grid.left(column);
        let area = PlotArea { left, top, width: grid.width, height: grid.height(panel) };
        let above_middle = (left + area.width / 2.0, top - EDGE - title.height() / 2.0);
        svg.text(title, above_middle, Anchor::Middle, colour::BLACK);
        if let Some(letter) = letters.get(column) {
            let corner = (left - GAP, top - GAP - letter.height() / 2.0);
            svg.text(letter, corner, Anchor::End, colour::BLACK);
        }
        plot(svg, panel, area);
        grid.left_labels(row, column).draw(svg, &area);
        let below = AxisLabels::along(&panel.x, area.width);
        below.draw(svg, &area);
        bottom = bottom.max(area.bottom() + below.depth() + EDGE);
    }
    bottom
}

/// Where the columns of plots lie. All are as wide as each other.
struct Grid {
    first_margin: f64,
    later_margin: f64,
    width: f64,
    name_room: f64,
}

impl Grid {
    fn of(figure: &Figure) -> Self {
        let columns = figure.columns as f64;
        let cell = figure.width / columns;
        let mut grid = Self {
            first_margin: 0.0,
            later_margin: 0.0,
            width: cell,
            name_room: NAME_SHARE * cell,
        };
        // A square plot's height, and so the lines of its title, follow from the margins.
        for _ in 0..2 {
            let mut margins = [LEAST_MARGIN; 2];
            for row in figure.panels.chunks(figure.columns) {
                for column in 0..row.len() {
                    let margin = &mut margins[column.min(1)];
                    *margin = margin.max(EDGE + grid.left_labels(row, column).depth());
                }
            }
            [grid.first_margin, grid.later_margin] = margins;
            let spare = figure.width - margins[0] - (columns - 1.0) * margins[1];
            grid.width = (spare / columns - RIGHT_MARGIN).max(cell / 4.0);
        }
        grid
    }

    fn left(&self, column: usize) -> f64 {
        self.first_margin + column as f64 * (self.width + RIGHT_MARGIN + self.later_margin)
    }

    fn height(&self, panel: &Panel) -> f64 {
        let for_names = AxisLabels::room_for_names(&panel.y, self.name_room);
        panel.height.map_or(self.width, |least| least.max(for_names))
    }

    /// A title is not repeated along a row.
    fn left_labels(&self, row: &[Panel], column: usize) -> AxisLabels {
        let mut scale = row[column].y.clone();
        if column > 0 && row[column - 1].y.title == scale.title {
            scale.title.clear();
        }
        AxisLabels::up(&scale, self.height(&row[column]), self.name_room)
    }
}

/// Draws each name's first mark, and gives the depth that this took.
fn legend(svg: &mut Svg, figure: &Figure, margin: f64) -> f64 {
    let mut entries: Vec<&Mark> = Vec::new();
    for mark in figure.panels.iter().flat_map(|panel| &panel.marks) {
        if !mark.name.is_empty() && entries.iter().all(|known| known.name != mark.name) {
            entries.push(mark);
        }
    }
    let start = margin.min(figure.width / 6.0);
    let mut left = start;
    let mut top = EDGE;
    let mut bottom = 0.0;
    for mark in entries {
        let name =
            TextBlock::wrapped(&mark.name, SMALL, figure.width - start - SWATCH.0 - 2.0 * GAP);
        let width = SWATCH.0 + GAP + name.width();
        if left > start && left + width > figure.width - EDGE {
            left = start;
            top = bottom + 2.0;
        }
        let middle = top + name.height() / 2.0;
        let swatch =
            PlotArea { left, top: middle - SWATCH.1 / 2.0, width: SWATCH.0, height: SWATCH.1 };
        MarkPainter::swatch(svg, mark, swatch);
        svg.text(&name, (left + SWATCH.0 + GAP, middle), Anchor::Start, colour::BLACK);
        left += width + 2.0 * GAP;
        bottom = f64::max(bottom, top + name.height());
    }
    bottom
}

fn plot(svg: &mut Svg, panel: &Panel, area: PlotArea) {
    let verticals = grid_lines(&panel.x).map(|x| [(x, 0.0), (x, 1.0)]);
    let horizontals = grid_lines(&panel.y).map(|y| [(0.0, y), (1.0, y)]);
    for ends in verticals.chain(horizontals) {
        svg.line(&ends.map(|end| area.at(end)), Pen::solid(colour::GRID, 0.8));
    }
    let shares = |(x, y)| (panel.x.axis.share(x), panel.y.axis.share(y));
    if let Some(map) = &panel.heat_map {
        marks::heat_map(svg, map, |point| area.at(shares(point)));
    }
    // A design's points often lie on the frame, and an optimum too.
    let lies_over = |mark: &Mark| matches!(mark.shape, MarkKind::Beads(_) | MarkKind::Star(_));
    let first_over = panel.marks.iter().position(lies_over).unwrap_or(panel.marks.len());
    let (under, over) = panel.marks.split_at(first_over);
    MarkPainter::new(svg, area, &shares).marks(under);
    let corners = [(0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0), (0.0, 0.0)];
    svg.line(&corners.map(|corner| area.at(corner)), Pen::solid(colour::GREY, 0.8));
    MarkPainter::new(svg, area, &shares).marks(over);
}

/// Their shares of the way along a scale. A scale of names has none.
fn grid_lines(scale: &TitledAxis) -> impl Iterator<Item = f64> {
    let ticks = if scale.names.is_empty() { &scale.axis.ticks[..] } else { &[] };
    ticks.iter().map(|&tick| scale.axis.share(tick))
}
