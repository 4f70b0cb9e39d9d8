//! The test rows inside and outside their prediction intervals.

use super::{RunData, padded};
use crate::run::protocol::IntervalRow;
use crate::show::report::colour;
use crate::show::report::figure::{Figure, MarkKind, Panel, TitledAxis};
use crate::show::report::figure_csv::FigureCsv;
use crate::show::view::extent;
use crate::text::{counted, joined};

/// A panel for each target, with the rows in the order of their predictions.
pub fn intervals(run: &RunData) -> Option<Figure> {
    let coverage = run.frame.ending.as_ref()?.coverage.as_ref()?;
    let level = format!("{:.0}% interval", 100.0 * coverage.level);
    let mut csv = FigureCsv::new(["target", "actual", "predicted", "low", "high"]);
    let mut panels = Vec::new();
    let mut shares = Vec::new();
    for (target, name) in run.targets() {
        let rows = &coverage.shown[target];
        for row in rows {
            csv.row([name], [row.actual, row.predicted, row.low, row.high]);
        }
        panels.push(panel(rows, name, &level)?);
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
    Some(Figure::new("intervals", "Prediction intervals", panels, csv).captioned(caption))
}

fn panel(rows: &[IntervalRow], target: &str, level: &str) -> Option<Panel> {
    let mut whiskers = Vec::new();
    let mut predicted = Vec::new();
    let mut inside = Vec::new();
    let mut outside = Vec::new();
    for (x, row) in (1..).map(f64::from).zip(rows) {
        whiskers.push([(x, row.low), (x, row.high)]);
        predicted.push((x, row.predicted));
        let dots = if row.holds() { &mut inside } else { &mut outside };
        dots.push((x, row.actual));
    }
    let marks = vec![
        MarkKind::Whiskers(whiskers).named(level, colour::tint(colour::BLUE, 0.45)),
        MarkKind::Line(predicted).named("predicted", colour::BLUE),
        MarkKind::Dots(inside, 0).named("actual, inside", colour::BLACK),
        MarkKind::Dots(outside, 1).named("actual, outside", colour::RED),
    ];
    let heights = rows.iter().flat_map(|row| [row.actual, row.low, row.high]);
    let x = TitledAxis::new("test row, by rising prediction", padded((1.0, rows.len() as f64), 8));
    let y = TitledAxis::new(target, padded(extent(heights)?, 6));
    Some(Panel::new(x, y, Some(230.0), marks))
}
