//! Fitting a codec: fills, scalings and categories, all from the training rows.

use std::collections::BTreeMap;

use super::label_effects::LabelEffects;
use super::training_values::{TargetForm, TargetOfRow, TrainingValues};
use crate::data::cell::names::fold;
use crate::data::column::kind::ColumnKind;
use crate::data::error::{few, quoted};
use crate::data::schema::{ColumnUse, Schema};
use crate::data::spec::TargetTransform;
use crate::data::stage::{Bounds, Linked};
use crate::data::{
    Aim, Classes, Codec, DataError, DataSpec, Input, Lags, Layout, Note, Output, Quantity, Scale,
    Series, Table,
};
use crate::text::{brief, joined, printable, suggest};

/// What a codec is fitted to.
pub struct CodecFitter<'a> {
    pub table: &'a Table,
    pub spec: &'a DataSpec,
    /// The training rows, with the rows that their lags reach.
    pub rows: &'a [usize],
    pub label_effects: &'a LabelEffects,
    /// Of a series, the time from row to row.
    pub step: Option<f64>,
}

impl CodecFitter<'_> {
    /// A codec without principal components, which are fitted to the features that it makes.
    pub fn fit(
        &self,
        schema: &mut Schema,
        classes: Option<Classes>,
        notes: &mut Vec<Note>,
    ) -> Result<Codec, DataError> {
        let spec = self.spec;
        let scale = self.scale();
        let numeric_targets = if classes.is_some() { Vec::new() } else { schema.targets.clone() };
        // Targets that are inputs too keep to their plain scale.
        let transform = match spec.aim() {
            None => spec.target_transform,
            // A forecaster has a transform of its own.
            Some(Aim::Horizon(_)) => Some(TargetTransform::None),
            Some(_) => spec.target_transform.or(Some(TargetTransform::None)),
        };
        let target_scale = spec.target_scale.unwrap_or(scale);
        let mut targets = self.targets(schema, &numeric_targets, target_scale, transform)?;
        notes.extend(stage_notes(&targets));

        let first_target = targets.first().zip(numeric_targets.first()).map(|(target, &column)| {
            move |row: usize| target.encode(self.table.columns[column].numbers[row])
        });
        let first_target = first_target.as_ref().map(|target| target as TargetOfRow);
        let mut inputs = self.inputs(schema, first_target, notes)?;
        if spec.autoencode {
            targets =
                self.targets(schema, &schema.inputs(), target_scale, Some(TargetTransform::None))?;
        }
        let is_fed_back = spec.aim() == Some(Aim::NextRow);
        if is_fed_back {
            let past = self.targets(schema, &numeric_targets, scale, transform)?;
            inputs.splice(..0, past.into_iter().map(Input::Number));
        }
        if inputs.is_empty() && spec.horizon.is_none() {
            return Err(self.no_inputs(schema));
        }
        let output = match classes {
            Some(classes) => Output::Classes(classes),
            None if targets.is_empty() => Output::Nothing,
            None => Output::Numbers(targets),
        };
        let fed_back = if is_fed_back { numeric_targets.len() } else { 0 };
        Ok(Codec {
            series: spec.series(&inputs, fed_back, self.names(&schema.keys.record), self.step)?,
            inputs,
            stamps: self.stamps(schema),
            pca: None,
            output,
            clock: self.names(&schema.keys.clock),
            layout: Layout::of(self.table),
            missing: [&spec.read.missing[..], &self.table.reading.marks_found].concat(),
            weighing: schema.weighing().map(|(weighing, _)| weighing),
            takes_partial_targets: spec.takes_partial_targets(),
        })
    }

    pub(super) fn scale(&self) -> Scale {
        self.spec.scale.unwrap_or(Scale::Std)
    }

    fn names(&self, columns: &[usize]) -> Vec<String> {
        columns.iter().map(|&column| self.table.columns[column].name.clone()).collect()
    }

    fn no_inputs(&self, schema: &Schema) -> DataError {
        let table = self.table;
        if self.rows.len() == 1 {
            let way_out = "add rows or, if each column is an example, --transpose";
            return DataError::content(&table.name, "one training row is too few", way_out);
        }
        let targets: Vec<_> = self.names(&schema.targets).iter().map(|name| quoted(name)).collect();
        let mut problem = String::from("there is no usable input");
        if !targets.is_empty() {
            problem += &format!(" for {}", few(&targets));
        }
        for (reason, names) in schema.left_out_unasked(table) {
            problem += &format!(", leaving out {} ({})", few(&names), reason.phrase());
        }
        if self.spec.simulate {
            let way_out = "name one with --inputs, or forecast the target with --horizon H";
            return DataError::content(&table.name, problem, way_out);
        }
        DataError::NoInputs { place: printable(&table.name), problem: printable(&problem) }
    }

    fn targets(
        &self,
        schema: &Schema,
        columns: &[usize],
        scale: Scale,
        transform: Option<TargetTransform>,
    ) -> Result<Vec<Quantity>, DataError> {
        let mut targets = Vec::new();
        for &column in columns {
            let Some(values) = TrainingValues::of(self.table, column, self.rows, self.spec)? else {
                let name = quoted(&self.table.columns[column].name);
                let problem = format!("no training row has a value of the target {name}");
                return Err(DataError::content(
                    &self.table.name,
                    problem,
                    "leave it out of --target",
                ));
            };
            targets.push(values.target(scale, transform, self.form_of(schema, column, scale)?)?);
        }
        Ok(targets)
    }

    fn form_of(
        &self,
        schema: &Schema,
        column: usize,
        scale: Scale,
    ) -> Result<TargetForm, DataError> {
        let spec = self.spec;
        let ColumnUse { mut kind, is_kind_given: mut is_given, .. } = schema.columns[column];
        if spec.is_series() && matches!(kind, ColumnKind::Angle(_)) {
            let way_out = "leave out --as, or make columns of its sine and its cosine";
            return Err(DataError::setting("the target of a series cannot be an angle", way_out));
        }
        // These give back what they take, and have transforms of their own.
        if spec.autoencode || (spec.horizon.is_some() && kind == ColumnKind::Log) {
            (kind, is_given) = (ColumnKind::Number, false);
        }
        let is_partial = spec.takes_partial_targets();
        // Any other scale was chosen for an output that is the target itself.
        let may_link = is_partial && matches!(scale, Scale::Std | Scale::Robust);
        let has_limits = is_partial && self.table.columns[column].limits().is_some();
        Ok(TargetForm { kind, is_given, may_link, has_limits })
    }
}

