//! The one way into the engine: on threads of its own, without the GIL, and with errors and panics
//! turned into exceptions.

use std::panic::{AssertUnwindSafe, catch_unwind};

use nntop::{ErrorKind, Note};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

const MOST_THREADS: usize = 1024;

/// Why a call has no result.
pub enum Failure {
    Engine(nntop::Error),
    /// A panic, or a lack of threads.
    Fault(String),
}

/// Each with whether it is to be raised as a warning.
pub type Notes = Vec<(String, bool)>;

pub fn notes(notes: &[Note]) -> Notes {
    notes.iter().map(|note| (note.text.clone(), note.must_be_shown())).collect()
}

/// Does `work` while other Python threads run.
pub fn call<T: Send>(
    py: Python,
    threads: Option<usize>,
    work: impl FnOnce() -> Result<T, nntop::Error> + Send,
) -> PyResult<T> {
    py.detach(|| in_own_pool(threads, work)).map_err(|failure| failure.into_exception(py))
}

/// Does a few microseconds' `work`, for which starting a thread would take far too long.
pub fn on_this_thread<T>(work: impl FnOnce() -> T) -> T {
    // Without a pool of its own, this thread would start the global one, which no fork survives.
    thread_local!(static ALONE: Option<ThreadPool> =
        ThreadPoolBuilder::new().num_threads(1).use_current_thread().build().ok());
    ALONE.with(|_| work())
}

/// A pool that outlived the call would have no threads in a process that was forked after it.
pub fn in_own_pool<T: Send>(
    threads: Option<usize>,
    work: impl FnOnce() -> Result<T, nntop::Error> + Send,
) -> Result<T, Failure> {
    let threads = threads.unwrap_or_else(nntop::usable_cores).min(MOST_THREADS);
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    let pool = pool.map_err(|error| Failure::Fault(error.to_string()))?;
    let outcome = catch_unwind(AssertUnwindSafe(|| pool.install(work))).map_err(|panic| {
        let text = panic.downcast_ref::<&str>().copied();
        let text = text.or_else(|| panic.downcast_ref::<String>().map(String::as_str));
        Failure::Fault(text.unwrap_or("a panic").into())
    })?;
    outcome.map_err(Failure::Engine)
}

impl Failure {
    /// The package words the message, and has the classes.
    pub fn into_exception(self, py: Python) -> PyErr {
        let (class, message) = match self {
            Self::Engine(error) => (class_of(error.kind()), error.to_string()),
            Self::Fault(message) => ("Error", format!("nntop failed within: {message}")),
        };
        let made =
            py.import("nntop._messages").and_then(|m| m.call_method1("error", (class, message)));
        made.map_or_else(|error| error, PyErr::from_value)
    }
}

fn class_of(kind: ErrorKind) -> &'static str {
    match kind {
        ErrorKind::Input | ErrorKind::NoInputs => "InputError",
        ErrorKind::Unreadable | ErrorKind::System => "FileError",
        _ => "Error",
    }
}
