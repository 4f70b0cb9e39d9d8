//! The arguments of the commands that apply a model.

use std::io::{self, StdoutLock};
use std::path::{Path, PathBuf};

use super::failure::CommandResult;
use super::flags::{ForReading, OptionFlags};
use super::lookup;
use crate::api::{Model, ResultWriter, Table};
use crate::model::Level;

/// A model, and a table to apply it to.
#[derive(clap::Args)]
pub struct Operands {
    /// A model file, or a run's folder or name
    model: PathBuf,
    /// A data file, or - for standard input
    data: PathBuf,
    #[command(flatten)]
    reading: OptionFlags<ForReading>,
}

impl Operands {
    pub fn open(self) -> CommandResult<(Model, Table)> {
        let table = Table::from_file(self.data).with_options(self.reading.options);
        Ok((load_model(&self.model)?, table))
    }
}

#[derive(clap::Args)]
pub struct DecisionFlags {
    /// Of two classes, the one to detect [default: the model's own]
    #[arg(long, value_name = "LABEL", allow_hyphen_values = true)]
    positive: Option<String>,
    /// The probability from which a row is taken for that class [default: the model's own]
    #[arg(long, value_name = "P")]
    threshold: Option<f64>,
}

impl DecisionFlags {
    pub fn apply(&self, model: &mut Model) -> CommandResult {
        Ok(model.decide_by(self.positive.as_deref(), self.threshold)?)
    }
}

#[derive(clap::Args)]
pub struct RowsFlag {
    /// Print a JSON object for each row, in place of CSV
    #[arg(long)]
    json: bool,
}

impl RowsFlag {
    pub fn writer(&self) -> ResultWriter<StdoutLock<'static>> {
        let out = io::stdout().lock();
        if self.json { ResultWriter::json_lines(out) } else { ResultWriter::csv(out) }
    }
}

pub fn load_model(name: &Path) -> CommandResult<Model> {
    Ok(Model::load(lookup::locate(name))?)
}

/// Reads `0.9` or `90%`.
pub fn level(text: &str) -> Result<f64, &'static str> {
    text.parse().map(Level::share)
}
