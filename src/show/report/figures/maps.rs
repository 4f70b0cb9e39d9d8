//! Contour maps of the answer, over pairs of the inputs that matter most.

use super::{RunData, TargetScale};
use crate::math::stats::evenly;
use crate::model::explore::{Explorer, Factor, InputPoint};
use crate::run::protocol::Influence;
use crate::show::report::colour::{self, Colour};
use crate::show::report::contour::Field;
use crate::show::report::figure::{
    Coordinates, Figure, FigureCsv, Mark, MarkKind, Panel, TitledAxis,
};
use crate::show::view::{Axis, by_importance, extent};
use crate::text::{brief, joined, listed};

/// Points along each side of a map.
const SIDE: usize = 61;
const MOST_INPUTS: usize = 3;
const MOST_DOTS: usize = 1000;
/// So few rows are the points of a design, and each is drawn to be seen.
const MOST_DESIGN_POINTS: usize = 100;
const BANDS: usize = 12;
const UNFAMILIAR: Colour = colour::GRID;

/// One output over two inputs, with the others held.
struct Slice<'a> {
    inputs: [usize; 2],
    factors: [&'a Factor; 2],
    answers: Field,
    novelty: Field,
}

/// A panel for each pair, with the other inputs held as in a typical row.
pub fn maps(run: &RunData) -> Option<Figure> {
    let explorer = run.explorer?;
    let inputs = strongest(&run.frame.ending.as_ref()?.influences, explorer);
    let point = explorer.typical();
    let output = explorer.first_output();
    let mut slices = Vec::new();
    for (at, &across) in inputs.iter().enumerate() {
        for &up in &inputs[at + 1..] {
            slices.push(Slice::through(&point, [across, up], explorer, output));
        }
    }
    let name = &explorer.outputs[output];
    let edges = band_edges(&slices, run.predictions().scale(output))?;
    let panels = slices.iter().map(|slice| slice.panel(explorer, &edges)).collect();
    let figure = Figure::new("maps", &format!("Contours of {name}"), panels, csv_of(&slices, name));
    Some(figure.in_columns(3, 380.0).captioned(caption(name, &slices, explorer, &point)))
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

/// The least familiar answer, the round values above it, and the greatest.
fn band_edges(slices: &[Slice], scale: TargetScale) -> Option<Vec<f64>> {
    let answers = slices.iter().flat_map(Slice::familiar).map(|(_, answer)| answer);
    let (low, high) = extent(answers.clone())?;
    let round = scale.axis(answers, BANDS)?.ticks.into_iter();
    let inner = round.filter(|&tick| low < tick && tick < high);
    Some([low].into_iter().chain(inner).chain([high]).collect())
}

impl<'a> Slice<'a> {
    fn through(
        point: &InputPoint,
        inputs: [usize; 2],
        explorer: &'a Explorer,
        output: usize,
    ) -> Self {
        let factors = inputs.map(|at| &explorer.factors[at]);
        let [across, up] = factors.map(|&Factor { low, high, .. }| {
            Vec::from_iter((0..SIDE).map(|at| low + (high - low) * at as f64 / (SIDE - 1) as f64))
        });
        let points = (0..SIDE * SIDE).map(|at| {
            let mut moved = point.clone();
            moved[inputs[0]] = across[at % SIDE];
            moved[inputs[1]] = up[at / SIDE];
            moved
        });
        let answers = explorer.answers(&Vec::from_iter(points));
        let field = |values| Field { across: across.clone(), up: up.clone(), values };
        Self {
            inputs,
            factors,
            answers: field(answers.iter().map(|answer| answer.values[output]).collect()),
            novelty: field(answers.iter().map(|answer| answer.novelty).collect()),
        }
    }

    /// Each point of the grid with its answer, and whether it is unfamiliar.
    fn points(&self) -> impl Iterator<Item = (Coordinates, f64, bool)> + Clone {
        let Field { across, up, values } = &self.answers;
        (0..values.len()).map(move |at| {
            ((across[at % SIDE], up[at / SIDE]), values[at], self.novelty.values[at] >= 1.0)
        })
    }

    fn familiar(&self) -> impl Iterator<Item = (Coordinates, f64)> + Clone {
        let familiar = self.points().filter(|&(.., is_unfamiliar)| !is_unfamiliar);
        familiar.map(|(place, answer, _)| (place, answer))
    }

    /// The familiar points with the highest and with the lowest answer.
    fn optima(&self) -> Option<[(Coordinates, f64); 2]> {
        let by_answer = |a: &(_, f64), b: &(_, f64)| a.1.total_cmp(&b.1);
        Some([self.familiar().max_by(by_answer)?, self.familiar().min_by(by_answer)?])
    }

    fn panel(&self, explorer: &Explorer, edges: &[f64]) -> Panel {
        let mut marks = Vec::new();
        for (band, &[low, high]) in edges.array_windows().enumerate() {
            let colour = colour::level((band as f64 + 0.5) / (edges.len() - 1) as f64);
            let level = if band == 0 { f64::NEG_INFINITY } else { low };
            let [low, high] = [low, high].map(|edge| brief(edge).replace('-', "−"));
            let name = match band {
                0 => format!("up to {high}"),
                _ if band + 2 == edges.len() => format!("above {low}"),
                _ => format!("{low} to {high}"),
            };
            marks.push(Mark { name, ..self.answers.region(level, colour) });
        }
        if self.points().any(|(.., is_unfamiliar)| is_unfamiliar) {
            marks.push(Mark { name: "unfamiliar".into(), ..self.novelty.region(1.0, UNFAMILIAR) });
        }

        let rows = evenly(explorer.rows.len(), MOST_DOTS).map(|at| &explorer.rows[at].point);
        let dots = rows.map(|row| (row[self.inputs[0]], row[self.inputs[1]])).collect();
        let is_design = explorer.rows.len() <= MOST_DESIGN_POINTS;
        let dots = if is_design { MarkKind::Beads(dots) } else { MarkKind::SmallDots(dots) };
        marks.push(dots.named("rows", colour::BLACK));
        if let Some([(highest, _), (lowest, _)]) = self.optima() {
            marks.push(MarkKind::Star(highest).named("highest", colour::RED));
            marks.push(MarkKind::Star(lowest).named("lowest", colour::WHITE));
        }
        let [x, y] = self.factors.map(|factor| {
            TitledAxis::new(&factor.name, Axis::linear((factor.low, factor.high), 5))
        });
        Panel::new(x, y, None, marks)
    }
}

fn csv_of(slices: &[Slice], name: &str) -> FigureCsv {
    let mut csv = FigureCsv::new(["across", "up", "x", "y", name, "unfamiliar"]);
    for slice in slices {
        for ((x, y), answer, is_unfamiliar) in slice.points() {
            let names = slice.factors.map(|factor| &factor.name);
            csv.row(names, [x, y, answer, f64::from(is_unfamiliar)]);
        }
    }
    csv
}

fn caption(name: &str, slices: &[Slice], explorer: &Explorer, point: &InputPoint) -> String {
    let mut caption = format!(
        "The network's response surface: the predicted {name} over pairs of the most important \
         inputs. Inputs unlike any in training are grey."
    );
    let setting = |factor: &Factor, value| format!("{} = {}", factor.name, factor.shown(value));
    if point.len() > 2 {
        let held = explorer.factors.iter().zip(point).map(|(factor, &at)| setting(factor, at));
        caption +=
            &format!(" The other inputs are held as in a typical row: {}.", listed(held, 12));
    }
    for (end, word) in ["highest", "lowest"].into_iter().enumerate() {
        let optimum = |slice: &Slice| {
            let ((x, y), answer) = slice.optima()?[end];
            let [across, up] = slice.factors;
            Some(format!("{} ({}, {})", brief(answer), setting(across, x), setting(up, y)))
        };
        let optima = joined(slices.iter().filter_map(optimum).collect(), "and");
        caption += &format!(" A star marks the {word} on each map: {optima}.");
    }
    caption
}
