//! The few SVG elements that figures are made of, placed in pixels from the top left.

use super::lettering::{Block, LEADING};
use crate::report::figure::{PIXELS_PER_MM, Point};
use crate::report::ink::Ink;

const FAMILY: &str = "DejaVu Sans, Arial, sans-serif";
/// From the middle of a line of text down to its baseline, in sizes.
const BASELINE: f64 = 0.35;

#[derive(Default)]
pub struct Svg {
    elements: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Pen {
    pub ink: Ink,
    pub width: f64,
    pub is_dashed: bool,
}

/// The part of a text that lies at its place.
#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

impl Pen {
    pub const fn solid(ink: Ink, width: f64) -> Self {
        Self { ink, width, is_dashed: false }
    }

    pub const fn dashed(ink: Ink) -> Self {
        Self { ink, width: 1.0, is_dashed: true }
    }

    fn attributes(self) -> String {
        let dashes = if self.is_dashed { r#" stroke-dasharray="4 3""# } else { "" };
        format!(r#"fill="none" stroke="{}" stroke-width="{}"{dashes}"#, self.ink, self.width)
    }
}

fn listed(points: &[Point]) -> String {
    points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
}

impl Svg {
    pub fn line(&mut self, points: &[Point], pen: Pen) {
        self.elements.push(format!(
            r#"<polyline points="{}" {}/>"#,
            listed(points),
            pen.attributes()
        ));
    }

    pub fn polygon(&mut self, points: &[Point], ink: Ink, opacity: f64) {
        self.elements.push(format!(
            r#"<polygon points="{}" fill="{ink}" fill-opacity="{opacity}"/>"#,
            listed(points)
        ));
    }

    pub fn disc(&mut self, (x, y): Point, radius: f64, ink: Ink, opacity: f64) {
        self.elements.push(format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" fill="{ink}" fill-opacity="{opacity}"/>"#));
    }

    pub fn ring(&mut self, (x, y): Point, radius: f64, pen: Pen) {
        self.elements.push(format!(
            r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" {}/>"#,
            pen.attributes()
        ));
    }

    /// By opposite corners. Smoothed edges would show as seams between the cells of a map.
    pub fn rectangle(&mut self, [(x0, y0), (x1, y1)]: [Point; 2], ink: Ink) {
        let [x0, y0, x1, y1] = [x0, y0, x1, y1].map(|at| (at * 10.0).round() / 10.0);
        self.elements.push(format!(
            r#"<rect x="{:.1}" y="{:.1}" width="{:.1}" height="{:.1}" fill="{ink}" shape-rendering="crispEdges"/>"#,
            x0.min(x1),
            y0.min(y1),
            (x1 - x0).abs(),
            (y1 - y0).abs()
        ));
    }

    /// The block's lines are centred on the place, across the direction of reading.
    pub fn text(&mut self, block: &Block, at: Point, anchor: Anchor, ink: Ink) {
        self.write(block, at, anchor, ink, "");
    }

    /// The same, to be read upwards.
    pub fn turned_text(&mut self, block: &Block, (x, y): Point, anchor: Anchor, ink: Ink) {
        self.write(
            block,
            (x, y),
            anchor,
            ink,
            &format!(r#" transform="rotate(-90 {x:.1} {y:.1})""#),
        );
    }

    fn write(&mut self, block: &Block, (x, y): Point, anchor: Anchor, ink: Ink, transform: &str) {
        let anchor = ["start", "middle", "end"][anchor as usize];
        let size = block.size;
        for (at, line) in block.lines.iter().enumerate() {
            let y = y + size * (LEADING * (at as f64 + 0.5) + BASELINE) - block.height() / 2.0;
            let text = quick_xml::escape::escape(line);
            self.elements.push(format!(
                r#"<text x="{x:.1}" y="{y:.1}" font-size="{size}" text-anchor="{anchor}" fill="{ink}"{transform}>{text}</text>"#
            ));
        }
    }

    /// The document has its size on paper.
    pub fn finish(self, width: f64, height: f64) -> String {
        let [across, down] = [width, height].map(|pixels| pixels / PIXELS_PER_MM);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{across:.2}mm\" height=\"{down:.2}mm\" \
             viewBox=\"0 0 {width:.2} {height:.2}\" font-family=\"{FAMILY}\" stroke-linejoin=\"round\">\n\
             <rect width=\"{width:.2}\" height=\"{height:.2}\" fill=\"#ffffff\"/>\n{}\n</svg>\n",
            self.elements.join("\n")
        )
    }
}
