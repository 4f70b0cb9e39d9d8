//! What the Inside view asks: a row, a unit, and a weight's value.

use super::menu::{Item, Menu};
use super::prompt::Prompt;
use super::{Overlay, Reply};
use crate::run::protocol::{UnitPass, WorkedRow};
use crate::show::tui::action::{Action, InsideAction, View};
use crate::show::view::figure;
use crate::text::{brief, clip};

fn reply(action: InsideAction) -> Reply {
    Reply::Perform(Action::Inside(action), View::Inside)
}

impl Overlay {
    /// Asks for a weight's new value.
    pub fn weight(row: &WorkedRow, index: usize) -> Self {
        let title = clip(&row.names.weight(index), 50);
        let shown = brief(row.update.before[index]);
        let about = "Its new value. The epoch begins again from there, on a new branch.";
        Self::Prompt(Prompt::new(title, about, shown.clone(), move |text| {
            match text.replace('−', "-").parse::<f64>() {
                // What is shown is rounded, so taking it would be a change.
                _ if text == shown => Ok(Reply::Close),
                Ok(value) if value.is_finite() => Ok(reply(InsideAction::Set(value))),
                _ => Err("Give a number, such as -0.5.".into()),
            }
        }))
    }

    /// Asks for one of the training rows.
    pub fn training_row(row: &WorkedRow) -> Self {
        let rows = row.rows;
        let about = format!("Its number among the training rows, from 1 to {rows}.");
        let read = move |text: &str| match text.parse::<usize>() {
            Ok(number) if (1..=rows).contains(&number) => Ok(reply(InsideAction::Row(number - 1))),
            _ => Err(format!("Give a whole number from 1 to {rows}.")),
        };
        Self::Prompt(Prompt::new("Follow a row", about, (row.row + 1).to_string(), read))
    }

    /// Asks for a unit.
    pub fn units(row: &WorkedRow, chosen: usize) -> Self {
        let item = |unit: &UnitPass| {
            let about = format!("y = {}, δ = {}", figure(unit.output), figure(unit.delta));
            let name = &row.names.units[unit.layer][unit.place];
            Item::new(name, about, reply(InsideAction::Choose(unit.first_weight)))
        };
        Self::Menu(Menu::new("Look inside", row.units.iter().map(item), chosen))
    }
}
