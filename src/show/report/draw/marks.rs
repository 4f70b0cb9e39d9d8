//! Draws a panel's marks. Any number of points makes a small file, and no outlier is lost.

use std::collections::HashSet;

use super::axis::PlotArea;
use super::svg::{Anchor, Pen, Svg};
use super::text::{SMALL, TextBlock};
use crate::show::report::colour::{BLACK, Colour, WHITE};
use crate::show::report::figure::{CellGrid, Coordinates, Mark, MarkKind};

const BAND_OPACITY: f64 = 0.18;
/// The length of a rug's strokes, in pixels.
const RUG: f64 = 5.0;

/// Draws marks into one area.
pub struct MarkPainter<'a> {
    svg: &'a mut Svg,
    area: PlotArea,
    /// From a point's values to its shares of the area.
    shares: &'a dyn Fn(Coordinates) -> Coordinates,
    /// How far to the right the labels of vertical lines reach.
    labelled_to: f64,
}

fn is_finite(&(x, y): &Coordinates) -> bool {
    x.is_finite() && y.is_finite()
}

impl<'a> MarkPainter<'a> {
    /// `shares` tells how far across and up the area a point lies.
    pub fn new(
        svg: &'a mut Svg,
        area: PlotArea,
        shares: &'a dyn Fn(Coordinates) -> Coordinates,
    ) -> Self {
        Self { svg, area, shares, labelled_to: f64::MIN }
    }

    /// A mark's likeness in the legend.
    pub fn swatch(svg: &mut Svg, mark: &Mark, area: PlotArea) {
        let ends = vec![(0.0, 0.5), (1.0, 0.5)];
        let shape = match mark.shape {
            MarkKind::Line(_) => MarkKind::Line(ends),
            MarkKind::Dashes(_) | MarkKind::VerticalLine(..) | MarkKind::Label(..) => {
                MarkKind::Dashes(ends)
            }
            MarkKind::Dots(_, symbol) => MarkKind::Dots(vec![(0.5, 0.5)], symbol),
            MarkKind::SmallDots(_) => MarkKind::SmallDots(vec![(0.3, 0.3), (0.6, 0.7), (0.9, 0.4)]),
            MarkKind::Beads(_) => MarkKind::Beads(vec![(0.5, 0.5)]),
            MarkKind::Star(_) => MarkKind::Star((0.5, 0.5)),
            MarkKind::Ring(_) => MarkKind::Ring((0.5, 0.5)),
            MarkKind::Boxes(_) | MarkKind::Region(_) => {
                MarkKind::Boxes(vec![[(0.25, 0.0), (1.0, 1.0)]])
            }
            MarkKind::Band(_) => MarkKind::Band(vec![(0.0, [0.0, 1.0]), (1.0, [0.0, 1.0])]),
            MarkKind::Whiskers(_) => MarkKind::Whiskers(vec![[(0.5, 0.0), (0.5, 1.0)]]),
            MarkKind::Rug(_) => MarkKind::Rug(vec![0.2, 0.5, 0.6, 0.9]),
        };
        MarkPainter::new(svg, area, &|point| point).marks(&[shape.coloured(mark.colour)]);
    }

    /// The more dots there are among the marks, the smaller and paler each is.
    pub fn marks(&mut self, marks: &[Mark]) {
        let dots =
            |mark: &Mark| if let MarkKind::Dots(all, _) = &mark.shape { all.len() } else { 0 };
        let dot_count = marks.iter().map(dots).sum();
        for mark in marks {
            self.mark(&mark.shape, mark.colour, dot_count);
        }
    }

    fn place(&self, point: Coordinates) -> Coordinates {
        self.area.at((self.shares)(point))
    }

