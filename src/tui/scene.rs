//! One run on show: the latest from its trainer, and where the user is looking.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use super::catalog::{Tries, Try};
use super::chart::Chart;
use super::field::Field;
use super::keys::View;
use super::playback::Playback;
use super::profiler::Profiler;
use crate::knob::Setting;
use crate::protocol::{Bucket, Frame, Intro, Job, Problem, Snapshot, Span, Track};
use crate::view::{self, NextStep};

pub struct Scene {
    pub folder: PathBuf,
    pub intro: Arc<Intro>,
    /// What the panes draw: the latest frame, but for a picture that is older or is the cursor's.
    pub frame: Arc<Frame>,
    pub latest: Arc<Frame>,
    pub view: View,
    /// Counts presses of the key that lets each pane in turn fill the window.
    pub filled: Option<usize>,
    pub chart: Chart,
    pub playback: Playback,
    pub selected: Field,
    /// Whether the settings that are seldom used are on show.
    pub is_unfolded: bool,
    /// Values that were asked for and are not yet confirmed. They show at once.
    pub pending: Vec<(String, f64)>,
    /// The problem with the edits whose try has not begun.
    pub draft: Option<Problem>,
    pub tries: Tries,
    /// The number of the try that was on show before, and its deciding loss by epoch.
    pub earlier_try: Option<(usize, Vec<(u64, Span)>)>,
    /// Counts presses of the key for the next target, whatever the view has to choose from.
    pub target: usize,
    /// A row counted through all the weight sheets, and a column.
    pub cell: (usize, usize),
    pub scroll: usize,
    pub what_if: WhatIfState,
    /// How far a long step has come.
    pub busy: Option<f64>,
}

/// The profiler of view 6, and how it keeps up with the run.
#[derive(Default)]
pub struct WhatIfState {
    /// None for a model that cannot be asked.
    pub profiler: Option<Profiler>,
    pub shows_means: bool,
    pub is_loading: bool,
    /// The step, and whether training had ended, when the model was last asked for.
    pub moment: Option<(u64, bool)>,
    pub next_load: Option<Instant>,
}

/// The knobs that are never folded away, in their order.
const LEADING: [&str; 4] = ["lr", "mu", "momentum", "pace"];

impl Scene {
    pub fn new(folder: PathBuf, intro: Arc<Intro>, frame: Arc<Frame>) -> Self {
        let mut chart = Chart::default();
        chart.linear = !intro.loss_kind.is_open_ended();
        Self {
            folder,
            intro,
            latest: frame.clone(),
            frame,
            view: View::default(),
            filled: None,
            chart,
            playback: Playback::default(),
            selected: Field::default(),
            is_unfolded: false,
            pending: Vec::new(),
            draft: None,
            tries: Tries::default(),
            earlier_try: None,
            target: 0,
            cell: (0, 0),
            scroll: 0,
            what_if: WhatIfState::default(),
            busy: None,
        }
    }

    /// Takes over the user's place from another try of the same run.
    pub fn follow_on(&mut self, earlier: Self) {
        let is_rival =
            earlier.intro.targets == self.intro.targets && earlier.intro.loss == self.intro.loss;
        if is_rival && earlier.folder != self.folder {
            let track = earlier.deciding_track();
            let buckets = earlier.latest.timeline.curve.buckets().iter();
            let curve = buckets.filter_map(|own| Some((own.last, own.span(track)?))).collect();
            self.earlier_try = Some((earlier.own_try().map_or(1, |own| own.number), curve));
            self.chart.linear = earlier.chart.linear;
        }
        self.chart.squared = earlier.chart.squared;
        self.view = earlier.view;
        self.filled = earlier.filled;
        self.selected = earlier.selected;
        self.is_unfolded = earlier.is_unfolded;
        self.what_if.profiler = earlier.what_if.profiler;
        self.draft = earlier.draft;
        self.tries = earlier.tries;
    }

    pub fn profiler_on_show(&mut self) -> Option<&mut Profiler> {
        self.what_if
            .profiler
            .as_mut()
            .filter(|_| self.view == View::Inputs && !self.what_if.shows_means)
    }

    pub fn take_frame(&mut self, frame: Arc<Frame>) {
        self.chart.follow(&self.latest, &frame);
        self.latest = frame;
        self.busy = None;
        self.compose(false);
    }

    fn wanted_picture(&self) -> &Arc<Snapshot> {
        self.playback.still.as_ref().map_or(&self.latest.snapshot, |still| &still.snapshot)
    }

    pub fn has_newer_picture(&self) -> bool {
        !Arc::ptr_eq(self.wanted_picture(), &self.frame.snapshot)
    }

