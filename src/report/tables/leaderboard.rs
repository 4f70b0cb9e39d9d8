//! The table of a study's entries.

use super::Table;
use crate::protocol::{EntryResult, Leaderboard};
use crate::text::significant;
use crate::view::{Column, standings};

/// The terminal's table, with the test error beside the error that ranks.
pub fn table(board: &Leaderboard) -> Table {
    let mut columns = standings(board);
    if board.entries.iter().any(|entry| entry.test.is_some()) {
        let cells = board.entries.iter().map(test_error).collect();
        let is_error =
            |column: &Column| column.head == board.measure || column.head == "middle half";
        let place = columns.iter().rposition(is_error).map_or(columns.len(), |at| at + 1);
        columns.insert(place, Column { head: "test".into(), cells, is_text: false, drop_order: 0 });
    }
    let heads: Vec<&str> = columns.iter().map(|column| column.head.as_str()).collect();
    let row = |at: usize| columns.iter().map(|column| column.cells[at].clone()).collect();
    Table::new("Leaderboard", &heads, 2, (0..board.entries.len()).map(row).collect())
}

fn test_error(entry: &EntryResult) -> String {
    entry.test.map(|errors| significant(errors.median, 3)).unwrap_or_default()
}
