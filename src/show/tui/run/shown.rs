//! One run on show: the latest from its trainer, and where the user is looking.

use std::cell::Cell;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use super::field::Field;
use super::playback::Playback;
use super::viewport::Viewport;
use super::walk::Walk;
use crate::run::protocol::{
    AnswerKind, Bucket, Frame, LessonStep, Miss, OptionValues, Phase, RunInfo, Snapshot, THRESHOLD,
    WorkedRow,
};
use crate::setting::{SettingValue, StepDirection};
use crate::show::tui::action::View;
use crate::show::tui::catalog::{Tries, Try};
use crate::show::tui::profiler::Profiler;
use crate::show::view::{self, PATIENCE, Suggestion, WeightGrid};

/// All that a run's panes draw from.
pub struct ShownRun {
    pub folder: PathBuf,
    pub run_info: Arc<RunInfo>,
    /// What the panes draw: the latest frame, but for a snapshot that is older or is the cursor's.
    pub frame: Arc<Frame>,
    /// The trainer's last frame.
    pub latest: Arc<Frame>,
    pub view: View,
    /// The pane that fills the window, by its place among the view's.
    pub filled: Option<usize>,
    pub viewport: Viewport,
    pub playback: Playback,
    /// The line of the settings pane that the user chose.
    pub selected: Option<Field>,
    /// Whether the settings that are seldom used are on show.
    pub is_unfolded: bool,
    /// Values that were asked for and are not yet confirmed. They show at once.
    pub pending: Vec<(String, f64)>,
    /// The options, with the edits whose try has not begun.
    pub draft: Option<OptionValues>,
    pub tries: Tries,
    /// Counts presses of the key for the next target, whatever the view has to choose from.
    pub target: usize,
    /// The cursor among the weights: a row counted through all the grids, and a column.
    pub cell: (usize, usize),
    /// The first line of a list that is on show, or its chosen one. Drawing brings it back within the list.
    pub scroll: Cell<usize>,
    pub what_if: WhatIfState,
    pub walk: Walk,
    /// The step of the lesson that is on show.
    pub lesson_step: usize,
    /// How far a long step has come.
    pub busy: Option<f64>,
    /// For how many more frames the pictures name their epoch.
    dated_frames: u8,
}

/// The profiler of view 6, and how it keeps up with the run.
#[derive(Default)]
pub struct WhatIfState {
    /// None for a model that cannot be asked.
    pub profiler: Option<Profiler>,
    /// Whether the mean responses are on show in its place.
    pub shows_means: bool,
    pub is_loading: bool,
    /// The row to go to once the model has been loaded.
    pub opened_row: Option<Miss>,
    /// The step, and whether training had ended, when the model was last asked for.
    pub moment: Option<(u64, bool)>,
    /// When the model may next be loaded; none before the first time.
    pub next_load: Option<Instant>,
}

/// Pictures that have lagged name their epoch for this long, so that the name does not flicker.
const DATED_FRAMES: u8 = 30;
/// The settings that are never folded away, in their order.
const LEADING: [&str; 6] = ["lr", "mu", "momentum", "schedule", "batch", "pace"];

fn view_of(step: &LessonStep) -> Option<View> {
    View::OF_A_RUN.get(step.view?.checked_sub(1)?).copied()
}

impl ShownRun {
    /// With no zoom, on the overview or where its lesson begins.
    pub fn new(folder: PathBuf, run_info: Arc<RunInfo>, frame: Arc<Frame>) -> Self {
        let view = run_info.lesson.first().and_then(view_of).unwrap_or_default();
        let viewport = Viewport::new(!run_info.loss_kind.is_open_ended());
        Self {
            folder,
            run_info,
            latest: frame.clone(),
            frame,
            view,
            filled: None,
            viewport,
            playback: Playback::default(),
            selected: None,
            is_unfolded: false,
            pending: Vec::new(),
            draft: None,
            tries: Tries::default(),
            target: 0,
            cell: (0, 0),
            scroll: Cell::new(0),
            what_if: WhatIfState::default(),
            walk: Walk::default(),
            lesson_step: 0,
            busy: None,
            dated_frames: 0,
        }
    }

    /// Takes over the user's place from another try of the same run.
    pub fn follow_on(&mut self, earlier: Self) {
        let is_rival = earlier.run_info.targets == self.run_info.targets
            && earlier.run_info.loss == self.run_info.loss;
        if is_rival {
            self.viewport.linear = earlier.viewport.linear;
        }
        self.viewport.squared = earlier.viewport.squared;
        self.view = earlier.view;
        self.filled = earlier.filled;
        self.lesson_step = earlier.lesson_step;
        self.selected = earlier.selected;
        self.is_unfolded = earlier.is_unfolded;
        self.what_if.profiler = earlier.what_if.profiler;
        self.draft = earlier.draft;
        self.tries = earlier.tries;
    }

    /// Switches to a view, from its top and with all its panes.
    pub fn show(&mut self, view: View) {
        self.view = view;
        self.scroll.set(0);
        self.filled = None;
    }

