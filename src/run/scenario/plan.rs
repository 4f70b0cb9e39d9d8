//! A scenario with its data prepared and nothing left open.

use std::sync::Arc;

use super::folds::CrossValidation;
use super::settings::{Assignment, Override};
use super::{Limits, Scenario, ScenarioError};
use crate::cancel::CancelToken;
use crate::data::{DataSpec, Dataset, Note, Sampling};
use crate::learn::auto::Library;
use crate::learn::{
    AlgorithmChoice, AnyLearner, Blended, Choices, Design, Kind, LearnError, LearnerSpec,
};
use crate::math::net::Net;
use crate::math::optim::{GeneticSearch, SCHEDULE, Schedule};
use crate::model::StartingWeights;
use crate::run::protocol::LessonStep;
use crate::setting::{self, SettingError};
use crate::text::counted;

/// All that decides a run, but for the changes that are made while it trains.
#[derive(Clone)]
pub struct Plan {
    pub title: String,
    pub about: String,
    pub lesson: Vec<LessonStep>,
    pub data: Arc<Dataset>,
    pub design: Design,
    /// The weights to start from: those of the design's file, or of the entry before in a study.
    pub init: Option<Net>,
    /// What the design's `library` holds.
    pub library: Option<Arc<Library>>,
    pub algorithm: AlgorithmChoice,
    pub schedule: Schedule,
    pub limits: Limits,
    pub cross_validation: Option<CrossValidation>,
    pub seed: u64,
    pub pace: f64,
    /// A line for each choice that was made for the user.
    pub reasons: Vec<String>,
    /// On the data, and on the network for it.
    pub notes: Vec<Note>,
}

impl Plan {
    /// `overrides` come last, because the algorithm that they tune may be chosen from the data.
    pub fn new(
        scenario: &Scenario,
        data: Arc<Dataset>,
        overrides: &[Override],
    ) -> Result<Self, ScenarioError> {
        let mut design = scenario.network.clone();
        let start = design.init.as_deref().map(StartingWeights::load).transpose()?;
        let init = start.map(|start| start.for_codec(&data.codec)).transpose()?;
        if let Some(net) = &init {
            design.follow_init(net, &data)?;
        }
        let library = design.library.as_deref().map(Library::load).transpose()?.map(Arc::new);
        let Choices { algorithm, patience, min_grad, reasons, notes } =
            design.complete(scenario.training.algorithm.clone(), &data)?;
        let mut limits = Limits::new(&scenario.training, algorithm.info());
        limits.patience = scenario.training.patience.or(patience).unwrap_or(limits.patience);
        limits.min_grad = scenario.training.min_grad.or(min_grad).unwrap_or(limits.min_grad);
        if design.effort.is_some() {
            // A search has no gradient.
            limits.min_grad = scenario.training.min_grad.unwrap_or(0.0);
        } else if let Some(epochs) = design.kind.usual_epochs() {
            limits.epochs = scenario.training.epochs.unwrap_or(epochs);
        }

        let mut plan = Self {
            title: scenario.title.clone(),
            about: scenario.about.clone(),
            lesson: scenario.lesson.clone(),
            schedule: scenario.training.schedule.unwrap_or_default(),
            limits,
            cross_validation: CrossValidation::new(&scenario.training, &data)?,
            seed: scenario.seed(),
            pace: scenario.training.pace.unwrap_or(0.0),
            notes: [&data.report.notes[..], &notes].concat(),
            data,
            design,
            init,
            library,
            algorithm,
            reasons,
        };
        for (place, one) in overrides.iter().enumerate() {
            plan.apply(one).map_err(|error| plan.explain(place, one, error))?;
        }
        let rows = plan.data.train.rows();
        if let Some(size) = plan.algorithm.suit_batch(rows) {
            plan.reasons.push(format!("batches of {size}, for {}", counted(rows, "training row")));
        }
        plan.explain_defaults(scenario, limits.patience);
        Ok(plan)
    }

    /// Adds the reasons that are not the design's. `patience` is as it was before any override.
    fn explain_defaults(&mut self, scenario: &Scenario, patience: u64) {
        if let (None, Some(scale)) = (scenario.data.scale, self.data.spec.scale) {
            self.reasons.push(format!("scaling: {scale}"));
        }
        let is_default = scenario.training.patience.is_none() && self.limits.patience == patience;
        let validates = !self.data.validation.is_empty() || self.data.sampling.pools_validation;
        if is_default && validates && patience > 0 {
            self.reasons.push(format!("a patience of {patience} epochs"));
        }
    }

