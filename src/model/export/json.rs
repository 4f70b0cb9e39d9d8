//! A model as JSON: its own weights and columns under a description. `--init` reads a single net
//! back.

use serde_json::{Value, json};

use super::program::Program;
use super::{checksum, title};
use crate::data::StoredCodec;
use crate::model::{IntervalSource, Model};

const VERSION: u32 = 2;

/// The JSON text. `program` gives the description, and `model` the columns.
pub fn write(program: &Program, model: &Model, interval: Option<IntervalSource>) -> String {
    let mut document = json!({
        "about": title(program),
        "checksum": checksum::BLANK,
        "version": VERSION,
        "inputs": program.inputs,
        "outputs": program.outputs,
        "columns": StoredCodec::from(model.codec.clone()),
    });
    for (field, value) in program.stored.as_object().into_iter().flatten() {
        document[field] = value.clone();
    }
    if let Some(source) = interval {
        document["interval"] = interval_fields(source);
    }
    document["rows_met"] = json!(model.rows_met);
    crate::text::json(&document)
}

fn interval_fields(IntervalSource { familiarity, calibration, level }: IntervalSource) -> Value {
    let multipliers: Option<Vec<f64>> = calibration.map(|calibration| {
        let targets = 0..calibration.targets.len();
        targets.map(|target| calibration.multiplier(target, level)).collect()
    });
    json!({
        "level": level.share(),
        "multipliers": multipliers,
        "calibration": calibration,
        "familiarity": familiarity,
    })
}
