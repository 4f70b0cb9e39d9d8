//! `nntop completions` and `nntop man`, both made from the definition of the command line.

use std::io::Write;
use std::path::PathBuf;

use clap_complete::Shell;

use super::failure::CommandResult;
use super::output;
use crate::stored::FileError;

#[derive(clap::Args)]
pub struct CompletionArgs {
    /// The shell that is to read the script
    shell: Shell,
}

#[derive(clap::Args)]
pub struct ManArgs {
    /// Write a page for each command into this folder [default: the main page, to standard output]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn completions(
    CompletionArgs { shell }: CompletionArgs,
    mut line: clap::Command,
) -> CommandResult {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut line, "nntop", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}

pub fn man(ManArgs { out }: ManArgs, line: clap::Command) -> CommandResult {
    let Some(folder) = out else {
        return Ok(clap_mangen::Man::new(line).render(&mut std::io::stdout())?);
    };
    let written = std::fs::create_dir_all(&folder);
    let written = written.and_then(|()| clap_mangen::generate_to(line, &folder));
    written.map_err(FileError::writing(&folder))?;
    output::remark(format!("Wrote the manual pages into {}.", folder.display()));
    Ok(())
}
