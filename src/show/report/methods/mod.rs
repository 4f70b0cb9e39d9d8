//! How a run was made, in the words of a paper's methods, and the command that makes it again.

mod blend;
mod data;
mod network;
mod training;
mod uncertainty;

use crate::run::protocol::{Change, RunInfo, Stop};
use crate::run::store::{Folder, Review};
use crate::run::train::Conclusion;
use crate::text::shell_word;

/// One on the data, one on the model, and perhaps one on its uncertainty.
pub fn paragraphs(review: &Review, run_info: &RunInfo, end: &Conclusion) -> Vec<String> {
    let session = &review.session;
    let model = blend::paragraph(session).unwrap_or_else(|| {
        format!("{} {}", network::sentences(session), training::sentences(review, run_info))
    });
    let mut paragraphs = vec![data::paragraph(&session.plan().data, run_info.loss_kind), model];
    paragraphs.extend(uncertainty::paragraph(end, session));
    paragraphs
}

/// The scenario alone repeats a run only if nobody steered it and no clock stopped it.
pub fn command(review: &Review, folder: &str) -> String {
    let ends_by_rule = |change: &Change| match change {
        Change::Stop(stop) => !matches!(stop, Stop::User | Stop::Time),
        _ => false,
    };
    match review.session.journal() {
        [only] if ends_by_rule(&only.change) => {
            format!("nntop train {}", shell_word(&format!("{folder}/{}", Folder::SCENARIO)))
        }
        _ => format!("nntop replay {}", shell_word(folder)),
    }
}
