//! The profiler's keys, and its slow work: loading the model, and finding an optimum.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use super::tasks::News;
use super::{App, Place};
use crate::cancel::CancelToken;
use crate::explore::{Explorer, Point, Problem};
use crate::protocol::Tone;
use crate::tui::catalog::{Opened, Pick};
use crate::tui::keys::{Action, View, WhatIf};
use crate::tui::overlay::Overlay;
use crate::tui::profiler::{NO_ROWS, Profiler};

/// A run in training is saved about this often.
const RELOAD: Duration = Duration::from_secs(2);
/// Reloading takes no more than one part in this many of the time.
const RELOAD_SHARE: u32 = 10;

pub enum Finding {
    Model { run: PathBuf, explorer: Option<Arc<Explorer>>, took: Duration },
    Optimum { of: Arc<Explorer>, point: Result<Point, String> },
}

impl App {
    /// The one on show.
    pub(super) fn profiler(&mut self) -> Option<&mut Profiler> {
        match self.place {
            Place::Model => self.bare_model.as_mut(),
            Place::Run => self.scene.as_mut()?.profiler_on_show(),
            Place::Top | Place::Race => None,
        }
    }

    /// None for a key that is not the profiler's.
    pub(super) fn perform_in_profiler(&mut self, action: Action) -> Option<Result<(), String>> {
        let profiler = self.profiler()?;
        match action {
            Action::Scroll(lines) => profiler.select(lines),
            Action::Target => profiler.next_output(),
            Action::WhatIf(WhatIf::Move(steps)) => profiler.nudge(steps),
            Action::WhatIf(WhatIf::Lock) => profiler.locked[profiler.selected] ^= true,
            Action::WhatIf(WhatIf::Typical) => profiler.go_to(profiler.explorer.typical()),
            Action::WhatIf(WhatIf::Map) => return Some(profiler.toggle_map()),
            Action::WhatIf(WhatIf::Worst(step)) => return Some(profiler.step_through_worst(step)),
            Action::WhatIf(WhatIf::Type) => {
                self.overlay = Some(Overlay::input_value(
                    profiler.explorer.clone(),
                    profiler.selected,
                    &profiler.point,
                ))
            }
            Action::WhatIf(WhatIf::Row) if profiler.explorer.rows.is_empty() => {
                return Some(Err(NO_ROWS.into()));
            }
            Action::WhatIf(WhatIf::Row) => {
                self.overlay = Some(Overlay::row(profiler.explorer.clone()))
            }
            Action::WhatIf(WhatIf::Extreme { is_greatest }) => self.seek(is_greatest),
            _ => return None,
        }
        Some(Ok(()))
    }

    fn seek(&mut self, is_greatest: bool) {
        let news = self.news.0.clone();
        let Some(Profiler { explorer, point, locked, output, .. }) = self.profiler() else {
            return;
        };
        let (of, point, locked, output) =
            (explorer.clone(), point.clone(), locked.clone(), *output);
        thread::spawn(move || {
            let optima = Problem::of_output(&of, output, is_greatest, &point, &locked).optima(1);
            let point = optima.map(|mut all| all.swap_remove(0));
            let point =
                point.map_err(|_| "With these locks no setting is like those in the data.".into());
            news.send(News::Finding(Finding::Optimum { of, point })).ok();
        });
        self.notify(Tone::Plain, "Searching…");
    }

    /// Loads the run's model again if view 6 is on show, and the model may have changed.
    pub(super) fn refresh_profiler(&mut self) {
        let is_on_show = self.view() == View::Inputs;
        let Some(scene) = self.scene.as_mut().filter(|_| is_on_show) else { return };
        let frame = &scene.latest;
        let moment = (frame.status.row.step, frame.ending.is_some());
        let is_due = scene.what_if.next_load.is_none_or(|due| due <= Instant::now())
            || frame.ending.is_some();
        if scene.what_if.is_loading || scene.what_if.moment == Some(moment) {
            return;
        }
        if !is_due {
            self.next_poll = self.next_poll.into_iter().chain(scene.what_if.next_load).min();
            return;
        }
        scene.what_if.is_loading = true;
        scene.what_if.moment = Some(moment);
        let (run, catalog, news) =
            (scene.folder.clone(), self.catalog.clone(), self.news.0.clone());
        thread::spawn(move || {
            let began = Instant::now();
            let explorer = match catalog.open(&Pick::Model(run.clone()), &CancelToken::default()) {
                Ok(Opened::Model(explorer)) => Some(explorer),
                _ => None,
            };
            news.send(News::Finding(Finding::Model { run, explorer, took: began.elapsed() })).ok();
        });
    }

    pub(super) fn take_finding(&mut self, finding: Finding) {
        match finding {
            Finding::Model { run, explorer, took } => {
                let Some(scene) = self.scene.as_mut().filter(|scene| scene.folder == run) else {
                    return;
                };
                let what_if = &mut scene.what_if;
                what_if.is_loading = false;
                what_if.next_load = Some(Instant::now() + RELOAD.max(took * RELOAD_SHARE));
                match (&mut what_if.profiler, explorer) {
                    (Some(profiler), Some(explorer)) => profiler.take_model(explorer),
                    (profiler, explorer) => *profiler = explorer.map(Profiler::new),
                }
            }
            Finding::Optimum { of, point } => {
                let Some(profiler) =
                    self.profiler().filter(|own| own.explorer.factors == of.factors)
                else {
                    return;
                };
                match point.map(|point| profiler.go_to(point)) {
                    Ok(()) => self.notify(
                        Tone::Good,
                        "That is the surest extreme among settings like those in the data.",
                    ),
                    Err(why_not) => self.notify(Tone::Warning, why_not),
                }
            }
        }
    }
}
