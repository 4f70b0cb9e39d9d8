//! Doing a study and showing it: as a race with a worker behind it, or in this process with lines.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal};

use crate::cli::catalog::Desk;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::headless::Interruption;
use crate::cli::{background, dashboard, output};
use crate::protocol::{Leaderboard, Tone};
use crate::run;
use crate::study::{self, Scorer, Shard, StudyFolder, Worker};
use crate::text::{significant, thousands};
use crate::tui::{self, Look, Parting, Race, Terminal, Wish};
use crate::view;
use crate::watch::Watch;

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
    let watch = &interruption.watch;
    let worker =
        background::announce(Worker::join(&home, Shard::WHOLE, watch).map_err(Failure::from))?;
    let worked = worker.work(watch);
    interruption.check().and(worked.map_err(Failure::from))
}

/// Starts a worker, unless there is nothing to do or others are doing it.
pub fn start(home: &StudyFolder) -> Outcome {
    let board = home.scorer().leaderboard()?;
    if board.is_complete() || board.workers > 0 {
        return Ok(());
    }
    let aloud = format!("nntop compare {} --headless", home.folder);
    background::spawn(background::command("serve-study", &home.folder)?, &aloud, &Watch::default())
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
    let mut scorer = home.scorer();
    let mut race = Race::new(scorer.leaderboard()?);
    let mut terminal = dashboard::open_terminal(look)?;
    let mut runs = Vec::new();
    let wish = loop {
        let granted =
            match race.show(&mut terminal, || scorer.leaderboard().map_err(Failure::from))? {
                Wish::Open(entry) => open(&mut scorer, entry, &mut terminal, &mut runs),
                Wish::Toggle if race.board.workers == 0 => start(home).map(|()| None),
                Wish::Toggle if stop(home) => Ok(None),
                Wish::Toggle => {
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
    if trains && wish != Wish::Detach {
        stop(home);
    }
    report(home, false)?;
    runs.iter().try_for_each(output::say)?;
    if let Wish::Signalled(signal) = wish { Err(Failure::signalled(signal)) } else { Ok(()) }
}

/// Shows a new run of an entry in the dashboard, and then comes back unless a signal came.
fn open(
    scorer: &mut Scorer,
    entry: usize,
    terminal: &mut Terminal,
    runs: &mut Vec<String>,
) -> Outcome<Option<Wish>> {
    let (watch, desk) = (&Watch::default(), Arc::new(Desk::new(None)));
    let folder = scorer.run_of(entry, watch)?.folder().clone();
    runs.push(format!("Entry {entry} is saved as the run {folder}"));
    background::start(
        &folder,
        background::Orders { paused: false, pace: None, for_dashboard: true },
        watch,
    )?;
    let farewell = tui::dashboard(terminal, Some(desk.join(folder, watch)?), desk)?;
    Ok(if let Parting::Signalled(signal) = farewell.parting {
        Some(Wish::Signalled(signal))
    } else {
        None
    })
}

/// Does a shard, or else waits for any other workers and does whatever they leave.
pub fn work(home: &StudyFolder, shard: Option<Shard>, json: bool) -> Outcome {
    let interruption = Interruption::listen()?;
    let watch = &interruption.watch;
    let work = || -> Outcome {
        let mut scorer = home.scorer();
        while shard.is_none() && scorer.leaderboard()?.workers > 0 && watch.check().is_ok() {
            std::thread::sleep(POLL * 4);
        }
        if scorer.leaderboard()?.is_complete() {
            return Ok(scorer.publish()?);
        }
        Ok(Worker::join(home, shard.unwrap_or(Shard::WHOLE), watch)?.work(watch)?)
    };
    let mut scorer = home.scorer();
    let worked = output::with_status(
        || scorer.leaderboard().map_or(String::new(), |board| progress(&board)),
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
    let (board, folder) = (home.scorer().leaderboard()?, &home.folder);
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
