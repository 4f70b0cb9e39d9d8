//! The process behind a race: starting it, stopping it, and following its results.

use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, bounded};
use rustix::process::{Pid, Signal};

use super::background;
use super::failure::Outcome;
use crate::cancel::CancelToken;
use crate::protocol::Leaderboard;
use crate::study::StudyFolder;

const POLL: Duration = Duration::from_millis(50);
/// How long a worker that was asked to stop is waited for.
const PATIENCE: Duration = Duration::from_secs(5);
const REFRESH: Duration = Duration::from_millis(120);
const IDLE_REFRESH: Duration = Duration::from_millis(500);

/// Starts a worker, unless there is nothing to do or others are doing it.
pub fn start(home: &StudyFolder) -> Outcome {
    let board = home.reader().leaderboard()?;
    if board.is_complete() || board.workers > 0 {
        return Ok(());
    }
    let aloud = format!("nntop {} {} --headless", home.command(), home.folder);
    background::spawn(
        background::command("serve-study", &home.folder)?,
        &aloud,
        &CancelToken::default(),
    )
}

/// False if no worker is this user's to stop.
pub fn stop(home: &StudyFolder) -> bool {
    let pid = home.local_worker().and_then(|pid| Pid::from_raw(pid.try_into().ok()?));
    let asked = pid.is_some_and(|pid| rustix::process::kill_process(pid, Signal::TERM).is_ok());
    let deadline = Instant::now() + PATIENCE;
    while asked && home.local_worker().is_some() && Instant::now() < deadline {
        thread::sleep(POLL);
    }
    asked
}

/// Each board that differs from the one before. They end with the study, or if its files cannot be read.
pub fn follow(home: StudyFolder, mut shown: Leaderboard) -> Receiver<Leaderboard> {
    let (sender, boards) = bounded(0);
    thread::spawn(move || {
        let mut reader = home.reader();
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
