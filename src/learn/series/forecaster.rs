//! Sets up a forecaster for each target of a dataset.

use super::learner::SeriesLearner;
use super::rows::{FEWEST_ROWS, TargetSeries};
use super::{algorithms, given_drive, given_units, layer_of};
use crate::cancel::CancelToken;
use crate::data::{Aim, DataSpec, Dataset, Lags, TargetTransform};
use crate::learn::learner::KindDefinition;
use crate::learn::{AlgorithmChoice, Choices, Design, LearnError, LearnerSpec, SeriesModel};
use crate::math::forecast::{ForecastSpec, Forecaster, Members, NetTraining, Power, find_period};
use crate::text::counted;

const UNITS: usize = 4;
/// The net only adds to a linear model, and has found what there is by then.
const EPOCHS: u64 = 25;

const MOST_LAGS: usize = 200;

/// Its entry in the list of kinds.
pub static FORECASTER: KindDefinition =
    KindDefinition { name: "forecaster", algorithms, shape_data, epochs: Some(EPOCHS), choose };

fn shape_data(spec: &mut DataSpec) -> Result<(), LearnError> {
    if spec.horizon.is_none() {
        return Err(LearnError::conflict("a forecaster looks some rows ahead", "give --horizon"));
    }
    Ok(())
}

/// The season that was given, or else that of the dates, or else any that the values show.
fn periods(data: &Dataset, target: usize) -> Vec<usize> {
    let target_series = TargetSeries::of(&data.train, target, 1);
    let of_dates = target_series.records.timeline.periods();
    let found = || {
        let longest =
            target_series.values.iter().map(|(_, values)| values).max_by_key(|values| values.len());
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
    algorithm: Option<AlgorithmChoice>,
    data: &Dataset,
) -> Result<Choices, LearnError> {
    if TargetSeries::of(&data.train, 0, 1).values.is_empty() {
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
    if let Some(given) = algorithm {
        return Ok(Choices { reasons, ..Choices::of(given) });
    }
    reasons.push("br, which shrinks the net away where it finds nothing".into());
    let mut algorithm = AlgorithmChoice::named("br")?;
    algorithm.set("warm_up", 3.0)?;
    Ok(Choices { reasons, ..Choices::of(algorithm) })
}

/// Fits each target's linear model and calibrates its blend. The nets are left for the learner.
pub fn build_forecaster(
    spec: LearnerSpec,
    token: &CancelToken,
) -> Result<SeriesLearner, LearnError> {
    let LearnerSpec { design, algorithm, data, seed, .. } = spec;
    let units = given_units(design)?.unwrap_or(UNITS);
    let training =
        NetTraining { units, optimizer: algorithm.optimizer()?, epochs: EPOCHS as usize, seed };
    let untrained = NetTraining { epochs: 0, ..training.clone() };
    let forecaster = |target: usize| {
        let wanted = forecast_spec(data, target);
        let target_series =
            TargetSeries::of(&data.train, target, wanted.periods.first().copied().unwrap_or(1));
        let series = target_series.series();
        if wanted.power.is_some_and(|power| !series.iter().all(|past| power.admits(past.values))) {
            let problem = "the series reaches 0 or less, which has no log";
            return Err(LearnError::conflict(problem, "leave out --target-transform"));
        }
        let members = Members::fit(&series, &wanted, &untrained, token)?;
        Ok(Forecaster::calibrate(members, &series, &wanted, &training, token)?)
    };
    let all = (0..data.codec.output_count()).map(forecaster).collect::<Result<_, _>>()?;
    SeriesLearner::new(SeriesModel::Forecasters(all), None, spec, token)
}

/// What the user and the dates settle for one target.
fn forecast_spec(data: &Dataset, target: usize) -> ForecastSpec {
    ForecastSpec {
        horizon: if let Some(Aim::Horizon(rows)) = data.codec.aim() { rows } else { 1 },
        periods: periods(data, target),
        power: data.spec.target_transform.map(|given| match given {
            TargetTransform::Log => Power::Log,
            TargetTransform::None => Power::None,
        }),
        lags: data.spec.lags.as_ref().map(Lags::delays),
        drive: given_drive(data),
        seeks_year: !data.spec.follows_earlier_rules && data.spec.season != Some(1),
        gives_medians: data.spec.follows_earlier_rules,
    }
}
