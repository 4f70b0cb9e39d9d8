//! Following and interrupting a training from another thread.

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use signal_hook::consts::SIGINT;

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
}

impl Monitor {
    /// How the training stands, in a line.
    pub fn progress(&self) -> String {
        let loading = || format!("Loading {:.0}%", 100.0 * self.token.progress());
        self.state().line.clone().unwrap_or_else(loading)
    }

    /// Has the training end soon, with [`ErrorKind::Interrupted`](crate::ErrorKind::Interrupted).
    /// One that has a folder is saved first.
    pub fn interrupt(&self) {
        self.token.cancel();
        let trainer = self.state().trainer.clone();
        if let Some(trainer) = trainer {
            trainer.signal(SIGINT);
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
        if self.token.check().is_err() {
            self.interrupt();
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
