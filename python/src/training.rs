//! Training, while the calling thread watches for Ctrl-C and reports progress.

use std::path::PathBuf;
use std::time::Duration;

use crossbeam_channel::{RecvTimeoutError, bounded};
use nntop::{Fit, Monitor, Scenario};
use pyo3::prelude::*;

use crate::call::{Failure, Notes, in_own_pool, notes};
use crate::columns::Table;
use crate::model::Model;

const POLL: Duration = Duration::from_millis(100);

#[derive(FromPyObject)]
pub enum Source<'py> {
    Table(PyRef<'py, Table>),
    Named(PathBuf),
}

/// Gives the model, the verdict, the summary as JSON, the notes, and whether it diverged.
#[pyfunction]
pub fn train(
    py: Python,
    source: Source,
    options: Vec<(String, String)>,
    auto: bool,
    out: Option<PathBuf>,
    threads: Option<usize>,
    show_progress: Bound<PyAny>,
) -> PyResult<(Model, String, String, Notes, bool)> {
    let monitor = Monitor::default();
    let mut scenario = match source {
        Source::Table(table) => Scenario::new(table.0.clone()),
        Source::Named(name) => Scenario::named(name),
    };
    scenario = scenario.monitor(&monitor);
    for (name, value) in options {
        scenario = scenario.option(&name, value);
    }
    if let Some(out) = out {
        scenario = scenario.out(out);
    }
    let work =
        move || in_own_pool(threads, || if auto { scenario.auto() } else { scenario.train() });
    let fit = watch(py, &monitor, &show_progress, work)?;
    let model = Model(fit.model().clone());
    Ok((
        model,
        fit.verdict().into(),
        fit.summary().to_string(),
        notes(fit.notes()),
        fit.has_diverged(),
    ))
}

/// After Ctrl-C, or any other exception, the work is waited for: a run must be saved first.
fn watch(
    py: Python,
    monitor: &Monitor,
    show_progress: &Bound<PyAny>,
    work: impl FnOnce() -> Result<Fit, Failure> + Send + 'static,
) -> PyResult<Fit> {
    let (sender, outcome) = bounded(1);
    std::thread::Builder::new().spawn(move || sender.send(work()).ok())?;
    loop {
        match py.detach(|| outcome.recv_timeout(POLL)) {
            Ok(outcome) => return outcome.map_err(|failure| failure.into_exception(py)),
            Err(RecvTimeoutError::Timeout) => {}
            Err(lost) => return Err(Failure::Fault(lost.to_string()).into_exception(py)),
        }
        if let Err(exception) =
            py.check_signals().and_then(|()| show_progress.call1((monitor.progress(),)))
        {
            py.detach(|| {
                monitor.interrupt();
                outcome.recv().ok();
            });
            return Err(exception);
        }
    }
}
