//! Training in this process: progress lines on standard error, the result on standard output.

use std::ops::ControlFlow;

use super::failure::{CommandResult, Failure};
use super::{output, signals};
use crate::api::training::{self, Saved};
use crate::run::store::Store;
use crate::run::train::Trainer;

pub fn train(trainer: Trainer<Store>, json: bool) -> CommandResult {
    let folder = trainer.recorder().folder().clone();
    signals::forward_to(trainer.remote())?;
    let plan = trainer.session().plan();
    output::remark_notes(&plan.notes);
    for reason in &plan.reasons {
        output::remark(format!("default: {reason}"));
    }
    let Saved { fit, signal } =
        training::serve(trainer, output::remark, |_| ControlFlow::Continue(()))?;
    if json {
        output::say_json(fit.summary())?;
    } else {
        output::say(format!("{}\nSaved in {folder}", fit.verdict()))?;
    }
    match signal {
        Some(signal) => Err(Failure::signalled(signal)),
        None if fit.has_diverged() => Err(Failure::diverged("training")),
        None => Ok(()),
    }
}
