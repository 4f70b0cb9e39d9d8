//! A study in its folder: finding or making it, having it done, and how it stands.

use std::str::FromStr;
use std::time::{Duration, Instant};
use std::{fmt, thread};

use crossbeam_channel::{Receiver, bounded};
use serde_json::Value;

use super::background::{Errand, Started};
use super::launch::{Launch, open_study};
use super::new_study::NewStudy;
use crate::api::error::Error;
use crate::api::fit::paragraph;
use crate::api::lookup::Lookup;
use crate::api::monitor::Monitor;
use crate::api::order::Order;
use crate::api::{search, training};
use crate::cancel::CancelToken;
use crate::data::Note;
use crate::run::protocol::Leaderboard;
use crate::run::study::{self, Shard, Study};
use crate::show::view;
use crate::text::thousands;

const POLL: Duration = Duration::from_millis(50);
/// How long a worker that was asked to stop is waited for.
const STOP_WAIT: Duration = Duration::from_secs(5);
const REFRESH: Duration = Duration::from_millis(120);
const IDLE_REFRESH: Duration = Duration::from_millis(500);

/// A comparison or a search. It is shown as its folder.
#[derive(Clone)]
pub struct StudyHandle(pub(super) Study);

/// What an order for `auto` comes to.
pub enum Search {
    Earlier(StudyHandle),
    /// The search of a series is an ordinary run.
    Series(Launch),
    New(NewStudy),
}

/// One of several equal parts of a study's work, written `K/N`.
#[derive(Clone, Copy)]
pub struct Share(Shard);

/// How a study stands, for a terminal and for a program.
pub struct Results {
    /// Its heads, and a row for each entry.
    pub table: Vec<Vec<String>>,
    /// The verdict, and what the user can do next.
    pub text: String,
    pub summary: Value,
    pub is_complete: bool,
    /// Whether every trial has.
    pub has_diverged: bool,
}

impl Search {
    pub fn of(order: &Order) -> Result<Self, Error> {
        match order.named_study(drop)?.filter(|study| study.manifest.search.is_some()) {
            Some(study) if is_bare(order) => Ok(Self::Earlier(StudyHandle(study))),
            Some(study) if !study.folder.is_run() => Err(Error::input(format!(
                "{} is a search whose settings are fixed; leave out the flags to go on with it",
                study.folder
            ))),
            _ if search::is_of_series(order)? => Ok(Self::Series(Launch::Series(order.clone()))),
            _ => Ok(Self::New(NewStudy::Search(order.clone()))),
        }
    }
}

impl NewStudy {
    /// Makes it in this process, and gives the notes on its data.
    pub fn create(&self, token: &CancelToken) -> Result<(StudyHandle, Vec<Note>), Error> {
        self.make(token).map(|(study, notes)| (StudyHandle(study), notes))
    }

    /// The same in a process of its own, which then works on it.
    pub fn start(self, token: &CancelToken) -> Result<(StudyHandle, Vec<Note>), Error> {
        let Started { run, notes, .. } = Errand::NewStudy(self).send(token)?;
        Ok((StudyHandle(open_study(run.0.path())?), notes))
    }
}

/// Whether it asks for nothing but what it names.
fn is_bare(order: &Order) -> bool {
    order.options.is_empty() && order.out().is_none()
}

impl StudyHandle {
    /// The study that an order for `compare` names, if it names one.
    pub fn earlier(order: &Order, tell: fn(String)) -> Result<Option<Self>, Error> {
        match order.named_study(tell)? {
            Some(study) if !is_bare(order) => Err(Error::input(format!(
                "{} is a study whose settings are fixed; leave out the flags to go on with it, or \
                 name its data or preset to begin another",
                study.folder
            ))),
            study => Ok(study.map(Self)),
        }
    }

    /// The search of this name, if it has yet to become a run.
    pub fn searching(lookup: &Lookup) -> Option<Self> {
        lookup.study().ok()?.filter(Study::is_searching).map(Self)
    }

    /// An ordinary run of an entry's best trial.
    pub fn entry(&self, number: usize) -> Launch {
        Launch::Entry { study: self.0.folder.clone(), number }
    }

