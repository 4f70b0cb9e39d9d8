//! `nntop export`.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use super::failure::{Failure, Outcome};
use super::flags::DecisionFlags;
use super::output;
use super::predict::load_model;
use crate::export::{ExportError, Format, is_intact};
use crate::model::Level;
use crate::stored;

#[derive(clap::Args)]
pub struct Args {
    /// A model file, or a run's folder or name
    model: PathBuf,
    /// json, c, python, matlab, onnx or xlsx [default: by the ending of --out]
    #[arg(long, value_name = "FORMAT", required_unless_present = "out")]
    to: Option<Format>,
    /// The file to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The function's name in c or matlab [default: predict, or in matlab the file's name]
    #[arg(long)]
    name: Option<String>,
    /// Append each target's prediction interval at this level, such as 0.9, and `unfamiliar`
    #[arg(long, value_name = "LEVEL")]
    interval: Option<Level>,
    #[command(flatten)]
    decision: DecisionFlags,
    /// Replace a file that is not an earlier export, or has been changed since
    #[arg(long)]
    force: bool,
}

pub fn run(Args { model, to, out, name, interval, decision, force }: Args) -> Outcome {
    let out = out.filter(|out| out != Path::new("-"));
    let part = |part: fn(&Path) -> Option<&std::ffi::OsStr>| part(out.as_ref()?)?.to_str();
    let format = to.or_else(|| part(Path::extension)?.parse().ok()).ok_or_else(|| {
        Failure::usage("name a format with --to: json, c, python, matlab, onnx or xlsx")
    })?;
    if out.is_none() && !format.is_text() && io::stdout().is_terminal() {
        let ending = format.ending();
        return Err(Failure::usage(format!("{ending} is not text; add --out model.{ending}")));
    }
    let mut model = load_model(&model)?;
    model.columns.decide_by(decision.positive.as_deref(), decision.threshold)?;
    let interval =
        interval.map(|level| model.interval_recipe(level)).transpose().map_err(Failure::usage)?;
    let file_name = part(Path::file_stem).filter(|_| format == Format::Matlab && name.is_none());
    let content = format.export(&model, name.as_deref().or(file_name), interval).map_err(
        |error| match error {
            ExportError::Name { .. } if file_name.is_some() => Failure::usage(format!(
                "{error}. MATLAB calls it by its file's name, so change --out"
            )),
            _ => Failure::usage(error),
        },
    )?;
    let Some(out) = &out else {
        let mut stdout = io::stdout();
        return Ok(stdout.write_all(&content).and_then(|()| stdout.flush())?);
    };
    let is_untouched = |path: &Path| std::fs::read(path).is_ok_and(|found| is_intact(&found));
    stored::write(&vacant(out, force, is_untouched)?, &content)?;
    output::remark(format!("Wrote {} ({}).", out.display(), file_size(content.len())));
    Ok(())
}

fn file_size(bytes: usize) -> String {
    match bytes {
        0..1_000_000 => format!("{} kB", bytes.div_ceil(1000)),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

/// Where to write `path`, links followed, unless that would destroy something of the user's.
pub fn vacant(path: &Path, force: bool, is_ours: impl FnOnce(&Path) -> bool) -> Outcome<PathBuf> {
    let Ok(found) = path.metadata() else { return Ok(path.into()) };
    let shown = path.display();
    if !found.is_file() {
        return Err(Failure::usage(format!("{shown} is not a file; give --out another name")));
    }
    if !(force || found.len() == 0 || is_ours(path)) {
        return Err(Failure::usage(format!(
            "{shown} exists, and this command did not write it as it now is; give --out another name, \
             or replace it with --force"
        )));
    }
    Ok(path.canonicalize()?)
}
