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
    let measure = if scene.intro.labels.is_empty() { "RMSE added" } else { "log loss added" };
    let mut numbers = Numbers::new(["target", "input", measure, "standard error"]);
    let mut panels = Vec::new();
    for (target, name) in scene.answers().targets() {
        let mut inputs = ranked(scene, target)?;
        for input in &inputs {
            numbers
                .row([name, &input.name], [input.importance[target], input.standard_error[target]]);
        }
        inputs.truncate(MOST_BARS);
        let rows = || (0..).map(f64::from).zip(&inputs);
        let bars =
            rows().map(|(row, input)| [(0.0, row - 0.35), (input.importance[target], row + 0.35)]);
        let whiskers: Vec<[Point; 2]> = rows()
            .map(|(row, input)| {
                [-1.0, 1.0].map(|side| {
                    (input.importance[target] + side * input.standard_error[target], row)
                })
            })
            .collect();
        let range = extent(whiskers.iter().flatten().map(|end| end.0).chain([0.0]))?;
        let marks = vec![
            Shape::Boxes(bars.collect()).inked(ink::tint(ink::BLUE, 0.6)),
            Shape::Whiskers(whiskers).inked(ink::BLACK),
        ];
        let x = Scale::new(&format!("{measure}, {name}"), padded(range, 7));
        let y = Scale::down("", inputs.iter().map(|input| input.name.clone()).collect());
        panels.push(Panel::new(x, y, Some(19.0 * inputs.len() as f64), marks));
    }
    let caption = format!(
        "The {measure} when an input's values are shuffled among the {} rows, with one standard \
         error over those rows. Inputs that move together can share or hide their importance.{}",
        judged(scene),
        of_many(MOST_BARS, ranked(scene, 0)?.len())
    );
    let figure = Figure::new("importance", "Input importance", panels, numbers);
    Some(figure.in_columns(2, 560.0).captioned(caption))
}

/// One line of a response figure.
struct Curve<'a> {
    /// Its place among an influence's responses.
    output: usize,
    /// Its entry in the legend, where there are several.
    label: &'a str,
}

pub fn responses(scene: &Scene, target: usize) -> Option<Figure> {
    let intro = scene.intro;
    let inputs = ranked(scene, target)?;
    let name = &intro.targets[target];
    let detected = scene.frame.ending.as_ref()?.detection.as_ref().map(|curves| curves.class);
    let (curves, answer) = match (detected, &intro.labels[..]) {
        (_, []) => (vec![Curve { output: target, label: "" }], name.clone()),
        (Some(output), labels) => (
            vec![Curve { output, label: "" }],
            format!("probability of {name} = {}", labels[output]),
        ),
        (None, labels) => (
            labels.iter().enumerate().map(|(output, label)| Curve { output, label }).collect(),
            "probability".into(),
        ),
    };
    let mut numbers = Numbers::new(["input", "value", "of", "response", "low", "high"]);
    for (input, curve) in
        inputs.iter().flat_map(|input| curves.iter().map(move |curve| (input, curve)))
    {
        let subject = intro.labels.get(curve.output).unwrap_or(name);
        for (at, level) in input.at.iter().enumerate() {
            let level = input.categories.get(at).cloned().unwrap_or_else(|| level.to_string());
            let values = [&input.response, &input.low, &input.high]
                .map(|all| all.get(curve.output).map_or(f64::NAN, |own| own[at]));
            numbers.row([&input.name, &level, subject], values);
        }
    }

    let shown = &inputs[..inputs.len().min(MOST_CURVES)];
    let drawn = &curves[..curves.len().min(ink::MOST_SERIES)];
    let lines = shown.iter().flat_map(|input| [&input.response, &input.low, &input.high]);
    let heights =
        lines.flat_map(|all| drawn.iter().filter_map(|curve| all.get(curve.output)).flatten());
    let y = Scale::new(&answer, padded(extent(heights.copied())?, 6));
    let panels = shown.iter().filter_map(|input| response_panel(input, drawn, y.clone())).collect();

    let band = match (intro.labels.is_empty(), shown[0].low.is_empty()) {
        (_, true) => "",
        (true, _) => " The band is the mean 90% prediction interval of the rows there.",
        (false, _) => " The band is a 90% binomial interval for as many rows as lie there.",
    };
    let mut caption = format!(
        "Accumulated local effects, centred on the mean prediction. Each training row is moved only \
         near its own value, so no curve passes through combinations that the data lack.{band} The \
         strokes along the bottom show where the rows lie.{}",
        of_many(MOST_CURVES, inputs.len())
    );
    if drawn.len() < curves.len() {
        caption += &format!(" Only the first {} classes are drawn.", drawn.len());
    }
    let file = numbered("response", target, intro.targets.len());
    let figure = Figure::new(&file, &format!("Response of {name}"), panels, numbers);
    Some(figure.in_columns(if shown.len() == 4 { 2 } else { 3 }, 300.0).captioned(caption))
}

fn response_panel(input: &Influence, curves: &[Curve], y: Scale) -> Option<Panel> {
    let is_number = input.categories.is_empty();
    let mut marks = vec![Shape::Rug(input.rug.clone()).inked(ink::GREY)];
    for (series, &Curve { output, label }) in curves.iter().enumerate() {
        let ink = ink::series(series);
        let points: Vec<Point> =
            input.at.iter().copied().zip(input.response[output].clone()).collect();
        let ends = input
            .low
            .get(output)
            .zip(input.high.get(output))
            .into_iter()
            .flat_map(|(low, high)| low.iter().zip(high));
        let spans = input.at.iter().zip(ends).map(|(&x, (&low, &high))| (x, [low, high]));
        marks.extend(if is_number {
            [Shape::Band(spans.collect()).inked(ink), Shape::Line(points).named(label, ink)]
        } else {
            let whiskers = spans.map(|(x, ends)| ends.map(|end| (x, end))).collect();
            [Shape::Whiskers(whiskers).inked(ink), Shape::Dots(points, series).named(label, ink)]
        });
    }
    let x = if is_number {
        Scale::new(&input.name, Axis::linear(extent(input.at.iter().copied())?, 5))
    } else {
        Scale::across(&input.name, input.categories.clone())
    };
    Some(Panel::new(x, y, Some(130.0), marks))
}
