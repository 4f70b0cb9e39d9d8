//! The summary plot of SHAP values: a swarm of rows for each input.

use std::collections::HashMap;

use super::{MOST_TARGETS, padded};
use crate::data::{Dataset, Input};
use crate::learn::Network;
use crate::math::stats::{mean, rank, sorted};
use crate::model::{Model, Shap};
use crate::show::report::colour::{self, Colour};
use crate::show::report::figure::{Figure, FigureCsv, MarkKind, Panel, TitledAxis};
use crate::show::view::extent;
use crate::text::counted;

/// Each row costs thousands of answers, and a blend's answer costs those of many nets.
const MOST_ROWS: usize = 200;
const MOST_ROWS_OF_A_BLEND: usize = 50;
const MOST_INPUTS: usize = 12;
/// Rows within one such part of the axis would cover each other, and so are spread out.
const BINS: f64 = 70.0;
const WIDEST_SWARM: f64 = 0.38;
/// By the fifth of the rows that an input's value lies in, and then for a label.
const SHADES: [(&str, Colour); 6] = [
    ("lowest values", colour::BLUE),
    ("low", colour::tint(colour::BLUE, 0.55)),
    ("middle", colour::FAINT),
    ("high", colour::tint(colour::RED, 0.55)),
    ("highest", colour::RED),
    ("label", colour::GREY),
];

/// One input's SHAP value in each row.
struct Swarm<'a> {
    name: &'a str,
    values: &'a [f64],
    /// Each row's place among the [`SHADES`].
    shades: Vec<usize>,
}

/// A panel for each target, or for each class's probability.
pub fn summary(model: &Model, data: &Dataset) -> Option<Figure> {
    let shap = Shap::of(model).ok().filter(|shap| shap.variables.len() > 1)?;
    let is_blend = matches!(model.network, Network::Blend(_));
    let rows = data.train.sample(if is_blend { MOST_ROWS_OF_A_BLEND } else { MOST_ROWS });
    let values = shap.values(rows.inputs.as_ref());
    let mut csv = FigureCsv::new(["of", "input", "line", "value", "shap"]);
    let mut panels = Vec::new();
    for (at, (_, output)) in shap.outputs.iter().enumerate().take(MOST_TARGETS) {
        let mut swarms = Vec::new();
        for (column, variable) in (at * (shap.variables.len() + 1)..).zip(&shap.variables) {
            let values = values.col_as_slice(column);
            let mut inputs = variable.values(&rows.inputs);
            let mut shades = fifths(&inputs);
            if let Some(Input::Category(_)) = variable.input {
                inputs.fill(f64::NAN);
                shades.fill(SHADES.len() - 1);
            }
            for (row, &line) in rows.lines.iter().enumerate() {
                csv.row([output, &variable.name], [line.into(), inputs[row], values[row]]);
            }
            swarms.push(Swarm { name: &variable.name, values, shades });
        }
        swarms.sort_by(|a, b| b.mean_size().total_cmp(&a.mean_size()));
        swarms.truncate(MOST_INPUTS);
        panels.push(panel(&swarms, output)?);
    }
    let caption = format!(
        "How far each input moves the prediction from the usual one, in {}. Each dot is a row, \
         coloured by its value of that input. The inputs are ranked by their mean absolute value.{}",
        counted(rows.rows(), "training row"),
        super::inputs::omissions(MOST_INPUTS, shap.variables.len())
    );
    Some(Figure::new("shap", "SHAP values", panels, csv).in_columns(2, 560.0).captioned(caption))
}

/// The fifth of the values that each lies in, by its rank between the least and the greatest.
fn fifths(values: &[f64]) -> Vec<usize> {
    let rising = sorted(values.iter().copied());
    let ranks = Vec::from_iter(values.iter().map(|&value| rank(&rising, value)));
    let (least, greatest) = extent(ranks.iter().copied()).unwrap_or_default();
    ranks.iter().map(|rank| ((5.0 * (rank - least) / (greatest - least)) as usize).min(4)).collect()
}

fn panel(swarms: &[Swarm], output: &str) -> Option<Panel> {
    let all = swarms.iter().flat_map(|swarm| swarm.values).copied();
    let x = TitledAxis::new(&format!("SHAP value, {output}"), padded(extent(all)?, 7));
    let mut dots = SHADES.map(|_| Vec::new());
    for (line, swarm) in (0..).map(f64::from).zip(swarms) {
        let offsets = swarm.offsets(|value| (BINS * x.axis.share(value)) as usize);
        for (row, offset) in offsets.into_iter().enumerate() {
            dots[swarm.shades[row]].push((swarm.values[row], line + offset));
        }
    }
    let mut marks = vec![MarkKind::VerticalLine(0.0, String::new()).coloured(colour::GREY)];
    for ((name, colour), dots) in SHADES.into_iter().zip(dots) {
        if !dots.is_empty() {
            marks.push(MarkKind::Dots(dots, 0).named(name, colour));
        }
    }
    let y = TitledAxis::down("", swarms.iter().map(|swarm| swarm.name.into()).collect());
    Some(Panel::new(x, y, Some(32.0 * swarms.len() as f64), marks))
}

impl Swarm<'_> {
    fn mean_size(&self) -> f64 {
        mean(self.values.iter().map(|value| value.abs()))
    }

    /// The rows of one bin lie at 0, 1, −1, 2 and so on steps from the input's line.
    fn offsets(&self, bin_of: impl Fn(f64) -> usize) -> Vec<f64> {
        let mut counts = HashMap::<usize, i32>::new();
        let mut steps = Vec::new();
        for &value in self.values {
            let count = counts.entry(bin_of(value)).or_default();
            *count += 1;
            steps.push(f64::from(if *count % 2 == 0 { *count / 2 } else { -*count / 2 }));
        }
        let step = WIDEST_SWARM / steps.iter().copied().fold(4.0, f64::max);
        steps.into_iter().map(|steps| steps * step).collect()
    }
}
