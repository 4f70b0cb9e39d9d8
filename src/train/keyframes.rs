//! A bounded set of earlier states, from which any row of the history can be recomputed.

use super::TrainError;
use super::state::{Origin, Place, State};
use crate::cancel::CancelToken;
use crate::protocol::{Change, Entry};
use crate::scenario::Plan;

const MOST_FRAMES: usize = 64;
const MOST_BYTES: usize = 256 << 20;

/// States at evenly spaced steps; the spacing doubles whenever there are too many.
#[derive(Default)]
pub struct Keyframes {
    frames: Vec<Keyframe>,
    /// The spacing is two to this power.
    level: u32,
}

struct Keyframe {
    step: u64,
    bytes: usize,
    state: State,
}

impl Keyframes {
    pub fn offer(&mut self, step: u64, state: &State) {
        if step.trailing_zeros() < self.level {
            return;
        }
        let counter = postcard::ser_flavors::Size::default();
        let bytes =
            postcard::serialize_with_flavor(&(&state.learner, &state.best.network), counter)
                .unwrap_or(0);
        self.frames.push(Keyframe { step, bytes, state: state.clone() });
        let bytes = |frames: &[Keyframe]| frames.iter().map(|frame| frame.bytes).sum::<usize>();
        while self.frames.len() > MOST_FRAMES || bytes(&self.frames) > MOST_BYTES {
            self.level += 1;
            self.frames.retain(|frame| frame.step.trailing_zeros() >= self.level);
        }
    }

    /// The state just after row `target` was written.
    pub fn recompute(
        &self,
        target: u64,
        plan: &Plan,
        origin: Origin,
        journal: &[Entry],
        token: &CancelToken,
    ) -> Result<State, TrainError> {
        // Follow rewinds back to a keyframe, noting each stretch that must then be trained again.
        let mut stretches = Vec::new();
        let mut end = target;
        let mut state = loop {
            let frame = self.frames.iter().rfind(|frame| frame.step <= end);
            let start = frame.map_or(origin.place.step, |frame| frame.step);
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
                (None, None) => break State::new(plan, origin, token)?,
            }
        };
        for (start, end) in stretches.into_iter().rev() {
            let (past, coming) = journal.split_at(journal.partition_point(|e| e.step <= start));
            let mut branch = past.iter().filter(|entry| entry.change.branches()).count() as u64;
            let mut coming = coming.iter().peekable();
            for step in start + 1..=end {
                let branch_before = branch;
                while let Some(Entry { change, .. }) = coming.next_if(|entry| entry.step == step) {
                    branch += u64::from(change.branches());
                    state.steer(change, plan, Place { step, branch }, token)?;
                }
                if branch == branch_before {
                    state.step(&plan.data, Place { step, branch }, token)?;
                }
                token.check()?;
            }
        }
        Ok(state)
    }
}
