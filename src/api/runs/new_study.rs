//! A study that is yet to be made, in this process or in the one that is to work on it.

use serde::{Deserialize, Serialize};

use crate::api::order::Order;
use crate::api::{Error, Note, compare, search};
use crate::cancel::CancelToken;
use crate::run::study::Study;

/// A study that is yet to be made. Nothing has been read for it.
#[derive(Serialize, Deserialize)]
pub enum NewStudy {
    Comparison(Order),
    Search(Order),
}

impl NewStudy {
    /// Reads the data and makes the folder. Also gives the notes on the data.
    pub(super) fn make(&self, token: &CancelToken) -> Result<(Study, Vec<Note>), Error> {
        match self {
            Self::Comparison(order) => compare::create(order, token),
            Self::Search(order) => search::create(order, token),
        }
    }
}
