//! The answer over pairs of the inputs that matter most.

use super::RunData;
use crate::math::stats::evenly;
use crate::model::explore::{Answer, AnswerMap, Explorer, InputPoint, Nearness};
use crate::run::protocol::Influence;
use crate::show::report::colour::{self, Colour};
use crate::show::report::figure::{CellGrid, Figure, FigureCsv, Mark, MarkKind, Panel, TitledAxis};
use crate::show::view::{Axis, by_importance, extent};
use crate::text::{brief, listed};

/// Cells along each side of a map.
const SIDE: usize = 80;
const MOST_INPUTS: usize = 3;
const MOST_DOTS: usize = 1000;
const BANDS: usize = 10;
const UNFAMILIAR: Colour = colour::GRID;

/// A panel for each pair, with the other inputs held as in a typical row.
pub fn maps(run: &RunData) -> Option<Figure> {
    let explorer = run.explorer?;
    let inputs = strongest(&run.frame.ending.as_ref()?.influences, explorer);
    let point = explorer.typical();
    let mut maps = Vec::new();
    for (at, &across) in inputs.iter().enumerate() {
        for &up in &inputs[at + 1..] {
            maps.push(explorer.map(&point, [across, up], [SIDE; 2]));
        }
    }
    let output = explorer.first_output();
    let name = &explorer.outputs[output];
    let bands = Bands::over(&maps, output)?;
    let panels = maps.iter().map(|map| panel(map, explorer, &bands)).collect();
    let csv = csv_of(&maps, explorer, output);
    let figure = Figure::new("maps", &format!("Maps of {name}"), panels, csv);
    Some(figure.in_columns(3, 380.0).captioned(caption(name, explorer, &point)))
}

/// The most important of the numeric inputs that take more than two values.
fn strongest(influences: &[Influence], explorer: &Explorer) -> Vec<usize> {
    let factors = &explorer.factors;
    let place = |input: &Influence| factors.iter().position(|factor| factor.name == input.name);
    let is_continuous = |&at: &usize| {
        let filled_bins = factors[at].counts.iter().filter(|&&count| count > 0).count();
        factors[at].is_number() && filled_bins > 2
    };
    let places = by_importance(influences, 0).into_iter().filter_map(place);
    places.filter(is_continuous).take(MOST_INPUTS).collect()
}

fn is_familiar(answer: &Answer) -> bool {
    answer.nearness() == Nearness::Familiar
}

/// Ranges of one output that share a colour.
struct Bands {
    output: usize,
    edges: Vec<f64>,
}

impl Bands {
    fn over(maps: &[AnswerMap], output: usize) -> Option<Self> {
        let familiar =
            maps.iter().flat_map(|map| &map.answers).filter(|answer| is_familiar(answer));
        let range = extent(familiar.map(|answer| answer.values[output]))?;
        let edges = Axis::rounded(range, BANDS).ticks;
        (edges.len() >= 2).then_some(Self { output, edges })
    }

    fn count(&self) -> usize {
        self.edges.len() - 1
    }

    fn colour(&self, band: usize) -> Colour {
        colour::level((band as f64 + 0.5) / self.count() as f64)
    }

    fn colour_of(&self, answer: &Answer) -> Colour {
        if !is_familiar(answer) {
            return UNFAMILIAR;
        }
        let band = self.edges[1..].partition_point(|&edge| edge < answer.values[self.output]);
        self.colour(band.min(self.count() - 1))
    }

    /// Marks that draw nothing, and put each colour in the legend.
    fn legend(&self) -> Vec<Mark> {
        let mut marks = Vec::new();
        for (band, &[low, high]) in self.edges.array_windows().enumerate() {
            let name = format!("{} to {}", brief(low), brief(high));
            marks.push(MarkKind::Boxes(Vec::new()).named(&name, self.colour(band)));
        }
        marks.push(MarkKind::Boxes(Vec::new()).named("unfamiliar", UNFAMILIAR));
        marks
    }
}

fn panel(map: &AnswerMap, explorer: &Explorer, bands: &Bands) -> Panel {
    let [across, up] = map.inputs.map(|at| &explorer.factors[at]);
    let colours = |row: &[Answer]| row.iter().map(|answer| bands.colour_of(answer)).collect();
    let heat_map = CellGrid {
        corners: [(across.low, up.low), (across.high, up.high)],
        rows: map.answers.chunks(SIDE).map(colours).collect(),
    };
    let rows = evenly(explorer.rows.len(), MOST_DOTS).map(|at| &explorer.rows[at].point);
    let dots = rows.map(|row| (row[map.inputs[0]], row[map.inputs[1]])).collect();
    let mut marks = bands.legend();
    marks.push(MarkKind::SmallDots(dots).named("rows", colour::BLACK));
    let x = TitledAxis::new(&across.name, Axis::linear((across.low, across.high), 5));
    let y = TitledAxis::new(&up.name, Axis::linear((up.low, up.high), 5));
    Panel::new(x, y, None, marks).over(heat_map)
}

fn csv_of(maps: &[AnswerMap], explorer: &Explorer, output: usize) -> FigureCsv {
    let mut csv =
        FigureCsv::new(["across", "up", "x", "y", &explorer.outputs[output], "unfamiliar"]);
    for map in maps {
        let [across, up] = map.inputs.map(|at| &explorer.factors[at]);
        for (cell, answer) in map.answers.iter().enumerate() {
            let x = across.in_cell(cell % SIDE, SIDE);
            let y = up.in_cell(cell / SIDE, SIDE);
            let unfamiliar = f64::from(!is_familiar(answer));
            csv.row([&across.name, &up.name], [x, y, answer.values[output], unfamiliar]);
        }
    }
    csv
}

fn caption(name: &str, explorer: &Explorer, point: &InputPoint) -> String {
    let mut caption = format!(
        "The predicted {name} over pairs of the most important inputs. Inputs unlike any in \
         training are grey."
    );
    if point.len() > 2 {
        let values = explorer.factors.iter().zip(point);
        let held =
            values.map(|(factor, &value)| format!("{} = {}", factor.name, factor.shown(value)));
        caption +=
            &format!(" The other inputs are held as in a typical row: {}.", listed(held, 12));
    }
    caption
}
