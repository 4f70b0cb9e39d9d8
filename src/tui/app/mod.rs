//! The dashboard's state: it absorbs events and keys, and knows nothing of drawing.
//!
//! `events` has what a trainer says, `tasks` the slow work of the catalog, and the other files what
//! each key does.

mod actions;
mod editing;
mod events;
mod lists;
mod profiling;
mod steering;
mod tasks;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use crossbeam_channel::{Receiver, Sender, never, unbounded};
use crossterm::event::KeyEvent;

use self::tasks::News;
pub use self::tasks::{Redraw, Task};
use super::catalog::{Catalog, OpenRun, Opened, Parting};
use super::keys::{self, View};
use super::overlay::{Answer, Overlay};
use super::profiler::Profiler;
use super::race::Race;
use super::scene::Scene;
use super::top::Top;
use crate::protocol::{Command, Edit, Event, Frame, Intro, Leaderboard, Line, Phase, Tone};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitCause {
    Quit,
    Signalled(i32),
    Detached,
    /// The trainer went away in mid-run.
    Lost,
}

pub struct DashboardExit {
    pub cause: ExitCause,
    pub last: Option<LastRun>,
}

/// The last that was seen of a run.
pub struct LastRun {
    pub folder: PathBuf,
    pub intro: Arc<Intro>,
    pub frame: Arc<Frame>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Top,
    Race,
    Run,
    Model,
}

/// What the present settings, which the trainer has been asked for, are wanted for.
enum PresetUse {
    SaveAs(String),
    Try,
}

pub struct App {
    pub place: Place,
    /// Where Esc goes back to, the latest last.
    trail: Vec<Place>,
    pub top: Top,
    pub race: Option<Race>,
    boards: Receiver<Leaderboard>,
    pub scene: Option<Scene>,
    pub bare_model: Option<Profiler>,
    run: Option<OpenRun>,
    pub overlay: Option<Overlay>,
    pub notice: Option<Line>,
    notice_age: u32,
    catalog: Arc<dyn Catalog>,
    pub task: Option<Task>,
    tasks_begun: u64,
    news: (Sender<News>, Receiver<News>),
    last_tick: Instant,
    /// When the top or the tries are next read; none while they are being read or cannot change.
    next_poll: Option<Instant>,
    /// Of a run whose first frame has not come yet.
    intro: Option<Arc<Intro>>,
    /// That run is another try of the one on show.
    opens_a_try: bool,
    unanswered: usize,
    preset_use: Option<PresetUse>,
    /// Those that no try has been begun for.
    edits: Vec<Edit>,
    /// The tries that were on show before, for undoing.
    visited: Vec<PathBuf>,
    /// The user is leaving once the trainer has answered, or has left.
    leaving: Option<ExitCause>,
    gone: Option<ExitCause>,
}

impl App {
    pub fn new(first: Option<Opened>, catalog: Arc<dyn Catalog>) -> Self {
        let mut app = Self {
            place: Place::Top,
            trail: Vec::new(),
            top: Top::default(),
            race: None,
            boards: never(),
            scene: None,
            bare_model: None,
            run: None,
            overlay: None,
            notice: None,
            notice_age: 0,
            catalog,
            task: None,
            tasks_begun: 0,
            news: unbounded(),
            last_tick: Instant::now(),
            next_poll: Some(Instant::now()),
            intro: None,
            opens_a_try: false,
            unanswered: 0,
            preset_use: None,
            edits: Vec::new(),
            visited: Vec::new(),
            leaving: None,
            gone: None,
        };
        match first {
            Some(opened) => app.show(opened),
            // Keys that were typed ahead must find the list there.
            None => _ = app.top.update(app.catalog.listings()),
        }
        app
    }

    pub fn view(&self) -> View {
        match self.place {
            Place::Top => View::Top,
            Place::Race => View::Race,
            Place::Model => View::Model,
            Place::Run => self.scene.as_ref().map_or_else(View::default, |scene| scene.view),
        }
    }

    pub fn events(&self) -> Receiver<Event> {
        self.run.as_ref().map_or_else(never, |run| run.link.events.clone())
    }

    pub fn boards(&self) -> Receiver<Leaderboard> {
        self.boards.clone()
    }

    /// Whether quitting stops the run on show.
    pub fn owns_run(&self) -> bool {
        self.run.as_ref().is_some_and(|run| run.parting == Parting::Stop)
    }

    pub fn has_newer_picture(&self) -> bool {
        self.place == Place::Run && self.scene.as_ref().is_some_and(Scene::has_newer_picture)
    }

