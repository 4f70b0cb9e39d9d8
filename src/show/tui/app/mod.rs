//! The dashboard's state, [`App`]. It takes events and keys, and knows nothing of drawing.
//!
//! Start at [`App::press`] in `actions`, which hands a key to `editing`, `steering`, `walking` or
//! `profiling`. `events` takes what a trainer says. Slow work goes through `worker`: `opening` has
//! what the user waits for, and `ticks` what goes by the clock.

mod actions;
mod editing;
mod events;
mod opening;
mod profiling;
mod steering;
mod ticks;
mod walking;
mod worker;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use crossbeam_channel::{Receiver, never};

use self::opening::PendingPick;
use self::worker::{WorkerResult, Workers};
use super::action::{Action, View};
use super::catalog::{Catalog, OnQuit, OpenRun, Opened};
use super::overlay::Overlay;
use super::profiler::Profiler;
use super::race::Race;
use super::run::{self, Comparing, ShownRun};
use super::top::Top;
use crate::run::protocol::{Command, Edit, Event, Frame, Leaderboard, Line, Phase, RunInfo, Tone};

/// Why the dashboard closed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExitCause {
    Quit,
    /// By this signal, or by Ctrl-C.
    Signalled(i32),
    Detached,
    /// The trainer went away in mid-run.
    Lost,
}

/// What the command has to tell the user once the dashboard has closed.
pub struct DashboardExit {
    pub cause: ExitCause,
    pub last: Option<LastRun>,
}

/// The last that was seen of a run.
pub struct LastRun {
    pub folder: PathBuf,
    pub run_info: Arc<RunInfo>,
    pub frame: Arc<Frame>,
}

/// What fills the window. The others stay open behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screen {
    Top,
    Race,
    Run,
    /// The profiler of a model that has no run.
    Model,
}

/// How soon something that has happened should be drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Redraw {
    Needless,
    /// Within the link's budget.
    Soon,
    /// The user is waiting for it.
    Now,
}

impl Redraw {
    fn now_if(is_awaited: bool) -> Self {
        if is_awaited { Self::Now } else { Self::Soon }
    }

    fn soon_if(has_changed: bool) -> Self {
        if has_changed { Self::Soon } else { Self::Needless }
    }
}

/// Why the trainer has been asked for its present settings.
enum PresetUse {
    SaveAs(String),
    Try,
}

/// All the dashboard's state. The public fields are what gets drawn.
pub struct App {
    pub screen: Screen,
    pub top: Top,
    pub race: Option<Race>,
    pub run: Option<ShownRun>,
    /// For the run's views that have no tab.
    pub comparing: Comparing,
    pub bare_model: Option<Profiler>,
    pub overlay: Option<Overlay>,
    /// Takes the place of the usual message, until the next key.
    pub notice: Option<Line>,
    /// What the catalog is doing for the user.
    pub pending_pick: Option<PendingPick>,

    /// Something has ended that the user may have been waiting for.
    pub owes_bell: bool,

    /// Where Esc goes back to, the latest last.
    back_stack: Vec<Screen>,
    /// What was last taken from the menu.
    last_from_menu: Option<Action>,
    /// In frames.
    notice_age: u32,
    /// The notice only says that a command is under way, and goes with the reply.
    notice_awaits_reply: bool,
    catalog: Arc<dyn Catalog>,
    workers: Workers,
    tasks_begun: u64,
    last_tick: Instant,
    /// When the top or the tries are next read; none while they are being read or cannot change.
    next_poll: Option<Instant>,
    /// The race's later boards.
    boards: Receiver<Leaderboard>,

    /// To the trainer of the run on show, or of the one that is about to be.
    connection: Option<OpenRun>,
    /// Of a run whose first frame has not come yet.
    run_info: Option<Arc<RunInfo>>,
    /// That run is another try of the one on show.
    opens_a_try: bool,
    /// Counts the commands that the trainer has yet to reply to.
    unanswered: usize,
    preset_use: Option<PresetUse>,
    /// Those that no try has been begun for.
    edits: Vec<Edit>,
    /// The tries that were on show before, for undoing.
    visited: Vec<PathBuf>,

    /// The user is leaving once the trainer has answered.
    leaving: Option<ExitCause>,
    /// The dashboard is to close now.
    exit_cause: Option<ExitCause>,
}

impl App {
    /// On what is `first` to be shown, or else on the top.
    pub fn new(first: Option<Opened>, catalog: Arc<dyn Catalog>) -> Self {
        let mut app = Self {
            screen: Screen::Top,
            top: Top::default(),
            race: None,
            run: None,
            comparing: Comparing::default(),
            bare_model: None,
            overlay: None,
            notice: None,
            pending_pick: None,
            owes_bell: false,
            back_stack: Vec::new(),
            last_from_menu: None,
            notice_age: 0,
            notice_awaits_reply: false,
            catalog,
            workers: Workers::new(),
            tasks_begun: 0,
            last_tick: Instant::now(),
            next_poll: Some(Instant::now()),
            boards: never(),
            connection: None,
            run_info: None,
            opens_a_try: false,
            unanswered: 0,
            preset_use: None,
            edits: Vec::new(),
            visited: Vec::new(),
            leaving: None,
            exit_cause: None,
        };
        if let Some(opened) = first {
            app.show(opened);
        } else {
            // Keys that were typed ahead must find the list there.
            app.top.update(app.catalog.listings());
        }
        app
    }

    /// What the trainer says, for [`Self::take_event`].
    pub fn events(&self) -> Receiver<Event> {
        self.connection.as_ref().map_or_else(never, |run| run.link.events.clone())
    }

