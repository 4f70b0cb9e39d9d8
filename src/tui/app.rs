//! The dashboard's state: it absorbs events and keys, and knows nothing of drawing.

use std::sync::Arc;
use std::thread;

use crossbeam_channel::{Receiver, bounded};
use crossterm::event::KeyEvent;

use super::catalog::{Catalog, Pick};
use super::keys;
use super::overlay::{Answer, Overlay};
use super::scene::Scene;
use crate::cancel::CancelToken;
use crate::protocol::{Choice, Command, Event, Frame, Intro, Line, Link, Phase, Refusal, Tone};

/// A notice outlasts this many frames of training; at rest it stays until the next key.
const NOTICE_FRAMES: u32 = 80;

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
    /// The last that was seen of the run, if one was open.
    pub last: Option<(Arc<Intro>, Arc<Frame>)>,
}

pub struct App {
    pub scene: Option<Scene>,
    pub overlay: Option<Overlay>,
    pub notice: Option<Line>,
    notice_age: u32,
    pub task: Option<Task>,
    pub(super) catalog: Arc<dyn Catalog>,
    link: Option<Link>,
    /// The run on show was begun elsewhere, so leaving it does not stop it.
    pub(super) is_attached: bool,
    /// Of a run whose first frame has not come yet.
    intro: Option<Arc<Intro>>,
    unanswered: usize,
    /// The name for the preset that has been asked for.
    pub(super) saving: Option<String>,
    /// The user is leaving once the trainer has answered, or has left.
    leaving: Option<ExitCause>,
    gone: Option<ExitCause>,
}

/// Slow work for the catalog, on a thread of its own.
pub struct Task {
    pub pick: Pick,
    pub token: CancelToken,
    done: Receiver<Result<Opened, String>>,
}

pub enum Opened {
    Run(Link),
    Columns(Vec<Choice>, usize),
}

impl App {
    pub fn new(link: Option<Link>, catalog: Arc<dyn Catalog>) -> Self {
        Self {
            scene: None,
            overlay: link.is_none().then(|| Overlay::picker(catalog.listings())),
            notice: None,
            notice_age: 0,
            task: None,
            is_attached: catalog.is_attached(),
            catalog,
            link,
            intro: None,
            unanswered: 0,
            saving: None,
            leaving: None,
            gone: None,
        }
    }

    pub fn events(&self) -> Option<Receiver<Event>> {
        self.link.as_ref().map(|link| link.events.clone())
    }

    pub fn task(&self) -> Option<Receiver<Result<Opened, String>>> {
        self.task.as_ref().map(|task| task.done.clone())
    }

    pub fn exit(&self) -> Option<DashboardExit> {
        let last = || self.scene.as_ref().map(|scene| (scene.intro.clone(), scene.frame.clone()));
        self.gone.map(|cause| DashboardExit { cause, last: last() })
    }

    pub fn notify(&mut self, tone: Tone, text: impl Into<String>) {
        (self.notice, self.notice_age) = (Some(tone.says(text)), 0);
    }

    pub fn send(&mut self, command: Command) {
        let answered = !matches!(command, Command::Detail(_));
        if self.link.as_ref().is_some_and(|link| link.commands.send(command).is_ok()) {
            self.unanswered += usize::from(answered);
        }
    }

    /// Takes an event, or none when the trainer has gone. True if it is worth drawing at once.
    pub fn absorb(&mut self, event: Option<Event>) -> bool {
        match event {
            Some(Event::Frame(frame)) => return self.show(frame),
            Some(Event::Intro(intro)) => self.intro = Some(intro),
            Some(Event::Busy(share)) => {
                self.scene.iter_mut().for_each(|scene| scene.busy = Some(share));
                return false;
            }
            Some(Event::Reply(reply)) => self.take_reply(reply),
            Some(Event::Preset(text)) => self.save_preset(&text),
            Some(Event::Detail(curve)) => {
                if let Some(scene) = &mut self.scene {
                    scene.chart.take_detail(curve);
                }
            }
            Some(Event::Status(_)) => return false,
            None => self.lose_link(),
        }
        true
    }

    fn show(&mut self, frame: Arc<Frame>) -> bool {
        let before =
            self.scene.as_ref().filter(|_| self.intro.is_none()).map(|s| s.frame.status.phase);
        let changed = before != Some(frame.status.phase);
        self.notice_age += 1;
        if self.unanswered == 0 && before.is_some() && (changed || self.notice_age > NOTICE_FRAMES)
        {
            self.notice = None;
        }
        match (self.intro.take(), &mut self.scene) {
            (Some(intro), _) => self.scene = Some(Scene::new(intro, frame)),
            (None, Some(scene)) => {
                scene.chart.cursor.take_if(|cursor| *cursor > frame.status.row.epoch);
                scene.chart.zoom.take_if(|zoom| zoom.first > frame.status.row.epoch);
                (scene.frame, scene.busy) = (frame, None);
            }
            (None, None) => {}
        }
        self.ask_for_detail();
        changed
    }

    fn ask_for_detail(&mut self) {
        if let Some(request) = self.scene.as_mut().and_then(|s| s.chart.wanted_detail(&s.frame)) {
            self.send(request);
        }
    }

