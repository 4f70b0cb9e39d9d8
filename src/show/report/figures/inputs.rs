//! How much the model leans on each input, and how it responds to it.

use super::{RunData, numbered, padded};
use crate::run::protocol::Influence;
use crate::show::report::colour;
use crate::show::report::figure::{Coordinates, Figure, FigureCsv, MarkKind, Panel, TitledAxis};
use crate::show::view::{Axis, by_importance, extent, importance_measure};

const MOST_BARS: usize = 20;
const MOST_CURVES: usize = 12;

/// The most important first. A lone input has nothing to be ranked against.
fn ranked<'a>(run: &RunData<'a>, target: usize) -> Option<Vec<&'a Influence>> {
    let inputs = by_importance(&run.frame.ending.as_ref()?.influences, target);
    (inputs.len() > 1).then_some(inputs)
}

/// The end of a caption, if inputs are left out.
pub(super) fn omissions(shown: usize, all: usize) -> String {
    if all <= shown {
        return String::new();
    }
    format!(" These are the {shown} most important of {all}; the CSV file has them all.")
}

/// A bar for each input, and a panel for each target.
pub fn importance(run: &RunData) -> Option<Figure> {
    let measure = importance_measure(!run.run_info.labels.is_empty());
    let mut csv = FigureCsv::new(["target", "input", measure, "standard error"]);
    let mut panels = Vec::new();
    for (target, name) in run.targets() {
        let mut inputs = ranked(run, target)?;
        for input in &inputs {
            csv.row([name, &input.name], [input.importance[target], input.standard_error[target]]);
        }
        inputs.truncate(MOST_BARS);
        panels.push(importance_panel(&inputs, target, &format!("{measure}, {name}"))?);
    }
    let caption = format!(
        "The {measure} when an input's values are shuffled among the {} rows, with one standard \
         error over those rows. Inputs that move together can share or hide their importance.{}",
        run.frame.ending.as_ref()?.shuffled_on,
        omissions(MOST_BARS, ranked(run, 0)?.len())
    );
    let figure = Figure::new("importance", "Permutation importance", panels, csv);
    Some(figure.in_columns(2, 560.0).captioned(caption))
}

fn importance_panel(inputs: &[&Influence], target: usize, title: &str) -> Option<Panel> {
    let mut bars = Vec::new();
    let mut whiskers = Vec::new();
    for (row, input) in (0..).map(f64::from).zip(inputs) {
        let importance = input.importance[target];
        let error = input.standard_error[target];
        bars.push([(0.0, row - 0.35), (importance, row + 0.35)]);
        whiskers.push([(importance - error, row), (importance + error, row)]);
    }
    let range = extent(whiskers.iter().flatten().map(|end| end.0).chain([0.0]))?;
    let marks = vec![
        MarkKind::Boxes(bars).coloured(colour::tint(colour::BLUE, 0.6)),
        MarkKind::Whiskers(whiskers).coloured(colour::BLACK),
    ];
    let x = TitledAxis::new(title, padded(range, 7));
    let y = TitledAxis::down("", inputs.iter().map(|input| input.name.clone()).collect());
    Some(Panel::new(x, y, Some(19.0 * inputs.len() as f64), marks))
}

/// One line in each panel of a response figure.
struct Response<'a> {
    /// Its place among an influence's responses.
    output: usize,
    /// Its entry in the legend, where there are several.
    label: &'a str,
}

