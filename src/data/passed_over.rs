//! Columns that were passed over, or taken, on a guess that the user should hear of.

use super::error::quoted;
use super::kind::{Kind, counts_rows};
use super::roles::{Reason, Role, Roles};
use super::table::Column;
use super::{DataError, Note, Table};

/// Refuses a guessed target that is only the neighbour of a column of numbers with words in it.
pub fn review(table: &Table, roles: &Roles, notes: &mut Vec<Note>) -> Result<(), DataError> {
    let last_used = roles.having(|role| !matches!(role, Role::LeftOut(_))).pop();
    let guessed_last = last_used.filter(|&c| roles.target_guessed && roles.targets == [c]);
    for (index, column) in table.columns.iter().enumerate() {
        let name = quoted(&column.name);
        let replaced_by = guessed_last.filter(|&target| target < index && !column.unnamed);
        match (roles.roles[index], first_word_among_numbers(column)) {
            (Role::LeftOut(Reason::Text), _) if replaced_by.is_some() && is_numberlike(column) => {
                let (row, word) = column.word_cells().next().unwrap_or_default();
                let problem = format!("{} in column {name} is not a number", quoted(word));
                let way_out = "correct it if that column is the target, or else give --target";
                return Err(DataError::content(&table.place(row), problem, way_out));
            }
            (Role::LeftOut(Reason::Text), Some((row, word))) => notes.push(Note::warning(format!(
                "Took {name} for codes, though it is mostly numbers: line {} has {}. If they are \
                 measurements, correct such cells.",
                table.line(row),
                quoted(word)
            ))),
            (Role::LeftOut(reason @ (Reason::Empty | Reason::MostlyEmpty | Reason::Text)), _) => {
                let Some(target) = replaced_by else { continue };
                let why = match reason {
                    Reason::Text if 3 * column.words.len() > column.filled() => continue,
                    Reason::Text => "over 100 labels",
                    _ if column.has_words() => continue,
                    _ => "too few values",
                };
                notes.push(Note::warning(format!(
                    "The target is {}, as {name} after it has {why}. --target names another.",
                    quoted(&table.columns[target].name)
                )));
            }
            (Role::Input { named: false }, _)
                if roles.kinds[index] == Kind::Number
                    && counts_rows(column)
                    && roles.inputs().len() > 1 =>
            {
                let text =
                    format!("The input {name} counts the rows. If it is an ID, --ignore it.");
                notes.push(Note::info(text));
            }
            _ => {}
        }
    }
    Ok(())
}

fn first_word_among_numbers(column: &Column) -> Option<(usize, &str)> {
    let first = column.word_cells().next()?;
    (2 * column.present_numbers().count() >= column.filled()).then_some(first)
}

/// Whether most cells are numbers, or begin as one.
fn is_numberlike(column: &Column) -> bool {
    let others = column.word_cells().filter(|(_, word)| !word.starts_with(char::is_numeric));
    2 * others.count() <= column.filled()
}
