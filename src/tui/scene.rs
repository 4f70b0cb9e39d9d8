//! One run on show: the latest from its trainer, and where the user is looking.

use std::sync::Arc;

use super::chart::Chart;
use super::keys::View;
use crate::knob::Setting;
use crate::protocol::{Frame, Intro, Job};

pub struct Scene {
    pub intro: Arc<Intro>,
    pub frame: Arc<Frame>,
    pub view: View,
    pub chart: Chart,
    /// The name of the chosen setting.
    pub selected: Option<String>,
    /// Values that were asked for and are not yet confirmed. They show at once.
    pub pending: Vec<(String, f64)>,
    /// Counts presses of the key for the next target, whatever the view has to choose from.
    pub target: usize,
    /// A row counted through all the weight sheets, and a column.
    pub cell: (usize, usize),
    pub scroll: usize,
    /// How far a long step has come.
    pub busy: Option<f64>,
}

/// The settings that lead the tuning pane, in this order.
const LEADING: [&str; 6] = ["lr", "mu", "momentum", "pace", "epochs", "goal"];

impl Scene {
    pub fn new(intro: Arc<Intro>, frame: Arc<Frame>) -> Self {
        let mut chart = Chart::default();
        chart.linear = !intro.loss_kind.is_open_ended();
        Self {
            intro,
            frame,
            view: View::default(),
            chart,
            selected: None,
            pending: Vec::new(),
            target: 0,
            cell: (0, 0),
            scroll: 0,
            busy: None,
        }
    }

    /// Every setting as the tuning pane lists it, pending values included.
    pub fn settings(&self) -> Vec<Setting> {
        let status = &self.frame.status;
        let applies = |setting: &&Setting| match &*setting.knob.name {
            "max_fail" => status.row.val_fail.is_some(),
            "min_grad" | "min_step" => status.row.gradient.is_some(),
            "goal" => self.intro.loss_kind.has_goal(),
            _ => true,
        };
        let mut all: Vec<_> =
            status.settings.iter().chain(&status.limits).filter(applies).cloned().collect();
        for setting in &mut all {
            let asked = self.pending.iter().rfind(|(name, _)| *name == setting.knob.name);
            setting.value = asked.map_or(setting.value, |&(_, value)| value);
        }
        // An algorithm's first knob is its main one, whatever it is called.
        let main = status.settings.first().map(|setting| &setting.knob.name);
        let rank =
            |name| LEADING.iter().position(|leading| *leading == name).unwrap_or(LEADING.len());
        all.sort_by_key(|s| (Some(&s.knob.name) != main, rank(s.knob.name.to_string())));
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
