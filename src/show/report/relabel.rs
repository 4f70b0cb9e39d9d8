//! The names that a report gives the columns: the user's own labels, or their names with their
//! units.

use std::collections::HashMap;
use std::sync::Arc;

use super::ReportError;
use crate::data::{Dataset, Input, Quantity};
use crate::run::scenario::Plan;
use crate::run::store::Review;
use crate::text::suggest;

/// The same run with its columns renamed. `labels` pair a column with what to call it.
pub fn relabelled(review: Review, labels: &[(String, String)]) -> Result<Review, ReportError> {
    let plan = review.session.plan();
    let known: Vec<&str> = plan.data.report.columns.iter().map(|column| &*column.name).collect();
    let mut names = names_with_units(&plan.data);
    for (name, label) in labels {
        let Some(column) = find_column(name, &known) else {
            let way_out = suggest(name, &known);
            return Err(ReportError::NoSuchColumn { name: name.clone(), way_out });
        };
        names.insert(column.into(), label.clone());
    }
    if names.is_empty() {
        return Ok(review);
    }
    let mut data = (*plan.data).clone();
    data.rename_columns(|name| names.get(name).cloned());
    let plan = Arc::new(Plan { data: Arc::new(data), ..plan.clone() });
    Ok(Review { session: review.session.with_plan(plan), ..review })
}

/// By its exact name, or else in any letter case, or else by its number from 1.
fn find_column<'a>(given: &str, known: &[&'a str]) -> Option<&'a str> {
    let exact = known.iter().find(|&&name| name == given);
    let in_any_case = || known.iter().find(|name| name.eq_ignore_ascii_case(given));
    let by_number = || known.get(given.parse::<usize>().ok()?.checked_sub(1)?);
    exact.or_else(in_any_case).or_else(by_number).copied()
}

fn names_with_units(data: &Dataset) -> HashMap<String, String> {
    let inputs = data.codec.inputs.iter().filter_map(|input| match input {
        Input::Number(number) => Some(number),
        Input::Category(_) => None,
    });
    let numbers = inputs.chain(data.codec.quantities());
    numbers.filter_map(|number| Some((number.name.clone(), with_unit(number)?))).collect()
}

/// None if it has no unit, or its name shows one already.
fn with_unit(Quantity { name, unit, .. }: &Quantity) -> Option<String> {
    let unit = unit.as_ref()?;
    let is_shown = name.contains(&format!("{unit})")) || name.ends_with(']');
    (!is_shown).then(|| format!("{name} ({unit})"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exact_name_comes_before_any_case_and_a_name_before_a_number() {
        let find = |given| find_column(given, &["T", "t", "1"]);
        assert_eq!(["t", "1", "2"].map(find), [Some("t"), Some("1"), Some("t")]);
        assert_eq!(["0", "4", "x"].map(find), [None; 3]);
    }
}
