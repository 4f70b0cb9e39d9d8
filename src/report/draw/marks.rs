//! Draws a panel's marks. Any number of points makes a small file, and no outlier is lost.

use std::collections::HashSet;

use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::{Area, Drawn, SMALL, SWATCH, fitted, type_of, units};
use crate::report::figure::{Mark, Point, Shape};
use crate::report::ink::Ink;

type Spot = (i32, i32);

pub struct Canvas<'a, 'b> {
    root: &'a Area<'b>,
    place: &'a dyn Fn(Point) -> Spot,
    /// The plot's top left and bottom right.
    corners: [Spot; 2],
    /// How far to the right the uprights' labels reach.
    labelled_to: i32,
}

fn is_finite(&(x, y): &Point) -> bool {
    x.is_finite() && y.is_finite()
}

impl<'a, 'b> Canvas<'a, 'b> {
    pub fn new(root: &'a Area<'b>, place: &'a dyn Fn(Point) -> Spot, corners: [Spot; 2]) -> Self {
        Self { root, place, corners, labelled_to: i32::MIN }
    }

    /// A mark's likeness in the legend.
    pub fn swatch(root: &Area, mark: &Mark, (x, y): Point) -> Drawn {
        let (ends, middle) = (vec![(0.0, 0.0), (SWATCH - 6.0, 0.0)], (SWATCH / 2.0, 0.0));
        let shape = match mark.shape {
            Shape::Line(_) => Shape::Line(ends),
            Shape::Dashes(_) | Shape::Upright(..) | Shape::Label(..) => Shape::Dashes(ends),
            Shape::Dots(_, symbol) => Shape::Dots(vec![middle], symbol),
            Shape::Ring(_) => Shape::Ring(middle),
            Shape::Boxes(_) => Shape::Boxes(vec![[(8.0, -5.0), (SWATCH - 6.0, 5.0)]]),
        };
        let place = |(right, down): Point| (units(x + right), units(y + down));
        Canvas::new(root, &place, [(0, 0); 2]).marks(&[shape.inked(mark.ink)])
    }

    pub fn marks(&mut self, marks: &[Mark]) -> Drawn {
        let dots = |mark: &Mark| if let Shape::Dots(all, _) = &mark.shape { all.len() } else { 0 };
        let crowd = marks.iter().map(dots).sum();
        marks.iter().try_for_each(|mark| self.mark(mark, crowd))
    }

    fn mark(&mut self, &Mark { ink, ref shape, .. }: &Mark, crowd: usize) -> Drawn {
        let (root, place) = (self.root, self.place);
        let pen = |pixels| ink.stroke_width(units(pixels) as u32);
        let dashed =
            |path: Vec<Spot>| DashedPathElement::new(path, units(4.0), units(3.0), pen(1.0));
        match shape {
            Shape::Line(points) => self.paths(points).try_for_each(|path| match path[..] {
                [only] => root.draw(&Circle::new(only, units(1.5), ink.filled())),
                _ => root
                    .draw(&PathElement::new(path, pen(if points.len() > 250 { 1.1 } else { 1.6 }))),
            }),
            Shape::Dashes(points) => {
                self.paths(points).try_for_each(|path| root.draw(&dashed(path)))
            }
            Shape::Dots(points, symbol) => self.dots(points, *symbol, ink, crowd),
            Shape::Ring(at) => root.draw(&Circle::new(place(*at), units(4.5), pen(1.3))),
            Shape::Boxes(boxes) => boxes.iter().try_for_each(|corners| {
                let [(x0, y0), (x1, y1)] = corners.map(place);
                let ordered = [(x0.min(x1), y0.min(y1)), (x0.max(x1), y0.max(y1))];
                root.draw(&Rectangle::new(ordered, ink.filled()))
            }),
            Shape::Label(at, text) => {
                root.draw_text(text, &type_of(SMALL, ink, HPos::Center), place(*at))
            }
            Shape::Upright(at, label) => {
                let (x, [(_, top), (_, bottom)]) = (place((*at, 1.0)).0, self.corners);
                root.draw(&dashed(vec![(x, top), (x, bottom)]))?;
                self.label_upright(x, label, ink)
            }
        }
    }

    /// A label that would cover the one before is left out.
    fn label_upright(&mut self, x: i32, label: &str, ink: Ink) -> Drawn {
        let [(_, top), (right, _)] = self.corners;
        let side = units(SMALL * 0.7);
        let x = if x + 2 * side > right { x - side } else { x + side };
        if label.is_empty() || x - side < self.labelled_to {
            return Ok(());
        }
        self.labelled_to = x + side;
        let style = type_of(SMALL, ink, HPos::Right).transform(FontTransform::Rotate270);
        self.root.draw_text(&fitted(label, SMALL, 200.0), &style, (x, top + units(5.0)))
    }

    /// The unbroken stretches of a line. Of many points in half a pixel's width, the first, the
    /// extremes and the last draw the same picture.
    fn paths(&self, points: &[Point]) -> impl Iterator<Item = Vec<Spot>> {
        let stretches = points.split(|point| !is_finite(point)).filter(|run| !run.is_empty());
        stretches.map(|stretch| {
            let spots: Vec<Spot> = stretch.iter().map(|&point| (self.place)(point)).collect();
            let columns = spots.chunk_by(|a, b| a.0 / units(0.5) == b.0 / units(0.5));
            let outline = |column: &[Spot]| {
                let (all, height) = (0..column.len(), |&at: &usize| column[at].1);
                let (low, high) = (all.clone().min_by_key(height), all.clone().max_by_key(height));
                let mut kept = [Some(0), low, high, all.last()];
                kept.sort();
                kept.into_iter().flatten().map(|at| column[at]).collect::<Vec<_>>()
            };
            let mut path: Vec<Spot> = columns.flat_map(outline).collect();
            path.dedup();
            path
        })
    }

    /// One dot stands for all that fall on the same pixel.
    fn dots(&self, points: &[Point], symbol: usize, ink: Ink, crowd: usize) -> Drawn {
        let (radius, opacity) = match crowd {
            0..=60 => (3.0, 0.9),
            61..=400 => (2.4, 0.75),
            401..=1000 => (2.0, 0.6),
            _ => (1.3, 0.45),
        };
        let (r, style, mut taken) = (units(radius), ink.mix(opacity).filled(), HashSet::new());
        let spots =
            points.iter().filter(|point| is_finite(point)).map(|&point| (self.place)(point));
        let mut spots = spots.filter(|(x, y)| taken.insert((x / units(1.0), y / units(1.0))));
        spots.try_for_each(|(x, y)| match symbol % 3 {
            0 => self.root.draw(&Circle::new((x, y), r, style)),
            1 => self.root.draw(&TriangleMarker::new((x, y), r * 4 / 3, style)),
            _ => {
                let r = r * 5 / 4;
                self.root
                    .draw(&Polygon::new([(x - r, y), (x, y - r), (x + r, y), (x, y + r)], style))
            }
        })
    }
}
