//! A model as JSON: its own weights and columns under a description. `--init` reads a single net back.

use serde_json::json;

use super::program::Program;
use super::{SIGNATURE, seal};
use crate::data::Columns;
use crate::model::{IntervalRecipe, Model};

const VERSION: u32 = 2;

pub fn write(program: &Program, model: &Model, interval: Option<IntervalRecipe>) -> String {
    let mut all = json!({
        "about": format!("{SIGNATURE} {}: {}.", env!("CARGO_PKG_VERSION"), program.network),
        "checksum": seal::BLANK,
        "version": VERSION,
        "inputs": program.inputs,
        "outputs": program.outputs,
        "columns": Columns::from(model.columns.clone()),
    });
    for (field, value) in program.stored.as_object().into_iter().flatten() {
        all[field] = value.clone();
    }
    if let Some(IntervalRecipe { familiarity, calibration, level }) = interval {
        let multipliers = calibration.map(|own| {
            Vec::from_iter((0..own.targets.len()).map(|target| own.multiplier(target, level)))
        });
        all["interval"] = json!({ "level": level.share(), "multipliers": multipliers, "calibration": calibration, "familiarity": familiarity });
    }
    all["rows_met"] = json!(model.rows_met);
    crate::text::json(&all)
}
