//! A bounded set of earlier states, from which any row of the history can be recomputed.

use std::sync::Arc;

use super::TrainError;
use super::state::{Place, StartingPoint, State};
use crate::cancel::CancelToken;
use crate::run::protocol::{Change, JournalEntry};
use crate::run::scenario::Plan;

const MOST_FRAMES: usize = 64;
const MOST_BYTES: usize = 256 << 20;

/// All that decides the earlier states of the fit under way.
pub struct Trail {
    pub plan: Arc<Plan>,
    pub origin: StartingPoint,
    pub journal: Vec<JournalEntry>,
    pub keyframes: Keyframes,
}

/// States at evenly spaced steps; the spacing doubles whenever there are too many.
#[derive(Clone, Default)]
pub struct Keyframes {
    frames: Vec<Arc<Keyframe>>,
    /// The spacing is two to this power.
    level: u32,
}

struct Keyframe {
    step: u64,
    bytes: usize,
    state: State,
}

impl Keyframe {
    fn new(step: u64, state: &State) -> Arc<Self> {
        let counter = postcard::ser_flavors::Size::default();
        let bytes =
            postcard::serialize_with_flavor(&(&state.learner, &state.best.network), counter)
                .unwrap_or(0);
        Arc::new(Self { step, bytes, state: state.clone() })
    }
}

impl Keyframes {
    fn is_overfull(&self) -> bool {
        let bytes: usize = self.frames.iter().map(|frame| frame.bytes).sum();
        self.frames.len() > MOST_FRAMES || bytes > MOST_BYTES
    }

    /// Takes the states of a run as it trains.
    pub fn offer(&mut self, step: u64, state: &State) {
        if step.trailing_zeros() < self.level {
            return;
        }
        self.frames.push(Keyframe::new(step, state));
        while self.is_overfull() {
            self.level += 1;
            self.frames.retain(|frame| frame.step.trailing_zeros() >= self.level);
        }
    }

    /// Takes states in any order. When there are too many, the one nearest to the state before it
    /// goes.
    pub fn remember(&mut self, step: u64, state: &State) {
        let Err(place) = self.frames.binary_search_by_key(&step, |frame| frame.step) else {
            return;
        };
        self.frames.insert(place, Keyframe::new(step, state));
        while self.is_overfull() {
            let frames = &self.frames;
            let others = (0..frames.len()).filter(|&at| frames[at].step != step);
            let gap =
                |&at: &usize| frames[at].step - at.checked_sub(1).map_or(0, |at| frames[at].step);
            let Some(crowded) = others.min_by_key(gap) else { break };
            self.frames.remove(crowded);
        }
    }

    /// Adds the states of `other` from step `first` on.
    pub fn merge(&mut self, other: &Self, first: u64) {
        self.frames.extend(other.frames.iter().filter(|frame| frame.step >= first).cloned());
        self.frames.sort_by_key(|frame| frame.step);
    }

    /// The last step up to `end` whose state is here.
    pub fn latest_step(&self, end: u64) -> Option<u64> {
        self.frames.iter().map(|frame| frame.step).rfind(|&step| step <= end)
    }
}

impl Trail {
    /// The state just after row `target` was written.
    pub fn state_at(&self, target: u64, token: &CancelToken) -> Result<State, TrainError> {
        let Self { plan, origin, journal, keyframes } = self;
        // Follow rewinds back to a keyframe, noting each stretch that must then be trained again.
        let mut stretches = Vec::new();
        let mut end = target;
        let mut state = loop {
            let frame = keyframes.frames.iter().rfind(|frame| frame.step <= end);
            let start = frame.map_or(origin.step, |frame| frame.step);
            let rewind = journal.iter().rev().find_map(|entry| match entry.change {
                Change::Rewind { step } if (start + 1..=end).contains(&entry.step) => {
                    Some((entry.step, step))
                }
                _ => None,
            });
            stretches.push((rewind.map_or(start, |(at, _)| at), end));
            match (rewind, frame) {
                (Some((_, source)), _) => end = source,
                (None, Some(frame)) => break frame.state.clone(),
                (None, None) => break State::new(plan, origin.clone(), token)?,
            }
        };
        for (start, end) in stretches.into_iter().rev() {
            for step in start + 1..=end {
                if let Some(place) = self.steer(&mut state, step, token)? {
                    state.step(&plan.data, place, token)?;
                }
                token.check()?;
            }
        }
        Ok(state)
    }

    /// Makes the changes that come before row `step`. Gives the place of the epoch that writes that
    /// row, or none if a change has written it.
    pub fn steer(
        &self,
        state: &mut State,
        step: u64,
        token: &CancelToken,
    ) -> Result<Option<Place>, TrainError> {
        let (past, coming) = self.journal.split_at(self.journal.partition_point(|e| e.step < step));
        let branch = past.iter().filter(|entry| entry.change.branches()).count() as u64;
        let mut place = Place { step, branch };
        for JournalEntry { change, .. } in coming.iter().take_while(|entry| entry.step == step) {
            place.branch += u64::from(change.branches());
            match change {
                Change::Rewind { step } => *state = self.state_at(*step, token)?,
                _ => state.steer(change, &self.plan, place, token)?,
            }
        }
        Ok((place.branch == branch).then_some(place))
    }
}
