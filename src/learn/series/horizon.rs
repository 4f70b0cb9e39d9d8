//! Sets up a forecaster for each target of a dataset.

use super::learner::SeriesLearner;
use super::rows::{FEWEST_ROWS, Pasts};
use super::{algorithms, given_drive, given_units, layer_of};
use crate::cancel::CancelToken;
use crate::data::{Aim, DataSpec, Dataset, Lags, TargetTransform};
use crate::learn::kind::Recipe;
use crate::learn::{Algorithm, AnyLearner, Choices, Design, LearnError, LearnerSpec};
use crate::series::{Forecaster, Members, Outline, Power, SeriesModel, Training, find_period};
use crate::text::counted;

const UNITS: usize = 4;
/// The net only adds to a linear model, and has found what there is by then.
pub const EPOCHS: u64 = 25;

const MOST_LAGS: usize = 200;

pub static RECIPE: Recipe = Recipe {
    name: "forecaster",
    algorithms,
    shape_data,
    options: &["hidden"],
    choose,
    build: |spec, token| build(spec, token).map(AnyLearner::Forecaster),
};

fn shape_data(spec: &mut DataSpec) -> Result<(), LearnError> {
    let missing = || LearnError::conflict("a forecaster looks some rows ahead", "give --horizon");
    spec.horizon.map(drop).ok_or_else(missing)
}

/// The season that was given, or else that of the dates, or else any that the values show.
fn periods(data: &Dataset, target: usize) -> Vec<usize> {
    let pasts = Pasts::of(&data.train, target, 1);
    let of_dates = pasts.records.timeline.periods();
    let found = || {
        let longest =
            pasts.values.iter().map(|(_, values)| values).max_by_key(|values| values.len());
        longest.map_or(1, |values| find_period(values))
    };
    match (data.spec.season, of_dates) {
        (None, Some(periods)) => periods,
        (Some(season), Some(periods)) if periods.first() == Some(&season) => periods,
        (season, _) => match season.unwrap_or_else(found) {
            1 => Vec::new(),
            // The hours, half hours or quarter hours of a day, which is part of a week.
            day @ (24 | 48 | 96) => vec![day, 7 * day],
            season => vec![season],
        },
    }
}

fn choose(
    design: &mut Design,
    algorithm: Option<Algorithm>,
    data: &Dataset,
) -> Result<Choices, LearnError> {
    if Pasts::of(&data.train, 0, 1).values.is_empty() {
        let problem =
            format!("a forecast needs {} on end to learn from", counted(FEWEST_ROWS, "row"));
        return Err(LearnError::conflict(problem, "give a longer series, or --split none"));
    }
    let lags = data.spec.lags.as_ref().map_or(0, |lags| lags.delays().len());
    let taps = given_drive(data).map_or(data.codec.feature_count(), |drive| drive.len());
    if lags.max(taps) > MOST_LAGS {
        let problem = format!("a forecaster reads at most {MOST_LAGS} lags or inputs");
        return Err(LearnError::TooLarge { problem, way_out: "use fewer" });
    }
    let mut reasons = Vec::new();
    let units = given_units(design)?.unwrap_or_else(|| {
        reasons.push(format!("{UNITS} units, which add to a linear model"));
        UNITS
    });
    design.hidden = Some(layer_of(units));
    let regularised = || {
        reasons.push("br, which shrinks the net away where it finds nothing".into());
        let mut algorithm = Algorithm::named("br")?;
        algorithm.set("warm_up", 3.0)?;
        Ok::<_, LearnError>(algorithm)
    };
    let algorithm = algorithm.map_or_else(regularised, Ok)?;
    Ok(Choices { reasons, ..Choices::of(algorithm) })
}

fn build(spec: LearnerSpec, token: &CancelToken) -> Result<Box<SeriesLearner>, LearnError> {
    let LearnerSpec { design, algorithm, data, seed, .. } = spec;
    let units = given_units(design)?.unwrap_or(UNITS);
    let training =
        Training { units, optimizer: algorithm.optimizer()?, epochs: EPOCHS as usize, seed };
    let untrained = Training { epochs: 0, ..training.clone() };
    let forecaster = |target: usize| {
        let outline = Outline {
            horizon: if let Some(Aim::Horizon(rows)) = data.codec.aim() { rows } else { 1 },
            periods: periods(data, target),
            power: data.spec.target_transform.map(|given| match given {
                TargetTransform::Log => Power::Log,
                TargetTransform::None => Power::None,
            }),
            lags: data.spec.lags.as_ref().map(Lags::delays),
            drive: given_drive(data),
        };
        let pasts = Pasts::of(&data.train, target, outline.periods.first().copied().unwrap_or(1));
        let series = pasts.series();
        if outline.power.is_some_and(|power| !series.iter().all(|past| power.admits(past.values))) {
            let problem = "the series reaches 0 or less, which has no log";
            return Err(LearnError::conflict(problem, "leave out --target-transform"));
        }
        let members = Members::fit(&series, &outline, &untrained, token)?;
        Ok(Forecaster::calibrate(members, &series, &outline, &training, token)?)
    };
    let all = (0..data.codec.output_count()).map(forecaster).collect::<Result<_, _>>()?;
    SeriesLearner::new(SeriesModel::Forecasters(all), None, spec, token)
}
