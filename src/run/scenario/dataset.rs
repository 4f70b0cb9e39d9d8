//! From a scenario to its data, prepared as its network and its training need it.

use std::sync::Arc;

use super::{Scenario, ScenarioError};
use crate::cancel::{Activity, CancelToken};
use crate::data::{DataSpec, Dataset, Sampling, Scale, Table, Tables, Traces};
use crate::learn::Kind;
use crate::math::net::Activation;
use crate::model::StartingWeights;

impl Scenario {
    /// Reads and prepares the data. `main` stands in for the scenario's source, if given.
    pub fn dataset(
        &self,
        main: Option<Arc<Table>>,
        token: &CancelToken,
    ) -> Result<Dataset, ScenarioError> {
        let spec = self.data_spec()?;
        let tables = match main {
            Some(table) => Tables::from_table(table, &spec, token)?,
            None => Tables::read(&spec, token)?,
        };
        token.turn_to(Activity::Preparing);
        Ok(Dataset::prepare(&tables, &spec, self.sampling()?)?)
    }

    /// The data of a scenario that was stored without a schema, read as it was then.
    pub fn recover_dataset(
        &self,
        traces: impl FnOnce() -> Traces,
        is_right: impl Fn(&Dataset) -> bool,
        token: &CancelToken,
    ) -> Option<Dataset> {
        let spec = self.data_spec().ok().filter(|spec| spec.schema.is_none())?;
        traces().recover(&spec, &self.sampling().ok()?, is_right, token)
    }

    /// The scenario's own, with what the network needs filled in.
    pub fn data_spec(&self) -> Result<DataSpec, ScenarioError> {
        let mut spec = self.data.clone();
        self.network.kind.shape_data(&mut spec)?;
        if let Some(path) = &self.network.init {
            StartingWeights::load(path)?.shape_data(&mut spec);
        }
        // A stored scenario names its algorithm, and so keeps what was decided for it.
        let is_left_to_defaults = self.network.kind == Kind::Mlp
            && self.training.algorithm.is_none()
            && self.network.init.is_none();
        if is_left_to_defaults {
            spec.screen.get_or_insert(true);
            spec.fit_all_rows.get_or_insert(!self.network.is_committee());
        }
        // A linear model is wanted for its straight lines, which clipping would bend.
        let is_linear = matches!(self.network.hidden.as_deref(), Some([] | [0]))
            || matches!(self.network.kind, Kind::Perceptron | Kind::Adaline);
        if self.network.kind == Kind::Blend && spec.is_series() {
            // Its members are trained elsewhere, and cannot be taken on to more rows.
            spec.refit = Some(false);
        }
        if is_linear && !spec.is_series() {
            spec.scale.get_or_insert(Scale::Std);
        }
        if let Some(reachable) =
            self.network.output_activation.and_then(|output| reachable_scale(output, spec.scale))
        {
            spec.target_scale.get_or_insert(reachable);
        }
        Ok(spec)
    }

    pub fn sampling(&self) -> Result<Sampling, ScenarioError> {
        let start = self.network.init.as_deref().map(StartingWeights::load).transpose()?;
        let is_cross_validated = self.training.folds.is_some();
        Ok(Sampling {
            seed: self.seed(),
            pools_validation: is_cross_validated
                || self.network.is_committee()
                || self.network.kind == Kind::Blend
                || self.network.effort.is_some(),
            is_cross_validated,
            has_own_folds: self.network.kind == Kind::Blend,
            rows_met: start.map(|start| start.rows_met),
        })
    }
}

/// A scale for targets that a bounded output can give, unless `scale` is one or is no scaling.
fn reachable_scale(output: Activation, scale: Option<Scale>) -> Option<Scale> {
    use Activation::{Gaussian, Logsig, Relu, Satlin, SlopedLogsig, Tansig};
    let (reach, inside) = match output {
        Logsig | SlopedLogsig(_) | Gaussian => (0.0..=1.0, Scale::Range(0.05, 0.95)),
        Satlin => (0.0..=1.0, Scale::Range(0.0, 1.0)),
        Relu => (0.0..=f64::INFINITY, Scale::Range(0.0, 1.0)),
        Tansig => (-1.0..=1.0, Scale::Range(-0.9, 0.9)),
        _ => return None,
    };
    let (low, high) = match scale {
        Some(Scale::None) => return None,
        Some(Scale::Range(low, high)) => (low, high),
        Some(Scale::MinMax) => (-1.0, 1.0),
        Some(Scale::Std | Scale::Robust) | None => return Some(inside),
    };
    (!reach.contains(&low) || !reach.contains(&high)).then_some(inside)
}