    /// How the race goes on, for [`Self::take_board`].
    pub fn boards(&self) -> Receiver<Leaderboard> {
        self.boards.clone()
    }

    /// What slow work comes to, for [`Self::take_result`].
    pub fn results(&self) -> Receiver<WorkerResult> {
        self.workers.results()
    }

    /// Hands the result to the file whose work it was.
    pub fn take_result(&mut self, result: WorkerResult) -> Redraw {
        match result {
            WorkerResult::Opened { pick, outcome } => self.finish_pick(pick, *outcome),
            WorkerResult::Listings(listings) => self.take_listings(listings),
            WorkerResult::Tries { folder, tries, took } => self.take_tries(&folder, tries, took),
            WorkerResult::Model { folder, explorer, took } => {
                self.take_model(&folder, explorer, took);
                Redraw::Now
            }
            WorkerResult::Optimum { explorer, point } => {
                self.take_optimum(&explorer, point);
                Redraw::Now
            }
        }
    }

    /// Whether quitting stops the run on show.
    pub fn owns_run(&self) -> bool {
        self.on_quit() == Some(OnQuit::Stop)
    }

    /// Whether the pictures on show are to change, once they have been sent.
    pub fn has_pictures_to_update(&self) -> bool {
        self.screen == Screen::Run
            && self.run.as_ref().is_some_and(ShownRun::has_pictures_to_update)
    }

    /// Readies the frame to draw.
    pub fn compose(&mut self, has_sent_pictures: bool) {
        self.refresh_profiler();
        if let Some(run) = &mut self.run {
            run.compose(has_sent_pictures);
        }
    }

    /// For the terminal's window: how the run or the race on show stands.
    pub fn title(&self) -> String {
        match (self.screen, &self.run, &self.race) {
            (Screen::Run, Some(run), _) => run::window_title(run),
            (Screen::Race, _, Some(Race { board, .. })) => {
                format!("{}/{} · {} · nntop", board.done, board.planned, board.name)
            }
            _ => "nntop".into(),
        }
    }

    /// None while the dashboard is to stay open.
    pub fn exit(&self) -> Option<DashboardExit> {
        let cause = self.exit_cause?;
        let last = self.run.as_ref().map(|run| LastRun {
            folder: run.folder.clone(),
            run_info: run.run_info.clone(),
            frame: run.latest.clone(),
        });
        Some(DashboardExit { cause, last })
    }

    /// Stops and saves a run of its own first. Asked a second time, it does not wait.
    pub fn leave(&mut self, cause: ExitCause) {
        let is_read_only =
            self.run.as_ref().is_some_and(|run| run.frame.status.read_only.is_some());
        if self.connection.is_none() || is_read_only || self.leaving.is_some() {
            self.exit_cause = Some(cause);
            return;
        }
        self.leaving = Some(cause);
        let on_quit =
            if cause == ExitCause::Detached { Some(OnQuit::Detach) } else { self.on_quit() };
        match on_quit {
            Some(OnQuit::Stop) => self.send_with_notice(Command::Stop, Tone::Plain, "Saving…"),
            // Only a paused trainer needs telling, and only a training one may be slow to answer.
            Some(OnQuit::Detach) if self.phase() == Some(Phase::Paused) => {
                self.send(Command::Detach)
            }
            _ => self.exit_cause = Some(cause),
        }
    }

    fn view(&self) -> View {
        match self.screen {
            Screen::Top => View::Top,
            Screen::Race => View::Race,
            Screen::Model => View::Model,
            Screen::Run => self.run.as_ref().map_or_else(View::default, |run| run.view),
        }
    }

    fn phase(&self) -> Option<Phase> {
        self.run.as_ref().map(|run| run.latest.status.phase)
    }

    fn on_quit(&self) -> Option<OnQuit> {
        self.connection.as_ref().map(|run| run.on_quit)
    }

    fn connected_folder(&self) -> Option<PathBuf> {
        self.connection.as_ref().map(|run| run.folder.clone())
    }

    fn notify(&mut self, tone: Tone, text: impl Into<String>) {
        self.notice = Some(tone.says(text));
        self.notice_age = 0;
        self.notice_awaits_reply = false;
    }

    /// Says at once that the key was heard, however long the trainer takes.
    fn send_with_notice(&mut self, command: Command, tone: Tone, text: &str) {
        self.send(command);
        self.notify(tone, text);
        self.notice_awaits_reply = true;
    }

    fn send(&mut self, command: Command) {
        let Some(connection) = &self.connection else { return };
        let is_answered = command.is_answered();
        let is_sent = connection.link.commands.send(command).is_ok();
        if is_sent && is_answered {
            self.unanswered += 1;
        }
    }

    fn ask_for_preset(&mut self, purpose: PresetUse) {
        self.preset_use = Some(purpose);
        self.send(Command::Preset);
    }

    /// Going to a screen that lies on the way back forgets the way from there.
    fn go(&mut self, screen: Screen) {
        self.back_stack.push(self.screen);
        if let Some(earlier) = self.back_stack.iter().position(|&been| been == screen) {
            self.back_stack.truncate(earlier);
        }
        self.screen = screen;
        self.poll_soon();
    }

    fn go_back(&mut self) {
        self.screen = self.back_stack.pop().unwrap_or(Screen::Top);
        self.poll_soon();
    }

    /// Lets go of the run that is open behind another screen.
    fn close_run(&mut self) {
        self.connection = None;
        self.run = None;
        self.back_stack.retain(|&screen| screen != Screen::Run);
    }
}
