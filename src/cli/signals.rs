//! SIGINT, SIGTERM and the signals by which schedulers warn of the end, which all save the work
//! first. A hang-up and a file-size limit, which would kill the process unsaved, are outlived.

use std::sync::{Arc, OnceLock};

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};
use signal_hook::iterator::Signals;

use super::failure::{CommandResult, Failure};
use crate::cancel::CancelToken;
use crate::run::train::Remote;

/// Has them end a trainer.
pub fn forward_to(trainer: Remote) -> CommandResult {
    on_signals(move |signal| trainer.signal(signal))
}

/// Has them cancel a token.
pub struct Interruption {
    pub token: CancelToken,
    signal: Arc<OnceLock<i32>>,
}

impl Interruption {
    pub fn listen() -> CommandResult<Self> {
        let interruption = Self { token: CancelToken::default(), signal: Arc::default() };
        let token = interruption.token.clone();
        let first = interruption.signal.clone();
        on_signals(move |signal| {
            first.set(signal).ok();
            token.cancel();
        })?;
        Ok(interruption)
    }

    /// A stop that another nntop asked for counts as SIGTERM.
    pub fn check(&self) -> CommandResult {
        let signal = self.signal.get().copied().unwrap_or(SIGTERM);
        self.token.check().map_err(|_| Failure::signalled(signal))
    }
}

fn on_signals(wind_up: impl FnMut(i32) + Send + 'static) -> CommandResult {
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU])?;
    std::thread::spawn(move || signals.forever().for_each(wind_up));
    for outlived in [SIGHUP, SIGXFSZ] {
        signal_hook::flag::register(outlived, Arc::default())?;
    }
    Ok(())
}
