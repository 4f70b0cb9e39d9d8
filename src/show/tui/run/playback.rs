//! Looking back: the snapshot at the cursor's epoch, and a run played from its start.

use std::time::{Duration, Instant};

use crate::run::protocol::{Command, Frame, PastSnapshot};

/// How long it takes to play any run.
const LENGTH: Duration = Duration::from_secs(4);

/// Fetches earlier snapshots from the trainer, and moves the cursor while a run is played.
#[derive(Default)]
pub struct Playback {
    /// The latest snapshot of an earlier epoch.
    pub past_snapshot: Option<PastSnapshot>,
    /// One request is out at a time, so that none queues behind a moving cursor.
    is_awaited: bool,
    /// When the play began, and its last epoch.
    playing: Option<(Instant, u64)>,
}

impl Playback {
    /// Whether the cursor moves by itself.
    pub fn is_playing(&self) -> bool {
        self.playing.is_some()
    }

    /// Begins to play the epochs up to the frame's.
    pub fn play(&mut self, frame: &Frame) {
        self.playing = Some((Instant::now(), frame.status.row.epoch));
    }

    /// Leaves the cursor where it is.
    pub fn pause(&mut self) {
        self.playing = None;
    }

    /// Where the cursor goes next, which is nowhere once the play is over. It waits for its
    /// snapshot.
    pub fn advance(&mut self, cursor: u64, frame: &Frame) -> Option<u64> {
        let Some((began, last)) = self.playing.filter(|_| self.epoch(frame) == Some(cursor)) else {
            return Some(cursor);
        };
        let share = began.elapsed().div_duration_f64(LENGTH);
        if share >= 1.0 {
            self.pause();
            return None;
        }
        // Most is learnt early, so the early epochs get most of the time.
        Some((share * share * last as f64).round() as u64)
    }

    /// The epoch of the snapshot.
    pub fn epoch(&self, frame: &Frame) -> Option<u64> {
        frame.timeline.lineage.epoch_of(self.past_snapshot.as_ref()?.step)
    }

    /// The request for the cursor's snapshot, unless that is here or on its way.
    pub fn request(&mut self, cursor: Option<u64>, frame: &Frame) -> Option<Command> {
        let Some(step) = cursor.and_then(|epoch| frame.timeline.lineage.step_of(epoch)) else {
            *self = Self::default();
            return None;
        };
        let is_here =
            self.past_snapshot.as_ref().is_some_and(|past_snapshot| past_snapshot.step == step);
        if is_here || self.is_awaited || frame.status.read_only.is_some() {
            return None;
        }
        self.is_awaited = true;
        Some(Command::Recall { step })
    }

    /// Takes the answer to a request, unless its epoch has been abandoned meanwhile.
    pub fn take(&mut self, past_snapshot: PastSnapshot, frame: &Frame) {
        self.is_awaited = false;
        if frame.timeline.lineage.epoch_of(past_snapshot.step).is_some() {
            self.past_snapshot = Some(past_snapshot);
        }
    }
}
