//! Sets up the identification of a system from a dataset.

use super::learner::SeriesLearner;
use super::rows::{MOST_ROWS, identification};
use super::{algorithms, given_drive, given_units, layer_of};
use crate::cancel::{CancelToken, uncancellable};
use crate::data::{DataSpec, Dataset, Input, Lags};
use crate::learn::learner::KindDefinition;
use crate::learn::{AlgorithmChoice, Choices, Design, Kind, LearnError, LearnerSpec, SeriesModel};
use crate::math::system::{
    Identification, Simulator, Structure, StructureSearch, StructureSpec, SystemForm,
};

use crate::text::{counted, thousands};

const EPOCHS: u64 = 300;
const MOST_STATES: usize = 40;
const MOST_WEIGHTS: usize = 5000;

/// A net that feeds back its outputs.
pub static NARX: KindDefinition =
    KindDefinition { name: "narx", algorithms, shape_data, epochs: Some(EPOCHS), choose };

/// A net that feeds back states of its own.
pub static STATE_SPACE: KindDefinition =
    KindDefinition { name: "statespace", algorithms, shape_data, epochs: Some(EPOCHS), choose };

fn shape_data(spec: &mut DataSpec) -> Result<(), LearnError> {
    spec.simulate = true;
    Ok(())
}

fn given(design: &Design, data: &Dataset) -> Result<StructureSpec, LearnError> {
    let form = match design.kind {
        _ if design.is_kind_open => None,
        Kind::StateSpace => Some(SystemForm::StateSpace),
        _ => Some(SystemForm::Narx),
    };
    if design.states.is_some_and(|states| !(1..=MOST_STATES).contains(&states)) {
        let way_out = format!("give 1 to {MOST_STATES}");
        return Err(LearnError::conflict("--states is out of range", way_out));
    }
    let lags = data.spec.lags.as_ref().map(Lags::delays);
    if lags.is_some() && (form == Some(SystemForm::StateSpace) || design.states.is_some()) {
        let problem = "a state-space net feeds back its states, and not the lags of its outputs";
        return Err(LearnError::conflict(problem, "leave out --lags, or use --network narx"));
    }
    let units = given_units(design)?;
    Ok(StructureSpec { form, lags, drive: given_drive(data), states: design.states, units })
}

fn choose(
    design: &mut Design,
    algorithm: Option<AlgorithmChoice>,
    data: &Dataset,
) -> Result<Choices, LearnError> {
    let given = given(design, data)?;

    let token = CancelToken::default();
    let identification = identification(&data.train, &token);
    let mut choices = Choices::of(algorithm.map_or_else(|| suited_to(&identification), Ok)?);
    let mut structures =
        affordable_structures(design.structure.take(), &given, &identification, data)?;
    if let Some(effort) = design.effort {
        if !(0.01..=1000.0).contains(&effort) {
            return Err(LearnError::conflict("the effort is out of range", "give 0.01 to 1000"));
        }
        choices.reasons.push(format!("a search among {}", counted(structures.len(), "recipe")));
        return Ok(Choices { patience: Some(0), ..choices });
    }

    // One net is wanted, to be watched as it learns: of each wiring, the first that has units.
    if given.units.is_none() && structures.iter().any(|structure| structure.units > 0) {
        structures.retain(|structure| structure.units > 0);
    }
    structures.dedup_by(|later, first| later.wiring == first.wiring);
    let structure = uncancellable(|_| identification.screen(&structures));
    if structures.len() > 1 {
        choices
            .reasons
            .push(format!("{structure}: the best free run of {} tried", structures.len()));
    }
    if data.train.rows() > MOST_ROWS {
        choices
            .reasons
            .push(format!("epochs on about {} of the rows", thousands(MOST_ROWS as u64)));
    }
    let states = Some(structure.wiring.states).filter(|&states| states > 0);
    design.kind = if states.is_some() { Kind::StateSpace } else { Kind::Narx };
    design.is_kind_open = false;
    design.states = states;
    design.hidden = Some(layer_of(structure.units));
    design.structure = Some(structure);
    Ok(choices)
}

/// The structure that was chosen earlier, if it still applies, or else the candidates. Those with too
/// many weights are left out.
fn affordable_structures(
    earlier: Option<Structure>,
    given: &StructureSpec,
    identification: &Identification,
    data: &Dataset,
) -> Result<Vec<Structure>, LearnError> {
    let inputs = data.codec.feature_count();
    let outputs = data.codec.output_count();
    let mut structures = match earlier {
        Some(structure) if structure.wiring.fits(inputs, outputs) && given.admits(&structure) => {
            vec![structure]
        }
        _ => identification.candidates(given),
    };
    let least = structures[0].weight_count();
    structures.retain(|structure| structure.weight_count() <= MOST_WEIGHTS);
    if structures.is_empty() {
        let problem = format!("{} are too many for a free run", counted(least, "weight"));
        return Err(LearnError::TooLarge { problem, way_out: "use fewer inputs, lags or units" });
    }
    Ok(structures)
}

fn suited_to(identification: &Identification) -> Result<AlgorithmChoice, LearnError> {
    let (name, settings) = identification.algorithm();
    let mut algorithm = AlgorithmChoice::named(name)?;
    settings.iter().try_for_each(|&(setting, value)| algorithm.set(setting, value))?;
    Ok(algorithm)
}

/// Starts from the linear model of the design's structure, or sets up a search among structures.
pub fn build_simulator(
    spec: LearnerSpec,
    token: &CancelToken,
) -> Result<SeriesLearner, LearnError> {
    let LearnerSpec { design, data, seed, .. } = spec;
    let identification = identification(&data.train, token);
    let arx = identification.best_arx()?;
    let first = match &design.structure {
        Some(structure) => identification.with_units(
            &identification.linear_start(&structure.wiring)?,
            structure,
            seed,
        ),
        None => arx.clone(),
    };
    let simulator =
        Simulator { members: vec![first], arx, warm_up: identification.warm_up, rest: rest(data) };
    let mut search = None;
    if let Some(effort) = design.effort {
        let mut structures = identification.candidates(&given(design, data)?);
        structures.retain(|structure| structure.weight_count() <= MOST_WEIGHTS);
        search = Some(StructureSearch::new(&identification, structures, effort, seed));
    }
    SeriesLearner::new(SeriesModel::Simulator(simulator), search, spec, token)
}

/// Each input as near to 0 as it came in training, and each category at its average.
fn rest(data: &Dataset) -> Vec<f64> {
    let features = |input: &Input| {
        let value = match input {
            Input::Number(number) => 0f64.clamp(number.min, number.max),
            Input::Category(_) => f64::NAN,
        };
        (0..input.width()).map(|which| input.feature(which, value)).collect::<Vec<_>>()
    };
    data.codec.inputs.iter().flat_map(features).collect()
}
