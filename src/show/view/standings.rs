//! A leaderboard as a table of text.

use crate::run::protocol::{EntryResult, Leaderboard, Quartiles};
use crate::text::{brief, significant, thousands};

/// Marks the entry or try with the lowest error.
pub const BEST: char = '★';
/// Marks the smallest net that is within the noise of the best.
pub const RECOMMENDED: char = '◇';

/// A column of the table.
pub struct StandingsColumn {
    pub head: String,
    /// One for each entry, in the leaderboard's order.
    pub cells: Vec<String>,
    /// Text is set to the left, and figures to the right.
    pub is_text: bool,
    /// Where room is short, the column with the highest is dropped first; one with 0 never is.
    pub drop_order: u8,
}

/// The leaderboard as a table, without the columns that have nothing to say.
pub fn standings(board: &Leaderboard) -> Vec<StandingsColumn> {
    let column =
        |head: &str, drop_order, cell: &dyn Fn(&EntryResult) -> Option<String>| StandingsColumn {
            head: head.into(),
            cells: board.entries.iter().map(|entry| cell(entry).unwrap_or_default()).collect(),
            is_text: false,
            drop_order,
        };
    let error = |entry: &EntryResult| entry.error(board.basis);
    let middle_half =
        |Quartiles { q1, q3, .. }| format!("{} – {}", significant(q1, 3), significant(q3, 3));
    let mark = |entry: &EntryResult| match entry.rank {
        Some(1) => Some(BEST),
        _ => entry.recommended.then_some(RECOMMENDED),
    };
    let digits = board.entries.len().to_string().len();
    let name_head = if board.blends { "recipe" } else { "settings" };
    let mut columns = vec![
        column("entry", 0, &|e| Some(format!("{} {:>digits$}", mark(e).unwrap_or(' '), e.number))),
        StandingsColumn { is_text: true, ..column(name_head, 0, &|e| Some(e.name())) },
        column("share", 1, &|e| Some(format!("{:.0}%", 100.0 * e.share?))),
        column("weights", 4, &|e| Some(thousands(e.weights? as u64))),
        column(&board.measure, 0, &|e| Some(significant(error(e)?.median, 3))),
        column("middle half", 3, &|e| error(e).filter(|_| e.trials > 1).map(middle_half)),
        column("goal met", 1, &|e| Some(format!("{}/{}", e.goal_met?, e.trials))),
        column("epochs", 2, &|e| Some(brief(e.epochs_to_goal.or(e.epochs)?.median))),
        column("seconds", 5, &|e| Some(significant(e.seconds?.median, 2))),
        column("trials", 6, &|e| e.goal_met.is_none().then(|| e.trials.to_string())),
        column("diverged", 1, &|e| (e.diverged > 0).then(|| e.diverged.to_string())),
    ];
    columns.retain(|column| {
        column.drop_order == 0 || column.cells.iter().any(|cell| !cell.is_empty())
    });
    columns
}
