//! Training, while the calling thread watches for Ctrl-C and reports progress; and what comes of it.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError, bounded};
use nntop::{Epoch, Monitor, Scenario};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::call::{Failure, Notes, call, in_own_pool, notes};
use crate::columns::Table;
use crate::model::{Model, report_options};

const POLL: Duration = Duration::from_millis(100);
const GRACE: Duration = Duration::from_millis(800);
/// Training gets no further ahead of the function that is called for each epoch.
const MOST_EPOCHS_AHEAD: usize = 64;

#[derive(FromPyObject)]
pub enum Source<'py> {
    Table(PyRef<'py, Table>),
    Named(PathBuf),
}

/// Both are called on the thread that asked for the training, whose context they may rely on.
#[derive(FromPyObject)]
pub struct Watchers<'py> {
    show_line: Bound<'py, PyAny>,
    on_epoch: Option<Bound<'py, PyAny>>,
}

/// The number, the training loss and the validation loss.
type EpochRow = (u64, f64, Option<f64>);

fn row(epoch: &Epoch) -> EpochRow {
    (epoch.number, epoch.train, epoch.validation)
}

enum News {
    Epoch(Epoch),
    End(Box<Result<nntop::Fit, Failure>>),
}

#[pyfunction]
pub fn train(
    py: Python,
    source: Source,
    options: Vec<(String, String)>,
    auto: bool,
    out: Option<PathBuf>,
    threads: Option<usize>,
    watchers: Watchers,
) -> PyResult<Fit> {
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
    let wants_epochs = watchers.on_epoch.is_some();
    let (sender, news) = bounded(MOST_EPOCHS_AHEAD);
    std::thread::Builder::new().spawn(move || {
        let pass_on = |epoch| {
            if wants_epochs {
                sender.send(News::Epoch(epoch)).ok();
            }
            ControlFlow::Continue(())
        };
        let work = || if auto { scenario.auto() } else { scenario.train_watched(pass_on) };
        let outcome = in_own_pool(threads, work);
        sender.send(News::End(Box::new(outcome))).ok();
    })?;
    watch(py, &monitor, &watchers, &news).map(Fit).inspect_err(|_| {
        // After Ctrl-C, or any other exception, the work is given time to save its run. A step that
        // cannot be broken off then ends in the background.
        monitor.interrupt();
        let deadline = Instant::now() + GRACE;
        py.detach(|| while news.recv_deadline(deadline).is_ok() {});
    })
}

fn watch(
    py: Python,
    monitor: &Monitor,
    watchers: &Watchers,
    news: &Receiver<News>,
) -> PyResult<nntop::Fit> {
    let mut due = Instant::now() + POLL;
    loop {
        match py.detach(|| news.recv_deadline(due)) {
            Ok(News::End(outcome)) => return outcome.map_err(|failure| failure.into_exception(py)),
            Ok(News::Epoch(epoch)) => {
                watchers.on_epoch.as_ref().map(|tell| tell.call1(row(&epoch))).transpose()?;
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(lost) => return Err(Failure::Fault(lost.to_string()).into_exception(py)),
        }
        if Instant::now() >= due {
            py.check_signals()?;
            watchers.show_line.call1((monitor.progress(),))?;
            due = Instant::now() + POLL;
        }
    }
}

/// Without a folder, it holds the training data for its report.
#[pyclass(frozen, module = "nntop._core")]
pub struct Fit(nntop::Fit);

#[pymethods]
impl Fit {
    fn model(&self) -> Model {
        Model(self.0.model().clone())
    }

    fn verdict(&self) -> &str {
        self.0.verdict()
    }

    /// As JSON.
    fn summary(&self) -> String {
        self.0.summary().to_string()
    }

    fn notes(&self) -> Notes {
        notes(self.0.notes())
    }

    /// The texts of those notes that tell of data that was set aside.
    fn omissions(&self) -> Vec<&str> {
        let omissions = self.0.notes().iter().filter(|note| note.is_omission());
        omissions.map(|note| note.text.as_str()).collect()
    }

    fn has_diverged(&self) -> bool {
        self.0.has_diverged()
    }

    fn history(&self) -> Vec<EpochRow> {
        self.0.history().iter().map(row).collect()
    }

    /// Gives the page's path and the notes.
    fn report(
        &self,
        py: Python,
        options: &Bound<PyDict>,
        threads: Option<usize>,
    ) -> PyResult<(PathBuf, Notes)> {
        let options = report_options(options)?;
        let report = call(py, threads, || self.0.report(&options))?;
        Ok((report.page, notes(&report.notes)))
    }

    fn figures(&self, py: Python, threads: Option<usize>) -> PyResult<Vec<(String, String)>> {
        call(py, threads, || self.0.figures())
    }
}
