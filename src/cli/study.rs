//! Doing a study and showing it: as a race with a worker behind it, or in this process with lines.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::catalog::RunOpener;
use super::failure::{Failure, Outcome};
use super::headless::Interruption;
use super::{background, dashboard, output, worker};
use crate::protocol::Leaderboard;
use crate::run::{self, Folder};
use crate::stored;
use crate::study::{self, Shard, StudyFolder, Worker};
use crate::text::{significant, thousands};
use crate::tui::{ExitCause, Look};
use crate::view;

const POLL: Duration = Duration::from_millis(50);

#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub struct RunningFlags {
    /// The study's folder [default: runs/NAME-study-N, or runs/NAME-auto-N]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Print a progress line and a table, with no race
    #[arg(long)]
    pub headless: bool,
    /// Print the summary as JSON, with no race
    #[arg(long)]
    pub json: bool,
    /// Train in the background, and print the study's folder
    #[arg(long, group = "mode")]
    pub detach: bool,
    /// Do share K of N of the trials, beside others in the same folder
    #[arg(long, value_name = "K/N", group = "mode")]
    shard: Option<Shard>,
    /// Only show the study as it stands, and train nothing
    #[arg(long, group = "mode")]
    show: bool,
}

impl RunningFlags {
    pub fn new(out: Option<PathBuf>, headless: bool, json: bool, detach: bool) -> Self {
        Self { out, headless, json, detach, shard: None, show: false }
    }

    /// Whether only a share of the work is to be done, or none.
    pub fn is_partial(&self) -> bool {
        self.shard.is_some() || self.show
    }

    /// Refuses what makes no sense for a study that has no folder yet.
    pub fn check_new(&self) -> Outcome {
        if self.shard.is_some() && self.out.is_none() {
            return Err(Failure::usage("shards share one folder: name it with --out"));
        }
        Ok(())
    }

    /// Does the study or shows it, in the way that the flags and the terminal call for.
    pub fn launch(&self, home: &StudyFolder, look: Look) -> Outcome {
        if self.detach {
            worker::start(home)?;
            if self.json {
                return output::say_json(&serde_json::json!({ "study": home.folder.to_string() }));
            }
            return output::say(&home.folder);
        }
        if !(self.headless || self.json || self.shard.is_some()) && dashboard::is_possible() {
            race(home, !self.show, look)
        } else if self.show {
            report(home, self.json)
        } else {
            work(home, self.shard, self.json)
        }
    }
}

#[derive(clap::Args)]
pub struct ServeArgs {
    study: PathBuf,
}

/// The search of this name, if it has yet to become a run.
pub fn searching(name: Option<&Path>) -> Option<StudyFolder> {
    StudyFolder::open(&run::locate(name?)).ok()?.filter(StudyFolder::is_searching)
}

/// Shows a study, and leaves its workers as they are.
pub fn watch(home: &StudyFolder, look: Look) -> Outcome {
    if dashboard::is_possible() { race(home, false, look) } else { report(home, false) }
}

/// The worker behind a race, which outlives the terminal.
pub fn serve(ServeArgs { study }: ServeArgs) -> Outcome {
    let open = || -> Outcome<_> {
        run::begin_session()?;
        let home =
            StudyFolder::open(&study)?.ok_or_else(|| Failure::usage("there is no study there"))?;
        Ok((home, Interruption::listen()?))
    };
    let (home, interruption) = open().or_else(|failure| background::announce(Err(failure)))?;
    let token = &interruption.token;
    let worker =
        background::announce(Worker::join(&home, Shard::WHOLE, token).map_err(Failure::from))?;
    let worked = worker.work(token);
    interruption.check().and(worked.map_err(Failure::from))
}

/// A race that `trains` starts the work if need be, and stops it on quitting.
fn race(home: &StudyFolder, trains: bool, look: Look) -> Outcome {
    let opener = RunOpener::default();
    if trains {
        worker::start(home)?;
        opener.adopt(&home.folder, None);
    }
    let study = opener.watch(home.clone())?;
    let exit = dashboard::watch(Some(study), opener, look)?;
    report(home, false)?;
    match exit.cause {
        ExitCause::Signalled(signal) => Err(Failure::signalled(signal)),
        _ => Ok(()),
    }
}

