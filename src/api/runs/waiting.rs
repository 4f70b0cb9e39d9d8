//! Waiting for a run or a study that another process is at work on.

use std::thread;
use std::time::Duration;

use signal_hook::low_level::signal_name;

use super::listing::Listed;
use super::studies::StudyHandle;
use crate::api::error::Error;
use crate::api::lookup::Lookup;
use crate::run::protocol::Stop;
use crate::run::store::{Folder, RunState};

/// Files are watched and not the socket, so that a run on another host can be waited for too.
const PERIOD: Duration = Duration::from_millis(200);

/// What was waited for, once nothing is at work on it.
pub enum Awaited {
    /// A run that has ended, with a sentence that says how.
    Ended(String),
    Diverged,
    /// A run that this signal cut short.
    Signalled {
        signal: i32,
        sentence: String,
    },
    /// A study, all of whose trials have ended.
    Study(Box<StudyHandle>),
}

/// Returns when the work ends. A pause is waited out, unless its trainer leaves.
pub fn wait(lookup: &Lookup) -> Result<Awaited, Error> {
    let study = lookup.study()?;
    let folder = study.as_ref().map_or_else(|| lookup.run(), |study| Ok(study.folder.clone()))?;
    while Listed::read(folder.clone()).is_some_and(|listed| listed.is_live()) {
        thread::sleep(PERIOD);
    }
    match study {
        Some(study) if study.reader().leaderboard()?.is_complete() => {
            Ok(Awaited::Study(Box::new(StudyHandle(study))))
        }
        Some(study) => Err(Error::system(format!(
            "{folder} is unfinished, and nothing is at work on it; `nntop {} {folder}` goes on",
            study.command()
        ))),
        None => end_of(&folder),
    }
}

fn end_of(run: &Folder) -> Result<Awaited, Error> {
    if !run.is_run() {
        return Err(Error::system(format!("{run} has been removed")));
    }
    let state = run.state();
    match state {
        RunState::Finished(Stop::Diverged) => return Ok(Awaited::Diverged),
        RunState::Finished(stop) => {
            return Ok(Awaited::Ended(format!("{run} has ended: {}.", stop.phrase())));
        }
        _ => {}
    }
    let cause = state.cause(run);
    let why = cause.as_ref().map(|cause| format!(" ({cause})")).unwrap_or_default();
    let sentence = format!("{run} is {}{why}; `nntop resume {run}` goes on", state.word());
    match (1..32).find(|&signal| cause.is_some() && signal_name(signal) == cause.as_deref()) {
        Some(signal) => Ok(Awaited::Signalled { signal, sentence }),
        None => Err(Error::system(sentence)),
    }
}
