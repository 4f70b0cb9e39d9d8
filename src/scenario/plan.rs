//! A scenario with its data prepared and nothing left open.

use std::sync::Arc;

use super::{Limits, NetworkSpec, Scenario, ScenarioError};
use crate::cancel::CancelToken;
use crate::data::{Dataset, Note, Table, Tables};
use crate::knob;
use crate::learn::{Algorithm, AnyLearner, Choices, Design, LearnError, LearnerSpec};
use crate::model::starting_weights;
use crate::optim::Search;

const DEFAULT_SEED: u64 = 1;

pub struct Plan {
    pub title: String,
    pub about: String,
    pub data: Arc<Dataset>,
    pub design: Design,
    pub algorithm: Algorithm,
    pub limits: Limits,
    pub seed: u64,
    pub pace: f64,
    /// A line for each choice that was made for the user.
    pub reasons: Vec<String>,
    /// On the data, and on the network for it.
    pub notes: Vec<Note>,
}

impl Scenario {
    pub fn seed(&self) -> u64 {
        self.training.seed.unwrap_or(DEFAULT_SEED)
    }

    /// Reads and prepares the data. `main` stands in for the scenario's source, if given.
    pub fn dataset(
        &self,
        main: Option<Table>,
        token: &CancelToken,
    ) -> Result<Dataset, ScenarioError> {
        let mut spec = self.data.clone();
        self.network.kind.shape_data(&mut spec)?;
        let tables = match main {
            Some(table) => Tables::from_table(table, &spec, token)?,
            None => Tables::read(&spec, token)?,
        };
        Ok(Dataset::prepare(&tables, &spec, self.seed())?)
    }
}

impl Plan {
    pub fn new(scenario: &Scenario, data: Arc<Dataset>) -> Result<Self, ScenarioError> {
        let NetworkSpec {
            kind,
            hidden,
            activation,
            output_activation,
            linear,
            start,
            init,
            genetic,
        } = scenario.network.clone();
        let init = init.map(|path| starting_weights(&path, &data.codec)).transpose()?;
        // `hidden: [0]` is how people write "none".
        let hidden = hidden.map(|sizes| if sizes == [0] { Vec::new() } else { sizes });
        let mut design =
            Design { kind, hidden, activation, output_activation, linear, start, init, genetic };
        let Choices { algorithm, patience, mut reasons, notes } =
            design.complete(scenario.training.algorithm.clone(), &data)?;
        let mut limits = Limits::new(&scenario.training, algorithm.info());
        limits.max_fail = scenario.training.max_fail.or(patience).unwrap_or(limits.max_fail);
        if let (None, Some(scale)) = (scenario.data.scale, data.spec.scale) {
            reasons.push(format!("scaling: {scale}"));
        }
        if scenario.training.max_fail.is_none()
            && limits.max_fail > 0
            && !data.validation.is_empty()
        {
            reasons.push(format!("a patience of {} epochs", limits.max_fail));
        }
        Ok(Self {
            title: scenario.title.clone(),
            about: scenario.about.clone(),
            limits,
            seed: scenario.seed(),
            pace: scenario.training.pace.unwrap_or(0.0),
            notes: [&data.report.notes[..], &notes].concat(),
            data,
            design,
            algorithm,
            reasons,
        })
    }

    /// Sets a knob of the algorithm, or of the genetic search, from typed text. This comes after
    /// planning because the algorithm may have been chosen from the data.
    pub fn set(&mut self, name: &str, text: &str) -> Result<(), ScenarioError> {
        match (&mut self.design.genetic, knob::find(Search::KNOBS, name, "")) {
            (Some(settings), Ok(knob)) => {
                settings.insert(knob.name.to_string(), knob.parse(text)?);
            }
            _ => {
                let knob =
                    self.algorithm.knob(name).map_err(|error| self.elsewhere(name, error))?;
                self.algorithm.set(name, knob.parse(text)?)?;
            }
        }
        Ok(())
    }

    /// Names the algorithms that do have a setting.
    fn elsewhere(&self, name: &str, error: knob::KnobError) -> ScenarioError {
        let algorithms = self.design.kind.algorithms();
        let owners = algorithms.iter().filter(|info| knob::find(info.knobs, name, "").is_ok());
        let owners: Vec<_> = owners.map(|info| info.name).collect();
        if owners.is_empty() {
            return error.into();
        }
        let (own, owners) = (self.algorithm.name(), owners.join(", "));
        let message =
            format!("{own} has no setting `{name}`; name an --algorithm that has: {owners}");
        LearnError::Mismatch(message).into()
    }

    /// The untrained learner for a seed.
    pub fn learner(
        &self,
        algorithm: &Algorithm,
        seed: u64,
        token: &CancelToken,
    ) -> Result<AnyLearner, LearnError> {
        AnyLearner::build(
            LearnerSpec { design: &self.design, algorithm, data: &self.data, seed },
            token,
        )
    }

    /// Every setting, defaults filled in. Starting weights are not a file yet, so `init` is empty.
    pub fn scenario(&self) -> Scenario {
        let Design { kind, hidden, activation, output_activation, linear, start, genetic, .. } =
            self.design.clone();
        let mut scenario = Scenario::new(self.data.spec.clone());
        (scenario.title, scenario.about) = (self.title.clone(), self.about.clone());
        let init = None;
        scenario.network = NetworkSpec {
            kind,
            hidden,
            activation,
            output_activation,
            linear,
            start,
            init,
            genetic,
        };
        self.limits.write_to(&mut scenario.training);
        scenario.training.algorithm = Some(self.algorithm.clone());
        scenario.training.seed = Some(self.seed);
        scenario.training.pace = Some(self.pace);
        scenario
    }
}