    fn take_reply(&mut self, reply: Result<(), Refusal>) {
        self.unanswered = self.unanswered.saturating_sub(1);
        if self.unanswered == 0 {
            self.scene.iter_mut().for_each(|scene| scene.pending.clear());
            self.notice.take_if(|notice| notice.text.ends_with('…'));
        }
        match reply {
            Ok(()) if self.unanswered == 0 => self.gone = self.leaving,
            Ok(()) => {}
            Err(problem) if self.leaving.is_some() => {
                self.notify(
                    Tone::Warning,
                    format!("{problem}. Press q again to leave all the same."),
                );
            }
            Err(Refusal::Invalid(problem)) => self.notify(Tone::Warning, problem),
            // The frame says so for as long as it lasts.
            Err(Refusal::Unsaved(_)) => {}
        }
    }

    fn save_preset(&mut self, scenario: &str) {
        let Some(name) = self.saving.take() else { return };
        match self.catalog.save(&name, scenario) {
            Ok(path) => self
                .notify(Tone::Good, format!("Saved {}. Edit it, and L runs it.", path.display())),
            Err(problem) => self.notify(Tone::Warning, problem),
        }
    }

    fn lose_link(&mut self) {
        (self.link, self.unanswered) = (None, 0);
        match self.scene.as_ref().map(|scene| scene.frame.status.phase) {
            _ if self.task.is_some() => {}
            // A script's run leaves when it ends. Opening it again lets it be continued.
            Some(Phase::Ended(_)) if self.leaving.is_none() => self.open(Pick::Same),
            Some(Phase::Ended(_)) => self.gone = self.leaving,
            _ => self.gone = Some(ExitCause::Lost),
        }
    }

    /// Stops and saves a run of its own first, or detaches. Asked a second time, it does not wait.
    pub fn leave(&mut self, cause: ExitCause) {
        let read_only = self.scene.as_ref().is_some_and(|s| s.frame.status.read_only.is_some());
        if self.link.is_none() || read_only || self.leaving.replace(cause).is_some() {
            self.gone = Some(cause);
        } else if cause == ExitCause::Detached {
            // Only a paused trainer needs telling, and only a training one may be slow to answer.
            match self.scene.as_ref().map(|scene| scene.frame.status.phase) {
                Some(Phase::Paused) => self.send(Command::Detach),
                _ => self.gone = Some(cause),
            }
        } else if self.is_attached {
            self.gone = Some(cause);
        } else {
            self.send(Command::Stop);
            self.notify(Tone::Plain, "Saving…");
        }
    }

    pub fn press(&mut self, key: KeyEvent) {
        if self.leaving.is_none() {
            self.notice = None;
        }
        if keys::is_interrupt(key) {
            return self.leave(ExitCause::Signalled(signal_hook::consts::SIGINT));
        }
        if let Some(task) = self.task.take_if(|task| task.pick != Pick::Same) {
            // Any key gives up the wait.
            self.overlay = self.scene.is_none().then(|| Overlay::picker(self.catalog.listings()));
            return task.token.cancel();
        }
        if let Some(overlay) = &mut self.overlay {
            if let Some(answer) = overlay.press(key) {
                self.take_answer(answer);
            }
        } else if let Some(action) =
            keys::action(key, self.scene.as_ref().map_or_else(Default::default, |s| s.view))
        {
            self.perform(action);
            self.ask_for_detail();
        }
    }

    fn take_answer(&mut self, answer: Answer) {
        let overlay = self.overlay.take();
        match answer {
            Answer::Close if self.scene.is_some() => {}
            Answer::Close if overlay.is_some_and(|overlay| overlay.is_picker()) => {
                self.leave(ExitCause::Quit)
            }
            Answer::Close => self.overlay = Some(Overlay::picker(self.catalog.listings())),
            Answer::Open(pick) => self.open(pick),
            Answer::Algorithm(name) => self.send(Command::Set(vec![("algorithm".into(), name)])),
            Answer::Value(knob, value) => self.set(&knob, value),
            Answer::SaveAs(name) => {
                self.saving = Some(name);
                self.send(Command::Preset);
            }
        }
    }

    pub(super) fn open(&mut self, pick: Pick) {
        let (finished, done) = bounded(1);
        let (catalog, token) = (self.catalog.clone(), CancelToken::default());
        self.task = Some(Task { pick: pick.clone(), token: token.clone(), done });
        thread::spawn(move || {
            finished.send(match &pick {
                Pick::Data { file, target: None } => catalog
                    .columns(file, &token)
                    .map(|(columns, guess)| Opened::Columns(columns, guess)),
                _ => catalog.open(&pick, &token).map(Opened::Run),
            })
        });
    }

    /// A failure is shown in place, and leaves the run on show alone.
    pub fn finish_task(&mut self, outcome: Option<Result<Opened, String>>) {
        let Some(Task { pick, .. }) = self.task.take() else { return };
        match (outcome, pick) {
            (Some(Ok(Opened::Columns(columns, guess))), Pick::Data { file, .. }) => {
                self.overlay = Some(Overlay::targets(&file, columns, guess));
            }
            (Some(Ok(Opened::Run(link))), pick) => {
                if !self.is_attached {
                    self.send(Command::Stop);
                }
                if pick != Pick::Same {
                    self.is_attached = matches!(pick, Pick::Run(_));
                }
                (self.link, self.unanswered) = (Some(link), 0);
            }
            (Some(Err(problem)), _) => {
                self.overlay =
                    Some(Overlay::text("That did not open", vec![Tone::Plain.says(problem)]));
            }
            _ => {}
        }
    }
}
