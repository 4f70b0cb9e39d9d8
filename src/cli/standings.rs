//! A study's results, printed as it stands.

use super::failure::{CommandResult, Failure};
use super::output;
use crate::run::protocol::Leaderboard;
use crate::run::study::{self, Study};
use crate::show::view;
use crate::text::thousands;

pub fn say(study: &Study, json: bool) -> CommandResult {
    let board = study.reader().leaderboard()?;
    if study.has_blend() {
        return say_blend(study, &board, json);
    }
    if json {
        output::say_json(&study::summary(&study.folder, &board))?;
    } else {
        say_table(&board)?;
        output::say_lines(&board.verdict)?;
        output::say(next_step(study, &board))?;
    }
    if board.is_complete() && board.entries.iter().all(|entry| entry.diverged == entry.trials) {
        return Err(Failure::diverged("every trial"));
    }
    Ok(())
}

/// The recipes, and then the run that they ended in.
fn say_blend(study: &Study, board: &Leaderboard, json: bool) -> CommandResult {
    if json {
        return output::say_json(&study.folder.summary()?);
    }
    say_table(board)?;
    output::say_lines(&study.blend_ending()?)?;
    output::say(format!("Saved in {}", study.folder))
}

fn next_step(study: &Study, board: &Leaderboard) -> String {
    let folder = &study.folder;
    if board.is_complete() {
        return match board.entries.iter().find(|entry| entry.recommended) {
            Some(entry) => format!(
                "Saved in {folder}; `nntop compare {folder} --keep {}` makes a run of that entry.",
                entry.number
            ),
            None => format!("Saved in {folder}"),
        };
    }
    let share = format!("{} of {}", thousands(board.done as u64), thousands(board.planned as u64));
    let command = study.command();
    if board.workers == 0 {
        format!("{share} done so far; `nntop {command} {folder}` goes on.")
    } else {
        format!("{share} done, and work goes on; `nntop {command} {folder}` shows it.")
    }
}

fn say_table(board: &Leaderboard) -> CommandResult {
    let columns = view::standings(board);
    let mut heads = Vec::new();
    for column in &columns {
        let mut head = column.head.to_string();
        if head == board.measure {
            head = format!("{} {head}", board.basis.word());
        }
        heads.push(head.to_uppercase());
    }
    let row = |index: usize| Vec::from_iter(columns.iter().map(|own| own.cells[index].clone()));
    output::say_table([heads].into_iter().chain((0..board.entries.len()).map(row)))?;
    output::say("\n")
}
