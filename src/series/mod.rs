//! The numerics of series, on plain numbers in time order.
//!
//! - `system` identifies a system: NARX and state-space nets, fitted to the free run from their
//!   inputs. Start with `system/model.rs`.
//! - `forecast` looks some rows ahead, by a blend of smoothers and an autoregression that a small
//!   net adds to. Start with `forecast/linear.rs`.
//!
//! A [`SeriesModel`] is the result of either.

mod forecast;
mod model;
mod regression;
mod spread;
mod statistics;
mod system;
mod update;

pub use self::forecast::{
    Forecast, ForecastSpec, Forecaster, Members, Past, Power, Residuals, Training, find_period,
    spaced,
};
pub use self::model::SeriesModel;
pub use self::spread::Spread;
pub use self::statistics::{autocorrelation, range};
pub use self::system::{
    Form, MOST_DELAY, Problem, Recipe, RecipeSearch, RecipeSpec, Signals, Simulator, Stretch,
    System, Tap, warm_up_for,
};