/// A panel for each input, of one target's mean answer over that input's range.
pub fn responses(run: &RunData, target: usize) -> Option<Figure> {
    let run_info = run.run_info;
    let inputs = ranked(run, target)?;
    let (responses, y_title) = responses_of(run, target)?;
    let shown = &inputs[..inputs.len().min(MOST_CURVES)];
    let drawn = &responses[..responses.len().min(colour::MOST_SERIES)];
    let mut heights = Vec::new();
    for lines in shown.iter().flat_map(|input| [&input.response, &input.low, &input.high]) {
        heights.extend(drawn.iter().filter_map(|response| lines.get(response.output)).flatten());
    }
    let y = TitledAxis::new(&y_title, run.predictions().scale(target).axis(heights, 6)?);
    let panels = shown.iter().filter_map(|input| response_panel(input, drawn, y.clone())).collect();

    let band = if shown[0].low.is_empty() {
        ""
    } else if run_info.labels.is_empty() {
        " The band is the mean 90% prediction interval of the rows there."
    } else {
        " The band is a 90% binomial interval for as many rows as lie there."
    };
    let mut caption = format!(
        "Accumulated local effects (ALE, a form of partial dependence), centred on the mean prediction. Each training row is moved only \
         near its own value, so no curve passes through combinations that the data lack.{band} The \
         strokes along the bottom show where the rows lie.{}",
        omissions(MOST_CURVES, inputs.len())
    );
    if drawn.len() < responses.len() {
        caption += &format!(" Only the first {} classes are drawn.", drawn.len());
    }
    let name = &run_info.targets[target];
    let csv = response_csv(&inputs, &responses, &run_info.labels, name);
    let file = numbered("response", target, run_info.targets.len());
    let columns = if shown.len() == 4 { 2 } else { 3 };
    let figure = Figure::new(&file, &format!("Partial dependence of {name}"), panels, csv);
    Some(figure.in_columns(columns, 300.0).captioned(caption))
}

/// The lines of a number, of the class to detect or of every class, and the title of their axis.
fn responses_of<'a>(run: &RunData<'a>, target: usize) -> Option<(Vec<Response<'a>>, String)> {
    let name = &run.run_info.targets[target];
    let labels = &run.run_info.labels;
    if labels.is_empty() {
        return Some((vec![Response { output: target, label: "" }], name.clone()));
    }
    if let Some(detection) = &run.frame.ending.as_ref()?.detection {
        let title = format!("probability of {name} = {}", labels[detection.class]);
        return Some((vec![Response { output: detection.class, label: "" }], title));
    }
    let each = labels.iter().enumerate().map(|(output, label)| Response { output, label });
    Some((each.collect(), "probability".into()))
}

fn response_csv(
    inputs: &[&Influence],
    responses: &[Response],
    labels: &[String],
    target: &str,
) -> FigureCsv {
    let mut csv = FigureCsv::new(["input", "value", "of", "response", "low", "high"]);
    for input in inputs {
        for &Response { output, .. } in responses {
            let subject = labels.get(output).map_or(target, String::as_str);
            let lines = [&input.response, &input.low, &input.high].map(|all| all.get(output));
            for (at, value) in input.at.iter().enumerate() {
                let value = input.categories.get(at).cloned().unwrap_or_else(|| value.to_string());
                let heights = lines.map(|line| line.map_or(f64::NAN, |line| line[at]));
                csv.row([&input.name, &value, subject], heights);
            }
        }
    }
    csv
}

fn response_panel(input: &Influence, responses: &[Response], y: TitledAxis) -> Option<Panel> {
    let is_number = input.categories.is_empty();
    let mut marks = vec![MarkKind::Rug(input.rug.clone()).coloured(colour::GREY)];
    for (series, &Response { output, label }) in responses.iter().enumerate() {
        let colour = colour::series(series);
        let points: Vec<Coordinates> =
            input.at.iter().copied().zip(input.response[output].clone()).collect();
        let spans = interval_spans(input, output);
        if is_number {
            marks.push(MarkKind::Band(spans).coloured(colour));
            marks.push(MarkKind::Line(points).named(label, colour));
        } else {
            let whiskers = spans.into_iter().map(|(x, [low, high])| [(x, low), (x, high)]);
            marks.push(MarkKind::Whiskers(whiskers.collect()).coloured(colour));
            marks.push(MarkKind::Dots(points, series).named(label, colour));
        }
    }
    let x = if is_number {
        TitledAxis::new(&input.name, Axis::linear(extent(input.at.iter().copied())?, 5))
    } else {
        TitledAxis::across(&input.name, input.categories.clone())
    };
    Some(Panel::new(x, y, Some(130.0), marks))
}

/// Each value of the input with the ends of the interval there; none if it has no interval.
fn interval_spans(input: &Influence, output: usize) -> Vec<(f64, [f64; 2])> {
    let Some((low, high)) = input.low.get(output).zip(input.high.get(output)) else {
        return Vec::new();
    };
    let ends = low.iter().zip(high).map(|(&low, &high)| [low, high]);
    input.at.iter().copied().zip(ends).collect()
}
