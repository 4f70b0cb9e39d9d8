//! The rows that are not test rows, and their folds.
//!
//! The members of a committee share one scaling, so the data is prepared once and folds are cut
//! from its matrices.

use faer::Mat;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::cancel::CancelToken;
use crate::data::{Dataset, History, Part, Split};
use crate::scenario::{Scenario, ScenarioError};
use crate::study::DatasetCache;

/// The scenario's data with its own test rows, and all the others as training rows.
pub fn pooled(
    scenario: &Scenario,
    cache: &DatasetCache,
    token: &CancelToken,
) -> Result<Dataset, ScenarioError> {
    let mut scenario = scenario.clone();
    // Where the split can say so itself, the scaling and categories come from every pooled row.
    scenario.data.split =
        cache.dataset(&scenario, token)?.spec.split.clone().map(|split| match split {
            Split::Random(train, validation, test) => Split::Random(train + validation, 0.0, test),
            Split::Blocks(train, validation, test) => Split::Blocks(train + validation, 0.0, test),
            Split::Rows { test, .. } => Split::Rows { validation: Vec::new(), test },
            other => other,
        });
    let data = cache.dataset(&scenario, token)?;
    let rows: Vec<_> = [&data.train, &data.validation].into_iter().flat_map(rows_of).collect();
    Ok(with_training_rows(&data, &rows, data.test.clone()))
}

/// The data that trains on all folds but one, and the rows of that one. Folds are stretches of time
/// for a series, and otherwise drawn at random, class by class.
pub fn fold(pool: &Dataset, index: usize, of: usize, seed: u64) -> (Dataset, Part) {
    let (part, is_series) = (&pool.train, pool.codec.lags().is_some());
    let mut order: Vec<usize> = (0..part.rows()).collect();
    if !is_series {
        let class = |row: usize| pool.codec.labels().map(|_| part.actual[(row, 0)] as usize);
        // Not the hash that dealt the test rows, of which the highest values have gone.
        order.sort_by_cached_key(|&row| {
            (class(row), xxh3_64_with_seed(&(row as u64).to_be_bytes(), seed))
        });
    }
    let mut is_held = vec![false; order.len()];
    for (place, &row) in order.iter().enumerate() {
        // A series is judged first on its latest stretch.
        let fold = if is_series { of - 1 - place * of / order.len() } else { place % of };
        is_held[row] = fold == index;
    }
    let (held, kept): (Vec<_>, Vec<_>) = rows_of(part).partition(|&(_, row)| is_held[row]);
    (with_training_rows(pool, &kept, gather(part, &[])), gather(part, &held))
}

type Row<'a> = (&'a Part, usize);

fn rows_of(part: &Part) -> impl Iterator<Item = Row<'_>> {
    (0..part.rows()).map(move |row| (part, row))
}

fn with_training_rows(data: &Dataset, rows: &[Row], test: Part) -> Dataset {
    Dataset {
        codec: data.codec.clone(),
        train: gather(&data.train, rows),
        validation: gather(&data.train, &[]),
        test,
        unknowns: data.unknowns.clone(),
        report: data.report.clone(),
        spec: data.spec.clone(),
        fingerprint: data.fingerprint,
    }
}

/// These rows as a part with the columns of `like`.
fn gather(like: &Part, rows: &[Row]) -> Part {
    let matrix = |of: fn(&Part) -> &Mat<f64>| {
        Mat::from_fn(rows.len(), of(like).ncols(), |at, column| {
            of(rows[at].0)[(rows[at].1, column)]
        })
    };
    let follows = |at: usize| {
        let (part, row) = rows[at];
        at > 0
            && rows[at - 1].1 + 1 == row
            && part.history.as_ref().is_some_and(|own| own.follows[row])
    };
    Part {
        inputs: matrix(|part| &part.inputs),
        targets: matrix(|part| &part.targets),
        actual: matrix(|part| &part.actual),
        weights: like.weights.as_ref().and_then(|_| {
            rows.iter().map(|&(part, row)| Some(part.weights.as_ref()?[row])).collect()
        }),
        lines: rows.iter().map(|&(part, row)| part.lines[row]).collect(),
        history: like.history.as_ref().map(|_| History {
            previous: matrix(|part| {
                part.history.as_ref().map_or(&part.actual, |own| &own.previous)
            }),
            follows: (0..rows.len()).map(follows).collect(),
        }),
    }
}
