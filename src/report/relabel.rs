//! The names that a report gives the columns: the user's own labels, or their names with their units.

use std::collections::HashMap;
use std::sync::Arc;

use super::ReportError;
use crate::data::{Dataset, Input};
use crate::run::Review;
use crate::scenario::Plan;
use crate::text::suggest;

/// `labels` pair a column's name with what to call it.
pub fn relabelled(review: Review, labels: &[(String, String)]) -> Result<Review, ReportError> {
    let plan = review.session.plan();
    let known: Vec<&String> = plan.data.report.columns.iter().map(|column| &column.name).collect();
    let mut names = with_units(&plan.data);
    for (name, label) in labels {
        let exact = known.iter().find(|own| **own == name);
        let by_number = || known.get(name.parse::<usize>().ok()?.checked_sub(1)?);
        let found = exact
            .or_else(|| known.iter().find(|own| own.eq_ignore_ascii_case(name)))
            .or_else(by_number);
        let unknown =
            || ReportError::NoSuchColumn { name: name.clone(), way_out: suggest(name, &known) };
        names.insert((*found.ok_or_else(unknown)?).clone(), label.clone());
    }
    if names.is_empty() {
        return Ok(review);
    }
    let mut data = (*plan.data).clone();
    data.rename_columns(|name| names.get(name).cloned());
    let plan = Arc::new(Plan { data: Arc::new(data), ..plan.clone() });
    Ok(Review { session: review.session.with_plan(plan), ..review })
}

fn with_units(data: &Dataset) -> HashMap<String, String> {
    let inputs = data.codec.inputs.iter().filter_map(|input| match input {
        Input::Number(number) => Some(number),
        Input::Category(_) => None,
    });
    let labelled = inputs.chain(data.codec.quantities()).filter_map(|number| {
        let unit = number.unit.as_ref().filter(|unit| {
            !number.name.contains(&format!("{unit})")) && !number.name.ends_with(']')
        })?;
        Some((number.name.clone(), format!("{} ({unit})", number.name)))
    });
    labelled.collect()
}
