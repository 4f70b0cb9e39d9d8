//! A study's entries side by side: their errors, and their curves.

use super::drawable;
use super::training::by_factors;
use crate::protocol::{EntryResult, Leaderboard, LossCurve, Spread};
use crate::report::figure::{Figure, Panel, Scale, Shape};
use crate::report::ink;
use crate::report::table::Numbers;
use crate::view::race_axes;

const MOST_GROUPS: usize = 12;
const MOST_RANKED: usize = 30;

pub fn figures(board: &Leaderboard) -> Vec<Figure> {
    drawable([ranking(board), curves(board)].map(Some))
}

/// Says so if a figure leaves entries out.
fn omissions(board: &Leaderboard, most: usize) -> &'static str {
    let is_cut = board.groups().count() > MOST_GROUPS || board.groups().any(|all| all.len() > most);
    if is_cut { " Not every entry is drawn; the CSV file has them all." } else { "" }
}

fn ranking(board: &Leaderboard) -> Figure {
    let mut numbers = Numbers::new(["group", "entry", "min", "q1", "median", "q3", "max"]);
    for entry in &board.entries {
        if let Some(Spread { min, q1, median, q3, max }) = entry.error(board.basis) {
            numbers.row([&entry.group, &entry.label], [min, q1, median, q3, max]);
        }
    }
    let measure = format!("{} {}", board.basis.word(), board.measure);
    let panel = |group: &[EntryResult]| {
        let scored = group.iter().filter_map(|entry| Some((entry, entry.error(board.basis)?)));
        let scored: Vec<_> = scored.take(MOST_RANKED).collect();
        let mut marks = Vec::new();
        for (row, &(entry, error)) in (0..).map(f64::from).zip(&scored) {
            let middle = [(error.q1, row - 0.25), (error.q3, row + 0.25)];
            let range = vec![(error.min, row), (error.max, row)];
            marks.extend([
                Shape::Line(range).named("range", ink::FAINT),
                Shape::Boxes(vec![middle]).named("middle half", ink::tint(ink::BLUE, 0.4)),
                Shape::Dots(vec![(error.median, row)], 0).named("median", ink::BLACK),
            ]);
            let ring = Shape::Ring((error.median, row)).named("recommended", ink::RED);
            marks.extend(entry.recommended.then_some(ring));
        }
        let ends = scored.iter().flat_map(|(_, error)| [error.min * 0.97, error.max * 1.03]);
        let x = Scale::new(&measure, by_factors(ends, 7)?);
        let y = Scale::down("", scored.iter().map(|(entry, _)| entry.label.clone()).collect());
        Some(Panel::new(x, y, Some(19.0 * scored.len() as f64), marks).titled(&group[0].group))
    };
    let panels = board.groups().take(MOST_GROUPS).filter_map(panel).collect();
    let omissions = omissions(board, MOST_RANKED);
    let caption =
        format!("Each entry's {measure} over its trials, the best at the top.{omissions}");
    Figure::new("ranking", "Ranking", panels, numbers).in_columns(2, 720.0).captioned(caption)
}

fn curves(board: &Leaderboard) -> Figure {
    let mut numbers = Numbers::new(["group", "entry", "epoch", "loss"]);
    for entry in &board.entries {
        for (epoch, loss) in entry.typical_curve().into_iter().flat_map(LossCurve::points) {
            numbers.row([&entry.group, &entry.label], [epoch, loss]);
        }
    }
    // The panels share a legend, so a label has one colour in all.
    let mut labels: Vec<String> = Vec::new();
    let loss = format!("{} {}", board.basis.word(), board.loss);
    let height = if board.groups().count() > 1 { 170.0 } else { 300.0 };
    let panel = |group: &[EntryResult]| {
        let mut entries: Vec<_> = group.iter().take(ink::MOST_SERIES).collect();
        entries.sort_by_key(|entry| entry.number);
        let typical = entries.iter().filter_map(|entry| Some((entry, entry.typical_curve()?)));
        let (x, y) = race_axes(typical.clone().map(|(_, curve)| curve), (6, 7))?;
        let marks = typical.map(|(entry, curve)| {
            let series = labels.iter().position(|known| *known == entry.label);
            let series = series.unwrap_or(labels.len());
            labels.extend((series == labels.len()).then(|| entry.label.clone()));
            let points = curve.points().filter(|&(epoch, _)| epoch >= 1.0).collect();
            let shape = if series < ink::MOST_SERIES { Shape::Line } else { Shape::Dashes };
            shape(points).named(&entry.label, ink::series(series))
        });
        let (x, y) = (Scale::new("epoch", x), Scale::new(&loss, y));
        Some(Panel::new(x, y, Some(height), marks.collect()).titled(&group[0].group))
    };
    let panels = board.groups().take(MOST_GROUPS).filter_map(panel).collect();
    let omissions = omissions(board, ink::MOST_SERIES);
    let caption = format!("The {loss} of each entry's median trial.{omissions}");
    Figure::new("curves", "Curves", panels, numbers).in_columns(2, 720.0).captioned(caption)
}
