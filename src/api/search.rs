//! `auto`: from a scenario to a search, and from that to a fit.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use super::error::Error;
use super::fit::Fit;
use super::model::Model;
use super::monitor::Monitor;
use super::options::{Draft, FOR_AUTO};
use super::order::Order;
use super::training;
use crate::cancel::{Activity, CancelToken};
use crate::data::{Lags, Note};
use crate::learn::{Design, Kind, Network};
use crate::run::scenario::{Plan, Training};
use crate::run::store::Run;
use crate::run::study::{DatasetCache, Manifest, Study};
use crate::run::train::Session;

/// Does the search in this process.
pub(super) fn perform(order: &Order, monitor: &Monitor) -> Result<Fit, Error> {
    let order = &order.repeatable()?;
    if is_of_series(order)? {
        let run = series_run(order, monitor.token())?;
        return training::in_folder(run, monitor, |_| ControlFlow::Continue(()));
    }
    let (study, notes) = create(order, monitor.token())?;
    training::finish_study(&study, monitor)?;
    Fit::of_blend(&study, notes)
}

/// Such a search is no study: a simulator's is an ordinary run, and a forecaster is a blend already.
pub(super) fn is_of_series(order: &Order) -> Result<bool, Error> {
    let data = order.draft(&order.origin()?, FOR_AUTO)?.scenario.data;
    Ok(data.simulate || data.horizon.is_some())
}

/// Checks all the input, and only then makes a folder, or joins the same search in the order's.
/// Also gives the notes on the data.
pub(super) fn create(order: &Order, token: &CancelToken) -> Result<(Study, Vec<Note>), Error> {
    let origin = order.origin()?;
    let mut draft = order.draft(&origin, FOR_AUTO)?;
    if let Some(earlier) = draft.earlier_blend.take() {
        continue_from(&earlier, &mut draft)?;
    }
    let Draft { mut scenario, method, .. } = draft;
    scenario.network = Design { kind: Kind::Blend, ..Design::default() };
    scenario.training = Training { seed: scenario.training.seed, ..Training::default() };
    scenario.data.screen.get_or_insert(true);
    scenario.data.fit_all_rows.get_or_insert(true);
    let cache = DatasetCache::new(&scenario.data.source, origin.held.clone());
    let data = cache.dataset(&scenario, token)?;
    let manifest = Manifest::of_search(&method, &scenario, &data)?;
    let study = Study::create(manifest, &origin.name, order.out(), cache)?;
    Ok((study, [data.report.notes.clone(), order.options.idle_for(FOR_AUTO, &data)].concat()))
}

/// The same for a series.
pub(super) fn series_run(order: &Order, token: &CancelToken) -> Result<Run, Error> {
    let origin = order.origin()?;
    let draft = order.draft(&origin, FOR_AUTO)?;
    if draft.earlier_blend.is_some() || !draft.method.recipes.is_empty() || draft.method.distil {
        return Err(Error::input(
            "--simulate and --horizon go with none of --init, --recipes and --distil",
        ));
    }
    let Draft { mut scenario, method, .. } = draft;
    scenario.network = Design::default();
    scenario.training =
        Training { seed: scenario.training.seed, time: method.time, ..Training::default() };
    if scenario.data.simulate {
        scenario.network.effort = Some(method.effort.unwrap_or(1.0));
        // The search ends by itself.
        scenario.training.epochs = Some(1_000_000);
    }
    let mut plan = Plan::new(&scenario, Arc::new(origin.dataset(&scenario, token)?), &[])?;
    plan.notes.extend(order.options.idle_for(FOR_AUTO, &plan.data));
    token.turn_to(Activity::Starting);
    let session = Session::new(Arc::new(plan), token)?;
    let name = format!("{}-auto", origin.name);
    Ok(Run::create_or_take_up(session, &name, order.out(), origin.held_bytes(), token)?)
}

/// The members are trained afresh: had they gone on from their weights, every old row would have
/// been met by most of them, and could neither choose the shares nor score the result.
fn continue_from(earlier: &Path, draft: &mut Draft) -> Result<(), Error> {
    let model = Model::load(earlier)?.inner;
    let Network::Blend(blend) = &model.network else {
        let shown = earlier.display();
        let way_out = "`nntop train --init` continues a single net";
        return Err(Error::input(format!("{shown} is no blend; {way_out}")));
    };
    let recipes = blend.components.iter().filter_map(|component| component.recipe.parse().ok());
    draft.method.recipes = recipes.collect();
    let spec = &mut draft.scenario.data;
    if spec.target.is_empty() && spec.inputs.is_empty() && spec.ignore.is_empty() {
        spec.target = model.codec.target_names();
        spec.inputs = model.codec.input_columns();
    }
    spec.task.get_or_insert(model.codec.task());
    if let (None, Some(series)) = (&spec.lags, &model.codec.series) {
        spec.lags = Some(Lags::Listed(series.delays[0].clone()));
    }
    Ok(())
}
