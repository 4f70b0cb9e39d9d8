//! Draws a panel's marks. Any number of points makes a small file, and no outlier is lost.

use std::collections::HashSet;

use super::frame::Frame;
use super::lettering::{Block, SMALL};
use super::svg::{Anchor, Pen, Svg};
use crate::report::figure::{Mark, Point, Shape};
use crate::report::ink::Ink;

const BAND_OPACITY: f64 = 0.18;
const RUG: f64 = 5.0;

pub struct Canvas<'a> {
    svg: &'a mut Svg,
    frame: Frame,
    /// From a point's values to its shares of the frame.
    shares: &'a dyn Fn(Point) -> Point,
    /// How far to the right the uprights' labels reach.
    labelled_to: f64,
}

fn is_finite(&(x, y): &Point) -> bool {
    x.is_finite() && y.is_finite()
}

impl<'a> Canvas<'a> {
    pub fn new(svg: &'a mut Svg, frame: Frame, shares: &'a dyn Fn(Point) -> Point) -> Self {
        Self { svg, frame, shares, labelled_to: f64::MIN }
    }

    /// A mark's likeness in the legend.
    pub fn swatch(svg: &mut Svg, mark: &Mark, frame: Frame) {
        let ends = vec![(0.0, 0.5), (1.0, 0.5)];
        let shape = match mark.shape {
            Shape::Line(_) => Shape::Line(ends),
            Shape::Dashes(_) | Shape::Upright(..) | Shape::Label(..) => Shape::Dashes(ends),
            Shape::Dots(_, symbol) => Shape::Dots(vec![(0.5, 0.5)], symbol),
            Shape::Specks(_) => Shape::Specks(vec![(0.3, 0.3), (0.6, 0.7), (0.9, 0.4)]),
            Shape::Ring(_) => Shape::Ring((0.5, 0.5)),
            Shape::Boxes(_) => Shape::Boxes(vec![[(0.25, 0.0), (1.0, 1.0)]]),
            Shape::Band(_) => Shape::Band(vec![(0.0, [0.0, 1.0]), (1.0, [0.0, 1.0])]),
            Shape::Whiskers(_) => Shape::Whiskers(vec![[(0.5, 0.0), (0.5, 1.0)]]),
            Shape::Rug(_) => Shape::Rug(vec![0.2, 0.5, 0.6, 0.9]),
        };
        Canvas::new(svg, frame, &|point| point).marks(&[shape.inked(mark.ink)]);
    }

    pub fn marks(&mut self, marks: &[Mark]) {
        let dots = |mark: &Mark| if let Shape::Dots(all, _) = &mark.shape { all.len() } else { 0 };
        let crowd = marks.iter().map(dots).sum();
        marks.iter().for_each(|mark| self.mark(mark, crowd));
    }

    fn place(&self, point: Point) -> Point {
        self.frame.at((self.shares)(point))
    }

    fn mark(&mut self, &Mark { ink, ref shape, .. }: &Mark, crowd: usize) {
        match shape {
            Shape::Line(points) => {
                self.line(points, Pen::solid(ink, if points.len() > 250 { 1.1 } else { 1.6 }))
            }
            Shape::Dashes(points) => self.line(points, Pen::dashed(ink)),
            Shape::Dots(points, symbol) => self.dots(points, *symbol, ink, crowd),
            Shape::Specks(points) => {
                points.iter().for_each(|&point| self.svg.disc(self.place(point), 0.7, ink, 0.55))
            }
            Shape::Ring(at) if is_finite(at) => {
                self.svg.ring(self.place(*at), 4.5, Pen::solid(ink, 1.3))
            }
            Shape::Ring(_) => {}
            Shape::Boxes(boxes) => {
                for corners in boxes.iter().filter(|corners| corners.iter().all(is_finite)) {
                    self.svg.rectangle(corners.map(|corner| self.place(corner)), ink);
                }
            }
            Shape::Band(spans) => {
                let lows = spans.iter().map(|&(x, [low, _])| (x, low));
                let highs = spans.iter().rev().map(|&(x, [_, high])| (x, high));
                let outline: Vec<Point> =
                    lows.chain(highs).filter(is_finite).map(|point| self.place(point)).collect();
                self.svg.polygon(&outline, ink, BAND_OPACITY);
            }
            Shape::Whiskers(all) => {
                all.iter().for_each(|ends| self.line(ends, Pen::solid(ink, 1.0)))
            }
            Shape::Rug(values) => {
                let bottom = self.frame.top + self.frame.height;
                for &value in values {
                    let (x, _) = self.place((value, 1.0));
                    self.svg.line(&[(x, bottom), (x, bottom - RUG)], Pen::solid(ink, 0.6));
                }
            }
            Shape::Label(at, text) => {
                self.svg.text(&Block::line(text, SMALL), self.place(*at), Anchor::Middle, ink)
            }
            Shape::Upright(at, label) => self.upright(self.place((*at, 1.0)).0, label, ink),
        }
    }

    /// A label that would cover the one before is left out.
    fn upright(&mut self, x: f64, label: &str, ink: Ink) {
        let Frame { left, top, width, height } = self.frame;
        self.svg.line(&[(x, top), (x, top + height)], Pen::dashed(ink));
        let label = Block::wrapped(label, SMALL, height - SMALL);
        let side = label.height() / 2.0 + 1.0;
        let x = if x + 2.0 * side > left + width { x - side } else { x + side };
        if !label.lines.is_empty() && x - side >= self.labelled_to {
            self.labelled_to = x + side;
            self.svg.turned_text(&label, (x, top + SMALL / 2.0), Anchor::End, ink);
        }
    }

    /// Of many points in half a pixel's width, the first, the extremes and the last draw the same.
    fn line(&mut self, points: &[Point], pen: Pen) {
        let outline = |column: &[Point]| {
            let by_height = |&a: &usize, &b: &usize| column[a].1.total_cmp(&column[b].1);
            let all = 0..column.len();
            let mut kept =
                [Some(0), all.clone().min_by(by_height), all.clone().max_by(by_height), all.last()];
            kept.sort();
            kept.into_iter().flatten().map(|at| column[at]).collect::<Vec<_>>()
        };
        for stretch in points.split(|point| !is_finite(point)) {
            let places: Vec<Point> = stretch.iter().map(|&point| self.place(point)).collect();
            let columns = places.chunk_by(|a, b| (2.0 * a.0).floor() == (2.0 * b.0).floor());
            let mut path: Vec<Point> = columns.flat_map(outline).collect();
            path.dedup();
            match path[..] {
                [] => {}
                [only] => self.svg.disc(only, pen.width, pen.ink, 1.0),
                _ => self.svg.line(&path, pen),
            }
        }
    }

    /// One dot stands for all that fall on the same pixel.
    fn dots(&mut self, points: &[Point], symbol: usize, ink: Ink, crowd: usize) {
        let (radius, opacity) = match crowd {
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
            match symbol % 3 {
                0 => self.svg.disc((x, y), radius, ink, opacity),
                1 => self.svg.polygon(
                    &[(x, y - r), (x + 0.87 * r, y + r / 2.0), (x - 0.87 * r, y + r / 2.0)],
                    ink,
                    opacity,
                ),
                _ => self.svg.polygon(
                    &[(x - r, y), (x, y - r), (x + r, y), (x, y + r)],
                    ink,
                    opacity,
                ),
            }
        }
    }
}