    /// Does a share in this process, or else whatever other workers leave.
    pub fn work(&self, share: Option<Share>, monitor: &Monitor) -> Result<(), Error> {
        Ok(self.0.work(share.map(|share| share.0), monitor.token())?)
    }

    /// Says, each time that it is called, how much is done and which entry leads.
    pub fn progress(&self) -> impl FnMut() -> String + Send {
        let mut reader = self.0.reader();
        move || reader.leaderboard().map_or(String::new(), |board| training::leader_line(&board))
    }

    /// Starts a worker in the background, unless there is nothing to do or others are doing it.
    pub fn start_worker(&self) -> Result<(), Error> {
        if !self.0.needs_a_worker()? {
            return Ok(());
        }
        Errand::Study(self.0.folder.clone()).send(&CancelToken::default()).map(drop)
    }

    /// False if no worker is this user's to stop.
    pub(super) fn stop_worker(&self) -> bool {
        let study = &self.0;
        let is_asked = study.has_local_worker() && study.ask_worker_to_stop().is_ok();
        let deadline = Instant::now() + STOP_WAIT;
        while is_asked && study.has_local_worker() && Instant::now() < deadline {
            thread::sleep(POLL);
        }
        is_asked
    }

    /// Each board that differs from the one before. They end with the study, or if its files
    /// cannot be read.
    pub(super) fn boards_after(self, mut shown: Leaderboard) -> Receiver<Leaderboard> {
        let (sender, boards) = bounded(0);
        thread::spawn(move || {
            let mut reader = self.0.reader();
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

    /// A search that has ended gives its recipes, and then the run that they ended in.
    pub fn results(&self) -> Result<Results, Error> {
        let study = &self.0;
        let mut board = study.reader().leaderboard()?;
        if !board.is_complete() {
            // The trials that are yet to come may well overturn those so far.
            board.verdict.clear();
            board.entries.iter_mut().for_each(|entry| entry.recommended = false);
        }
        let table = table(&board);
        if study.has_blend() {
            let text = format!("{}\nSaved in {self}", paragraph(&study.blend_ending()?));
            return Ok(Results {
                table,
                text,
                summary: study.folder.summary()?,
                is_complete: true,
                has_diverged: false,
            });
        }
        let verdict: String = board.verdict.iter().map(|line| format!("{}\n", line.text)).collect();
        let have_all_diverged = board.entries.iter().all(|entry| entry.diverged == entry.trials);
        Ok(Results {
            table,
            text: verdict + &next_step(study, &board),
            summary: study::summary(&study.folder, &board),
            is_complete: board.is_complete(),
            has_diverged: board.is_complete() && have_all_diverged,
        })
    }
}

fn next_step(study: &Study, board: &Leaderboard) -> String {
    let folder = &study.folder;
    if board.is_complete() {
        return match board.entries.iter().find(|entry| entry.recommended) {
            Some(entry) => format!(
                "Saved in {folder}; `nntop compare {folder} --keep {}` makes a run of that entry.",
                entry.number
            ),
            None => format!("Saved in {folder}"),
        };
    }
    let share = format!("{} of {}", thousands(board.done as u64), thousands(board.planned as u64));
    let command = study.command();
    if board.workers == 0 {
        format!("{share} done so far; `nntop {command} {folder}` goes on.")
    } else {
        format!("{share} done, and work goes on; `nntop {command} {folder}` shows it.")
    }
}

fn table(board: &Leaderboard) -> Vec<Vec<String>> {
    let columns = view::standings(board);
    let mut heads = Vec::new();
    for column in &columns {
        let mut head = column.head.to_string();
        if head == board.measure {
            head = format!("{} {head}", board.basis.word());
        }
        heads.push(head.to_uppercase());
    }
    let row = |index: usize| columns.iter().map(|column| column.cells[index].clone()).collect();
    [heads].into_iter().chain((0..board.entries.len()).map(row)).collect()
}

impl fmt::Display for StudyHandle {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.folder.fmt(f)
    }
}

impl FromStr for Share {
    type Err = <Shard as FromStr>::Err;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}
