//! Elman's recurrent net (1990): a hidden layer that also receives its own last output.
//!
//! It is the multilayer net with that context as further inputs. Derivatives take the context as
//! given, with no unrolling through time; every loss comes from running the series afresh.

use super::defaults;
use crate::data::{DataSpec, Dataset, Lags, Split};
use crate::learn::learner::KindDefinition;
use crate::learn::{AlgorithmChoice, Choices, Design, LearnError};
use crate::math::optim;

/// Its entry in the list of kinds.
pub static DEFINITION: KindDefinition = KindDefinition {
    name: "elman",
    algorithms: || optim::all().collect(),
    shape_data,
    choose,
    ..KindDefinition::DEFAULT
};

fn shape_data(spec: &mut DataSpec) -> Result<(), LearnError> {
    spec.lags.get_or_insert(Lags::Last(1));
    if matches!(spec.split, Some(Split::Rows { .. } | Split::Column(_))) {
        let way_out = "split them in blocks";
        return Err(LearnError::conflict(
            "an elman net runs through its rows in time order",
            way_out,
        ));
    }
    Ok(())
}

fn choose(
    design: &mut Design,
    algorithm: Option<AlgorithmChoice>,
    data: &Dataset,
) -> Result<Choices, LearnError> {
    if design.hidden.get_or_insert(vec![10]).len() != 1 {
        return Err(LearnError::conflict("an elman net has one hidden layer", "give --hidden N"));
    }
    let algorithm = algorithm.map_or_else(|| AlgorithmChoice::named("gdx"), Ok)?;
    defaults::choose(design, Some(algorithm), data)
}
