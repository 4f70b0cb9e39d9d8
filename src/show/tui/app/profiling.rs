//! The profiler's keys, and its slow work: loading the model, and finding an optimum.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::worker::WorkerResult;
use super::{App, Screen};
use crate::cancel::CancelToken;
use crate::model::explore::{Explorer, InputPoint, Optimisation};
use crate::run::protocol::{AnswerKind, Miss, Tone};
use crate::setting::StepDirection;
use crate::show::tui::action::{Action, View, WhatIf};
use crate::show::tui::catalog::{Opened, Request};
use crate::show::tui::overlay::Overlay;
use crate::show::tui::profiler::{NO_ROWS, Profiler};
use crate::show::view::worst_rows;

/// A run in training is saved about this often.
const RELOAD: Duration = Duration::from_secs(2);
/// Reloading takes no more than one part in this many of the time.
const RELOAD_SHARE: u32 = 10;

impl App {
    /// The one on show.
    pub(super) fn profiler(&mut self) -> Option<&mut Profiler> {
        match self.screen {
            Screen::Model => self.bare_model.as_mut(),
            Screen::Run => self.run.as_mut()?.profiler_on_show(),
            Screen::Top | Screen::Race => None,
        }
    }

    /// None for a key that is not the profiler's.
    pub(super) fn perform_in_profiler(&mut self, action: Action) -> Option<Result<(), String>> {
        let profiler = self.profiler()?;
        match action {
            Action::Scroll(lines) => profiler.select(lines),
            Action::Across(StepDirection::Up) => profiler.nudge(1.0),
            Action::Across(StepDirection::Down) => profiler.nudge(-1.0),
            Action::Open => {
                let explorer = profiler.explorer.clone();
                self.overlay =
                    Some(Overlay::input_value(explorer, profiler.selected, &profiler.point));
            }
            Action::Target => profiler.next_output(),
            Action::WhatIf(action) => return Some(self.what_if(action)),
            _ => return None,
        }
        Some(Ok(()))
    }

    fn what_if(&mut self, action: WhatIf) -> Result<(), String> {
        let Some(profiler) = self.profiler() else { return Ok(()) };
        let explorer = profiler.explorer.clone();
        match action {
            WhatIf::Lock => profiler.toggle_lock(),
            WhatIf::Typical => profiler.go_to(explorer.typical()),
            WhatIf::Map => profiler.toggle_map()?,
            WhatIf::Worst(step) => profiler.step_through_worst(step)?,
            WhatIf::Row if explorer.rows.is_empty() => return Err(NO_ROWS.into()),
            WhatIf::Row => self.overlay = Some(Overlay::row(explorer)),
            WhatIf::Extreme { is_greatest } => self.seek_optimum(is_greatest),
        }
        Ok(())
    }

    fn seek_optimum(&mut self, is_greatest: bool) {
        let Some(profiler) = self.profiler() else { return };
        let explorer = profiler.explorer.clone();
        let output = profiler.output;
        let start = profiler.point.clone();
        let locked = profiler.locked.clone();
        self.workers.spawn(move || {
            let optima =
                Optimisation::of_output(&explorer, output, is_greatest, &start, &locked).optima(1);
            let point = optima.ok().map(|mut optima| optima.swap_remove(0));
            WorkerResult::Optimum { explorer, point }
        });
        self.notify(Tone::Plain, "Searching…");
    }

    pub(super) fn take_optimum(&mut self, explorer: &Explorer, point: Option<InputPoint>) {
        let has_same_inputs =
            |profiler: &&mut Profiler| profiler.explorer.factors == explorer.factors;
        let Some(profiler) = self.profiler().filter(has_same_inputs) else { return };
        if let Some(point) = point {
            profiler.go_to(point);
            self.notify(
                Tone::Good,
                "That is the surest extreme among inputs like those in the data.",
            );
        } else {
            self.notify(Tone::Warning, "With these locks no inputs are like those in the data.");
        }
    }

    /// Loads the run's model again if view 6 is on show, and the model may have changed.
    pub(super) fn refresh_profiler(&mut self) {
        let Some(run) = &mut self.run else { return };
        let what_if = &mut run.what_if;
        let has_ended = run.latest.ending.is_some();
        let moment = (run.latest.status.row.step, has_ended);
        let is_on_show = self.screen == Screen::Run && run.view == View::Inputs;
        if !is_on_show || what_if.is_loading || what_if.moment == Some(moment) {
            return;
        }
        if !has_ended && what_if.next_load.is_some_and(|due| due > Instant::now()) {
            self.next_poll = self.next_poll.into_iter().chain(what_if.next_load).min();
            return;
        }
        what_if.is_loading = true;
        what_if.moment = Some(moment);
        let folder = run.folder.clone();
        let catalog = self.catalog.clone();
        self.workers.spawn(move || {
            let began = Instant::now();
            let explorer =
                match catalog.open(&Request::Model(folder.clone()), &CancelToken::default()) {
                    Ok(Opened::Model(explorer)) => Some(explorer),
                    _ => None,
                };
            WorkerResult::Model { folder, explorer, took: began.elapsed() }
        });
    }

    pub(super) fn take_model(
        &mut self,
        folder: &Path,
        explorer: Option<Arc<Explorer>>,
        took: Duration,
    ) {
        let Some(run) = self.run.as_mut().filter(|run| run.folder == folder) else { return };
        let what_if = &mut run.what_if;
        what_if.is_loading = false;
        what_if.next_load = Some(Instant::now() + RELOAD.max(took * RELOAD_SHARE));
        match (&mut what_if.profiler, explorer) {
            (Some(profiler), Some(explorer)) => profiler.take_model(explorer),
            (profiler, explorer) => *profiler = explorer.map(Profiler::new),
        }
        self.show_opened_row();
    }

    /// Takes the chosen one of the worst rows to the profiler.
    pub(super) fn open_worst_row(&mut self) -> Result<(), String> {
        let Some(run) = &mut self.run else { return Ok(()) };
        if run.run_info.answer_kind == AnswerKind::Series {
            return Err("A row of a series rests on its past, and cannot be asked alone.".into());
        }
        let worst = worst_rows(&run.frame.snapshot, run.target());
        let (_, miss) = worst.get(run.scroll.get()).or(worst.last()).ok_or("No row is listed.")?;
        run.what_if.opened_row = Some(Miss::clone(miss));
        run.what_if.shows_means = false;
        run.show(View::Inputs);
        self.show_opened_row();
        Ok(())
    }

    fn show_opened_row(&mut self) {
        let Some(run) = &mut self.run else { return };
        let target = run.target();
        if let Some(profiler) = &mut run.what_if.profiler
            && let Some(miss) = run.what_if.opened_row.take()
        {
            profiler.load_miss(&miss, target);
        }
    }
}
