//! The handle that a long pass takes, to show its progress and to be cancelled.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// The pass was abandoned on request, and its results must not be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cancelled")]
pub struct Cancelled;

/// Clones share one state: one side works and reports, the other looks on and may cancel.
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    cancelled: AtomicBool,
    done: AtomicU64,
    total: AtomicU64,
}

impl CancelToken {
    /// Starts a pass of `total` units of work: rows, bytes or whatever it counts in.
    pub fn begin(&self, total: usize) {
        self.0.done.store(0, Relaxed);
        self.0.total.store(total as u64, Relaxed);
    }

    /// Counts work as done. Any thread may call it.
    pub fn advance(&self, work: usize) -> Result<(), Cancelled> {
        self.0.done.fetch_add(work as u64, Relaxed);
        self.check()
    }

    pub fn check(&self) -> Result<(), Cancelled> {
        if self.0.cancelled.load(Relaxed) { Err(Cancelled) } else { Ok(()) }
    }

    /// The share of the present pass that is done, from 0 to 1.
    pub fn progress(&self) -> f64 {
        (self.0.done.load(Relaxed) as f64 / self.0.total.load(Relaxed).max(1) as f64).min(1.0)
    }

    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    /// Lets passes run again after a cancel.
    pub fn reset(&self) {
        self.0.cancelled.store(false, Relaxed);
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
