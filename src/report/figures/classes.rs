//! How classes are told apart, and which are mistaken for which.

use super::{Answers, Scene};
use crate::protocol::{Grid, SPLITS};
use crate::report::figure::{FULL_WIDTH, Figure, Panel, Scale, Shape};
use crate::report::ink;
use crate::report::table::Numbers;
use crate::text::counted;
use crate::view::{Axis, held_out};

/// With more classes a cell is too small for its count.
const MOST_COUNTED: usize = 20;
const UNSEEN: &str = "(not in training)";

/// For two inputs: the class that the network gives each point of the plane.
pub fn map(scene: &Scene) -> Option<Figure> {
    let (surface, labels) = (scene.frame.snapshot.surface.as_ref()?, &scene.intro.labels);
    let ([across, up], [x_name, y_name]) = (&surface.axes[..], &scene.intro.features[..]) else {
        return None;
    };
    if labels.len() > ink::MOST_SERIES {
        return None;
    }
    let mut numbers = Numbers::new(["series", "class", x_name, y_name]);
    let edge = |grid: &Grid, at: usize| grid.value(at) - (grid.value(1) - grid.low) / 2.0;
    let mut marks = Vec::new();
    for (row, classes) in surface.values[0].chunks(across.points).enumerate() {
        let mut start = 0;
        for run in classes.chunk_by(|a, b| a == b) {
            let (class, end) = (run[0] as usize, start + run.len());
            for column in start..end {
                numbers.row(["network", &labels[class]], [across.value(column), up.value(row)]);
            }
            let corners =
                [(start, row), (end, row + 1)].map(|(x, y)| (edge(across, x), edge(up, y)));
            marks.push(Shape::Boxes(vec![corners]).inked(ink::tint(ink::series(class), 0.18)));
            start = end;
        }
    }
    for (class, label) in labels.iter().enumerate() {
        let mut points = Vec::new();
        for (split, sample) in scene.answers().splits() {
            for row in (0..sample.rows()).filter(|&row| sample.actual[0][row] == class as f64) {
                let [x, y] = [0, 1].map(|axis| sample.inputs[axis][row]);
                numbers.row([SPLITS[split], label], [x, y]);
                points.push((x, y));
            }
        }
        marks.push(Shape::Dots(points, class).named(label, ink::series(class)));
    }
    let scale = |name, grid: &Grid| Scale::new(name, Axis::linear((grid.low, grid.high), 7));
    let panels = vec![Panel::new(scale(x_name, across), scale(y_name, up), None, marks)];
    let caption = "The shading is the network's class at each point, and the symbols are the data.";
    Some(
        Figure::new("classes", "Class map", panels, numbers)
            .in_columns(1, 440.0)
            .captioned(caption),
    )
}

pub(super) fn confusion(answers: Answers) -> Option<Figure> {
    let (split, labels) = (held_out(answers.snapshot), answers.labels);
    let confusion = answers.snapshot.fits[split].confusion.as_ref()?;
    let mut actual = labels.to_vec();
    actual.extend(confusion.0.last()?.iter().any(|&count| count > 0).then(|| UNSEEN.into()));
    let mut numbers =
        Numbers::new(["actual \\ predicted"].into_iter().chain(labels.iter().map(|l| &**l)));
    let mut marks = Vec::new();
    for (row, (label, counts)) in actual.iter().zip(&confusion.0).enumerate() {
        numbers.row([label], counts.iter().map(|&count| count as f64));
        let all: usize = counts.iter().sum();
        for (column, &count) in counts.iter().enumerate() {
            let share = count as f64 / all.max(1) as f64;
            if count > 0 {
                let hue = if row == column { ink::BLUE } else { ink::RED };
                marks.push(Shape::cell(column, row).inked(ink::tint(hue, 0.1 + 0.9 * share)));
            }
            if labels.len() <= MOST_COUNTED {
                let ink = match count {
                    0 => ink::FAINT,
                    _ if share > 0.6 => ink::WHITE,
                    _ => ink::BLACK,
                };
                marks.push(Shape::Label((column as f64, row as f64), count.to_string()).inked(ink));
            }
        }
    }
    let longest = actual.iter().map(|label| label.chars().count()).max().unwrap_or(0).min(28);
    let width = (210.0 + 6.5 * longest as f64 + 26.0 * labels.len() as f64).min(FULL_WIDTH);
    let target = &answers.targets[0];
    let x = Scale::across(&format!("predicted {target}"), labels.to_vec());
    let y = Scale::down(&format!("actual {target}"), actual);
    let (split, accuracy) = (answers.names[split], confusion.accuracy() * 100.0);
    let panel = Panel::new(x, y, None, marks).titled(format!("{split}, {accuracy:.1}% right"));
    let caption = format!(
        "The {} by actual and predicted class. A cell's shade is its share of the actual class.",
        counted(confusion.rows(), &format!("{split} row"))
    );
    let figure = Figure::new("confusion", "Confusion matrix", vec![panel], numbers);
    Some(figure.in_columns(1, width.round()).captioned(caption))
}