    fn apply(&mut self, one: &Override) -> Result<(), SettingError> {
        let (name, text) = match one {
            Override::Set { name, text } => (name, text),
            Override::Hold { name } => return self.algorithm.hold(name, true),
        };
        let of_search = if self.design.genetic.is_some() { GeneticSearch::SETTINGS } else { &[] };
        let tunable = [of_search, self.algorithm.info().settings].concat();
        match Assignment::parse(name, text, &tunable, self.algorithm.name())? {
            Assignment::Schedule(schedule) => self.schedule = schedule,
            Assignment::Pace(rate) => self.pace = rate,
            Assignment::Limit { setting, value } => self.limits.set(&setting, value)?,
            Assignment::Learner { setting, value } => match &mut self.design.genetic {
                Some(settings) if of_search.iter().any(|known| known.name == setting) => {
                    settings.insert(setting, value);
                }
                _ => self.algorithm.set(&setting, value)?,
            },
        }
        Ok(())
    }

    /// Of a setting that this algorithm lacks, names the algorithms that have it.
    fn explain(&self, place: usize, one: &Override, mut error: SettingError) -> ScenarioError {
        let SettingError::Unknown { way_out, .. } = &mut error else { return error.into() };
        let mut owners = self.design.kind.algorithms();
        owners.retain(|info| {
            let schedule = Schedule::suits(info.settings).then_some(&SCHEDULE);
            setting::find(info.settings.iter().chain(schedule), one.name(), "").is_ok()
        });
        if matches!(one, Override::Set { .. }) && !owners.is_empty() {
            let owners: Vec<_> = owners.iter().map(|info| info.name).collect();
            *way_out = format!("name an --algorithm that has: {}", owners.join(", "));
        }
        ScenarioError::NoSuchSetting { place, error }
    }

    /// The plan of one fit of the cross-validation, with a codec fitted to that fold's own rows.
    /// None for a `fit` beyond the last.
    pub fn of_fold(&self, fit: usize) -> Result<Option<Self>, ScenarioError> {
        let folds = self.cross_validation.filter(|folds| fit < folds.fits());
        let Some((folds, tables)) = folds.zip(self.data.tables.as_ref()) else { return Ok(None) };
        let spec = DataSpec { fold: Some(folds.fold(fit)), ..self.data.spec.clone() };
        let pools_validation = self.design.members.is_some();
        let sampling = Sampling { pools_validation, ..self.data.sampling.clone() };
        let data = Arc::new(Dataset::prepare(tables, &spec, sampling)?);
        Ok(Some(Self { data, ..self.clone() }))
    }

    /// The untrained learner for a seed.
    pub fn learner(
        &self,
        algorithm: &AlgorithmChoice,
        seed: u64,
        token: &CancelToken,
    ) -> Result<AnyLearner, LearnError> {
        if let Some(library) = &self.library {
            return Ok(AnyLearner::Blend(Box::new(Blended::new(library, &self.data)?)));
        }
        let spec = LearnerSpec {
            init: self.init.as_ref(),

            patience: self.limits.patience,
            ..LearnerSpec::new(&self.design, algorithm, &self.data, seed)
        };
        AnyLearner::build(spec, token)
    }

    /// Every setting, defaults filled in.
    pub fn scenario(&self) -> Scenario {
        let mut scenario = Scenario::new(self.data.spec.clone());
        scenario.title = self.title.clone();
        scenario.about = self.about.clone();
        scenario.lesson = self.lesson.clone();
        scenario.network = self.design.clone();
        if std::mem::take(&mut scenario.network.is_kind_open) {
            scenario.network.kind = Kind::default();
        }
        self.limits.write_to(&mut scenario.training);
        scenario.training.algorithm = Some(self.algorithm.clone());
        scenario.training.schedule = Some(self.schedule).filter(|&it| it != Schedule::Constant);
        scenario.training.folds = self.cross_validation.map(|folds| folds.asked);
        scenario.training.repeats = self.cross_validation.map(|folds| folds.repeats);
        scenario.training.seed = Some(self.seed);
        scenario.training.pace = Some(self.pace);
        scenario
    }

    /// For a new run alone: one that is stored must open, whatever it was promised.
    pub fn check_sensitivity(&self) -> Result<(), ScenarioError> {
        let data = &self.data;
        if data.spec.sensitivity.is_none() {
            return Ok(());
        }
        let calibrated_on = match (self.cross_validation, self.design.members) {
            (Some(CrossValidation { folds, .. }), _) => {
                let order = data.resampling(self.seed);
                let scored = |fold| data.train.select(&order.scoring_fold(fold, folds).score);
                (0..folds).map(scored).collect()
            }
            (None, Some(members)) if self.design.is_committee() => {
                let folds = crate::learn::committee_folds(data, members, self.seed);
                folds.into_iter().map(|fold| fold.validation).collect()
            }
            _ => vec![data.validation.clone()],
        };
        Ok(crate::model::check_sensitivity(data, &calibrated_on)?)
    }
}
