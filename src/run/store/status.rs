//! `status.ron`: the few facts about a run that a list of runs shows.

use serde::{Deserialize, Serialize};

use super::{Folder, LOCK, Lock, SILENCE_SECONDS, now, system};
use crate::data::PerSplit;
use crate::run::protocol::{LossKind, Phase, Stop};
use crate::run::train::Session;
use crate::stored::{self, FileError};
use crate::text::clip;

/// It is written anew at every save.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StatusFile {
    pub phase: Phase,
    pub algorithm: String,
    #[serde(default)]
    pub targets: Vec<String>,
    pub epoch: u64,
    #[serde(default)]
    pub epoch_limit: Option<u64>,
    /// The best validation loss, or without validation rows the best training loss.
    pub best_loss: Option<f64>,
    /// What kind of loss that is, such as `MSE`.
    #[serde(default)]
    pub loss: String,
    /// For a committee, whose `best_loss` is only its members': an estimate that can be set beside a
    /// single net's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub estimated_loss: Option<f64>,
    /// To its limits, as of `updated`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seconds_left: Option<u64>,
    /// The last step and the length of the journal, which together name what was saved.
    pub moment: (u64, usize),
    pub host: String,
    /// None once the trainer has left in good order.
    pub pid: Option<u32>,
    /// Seconds since 1970.
    pub updated: u64,
}

/// What has become of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunState {
    Training,
    Paused,
    Finished(Stop),
    Interrupted,
}

impl StatusFile {
    pub(super) fn of(session: &Session, phase: Phase) -> Self {
        let progress = session.progress();
        let PerSplit { train, validation, .. } = progress.best_epoch().losses;
        Self {
            phase,
            algorithm: progress.algorithm().into(),
            targets: session.plan().data.codec.target_names(),
            epoch: progress.row.epoch,
            epoch_limit: Some(progress.limits.epochs),
            best_loss: validation.or(train),
            loss: progress.loss_kind().label().into(),
            estimated_loss: session.estimated_loss(),
            seconds_left: session.seconds_left().filter(|_| phase == Phase::Training),
            moment: (progress.row.step, session.past().len()),
            host: system::host_name(),
            pid: Some(std::process::id()),
            updated: now(),
        }
    }

    pub fn read(folder: &Folder) -> Result<Self, FileError> {
        stored::read_ron(&folder.file(Folder::STATUS))
    }

    pub(super) fn write(&self, folder: &Folder) -> Result<(), FileError> {
        stored::write(&folder.file(Folder::STATUS), stored::to_ron(self, 1))
    }

    /// The best loss and its name as people read them: of a squared error, the root.
    pub fn best_error(&self) -> (&str, Option<f64>) {
        if self.loss == LossKind::Mse.label() {
            ("RMSE", self.best_loss.map(f64::sqrt))
        } else {
            (&self.loss, self.best_loss)
        }
    }

    pub fn age_seconds(&self) -> u64 {
        now().saturating_sub(self.updated)
    }

    /// The other host that is training the run now, if one is.
    pub fn elsewhere(&self, folder: &Folder) -> Option<&str> {
        let gives_signs =
            || self.age_seconds() < SILENCE_SECONDS || Lock::was_touched_lately(&folder.file(LOCK));
        let is_alive = || (self.pid.is_some() && gives_signs()) || folder.is_locked();
        (self.host != system::host_name() && is_alive()).then_some(&self.host)
    }

    pub fn state(&self, folder: &Folder) -> RunState {
        match self.phase {
            Phase::Ended(stop) => RunState::Finished(stop),
            Phase::Paused => RunState::Paused,
            _ if folder.is_locked() || self.elsewhere(folder).is_some() => RunState::Training,
            Phase::Training => RunState::Interrupted,
        }
    }
}

impl Folder {
    /// What has become of its run. One that was killed before its first save has no status.
    pub fn state(&self) -> RunState {
        StatusFile::read(self).map_or(RunState::Interrupted, |status| status.state(self))
    }

    /// The other host that is training its run now, if one is.
    pub fn other_host(&self) -> Option<String> {
        Some(StatusFile::read(self).ok()?.elsewhere(self)?.into())
    }
}

impl RunState {
    /// Why a run that was interrupted lost its trainer.
    pub fn cause(self, folder: &Folder) -> Option<String> {
        if self != Self::Interrupted {
            return None;
        }
        let said = stored::read_text(&folder.file(Folder::EXIT)).unwrap_or_default();
        let said = said.split_whitespace().collect::<Vec<_>>().join(" ");
        let was_saved = StatusFile::read(folder).is_ok_and(|status| status.pid.is_none());
        match said.trim_start_matches("error: ") {
            "" if was_saved => None,
            "" => Some("killed with no warning".into()),
            said => Some(clip(said, 120)),
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Training => "training",
            Self::Paused => "paused",
            Self::Finished(Stop::User) => "stopped",
            Self::Finished(Stop::Diverged) => "diverged",
            Self::Finished(_) => "finished",
            Self::Interrupted => "interrupted",
        }
    }
}
