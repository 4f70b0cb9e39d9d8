//! Doing a study and showing it: as a race with a worker behind it, or in this process with lines.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal};

use crate::cancel::CancelToken;
use crate::cli::catalog::RunOpener;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::headless::Interruption;
use crate::cli::{background, dashboard, output};
use crate::protocol::{Leaderboard, Tone};
use crate::run;
use crate::study::{self, ResultReader, Shard, StudyFolder, Worker};
use crate::text::{significant, thousands};
use crate::tui::{self, ExitCause, Look, Race, RaceRequest, Terminal};
use crate::view;

const POLL: Duration = Duration::from_millis(50);
/// How long a worker that was asked to stop is waited for.
const PATIENCE: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct ServeArgs {
    study: PathBuf,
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

/// Starts a worker, unless there is nothing to do or others are doing it.
pub fn start(home: &StudyFolder) -> Outcome {
    let board = home.reader().leaderboard()?;
    if board.is_complete() || board.workers > 0 {
        return Ok(());
    }
    let aloud = format!("nntop compare {} --headless", home.folder);
    background::spawn(
        background::command("serve-study", &home.folder)?,
        &aloud,
        &CancelToken::default(),
    )
}

/// False if no worker is this user's to stop.
fn stop(home: &StudyFolder) -> bool {
    let pid = home.local_worker().and_then(|pid| Pid::from_raw(pid.try_into().ok()?));
    let asked = pid.is_some_and(|pid| rustix::process::kill_process(pid, Signal::TERM).is_ok());
    let deadline = Instant::now() + PATIENCE;
    while asked && home.local_worker().is_some() && Instant::now() < deadline {
        std::thread::sleep(POLL);
    }
    asked
}

/// A race that `trains` starts the work if need be, and stops it on quitting.
pub fn race(home: &StudyFolder, trains: bool, look: Look) -> Outcome {
    if trains {
        start(home)?;
    }
    let mut reader = home.reader();
    let mut race = Race::new(reader.leaderboard()?);
    let mut terminal = dashboard::open_terminal(look)?;
    let mut runs = Vec::new();
    let request = loop {
        let granted =
            match race.show(&mut terminal, || reader.leaderboard().map_err(Failure::from))? {
                RaceRequest::Open(entry) => open(&mut reader, entry, &mut terminal, &mut runs),
                RaceRequest::Toggle if race.board.workers == 0 => start(home).map(|()| None),
                RaceRequest::Toggle if stop(home) => Ok(None),
                RaceRequest::Toggle => {
                    Err(Failure::usage("Shards and other hosts are stopped where they run."))
                }
                leaving => Ok(Some(leaving)),
            };
        match granted {
            Ok(Some(leaving)) => break leaving,
            Ok(None) => {}
            Err(failure) => race.notice = Some(Tone::Warning.says(failure.message)),
        }
    };
    drop(terminal);
    if trains && request != RaceRequest::Detach {
        stop(home);
    }
    report(home, false)?;
    runs.iter().try_for_each(output::say)?;
    if let RaceRequest::Signalled(signal) = request {
        Err(Failure::signalled(signal))
    } else {
        Ok(())
    }
}

/// Shows a new run of an entry in the dashboard, and then comes back unless a signal came.
fn open(
    reader: &mut ResultReader,
    entry: usize,
    terminal: &mut Terminal,
    runs: &mut Vec<String>,
) -> Outcome<Option<RaceRequest>> {
    let (token, opener) = (&CancelToken::default(), Arc::new(RunOpener::new(None)));
    let folder = reader.run_of(entry, token)?.folder().clone();
    runs.push(format!("Entry {entry} is saved as the run {folder}"));
    background::start(
        &folder,
        background::ServeOptions { paused: false, pace: None, for_dashboard: true },
        token,
    )?;
    let exit = tui::dashboard(terminal, Some(opener.join(folder, token)?), opener)?;
    Ok(if let ExitCause::Signalled(signal) = exit.cause {
        Some(RaceRequest::Signalled(signal))
    } else {
        None
    })
}

/// Does a shard, or else waits for any other workers and does whatever they leave.
pub fn work(home: &StudyFolder, shard: Option<Shard>, json: bool) -> Outcome {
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

pub fn report(home: &StudyFolder, json: bool) -> Outcome {
    let (board, folder) = (home.reader().leaderboard()?, &home.folder);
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
            (_, 0) => format!("{done} of {planned} done so far; `nntop compare {folder}` goes on."),
            _ => format!(
                "{done} of {planned} done, and work goes on; `nntop compare {folder}` shows it."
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
