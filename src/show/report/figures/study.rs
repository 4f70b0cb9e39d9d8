//! A study's entries side by side: their errors, and their curves.

use super::{drawable, log_axis};
use crate::run::protocol::{Basis, EntryResult, Leaderboard, LossCurve, Quartiles};
use crate::show::report::colour;
use crate::show::report::figure::{Figure, FigureCsv, MarkKind, Panel, TitledAxis};
use crate::show::view::{Axis, extent};

const MOST_GROUPS: usize = 12;
const MOST_RANKED: usize = 30;

/// The ranking and the curves, each with a panel for each group of entries.
pub fn figures(board: &Leaderboard) -> Vec<Figure> {
    drawable([ranking(board), curves(board)].map(Some))
}

/// Says so if a figure leaves entries out.
fn omissions(board: &Leaderboard, most: usize) -> &'static str {
    let is_cut = board.groups().count() > MOST_GROUPS || board.groups().any(|all| all.len() > most);
    if is_cut { " Not every entry is drawn; the CSV file has them all." } else { "" }
}

fn ranking(board: &Leaderboard) -> Figure {
    let mut csv = FigureCsv::new(["group", "entry", "min", "q1", "median", "q3", "max"]);
    for entry in &board.entries {
        if let Some(Quartiles { min, q1, median, q3, max }) = entry.error(board.basis) {
            csv.row([&entry.group, &entry.label], [min, q1, median, q3, max]);
        }
    }
    let measure = format!("{} {}", board.basis.word(), board.measure);
    let panel = |group| ranking_panel(group, board.basis, &measure);
    let panels = board.groups().take(MOST_GROUPS).filter_map(panel).collect();
    let omissions = omissions(board, MOST_RANKED);
    let caption =
        format!("Each entry's {measure} over its trials, the best at the top.{omissions}");
    Figure::new("ranking", "Ranking", panels, csv).in_columns(2, 720.0).captioned(caption)
}

/// A box plot for each entry.
fn ranking_panel(group: &[EntryResult], basis: Basis, measure: &str) -> Option<Panel> {
    let scored = group.iter().filter_map(|entry| Some((entry, entry.error(basis)?)));
    let scored: Vec<_> = scored.take(MOST_RANKED).collect();
    let mut marks = Vec::new();
    for (row, &(entry, error)) in (0..).map(f64::from).zip(&scored) {
        let range = vec![(error.min, row), (error.max, row)];
        let middle = [(error.q1, row - 0.25), (error.q3, row + 0.25)];
        marks.extend([
            MarkKind::Line(range).named("range", colour::FAINT),
            MarkKind::Boxes(vec![middle]).named("middle half", colour::tint(colour::BLUE, 0.4)),
            MarkKind::Dots(vec![(error.median, row)], 0).named("median", colour::BLACK),
        ]);
        if entry.recommended {
            marks.push(MarkKind::Ring((error.median, row)).named("recommended", colour::RED));
        }
    }
    let ends = scored.iter().flat_map(|(_, error)| [error.min * 0.97, error.max * 1.03]);
    let x = TitledAxis::new(measure, log_axis(ends, 7)?);
    let y = TitledAxis::down("", scored.iter().map(|(entry, _)| entry.label.clone()).collect());
    Some(Panel::new(x, y, Some(19.0 * scored.len() as f64), marks).titled(&group[0].group))
}

fn curves(board: &Leaderboard) -> Figure {
    let mut csv = FigureCsv::new(["group", "entry", "epoch", "loss"]);
    for entry in &board.entries {
        for (epoch, loss) in entry.typical_curve().into_iter().flat_map(LossCurve::points) {
            csv.row([&entry.group, &entry.label], [epoch, loss]);
        }
    }
    let loss = format!("{} {}", board.basis.word(), board.loss);
    let height = if board.groups().count() > 1 { 170.0 } else { 300.0 };
    let mut legend = Vec::new();
    let panel = |group| curves_panel(group, &loss, height, &mut legend);
    let panels = board.groups().take(MOST_GROUPS).filter_map(panel).collect();
    let omissions = omissions(board, colour::MOST_SERIES);
    let caption = format!("The {loss} of each entry's median trial.{omissions}");
    Figure::new("curves", "Curves", panels, csv).in_columns(2, 720.0).captioned(caption)
}

/// The panels share a `legend` of labels, so that a label has one colour in all.
fn curves_panel(
    group: &[EntryResult],
    loss: &str,
    height: f64,
    legend: &mut Vec<String>,
) -> Option<Panel> {
    let mut entries: Vec<_> = group.iter().take(colour::MOST_SERIES).collect();
    entries.sort_by_key(|entry| entry.number);
    let curves = entries.iter().filter_map(|entry| Some((&entry.label, entry.typical_curve()?)));
    let (x, y) = race_axes(curves.clone().map(|(_, curve)| curve))?;
    let mut marks = Vec::new();
    for (label, curve) in curves {
        let series = legend.iter().position(|known| known == label).unwrap_or(legend.len());
        if series == legend.len() {
            legend.push(label.clone());
        }
        let points = curve.points().filter(|&(epoch, _)| epoch >= 1.0).collect();
        let shape = if series < colour::MOST_SERIES { MarkKind::Line } else { MarkKind::Dashes };
        marks.push(shape(points).named(label, colour::series(series)));
    }
    let panel =
        Panel::new(TitledAxis::new("epoch", x), TitledAxis::new(loss, y), Some(height), marks);
    Some(panel.titled(&group[0].group))
}

/// Epochs and losses, both logarithmic, so that six epochs and two thousand show side by side.
/// Epoch 0 has no place on such an axis.
fn race_axes<'a>(curves: impl Iterator<Item = &'a LossCurve> + Clone) -> Option<(Axis, Axis)> {
    let points = curves.clone().flat_map(LossCurve::points);
    let points = points.filter(|&(epoch, loss)| epoch >= 1.0 && loss > 0.0);
    let (_, last) = extent(points.clone().map(|(epoch, _)| epoch))?;
    let (low, high) = extent(points.map(|(_, loss)| loss))?;
    // A curve that blows up must not flatten the others.
    let starts = extent(curves.filter_map(|curve| curve.points().map(|(_, loss)| loss).nth(1)));
    let high = starts.map_or(high, |(_, highest)| high.min(highest * 2.0)).max(low);
    let epochs = Axis::logarithmic((1.0, last.max(5.0)), 6);
    let losses = Axis::logarithmic((low, high), 7);
    Some((epochs, losses))
}
