//! The test rows inside and outside their prediction intervals.

use super::{Scene, padded};
use crate::protocol::IntervalRow;
use crate::report::figure::{Figure, Panel, Scale, Shape};
use crate::report::ink;
use crate::report::table::Numbers;
use crate::text::{counted, joined};
use crate::view::extent;

pub fn intervals(scene: &Scene) -> Option<Figure> {
    let coverage = scene.frame.ending.as_ref()?.coverage.as_ref()?;
    let level = format!("{:.0}% interval", 100.0 * coverage.level);
    let mut numbers = Numbers::new(["target", "actual", "predicted", "low", "high"]);
    let mut panels = Vec::new();
    let mut shares = Vec::new();
    for (target, name) in scene.answers().targets() {
        let rows = &coverage.shown[target];
        rows.iter()
            .for_each(|row| numbers.row([name], [row.actual, row.predicted, row.low, row.high]));
        let placed = || (1..).map(f64::from).zip(rows);
        let dots = |holds: bool| {
            placed()
                .filter(|(_, row)| row.holds() == holds)
                .map(|(x, row)| (x, row.actual))
                .collect()
        };
        let whiskers = placed().map(|(x, row)| [(x, row.low), (x, row.high)]).collect();
        let marks = vec![
            Shape::Whiskers(whiskers).named(&level, ink::tint(ink::BLUE, 0.45)),
            Shape::Line(placed().map(|(x, row)| (x, row.predicted)).collect())
                .named("predicted", ink::BLUE),
            Shape::Dots(dots(true), 0).named("actual, inside", ink::BLACK),
            Shape::Dots(dots(false), 1).named("actual, outside", ink::RED),
        ];
        let heights =
            rows.iter().flat_map(|&IntervalRow { actual, low, high, .. }| [actual, low, high]);
        let x = Scale::new("test row, by rising prediction", padded((1.0, rows.len() as f64), 8));
        panels.push(Panel::new(
            x,
            Scale::new(name, padded(extent(heights)?, 6)),
            Some(230.0),
            marks,
        ));
        shares.push(format!("{:.0}%", 100.0 * coverage.share(target)));
    }
    let mut caption = format!(
        "The {level}s held {} of the {}.",
        joined(shares, "and"),
        counted(coverage.rows, "test row")
    );
    if coverage.shown[0].len() < coverage.rows {
        caption += &format!(" An even sample of {} is drawn.", coverage.shown[0].len());
    }
    Some(Figure::new("intervals", "Prediction intervals", panels, numbers).captioned(caption))
}
