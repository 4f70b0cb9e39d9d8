//! The keys that stand for a command. Each runs that very command, so the two cannot differ.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::tries;
use crate::cli::failure::{CommandResult, Failure};
use crate::cli::program;
use crate::model::export::Format;
use crate::run::store::Folder;
use crate::stored::FileError;

/// Its standard output, and its notes.
fn output_of(command: &mut Command) -> CommandResult<(String, String)> {
    let output = command.stdin(Stdio::null()).output()?;
    let notes = String::from_utf8_lossy(&output.stderr).trim().to_owned();
    if !output.status.success() {
        return Err(Failure::usage(notes.trim_start_matches("error: ")));
    }
    Ok((String::from_utf8_lossy(&output.stdout).into_owned(), notes))
}

/// The first of `name(1)`, `name(2)` and so on that does not exist.
fn vacant(name: impl Fn(usize) -> PathBuf) -> PathBuf {
    (1..).map(name).find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

pub fn export(run: &Folder, format: &str) -> CommandResult<String> {
    let ending = format.parse::<Format>().map_err(Failure::usage)?.ending();
    // MATLAB and Python call it by its file's name.
    let name = run.name().replace(|own: char| !own.is_ascii_alphanumeric(), "_");
    let file = format!("model_{name}.{ending}");
    output_of(program::subcommand("export", run)?.args(["--to", format, "--out", &file]))?;
    Ok(format!("Wrote {file}."))
}

pub fn report(run: &Folder) -> CommandResult<String> {
    let (page, _) = output_of(&mut program::subcommand("report", run)?)?;
    Ok(format!("Wrote {}, with its figures beside it.", page.trim()))
}

pub fn predict(run: &Folder, file: &Path) -> CommandResult<String> {
    let (rows, notes) =
        output_of(program::subcommand("predict", run)?.args(["--keep", "--"]).arg(file))?;
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    let out = vacant(|number| format!("{stem}-predicted-{number}.csv").into());
    let written = File::create_new(&out).and_then(|mut out| out.write_all(rows.as_bytes()));
    written.map_err(FileError::writing(&out))?;
    Ok(format!("Wrote {}. {notes}", out.display()))
}

/// Replays a try into a folder beside the first run's.
pub fn keep(run: &Folder) -> CommandResult<String> {
    let first = tries::first(run);
    let out = vacant(|number| first.path().with_file_name(format!("{}-{number}", first.stem())));
    output_of(program::subcommand("replay", run)?.arg("--out").arg(&out))?;
    Ok(format!("Kept as the run {}.", crate::run::store::find(&out)?))
}

/// Begins a study in the background, and gives its folder.
pub fn compare(run: &Folder, vary: &str) -> CommandResult<PathBuf> {
    begin_study("compare", run, &["--vary", vary])
}

pub fn auto(run: &Folder) -> CommandResult<PathBuf> {
    begin_study("auto", run, &[])
}

fn begin_study(name: &str, run: &Folder, flags: &[&str]) -> CommandResult<PathBuf> {
    let (folder, _) = output_of(program::subcommand(name, run)?.args(flags).arg("--detach"))?;
    Ok(folder.trim_end_matches('\n').into())
}
