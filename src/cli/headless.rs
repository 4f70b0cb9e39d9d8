//! Training in this process: progress lines on standard error, the result on standard output.

use std::sync::{Arc, OnceLock};
use std::thread;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ};
use signal_hook::iterator::Signals;

use super::failure::{Failure, Outcome};
use super::output;
use crate::cancel::CancelToken;
use crate::model::Line;
use crate::protocol::{Event, Interest, LossKind, Phase, SPLITS, Status, Stop};
use crate::run::{Folder, Server, Store};
use crate::text::significant;
use crate::train::{Conclusion, Exit, Remote, Trainer};

/// Has SIGINT, SIGTERM and the signals by which schedulers warn of the end save the run and end the
/// trainer. A hang-up and a file-size limit, which would kill the process unsaved, are outlived.
pub fn obey_signals(remote: Remote) -> Outcome {
    on_signals(move |signal| remote.signal(signal))
}

/// Has the same signals cancel a token.
pub struct Interruption {
    pub token: CancelToken,
    signal: Arc<OnceLock<i32>>,
}

impl Interruption {
    pub fn listen() -> Outcome<Self> {
        let this = Self { token: CancelToken::default(), signal: Arc::default() };
        let (token, first) = (this.token.clone(), this.signal.clone());
        on_signals(move |signal| {
            first.set(signal).ok();
            token.cancel();
        })?;
        Ok(this)
    }

    pub fn check(&self) -> Outcome {
        self.signal.get().map_or(Ok(()), |&signal| Err(Failure::signalled(signal)))
    }
}

fn on_signals(wind_up: impl FnMut(i32) + Send + 'static) -> Outcome {
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU])?;
    thread::spawn(move || signals.forever().for_each(wind_up));
    for outlived in [SIGHUP, SIGXFSZ] {
        signal_hook::flag::register(outlived, Arc::default())?;
    }
    Ok(())
}

pub fn train(mut trainer: Trainer<Store>, json: bool) -> Outcome {
    let (folder, remote) = (trainer.recorder().folder().clone(), trainer.remote());
    obey_signals(remote.clone())?;
    let plan = trainer.session().plan();
    output::remark_notes(&plan.notes);
    plan.reasons.iter().for_each(|reason| output::remark(format!("default: {reason}")));
    let server = Server::listen(&folder, remote.clone());
    let mut server = server.inspect_err(|error| {
        output::remark(format!("warning: attach and set will not work: {error}"))
    });

    let progress = trainer.session().progress();
    let (measure, takes_root) =
        (progress.loss_title().replace("MSE", "RMSE"), progress.loss_kind() == LossKind::Mse);
    let (_handle, events) = remote.join(Interest::Status);
    let printer = thread::spawn(move || {
        for event in events {
            if let Event::Status(status) = event {
                output::remark(progress_line(&status, &measure, takes_root));
            }
        }
    });
    let exit = trainer.run();
    trainer.recorder().note_exit(&exit);
    server.iter_mut().for_each(Server::close);
    let summary = |end: &Conclusion| end.summary(&folder.to_string(), trainer.session());
    let summary = if let Exit::Ended(end) | Exit::Signalled(_, end) = &exit {
        Some(summary(end))
    } else {
        None
    };
    drop(trainer);
    printer.join().ok();
    server.into_iter().for_each(Server::drain);

    let report = |end: &Conclusion| match &summary {
        Some(summary) if json => output::say_json(summary),
        _ => say_ending(&end.reason, &end.verdict, &folder),
    };
    match exit {
        Exit::Ended(end) => report(&end).and_then(|()| judge(end.stop)),
        Exit::Signalled(signal, end) => report(&end).and(Err(Failure::signalled(signal))),
        Exit::Abandoned => Ok(()),
        Exit::Unsaved(trouble) => Err(unsaved(&trouble, &folder)),
    }
}

pub fn say_ending(reason: &Line, verdict: &[Line], folder: &Folder) -> Outcome {
    output::say_lines([reason].into_iter().chain(verdict))?;
    output::say(format!("Saved in {folder}"))
}

/// Every stop but a divergence is an ordinary one.
pub fn judge(stop: Stop) -> Outcome {
    match stop {
        Stop::Diverged => {
            Err(Failure::fault("training diverged; try a lower --lr, or another --algorithm"))
        }
        _ => Ok(()),
    }
}

pub fn unsaved(trouble: &str, folder: &Folder) -> Failure {
    let way_out = match Folder::at(folder.path()) {
        Some(_) => {
            format!("once that is mended, `nntop resume {folder}` goes on from the last save")
        }
        None => "the run is lost with its folder".into(),
    };
    Failure::fault(format!("{trouble}; {way_out}"))
}

fn progress_line(status: &Status, measure: &str, takes_root: bool) -> String {
    let row = &status.row;
    let losses = row.losses.map(|loss| if takes_root { loss.map(f64::sqrt) } else { loss });
    let figures = SPLITS.into_iter().zip(losses).chain([("lr", row.lr), ("mu", row.mu)]);
    let figures =
        figures.filter_map(|(name, value)| Some(format!("  {name} {}", significant(value?, 4))));
    let paused = if status.phase == Phase::Paused { "  paused" } else { "" };
    let stage = status.prelude.as_ref().map(|stage| format!("{stage}  ")).unwrap_or_default();
    format!(
        "{stage}epoch {:<7}{measure}{}  {:.2} s{paused}",
        row.epoch,
        figures.collect::<String>(),
        row.seconds
    )
}
