//! How the net is to see each input of a table that was guessed afresh.
//!
//! These rules look at the targets, so they are asked once the rows are split, and only of the
//! training rows. Their answers go into the schema like any other guess.

use rayon::prelude::*;

use super::groups::is_named_as_subject;
use crate::data::cell::dates::{DAY, Moment};
use crate::data::column::hashes::{cell_keys, distinct_count, first_with_same};
use crate::data::column::kind::ColumnKind;
use crate::data::column::labels::{Labels, Tally};
use crate::data::column::stamps::CalendarPart;
use crate::data::error::{few, quoted};
use crate::data::evidence::Evidence;
use crate::data::schema::{ColumnUse, Reason, Role, Schema};
use crate::data::stage::{Log, SoftClip, Transform};
use crate::data::table::Column;
use crate::data::{DataError, DataSpec, Note, Scale, Table};
use crate::math::effects::{Grouping, fit_effects};
use crate::math::forecast::YEAR;
use crate::math::stats::{correlation, deviation, evenly, mean, range, sorted};
use crate::text::joined;

/// The rules look at no more rows than this.
const MOST_ROWS: usize = 20_000;
/// With fewer blanks, the net could learn nothing of them but those rows' noise.
const FEWEST_BLANKS: usize = 8;
/// Up to this many labels always have an indicator each. So do up to the second number, if each has
/// rows enough to show how it bears on the other inputs.
const FEW_LABELS: usize = 30;
const MOST_INDICATORS: usize = 100;
const ROWS_FOR_AN_INDICATOR: usize = 20;
/// A part of a calendar is tried on each of so many stretches of time, fitted to the others.
const STRETCHES: usize = 5;
const FEWEST_STAMPS: usize = 50;
/// A gain or a trend counts from this many standard errors.
const SURE: f64 = 3.0;

impl Schema {
    /// Takes back as inputs the columns of text whose labels repeat, however many they are.
    pub(in crate::data) fn admit_many_labels(&mut self, table: &Table, spec: &DataSpec) {
        if spec.is_series() || self.targets.is_empty() {
            return;
        }
        let groups = self.group().map(|group| Vec::from_iter(cell_keys(&table.columns[group])));
        for at in self.having(|role| role == Role::LeftOut(Reason::Text)) {
            let column = &table.columns[at];
            let is_new = spec.had_feature(&format!("effect({})", column.name)) == Some(false);
            if is_new || column.words.len() > table.rows() / 2 || is_named_as_subject(&column.name)
            {
                continue;
            }
            let firsts = first_with_same(cell_keys(column));
            let labels = distinct_count(&firsts);
            // Labels that each lie within one group, as its name does, tell nothing of a new one.
            let is_nested = groups.as_ref().is_some_and(|groups| {
                let mut filled = (0..table.rows()).filter(|&row| column.has(row));
                filled.all(|row| groups[row] == groups[firsts[row] as usize])
            });
            if labels > FEW_LABELS && 2 * labels <= column.filled() && !is_nested {
                self.columns[at].role = Role::Input { named: false };
            }
        }
    }

    /// Decides which inputs are seen by their logs, their labels' effects or their calendars, and
    /// which have their blanks flagged.
    pub(in crate::data) fn settle_inputs(
        &mut self,
        table: &Table,
        spec: &DataSpec,
        training: &[usize],
    ) -> Result<(), DataError> {
        let sample = Vec::from_iter(evenly(training.len(), MOST_ROWS).map(|at| training[at]));
        let evidence = Evidence { table, schema: self, rows: &sample };
        let may_guess = !spec.is_series() && !self.targets.is_empty() && !spec.keep_constants;
        let responses = if may_guess { evidence.responses() } else { Vec::new() };
        let rules = Rules { evidence, spec, training, responses };
        let columns = (0..self.columns.len()).into_par_iter().map(|at| rules.settled(at));
        let columns: Vec<_> = columns.collect();
        self.columns = columns.into_iter().collect::<Result<_, _>>()?;
        Ok(())
    }

