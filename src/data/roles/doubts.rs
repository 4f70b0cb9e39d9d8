//! Columns that were passed over, or taken, on a guess that the user should hear of.

use super::{Reason, Role, Roles};
use crate::data::columns::kind::{ColumnKind, counts_rows};
use crate::data::error::quoted;
use crate::data::table::Column;
use crate::data::{DataError, Note, Table};

/// Notes the doubtful guesses among the roles. Refuses a guessed target that is only the neighbour
/// of a column of numbers with words in it.
pub fn review(table: &Table, roles: &Roles, notes: &mut Vec<Note>) -> Result<(), DataError> {
    let last_used = roles.having(|role| !matches!(role, Role::LeftOut(_))).pop();
    let guessed_last = last_used.filter(|&last| roles.target_guessed && roles.targets == [last]);
    for (index, column) in table.columns.iter().enumerate() {
        match roles.roles[index] {
            Role::LeftOut(reason) => {
                // Had this column been usable, it would have been the target in place of that one.
                let chosen = guessed_last.filter(|&target| target < index && !column.unnamed);
                if reason == Reason::Text && chosen.is_some() && is_numberlike(column) {
                    return Err(not_a_number(table, column));
                }
                if reason == Reason::Text
                    && let Some(note) = taken_for_codes(table, column)
                {
                    notes.push(note);
                } else if let Some(target) = chosen {
                    notes.extend(not_the_target(column, reason, &table.columns[target]));
                }
            }
            Role::Input { named: false }
                if roles.kinds[index] == ColumnKind::Number
                    && counts_rows(column)
                    && roles.inputs().len() > 1 =>
            {
                let name = quoted(&column.name);
                let text =
                    format!("The input {name} counts the rows. If it is an ID, --ignore it.");
                notes.push(Note::info(text));
            }
            _ => {}
        }
    }
    Ok(())
}

fn not_a_number(table: &Table, column: &Column) -> DataError {
    let (row, word) = column.word_cells().next().unwrap_or_default();
    let problem = format!("{} in column {} is not a number", quoted(word), quoted(&column.name));
    let way_out = "correct it if that column is the target, or else give --target";
    DataError::content(&table.place(row), problem, way_out)
}

/// Tells why `column` is not the target, if it could be taken for one.
fn not_the_target(column: &Column, reason: Reason, target: &Column) -> Option<Note> {
    let why = match reason {
        Reason::Text if 3 * column.words.len() <= column.filled() => "over 100 labels",
        Reason::Empty | Reason::MostlyEmpty if !column.has_words() => "too few values",
        _ => return None,
    };
    Some(Note::warning(format!(
        "The target is {}, as {} after it has {why}. --target names another.",
        quoted(&target.name),
        quoted(&column.name)
    )))
}

/// Warns of a column that was left out as text, if it is mostly numbers.
fn taken_for_codes(table: &Table, column: &Column) -> Option<Note> {
    let (row, word) = column.word_cells().next()?;
    if 2 * column.present_numbers().count() < column.filled() {
        return None;
    }
    Some(Note::warning(format!(
        "Took {} for codes, though it is mostly numbers: line {} has {}. If they are \
         measurements, correct such cells.",
        quoted(&column.name),
        table.line(row),
        quoted(word)
    )))
}

/// Whether most cells are numbers, or begin as one.
fn is_numberlike(column: &Column) -> bool {
    let others = column.word_cells().filter(|(_, word)| !word.starts_with(char::is_numeric));
    2 * others.count() <= column.filled()
}
