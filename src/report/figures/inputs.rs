//! How much the model leans on each input, and how it responds to it.

use super::{SPLIT_NAMES, Scene, numbered, padded};
use crate::protocol::Influence;
use crate::report::figure::{Figure, Panel, Point, Scale, Shape};
use crate::report::ink;
use crate::report::table::Numbers;
use crate::view::{Axis, extent};

const MOST_BARS: usize = 20;
const MOST_CURVES: usize = 12;

/// The most important first. A lone input has nothing to be ranked against.
fn ranked<'a>(scene: &Scene<'a>, target: usize) -> Option<Vec<&'a Influence>> {
    let mut all: Vec<_> = scene.frame.ending.as_ref()?.influences.iter().collect();
    all.sort_by(|a, b| b.importance[target].total_cmp(&a.importance[target]));
    (all.len() > 1).then_some(all)
}

/// The rows that influences are judged on.
fn judged(scene: &Scene) -> &'static str {
    SPLIT_NAMES[[1, 2].into_iter().find(|&split| scene.intro.rows[split] > 0).unwrap_or(0)]
}

fn of_many(shown: usize, all: usize) -> String {
    match all > shown {
        true => {
            format!(" These are the {shown} most important of {all}; the CSV file has them all.")
        }
        false => String::new(),
    }
}

pub fn importance(scene: &Scene) -> Option<Figure> {
    let measure = if scene.intro.labels.is_empty() { "RMSE added" } else { "accuracy lost" };
    let (mut panels, mut numbers) = (Vec::new(), Numbers::new(["target", "input", measure]));
    for (target, name) in scene.answers().targets() {
        let mut inputs = ranked(scene, target)?;
        inputs
            .iter()
            .for_each(|input| numbers.row([name, &input.name], [input.importance[target]]));
        inputs.truncate(MOST_BARS);
        let sizes = inputs.iter().map(|input| input.importance[target]);
        let bar = |(row, size)| [(0.0, f64::from(row) - 0.35), (size, f64::from(row) + 0.35)];
        let bars = Shape::Boxes((0..).zip(sizes.clone()).map(bar).collect()).inked(ink::BLUE);
        let (low, high) = extent(sizes.chain([0.0]))?;
        let x =
            Scale::new(&format!("{measure}, {name}"), Axis::linear((low * 1.05, high * 1.05), 7));
        let y = Scale::down("", inputs.iter().map(|input| input.name.clone()).collect());
        panels.push(Panel::new(x, y, Some(19.0 * inputs.len() as f64), vec![bars]));
    }
    let caption = format!(
        "The {measure} when an input's values are shuffled among the {} rows. Inputs that move \
         together can share or hide their importance.{}",
        judged(scene),
        of_many(MOST_BARS, ranked(scene, 0)?.len())
    );
    let figure = Figure::new("importance", "Input importance", panels, numbers);
    Some(figure.in_columns(2, 560.0).captioned(caption))
}

pub fn responses(scene: &Scene, target: usize) -> Option<Figure> {
    let (intro, inputs) = (scene.intro, ranked(scene, target)?);
    let name = &intro.targets[target];
    // Each curve's place among an influence's responses, and its entry in the legend.
    let (curves, answer): (Vec<(usize, &str)>, &str) = match intro.labels.is_empty() {
        true => (vec![(target, "")], if name.len() > 20 { "prediction" } else { name }),
        false => (intro.labels.iter().map(String::as_str).enumerate().collect(), "probability"),
    };
    let heads = curves.iter().map(|&(_, label)| if label.is_empty() { name } else { label });
    let mut numbers = Numbers::new(["input", "value"].into_iter().chain(heads));
    for input in &inputs {
        for (at, level) in input.at.iter().enumerate() {
            let level = input.categories.get(at).cloned().unwrap_or_else(|| level.to_string());
            numbers.row([&input.name, &level], curves.iter().map(|&(k, _)| input.response[k][at]));
        }
    }

    let shown = &inputs[..inputs.len().min(MOST_CURVES)];
    let drawn = &curves[..curves.len().min(ink::MOST_SERIES)];
    let heights =
        shown.iter().flat_map(|input| drawn.iter().flat_map(|&(k, _)| &input.response[k]));
    let y = padded(extent(heights.copied())?, 6);
    let columns = if shown.len() == 4 { 2 } else { 3 };
    let panel = |(place, input): (usize, &&Influence)| {
        let is_number = input.categories.is_empty();
        let marks = drawn.iter().enumerate().map(|(series, &(k, label))| {
            let points: Vec<Point> =
                input.at.iter().copied().zip(input.response[k].clone()).collect();
            let shape = if is_number { Shape::Line(points) } else { Shape::Dots(points, series) };
            shape.named(label, ink::series(series))
        });
        let x = match is_number {
            true => Scale::new(&input.name, Axis::linear(extent(input.at.iter().copied())?, 5)),
            false => Scale::across(&input.name, input.categories.clone()),
        };
        let y = Scale::new(if place % columns == 0 { answer } else { "" }, y.clone());
        Some(Panel::new(x, y, Some(120.0), marks.collect()))
    };
    let mut caption = format!(
        "The mean prediction on a sample of the {} rows, as one input is set across its training \
         range and the others stay as they are.{}",
        judged(scene),
        of_many(MOST_CURVES, inputs.len())
    );
    if drawn.len() < curves.len() {
        caption += &format!(" Only the first {} classes are drawn.", drawn.len());
    }
    let panels = shown.iter().enumerate().filter_map(panel).collect();
    let (file, title) =
        (numbered("response", target, intro.targets.len()), format!("Response of {name}"));
    Some(Figure::new(&file, &title, panels, numbers).in_columns(columns, 300.0).captioned(caption))
}
