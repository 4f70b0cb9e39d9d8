//! From tables and a spec to a dataset: the schema, then the rows, the codec and the matrices.

use std::iter::repeat_n;
use std::sync::Arc;

use super::classes::{class_counts, class_weights, find_classes};
use super::splitting::{
    RowSplit, UsableRows, rows_with_history, rows_with_targets, rows_with_weight,
};
use super::test_file::TestFile;
use super::{advice, fingerprint, trends};
use crate::data::codec::fit::CodecFitter;
use crate::data::codec::label_effects::fit_label_effects;
use crate::data::column::labels::indices;
use crate::data::evidence::Evidence;
use crate::data::schema::{Reason, Role, Schema};
use crate::data::series::{TimeOrder, Timing};
use crate::data::{
    ClassRule, Classes, Codec, DataError, DataReport, DataSpec, Dataset, Input, Note, Part,
    Projection, Sampling, Scale, SplitBy, Tables, Task,
};
use crate::math::screening::few_that_matter;
use crate::math::stats::evenly;

/// Among fewer inputs than this, a net finds those that matter by itself.
const FEWEST_TO_SCREEN: usize = 40;
const MOST_SCREENED_ROWS: usize = 5000;

impl Dataset {
    /// Makes the dataset that a spec describes. The same arguments always give the same dataset.
    pub fn prepare(
        tables: &Tables,
        spec: &DataSpec,
        sampling: impl Into<Sampling>,
    ) -> Result<Self, DataError> {
        spec.check()?;
        let mut sampling = sampling.into();
        let table = &*tables.main;
        let mut spec = spec.clone();
        let mut notes = table.reading.notes.clone();

        // The use of each column.
        let mut stored = tables.schema(&spec)?;
        let mut schema = stored.clone();
        notes.extend(advice::unmatched_marks(table));
        notes.extend_from_slice(&schema.notes);
        let mut timeline = TimeOrder::default();
        if let Some(aim) = spec.aim() {
            let bridge = spec.resolve_bridge(table.rows());
            let timing = Timing { aim, bridge, knows_calendars: !spec.follows_earlier_rules };
            timeline = TimeOrder::of(table, &schema.keys, &schema.targets, timing, &mut notes)?;
        }
        let mut classes = None;
        if schema.task == Task::Classification {
            classes = Some(find_classes(tables, &schema, &spec, &mut notes)?);
        }
        let class_of =
            classes.as_ref().map(|own| indices(&table.columns[schema.targets[0]], &own.labels));

        // The use of each row.
        let targets = if spec.autoencode { schema.inputs() } else { schema.targets.clone() };
        let mut rows = match spec.aim() {
            Some(aim) => rows_with_history(table, &targets, &timeline, aim, spec.reach())?,
            None => rows_with_targets(table, &targets, spec.takes_partial_targets(), &mut notes)?,
        };
        if let Some((weighing, column)) = schema.weighing() {
            rows =
                rows_with_weight(table, &rows, &weighing.read(table, column, &rows)?, &mut notes)?;
        }
        if spec.is_series() {
            spec.resolve_series(&timeline, sampling.is_cross_validated);
        }
        let usable = UsableRows {
            table,
            rows: &rows,
            schema: &schema,
            timeline: &timeline,
            class_of: class_of.as_deref(),
        };
        let RowSplit { train, validation, test, fold, outliers, unit_of, mut held_out } =
            usable.split(&mut spec, &mut sampling, &mut notes)?;

        // The codec, from the training rows alone.
        if spec.schema.as_deref() != Some(&stored) {
            stored.settle_inputs(table, &spec, &train)?;
            schema.columns.clone_from(&stored.columns);
        }
        let mut switched_off = table.select("switched_off", &spec.switched_off)?;
        switched_off.retain(|column| schema.inputs().contains(column));
        schema.assign(&switched_off, Role::LeftOut(Reason::Ignored));
        spec.task = Some(schema.task);
        // The task, the split and the group have been filled in to match it.
        stored.question = spec.question();
        spec.schema = Some(Arc::new(stored));
        resolve_scales(&mut spec, &schema);
        let seen = timeline.with_history(&train, spec.reach());
        let step = timeline.step().filter(|_| !spec.follows_earlier_rules);
        drop(timeline);
        let label_effects =
            &fit_label_effects(Evidence { table, schema: &schema, rows: &train }, &unit_of)?;
        let fitter = CodecFitter { table, spec: &spec, rows: &seen, label_effects, step };
        let idle = idle_inputs(&fitter, &schema, classes.clone(), &unit_of)?;
        schema.assign(&idle, Role::LeftOut(Reason::Idle));
        let mut codec = fitter.fit(&mut schema, classes, &mut notes)?;
        // Binding would repeat the timeline's notes, so its own are dropped.
        if let Some(keep) = spec.pca {
            let features = codec.bind(table, &mut Vec::new())?.features(&train)?;
            codec.pca = Some(Projection::fit(features, keep)?);
        }
        let mut bound = codec.bind(table, &mut Vec::new())?;
        bound.label_effects = Some(label_effects);
        let counts = class_counts(&bound, &train);
        let weights =
            spec.class_weights.as_ref().map(|given| class_weights(given, &codec, &counts));
        let weights = weights.transpose()?;
        let met_before = sampling.rows_met.clone().unwrap_or_default();
        let refitted = if spec.refit == Some(true) { &test[..] } else { &[] };

        notes.extend(schema.left_out_notes(table));
        notes.extend(schema.input_notes());
        notes.extend(bound.filled_note(&bound.rows_read(&rows)));
        notes.extend(bound.limits_note(&rows));
        // Patterns are stored as they are, and none of the advice on fitting bears on them.
        let advises = !spec.keep_constants;
        if advises {
            notes.extend(advice::on_training_rows(&bound, &train, &counts));
        }

        // The matrices.
        let part = |rows: &[usize]| Part::new(&bound, rows, &unit_of, weights.as_deref());
        let (parts, rows_met) = rayon::join(
            || Ok::<_, DataError>([part(&train)?, part(&validation)?, part(&test)?]),
            || met_before.with_rows(&codec, table, &[&train, &validation, refitted]),
        );
        let mut parts = parts?;
        let mut fingerprint;
        if let Some(test_table) = &tables.test {
            let mut file = TestFile::read(
                test_table,
                &codec,
                held_out.group(),
                weights.as_deref(),
                &mut notes,
            )?;
            fingerprint = fingerprint::of_parts([&parts[0], &parts[1], &file.part]);
            let was_met = met_before.among(test_table, &codec.layout);
            held_out.rows_met = file.remove_met_rows([&parts[0], &parts[1]], &was_met);
            file.describe_in(&mut held_out, schema.group().map(|at| &table.columns[at]), &train);
            parts[2] = file.part;
        } else {
            fingerprint = fingerprint::of_parts(parts.each_ref());
        }
        let fingerprint_in_format_1 = fingerprint;
        if let Some(projection) = &codec.pca {
            let plain = Codec { pca: None, ..codec.clone() };
            let bound = plain.bind(table, &mut Vec::new())?;
            let part = |rows: &[usize]| Part::new(&bound, rows, &unit_of, weights.as_deref());
            let test = match &tables.test {
                Some(file) => {
                    TestFile::read(
                        file,
                        &plain,
                        held_out.group(),
                        weights.as_deref(),
                        &mut Vec::new(),
                    )?
                    .part
                }
                None => part(&test)?,
            };
            let unprojected = fingerprint::of_parts([&part(&train)?, &part(&validation)?, &test]);
            fingerprint = fingerprint::with_projection(unprojected, projection);
        }
        if advises && (!sampling.is_scored_by_folds() || held_out.by == SplitBy::None) {
            notes.extend(advice::on_split(&parts, rows.len()));
        }
        let fold = part(&fold)?;
        let outliers = part(&outliers)?;
        let unknowns = tables.unknowns.as_ref().map(|table| codec.encode(table)).transpose()?;
        for note in unknowns.iter().flat_map(|rows| &rows.notes) {
            notes.push(Note { text: format!("Unknown rows: {}", note.text), ..note.clone() });
        }

        add_class_rule(&mut codec, &spec, &counts, weights.as_deref())?;
        let trends = trends::find(table, &schema, &spec, &codec, &mut notes)?;
        let report = DataReport::new(tables, &spec, &schema, &codec, &parts, &held_out, notes);
        let [train, validation, test] = parts;
        Ok(Self {
            codec,
            train,
            validation,
            test,
            fold,
            outliers,
            unknowns,
            held_out,
            trends,
            rows_met,
            report,
            spec,
            tables: sampling.is_cross_validated.then(|| tables.clone()),
            sampling,
            fingerprint,
            fingerprint_in_format_1,
        })
    }
}

