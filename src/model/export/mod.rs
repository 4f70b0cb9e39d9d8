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
mod derivatives;
mod interpreter;
mod json;
mod lower;
mod name;
mod onnx;
mod precision;
mod program;
mod rounding;
mod spelling;
#[cfg(test)]
mod tests;
mod workbook;

use std::str::FromStr;

pub use self::checksum::is_intact;
use self::code::{Language, StepFunction, header_of};
pub use self::derivatives::Derivatives;
use self::program::Program;
pub use self::spelling::Spelling;
use super::{IntervalSource, Model};
use crate::data::Note;
use crate::learn::{Network, SeriesModel};
use crate::text::{clip, suggest};

/// The first words of every export.
const SIGNATURE: &str = "Exported by nntop";

fn title(program: &Program) -> String {
    format!("{SIGNATURE} {}: {}.", env!("CARGO_PKG_VERSION"), program.network)
}

/// What a model can be exported as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json,
    C,
    /// The declarations that the C file begins with.
    Header,
    Python,
    Matlab,
    Onnx,
    Xlsx,
}

/// What an export is to have beside a model's answers.
#[derive(Clone, Copy, Default)]
pub struct Extras<'a> {
    /// The function's, in C or MATLAB.
    pub name: Option<&'a str>,
    pub interval: Option<IntervalSource<'a>>,
    pub derivatives: bool,
    pub float32: bool,
}

/// A model in a form that runs without nntop.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Export {
    /// Of the file.
    pub content: Vec<u8>,
    /// Of a C file, its header.
    pub header: Option<Vec<u8>>,
    /// What to know before it is used or passed on, such as the error of single precision.
    pub notes: Vec<Note>,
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
    const ALL: [(Self, &str, &str); 7] = [
        (Self::Json, "json", "json"),
        (Self::C, "c", "c"),
        (Self::Header, "h", "h"),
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

    /// Writes a model in this format.
    pub fn export(self, model: &Model, extras: Extras) -> Result<Export, ExportError> {
        let is_c = matches!(self, Self::C | Self::Header);
        if extras.float32 && !(is_c || self == Self::Onnx) {
            return Err(self.cannot_express("single precision", "--float32 is for c and onnx"));
        }
        if extras.derivatives && self.language().is_none() {
            return Err(self.cannot_express("slopes", "--derivatives is for c, python and matlab"));
        }
        let name = name::checked(if is_c { Self::C } else { self }, extras.name)?;
        let (content, rounding) = match &model.network {
            Network::Series(series) => self.export_series(series, model, name, extras)?,
            _ => self.export_program(model, name, extras)?,
        };
        let header = is_c.then(|| header_of(&String::from_utf8_lossy(&content)).into());
        let (content, header) = match (self, header) {
            (Self::Header, Some(header)) => (header, None),
            (_, header) => (content, header),
        };
        Ok(Export {
            content: checksum::filled_in(content),
            header: header.map(checksum::filled_in),
            notes: rounding.into_iter().chain(note_of_rows(&model.network)).collect(),
        })
    }

    fn language(self) -> Option<Language> {
        match self {
            Self::C | Self::Header => Some(Language::C),
            Self::Python => Some(Language::Python),
            Self::Matlab => Some(Language::Matlab),
            Self::Json | Self::Onnx | Self::Xlsx => None,
        }
    }

    /// The content, and what single precision costs.
    fn export_program(
        self,
        model: &Model,
        name: &str,
        extras: Extras,
    ) -> Result<(Vec<u8>, Option<Note>), ExportError> {
        let mut program = Program::of(model, extras.interval, extras.derivatives)
            .map_err(|what| self.cannot_express(what, "`nntop predict` gives its answers"))?;
        let rounding = extras.float32.then(|| program.turn_to_single(Program::run_all));
        let rounding = rounding.transpose().map_err(|what| self.cannot_round(what))?;
        let content = match (self, self.language()) {
            (_, Some(language)) => language.write(&program, name).into(),
            (Self::Onnx, _) => onnx::write(&program),
            (Self::Xlsx, _) => workbook::write(&program)?,
            _ => json::write(&program, model, extras.interval).into(),
        };
        Ok((content, rounding))
    }

    /// Only JSON holds a forecaster, and only code can keep a simulator's state.
    fn export_series(
        self,
        series: &SeriesModel,
        model: &Model,
        name: &str,
        extras: Extras,
    ) -> Result<(Vec<u8>, Option<Note>), ExportError> {
        if extras.derivatives {
            return Err(self.cannot_express(
                "the slopes of a simulator or a forecaster",
                "a model trained with --lags alone has them",
            ));
        }
        let mut program = Program::of_series(series, &model.codec);
        if self == Self::Json {
            return Ok((json::write(&program, model, None).into(), None));
        }
        let SeriesModel::Simulator(simulator) = series else {
            return Err(self.cannot_express(
                "a forecaster's blend of autoregression, a damped trend and Theta",
                "`nntop forecast` runs it, and a model trained with --lags alone can be exported",
            ));
        };
        let Some(language) = self.language() else {
            return Err(self.cannot_express(
                "a simulator, which keeps a state from row to row",
                "export it to c, python or matlab",
            ));
        };
        let function = StepFunction::of(simulator, &model.codec);
        let run = |program: &Program, levels: &[Vec<f64>]| function.free_run(program, levels);
        let rounding = extras.float32.then(|| program.turn_to_single(run));
        let rounding = rounding.transpose().map_err(|what| self.cannot_round(what))?;
        let caution =
            " That is from a trial run; in a model that rings, rounding can build up further.";
        let rounding = rounding.map(|note| Note { text: note.text + caution, ..note });
        Ok((language.write_simulator(&program, &function, name).into(), rounding))
    }

    fn cannot_round(self, what: String) -> ExportError {
        self.cannot_express(what, "leave out --float32")
    }

    fn cannot_express(self, what: impl Into<String>, way_out: &'static str) -> ExportError {
        ExportError::Inexpressible { format: self.name(), what: what.into(), way_out }
    }
}

/// A warning, if training rows can be read from an export of this network.
fn note_of_rows(network: &Network) -> Option<Note> {
    let way_out = match network {
        Network::Blend(_) => "A blend from this release's `nntop auto` holds none.",
        _ => "A net of another kind holds none.",
    };
    let text = format!(
        "This export holds rows of the training data, as the centres of its radial units. {way_out}"
    );
    network.holds_rows().then(|| Note::warning(text))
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