    /// Makes the frame to draw. True if its picture is a new one.
    pub fn compose(&mut self, may_change_picture: bool) -> bool {
        let changes = may_change_picture && self.has_newer_picture();
        let snapshot = if changes { self.wanted_picture() } else { &self.frame.snapshot }.clone();
        self.frame = if Arc::ptr_eq(&snapshot, &self.latest.snapshot) {
            self.latest.clone()
        } else {
            Arc::new(Frame { snapshot, ..Frame::clone(&self.latest) })
        };
        changes
    }

    /// The loss that chooses the best epoch.
    pub fn deciding_track(&self) -> Track {
        if self.frame.status.row.losses[1].is_some() { Track::Validation } else { Track::Train }
    }

    /// The figures at the cursor.
    pub fn at_cursor(&self) -> Option<&Bucket> {
        let cursor = self.chart.cursor?;
        let window = self.chart.window(&self.frame);
        let buckets = view::visible(&self.frame.timeline.curve, &self.chart.detail, window);
        buckets.into_iter().find(|bucket| bucket.last >= cursor)
    }

    pub fn problem(&self) -> Option<&Problem> {
        self.draft.as_ref().or(self.intro.problem.as_ref())
    }

    /// The try on show, if there are several.
    pub fn own_try(&self) -> Option<&Try> {
        let all = &self.tries.all;
        all.iter().find(|own| own.folder == self.folder).filter(|_| all.len() > 1)
    }

    /// What the verdict advises: the step, the finding, and what the step does.
    pub fn advice(&self) -> Option<(NextStep, &'static str, String)> {
        view::next_step(self.frame.ending.as_ref()?.advice?, self.intro.problem.as_ref()?)
    }

    /// The lines of the settings pane.
    pub fn fields(&self) -> Vec<Field> {
        let is_leading = |name: &String| {
            LEADING.contains(&name.as_str()) || Some(name.as_str()) == self.rate_knob()
        };
        let names = self.settings().into_iter().map(|setting| setting.knob.name.to_string());
        let (leading, others): (Vec<_>, Vec<_>) = names.partition(is_leading);
        let mut fields = self.problem().map(Field::of_problem).unwrap_or_default();
        fields.push(Field::Algorithm);
        fields.extend(leading.into_iter().map(Field::Knob));
        fields.push(Field::More);
        if self.is_unfolded {
            fields.extend(others.into_iter().map(Field::Knob));
        }
        fields
    }

    /// The chosen line, or the first if that one has gone.
    pub fn field(&self) -> Field {
        let mut fields = self.fields();
        if fields.contains(&self.selected) { self.selected.clone() } else { fields.swap_remove(0) }
    }

    /// Every knob that applies, pending values included.
    pub fn settings(&self) -> Vec<Setting> {
        let status = &self.frame.status;
        let applies = |setting: &&Setting| match &*setting.knob.name {
            "max_fail" => status.row.val_fail.is_some(),
            "min_grad" | "min_step" => status.row.gradient.is_some(),
            "goal" => self.intro.loss_kind.has_goal(),
            _ => true,
        };
        let mut all: Vec<_> =
            status.limits.iter().chain(&status.settings).filter(applies).cloned().collect();
        for setting in &mut all {
            let asked = self.pending.iter().rfind(|(name, _)| *name == setting.knob.name);
            setting.value = asked.map_or(setting.value, |&(_, value)| value);
        }
        let rank = |name: &str| LEADING.iter().position(|leading| *leading == name);
        all.sort_by_key(|own| {
            (
                Some(&*own.knob.name) != self.rate_knob(),
                rank(&own.knob.name).unwrap_or(LEADING.len()),
            )
        });
        all
    }

    pub fn setting(&self, name: &str) -> Option<Setting> {
        self.settings().into_iter().find(|setting| setting.knob.name == name)
    }

    /// The knob that + and - move: the learning rate, or else mu, or else the main one.
    pub fn rate_knob(&self) -> Option<&str> {
        let names = || self.frame.status.settings.iter().map(|setting| &*setting.knob.name);
        ["lr", "mu"].into_iter().find(|&rate| names().any(|name| name == rate)).or(names().next())
    }

    /// How many targets there are to choose among.
    pub fn targets(&self) -> usize {
        self.frame.snapshot.samples[0].actual.len().max(1)
    }

    pub fn target(&self) -> usize {
        self.target % self.targets()
    }

    pub fn target_name(&self) -> &str {
        self.intro.targets.get(self.target()).map_or("", String::as_str)
    }

    pub fn has_classes(&self) -> bool {
        self.intro.job == Job::Classification
    }

    pub fn label(&self, class: f64) -> &str {
        self.intro.labels.get(class as usize).map_or("(new)", String::as_str)
    }
}
