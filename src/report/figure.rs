//! A figure as plain data: panels in a grid, each with two scales and some marks.

use serde::Serialize;

use super::ink::Ink;
use super::table::Numbers;
use crate::view::Axis;

/// In pixels: the text width of a two-column page, at which the type is about 8 points.
pub const FULL_WIDTH: f64 = 720.0;
pub const PIXELS_PER_MM: f64 = FULL_WIDTH / 183.0;
/// A panel and its labels need this much.
const NARROWEST_PANEL: f64 = 170.0;

pub type Point = (f64, f64);

#[derive(Serialize)]
pub struct Figure {
    /// Its files' name.
    pub name: String,
    pub title: String,
    pub caption: String,
    pub width: f64,
    #[serde(skip)]
    pub columns: usize,
    #[serde(skip)]
    pub panels: Vec<Panel>,
    #[serde(skip)]
    pub numbers: Numbers,
}

pub struct Panel {
    pub title: String,
    pub x: Scale,
    pub y: Scale,
    /// Of the plot itself, in pixels; none makes it square.
    pub height: Option<f64>,
    pub marks: Vec<Mark>,
}

#[derive(Clone)]
pub struct Scale {
    pub title: String,
    pub axis: Axis,
    /// If there are any, they label the ticks in turn.
    pub names: Vec<String>,
}

pub struct Mark {
    /// Its entry in the legend, unless empty.
    pub name: String,
    pub ink: Ink,
    pub shape: Shape,
}

pub enum Shape {
    /// A point that is not finite breaks the line.
    Line(Vec<Point>),
    Dashes(Vec<Point>),
    /// The number chooses among a few symbols.
    Dots(Vec<Point>, usize),
    /// Dots too small to hide what lies under them.
    Specks(Vec<Point>),
    Ring(Point),
    /// By opposite corners.
    Boxes(Vec<[Point; 2]>),
    /// At each place along the bottom, its low and its high edge.
    Band(Vec<(f64, [f64; 2])>),
    /// Thin lines, each between two points.
    Whiskers(Vec<[Point; 2]>),
    /// Short strokes along the bottom.
    Rug(Vec<f64>),
    Label(Point, String),
    /// A dashed upright, with a label beside it.
    Upright(f64, String),
}

impl Figure {
    pub fn new(name: &str, title: &str, panels: Vec<Panel>, numbers: Numbers) -> Self {
        let (name, title, caption) = (name.into(), title.into(), String::new());
        Self { name, title, caption, width: FULL_WIDTH, columns: 1, panels, numbers }
    }

    pub fn captioned(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }

    /// At most `most` panels to a row, each no wider than `widest`.
    pub fn in_columns(self, most: usize, widest: f64) -> Self {
        let columns = self.panels.len().min(most).max(1);
        Self { columns, width: FULL_WIDTH.min(widest * columns as f64), ..self }
    }

    /// Panels that no longer fit side by side go below each other.
    pub fn set_width(&mut self, millimetres: f64) {
        self.width = millimetres * PIXELS_PER_MM;
        self.columns = self.columns.min((self.width / NARROWEST_PANEL) as usize).max(1);
    }
}

impl Panel {
    pub fn new(x: Scale, y: Scale, height: Option<f64>, marks: Vec<Mark>) -> Self {
        Self { title: String::new(), x, y, height, marks }
    }

    pub fn titled(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }
}

impl Scale {
    pub fn new(title: &str, axis: Axis) -> Self {
        Self { title: title.into(), axis, names: Vec::new() }
    }

    /// A slot for each name, from the left.
    pub fn across(title: &str, names: Vec<String>) -> Self {
        let ticks = (0..names.len()).map(|at| at as f64).collect();
        let axis = Axis { low: -0.5, high: names.len() as f64 - 0.5, log: false, ticks };
        Self { title: title.into(), axis, names }
    }

    /// From 0 to `end`, with a name at each of some whole places.
    pub fn at_places(end: f64, named: impl Iterator<Item = (f64, String)>) -> Self {
        let mut scale = Self::new("", Axis { low: 0.0, high: end, log: false, ticks: Vec::new() });
        for (place, name) in named {
            scale.axis.ticks.push(place);
            scale.names.push(name);
        }
        scale
    }

    /// A slot for each name, from the top.
    pub fn down(title: &str, names: Vec<String>) -> Self {
        let mut scale = Self::across(title, names);
        std::mem::swap(&mut scale.axis.low, &mut scale.axis.high);
        scale
    }
}

impl Shape {
    pub fn inked(self, ink: Ink) -> Mark {
        self.named("", ink)
    }

    pub fn named(self, name: &str, ink: Ink) -> Mark {
        Mark { name: name.into(), ink, shape: self }
    }

    /// The slot of a column and a row.
    pub fn cell(column: usize, row: usize) -> Self {
        let (x, y) = (column as f64, row as f64);
        Self::Boxes(vec![[(x - 0.5, y - 0.5), (x + 0.5, y + 0.5)]])
    }
}