/// The inputs of a wide table that the training rows show no use for, if few others explain the
/// targets. Those that the user named are never among them.
fn idle_inputs(
    fitter: &CodecFitter,
    schema: &Schema,
    classes: Option<Classes>,
    unit_of: &[u32],
) -> Result<Vec<usize>, DataError> {
    let CodecFitter { table, spec, rows, .. } = *fitter;
    let mut unnamed = schema.having(|role| role == Role::Input { named: false });
    let is_plain = !spec.is_series() && spec.pca.is_none() && !schema.targets.is_empty();
    if spec.screen != Some(true) || !is_plain || unnamed.len() < FEWEST_TO_SCREEN {
        return Ok(Vec::new());
    }
    let codec = fitter.fit(&mut schema.clone(), classes, &mut Vec::new())?;
    let sample = Vec::from_iter(evenly(rows.len(), MOST_SCREENED_ROWS).map(|at| rows[at]));
    let part = Part::new(&codec.bind(table, &mut Vec::new())?, &sample, unit_of, None)?;
    let Some(features) = few_that_matter(&part.inputs, &part.targets) else {
        return Ok(Vec::new());
    };
    let source = |input: &Input| repeat_n(codec.column_of(input).to_owned(), input.width());
    let sources = Vec::from_iter(codec.inputs.iter().flat_map(source));
    let is_useful = |name: &str| features.iter().any(|&feature| sources[feature] == name);
    unnamed.retain(|&column| !is_useful(&table.columns[column].name));
    Ok(unnamed)
}

/// Fills in the scales that the spec leaves open.
fn resolve_scales(spec: &mut DataSpec, schema: &Schema) {
    // A series' past may leave its range, and an autoencoder must give back what it takes.
    let may_clip = !spec.is_series() && !schema.targets.is_empty();
    let scale = *spec.scale.get_or_insert(if may_clip { Scale::Robust } else { Scale::Std });
    spec.target_scale.get_or_insert(scale);
}

/// Gives a codec of classes its rule. For any other, the flags that set one are refused.
fn add_class_rule(
    codec: &mut Codec,
    spec: &DataSpec,
    counts: &[usize],
    weights: Option<&[f64]>,
) -> Result<(), DataError> {
    if let Some(classes) = codec.classes() {
        let is_softmax = classes.coding.is_none();
        let rule = ClassRule::new(spec, &classes.labels, counts, weights, is_softmax)?;
        codec.set_class_rule(rule);
    } else if spec.positive.is_some() || spec.threshold.is_some() || spec.sensitivity.is_some() {
        return Err(DataError::needs_two_classes());
    }
    Ok(())
}
