//! What the profiler asks.

use std::sync::Arc;

use super::prompt::Prompt;
use super::{Overlay, Reply};
use crate::model::explore::{Explorer, InputPoint};
use crate::text::{clip, listed};

impl Overlay {
    /// Asks for the value of one input at the point.
    pub fn input_value(explorer: Arc<Explorer>, input: usize, point: &InputPoint) -> Self {
        let factor = &explorer.factors[input];
        let about = if factor.is_number() {
            format!(
                "The training rows had {} to {}.",
                factor.shown(factor.low),
                factor.shown(factor.high)
            )
        } else {
            format!("One of {}.", listed(&factor.labels, 12))
        };
        let title = clip(&factor.name, 40);
        let present = factor.shown(point[input]);
        let read = move |text: &str| {
            explorer.factors[input].read(text).map(Reply::Input).map_err(|error| error.to_string())
        };
        Self::Prompt(Prompt::new(title, about, present, read))
    }

    /// Asks for the line of a row. The explorer must have rows.
    pub fn row(explorer: Arc<Explorer>) -> Self {
        let first = explorer.rows[0].line;
        let read = move |text: &str| {
            let line =
                text.parse().ok().filter(|&line| explorer.rows.iter().any(|row| row.line == line));
            line.map(Reply::Row).ok_or_else(|| "No row that is at hand lies on that line.".into())
        };
        let about = "Its line in the data file.";
        Self::Prompt(Prompt::new("Go to a row", about, first.to_string(), read))
    }
}
