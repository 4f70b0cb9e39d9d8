//! What a report says of the committee that `nntop auto` found, from its summary and predictions.

use faer::Mat;
use serde::Deserialize;

use super::Report;
use super::figures::Answers;
use super::run::{on_each_split, scores};
use super::table::Table;
use crate::data::Codec;
use crate::model::{Metrics, Model, Prediction};
use crate::protocol::{SPLITS, Snapshot, Tone};
use crate::run::Folder;
use crate::stored::{self, FileError};
use crate::text::{counted, significant, spreadsheet_text, thousands};
use crate::train::columns;

#[derive(Deserialize)]
struct Summary {
    members: usize,
    seed: u64,
    search: Vec<Recipe>,
    verdict: Vec<String>,
    notes: Vec<String>,
}

#[derive(Deserialize)]
struct Recipe {
    recipe: String,
    weights: u64,
    epochs: u64,
    folds: u64,
    held_out_rmse: Option<f64>,
    members: u64,
}

impl Report {
    pub fn of_committee(folder: &Folder) -> Result<Self, FileError> {
        let (codec, path) = (&Model::load(folder.path())?.columns, folder.file(Folder::SUMMARY));
        let summary: Summary = serde_json::from_str(&stored::read_text(&path)?)
            .map_err(|error| FileError::invalid(&path, error))?;
        let path = folder.file(Folder::PREDICTIONS);
        let (snapshot, metrics) = predictions(&stored::read_text(&path)?, codec)
            .map_err(|error| FileError::invalid(&path, error))?;
        let (targets, labels) = (&codec.target_names(), codec.labels().unwrap_or_default());
        let plain = |lines: &[String]| lines.iter().map(|line| Tone::Plain.says(line)).collect();
        let (nets, version) = (counted(summary.members, "net"), env!("CARGO_PKG_VERSION"));
        Ok(Self {
            title: folder.name(),
            subtitle: format!("A committee of {nets}"),
            verdict: plain(&summary.verdict),
            tables: vec![scores(&on_each_split(&metrics), codec), search(&summary.search)],
            figures: Answers { targets, labels, snapshot: &snapshot }.figures(),
            methods: vec![format!(
                "The model averages the outputs of {nets}, found by nntop auto {version} with the \
                 random seed {}. {} were tried on folds of the rows that are not test rows, and \
                 their errors on the held-out folds decided how many members each should have.",
                summary.seed,
                counted(summary.search.len(), "recipe")
            )],
            notes: plain(&summary.notes),
            ..Self::default()
        })
    }
}

fn search(recipes: &[Recipe]) -> Table {
    let row = |own: &Recipe| {
        let [weights, epochs, folds, members] =
            [own.weights, own.epochs, own.folds, own.members].map(thousands);
        let error = own.held_out_rmse.map(|error| significant(error, 4)).unwrap_or_default();
        vec![own.recipe.clone(), weights, epochs, folds, error, members]
    };
    let heads = ["Recipe", "Weights", "Epochs", "Folds", "Held-out RMSE", "Members"];
    Table::new("Search", &heads, 1, recipes.iter().map(row).collect())
}

/// Reads `predictions.csv`: a line, a split, the targets, then their predictions.
fn predictions(text: &str, codec: &Codec) -> csv::Result<(Snapshot, [Option<Metrics>; 3])> {
    let records = csv::Reader::from_reader(text.as_bytes()).into_records();
    let (records, targets) =
        (records.collect::<csv::Result<Vec<_>>>()?, codec.target_names().len());
    let labels: Vec<_> =
        codec.labels().into_iter().flatten().map(|l| spreadsheet_text(l)).collect();
    let value = |cell: &str| match labels.is_empty() {
        true => cell.parse().unwrap_or(f64::NAN),
        false => labels.iter().position(|label| label == cell).unwrap_or(labels.len()) as f64,
    };
    let mut snapshot = Snapshot::default();
    let metrics = std::array::from_fn(|split| {
        let rows: Vec<_> = records.iter().filter(|row| row.get(1) == Some(SPLITS[split])).collect();
        let [actual, predicted] = [2, 2 + targets].map(|first| {
            Mat::from_fn(rows.len(), targets, |i, j| value(rows[i].get(first + j).unwrap_or("")))
        });
        let (sample, fit) = (&mut snapshot.samples[split], &mut snapshot.fits[split]);
        (sample.actual, sample.predicted) = (columns(&actual), columns(&predicted));
        let predicted = Prediction { values: predicted, probabilities: None };
        let metrics =
            (!rows.is_empty()).then(|| Metrics::of(codec, actual.as_ref(), &predicted))?;
        match metrics.clone() {
            Metrics::Numbers(scores) => fit.scores = scores,
            Metrics::Classes(score) => fit.confusion = Some(score.confusion),
        }
        Some(metrics)
    });
    Ok((snapshot, metrics))
}
