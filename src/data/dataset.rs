//! Tables and a spec to the matrices that a net trains on.

use faer::Mat;
use xxhash_rust::xxh3::Xxh3;

use super::encode::{Bound, too_short, with_history};
use super::fit::{Fit, class_counts, class_weights, classes};
use super::labels::indices;
use super::report::left_out;
use super::roles::Roles;
use super::series::Timeline;
use super::split::Deck;
use super::{
    Codec, DataError, DataSpec, Encoded, Note, Projection, ReadOptions, Report, Source, Split,
    Table, Task, advice,
};
use crate::cancel::CancelToken;
use crate::text::counted;

/// The tables that a spec names, read once and prepared any number of times.
#[derive(Clone, Debug)]
pub struct Tables {
    pub main: Table,
    pub test: Option<Table>,
    pub unknowns: Option<Table>,
}

impl Tables {
    pub fn read(spec: &DataSpec, token: &CancelToken) -> Result<Self, DataError> {
        spec.check()?;
        Self::from_table(Table::read(&spec.source, &spec.read, token)?, spec, token)
    }

    /// With the main table already read, as from standard input.
    pub fn from_table(
        main: Table,
        spec: &DataSpec,
        token: &CancelToken,
    ) -> Result<Self, DataError> {
        // The layout of a file says nothing of a table written into the scenario.
        let inline = ReadOptions { missing: spec.read.missing.clone(), ..ReadOptions::default() };
        let read = |source: &Source| {
            let is_like_main =
                matches!(source, Source::File(_)) || matches!(spec.source, Source::Table(_));
            Table::read(source, if is_like_main { &spec.read } else { &inline }, token)
        };
        let test = spec.test.as_ref().map(read).transpose()?;
        Ok(Self { main, test, unknowns: spec.unknowns.as_ref().map(read).transpose()? })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Dataset {
    pub codec: Codec,
    pub train: Part,
    pub validation: Part,
    pub test: Part,
    pub unknowns: Option<Encoded>,
    pub report: Report,
    /// With the split, scale and task filled in. Preparing it again gives the same dataset.
    pub spec: DataSpec,
    /// A hash of the prepared values, the same in every release.
    pub fingerprint: u64,
}

/// Rows in file order, or in time order for a series.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub inputs: Mat<f64>,
    /// Scaled or coded, as the net should give them.
    pub targets: Mat<f64>,
    /// The targets in their own units, or one column of class indices.
    pub actual: Mat<f64>,
    /// Each row's class weight, with a mean of 1.
    pub weights: Option<Vec<f64>>,
    /// Each row's line in its file.
    pub lines: Vec<u32>,
    pub history: Option<History>,
}

/// What comes before each row of a series.
#[derive(Clone, Debug, PartialEq)]
pub struct History {
    /// The targets one step earlier, in their own units.
    pub previous: Mat<f64>,
    /// Whether the row comes straight after the part's row above it.
    pub follows: Vec<bool>,
}

impl Part {
    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// In a series, each row's previous target: the forecast that any model must beat.
    pub fn persistence(&self) -> Option<Mat<f64>> {
        self.history.as_ref().map(|history| history.previous.clone())
    }

