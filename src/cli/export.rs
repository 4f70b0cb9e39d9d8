//! `nntop export`.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use super::failure::{CommandResult, Failure};
use super::operands::{DecisionFlags, level, load_model};
use super::output;
use crate::api::ExportOptions;

#[derive(clap::Args)]
pub struct Args {
    /// A model file, or a run's folder or name
    model: PathBuf,
    /// json, c, python, matlab, onnx or xlsx [default: by the ending of --out]
    #[arg(long, value_name = "FORMAT", required_unless_present = "out")]
    to: Option<String>,
    /// The file to write [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The function's name in c or matlab [default: predict, or in matlab the file's name]
    #[arg(long)]
    name: Option<String>,
    /// Append each target's prediction interval at this level, such as 0.9, and `unfamiliar`
    #[arg(long, value_name = "LEVEL", value_parser = level)]
    interval: Option<f64>,
    #[command(flatten)]
    decision: DecisionFlags,
    /// Replace a file that is not an earlier export, or has been changed since
    #[arg(long)]
    force: bool,
}

pub fn run(Args { model, to, out, name, interval, decision, force }: Args) -> CommandResult {
    let out = out.filter(|out| out != Path::new("-"));
    let options = ExportOptions { to, name, interval, force };
    let format = options.format(out.as_deref())?;
    let mut model = load_model(&model)?;
    decision.apply(&mut model)?;
    if let Some(out) = &out {
        let size = model.export_to(out, &options)?;
        output::remark(format!("Wrote {} ({}).", out.display(), file_size(size)));
        return Ok(());
    }
    let mut stdout = io::stdout();
    if !format.is_text() && stdout.is_terminal() {
        let ending = format.ending();
        return Err(Failure::usage(format!("{ending} is not text; add --out model.{ending}")));
    }
    stdout.write_all(&model.export(&options)?)?;
    Ok(stdout.flush()?)
}

fn file_size(bytes: usize) -> String {
    match bytes {
        0..1_000_000 => format!("{} kB", bytes.div_ceil(1000)),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}