    /// Goes to the lesson's next step or the one before, and to any view that it names.
    pub fn step_lesson(&mut self, direction: StepDirection) -> Result<(), &'static str> {
        let lesson = &self.run_info.lesson;
        let ahead = if direction == StepDirection::Up { 1 } else { -1 };
        let next = self.lesson_step.saturating_add_signed(ahead);
        let step = lesson.get(next).ok_or(match lesson.len() {
            0 => "This run has no lesson; `nntop train neuron` has one.",
            _ => "That was the last step. Esc leads to the top, which has the next lesson.",
        })?;
        if let Some(view) = view_of(step).filter(|&view| view != self.view) {
            self.show(view);
        }
        self.lesson_step = next;
        Ok(())
    }

    /// The row of the history that the cursor is on.
    pub fn step_at_cursor(&self) -> Option<u64> {
        self.latest.timeline.lineage.step_of(self.viewport.cursor?)
    }

    /// The row whose pass is on show.
    pub fn worked_row(&self) -> Option<&WorkedRow> {
        Some(&self.walk.inside()?.row).filter(|_| self.view == View::Inside)
    }

    /// None while another view is on show, or the mean responses.
    pub fn profiler_on_show(&mut self) -> Option<&mut Profiler> {
        let is_on_show = self.view == View::Inputs && !self.what_if.shows_means;
        self.what_if.profiler.as_mut().filter(|_| is_on_show)
    }

    /// Moves the cursor among the weights, and keeps it on one.
    pub fn move_cell(&mut self, down: isize, right: isize) {
        let grids = self.weight_grids();
        let widths: Vec<usize> = grids.iter().flat_map(|grid| &grid.cells).map(Vec::len).collect();
        let (row, column) = self.cell;
        let row = row.saturating_add_signed(down).min(widths.len().saturating_sub(1));
        let last_column = widths.get(row).map_or(0, |width| width.saturating_sub(1));
        self.cell = (row, column.saturating_add_signed(right).min(last_column));
    }

    /// The weights on show, layer by layer.
    pub fn weight_grids(&self) -> Vec<WeightGrid> {
        WeightGrid::all(&self.frame.snapshot.tables, &self.run_info)
    }

    /// Shows a new frame at once, but for its snapshot, which waits for [`Self::compose`].
    pub fn take_frame(&mut self, frame: Arc<Frame>) {
        self.viewport.follow(&self.latest, &frame);
        self.walk.follow(&self.latest, &frame);
        self.latest = frame;
        self.busy = None;
        self.show_snapshot(self.frame.snapshot.clone());
    }

    /// The latest or the cursor's. Numbers are read from it while the pictures may lag.
    pub fn newest_snapshot(&self) -> &Arc<Snapshot> {
        let past = self.playback.past_snapshot.as_ref();
        past.map_or(&self.latest.snapshot, |past| &past.snapshot)
    }

    /// Whether [`Self::compose`] would change the pictures, once they have been sent.
    pub fn has_pictures_to_update(&self) -> bool {
        let is_outdated = !Arc::ptr_eq(self.newest_snapshot(), &self.frame.snapshot);
        is_outdated || (self.dated_frames > 0 && self.is_at_rest())
    }

    fn is_at_rest(&self) -> bool {
        self.latest.status.phase != Phase::Training && !self.playback.is_playing()
    }

    /// Makes the frame to draw. Moving pictures are held until the terminal has them whole, or it
    /// would only ever get parts.
    pub fn compose(&mut self, has_sent_pictures: bool) {
        if has_sent_pictures || self.is_at_rest() {
            self.show_snapshot(self.newest_snapshot().clone());
        }
        let is_present = self.viewport.cursor.is_none() && self.latest.ending.is_none();
        let epoch = self.viewport.cursor.or(is_present.then_some(self.latest.status.row.epoch));
        let is_behind = epoch.is_some_and(|epoch| epoch != self.frame.snapshot.epoch);
        self.dated_frames = match self.is_at_rest() {
            true => 0,
            false if is_behind || !has_sent_pictures => DATED_FRAMES,
            false => self.dated_frames.saturating_sub(1),
        };
    }

    fn show_snapshot(&mut self, snapshot: Arc<Snapshot>) {
        self.frame = if Arc::ptr_eq(&snapshot, &self.latest.snapshot) {
            self.latest.clone()
        } else {
            Arc::new(Frame { snapshot, ..Frame::clone(&self.latest) })
        };
    }

    /// The epoch of the pictures, if they lag behind the one in the header.
    pub fn lagging_epoch(&self) -> Option<u64> {
        let epoch = self.frame.snapshot.epoch;
        let misses_cursor = self.viewport.cursor.is_some_and(|cursor| cursor != epoch);
        (self.dated_frames > 0 || misses_cursor).then_some(epoch)
    }

    /// The history within the zoom.
    pub fn visible_buckets(&self) -> Vec<&Bucket> {
        let window = self.viewport.window(&self.frame);
        view::visible(&self.frame.timeline.curve, &self.viewport.detail, window)
    }

    /// The figures at the cursor.
    pub fn at_cursor(&self) -> Option<&Bucket> {
        let cursor = self.viewport.cursor?;
        self.visible_buckets().into_iter().find(|bucket| bucket.last >= cursor)
    }

    /// With any edits whose try has not begun.
    pub fn options(&self) -> Option<&OptionValues> {
        self.draft.as_ref().or(self.run_info.options.as_ref())
    }

    /// The try on show, if there are several.
    pub fn this_try(&self) -> Option<&Try> {
        let all = &self.tries.all;
        all.iter().find(|one| one.folder == self.folder).filter(|_| all.len() > 1)
    }

    /// The verdict's advice, if a key can follow it.
    pub fn suggestion(&self) -> Option<Suggestion> {
        let advice = self.frame.ending.as_ref()?.advice?;
        view::suggestion(advice, self.run_info.options.as_ref()?)
    }

    /// The lines of the settings pane: what is tuned live, and then the options.
    pub fn fields(&self) -> Vec<Field> {
        let is_leading = |name: &str| LEADING.contains(&name) || Some(name) == self.rate_name();
        let all = self.all_fields();
        let is_folded =
            |field: &&Field| matches!(field, Field::Setting(_)) && !is_leading(field.name());
        let (folded, mut fields): (Vec<_>, Vec<_>) = all.iter().partition(is_folded);
        fields.push(&Field::More);
        if self.is_unfolded {
            fields.extend(folded);
        }
        fields.into_iter().cloned().collect()
    }

    /// All that can be given a value, folded away or not.
    pub fn all_fields(&self) -> Vec<Field> {
        let names = self.settings().into_iter().map(|current| current.setting.name.to_string());
        let options = self.options().map(Field::of_options).unwrap_or_default();
        names.map(Field::Setting).chain([Field::Algorithm]).chain(options).collect()
    }

    /// The chosen line, or the first if there is none or it has gone.
    pub fn field(&self) -> Field {
        let mut fields = self.fields();
        let chosen = self.selected.clone().filter(|chosen| fields.contains(chosen));
        chosen.unwrap_or_else(|| fields.swap_remove(0))
    }

    /// Every setting that applies, pending values included. The rate comes first.
    pub fn settings(&self) -> Vec<SettingValue> {
        let status = &self.frame.status;
        let applies = |current: &&SettingValue| match &*current.setting.name {
            PATIENCE => status.row.val_fail.is_some(),
            "min_grad" | "min_step" => status.row.gradient.is_some(),
            "goal" => self.run_info.loss_kind.has_goal(),
            _ => true,
        };
        let mut all: Vec<_> =
            status.limits.iter().chain(&status.settings).filter(applies).cloned().collect();
        for current in &mut all {
            let asked = self.pending.iter().rfind(|(name, _)| *name == current.setting.name);
            current.value = asked.map_or(current.value, |&(_, value)| value);
        }
        all.sort_by_key(|current| {
            let name = &*current.setting.name;
            let rank = LEADING.iter().position(|&leading| leading == name);
            (Some(name) != self.rate_name(), rank.unwrap_or(LEADING.len()))
        });
        all
    }

    /// One of [`Self::settings`].
    pub fn setting(&self, name: &str) -> Option<SettingValue> {
        self.settings().into_iter().find(|current| current.setting.name == name)
    }

    /// The setting that + and - move: the learning rate, or else mu, or else the algorithm's first.
    pub fn rate_name(&self) -> Option<&str> {
        let names = || self.frame.status.settings.iter().map(|current| &*current.setting.name);
        ["lr", "mu"].into_iter().find(|&rate| names().any(|name| name == rate)).or(names().next())
    }

    /// How many targets there are to choose among.
    pub fn targets(&self) -> usize {
        self.frame.snapshot.samples.train.actual.len().max(1)
    }

    /// The place of the target on show.
    pub fn target(&self) -> usize {
        self.target % self.targets()
    }

    /// Of the target on show.
    pub fn target_name(&self) -> &str {
        self.run_info.targets.get(self.target()).map_or("", String::as_str)
    }

    /// Whether the target is a class.
    pub fn has_classes(&self) -> bool {
        self.run_info.answer_kind == AnswerKind::Classification
    }

    /// A class with its column, such as `outcome = failed`.
    pub fn class_name(&self, class: usize) -> String {
        format!("{} = {}", self.target_name(), self.label(class as f64))
    }

    /// Of two classes once training has ended, the one last asked for or else the model's.
    pub fn threshold(&self) -> Option<f64> {
        let curves = self.latest.ending.as_ref()?.detection.as_ref()?;
        let asked = self.pending.iter().rfind(|(name, _)| name == THRESHOLD);
        Some(asked.map_or(curves.chosen.threshold, |&(_, value)| value))
    }

    /// The name of a class, by its number.
    pub fn label(&self, class: f64) -> &str {
        self.run_info.labels.get(class as usize).map_or("(new)", String::as_str)
    }
}