    fn new(
        bound: &Bound,
        rows: &[usize],
        class_weights: Option<&[f64]>,
    ) -> Result<Self, DataError> {
        let (codec, actual) = (bound.codec, bound.actual(rows, 0));
        let (off, on) = codec.coding().unwrap_or((0.0, 1.0));
        let target = |row: usize, output: usize| match codec.quantities().get(output) {
            Some(target) => target.scaling.scale(actual[(row, output)]),
            None if actual[(row, 0)] == output as f64 => on,
            None => off,
        };
        let weights = class_weights.map(|of_class| {
            let weights = actual.col_as_slice(0).iter().map(|&class| of_class[class as usize]);
            let mean = weights.clone().sum::<f64>() / rows.len() as f64;
            weights.map(|weight| weight / mean).collect()
        });
        let follows = |i: usize| i > 0 && bound.timeline.before(rows[i], 1) == rows[i - 1];
        Ok(Self {
            inputs: bound.features(rows)?,
            targets: Mat::from_fn(rows.len(), codec.output_count(), target),
            weights,
            lines: bound.table.lines_of(rows),
            history: codec.lags.map(|_| History {
                previous: bound.actual(rows, 1),
                follows: (0..rows.len()).map(follows).collect(),
            }),
            actual,
        })
    }
}

impl Dataset {
    /// `seed` decides a random split, and nothing else.
    pub fn prepare(tables: &Tables, spec: &DataSpec, seed: u64) -> Result<Self, DataError> {
        spec.check()?;
        let table = &tables.main;
        let mut notes = table.notes.clone();
        let mut roles = Roles::choose(table, spec, &mut notes)?;
        let timeline = Timeline::of(table, &roles.clock, &mut notes)?;
        let classes =
            (roles.task == Task::Classification).then(|| classes(tables, &roles, spec, &mut notes));
        let classes = classes.transpose()?;
        let class_of =
            classes.as_ref().map(|c| indices(&table.columns[roles.targets[0]], &c.labels));

        let targets = if spec.autoencode { roles.inputs() } else { roles.targets.clone() };
        let rows = usable_rows(table, &targets, &timeline, spec.lags, &mut notes)?;
        let mut spec = spec.clone();
        let split = Split::settle(&spec, rows.len());
        let deck = Deck { table, rows: &rows, classes: class_of.as_deref(), seed };
        let [train, validation, test] = split.deal(&deck, &spec)?;
        (spec.split, spec.task) = (Some(split), Some(roles.task));
        spec.scale.get_or_insert_default();

        let seen = with_history(&train, &timeline, spec.lags.unwrap_or(0), table);
        let mut codec = Fit { table, rows: &seen }.codec(&spec, &mut roles, classes, &mut notes)?;
        if let Some(keep) = spec.pca {
            let features = codec.bind(table, &mut Vec::new())?.features(&train)?;
            codec.pca = Some(Projection::fit(features, keep)?);
        }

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
        notes.extend(
            advises
                .then(|| advice::on_training_rows(&bound, &train, &counts))
                .into_iter()
                .flatten(),
        );
        let part = |rows: &[usize]| Part::new(&bound, rows, weights.as_deref());
        let test = match &tables.test {
            Some(test) => test_file(&codec, test, weights.as_deref(), &mut notes)?,
            None => part(&test)?,
        };
        let parts = [part(&train)?, part(&validation)?, test];
        notes.extend(advice::on_split(&parts, rows.len()).filter(|_| advises));
        let unknowns = tables.unknowns.as_ref().map(|table| codec.encode(table)).transpose()?;
        let report = Report::new(tables, &spec, &roles, &codec, &parts, notes);
        let fingerprint = fingerprint(&parts);
        let [train, validation, test] = parts;
        Ok(Self { codec, train, validation, test, unknowns, report, spec, fingerprint })
    }

    pub fn parts(&self) -> [&Part; 3] {
        [&self.train, &self.validation, &self.test]
    }
}

/// The rows that have their targets and, in a series, their history.
fn usable_rows(
    table: &Table,
    targets: &[usize],
    timeline: &Timeline,
    lags: Option<usize>,
    notes: &mut Vec<Note>,
) -> Result<Vec<usize>, DataError> {
    let is_known = |row: usize| targets.iter().all(|&column| table.columns[column].has(row));
    let mut unknown = (0..table.rows()).filter(|&row| !is_known(row));
    if let Some(first) = unknown.next() {
        let (rows, line) = (counted(unknown.count() + 1, "row"), table.line(first));
        notes.push(Note::info(format!(
            "Dropped {rows} with a missing target, first on line {line}."
        )));
    }
    let is_usable =
        |&(row, history): &(usize, usize)| history >= lags.unwrap_or(0) && is_known(row);
    let rows: Vec<usize> =
        timeline.histories(is_known).filter(is_usable).map(|(row, _)| row).collect();
    match lags {
        _ if !rows.is_empty() => Ok(rows),
        Some(lags) => Err(too_short(table, lags + 1)),
        None => Err(DataError::content(
            &table.name,
            "no row has all the targets",
            "check --target and --missing",
        )),
    }
}

fn test_file(
    codec: &Codec,
    table: &Table,
    weights: Option<&[f64]>,
    notes: &mut Vec<Note>,
) -> Result<Part, DataError> {
    let mut own_notes = table.notes.clone();
    let bound = codec.bind(table, &mut own_notes)?;
    let names = codec.target_names();
    let matched = codec.layout.matched(table, &names)?;
    let targets: Vec<usize> =
        names.iter().map(|name| matched.require(table, name)).collect::<Result<_, _>>()?;
    let rows = usable_rows(table, &targets, &bound.timeline, codec.lags, &mut own_notes)?;
    bound.review(&bound.rows_read(&rows), &mut own_notes);
    notes.extend(own_notes.into_iter().map(|note| Note::info(format!("Test rows: {}", note.text))));
    Part::new(&bound, &rows, weights)
}

fn fingerprint(parts: &[Part; 3]) -> u64 {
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
