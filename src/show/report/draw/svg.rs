//! The few SVG elements that figures are made of, placed in pixels from the top left.

use super::text::{LEADING, SCRIPT_SIZE, TextBlock};
use crate::show::report::colour::Colour;
use crate::show::report::figure::{Coordinates, PIXELS_PER_MM};
use crate::show::report::markup::{self, Script};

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

/// A line of text with its subscripts and superscripts. Not every browser has `baseline-shift`.
fn scripted(line: &str, size: f64) -> String {
    let mut text = String::new();
    let mut last_drop = 0.0;
    for (script, span) in markup::spans(line) {
        let (drop, scale) = match script {
            Script::Plain => (0.0, 1.0),
            Script::Sub => (0.2 * size, SCRIPT_SIZE),
            Script::Super => (-0.35 * size, SCRIPT_SIZE),
        };
        let step = drop - std::mem::replace(&mut last_drop, drop);
        let span = if script == Script::Super { &span.replace('-', "−") } else { span };
        let span = quick_xml::escape::escape(span);
        if step == 0.0 && script == Script::Plain {
            text += &span;
        } else {
            let size = scale * size;
            text += &format!(r#"<tspan dy="{step:.1}" font-size="{size:.1}">{span}</tspan>"#);
        }
    }
    text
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

    /// The same, within several outlines.
    pub fn region(&mut self, outlines: &[Vec<Coordinates>], colour: Colour) {
        let path = Vec::from_iter(outlines.iter().map(|outline| coordinates(outline))).join("Z M");
        if !path.is_empty() {
            self.elements.push(format!(r#"<path d="M{path}Z" fill="{colour}"/>"#));
        }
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
            let text = scripted(line, size);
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
