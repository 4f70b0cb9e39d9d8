//! The handle that a long pass takes, to show its progress and to be cancelled.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

/// The pass was abandoned on request, and its results must not be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

/// Clones share one state: one side works and reports, the other looks on and may cancel.
#[derive(Clone, Debug, Default)]
pub struct CancelToken {
    shared: Arc<Shared>,
    /// From then on this token counts as cancelled, though the one that it was made from does not.
    deadline: Option<Instant>,
}

/// What the work is doing, for whoever waits for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Activity {
    #[default]
    Loading,
    Reading,
    Preparing,
    Starting,
    Training,
    Scoring,
    Searching,
    Predicting,
    Drawing,
    /// For a command or for its pace, which needs no telling.
    Waiting,
}

impl Activity {
    pub fn phrase(self) -> Option<&'static str> {
        Some(match self {
            Self::Loading => "Loading",
            Self::Reading => "Reading",
            Self::Preparing => "Checking and splitting the rows",
            Self::Starting => "Finding a start",
            Self::Training => "Training",
            Self::Scoring => "Scoring",
            Self::Searching => "Searching",
            Self::Predicting => "Predicting",
            Self::Drawing => "Drawing the figures",
            Self::Waiting => return None,
        })
    }
}

#[derive(Debug, Default)]
struct Shared {
    cancelled: AtomicBool,
    done: AtomicU64,
    total: AtomicU64,
    activity: Mutex<Activity>,
}

impl CancelToken {
    /// The same token, which is also cancelled from `deadline` on, if there is one.
    pub fn until(&self, deadline: Option<Instant>) -> Self {
        Self {
            shared: self.shared.clone(),
            deadline: deadline.into_iter().chain(self.deadline).min(),
        }
    }

    /// The `outcome` of a pass under this token, or None if its deadline alone cut that short.
    pub fn unless_late<T>(&self, outcome: Result<T, Cancelled>) -> Result<Option<T>, Cancelled> {
        match outcome {
            Err(Cancelled) if self.check().is_err() && !self.shared.cancelled.load(Relaxed) => {
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    /// Says what is being done from now on.
    pub fn turn_to(&self, activity: Activity) {
        *self.shared.activity.lock().unwrap_or_else(PoisonError::into_inner) = activity;
        self.begin(0);
    }

    pub fn activity(&self) -> Activity {
        *self.shared.activity.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Starts a pass of `total` units of work: rows, bytes or whatever it counts in.
    pub fn begin(&self, total: usize) {
        self.shared.done.store(0, Relaxed);
        self.shared.total.store(total as u64, Relaxed);
    }

    /// Counts work as done. Any thread may call it.
    pub fn advance(&self, work: usize) -> Result<(), Cancelled> {
        self.shared.done.fetch_add(work as u64, Relaxed);
        self.check()
    }

    pub fn check(&self) -> Result<(), Cancelled> {
        let is_late = self.deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if is_late || self.shared.cancelled.load(Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    /// The share of the present pass that is done, from 0 to 1.
    pub fn progress(&self) -> f64 {
        (self.shared.done.load(Relaxed) as f64 / self.shared.total.load(Relaxed).max(1) as f64)
            .min(1.0)
    }

    pub fn cancel(&self) {
        self.shared.cancelled.store(true, Relaxed);
    }

    /// Lets passes run again after a cancel.
    pub fn reset(&self) {
        self.shared.cancelled.store(false, Relaxed);
    }
}

/// Runs a pass that nobody can cancel.
pub fn uncancellable<T>(pass: impl FnOnce(&CancelToken) -> Result<T, Cancelled>) -> T {
    pass(&CancelToken::default()).expect("nobody else holds the token")
}

/// Runs `work`, while another thread calls `tick` once in each `period` for as long as that lasts.
pub fn with_ticks<T>(
    period: Duration,
    mut tick: impl FnMut() + Send,
    work: impl FnOnce() -> T,
) -> T {
    let (working, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            while ended.recv_timeout(period) == Err(RecvTimeoutError::Timeout) {
                tick();
            }
        });
        let _working = working;
        work()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_deadline_ends_one_pass_and_a_cancel_ends_all() {
        let token = CancelToken::default();
        let late = token.until(Some(Instant::now()));
        assert_eq!((late.unless_late(late.check()), token.check()), (Ok(None), Ok(())));
        token.cancel();
        assert_eq!(late.unless_late(late.check()), Err(Cancelled));
    }
}
