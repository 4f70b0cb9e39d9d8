//! A column of new rows as numbers that mean what they meant in training.

use std::borrow::Cow;

use super::notation::Notation;
use crate::data::cell::dates::DAY;
use crate::data::cell::measure::{is_common_unit, multiplier};
use crate::data::cell::names::truth_value;
use crate::data::error::quoted;
use crate::data::table::{Column, FRACTION};
use crate::data::{DataError, Table};
use crate::text::{bracketed_unit, brief};

/// What training knew of a numeric column.
pub struct Trained<'a> {
    pub name: &'a str,
    pub unit: Option<&'a str>,
    pub range: [f64; 2],
    /// It had durations, and none was written as `6:00`.
    pub has_hours: bool,
}

impl Table {
    /// The column's numbers in the unit of training. Where that is in doubt, they are refused.
    pub(in crate::data) fn numbers_like(
        &self,
        column: usize,
        trained: &Trained,
    ) -> Result<Cow<'_, [f64]>, DataError> {
        let cells = &self.columns[column];
        if trained.range == [0.0, 1.0]
            && let Some(digits) = truth_values(cells)
        {
            return Ok(digits.into());
        }
        // A few new rows may not show that they are numbers: `<0.01` alone could be a label.
        let converted = cells.has_words().then(|| Notation::of(self).as_numbers(cells)).flatten();
        let (numbers, unit) = match converted {
            Some(converted) => (Cow::Owned(converted.numbers), converted.unit),
            None => (Cow::Borrowed(self.numbers(column)?), cells.unit.clone()),
        };
        let name = quoted(trained.name);
        let short_duration = cells.short_duration().filter(|_| trained.has_hours);
        if let Some(cell) = short_duration {
            let problem = format!(
                "{} in column {name} may be hours or minutes, as in training each duration had three parts",
                quoted(cell)
            );
            let way_out = format!("write it as {cell}:00 or as 0:{cell:0>5}");
            return Err(DataError::content(&self.name, problem, way_out));
        }
        let Some([factor, rival]) = trained.factors(unit.as_deref()) else {
            let then = quoted(trained.unit.or(bracketed_unit(trained.name)).unwrap_or_default());
            let now = quoted(&unit.unwrap_or_default());
            let problem = format!("column {name} is in {now}, and the model was trained on {then}");
            return Err(DataError::content(&self.name, problem, format!("convert it to {then}")));
        };
        if factor != rival && trained.fits_only(&numbers, rival, factor) {
            let [low, high] = trained.range.map(brief);
            let problem = format!(
                "column {name} ran from {low} to {high} in training, and here seems to be written \
                 on a scale that differs by a factor of {}",
                brief((rival / factor).max(factor / rival))
            );
            return Err(DataError::content(&self.name, problem, "write it as it was in training"));
        }
        if factor == 1.0 {
            return Ok(numbers);
        }
        Ok(numbers.iter().map(|number| number * factor).collect())
    }
}

/// A column of `true` and `false` as 1 and 0, if it has such words and no others.
fn truth_values(column: &Column) -> Option<Vec<f64>> {
    column.word_cells().next()?;
    let mut numbers = column.numbers.clone();
    for (row, word) in column.word_cells() {
        numbers[row] = truth_value(word)?;
    }
    Some(numbers)
}

impl Trained<'_> {
    /// What to multiply numbers in this `unit` by, and the factor of the other reading if they have
    /// one. None for a unit that cannot be converted.
    fn factors(&self, unit: Option<&str>) -> Option<[f64; 2]> {
        let named = bracketed_unit(self.name);
        Some(match (self.unit, unit) {
            // A workbook takes `6:00` for hours, and a file of text for minutes.
            (Some("s"), Some("s")) if !self.has_hours => [1.0, 1.0 / 60.0],
            (then, now) if then == now => [1.0; 2],
            (Some("%"), Some(FRACTION)) => [100.0; 2],
            (Some(FRACTION), Some("%")) => [0.01; 2],
            (Some(_), Some(_)) => return None,
            // Only one of the two files says what its numbers are.
            (Some("%"), None) | (None, Some(FRACTION)) => [1.0, 100.0],
            (Some(FRACTION), None) | (None, Some("%")) => [1.0, 0.01],
            (Some(then), None) => [1.0, multiplier(then).map_or(1.0, f64::recip)],
            (None, Some(now)) => match (named, multiplier(now)) {
                (Some(named), _) if named == now => [1.0; 2],
                (_, Some(factor)) => [factor, 1.0],
                (Some(named), _) if is_common_unit(named) => return None,
                // A workbook's durations, unformatted, are days.
                _ if now == "s" => [1.0, DAY.recip()],
                _ => [1.0; 2],
            },
            (None, None) => [1.0; 2],
        })
    }

    /// Whether the numbers lie about the training range under one factor, and not under the other.
    fn fits_only(&self, numbers: &[f64], fitting: f64, other: f64) -> bool {
        let largest = numbers.iter().fold(0.0, |largest: f64, number| largest.max(number.abs()));
        let [low, high] = self.range;
        let reach = low.abs().max(high.abs());
        let least = if low > 0.0 { low } else { 0.0 }.max(reach / 50.0);
        let fits = |factor: f64| (least / 2.0..=2.0 * reach).contains(&(largest * factor));
        fits(fitting) && !fits(other)
    }
}
