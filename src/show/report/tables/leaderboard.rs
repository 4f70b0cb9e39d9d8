//! The table of a study's entries.

use super::PrintedTable;
use crate::run::protocol::{EntryResult, Leaderboard};
use crate::show::view::{StandingsColumn, standings};
use crate::text::significant;

/// The terminal's table, with the test error beside the error that ranks.
pub fn table(board: &Leaderboard) -> PrintedTable {
    let mut columns = standings(board);
    if board.entries.iter().any(|entry| entry.test.is_some()) {
        let cells = board.entries.iter().map(test_error).collect();
        let is_error =
            |column: &StandingsColumn| column.head == board.measure || column.head == "middle half";
        let place = columns.iter().rposition(is_error).map_or(columns.len(), |at| at + 1);
        columns.insert(
            place,
            StandingsColumn { head: "test".into(), cells, is_text: false, drop_order: 0 },
        );
    }
    let heads: Vec<&str> = columns.iter().map(|column| column.head.as_str()).collect();
    let row = |at: usize| columns.iter().map(|column| column.cells[at].clone()).collect();
    PrintedTable::new("Leaderboard", &heads, 2, (0..board.entries.len()).map(row).collect())
}

fn test_error(entry: &EntryResult) -> String {
    entry.test.map(|errors| significant(errors.median, 3)).unwrap_or_default()
}
