//! What differs for a model of a time series.
//!
//! - `rows` answers each row of a table, for a simulator or a forecaster.
//! - `feedback` runs a net of the next row on its own answers.
//! - `rolling` scores a forecaster from one origin after another.
//! - `forecast` gives the rows to come, each record's as a [`RecordForecast`]. Start there.

mod feedback;
mod forecast;
mod rolling;
mod rows;

pub use self::forecast::RecordForecast;
pub use self::rolling::Rolling;
use super::Model;
use crate::data::Aim;
use crate::learn::{Network, SeriesModel};
use crate::math::forecast::Spread;

impl Model {
    /// Whether a model that was loaded has the kind of network that its columns are for, and sound
    /// spreads.
    pub(super) fn suits_its_series(&self) -> bool {
        let is_of_its_kind = match (&self.network, self.codec.aim()) {
            (Network::Series(SeriesModel::Simulator(_)), aim) => aim == Some(Aim::FreeRun),
            (Network::Series(_), aim) => matches!(aim, Some(Aim::Horizon(_))),
            _ => !self.codec.is_sequential(),
        };
        is_of_its_kind
            && (self.spreads.is_empty() || self.spreads.len() == self.codec.output_count())
            && self.spreads.iter().all(Spread::is_sound)
    }
}