    fn mark(&mut self, shape: &MarkKind, colour: Colour, dot_count: usize) {
        match shape {
            MarkKind::Line(points) => {
                let width = if points.len() > 250 { 1.1 } else { 1.6 };
                self.line(points, Pen::solid(colour, width));
            }
            MarkKind::Dashes(points) => self.line(points, Pen::dashed(colour)),
            MarkKind::Dots(points, symbol) => self.dots(points, *symbol, colour, dot_count),
            MarkKind::SmallDots(points) => {
                for &point in points {
                    self.svg.disc(self.place(point), 0.7, colour, 0.55);
                }
            }
            MarkKind::Beads(points) => {
                for &point in points {
                    self.svg.disc(self.place(point), 2.6, WHITE, 1.0);
                    self.svg.ring(self.place(point), 2.6, Pen::solid(colour, 0.9));
                }
            }
            MarkKind::Star(at) => self.star(*at, colour),
            MarkKind::Region(outlines) => {
                let placed = |outline: &Vec<_>| outline.iter().map(|&at| self.place(at)).collect();
                let outlines = Vec::from_iter(outlines.iter().map(placed));
                self.svg.region(&outlines, colour);
            }
            MarkKind::Ring(at) if is_finite(at) => {
                self.svg.ring(self.place(*at), 4.5, Pen::solid(colour, 1.3))
            }
            MarkKind::Ring(_) => {}
            MarkKind::Boxes(boxes) => {
                for corners in boxes.iter().filter(|corners| corners.iter().all(is_finite)) {
                    self.svg.rectangle(corners.map(|corner| self.place(corner)), colour);
                }
            }
            MarkKind::Band(spans) => self.band(spans, colour),
            MarkKind::Whiskers(whiskers) => {
                for ends in whiskers {
                    self.line(ends, Pen::solid(colour, 1.0));
                }
            }
            MarkKind::Rug(values) => self.rug(values, colour),
            MarkKind::Label(at, text) => self.svg.text(
                &TextBlock::line(text, SMALL),
                self.place(*at),
                Anchor::Middle,
                colour,
            ),
            MarkKind::VerticalLine(at, label) => self.vertical_line(*at, label, colour),
        }
    }

    fn star(&mut self, at: Coordinates, colour: Colour) {
        let (x, y) = self.place(at);
        let corner = |at: u8| {
            let radius = if at.is_multiple_of(2) { 5.8 } else { 2.5 };
            let (sine, cosine) = (36.0 * f64::from(at)).to_radians().sin_cos();
            (x + radius * sine, y - radius * cosine)
        };
        let outline = Vec::from_iter((0..=10).map(corner));
        self.svg.polygon(&outline, colour, 1.0);
        self.svg.line(&outline, Pen::solid(BLACK, 0.8));
    }

    fn band(&mut self, spans: &[(f64, [f64; 2])], colour: Colour) {
        let lows = spans.iter().map(|&(x, [low, _])| (x, low));
        let highs = spans.iter().rev().map(|&(x, [_, high])| (x, high));
        let outline: Vec<Coordinates> =
            lows.chain(highs).filter(is_finite).map(|point| self.place(point)).collect();
        self.svg.polygon(&outline, colour, BAND_OPACITY);
    }

    fn rug(&mut self, values: &[f64], colour: Colour) {
        let bottom = self.area.bottom();
        for &value in values {
            let (x, _) = self.place((value, 1.0));
            self.svg.line(&[(x, bottom), (x, bottom - RUG)], Pen::solid(colour, 0.6));
        }
    }

    /// A label that would cover the one before is left out.
    fn vertical_line(&mut self, at: f64, label: &str, colour: Colour) {
        let (x, _) = self.place((at, 1.0));
        let PlotArea { left, top, width, height } = self.area;
        self.svg.line(&[(x, top), (x, top + height)], Pen::dashed(colour));
        let label = TextBlock::wrapped(label, SMALL, height - SMALL);
        let side = label.height() / 2.0 + 1.0;
        let x = if x + 2.0 * side > left + width { x - side } else { x + side };
        if !label.lines.is_empty() && x - side >= self.labelled_to {
            self.labelled_to = x + side;
            self.svg.turned_text(&label, (x, top + SMALL / 2.0), Anchor::End, colour);
        }
    }

    /// A point that is not finite breaks the line.
    fn line(&mut self, points: &[Coordinates], stroke: Pen) {
        for stretch in points.split(|point| !is_finite(point)) {
            let places: Vec<Coordinates> = stretch.iter().map(|&point| self.place(point)).collect();
            let columns = places.chunk_by(|a, b| (2.0 * a.0).floor() == (2.0 * b.0).floor());
            let mut path: Vec<Coordinates> = columns.flat_map(thinned).collect();
            path.dedup();
            match path[..] {
                [] => {}
                [only] => self.svg.disc(only, stroke.width, stroke.colour, 1.0),
                _ => self.svg.line(&path, stroke),
            }
        }
    }