    /// Tells of the inputs that the net sees in a way which the user did not ask for.
    pub(in crate::data) fn input_notes(&self) -> Vec<Note> {
        let inputs = self.inputs();
        let guessed = inputs.iter().map(|&at| &self.columns[at]).filter(|own| !own.is_kind_given);
        let names = |is_kind: fn(ColumnKind) -> bool| {
            let of_kind = guessed.clone().filter(|column| is_kind(column.kind));
            let names: Vec<String> = of_kind.map(|column| quoted(&column.name)).collect();
            (!names.is_empty()).then(|| few(&names))
        };
        let logs = names(|kind| kind == ColumnKind::Log).map(|names| {
            format!("The net sees the log of {names}, for spanning decades; --as COLUMN=number undoes that.")
        });
        let labels = names(|kind| matches!(kind, ColumnKind::ManyLabels(_))).map(|names| {
            format!("The net sees the many labels of {names} by their effects on the target, learnt from other rows.")
        });
        let calendars = guessed.filter(|column| column.kind == ColumnKind::Calendar);
        let calendars = calendars.map(|column| {
            format!("The net sees {} of {}.", column.calendar_phrase(), quoted(&column.name))
        });
        logs.into_iter().chain(labels).chain(calendars).map(Note::info).collect()
    }
}

impl ColumnUse {
    /// The parts of its calendar, in words.
    pub(in crate::data) fn calendar_phrase(&self) -> String {
        joined(self.calendar.iter().map(|part| part.phrase().into()).collect(), "and")
    }
}

struct Rules<'a> {
    /// Of a sample of the training rows.
    evidence: Evidence<'a>,
    spec: &'a DataSpec,
    training: &'a [usize],
    /// None where nothing is to be guessed: in a series, a pattern or a table with no target.
    responses: Vec<Vec<f64>>,
}

impl Rules<'_> {
    fn settled(&self, at: usize) -> Result<ColumnUse, DataError> {
        let Evidence { table, schema, .. } = self.evidence;
        let column = &table.columns[at];
        let mut settled = schema.columns[at].clone();
        let is_input = matches!(settled.role, Role::Input { .. });
        match settled.kind {
            ColumnKind::Calendar if is_input => {
                settled.calendar = self.calendar(column, true);
                if settled.calendar.is_empty() {
                    let problem =
                        format!("{} has no dates or times that vary", quoted(&column.name));
                    let way_out = "write them as 2024-01-31 18:30, or take it out of --as";
                    return Err(DataError::content(table.name(), problem, way_out));
                }
            }
            _ if self.responses.is_empty() => {}
            ColumnKind::Date => {
                // A few dates that were asked for are labels, and a lone clock is that of a series.
                let is_asked_for = is_input && column.words.len() > FEW_LABELS;
                let is_open =
                    settled.role == Role::LeftOut(Reason::Date) && !schema.inputs().is_empty();
                if is_asked_for || is_open {
                    settled.calendar = self.calendar(column, is_asked_for);
                }
                if !settled.calendar.is_empty() {
                    settled.kind = ColumnKind::Calendar;
                    settled.role = Role::Input { named: is_asked_for };
                }
            }
            _ if !is_input => {}
            kind if kind.is_numeric() => {
                settled.flags_blanks = self.has_many_blanks(column);
                if kind == ColumnKind::Number && !settled.is_kind_given && self.suits_log(column) {
                    settled.kind = ColumnKind::Log;
                }
            }
            _ => {
                let labels = Tally::of_many(column, self.training.iter().copied()).labels();
                let is_asked_text =
                    settled.role == Role::Input { named: true } && !settled.is_kind_given;
                let is_free_text =
                    is_asked_text && 10 * labels.names.len() > 9 * self.training.len();
                if self.are_many(column, &labels) && !is_free_text {
                    let keys = first_with_same(cell_keys(column).filter(|&key| key != 0));
                    settled.kind = ColumnKind::ManyLabels(distinct_count(&keys));
                }
            }
        }
        Ok(settled)
    }

    fn has_many_blanks(&self, column: &Column) -> bool {
        let blanks = self.training.iter().filter(|&&row| column.numbers[row].is_nan()).count();
        let earlier = self.spec.had_feature(&format!("blank({})", column.name));
        earlier.unwrap_or(blanks >= FEWEST_BLANKS)
    }

    fn are_many(&self, column: &Column, labels: &Labels) -> bool {
        let count = labels.names.len();
        let has_rare = labels.counts.iter().any(|&rows| rows < ROWS_FOR_AN_INDICATOR);
        let earlier = self.spec.had_feature(&format!("effect({})", column.name));
        earlier.unwrap_or(count > MOST_INDICATORS || (count > FEW_LABELS && has_rare))
    }

    /// Whether it spans decades, perhaps with some zeros, and the targets do not follow it in a
    /// straighter line as it stands or clipped. A scale that was asked for is all that is done to it.
    fn suits_log(&self, column: &Column) -> bool {
        let is_open = self.spec.scale.is_none_or(|scale| scale == Scale::Robust)
            && !self.spec.earlier_stages.contains_key(&column.name);
        let (low, high) = range(self.training.iter().map(|&row| column.numbers[row]));
        if !is_open || low < 0.0 || high < Log::SPAN * low {
            return false;
        }
        let values = self.evidence.among(&column.numbers);
        let sample = sorted(evenly(values.len(), 2000).map(|at| values[at]));
        let positive = &sample[sample.partition_point(|&value| value <= 0.0)..];
        if !Log::suits(positive) {
            return false;
        }
        let straightness = |seen: &dyn Fn(f64) -> f64| {
            let seen = Vec::from_iter(values.iter().map(|&value| seen(value)));
            let along = |own: &Vec<f64>| correlation(seen.iter().copied().zip(own.iter().copied()));
            self.responses.iter().map(|response| along(response).abs()).fold(0.0, f64::max)
        };
        let clip = SoftClip::of_tails(&sample);
        let clipped = clip.map_or(0.0, |clip| straightness(&|value| clip.apply(value)));
        let unlogged = straightness(&|value| value).max(clipped);
        let is_sure = unlogged > SURE / (values.len() as f64).sqrt();
        !is_sure || straightness(&|value| (value + positive[0]).ln()) >= unlogged
    }

    /// The parts of a column of stamps that help, or if it was asked for, all that vary.
    fn calendar(&self, column: &Column, is_asked_for: bool) -> Vec<CalendarPart> {
        let mut parts = CalendarPart::ALL.to_vec();
        if let Some(features) = &self.spec.earlier_features {
            parts.retain(|part| features.iter().any(|own| own.contains(&part.named(&column.name))));
            return parts;
        }
        let moments = self.evidence.moments(column);
        let times = Vec::from_iter(moments.iter().map(|own| own.map_or(f64::NAN, Moment::seconds)));
        let (first, last) = range(&times);
        parts.retain(|&part| {
            let (low, high) = range(part.of(&moments));
            // Within one year, later dates would be a time of year that training never saw.
            low < high && (part != CalendarPart::DayOfYear || last - first > 0.9 * YEAR * DAY)
        });
        if is_asked_for {
            return parts;
        }
        let mut in_order = Vec::from_iter((0..times.len()).filter(|&at| !times[at].is_nan()));
        in_order.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
        if in_order.len() < FEWEST_STAMPS {
            return Vec::new();
        }
        let of_parts: Vec<Grouping> = parts.iter().map(|part| part.grouping(&moments)).collect();
        let has_labels = |kind| matches!(kind, ColumnKind::Categories(_) | ColumnKind::Text);
        let others = self.evidence.other_inputs(&self.responses[0], has_labels);
        let groupings: Vec<&Grouping> = of_parts.iter().chain(&others).collect();
        let helps = |part: usize| {
            self.responses.iter().take(3).any(|own| helps(&groupings, part, own, &in_order))
        };
        (0..parts.len()).filter(|&part| helps(part)).map(|part| parts[part]).collect()
    }
}

