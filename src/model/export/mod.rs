//! A model in a form that runs without nntop, from raw inputs to raw outputs.
//!
//! ```text
//! Model ─lower─► Program ─► C, Python, MATLAB (code), ONNX, workbook, JSON
//! ```
//!
//! Start at [`Format::export`], then read `program`, whose few operations are all that a format has
//! to write. Only `lower` knows of columns, lags and kinds of network.

mod checksum;
mod code;
mod interpreter;
mod json;
mod lower;
mod name;
mod onnx;
mod program;
mod spelling;
#[cfg(test)]
mod tests;
mod workbook;

use std::str::FromStr;

pub use self::checksum::is_intact;
use self::code::Language;
use self::program::Program;
use super::{IntervalSource, Model};
use crate::learn::{Network, SeriesModel};
use crate::text::{clip, suggest};

/// The first words of every export.
const SIGNATURE: &str = "Exported by nntop";

/// What a model can be exported as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    C,
    Python,
    Matlab,
    Onnx,
    Xlsx,
}

/// Why an export was refused.
#[derive(Debug, thiserror::Error)]
pub enum ExportError {
    #[error("there is no format `{given}`; {way_out}")]
    Format { given: String, way_out: String },
    #[error("the function cannot be called `{name}`: {problem}")]
    Name { name: String, problem: &'static str },
    #[error("{format} cannot express {what}; {way_out}")]
    Inexpressible { format: &'static str, what: String, way_out: &'static str },
}

impl Format {
    /// Each format with its name and its files' ending.
    const ALL: [(Self, &str, &str); 6] = [
        (Self::Json, "json", "json"),
        (Self::C, "c", "c"),
        (Self::Python, "python", "py"),
        (Self::Matlab, "matlab", "m"),
        (Self::Onnx, "onnx", "onnx"),
        (Self::Xlsx, "xlsx", "xlsx"),
    ];

    /// As `--to` takes it.
    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    /// Of its files' names, without the dot.
    pub fn ending(self) -> &'static str {
        Self::ALL[self as usize].2
    }

    /// Whether it may be printed to a terminal.
    pub fn is_text(self) -> bool {
        !matches!(self, Self::Onnx | Self::Xlsx)
    }

    /// The content of the exported file. `name` is the function's, in C or MATLAB.
    pub fn export(
        self,
        model: &Model,
        name: Option<&str>,
        interval: Option<IntervalSource>,
    ) -> Result<Vec<u8>, ExportError> {
        let name = name::checked(self, name)?;
        let content = match &model.network {
            Network::Series(series) => self.export_series(series, model, name)?,
            _ => self.export_program(model, name, interval)?,
        };
        Ok(checksum::filled_in(content))
    }

    fn export_program(
        self,
        model: &Model,
        name: &str,
        interval: Option<IntervalSource>,
    ) -> Result<Vec<u8>, ExportError> {
        let program = Program::of(model, interval)
            .map_err(|what| self.cannot_express(what, "`nntop predict` runs it"))?;
        Ok(match self {
            Self::Json => json::write(&program, model, interval).into(),
            Self::C => Language::C.write(&program, name).into(),
            Self::Python => Language::Python.write(&program, name).into(),
            Self::Matlab => Language::Matlab.write(&program, name).into(),
            Self::Onnx => onnx::write(&program),
            Self::Xlsx => workbook::write(&program)?,
        })
    }

    /// Only JSON holds a forecaster, and only code can keep a simulator's state.
    fn export_series(
        self,
        series: &SeriesModel,
        model: &Model,
        name: &str,
    ) -> Result<Vec<u8>, ExportError> {
        let program = Program::of_series(series, &model.codec);
        if self == Self::Json {
            return Ok(json::write(&program, model, None).into());
        }
        let SeriesModel::Simulator(simulator) = series else {
            return Err(self.cannot_express(
                "a forecaster's blend of autoregression, a damped trend and Theta",
                "`nntop forecast` runs it, and a model trained with --lags alone can be exported",
            ));
        };
        let language = match self {
            Self::C => Language::C,
            Self::Python => Language::Python,
            Self::Matlab => Language::Matlab,
            Self::Json | Self::Onnx | Self::Xlsx => {
                return Err(self.cannot_express(
                    "a simulator, which keeps a state from row to row",
                    "export it to c, python or matlab",
                ));
            }
        };
        Ok(language.write_simulator(&program, simulator, &model.codec, name).into())
    }

    fn cannot_express(self, what: impl Into<String>, way_out: &'static str) -> ExportError {
        ExportError::Inexpressible { format: self.name(), what: what.into(), way_out }
    }
}

/// Reads a format's name or its files' ending.
impl FromStr for Format {
    type Err = ExportError;

    fn from_str(text: &str) -> Result<Self, ExportError> {
        let given = text.to_lowercase();
        for (format, name, ending) in Self::ALL {
            if given == name || given == ending {
                return Ok(format);
            }
        }
        let names = Self::ALL.map(|(_, name, _)| name);
        Err(ExportError::Format { given: clip(text, 40), way_out: suggest(text, names) })
    }
}
