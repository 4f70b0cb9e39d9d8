//! The process behind a race: starting it, stopping it, and following its results.

use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, bounded};

use super::failure::CommandResult;
use super::{background, program};
use crate::cancel::CancelToken;
use crate::run::protocol::Leaderboard;
use crate::run::study::Study;

const POLL: Duration = Duration::from_millis(50);
/// How long a worker that was asked to stop is waited for.
const STOP_WAIT: Duration = Duration::from_secs(5);
const REFRESH: Duration = Duration::from_millis(120);
const IDLE_REFRESH: Duration = Duration::from_millis(500);

/// Starts a worker, unless there is nothing to do or others are doing it.
pub fn start(study: &Study) -> CommandResult {
    let board = study.reader().leaderboard()?;
    if board.is_complete() || board.workers > 0 {
        return Ok(());
    }
    let aloud = format!("nntop {} {} --headless", study.command(), study.folder);
    background::spawn(
        program::subcommand("serve-study", &study.folder)?,
        &aloud,
        &CancelToken::default(),
    )
}

/// False if no worker is this user's to stop.
pub fn stop(study: &Study) -> bool {
    let is_asked = study.has_local_worker() && study.ask_worker_to_stop().is_ok();
    let deadline = Instant::now() + STOP_WAIT;
    while is_asked && study.has_local_worker() && Instant::now() < deadline {
        thread::sleep(POLL);
    }
    is_asked
}

/// Each board that differs from the one before. They end with the study, or if its files cannot be
/// read.
pub fn follow(study: Study, mut shown: Leaderboard) -> Receiver<Leaderboard> {
    let (sender, boards) = bounded(0);
    thread::spawn(move || {
        let mut reader = study.reader();
        while !shown.is_complete() {
            thread::sleep(if shown.workers > 0 { REFRESH } else { IDLE_REFRESH });
            let Ok(board) = reader.leaderboard() else { return };
            if board != shown && sender.send(board.clone()).is_err() {
                return;
            }
            shown = board;
        }
    });
    boards
}
