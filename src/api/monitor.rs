//! Following and interrupting a training from another thread.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};
use signal_hook::iterator::Signals;

use super::error::Error;
use crate::cancel::CancelToken;
use crate::run::train::Remote;

/// Follows a training from another thread, and can interrupt it. Clones share one state.
#[derive(Clone, Default)]
pub struct Monitor {
    token: CancelToken,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    line: Option<String>,
    /// Of a training that has a folder.
    trainer: Option<Remote>,
    /// The first that interrupted it.
    signal: Option<i32>,
}

impl Monitor {
    /// How the training stands, in a line.
    pub fn progress(&self) -> String {
        let doing = self.token.activity().phrase().unwrap_or_default();
        let loading = || match self.token.progress() {
            0.0 => doing.into(),
            share => format!("{doing} {:.0}%", 100.0 * share),
        };
        self.state().line.clone().unwrap_or_else(loading)
    }

    /// Has the training end soon, with [`ErrorKind::Interrupted`](crate::ErrorKind::Interrupted).
    /// One that has a folder is saved first.
    pub fn interrupt(&self) {
        self.interrupt_by(SIGINT);
    }

    /// One that SIGINT, SIGTERM and the warnings of schedulers interrupt. From now on the process
    /// also outlives a hang-up and a file-size limit, which would kill it unsaved.
    pub(crate) fn on_signals() -> Result<Self, Error> {
        let monitor = Self::default();
        let listener = monitor.clone();
        let mut signals = Signals::new([SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU])?;
        std::thread::spawn(move || {
            signals.forever().for_each(|signal| listener.interrupt_by(signal))
        });
        for outlived in [SIGHUP, SIGXFSZ] {
            signal_hook::flag::register(outlived, Arc::default())?;
        }
        Ok(monitor)
    }

    /// What interrupted the work. A stop that another nntop asked for counts as SIGTERM.
    pub(crate) fn signal(&self) -> Option<i32> {
        self.token.check().err().map(|_| self.state().signal.unwrap_or(SIGTERM))
    }

    fn interrupt_by(&self, signal: i32) {
        self.state().signal.get_or_insert(signal);
        self.token.cancel();
        let trainer = self.state().trainer.clone();
        if let Some(trainer) = trainer {
            trainer.signal(signal);
        }
    }

    pub(super) fn token(&self) -> &CancelToken {
        &self.token
    }

    pub(super) fn show(&self, line: String) {
        self.state().line = Some(line);
    }

    /// Passes an interruption on to this trainer, even one that has come already.
    pub(super) fn connect(&self, trainer: Remote) {
        self.state().trainer = Some(trainer);
        if let Some(signal) = self.signal() {
            self.interrupt_by(signal);
        }
    }

    /// Whatever error an interruption causes within `work`, it is reported as what it is.
    pub(super) fn unless_interrupted<T>(
        &self,
        work: impl FnOnce(&CancelToken) -> Result<T, Error>,
    ) -> Result<T, Error> {
        work(&self.token)
            .map_err(|error| self.token.check().map_or(Error::interrupted(), |()| error))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Monitor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Monitor").field(&self.progress()).finish()
    }
}
