//! A series' held-out rows beside the network's forecasts of them.

use super::{SPLIT_NAMES, Scene, padded};
use crate::report::figure::{Figure, Panel, Scale, Shape};
use crate::report::ink;
use crate::report::table::Numbers;
use crate::view::{Axis, held_out, scatter_range};

pub fn forecast(scene: &Scene) -> Option<Figure> {
    let (snapshot, split) = (&scene.frame.snapshot, held_out(&scene.frame.snapshot));
    let sample = &snapshot.samples[split];
    let mut numbers = Numbers::new(["target", "row", "actual", "one_step", "free_run"]);
    let line = |values: &[f64]| Shape::Line((1..).map(f64::from).zip(values.to_vec()).collect());
    let rows = format!("{} row, in time order", SPLIT_NAMES[split]);
    let mut panels = Vec::new();
    for ((target, name), free) in scene.answers().targets().zip(scene.free_run) {
        for (row, ((actual, ahead), &free)) in (1..).zip(sample.pairs(target).zip(free)) {
            numbers.row([name], [f64::from(row), actual, ahead, free]);
        }
        let y = Scale::new(name, padded(scatter_range(snapshot, target)?, 6));
        let forecasts = [
            ("one step ahead", &sample.predicted[target], ink::BLUE, ""),
            ("running free", free, ink::RED, &rows),
        ];
        for (kind, values, ink, x) in forecasts {
            let actual = line(&sample.actual[target]).named("actual", ink::tint(ink::BLACK, 0.5));
            let x = Scale::new(x, Axis::counting(1, sample.rows() as u64, 8));
            let marks = vec![actual, line(values).named(kind, ink)];
            panels.push(Panel::new(x, y.clone(), Some(150.0), marks));
        }
    }
    let caption = "One step ahead, each prediction is made from the true earlier rows. Running \
        free, the network's own predictions take the place of the earlier targets, and start afresh \
        only after a gap in the data.";
    Some(Figure::new("forecast", "Forecast", panels, numbers).captioned(caption))
}
