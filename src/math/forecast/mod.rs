//! Forecasting some rows ahead.
//!
//! ```text
//! Past ─power, effects, seasons─► remainder ─► autoregression, damped trend, Theta ─shares─► Forecast
//! ```
//!
//! A [`Forecaster`] stores what is learnt from all the series together: the transform, the inputs'
//! effects, the autoregression, the net, the blend and the intervals. Seasons, level and trend are
//! worked out afresh from the series at hand, so one model serves many series and later rows.
//!
//! Guerrero's rule chooses the power, a KPSS test between levels and changes, and AICc the lags. The
//! inputs' effects are a regression with autoregressive errors. A season's shape may drift, and is
//! flattened as far as its cycles disagree. The net adds to the inputs' effects or, with no inputs,
//! to the autoregression. The intervals are a Student's t that widens with the step.
//!
//! Start with `linear`, then `members` and `forecaster`. This folder has the numerics.
//! `learn::series` trains them on a dataset, and its overview tells where the rest of a series' way
//! lies.

mod autoregression;
mod forecaster;
mod linear;
mod members;
mod residuals;
mod season;
mod smoothing;
mod spread;
#[cfg(test)]
mod tests;
mod year;

pub use self::forecaster::{Forecast, Forecaster, NetTraining, spaced};
pub use self::linear::{ForecastSpec, Past, Power};
pub use self::members::Members;
pub use self::residuals::Residuals;
pub use self::season::find_period;
pub use self::spread::Spread;
pub use self::year::{Days, YEAR};
