//! From tables and a spec to a dataset: roles, then rows, then the codec, then the matrices.

use std::collections::{HashMap, HashSet};

use xxhash_rust::xxh3::Xxh3;

use super::dataset::{Dataset, Sampling, Tables};
use super::deal::{Dealt, UsableRows};
use super::encode::too_short;
use super::fit::{Fit, class_counts, class_weights, classes};
use super::labels::indices;
use super::probabilities::needs_two_classes;
use super::report::left_out;
use super::resample::{HeldOut, SplitBy, group_keys, repeated_rows};
use super::roles::Roles;
use super::series::Timeline;
use super::{
    Aim, ClassRule, Codec, DataError, DataSpec, Note, Part, Projection, Report, Scale, Table, Task,
    advice, passed_over,
};
use crate::text::counted;

impl Dataset {
    pub fn prepare(
        tables: &Tables,
        spec: &DataSpec,
        sampling: impl Into<Sampling>,
    ) -> Result<Self, DataError> {
        let sampling = sampling.into();
        spec.check()?;
        let table = &*tables.main;
        let mut spec = spec.clone();
        let mut notes = table.notes.clone();
        let mut roles = Roles::choose(table, &spec, &mut notes)?;
        passed_over::review(table, &roles, &mut notes)?;

        let mut timeline = Timeline::default();
        if spec.is_series() {
            let bridge = spec.settle_bridge(table.rows());
            timeline = Timeline::of(table, &roles.keys, &roles.targets, bridge, &mut notes)?;
        }
        let classes = (roles.task == Task::Classification)
            .then(|| classes(tables, &roles, &spec, &mut notes));
        let classes = classes.transpose()?;
        let class_of =
            classes.as_ref().map(|c| indices(&table.columns[roles.targets[0]], &c.labels));

        let targets = if spec.autoencode { roles.inputs() } else { roles.targets.clone() };
        let series = spec.aim().map(|aim| (&timeline, aim, spec.reach()));
        let rows = usable_rows(table, &targets, series, &mut notes)?;
        if spec.is_series() {
            spec.settle_series(&timeline, sampling.is_cross_validated);
        }
        let usable = UsableRows {
            table,
            rows: &rows,
            roles: &roles,
            timeline: &timeline,
            class_of: class_of.as_deref(),
        };
        let Dealt { train, validation, test, fold, unit_of, mut held_out } =
            usable.deal(&mut spec, &sampling, &mut notes)?;

        roles.switch_off(table, &spec)?;
        spec.task = Some(roles.task);
        // A series' past may leave its range, and an autoencoder must give back what it takes.
        let is_table = !spec.is_series() && !roles.targets.is_empty();
        let scale = *spec.scale.get_or_insert(if is_table { Scale::Robust } else { Scale::Std });
        spec.target_scale.get_or_insert(scale);
        let seen = timeline.with_history(&train, spec.reach());
        drop(timeline);
        let mut codec =
            Fit { table, spec: &spec, rows: &seen }.codec(&mut roles, classes, &mut notes)?;
        if let Some(keep) = spec.pca {
            let features = codec.bind(table, &mut Vec::new())?.features(&train)?;
            codec.pca = Some(Projection::fit(features, keep)?);
        }
        let met_before = sampling.rows_met.clone().unwrap_or_default();
        let refitted = if spec.refit == Some(true) { &test[..] } else { &[] };
        let rows_met = met_before.and(&codec, table, &[&train, &validation, refitted]);

        // The timeline's notes have been taken above.
        let bound = codec.bind(table, &mut Vec::new())?;
        let counts = class_counts(&bound, &train);
        let weights =
            spec.class_weights.as_ref().map(|given| class_weights(given, &codec, &counts));
        let weights = weights.transpose()?;
        notes.extend(left_out(table, &roles));
        notes.extend(bound.filled_note(&bound.rows_read(&rows)));
        // Patterns are stored as they are, and none of the advice on fitting bears on them.
        let advises = !spec.keep_constants;
        if advises {
            notes.extend(advice::on_training_rows(&bound, &train, &counts));
        }

        let part = |rows: &[usize]| Part::new(&bound, rows, &unit_of, weights.as_deref());
        let mut parts = [part(&train)?, part(&validation)?, part(&test)?];
        let fingerprint;
        if let Some(test_table) = &tables.test {
            let file =
                TestFile::read(test_table, &codec, &held_out, weights.as_deref(), &mut notes)?;
            fingerprint = fingerprint_of([&parts[0], &parts[1], &file.part]);
            let groups_seen = roles.group.map(|column| {
                let keys: Vec<u64> = group_keys(&table.columns[column]).collect();
                train.iter().map(|&row| keys[row]).collect()
            });
            let was_met = met_before.among(test_table, &codec.layout);
            parts[2] =
                file.unmet_rows([&parts[0], &parts[1]], &was_met, groups_seen, &mut held_out);
        } else {
            fingerprint = fingerprint_of(parts.each_ref());
        }
        if advises && !sampling.is_cross_validated {
            notes.extend(advice::on_split(&parts, rows.len()));
        }

        let fold = part(&fold)?;
        let unknowns = tables.unknowns.as_ref().map(|table| codec.encode(table)).transpose()?;
        for note in unknowns.iter().flat_map(|rows| &rows.notes) {
            notes.push(Note { text: format!("Unknown rows: {}", note.text), ..note.clone() });
        }
        match codec.classes() {
            Some(classes) => {
                let rule = ClassRule::new(
                    &spec,
                    &classes.labels,
                    &counts,
                    weights.as_deref(),
                    classes.coding.is_none(),
                )?;
                codec.set_class_rule(rule);
            }
            None if spec.positive.is_some() || spec.threshold.or(spec.sensitivity).is_some() => {
                return Err(needs_two_classes());
            }
            None => {}
        }
        let report = Report::new(tables, &spec, &roles, &codec, &parts, &held_out, notes);
        let [train, validation, test] = parts;
        Ok(Self {
            codec,
            train,
            validation,
            test,
            fold,
            unknowns,
            held_out,
            rows_met,
            report,
            spec,
            tables: sampling.is_cross_validated.then(|| tables.clone()),
            sampling,
            fingerprint,
        })
    }
}

