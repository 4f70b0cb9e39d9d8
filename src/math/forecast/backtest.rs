//! Forecasts from rolling origins within the known rows, which settle the blend and the intervals.
//!
//! The later part of each series is cut into blocks. For each, a whole new model is fitted to the
//! rows before it, so that every error is of a row which its forecast had not seen.

use rayon::prelude::*;

use super::linear::Past;
use super::members::{MEMBERS, Members};
use crate::cancel::Cancelled;

const BLOCKS: usize = 4;
/// In each block, over all series.
const ORIGINS: usize = 12;
const MOST_SERIES: usize = 60;
const FEWEST_ROWS: usize = 3;

/// One origin's errors, in the series' unit: for each step ahead, each member's.
pub struct OriginErrors {
    pub errors: Vec<[f64; MEMBERS]>,
}

/// The errors of every origin that was tried.
pub struct Backtest {
    pub by_origin: Vec<OriginErrors>,
    /// The rows that were forecast, over all series.
    pub rows: usize,
}

impl Backtest {
    /// `fit` makes a model from the rows before a block. The blocks are fitted side by side.
    pub fn run(
        series: &[Past],
        horizon: usize,
        season: usize,
        fit: impl Fn(&[Past]) -> Result<Members, Cancelled> + Sync,
    ) -> Result<Self, Cancelled> {
        let edge = |past: &Past, block: usize| {
            let length = past.values.len();
            // Two cycles are the least that shows a season.
            let spare = length.saturating_sub(2 * season).max(length / 5);
            let tested = (length / 2).min(spare).min(30 * horizon.max(season).max(10));
            (length - tested + tested * block / BLOCKS).max(FEWEST_ROWS).min(length)
        };
        let tested: Vec<Past> =
            series.iter().copied().step_by(series.len().div_ceil(MOST_SERIES).max(1)).collect();
        let each = (ORIGINS * 4 / tested.len().max(4)).max(1);
        let block = |block: usize| {
            let earlier: Vec<Past> =
                series.iter().map(|past| past.until(edge(past, block))).collect();
            let members = fit(&earlier)?;
            let mut by_origin = Vec::new();
            for past in &tested {
                let origins = spaced(edge(past, block)..edge(past, block + 1), each, season);
                by_origin.extend(
                    origins.map(|origin| OriginErrors::at(&members, *past, origin, horizon)),
                );
            }
            Ok(by_origin)
        };
        let blocks: Vec<Vec<OriginErrors>> =
            (0..BLOCKS).into_par_iter().map(block).collect::<Result<_, _>>()?;
        let rows = tested.iter().map(|past| past.values.len() - edge(past, 0)).sum();
        Ok(Self { by_origin: blocks.into_iter().flatten().collect(), rows })
    }
}

/// At most `count` evenly spaced origins, which do not all fall at one place in the season.
pub fn spaced(
    rows: std::ops::Range<usize>,
    count: usize,
    season: usize,
) -> impl Iterator<Item = usize> {
    let stride = rows.len().div_ceil(count).max(1);
    rows.step_by(if season > 1 && stride.is_multiple_of(season) { stride + 1 } else { stride })
}

impl OriginErrors {
    fn at(members: &Members, past: Past, origin: usize, horizon: usize) -> Self {
        let steps = horizon.min(past.values.len() - origin);
        let forecasts = members.forecasts(past.until(origin), steps);
        // Later rows have a part in the unit, but it only weighs one series against another.
        let unit = members.unit(past);
        let linear = &members.linear;
        let errors = (0..steps).map(|step| {
            let actual = linear.power.apply(past.values[origin + step], linear.floor);
            forecasts.each_ref().map(|forecast| (actual - forecast[step]) / unit)
        });
        Self { errors: errors.collect() }
    }
}
