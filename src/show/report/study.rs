//! What a report says of a study.

use super::tables::PrintedTable;
use super::{Report, figures};
use crate::run::protocol::{EntryResult, Leaderboard, Tone};
use crate::run::study::{Method, Strategy};
use crate::show::view::{BEST, RECOMMENDED, StandingsColumn, standings};
use crate::text::{counted, shell_word, significant};

impl Report {
    /// The report of a study. `folder` is as a command would name it.
    pub fn of_study(board: &Leaderboard, method: &Method, folder: &str) -> Self {
        let mut verdict = board.verdict.clone();
        if !board.is_complete() {
            let Leaderboard { done, planned, .. } = board;
            let text = format!("The study is not finished: {done} of {planned} are done.");
            verdict.push(Tone::Warning.says(text));
        }
        let keep = board.entries.iter().find(|entry| entry.recommended).map(|entry| {
            let sentence =
                format!("This trains the best trial of {} again, as a run:", entry.name());
            (sentence, format!("nntop compare {} --keep {}", shell_word(folder), entry.number))
        });
        Self {
            title: if board.title.is_empty() { &board.name } else { &board.title }.clone(),
            subtitle: format!("Study {}", board.name),
            verdict,
            tables: vec![leaderboard(board)],
            figures: figures::study::figures(board),
            methods: vec![methods(board, method)],
            commands: keep.into_iter().collect(),
            ..Self::default()
        }
    }

    /// Adds to the report of a blend the race between its recipes.
    pub fn with_recipes(mut self, board: &Leaderboard) -> Self {
        self.tables.push(leaderboard(board));
        self.figures.extend(figures::study::figures(board));
        self
    }
}

fn methods(board: &Leaderboard, method: &Method) -> String {
    let version = env!("CARGO_PKG_VERSION");
    let basis = board.basis.word();
    let entries = counted(board.entries.len(), "configuration");
    let starts = counted(method.restarts.unwrap_or(1), "start");
    let folds = method.folds.map(|folds| format!(" on each of {folds} folds")).unwrap_or_default();
    let strategy = match method.strategy {
        Strategy::Grid => "",
        Strategy::Grow => {
            " Each size began from the trained net of the size below, for as long as the error fell."
        }
        Strategy::Prune => {
            " Each size began from the trained net of the size above, less its least useful units."
        }
    };
    format!(
        "The study compared {entries} in nntop {version}, from {starts}{folds}.{strategy} They were \
         ranked by their median {basis} {}, and the table gives medians over the trials. {BEST} marks \
         the best, and {RECOMMENDED} a smaller net within one standard error of it. Every setting is \
         in the study's study.ron.",
        board.measure
    )
}

/// The terminal's table, with the test error beside the error that ranks.
fn leaderboard(board: &Leaderboard) -> PrintedTable {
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
