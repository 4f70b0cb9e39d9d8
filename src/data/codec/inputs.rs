//! Fits each input to the training rows, as its kind in the schema says.

use std::f64::consts::TAU;

use rayon::prelude::*;

use super::columns::NumberFeatures;
use super::fit::CodecFitter;
use super::training_values::{TargetOfRow, TrainingValues};
use crate::data::cell::dates::DateOrder;
use crate::data::column::kind::ColumnKind;
use crate::data::column::labels::Tally;
use crate::data::column::moments::Moments;
use crate::data::column::stamps::{CalendarPart, Stamps, WEEKDAYS};
use crate::data::error::quoted;
use crate::data::schema::{ColumnUse, Reason, Role, Schema};
use crate::data::stage::{Affine, Stage};
use crate::data::{Category, DataError, Input, Note, Quantity};
use crate::math::forecast::YEAR;
use crate::math::stats::{evenly, sorted};

/// An angle with fewer rows or values than these has one wave to a turn, and otherwise two.
const ROWS_FOR_TWO_WAVES: usize = 100;
const VALUES_FOR_TWO_WAVES: usize = 10;

impl CodecFitter<'_> {
    /// The inputs that vary over the training rows. The others are marked as left out.
    pub(super) fn inputs(
        &self,
        schema: &mut Schema,
        target: Option<TargetOfRow>,
        notes: &mut Vec<Note>,
    ) -> Result<Vec<Input>, DataError> {
        let fit = |column: usize| {
            let mut notes = Vec::new();
            let inputs = self.inputs_of(column, &schema.columns[column], target, &mut notes);
            (column, inputs, notes)
        };
        let fitted: Vec<_> = schema.inputs().into_par_iter().map(fit).collect();

        let mut all = Vec::new();
        for (column, inputs, own_notes) in fitted {
            let inputs = inputs?;
            if inputs.is_empty() {
                schema.columns[column].role = Role::LeftOut(Reason::Constant);
            }
            notes.extend(own_notes);
            all.extend(inputs);
        }
        Ok(all)
    }

    /// The columns whose stamps give inputs.
    pub(super) fn stamps(&self, schema: &Schema) -> Vec<Stamps> {
        let stamps = |column: usize| Stamps {
            column: schema.columns[column].name.clone(),
            order: DateOrder::of_column(&self.table.columns[column]),
            parts: schema.columns[column].calendar.clone(),
        };
        let has_calendar = |&column: &usize| schema.columns[column].kind == ColumnKind::Calendar;
        schema.inputs().into_iter().filter(has_calendar).map(stamps).collect()
    }

    /// None if the column does not vary, and several of a calendar.
    fn inputs_of(
        &self,
        column: usize,
        decided: &ColumnUse,
        target: Option<TargetOfRow>,
        notes: &mut Vec<Note>,
    ) -> Result<Vec<Input>, DataError> {
        let is_named = decided.role == Role::Input { named: true };
        let has_words = || self.table.columns[column].has_words();
        let category = match decided.kind {
            ColumnKind::Calendar => return Ok(self.calendar(column, &decided.calendar)),
            ColumnKind::ManyLabels(_) => Some(self.label_effects[&column].category.clone()),
            ColumnKind::Categories(_) => Some(self.category(column, is_named, notes)?),
            kind if !kind.is_numeric() && has_words() => {
                Some(self.category(column, is_named, notes)?)
            }
            _ => None,
        };
        Ok(Vec::from_iter(match category {
            Some(category) => (category.labels.len() > 1).then_some(Input::Category(category)),
            None => self.number(column, decided, target)?.map(Input::Number),
        }))
    }

    /// None if it does not vary.
    fn number(
        &self,
        column: usize,
        decided: &ColumnUse,
        target: Option<TargetOfRow>,
    ) -> Result<Option<Quantity>, DataError> {
        let Some(values) = TrainingValues::of(self.table, column, self.rows, self.spec)? else {
            return Ok(None);
        };
        let is_named = decided.role == Role::Input { named: true };
        let varies = !values.is_constant() && (is_named || !values.is_rounding_noise());
        if !varies && !self.spec.keep_constants {
            return Ok(None);
        }
        let cells = &self.table.columns[column];
        let mut number = match decided.kind {
            ColumnKind::Angle(period) => self.angle(cells.name.clone(), &cells.numbers, period),
            ColumnKind::Log | ColumnKind::Count => {
                Some(values.logged_input(decided.kind, self.scale())?)
            }
            _ => Some(values.input(self.scale(), target)),
        };
        if let Some(number) = &mut number {
            number.unit.clone_from(&cells.unit);
            number.features.blank_levels =
                decided.flags_blanks.then(|| self.scale().indicator_levels());
        }
        Ok(number)
    }

    /// `values` has one for each row of the table. None if no training row has one.
    fn angle(&self, name: String, values: &[f64], period: f64) -> Option<Quantity> {
        let Moments { min, max, .. } = Moments::of(values, self.rows)?;
        let mut levels = sorted(evenly(self.rows.len(), 2000).map(|at| values[self.rows[at]]));
        let radians = levels.iter().map(|value| value * TAU / period);
        let [sine, cosine] =
            [f64::sin, f64::cos].map(|wave| radians.clone().map(wave).sum::<f64>());
        levels.dedup();
        let is_fine = self.rows.len() >= ROWS_FOR_TWO_WAVES && levels.len() >= VALUES_FOR_TWO_WAVES;
        let mut angle = Quantity {
            name,
            min,
            max,
            mean: min,
            stages: vec![Stage::Affine(Affine { gain: period / TAU, offset: 0.0 })],
            features: NumberFeatures { waves: if is_fine { 2 } else { 1 }, blank_levels: None },
            ..Quantity::default()
        };
        angle.mean = angle.value_of(&[sine, cosine]);
        Some(angle)
    }

    fn calendar(&self, column: usize, parts: &[CalendarPart]) -> Vec<Input> {
        let column = &self.table.columns[column];
        let moments = DateOrder::of_column(column).moments(column);
        let input = |part: &CalendarPart| {
            let name = part.named(&column.name);
            let values = part.of(&moments);
            match part {
                CalendarPart::Hour => self.angle(name, &values, 24.0).map(Input::Number),
                CalendarPart::DayOfYear => self.angle(name, &values, YEAR).map(Input::Number),
                CalendarPart::Weekday => {
                    let count = |day: u8| {
                        self.rows.iter().filter(|&&row| values[row] == f64::from(day)).count()
                    };
                    let labels = WEEKDAYS.map(String::from).into();
                    Some(Input::Category(self.indicated(
                        name,
                        labels,
                        &Vec::from_iter((0..7).map(count)),
                    )))
                }
            }
        };
        parts.iter().filter_map(input).collect()
    }

    fn category(
        &self,
        column: usize,
        is_named: bool,
        notes: &mut Vec<Note>,
    ) -> Result<Category, DataError> {
        let column = &self.table.columns[column];
        let labels =
            Tally::of(column, self.rows.iter().copied()).labels().accept(&column.name, notes)?;
        if is_named && labels.hardly_repeat() {
            let problem =
                format!("the text in column {} hardly ever repeats", quoted(&column.name));
            return Err(DataError::content(&self.table.name, problem, "take it out of --inputs"));
        }
        Ok(self.indicated(column.name.clone(), labels.names, &labels.counts))
    }

    /// Labels that so many training rows have, with an indicator each.
    fn indicated(&self, name: String, labels: Vec<String>, counts: &[usize]) -> Category {
        let total = counts.iter().sum::<usize>().max(1);
        let shares = counts.iter().map(|&count| count as f64 / total as f64).collect();
        Category {
            name,
            labels,
            shares,
            levels: self.scale().indicator_levels(),
            effects: Vec::new(),
        }
    }
}
