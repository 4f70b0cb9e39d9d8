//! What a leaderboard comes to, in plain words.

use super::Manifest;
use crate::run::protocol::{Basis, EntryResult, Leaderboard, Line, Tone};
use crate::text::{brief, counted, significant};

/// `failure` is why some trial could not begin.
pub(super) fn verdict(
    board: &Leaderboard,
    manifest: &Manifest,
    failure: Option<&str>,
) -> Vec<Line> {
    let mut lines = Vec::new();
    let is_alone = board.groups().count() == 1;
    for group in board.groups().filter(|group| group[0].rank.is_some()) {
        lines.extend(of_group(group, board, is_alone));
    }
    if board.basis == Basis::Training {
        lines.push(Tone::Plain.says(
            "There are no validation rows, so entries are ranked on training error and speed; \
             --folds 5 judges them on unseen rows.",
        ));
    }
    let split_of = |entry: &super::manifest::Entry| {
        (&manifest.data[entry.data].spec.split, entry.training.seed)
    };
    let is_split_apart = |pair: &[_]| split_of(&pair[0]) != split_of(&pair[1]);
    if board.basis == Basis::Validation && manifest.entries.windows(2).any(is_split_apart) {
        lines.push(
            Tone::Warning
                .says("The entries have different validation rows, which adds to the noise."),
        );
    }
    if manifest.folds_chose_epochs() {
        lines.push(Tone::Warning.says(
            "In this study of an earlier release each fold also chose the epoch, so its errors are \
             too low; a new study scores honestly.",
        ));
    }
    let diverged: usize = board.entries.iter().map(|entry| entry.diverged).sum();
    if diverged > 0 {
        let diverged = counted(diverged, "trial");
        lines.push(Tone::Warning.says(match failure {
            Some(why) => format!("{diverged} diverged or could not begin: {why}."),
            None => format!("{diverged} diverged, and scored with the best weights before that."),
        }));
    }
    lines
}

/// Of the entries that are ranked together, the best first. `is_alone` if there are no others.
fn of_group(group: &[EntryResult], board: &Leaderboard, is_alone: bool) -> Vec<Line> {
    let best = &group[0];
    let place = if is_alone { String::new() } else { format!(" for {}", best.group) };
    let mut lines =
        vec![Tone::Headline.says(format!("Best{place}: {}, {}.", best.label, record(best, board)))];
    let median = |entry: &EntryResult| entry.error(board.basis).map(|error| error.median);
    let ties = group[1..].iter().filter(|other| median(other) == median(best)).count();
    if ties > 0 {
        lines.push(Tone::Plain.says(format!(
            "That is a tie with {}, which these rows cannot settle; --folds 5 judges on more.",
            counted(ties, "other")
        )));
    }
    let recommended = group.iter().find(|entry| entry.recommended);
    if let Some(smallest) = recommended.filter(|smallest| smallest.weights < best.weights) {
        lines.push(Tone::Good.says(format!(
            "Smallest within the noise of it: {} ({}), {}.",
            smallest.label,
            counted(smallest.weights.unwrap_or(0), "weight"),
            record(smallest, board)
        )));
    }
    if let Some(test) = best.test.filter(|_| is_alone) {
        lines.push(Tone::Aside.says(format!(
            "The test rows chose nothing; on them the best has a median {} of {}.",
            board.measure,
            significant(test.median, 3)
        )));
    }
    lines
}

/// How an entry did, as a phrase.
fn record(entry: &EntryResult, board: &Leaderboard) -> String {
    let error = entry.error(board.basis).map_or(f64::NAN, |error| error.median);
    match (board.basis, entry.goal_met, entry.epochs_to_goal) {
        (Basis::Training, Some(met), Some(epochs)) => format!(
            "which met the goal in {met} of {}, in a median of {} epochs",
            counted(entry.trials, "start"),
            brief(epochs.median)
        ),
        _ => format!(
            "with a median {} {} of {}",
            board.basis.word(),
            board.measure,
            significant(error, 3)
        ),
    }
}
