//! A model in a form that runs without nntop, from raw inputs to raw outputs.
//!
//! ```text
//! Model ─lower─► Program ─► C, Python, MATLAB (code), ONNX, workbook, JSON
//! ```
//!
//! Only `lower` knows of columns, lags and kinds of network. A format knows the few [`program`]
//! steps, and nothing else.

mod code;
mod interpreter;
mod json;
mod lower;
mod lower_blend;
mod lower_certainty;
mod name;
mod onnx;
mod program;
mod protobuf;
mod seal;
mod spelling;
mod step;
mod workbook;

use std::str::FromStr;

use self::code::Language;
use self::program::Program;
pub use self::seal::is_intact;
use crate::learn::Network;
use crate::model::{IntervalRecipe, Model};
use crate::series::SeriesModel;
use crate::text::{clip, suggest};

/// Opens every export.
const SIGNATURE: &str = "Exported by nntop";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    C,
    Python,
    Matlab,
    Onnx,
    Xlsx,
}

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

    pub fn name(self) -> &'static str {
        Self::ALL[self as usize].1
    }

    pub fn ending(self) -> &'static str {
        Self::ALL[self as usize].2
    }

    pub fn is_text(self) -> bool {
        !matches!(self, Self::Onnx | Self::Xlsx)
    }

    /// `name` is the function's, in C or MATLAB.
    pub fn export(
        self,
        model: &Model,
        name: Option<&str>,
        interval: Option<IntervalRecipe>,
    ) -> Result<Vec<u8>, ExportError> {
        let name = name::checked(self, name)?;
        if let Network::Series(series) = &model.network {
            return self.export_series(series, model, name).map(seal::sealed);
        }
        let program = Program::of(model, interval).map_err(|what| ExportError::Inexpressible {
            format: self.name(),
            what,
            way_out: "`nntop predict` runs it",
        })?;
        let content = match self {
            Self::Json => json::write(&program, model, interval).into(),
            Self::C => Language::C.write(&program, name).into(),
            Self::Python => Language::Python.write(&program, name).into(),
            Self::Matlab => Language::Matlab.write(&program, name).into(),
            Self::Onnx => onnx::write(&program),
            Self::Xlsx => workbook::write(&program)?,
        };
        Ok(seal::sealed(content))
    }

    /// Only JSON holds a forecaster, and only code can keep a simulator's state.
    fn export_series(
        self,
        series: &SeriesModel,
        model: &Model,
        name: &str,
    ) -> Result<Vec<u8>, ExportError> {
        let program = Program::of_series(series, &model.columns);
        let refuse = |what: &str, way_out| ExportError::Inexpressible {
            format: self.name(),
            what: what.into(),
            way_out,
        };
        let language = match self {
            Self::Json => return Ok(json::write(&program, model, None).into()),
            Self::C => Some(Language::C),
            Self::Python => Some(Language::Python),
            Self::Matlab => Some(Language::Matlab),
            Self::Onnx | Self::Xlsx => None,
        };
        match (series, language) {
            (SeriesModel::Simulator(simulator), Some(language)) => {
                Ok(language.write_step(&program, simulator, &model.columns, name).into())
            }
            (SeriesModel::Simulator(_), None) => Err(refuse(
                "a simulator, which keeps a state from row to row",
                "export it to c, python or matlab",
            )),
            (SeriesModel::Forecasters(_), _) => Err(refuse(
                "a forecaster's blend of autoregression, a damped trend and Theta",
                "`nntop forecast` runs it, and a model trained with --lags alone can be exported",
            )),
        }
    }
}

/// Reads a format's name or its files' ending.
impl FromStr for Format {
    type Err = ExportError;

    fn from_str(text: &str) -> Result<Self, ExportError> {
        let given = text.to_lowercase();
        let found = Self::ALL.iter().find(|(_, name, ending)| [*name, *ending].contains(&&*given));
        found.map(|&(format, ..)| format).ok_or_else(|| ExportError::Format {
            given: clip(text, 40),
            way_out: suggest(text, Self::ALL.map(|(_, name, _)| name)),
        })
    }
}
