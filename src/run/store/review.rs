//! A run read whole from its folder, to be written about.

use super::history::HistoryReader;
use super::opening::load;
use super::sources::Copies;
use super::{Folder, RunError};
use crate::cancel::CancelToken;
use crate::run::protocol::{Change, Timeline};
use crate::run::train::Session;

/// A run with its whole history.
pub struct Review {
    pub session: Session,
    pub timeline: Timeline,
    /// The journal's changes, each with the epoch that the run had reached.
    pub changes: Vec<(u64, Change)>,
}

impl Review {
    /// The run as last saved. Its trainer may still be at work.
    pub fn of(folder: &Folder, token: &CancelToken) -> Result<Self, RunError> {
        let (session, _, bytes) = load(folder, Copies::Allowed, token)?;
        let mut history = HistoryReader::open(&folder.file(Folder::HISTORY))?;
        let mut timeline = Timeline::default();
        history.extend(&mut timeline, bytes)?;
        if session.progress().row.branch > 0 {
            // A rewind into the middle of a bucket has dropped the epochs before it there.
            timeline.curve = history.curve(&timeline.lineage.steps(0..=u64::MAX));
        }
        let mut epoch_before = |step: u64| {
            let row = step.saturating_sub(1);
            history.curve(&[row..=row]).buckets().first().map_or(0, |bucket| bucket.last)
        };
        let changes = session.past().iter().map(|e| (epoch_before(e.step), e.change.clone()));
        Ok(Self { changes: changes.collect(), session, timeline })
    }
}
