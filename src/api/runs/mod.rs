//! Runs and studies in their folders, as the command and its dashboard start, list and steer them.
//!
//! ```text
//! Order ─► Launch ─┬─► Ready ─train─► Saved          in this process
//!                  └─► Errand ─► a process of its own ─► RunHandle ◄─ Dashboard
//! ```
//!
//! Whichever process is to train is the one that reads the data. Start with `launch.rs`.

mod background;
mod contenders;
mod dashboard;
mod launch;
mod listing;
mod new_study;
mod removal;
mod steering;
mod studies;
mod top;
mod tries;
mod waiting;

pub use self::background::{serve, set_launcher};
pub use self::dashboard::{Dashboard, Parting};
pub use self::launch::{Audience, Launch, Manner, Ready};
pub use self::listing::Listed;
pub use self::new_study::NewStudy;
pub use self::removal::Removal;
pub use self::steering::RunHandle;
pub use self::studies::{Search, Share, StudyHandle};
pub use self::waiting::{Awaited, wait};
use crate::data::Note;

/// A note as a line of its own, which says whether it is a warning.
pub fn note_line(note: &Note) -> String {
    format!("{}: {}", if note.warning { "warning" } else { "note" }, note.text)
}