    /// Readies the frame to draw. True if its picture of the model is a new one.
    pub fn compose(&mut self, may_change_picture: bool) -> bool {
        self.refresh_profiler();
        let scene = self.scene.as_mut().filter(|_| self.place == Place::Run);
        scene.is_some_and(|scene| scene.compose(may_change_picture))
    }

    pub fn exit(&self) -> Option<DashboardExit> {
        let cause = self.gone?;
        let last = self.scene.as_ref().map(|scene| LastRun {
            folder: scene.folder.clone(),
            intro: scene.intro.clone(),
            frame: scene.latest.clone(),
        });
        Some(DashboardExit { cause, last })
    }

    fn notify(&mut self, tone: Tone, text: impl Into<String>) {
        self.notice = Some(tone.says(text));
        self.notice_age = 0;
    }

    fn send(&mut self, command: Command) {
        let is_answered = command.is_answered();
        if self.run.as_ref().is_some_and(|run| run.link.commands.send(command).is_ok()) {
            self.unanswered += usize::from(is_answered);
        }
    }

    fn go(&mut self, place: Place) {
        self.trail.push(self.place);
        self.trail
            .truncate(self.trail.iter().position(|&been| been == place).unwrap_or(usize::MAX));
        self.place = place;
        self.next_poll = Some(Instant::now());
    }

    fn go_back(&mut self) {
        self.place = self.trail.pop().unwrap_or(Place::Top);
        self.next_poll = Some(Instant::now());
    }

    fn phase(&self) -> Option<Phase> {
        self.scene.as_ref().map(|scene| scene.latest.status.phase)
    }

    /// Stops and saves a run of its own first. Asked a second time, it does not wait.
    pub fn leave(&mut self, cause: ExitCause) {
        let is_read_only = self.scene.as_ref().is_some_and(|s| s.frame.status.read_only.is_some());
        let parting = self.run.as_ref().map(|run| run.parting).filter(|_| !is_read_only);
        let parting = parting.filter(|_| self.leaving.replace(cause).is_none());
        match parting
            .map(|usual| if cause == ExitCause::Detached { Parting::Detach } else { usual })
        {
            Some(Parting::Stop) => {
                self.send(Command::Stop);
                self.notify(Tone::Plain, "Saving…");
            }
            // Only a paused trainer needs telling, and only a training one may be slow to answer.
            Some(Parting::Detach) if self.phase() == Some(Phase::Paused) => {
                self.send(Command::Detach)
            }
            _ => self.gone = Some(cause),
        }
    }

    pub fn press(&mut self, key: KeyEvent) {
        if self.leaving.is_none() {
            self.notice = None;
        }
        if keys::is_interrupt(key) {
            return self.leave(ExitCause::Signalled(signal_hook::consts::SIGINT));
        }
        if let Some(task) = self.task.take_if(|task| task.title.is_some()) {
            // Any key gives up the wait.
            return task.token.cancel();
        }
        if let Some(overlay) = &mut self.overlay {
            if let Some(answer) = overlay.press(key) {
                self.overlay = None;
                self.take_answer(answer);
            }
        } else if self.place == Place::Top && self.top.takes_as_text(key) {
            self.top.type_in(key);
        } else if let Some(action) = keys::action(key, self.view()) {
            self.perform(action);
            self.ask_for_the_past();
        }
    }

    fn take_answer(&mut self, answer: Answer) {
        match answer {
            Answer::Close => {}
            Answer::Open(pick) => self.open(pick),
            Answer::AskAbout { file, target } => {
                self.overlay = Some(Overlay::questions(file, target))
            }
            Answer::AskHorizon { file, target } => {
                self.overlay = Some(Overlay::horizon(file, target))
            }
            Answer::AskFile(run) => self.overlay = Some(Overlay::path_to_predict(run)),
            Answer::Algorithm(name) => self.send(Command::Set(vec![("algorithm".into(), name)])),
            Answer::Value(knob, value) => self.set(&knob, value),
            Answer::Input(value) => {
                self.profiler().into_iter().for_each(|profiler| profiler.set(value))
            }
            Answer::Row(line) => {
                self.profiler().into_iter().for_each(|profiler| profiler.load_line(line))
            }
            Answer::Edit(edit) => self.edit(edit),
            Answer::SaveAs(name) => self.ask_for_preset(PresetUse::SaveAs(name)),
        }
    }

    fn ask_for_preset(&mut self, purpose: PresetUse) {
        self.preset_use = Some(purpose);
        self.send(Command::Preset);
    }
}
