//! `nntop replay`.

use std::path::PathBuf;

use super::control::RunArg;
use super::failure::{CommandResult, Failure};
use super::{headless, lookup, output};
use crate::data::Source;
use crate::run::protocol::Row;
use crate::run::store::{Folder, HistoryReader, Run};
use crate::run::train::Mode;
use crate::stored::FileError;
use crate::text::counted;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    run: RunArg,
    /// The new run's folder [default: runs/NAME-replay-N]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the summary as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(Args { run, out, json }: Args) -> CommandResult {
    let original = lookup::find(&run.run)?;
    let (rows, session) = output::with_progress("Loading", |token| -> CommandResult<_> {
        let saved = Run::peek(&original, token)?;
        Ok((saved.progress().row.step as usize + 1, saved.replayed(token)?))
    })?;
    let history = original.file(Folder::HISTORY);
    let found = HistoryReader::open(&history)?.count();
    if found < rows {
        let problem = format!("it has only {found} of the run's {rows} rows to check a replay by");
        return Err(FileError::invalid(&history, problem).into());
    }
    // Data that lives in the first run's folder is copied, so that the replay stands alone.
    let held = match &session.plan().data.spec.source {
        Source::File(path) if path.starts_with(original.path()) => {
            Some(std::fs::read(path).map_err(FileError::reading(path))?)
        }
        _ => None,
    };
    let replay = Run::create(
        session,
        &format!("{}-replay", original.stem()),
        out.as_deref(),
        held.as_deref(),
    )?;
    let copy = replay.folder().clone();
    let trained = headless::train(replay.into_trainer(Mode::default()), json);
    compare(&original, &copy, rows, trained)
}

/// The original was saved with `saved_rows` in its history, and the replay ended as `trained` says.
fn compare(
    original: &Folder,
    copy: &Folder,
    saved_rows: usize,
    trained: CommandResult,
) -> CommandResult {
    // As text, so that NaN equals NaN.
    let rows = |run: &Folder| -> CommandResult<_> {
        let history = HistoryReader::open(&run.file(Folder::HISTORY))?;
        Ok(history.map(|row| format!("{:?}", Row { seconds: 0.0, ..row })))
    };
    let mut same = 0;
    for (first, second) in rows(original)?.zip(rows(copy)?) {
        if first != second {
            return Err(Failure::fault(format!(
                "the replay parts from {original} at step {same}: the same bits need the same \
                 release of nntop, the same kind of processor and an unedited scenario.ron"
            )));
        }
        same += 1;
    }
    if same < saved_rows {
        let problem =
            format!("the replay ended after {same} of the {saved_rows} rows of {original}");
        return trained.and(Err(Failure::fault(problem)));
    }
    output::remark(format!(
        "The replay matches {original} bit for bit, over {}.",
        counted(same, "row")
    ));
    trained
}
