//! The few SVG elements that figures are made of, placed in pixels from the top left.

use super::text::{LEADING, TextBlock};
use crate::show::report::colour::Colour;
use crate::show::report::figure::{Coordinates, PIXELS_PER_MM};

const FAMILY: &str = "DejaVu Sans, Arial, sans-serif";
/// From the middle of a line of text down to its baseline, in sizes.
const BASELINE: f64 = 0.35;

/// A document in the making. Later elements lie on top.
#[derive(Default)]
pub struct Svg {
    elements: Vec<String>,
}

/// How a line is drawn.
#[derive(Clone, Copy)]
pub struct Pen {
    pub colour: Colour,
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
    /// `width` is in pixels.
    pub const fn solid(colour: Colour, width: f64) -> Self {
        Self { colour, width, is_dashed: false }
    }

    /// A thin dashed line.
    pub const fn dashed(colour: Colour) -> Self {
        Self { colour, width: 1.0, is_dashed: true }
    }

    fn attributes(self) -> String {
        let dashes = if self.is_dashed { r#" stroke-dasharray="4 3""# } else { "" };
        format!(r#"fill="none" stroke="{}" stroke-width="{}"{dashes}"#, self.colour, self.width)
    }
}

fn fill(colour: Colour, opacity: f64) -> String {
    format!(r#"fill="{colour}" fill-opacity="{opacity}""#)
}

fn coordinates(points: &[Coordinates]) -> String {
    points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect::<Vec<_>>().join(" ")
}

impl Svg {
    /// Through these points in turn.
    pub fn line(&mut self, points: &[Coordinates], stroke: Pen) {
        let points = coordinates(points);
        self.elements.push(format!(r#"<polyline points="{points}" {}/>"#, stroke.attributes()));
    }

    /// Filled, with no outline.
    pub fn polygon(&mut self, points: &[Coordinates], colour: Colour, opacity: f64) {
        let points = coordinates(points);
        self.elements.push(format!(r#"<polygon points="{points}" {}/>"#, fill(colour, opacity)));
    }

    /// A filled circle.
    pub fn disc(&mut self, centre: Coordinates, radius: f64, colour: Colour, opacity: f64) {
        self.circle(centre, radius, &fill(colour, opacity));
    }

    /// A circle's outline.
    pub fn ring(&mut self, centre: Coordinates, radius: f64, stroke: Pen) {
        self.circle(centre, radius, &stroke.attributes());
    }

    fn circle(&mut self, (x, y): Coordinates, radius: f64, paint: &str) {
        self.elements.push(format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}" {paint}/>"#));
    }

    /// By opposite corners, with sharp edges.
    pub fn rectangle(&mut self, [(x0, y0), (x1, y1)]: [Coordinates; 2], colour: Colour) {
        let [x0, y0, x1, y1] = [x0, y0, x1, y1].map(|at| (at * 10.0).round() / 10.0);
        self.elements.push(format!(
            r#"<rect x="{:.1}" y="{:.1}" width="{:.1}" height="{:.1}" fill="{colour}" shape-rendering="crispEdges"/>"#,
            x0.min(x1),
            y0.min(y1),
            (x1 - x0).abs(),
            (y1 - y0).abs()
        ));
    }

    /// The block's lines are centred on the place, across the direction of reading.
    pub fn text(&mut self, block: &TextBlock, at: Coordinates, anchor: Anchor, colour: Colour) {
        self.write(block, at, anchor, colour, "");
    }

    /// The same, to be read upwards.
    pub fn turned_text(
        &mut self,
        block: &TextBlock,
        (x, y): Coordinates,
        anchor: Anchor,
        colour: Colour,
    ) {
        let transform = format!(r#" transform="rotate(-90 {x:.1} {y:.1})""#);
        self.write(block, (x, y), anchor, colour, &transform);
    }

    fn write(
        &mut self,
        block: &TextBlock,
        (x, y): Coordinates,
        anchor: Anchor,
        colour: Colour,
        transform: &str,
    ) {
        let anchor = ["start", "middle", "end"][anchor as usize];
        let size = block.size;
        for (at, line) in block.lines.iter().enumerate() {
            let y = y + size * (LEADING * (at as f64 + 0.5) + BASELINE) - block.height() / 2.0;
            let text = quick_xml::escape::escape(line);
            self.elements.push(format!(
                r#"<text x="{x:.1}" y="{y:.1}" font-size="{size}" text-anchor="{anchor}" fill="{colour}"{transform}>{text}</text>"#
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