    /// One dot stands for all that fall on the same pixel.
    fn dots(&mut self, points: &[Coordinates], symbol: usize, colour: Colour, dot_count: usize) {
        let (radius, opacity) = match dot_count {
            0..=60 => (3.0, 0.9),
            61..=400 => (2.4, 0.75),
            401..=1000 => (2.0, 0.6),
            _ => (1.3, 0.45),
        };
        let mut taken = HashSet::new();
        for &point in points.iter().filter(|point| is_finite(point)) {
            let (x, y) = self.place(point);
            if !taken.insert((x as i32, y as i32)) {
                continue;
            }
            let r = 1.3 * radius;
            let triangle = [(x, y - r), (x + 0.87 * r, y + r / 2.0), (x - 0.87 * r, y + r / 2.0)];
            let diamond = [(x - r, y), (x, y - r), (x + r, y), (x, y + r)];
            match symbol % 3 {
                0 => self.svg.disc((x, y), radius, colour, opacity),
                1 => self.svg.polygon(&triangle, colour, opacity),
                _ => self.svg.polygon(&diamond, colour, opacity),
            }
        }
    }
}

/// Of the points in half a pixel's width, the first, the extremes and the last draw the same as
/// all.
fn thinned(column: &[Coordinates]) -> Vec<Coordinates> {
    let by_height = |&a: &usize, &b: &usize| column[a].1.total_cmp(&column[b].1);
    let lowest = (0..column.len()).min_by(by_height);
    let highest = (0..column.len()).max_by(by_height);
    let mut kept = [Some(0), lowest, highest, Some(column.len() - 1)];
    kept.sort();
    kept.into_iter().flatten().map(|at| column[at]).collect()
}

/// Draws a heat map with no seams between its cells. `place` turns a point's values into pixels.
///
/// A PDF viewer smooths the edges of each rectangle on its own, so the page shows through between
/// two that only touch. Each therefore reaches one cell further, under those that are drawn after
/// it.
pub fn heat_map(svg: &mut Svg, map: &CellGrid, place: impl Fn(Coordinates) -> Coordinates) {
    let [(x0, y0), (x1, y1)] = map.corners;
    let rows = map.rows.len() as f64;
    let columns = map.rows.first().map_or(0, Vec::len) as f64;
    let corner = |(column, row): (usize, usize)| {
        place((x0 + (x1 - x0) * column as f64 / columns, y0 + (y1 - y0) * row as f64 / rows))
    };
    for (corners, colour) in rectangles(&map.rows) {
        svg.rectangle(corners.map(corner), colour);
    }
}

/// One for each run of a colour in a row, in the order of drawing. Corners count columns and rows.
fn rectangles(rows: &[Vec<Colour>]) -> Vec<([(usize, usize); 2], Colour)> {
    let mut rectangles = Vec::new();
    for (row, colours) in rows.iter().enumerate() {
        let mut start = 0;
        for run in colours.chunk_by(PartialEq::eq) {
            let end = start + run.len();
            let far_corner = ((end + 1).min(colours.len()), (row + 2).min(rows.len()));
            rectangles.push(([(start, row), far_corner], run[0]));
            start = end;
        }
    }
    rectangles
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::show::report::colour::{BLUE, RED};

    #[test]
    fn a_thinned_line_keeps_its_ends_and_its_spikes_in_order() {
        let column = [3.0, 4.0, 9.0, 5.0, -2.0, 1.0, 2.0].map(|y| (0.0, y));
        assert_eq!(thinned(&column), [3.0, 9.0, -2.0, 2.0].map(|y| (0.0, y)));
    }

    #[test]
    fn every_cell_shows_its_own_colour_and_every_inner_corner_lies_inside_a_rectangle() {
        let rows = vec![vec![RED, RED, BLUE], vec![BLACK, BLUE, BLUE], vec![RED, BLACK, RED]];
        let rectangles = rectangles(&rows);
        let colour_at = |x: f64, y: f64| {
            let is_between =
                |low: usize, at: f64, high: usize| (low as f64) < at && at < high as f64;
            let mut from_the_top = rectangles.iter().rev();
            let found =
                from_the_top.find(|([a, b], _)| is_between(a.0, x, b.0) && is_between(a.1, y, b.1));
            found.map(|&(_, colour)| colour)
        };
        for (row, colours) in rows.iter().enumerate() {
            for (column, &colour) in colours.iter().enumerate() {
                let [x, y] = [column as f64, row as f64];
                assert_eq!(colour_at(x + 0.5, y + 0.5), Some(colour));
                assert_eq!(colour_at(x, y).is_some(), row > 0 && column > 0);
            }
        }
    }
}
