//! A figure as plain data: panels in a grid, each with two scales and some marks.

use serde::Serialize;

use super::colour::Colour;
use crate::show::view::Axis;
use crate::text::spreadsheet_text;

/// In pixels: the text width of a two-column page, at which the type is about 8 points.
pub const FULL_WIDTH: f64 = 720.0;
/// On paper, where the full width is 183 mm.
pub const PIXELS_PER_MM: f64 = FULL_WIDTH / 183.0;
/// A panel and its labels need this much.
const NARROWEST_PANEL: f64 = 170.0;

/// Across, and then up or down.
pub type Coordinates = (f64, f64);

/// One picture of the report, and the numbers that it shows.
#[derive(Serialize)]
pub struct Figure {
    /// Its files' name.
    pub name: String,
    pub title: String,
    pub caption: String,
    /// In pixels.
    pub width: f64,
    /// How many panels lie side by side.
    #[serde(skip)]
    pub columns: usize,
    #[serde(skip)]
    pub panels: Vec<Panel>,
    #[serde(skip)]
    pub csv: FigureCsv,
}

/// One plot.
pub struct Panel {
    pub title: String,
    pub x: TitledAxis,
    pub y: TitledAxis,
    /// Of the plot itself, in pixels; none makes it square.
    pub height: Option<f64>,
    /// Lies under the marks.
    pub heat_map: Option<CellGrid>,
    /// The last lies on top.
    pub marks: Vec<Mark>,
}

/// A rectangle that is filled with coloured cells of one size.
pub struct CellGrid {
    /// The outer corners of the first cell and of the last.
    pub corners: [Coordinates; 2],
    pub rows: Vec<Vec<Colour>>,
}

/// An axis with its title.
#[derive(Clone)]
pub struct TitledAxis {
    pub title: String,
    pub axis: Axis,
    /// If there are any, they label the ticks in turn.
    pub names: Vec<String>,
}

/// Something that is drawn in a panel, in the units of its scales.
pub struct Mark {
    /// Its entry in the legend, unless empty.
    pub name: String,
    pub colour: Colour,
    pub shape: MarkKind,
}

/// The kinds of mark.
pub enum MarkKind {
    /// A point that is not finite breaks the line.
    Line(Vec<Coordinates>),
    Dashes(Vec<Coordinates>),
    /// The number chooses among a few symbols.
    Dots(Vec<Coordinates>, usize),
    /// Dots too small to hide what lies under them.
    SmallDots(Vec<Coordinates>),
    /// White dots with a rim, which show on any ground.
    Beads(Vec<Coordinates>),
    Star(Coordinates),
    Ring(Coordinates),
    /// Filled, within closed outlines. One that runs the other way round is a hole.
    Region(Vec<Vec<Coordinates>>),
    /// By opposite corners.
    Boxes(Vec<[Coordinates; 2]>),
    /// At each place along the bottom, its low and its high edge.
    Band(Vec<(f64, [f64; 2])>),
    /// Thin lines, each between two points.
    Whiskers(Vec<[Coordinates; 2]>),
    /// Short strokes along the bottom.
    Rug(Vec<f64>),
    Label(Coordinates, String),
    /// A dashed line from top to bottom, with a label beside it.
    VerticalLine(f64, String),
}

impl Figure {
    /// As wide as the page, with the panels below each other.
    pub fn new(name: &str, title: &str, panels: Vec<Panel>, csv: FigureCsv) -> Self {
        Self {
            name: name.into(),
            title: title.into(),
            caption: String::new(),
            width: FULL_WIDTH,
            columns: 1,
            panels,
            csv,
        }
    }

    /// With the sentences that stand below it.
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
    /// With no title.
    pub fn new(x: TitledAxis, y: TitledAxis, height: Option<f64>, marks: Vec<Mark>) -> Self {
        Self { title: String::new(), x, y, height, heat_map: None, marks }
    }

    /// With a title above it.
    pub fn titled(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// With a heat map under its marks.
    pub fn over(self, heat_map: CellGrid) -> Self {
        Self { heat_map: Some(heat_map), ..self }
    }
}

impl CellGrid {
    /// A cell for each pair of names on [`TitledAxis::across`] and [`TitledAxis::down`].
    pub fn of_slots(rows: Vec<Vec<Colour>>) -> Self {
        let columns = rows.first().map_or(0, Vec::len);
        Self { corners: [(-0.5, -0.5), (columns as f64 - 0.5, rows.len() as f64 - 0.5)], rows }
    }
}

impl TitledAxis {
    /// Labelled with numbers.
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

impl MarkKind {
    /// A mark that stays out of the legend.
    pub fn coloured(self, colour: Colour) -> Mark {
        self.named("", colour)
    }

    /// A mark with an entry in the legend.
    pub fn named(self, name: &str, colour: Colour) -> Mark {
        Mark { name: name.into(), colour, shape: self }
    }
}

const IN_MEMORY: &str = "rows of one length can always be written to memory";

/// Rows of names and then numbers, written as they come.
pub struct FigureCsv(csv::Writer<Vec<u8>>);

impl FigureCsv {
    /// A file with only its header.
    pub fn new<S: AsRef<str>>(heads: impl IntoIterator<Item = S>) -> Self {
        let mut file = Self(csv::Writer::from_writer(Vec::new()));
        file.row(heads, []);
        file
    }

    /// Adds a row. NaN leaves a cell empty.
    pub fn row<S: AsRef<str>>(
        &mut self,
        names: impl IntoIterator<Item = S>,
        values: impl IntoIterator<Item = f64>,
    ) {
        let names = names.into_iter().map(|name| spreadsheet_text(name.as_ref()));
        let values = values.into_iter().map(digits);
        self.0.write_record(names.chain(values)).expect(IN_MEMORY);
        self.0.flush().expect(IN_MEMORY);
    }

    /// Adds a row that has no names.
    pub fn values(&mut self, values: impl IntoIterator<Item = f64>) {
        self.row::<&str>([], values);
    }

    /// The file's content.
    pub fn bytes(&self) -> Vec<u8> {
        self.0.get_ref().clone()
    }
}

fn digits(value: f64) -> String {
    if value.is_nan() {
        return String::new();
    }
    ryu::Buffer::new().format(value).trim_end_matches(".0").into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text_and_numbers_lose_nothing() {
        let mut file = FigureCsv::new(["input", "a", "b", "c"]);
        file.row(["=1+1"], [100.0, f64::NAN, 0.1 + 0.2]);
        assert_eq!(file.bytes(), b"input,a,b,c\n'=1+1,100,,0.30000000000000004\n");
    }
}
