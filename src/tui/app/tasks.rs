//! The catalog's slow work, on threads of its own, and whatever else goes by the clock.

use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::Receiver;

use super::profiling::Finding;
use super::{App, ExitCause, Place, PresetUse};
use crate::cancel::CancelToken;
use crate::protocol::{Command, Phase, Tone};
use crate::tui::catalog::{Listing, OpenRun, OpenStudy, Opened, Parting, Pick, Tries};
use crate::tui::overlay::Overlay;
use crate::tui::profiler::Profiler;
use crate::tui::race::Race;

/// How often a progress bar or a playback moves.
const TICK: Duration = Duration::from_millis(70);
const TRIES_POLL: Duration = Duration::from_millis(400);
const TOP_POLL: Duration = Duration::from_secs(1);

pub struct Task {
    number: u64,
    pub pick: Pick,
    pub token: CancelToken,
    /// Of its progress bar. A try has none, and the keys go on working meanwhile.
    pub title: Option<&'static str>,
    /// Once it is done, the dashboard quits.
    pub is_last: bool,
}

pub enum News {
    Finished { task: u64, outcome: Box<Result<Opened, String>> },
    Listings(Vec<Listing>),
    Tries(PathBuf, Tries),
    Finding(Finding),
}

pub enum Redraw {
    Now,
    Soon,
    Needless,
}

impl App {
    pub fn answers(&self) -> Receiver<News> {
        self.news.1.clone()
    }

    pub(super) fn open(&mut self, pick: Pick) {
        let title = match pick {
            Pick::Export { .. } | Pick::Report(_) | Pick::Predict { .. } => "Writing",
            Pick::Keep(_) => "Replaying it into a run of its own",
            Pick::Stop(_) => "Stopping",
            Pick::Remove(_) => "Removing",
            _ => "Loading",
        };
        self.begin(pick, Some(title));
    }

    /// Opens another try of the run on show.
    pub(super) fn open_try(&mut self, pick: Pick) {
        self.begin(pick, None);
    }

    fn begin(&mut self, pick: Pick, title: Option<&'static str>) {
        self.tasks_begun += 1;
        let number = self.tasks_begun;
        let token = CancelToken::default();
        self.task =
            Some(Task { number, pick: pick.clone(), token: token.clone(), title, is_last: false });
        let catalog = self.catalog.clone();
        let news = self.news.0.clone();
        thread::spawn(move || {
            let outcome = Box::new(catalog.open(&pick, &token));
            news.send(News::Finished { task: number, outcome }).ok();
        });
    }

    pub(super) fn is_making_a_try(&self) -> bool {
        matches!(self.preset_use, Some(PresetUse::Try))
            || matches!(self.task, Some(Task { pick: Pick::Try { .. }, .. }))
    }

    pub fn next_tick(&self) -> Option<Instant> {
        let is_playing = self.scene.as_ref().is_some_and(|scene| scene.playback.is_playing());
        let shows_progress = self.task.as_ref().is_some_and(|task| task.title.is_some());
        let tick = (is_playing || shows_progress).then_some(self.last_tick + TICK);
        tick.into_iter().chain(self.next_poll).min()
    }

    /// True if anything has moved.
    pub fn tick(&mut self) -> bool {
        self.last_tick = Instant::now();
        if self.next_poll.take_if(|due| *due <= self.last_tick).is_some() {
            self.poll();
            self.refresh_profiler();
        }
        let Some(scene) = self.scene.as_mut().filter(|scene| scene.playback.is_playing()) else {
            return self.task.is_some();
        };
        scene.chart.cursor =
            scene.chart.cursor.and_then(|at| scene.playback.advance(at, &scene.latest));
        self.ask_for_the_past();
        true
    }

    fn poll(&self) {
        let catalog = self.catalog.clone();
        let news = self.news.0.clone();
        match (self.place, self.scene.as_ref().map(|scene| scene.folder.clone())) {
            (Place::Top, _) => {
                thread::spawn(move || news.send(News::Listings(catalog.listings())).ok());
            }
            (Place::Run, Some(run)) => {
                thread::spawn(move || {
                    news.send(News::Tries(run.clone(), catalog.tries(&run))).ok()
                });
            }
            _ => {}
        }
    }

    pub fn take_news(&mut self, news: News) -> Redraw {
        let has_changed = match news {
            News::Finished { task, outcome } => {
                let Some(task) = self.task.take_if(|own| own.number == task) else {
                    return Redraw::Needless;
                };
                self.finish(task, *outcome);
                return Redraw::Now;
            }
            News::Finding(finding) => {
                self.take_finding(finding);
                return Redraw::Now;
            }
            News::Listings(listings) => {
                self.next_poll.get_or_insert(Instant::now() + TOP_POLL);
                self.top.update(listings)
            }
            News::Tries(run, tries) => {
                let Some(scene) = self.scene.as_mut().filter(|scene| scene.folder == run) else {
                    return Redraw::Needless;
                };
                if tries.all.len() > 1 && tries.all.iter().any(|own| own.is_training) {
                    self.next_poll.get_or_insert(Instant::now() + TRIES_POLL);
                }
                std::mem::replace(&mut scene.tries, tries) != scene.tries
            }
        };
        if has_changed { Redraw::Soon } else { Redraw::Needless }
    }

    /// A failure is shown in place, and leaves the run on show alone.
    fn finish(&mut self, task: Task, outcome: Result<Opened, String>) {
        self.opens_a_try = task.title.is_none();
        match outcome {
            Ok(_) if task.is_last => self.leave(ExitCause::Quit),
            Ok(opened) => {
                if matches!(task.pick, Pick::Again(_)) && self.owns_run() {
                    self.send(Command::Stop);
                }
                self.show(opened);
            }
            Err(problem) if self.opens_a_try => {
                self.edits.clear();
                self.scene.iter_mut().for_each(|scene| scene.draft = None);
                self.notify(Tone::Warning, problem);
            }
            Err(problem) => {
                self.overlay =
                    Some(Overlay::text("That did not work", vec![Tone::Plain.says(problem)]));
            }
        }
    }

    pub(super) fn show(&mut self, opened: Opened) {
        match opened {
            Opened::Run(run) => self.show_run(run),
            Opened::Study(OpenStudy { folder, board, boards }) => {
                self.race = Some(Race::new(folder, board));
                self.boards = boards;
                self.go(Place::Race);
            }
            Opened::Model(explorer) => {
                self.bare_model = Some(Profiler::new(explorer));
                self.go(Place::Model);
            }
            Opened::Columns { file, columns, guess } => {
                self.overlay = Some(Overlay::targets(&file, columns, guess));
            }
            Opened::Done(sentence) => {
                self.notify(Tone::Good, sentence);
                self.next_poll = Some(Instant::now());
            }
        }
    }

    fn show_run(&mut self, run: OpenRun) {
        let was_attached = self.run.as_ref().is_some_and(|left| left.parting == Parting::Detach);
        if was_attached && self.phase() == Some(Phase::Paused) {
            self.send(Command::Detach);
        }
        self.run = Some(run);
        self.unanswered = 0;
        self.preset_use = None;
        if !self.opens_a_try {
            self.scene = None;
            self.edits.clear();
            self.go(Place::Run);
        } else if !self.edits.is_empty() {
            self.ask_for_preset(PresetUse::Try);
        }
        // The user quit while this was opening, and the trainer that was to answer is no longer heard.
        if let Some(cause) = self.leaving.take() {
            self.leave(cause);
        }
    }
}
