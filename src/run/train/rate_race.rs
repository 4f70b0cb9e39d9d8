//! A race of rates and momentums around the present ones, from the present weights.
//!
//! It runs on copies of the state and on a thread of its own, so the run neither waits nor changes.
//! The lanes take an epoch each in turn, and are only ever compared after equally many.
//!
//! Each takes 100, or as many as fit in 8 seconds and at least 3, and is ranked by its mean error
//! over the last quarter of them.

use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::Sender;

use super::session::Session;
use super::state::{Place, State};
use super::{TrainError, rules};
use crate::cancel::{CancelToken, Cancelled};
use crate::data::Dataset;
use crate::learn::LossKind;
use crate::math::stats::mean;
use crate::run::protocol::{Change, Contender, Event, RateRace, Waypoint};
use crate::run::scenario::Plan;
use crate::setting::{SettingValue, StepDirection};
use crate::text::brief;

const RATE_FACTORS: [f64; 5] = [0.1, 0.3, 1.0, 3.0, 10.0];
/// A short race favours a rate that is about to blow up, so it is as long as the time allows.
const EPOCHS: std::ops::RangeInclusive<u64> = 3..=100;
const TIME: Duration = Duration::from_secs(8);
const REPORT_PERIOD: Duration = Duration::from_millis(100);

/// A race under way, which ends when this is dropped.
pub struct RaceHandle(CancelToken);

impl Drop for RaceHandle {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

/// One pair of values, and how it fares.
struct Lane {
    state: State,
    contender: Contender,
    is_out: bool,
}

/// Sends the standings to `viewer` as they change.
pub fn begin(session: &Session, viewer: Sender<Event>) -> Result<RaceHandle, TrainError> {
    let plan = session.trail().plan;
    let token = CancelToken::default();
    let lanes = lanes(session, &plan, &token)?;
    let handle = RaceHandle(token.clone());
    thread::spawn(move || run(lanes, &plan, &viewer, &token).ok());
    Ok(handle)
}

/// Of a run that has ended, they begin where it would go on.
fn lanes(session: &Session, plan: &Plan, token: &CancelToken) -> Result<Vec<Lane>, TrainError> {
    let mut start = session.progress().state.clone();
    let lifting = session.ended().map(|stop| rules::lift(stop, session.progress(), plan));
    for change in lifting.unwrap_or_default() {
        start.steer(&change, plan, Place::default(), token)?;
    }
    let settings = start.learner.settings();
    let find = |name: &str| settings.iter().find(|current| current.setting.name == name);
    let rate = find("lr").or(find("mu")).ok_or(TrainError::NoRate)?;
    let momentums = find("momentum").map_or(vec![None], |now| momentums(now).map(Some).collect());
    let mut lanes = Vec::new();
    for rate in rates(rate) {
        for momentum in &momentums {
            let values: Vec<&SettingValue> = [&rate].into_iter().chain(momentum).collect();
            let mut lane = Lane::new(start.clone(), &values, plan, token)?;
            lane.contender.name = (lanes.len() + 1).to_string();
            if values.iter().all(|&value| settings.contains(value)) {
                lane.contender.note = "as now".into();
            }
            lanes.push(lane);
        }
    }
    Ok(lanes)
}

/// The present one as it is, and the others rounded.
fn rates(now: &SettingValue) -> impl Iterator<Item = SettingValue> {
    let scaled = |factor: f64| match factor {
        1.0 => Some(now.value),
        _ => now.setting.parse(&format!("{:.1e}", now.value * factor)).ok(),
    };
    RATE_FACTORS.into_iter().filter_map(scaled).map(|value| SettingValue { value, ..now.clone() })
}

/// A key's step to either side.
fn momentums(now: &SettingValue) -> impl Iterator<Item = SettingValue> {
    let step = |direction| now.setting.stepped(now.value, direction);
    let mut values = vec![step(StepDirection::Down), now.value, step(StepDirection::Up)];
    values.dedup();
    values.into_iter().map(|value| SettingValue { value, ..now.clone() })
}

fn run(
    mut lanes: Vec<Lane>,
    plan: &Plan,
    viewer: &Sender<Event>,
    token: &CancelToken,
) -> Result<(), Cancelled> {
    let from_epoch = lanes.first().map_or(0, |lane| lane.state.epoch);
    let began = Instant::now();
    let mut next_report = began;
    for epochs in 1..=*EPOCHS.end() {
        for lane in lanes.iter_mut().filter(|lane| !lane.is_out) {
            token.check()?;
            lane.take_epoch(&plan.data, token)?;
        }
        let is_over =
            epochs == *EPOCHS.end() || (epochs >= *EPOCHS.start() && began.elapsed() > TIME);
        if is_over || Instant::now() >= next_report {
            let contenders = lanes.iter().map(|lane| lane.contender.clone()).collect();
            let race = RateRace { from_epoch, epochs, is_over, contenders };
            viewer.send_timeout(Event::RateRace(race), TIME).map_err(|_| Cancelled)?;
            next_report = Instant::now() + REPORT_PERIOD;
        }
        if is_over {
            break;
        }
    }
    Ok(())
}

impl Lane {
    fn new(
        mut state: State,
        values: &[&SettingValue],
        plan: &Plan,
        token: &CancelToken,
    ) -> Result<Self, TrainError> {
        let mut contender = Contender::default();
        for SettingValue { setting, value, .. } in values {
            let change = Change::Set { setting: setting.name.to_string(), value: *value };
            state.steer(&change, plan, Place::default(), token)?;
            contender.settings.push((setting.name.to_string(), brief(*value)));
        }
        let row = state.row(Place::default(), 0.0);
        let rows = if row.losses.validation.is_some() { "validation" } else { "training" };
        let scaled = if state.scaled_differs { "scaled " } else { "" };
        let loss = state.learner.loss_kind().label().replace("MSE", "RMSE");
        contender.measure = format!("{rows} {scaled}{loss}");
        let mut lane = Self { state, contender, is_out: false };
        lane.contender.trace.0.push(Waypoint { epoch: 0, seconds: 0.0, error: lane.error() });
        Ok(lane)
    }

    /// As the run's chart has it.
    fn error(&self) -> f64 {
        let loss = self.state.row(Place::default(), 0.0).charted().deciding().unwrap_or(f64::NAN);
        if self.state.learner.loss_kind() == LossKind::Mse { loss.sqrt() } else { loss }
    }

    /// Its error is its mean over the last quarter, so that one lucky epoch wins nothing.
    fn take_epoch(&mut self, data: &Dataset, token: &CancelToken) -> Result<(), Cancelled> {
        let began = Instant::now();
        self.is_out = self.state.step(data, Place::default(), token)?.is_some();
        if self.state.has_diverged() || !self.error().is_finite() {
            self.is_out = true;
            self.contender.error = None;
            self.contender.note = "diverged".into();
            return Ok(());
        }
        let error = self.error();
        let points = &mut self.contender.trace.0;
        let seconds =
            points.last().map_or(0.0, |last| last.seconds) + began.elapsed().as_secs_f64();
        points.push(Waypoint { epoch: points.len() as u64, seconds, error });
        let latest = points.iter().rev().take(points.len().div_ceil(4));
        self.contender.error = Some(mean(latest.map(|point| point.error)));
        Ok(())
    }
}