/// Says what was done to the targets beyond scaling them, once for all that it was done to.
fn stage_notes(targets: &[Quantity]) -> impl Iterator<Item = Note> {
    let mut names_by_phrase = BTreeMap::<String, Vec<String>>::new();
    for target in targets {
        if let Some(phrase) = stage_phrase(target) {
            names_by_phrase.entry(phrase).or_default().push(quoted(&target.name));
        }
    }
    names_by_phrase.into_iter().map(|(phrase, names)| match &names[..] {
        [name] => Note::info(format!("The target {name} {phrase}.")),
        _ => Note::info(format!("Each of the targets {} {phrase}.", few(&names))),
    })
}

fn stage_phrase(target: &Quantity) -> Option<String> {
    Some(match (target.linked(), target.bounds()) {
        _ if target.is_logged() => format!(
            "runs from {} to {}, and is fitted by its log; --target-transform none fits it as it \
             stands",
            brief(target.min),
            brief(target.max)
        ),
        (Some(Linked::Count { .. }), _) => "is a count, and is fitted as a Poisson rate".into(),
        (Some(Linked::Chance), _) => "is 0 or 1, and its answer is the probability of a 1".into(),
        (None, Some(Bounds { is_share: true, ceiling: Some(whole), .. })) => {
            format!("is a share of {}, which their answers sum to", brief(whole))
        }
        (None, Some(Bounds { floor, ceiling, .. })) => {
            let ends = [("below", floor), ("above", ceiling)].into_iter();
            let ends = ends.filter_map(|(side, end)| Some(format!("{side} {}", brief(end?))));
            let ends = joined(ends.collect(), "or");
            format!("is never predicted {ends}, unless you give --target-transform none")
        }
        (None, None) => return None,
    })
}

impl DataSpec {
    /// What a codec keeps of a series. The first `fed_back` of its `inputs` are the targets.
    fn series(
        &self,
        inputs: &[Input],
        fed_back: usize,
        record: Vec<String>,
        step: Option<f64>,
    ) -> Result<Option<Series>, DataError> {
        let Some(aim) = self.aim() else { return Ok(None) };
        let others: Vec<&str> = inputs[fed_back..].iter().map(Input::name).collect();
        let mut named = self.input_lags.iter().filter_map(|own| own.column.as_ref());
        if let Some(name) = named.find(|name| others.iter().all(|other| fold(other) != fold(name)))
        {
            let problem = format!("--input-lags names {}, which is no input", quoted(name));
            return Err(DataError::setting(problem, suggest(name, &others)));
        }
        let lags = self.lags.as_ref().map(Lags::delays).unwrap_or_default();
        let delays = |(at, input): (usize, &Input)| match aim {
            Aim::NextRow => {
                self.delays_of(input.name()).filter(|_| at >= fed_back).unwrap_or(lags.clone())
            }
            Aim::FreeRun | Aim::Horizon(_) => vec![0],
        };
        let delays = inputs.iter().enumerate().map(delays).collect();
        Ok(Some(Series {
            aim,
            delays,
            record,
            bridge: self.bridge.unwrap_or(0),
            knows_calendars: !self.follows_earlier_rules,
            step,
        }))
    }
}
