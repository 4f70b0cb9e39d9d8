//! Pictures of earlier epochs, recomputed from keyframes on a thread of their own.
//!
//! A request is answered within moments, with the furthest row that could be reached. A viewer that
//! asks again gets further, as the states that were reached are remembered.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Sender, unbounded};

use super::TrainError;
use super::keyframes::{Keyframes, Trail};
use super::snapshot::Snapshotter;
use super::state::State;
use crate::cancel::CancelToken;
use crate::run::protocol::{Event, PastSnapshot};

/// About how long the training for one answer may take.
const SLICE: Duration = Duration::from_millis(30);

pub struct RecallRequest {
    pub step: u64,
    pub trail: Trail,
    pub snapshotter: Arc<Snapshotter>,
    pub viewer: Sender<Event>,
}

/// Starts the thread, which ends when the sender is dropped.
pub fn serve() -> Sender<RecallRequest> {
    let (requests, queue) = unbounded::<RecallRequest>();
    thread::spawn(move || {
        let mut recall = Recaller { reached: Keyframes::default(), stride: 1 };
        for RecallRequest { step, mut trail, snapshotter, viewer } in queue {
            let Ok((step, state)) = recall.approach(step, &mut trail) else { continue };
            let snapshot = snapshotter.in_training(&state, &trail.plan.data);
            viewer
                .try_send(Event::PastSnapshot(PastSnapshot { step, snapshot: Arc::new(snapshot) }))
                .ok();
        }
    });
    requests
}

struct Recaller {
    reached: Keyframes,
    /// The steps that fit in a slice.
    stride: u64,
}

impl Recaller {
    fn approach(&mut self, target: u64, trail: &mut Trail) -> Result<(u64, State), TrainError> {
        let first = trail.origin.step;
        trail.keyframes.merge(&self.reached, first);
        let start = trail.keyframes.latest_step(target).unwrap_or(first);
        let step = target.min(start + self.stride).max(first);

        let began = Instant::now();
        let state = trail.state_at(step, &CancelToken::default())?;
        if step > start {
            let slices = began.elapsed().as_secs_f64() / SLICE.as_secs_f64();
            let fitting = ((step - start) as f64 / slices) as u64;
            self.stride = fitting.clamp(1, self.stride.saturating_mul(4).min(1 << 40));
        }
        self.reached.remember(step, &state);
        Ok((step, state))
    }
}