/// Does a shard, or else waits for any other workers and does whatever they leave.
fn work(home: &StudyFolder, shard: Option<Shard>, json: bool) -> Outcome {
    let interruption = Interruption::listen()?;
    let token = &interruption.token;
    let work = || -> Outcome {
        let mut reader = home.reader();
        while shard.is_none() && reader.leaderboard()?.workers > 0 && token.check().is_ok() {
            std::thread::sleep(POLL * 4);
        }
        if reader.leaderboard()?.is_complete() {
            return Ok(reader.publish()?);
        }
        Ok(Worker::join(home, shard.unwrap_or(Shard::WHOLE), token)?.work(token)?)
    };
    let mut reader = home.reader();
    let worked = output::with_status(
        || reader.leaderboard().map_or(String::new(), |board| progress(&board)),
        work,
    );
    let interrupted = interruption.check();
    if interrupted.is_ok() {
        worked?;
    }
    interrupted.and(report(home, json))
}

fn progress(board: &Leaderboard) -> String {
    let leader = board.entries.first().and_then(|best| {
        let error = significant(best.error(board.basis)?.median, 3);
        Some(format!(
            "  leading: {}, {} {} {error}",
            best.name(),
            board.basis.word(),
            board.measure
        ))
    });
    format!(
        "{}/{} done{}",
        thousands(board.done as u64),
        thousands(board.planned as u64),
        leader.unwrap_or_default()
    )
}

fn report(home: &StudyFolder, json: bool) -> Outcome {
    let (board, folder) = (home.reader().leaderboard()?, &home.folder);
    if home.has_blend() {
        return report_blend(home, &board, json);
    }
    let command = home.command();
    if json {
        output::say_json(&study::summary(folder, &board))?;
    } else {
        say_standings(&board)?;
        output::say_lines(&board.verdict)?;
        let (done, planned) = (thousands(board.done as u64), thousands(board.planned as u64));
        output::say(match (board.entries.iter().find(|entry| entry.recommended), board.workers) {
            (Some(entry), _) if board.is_complete() => format!(
                "Saved in {folder}; `nntop compare {folder} --keep {}` makes a run of that entry.",
                entry.number
            ),
            _ if board.is_complete() => format!("Saved in {folder}"),
            (_, 0) => {
                format!("{done} of {planned} done so far; `nntop {command} {folder}` goes on.")
            }
            _ => format!(
                "{done} of {planned} done, and work goes on; `nntop {command} {folder}` shows it."
            ),
        })?;
    }
    match board.is_complete() && board.entries.iter().all(|entry| entry.diverged == entry.trials) {
        true => {
            Err(Failure::fault("every trial diverged; try a lower --lr, or another --algorithm"))
        }
        false => Ok(()),
    }
}

/// The recipes, and then the run that they ended in.
fn report_blend(home: &StudyFolder, board: &Leaderboard, json: bool) -> Outcome {
    let folder = &home.folder;
    if json {
        return output::say(stored::read_text(&folder.file(Folder::SUMMARY))?.trim_end());
    }
    say_standings(board)?;
    let ending = home.blend_ending()?;
    output::say_lines(&ending)?;
    output::say(format!("Saved in {folder}"))
}

fn say_standings(board: &Leaderboard) -> Outcome {
    let columns = view::standings(board);
    let heads = columns.iter().map(|column| match column.head == board.measure {
        true => format!("{} {}", board.basis.word(), column.head).to_uppercase(),
        false => column.head.to_uppercase(),
    });
    let row = |at: usize| columns.iter().map(|column| column.cells[at].clone()).collect::<Vec<_>>();
    output::say_table([heads.collect()].into_iter().chain((0..board.entries.len()).map(row)))?;
    output::say("\n")
}
