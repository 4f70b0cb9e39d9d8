//! Asking the catalog for what the user picked, and showing what comes of it.

use super::worker::WorkerResult;
use super::{App, ExitCause, PresetUse, Redraw, Screen};
use crate::cancel::CancelToken;
use crate::run::protocol::{Command, Phase, Tone};
use crate::show::tui::catalog::{OnQuit, OpenRun, OpenStudy, Opened, Request};
use crate::show::tui::overlay::Overlay;
use crate::show::tui::profiler::Profiler;
use crate::show::tui::race::Race;

/// A pick that the catalog is at work on. A new one takes the place of the last.
pub struct PendingPick {
    number: u64,
    pub request: Request,
    pub token: CancelToken,
    /// Of its progress bar. A try has none, and the keys go on working meanwhile.
    pub title: Option<&'static str>,
    /// Once it is done, the dashboard quits.
    pub is_last: bool,
}

impl App {
    /// Begins a pick, behind a progress bar.
    pub(super) fn open(&mut self, request: Request) {
        let title = match request {
            Request::Export { .. } | Request::Report(_) | Request::Predict { .. } => "Writing",
            Request::Keep(_) => "Replaying it into a run of its own",
            Request::Stop(_) => "Stopping",
            Request::Remove(_) => "Removing",
            _ => "Loading",
        };
        self.begin_task(request, Some(title));
    }

    /// Opens another try of the run on show.
    pub(super) fn open_try(&mut self, request: Request) {
        self.begin_task(request, None);
    }

    fn begin_task(&mut self, request: Request, title: Option<&'static str>) {
        self.tasks_begun += 1;
        let number = self.tasks_begun;
        let token = CancelToken::default();
        self.pending_pick = Some(PendingPick {
            number,
            request: request.clone(),
            token: token.clone(),
            title,
            is_last: false,
        });
        let catalog = self.catalog.clone();
        self.workers.spawn(move || {
            let outcome = Box::new(catalog.open(&request, &token));
            WorkerResult::Opened { pick: number, outcome }
        });
    }

    pub(super) fn is_making_a_try(&self) -> bool {
        matches!(self.preset_use, Some(PresetUse::Try))
            || matches!(self.pending_pick, Some(PendingPick { request: Request::Try { .. }, .. }))
    }

    /// A failure is shown in place, and leaves the run on show alone.
    pub(super) fn finish_pick(&mut self, number: u64, outcome: Result<Opened, String>) -> Redraw {
        let Some(pick) = self.pending_pick.take_if(|pick| pick.number == number) else {
            return Redraw::Needless;
        };
        self.opens_a_try = pick.title.is_none();
        match outcome {
            Ok(_) if pick.is_last => self.leave(ExitCause::Quit),
            Ok(opened) => {
                if matches!(pick.request, Request::Again(_)) && self.owns_run() {
                    self.send(Command::Stop);
                }
                self.show(opened);
            }
            Err(problem) if self.opens_a_try => {
                self.edits.clear();
                if let Some(run) = &mut self.run {
                    run.draft = None;
                }
                self.notify(Tone::Warning, problem);
            }
            Err(problem) => {
                let lines = vec![Tone::Plain.says(problem)];
                self.overlay = Some(Overlay::text("That did not work", lines));
            }
        }
        Redraw::Now
    }

    pub(super) fn show(&mut self, opened: Opened) {
        match opened {
            Opened::Run(run) => self.connect(run),
            Opened::Study(OpenStudy { folder, board, boards }) => {
                self.race = Some(Race::new(folder, board));
                self.boards = boards;
                self.go(Screen::Race);
            }
            Opened::Model(explorer) => {
                self.bare_model = Some(Profiler::new(explorer));
                self.go(Screen::Model);
            }
            Opened::Columns { file, columns, guess } => {
                self.overlay = Some(Overlay::targets(&file, columns, guess));
            }
            Opened::Done(sentence) => {
                self.notify(Tone::Good, sentence);
                self.poll_soon();
            }
        }
    }

    /// The run is on show from its first frame. Until then an earlier try stays up.
    fn connect(&mut self, run: OpenRun) {
        if self.on_quit() == Some(OnQuit::Detach) && self.phase() == Some(Phase::Paused) {
            self.send(Command::Detach);
        }
        self.connection = Some(run);
        self.unanswered = 0;
        self.preset_use = None;
        if !self.opens_a_try {
            self.run = None;
            self.edits.clear();
            self.go(Screen::Run);
        } else if !self.edits.is_empty() {
            self.ask_for_preset(PresetUse::Try);
        }
        // The user quit while this was opening, and the trainer that was to answer is no longer
        // heard.
        if let Some(cause) = self.leaving.take() {
            self.leave(cause);
        }
    }
}