/// Whether one of some groupings lessens the errors on stretches of time that were held out:
/// clearly over all the rows, and in most of the stretches.
fn helps(groupings: &[&Grouping], one: usize, response: &[f64], in_order: &[usize]) -> bool {
    let mut without = groupings.to_vec();
    without.remove(one);
    let gains_in = |stretch: usize| {
        let [start, end] = [stretch, stretch + 1].map(|edge| edge * in_order.len() / STRETCHES);
        let others = [&in_order[..start], &in_order[end..]].concat();
        let squared_errors = |groupings: &[&Grouping]| {
            let effects = fit_effects(groupings, response, &others);
            let error = |&row: &usize| {
                let terms = groupings.iter().zip(&effects).map(|(own, all)| all[own.level(row)]);
                response[row] - terms.sum::<f64>()
            };
            let errors = in_order[start..end].iter().map(error).filter(|error| !error.is_nan());
            let errors: Vec<f64> = errors.collect();
            // A drift in level is no part of the question.
            let drift = mean(&errors);
            errors.into_iter().map(move |error| (error - drift).powi(2))
        };
        let pairs = squared_errors(&without).zip(squared_errors(groupings));
        pairs.map(|(before, after)| before - after).collect::<Vec<f64>>()
    };
    let by_stretch: Vec<Vec<f64>> = (0..STRETCHES).into_par_iter().map(gains_in).collect();
    let wins = by_stretch.iter().filter(|gains| mean(*gains) > 0.0).count();
    let gains = by_stretch.concat();
    2 * wins > STRETCHES && mean(&gains) > SURE * deviation(&gains) / (gains.len() as f64).sqrt()
}
