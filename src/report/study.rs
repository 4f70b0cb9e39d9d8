//! What a report says of a study.

use super::Report;
use super::figures::race;
use super::table::Table;
use crate::protocol::{Leaderboard, Tone};
use crate::study::{Method, Strategy};
use crate::text::shell_word;
use crate::text::{counted, significant};
use crate::view::{BEST, RECOMMENDED, standings};

impl Report {
    /// `folder` is the study's, as a command would name it.
    pub fn of_study(board: &Leaderboard, method: &Method, folder: &str) -> Self {
        let mut verdict = board.verdict.clone();
        verdict.extend((!board.is_complete()).then(|| {
            let (done, planned) = (board.done, board.planned);
            Tone::Warning.says(format!("The study is not finished: {done} of {planned} are done."))
        }));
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
            figures: race::figures(board),
            methods: vec![methods(board, method)],
            commands: keep.into_iter().collect(),
            ..Self::default()
        }
    }

    /// Adds to the report of a blend the race between its recipes.
    pub fn with_recipes(mut self, board: &Leaderboard) -> Self {
        self.tables.push(leaderboard(board));
        self.figures.extend(race::figures(board));
        self
    }
}

/// The terminal's table, with the test error beside the error that ranks.
fn leaderboard(board: &Leaderboard) -> Table {
    let mut columns: Vec<_> = standings(board).into_iter().map(|c| (c.head, c.cells)).collect();
    if board.entries.iter().any(|entry| entry.test.is_some()) {
        let tests =
            board.entries.iter().map(|entry| entry.test.map(|all| significant(all.median, 3)));
        let after = columns
            .iter()
            .rposition(|(head, _)| [&board.measure, "middle half"].contains(&&**head));
        let column = ("test".into(), tests.map(Option::unwrap_or_default).collect());
        columns.insert(after.map_or(columns.len(), |at| at + 1), column);
    }
    let row = |at: usize| columns.iter().map(|(_, cells)| cells[at].clone()).collect();
    let heads: Vec<&str> = columns.iter().map(|(head, _)| head.as_str()).collect();
    Table::new("Leaderboard", &heads, 2, (0..board.entries.len()).map(row).collect())
}

fn methods(board: &Leaderboard, method: &Method) -> String {
    let (version, basis) = (env!("CARGO_PKG_VERSION"), board.basis.word());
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
