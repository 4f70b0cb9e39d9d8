//! The kinds of network that keep their own past: `narx` and `statespace`, which are fitted to a
//! free run, and `forecaster`, which looks over a horizon.
//!
//! `simulator` and `forecaster` set each job up from the `rows` of a dataset. One [`SeriesLearner`]
//! then trains either under any optimiser, or carries out `auto`'s search. `update` serves an
//! ordinary net of the next row.
//!
//! A series takes this way through the rooms:
//!
//! | Step | Where |
//! | --- | --- |
//! | Rows become records in time order | `data::series` |
//! | A system is identified | [`crate::math::system`] |
//! | A forecaster is fitted | [`crate::math::forecast`] |
//! | Either is trained epoch by epoch, and kept as a [`super::SeriesModel`] | here |
//! | It is scored, and gives the rows to come | `model::series` |

mod forecaster;
mod learner;
mod rows;
mod simulator;
mod update;

pub(super) use self::forecaster::{FORECASTER, build_forecaster};
pub(super) use self::learner::SeriesLearner;
pub(super) use self::simulator::{NARX, STATE_SPACE, build_simulator};
use super::{Design, Kind, LearnError};
use crate::data::{Aim, Dataset};
use crate::math::optim::{self, Info};
use crate::math::system::Tap;

/// An error depends on the rows before it, so the algorithms that go row by row are of no use.
fn algorithms() -> Vec<&'static Info> {
    optim::all().filter(|info| !info.goes_row_by_row).collect()
}

/// Puts the kind that suits the data's aim in place of the default, and refuses one that does not.
pub(super) fn suit_kind(design: &mut Design, data: &Dataset) -> Result<(), LearnError> {
    let (flag, kinds): (_, &[Kind]) = match data.codec.aim() {
        Some(Aim::FreeRun) => ("--simulate", &[Kind::Narx, Kind::StateSpace]),
        Some(Aim::Horizon(_)) => ("--horizon", &[Kind::Forecaster]),
        Some(Aim::NextRow) | None => return Ok(()),
    };
    if design.kind == Kind::default() {
        design.kind = if design.states.is_some() { kinds[kinds.len() - 1] } else { kinds[0] };
        design.is_kind_open = true;
    }
    if kinds.contains(&design.kind) {
        return Ok(());
    }
    let problem = format!("`{}` cannot be trained for {flag}", design.kind.name());
    Err(LearnError::conflict(problem, "leave out --network"))
}

/// The size of the one hidden layer, if the design gives it.
fn given_units(design: &Design) -> Result<Option<usize>, LearnError> {
    const MOST_UNITS: usize = 200;
    match design.hidden.as_deref() {
        None => Ok(None),
        Some([]) => Ok(Some(0)),
        Some(&[units]) if units <= MOST_UNITS => Ok(Some(units)),
        Some(_) => Err(LearnError::conflict(
            format!("`{}` has one hidden layer of up to {MOST_UNITS} units", design.kind.name()),
            "give --hidden one such number",
        )),
    }
}

/// As [`Design::hidden`] says it: no layer for no units.
fn layer_of(units: usize) -> Vec<usize> {
    if units == 0 { Vec::new() } else { vec![units] }
}

/// The taps that --input-lags asks for. An input that it does not name counts on its own row.
fn given_drive(data: &Dataset) -> Option<Vec<Tap>> {
    let inputs = data.codec.inputs.iter().flat_map(|input| vec![input.name(); input.width()]);
    let names: Vec<&str> = inputs.collect();
    let delays = |feature: usize| data.spec.delays_of(names[feature]).unwrap_or(vec![0]);
    (!data.spec.input_lags.is_empty()).then(|| Tap::on(0..names.len(), delays))
}
