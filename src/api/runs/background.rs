//! A trainer or a study's worker as a process of its own, which outlives the terminal.
//!
//! The parent writes an [`Errand`] to the child's standard input. The child alone reads the data,
//! and tells on its standard output how that goes. A parent that stops listening has given up.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::launch::{self, Audience, Launch, Manner, Ready};
use super::new_study::NewStudy;
use super::steering::RunHandle;
use super::tries::{Made, NewTry};
use crate::api::error::{Error, ErrorKind};
use crate::api::monitor::Monitor;
use crate::cancel::{Activity, CancelToken, with_ticks};
use crate::data::Note;
use crate::run::store::{self, Folder, Server, wire};
use crate::run::study::{Shard, Study, Worker};

const PROGRESS_PERIOD: Duration = Duration::from_millis(100);
const PROGRESS_STEPS: usize = 1000;

/// The words that start nntop, where it is not a binary of its own.
static LAUNCHER: OnceLock<Vec<OsString>> = OnceLock::new();

/// What a child is to do.
#[derive(Serialize, Deserialize)]
pub(super) enum Errand {
    Train(Launch, Manner),
    Try(NewTry),
    Study(Folder),
    NewStudy(NewStudy),
}

/// What a child tells its parent.
#[derive(Serialize, Deserialize)]
enum News {
    Progress(Activity, f64),
    Failed(ErrorKind, String),
    Started(Started),
}

/// Work that has been set going.
#[derive(Serialize, Deserialize)]
pub struct Started {
    pub run: RunHandle,
    /// What the user should know of how it begins.
    pub remarks: Vec<String>,
    pub notes: Vec<Note>,
    /// False if the very same try has been made before, and so nothing trains.
    pub(super) is_at_work: bool,
}

pub fn set_launcher(words: Vec<OsString>) {
    LAUNCHER.set(words).ok();
}

impl Launch {
    /// Hands the run to a process of its own, and returns when that is listening.
    pub fn start(self, manner: Manner, token: &CancelToken) -> Result<Started, Error> {
        Errand::Train(self, manner).send(token)
    }
}

impl Errand {
    /// Returns when the child is ready. It has as many threads as this process.
    pub fn send(self, token: &CancelToken) -> Result<Started, Error> {
        let (program, arguments) = match LAUNCHER.get().and_then(|words| words.split_first()) {
            Some((program, arguments)) => (program.clone(), arguments),
            None => (store::own_executable()?.into(), &[][..]),
        };
        let mut command = Command::new(program);
        command.args(arguments).arg("serve");
        command.arg(format!("--threads={}", rayon::current_num_threads()));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn()?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        std::thread::spawn(move || child.wait());
        let (Some(mut errands), Some(mut news), Some(last_words)) = pipes else {
            return Err(Error::system("the trainer has no pipe"));
        };
        let errand = postcard::to_stdvec(&self).map_err(Error::system)?;
        // A child that has died says why below.
        errands.write_all(&errand).ok();
        drop(errands);

        while let Ok(news) = wire::receive(&mut news, wire::EVENT_BYTES) {
            match news {
                News::Progress(activity, share) => {
                    token.turn_to(activity);
                    token.begin(PROGRESS_STEPS);
                    token.advance((share * PROGRESS_STEPS as f64) as usize)?;
                }
                News::Failed(kind, message) => return Err(Error::new(kind, message)),
                News::Started(started) => return Ok(started),
            }
        }
        drop(news);
        let last_words = io::read_to_string(last_words).unwrap_or_default();
        Err(Error::system(match last_words.trim().trim_start_matches("error: ") {
            "" => "the trainer died as it started; the same command with --headless shows why",
            cause => cause,
        }))
    }
}

/// The whole life of a child.
pub fn serve() -> Result<(), Error> {
    match preparing(|_| receive_errand())? {
        Errand::Train(launch, manner) => train(preparing(|token| launch.prepare(manner, token))?),
        Errand::Try(new_try) => match preparing(|token| new_try.make(token))? {
            Made::Now(run) => {
                let manner = Manner { audience: Audience::Dashboard, ..Manner::default() };
                train(preparing(|_| Ready::new(*run, manner))?)
            }
            Made::Before(twin) => {
                announce(Started { is_at_work: false, ..Started::at(twin) });
                Ok(())
            }
        },
        Errand::Study(folder) => {
            work_on(&preparing(|_| launch::open_study(folder.path()))?, Vec::new())
        }
        Errand::NewStudy(new_study) => {
            let (study, notes) = preparing(|token| new_study.make(token))?;
            work_on(&study, notes)
        }
    }
}

fn receive_errand() -> Result<Errand, Error> {
    store::begin_session()?;
    let mut errand = Vec::new();
    io::stdin().read_to_end(&mut errand)?;
    postcard::from_bytes(&errand).map_err(Error::system)
}

fn train(ready: Ready) -> Result<(), Error> {
    let RunHandle(folder) = ready.run();
    let notes = ready.notes().to_vec();
    let Ready { mut trainer, remarks } = ready;
    trainer.recorder().catch_stderr().ok();
    let mut server = preparing(|_| {
        Monitor::on_signals()?.connect(trainer.remote());
        Ok(Server::listen(&folder, trainer.remote())?)
    })?;
    announce(Started { remarks, notes, ..Started::at(folder) });
    let exit = trainer.run();
    trainer.recorder().note_exit(&exit);
    server.close();
    drop(trainer);
    server.drain();
    Ok(())
}

fn work_on(study: &Study, notes: Vec<Note>) -> Result<(), Error> {
    let started = Started { notes, ..Started::at(study.folder.clone()) };
    if !preparing(|_| Ok(study.needs_a_worker()?))? {
        announce(started);
        return Ok(());
    }
    let monitor = preparing(|_| Monitor::on_signals())?;
    let worker = preparing(|token| Ok(Worker::join(study, Shard::WHOLE, token)?))?;
    announce(started);
    Ok(worker.work(monitor.token())?)
}

/// Does a part of the preparations, and tells the parent how it goes.
fn preparing<T>(work: impl FnOnce(&CancelToken) -> Result<T, Error>) -> Result<T, Error> {
    let token = CancelToken::default();
    let tick = || {
        if tell(&News::Progress(token.activity(), token.progress())).is_err() {
            token.cancel();
        }
    };
    with_ticks(PROGRESS_PERIOD, tick, || work(&token)).inspect_err(|error| {
        tell(&News::Failed(error.kind(), error.to_string())).ok();
    })
}

/// Once all is ready, a parent that has gone is no reason not to train.
fn announce(started: Started) {
    tell(&News::Started(started)).ok();
}

fn tell(news: &News) -> io::Result<()> {
    wire::send(io::stdout(), news)?;
    io::stdout().flush()
}

impl Started {
    fn at(folder: Folder) -> Self {
        Self { run: RunHandle(folder), remarks: Vec::new(), notes: Vec::new(), is_at_work: true }
    }
}
