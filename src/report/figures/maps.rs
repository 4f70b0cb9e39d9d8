//! The answer over pairs of the inputs that matter most.

use super::Scene;
use crate::explore::{Answer, Explorer, Map, Nearness};
use crate::report::figure::{Figure, Mark, Panel, Scale, Shape};
use crate::report::ink::{self, Ink};
use crate::report::table::Numbers;
use crate::stats::evenly;
use crate::text::{brief, listed};
use crate::view::{Axis, extent};

const SIDE: usize = 80;
const MOST_INPUTS: usize = 3;
const MOST_DOTS: usize = 1000;
const BANDS: usize = 10;

pub fn maps(scene: &Scene) -> Option<Figure> {
    let explorer = scene.explorer?;
    let output = explorer.first_output();
    let name = &explorer.outputs[output];
    let inputs = strongest(scene, explorer)?;
    let point = explorer.typical();
    let pairs = inputs
        .iter()
        .enumerate()
        .flat_map(|(at, &first)| inputs[at + 1..].iter().map(move |&second| [first, second]));
    let maps: Vec<Map> = pairs.map(|pair| explorer.map(&point, pair, [SIDE; 2])).collect();
    let familiar =
        maps.iter().flat_map(|map| &map.answers).filter(|own| own.nearness() == Nearness::Familiar);
    let edges = Axis::rounded(extent(familiar.map(|own| own.values[output]))?, BANDS).ticks;
    let band = |own: &Answer| {
        (own.nearness() == Nearness::Familiar).then(|| {
            edges[1..].partition_point(|&edge| edge < own.values[output]).min(edges.len() - 2)
        })
    };
    if edges.len() < 2 {
        return None;
    }

    let mut numbers = Numbers::new(["across", "up", "x", "y", name, "unfamiliar"]);
    let mut panels = Vec::new();
    for map in &maps {
        let [across, up] = map.inputs.map(|at| &explorer.factors[at]);
        let corner = |column: usize, row: usize| {
            (
                across.low + (across.high - across.low) * column as f64 / SIDE as f64,
                up.low + (up.high - up.low) * row as f64 / SIDE as f64,
            )
        };
        let mut boxes = vec![Vec::new(); edges.len()];
        for (row, answers) in map.answers.chunks(SIDE).enumerate() {
            for (column, own) in answers.iter().enumerate() {
                numbers.row(
                    [&across.name, &up.name],
                    [
                        across.in_cell(column, SIDE),
                        up.in_cell(row, SIDE),
                        own.values[output],
                        f64::from(band(own).is_none()),
                    ],
                );
            }
            let mut start = 0;
            for run in answers.chunk_by(|a, b| band(a) == band(b)) {
                boxes[band(&run[0]).unwrap_or(edges.len() - 1)]
                    .push([corner(start, row), corner(start + run.len(), row + 1)]);
                start += run.len();
            }
        }
        let mut marks: Vec<Mark> = boxes
            .into_iter()
            .enumerate()
            .map(|(band, boxes)| {
                let (label, ink) = key(&edges, band);
                Shape::Boxes(boxes).named(&label, ink)
            })
            .collect();
        let rows = evenly(explorer.rows.len(), MOST_DOTS).map(|at| &explorer.rows[at].point);
        marks.push(
            Shape::Specks(rows.map(|row| (row[map.inputs[0]], row[map.inputs[1]])).collect())
                .named("rows", ink::BLACK),
        );
        let [x, y] = [across, up]
            .map(|factor| Scale::new(&factor.name, Axis::linear((factor.low, factor.high), 5)));
        panels.push(Panel::new(x, y, None, marks));
    }
    let held = explorer
        .factors
        .iter()
        .zip(&point)
        .map(|(factor, &value)| format!("{} = {}", factor.name, factor.shown(value)));
    let others = if point.len() > 2 {
        format!(" The other inputs are held as in a typical row: {}.", listed(held, 12))
    } else {
        String::new()
    };
    let caption = format!(
        "The predicted {name} over pairs of the most important inputs. Settings unlike any in training are grey.{others}"
    );
    Some(
        Figure::new("maps", &format!("Maps of {name}"), panels, numbers)
            .in_columns(3, 380.0)
            .captioned(caption),
    )
}

/// The last band is for the unfamiliar.
fn key(edges: &[f64], band: usize) -> (String, Ink) {
    match edges.get(band + 1) {
        Some(&high) => (
            format!("{} to {}", brief(edges[band]), brief(high)),
            ink::level((band as f64 + 0.5) / (edges.len() - 1) as f64),
        ),
        None => ("unfamiliar".into(), ink::GRID),
    }
}

/// Numeric inputs, the most important first.
fn strongest(scene: &Scene, explorer: &Explorer) -> Option<Vec<usize>> {
    let mut influences = Vec::from_iter(&scene.frame.ending.as_ref()?.influences);
    influences.sort_by(|a, b| b.importance[0].total_cmp(&a.importance[0]));
    let places = influences
        .iter()
        .filter_map(|own| explorer.factors.iter().position(|factor| factor.name == own.name));
    let is_smooth = |&at: &usize| {
        explorer.factors[at].is_number()
            && explorer.factors[at].counts.iter().filter(|&&count| count > 0).count() > 2
    };
    Some(places.filter(is_smooth).take(MOST_INPUTS).collect())
}