/// Test rows that came in a file of their own.
struct TestFile {
    part: Part,
    /// The table row of each, and the key of its group if the file has that column.
    rows: Vec<usize>,
    groups: Option<Vec<u64>>,
}

impl TestFile {
    fn read(
        table: &Table,
        codec: &Codec,
        held_out: &HeldOut,
        weights: Option<&[f64]>,
        notes: &mut Vec<Note>,
    ) -> Result<Self, DataError> {
        let mut own_notes = table.notes.clone();
        let bound = codec.bind(table, &mut own_notes)?;
        let names = codec.target_names();
        let matched = codec.layout.matched(table, &names)?;
        let targets: Vec<usize> =
            names.iter().map(|name| matched.require(table, name)).collect::<Result<_, _>>()?;
        let timeline = bound.records.as_ref().map(|records| &records.timeline);
        let series = codec
            .series
            .as_ref()
            .zip(timeline)
            .map(|(own, timeline)| (timeline, own.aim, own.reach()));
        let rows = usable_rows(table, &targets, series, &mut own_notes)?;
        bound.review(&bound.rows_read(&rows), &mut own_notes);
        notes.extend(own_notes.iter().map(|note| Note::info(format!("Test rows: {}", note.text))));

        let group = held_out.group().and_then(|name| matched.get(name));
        let groups: Option<Vec<u64>> =
            group.map(|column| group_keys(&table.columns[column]).collect());
        let mut firsts = HashMap::new();
        let unit = |row: usize| match &groups {
            Some(keys) => *firsts.entry(keys[row]).or_insert(row as u32),
            None => timeline.map_or(row, |timeline| timeline.place(row)) as u32,
        };
        let unit_of: Vec<u32> = (0..table.rows()).map(unit).collect();
        Ok(Self { part: Part::new(&bound, &rows, &unit_of, weights)?, rows, groups })
    }

    /// Leaves out the rows that this run or its starting weights meet, and says so in `held_out`.
    fn unmet_rows(
        self,
        seen: [&Part; 2],
        was_met: &[bool],
        groups_seen: Option<HashSet<u64>>,
        held_out: &mut HeldOut,
    ) -> Part {
        let is_repeated = repeated_rows(&self.part, seen);
        let mut kept: Vec<usize> = (0..self.rows.len()).collect();
        kept.retain(|&at| !is_repeated[at] && !was_met[self.rows[at]]);
        held_out.rows_met = self.rows.len() - kept.len();
        if !kept.is_empty() {
            held_out.by = SplitBy::Given;
            held_out.rows = kept.len();
            held_out.rows_with_kin = self.groups.zip(groups_seen).map_or(0, |(keys, seen)| {
                kept.iter().filter(|&&at| seen.contains(&keys[self.rows[at]])).count()
            });
        }
        if held_out.rows_met == 0 { self.part } else { self.part.select(&kept) }
    }
}

/// The rows that have their targets and, in a series with this aim and reach, their history.
fn usable_rows(
    table: &Table,
    targets: &[usize],
    series: Option<(&Timeline, Aim, usize)>,
    notes: &mut Vec<Note>,
) -> Result<Vec<usize>, DataError> {
    let is_known = |row: usize| targets.iter().all(|&column| table.columns[column].has(row));
    if let Some((timeline, aim, reach)) = series {
        let mut rows = timeline.predictable(aim, reach, is_known);
        rows.retain(|&row| is_known(row));
        return if rows.is_empty() { Err(too_short(table, reach.max(1) + 1)) } else { Ok(rows) };
    }
    let mut unknown = (0..table.rows()).filter(|&row| !is_known(row));
    if let Some(first) = unknown.next() {
        let (rows, line) = (counted(unknown.count() + 1, "row"), table.line(first));
        notes.push(Note::info(format!(
            "Dropped {rows} with a missing target, first on line {line}."
        )));
    }
    let rows: Vec<usize> = (0..table.rows()).filter(|&row| is_known(row)).collect();
    if rows.is_empty() {
        let way_out = "check --target and --missing";
        return Err(DataError::content(&table.name, "no row has all the targets", way_out));
    }
    Ok(rows)
}

fn fingerprint_of(parts: [&Part; 3]) -> u64 {
    let mut hash = Xxh3::new();
    let mut add = |values: &[f64]| {
        hash.update(&(values.len() as u64).to_le_bytes());
        for chunk in values.chunks(4096) {
            hash.update(
                chunk.iter().map(|value| value.to_le_bytes()).collect::<Vec<_>>().as_flattened(),
            );
        }
    };
    for part in parts {
        for matrix in [&part.inputs, &part.targets, &part.actual] {
            (0..matrix.ncols()).for_each(|column| add(matrix.col_as_slice(column)));
        }
        add(part.weights.as_deref().unwrap_or_default());
    }
    hash.digest()
}
