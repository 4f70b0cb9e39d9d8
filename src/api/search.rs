//! `auto`: from a scenario to a search, and from that to a fit.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::error::Error;
use super::fit::Fit;
use super::model::Model;
use super::monitor::Monitor;
use super::options::Draft;
use super::origin::Origin;
use super::training;
use crate::cancel::{CancelToken, with_ticks};
use crate::data::{Lags, Note};
use crate::learn::{Design, Kind, Network};
use crate::run::protocol::Leaderboard;
use crate::run::scenario::{Plan, Training};
use crate::run::store::Run;
use crate::run::study::{DatasetCache, Manifest, Study};
use crate::run::train::Session;
use crate::text::{significant, thousands};

const MONITOR_PERIOD: Duration = Duration::from_millis(250);

/// A search that has its folder, and is yet to be done.
pub enum NewSearch {
    /// A simulator's search is an ordinary run, and a forecaster is a blend already.
    Series(Box<Run>),
    /// With the notes on its data.
    Table(Box<Study>, Vec<Note>),
}

impl NewSearch {
    /// Checks all the input, and only then makes a folder, or joins the same search in `out`.
    pub(super) fn create(
        origin: &Origin,
        mut draft: Draft,
        out: Option<&Path>,
        is_shared: bool,
        token: &CancelToken,
    ) -> Result<Self, Error> {
        if draft.scenario.data.simulate || draft.scenario.data.horizon.is_some() {
            if is_shared {
                return Err(Error::input(
                    "--simulate and --horizon go with neither --shard nor --show",
                ));
            }
            if draft.earlier_blend.is_some() || !draft.method.recipes.is_empty() {
                let message = "--simulate and --horizon go with neither --init nor --recipes";
                return Err(Error::input(message));
            }
            return Ok(Self::Series(Box::new(series_run(origin, draft, out, token)?)));
        }
        if let Some(earlier) = draft.earlier_blend.take() {
            continue_from(&earlier, &mut draft)?;
        }
        let Draft { mut scenario, method, .. } = draft;
        scenario.network = Design { kind: Kind::Blend, ..Design::default() };
        scenario.training = Training { seed: scenario.training.seed, ..Training::default() };
        let cache = DatasetCache::new(&scenario.data.source, origin.held.clone());
        let data = cache.dataset(&scenario, token)?;
        let manifest = Manifest::of_search(&method, &scenario, &data)?;
        let study = Study::create(manifest, &origin.name, out, &cache)?;
        Ok(Self::Table(Box::new(study), data.report.notes.clone()))
    }

    /// Does it in this process.
    pub(super) fn finish(self, monitor: &Monitor) -> Result<Fit, Error> {
        match self {
            Self::Series(run) => training::in_folder(*run, monitor, |_| ControlFlow::Continue(())),
            Self::Table(study, notes) => {
                let mut reader = study.reader();
                let show = || {
                    if let Ok(board) = reader.leaderboard() {
                        monitor.show(leader_line(&board));
                    }
                };
                with_ticks(MONITOR_PERIOD, show, || study.work(None, monitor.token()))?;
                Fit::of_blend(&study, notes)
            }
        }
    }
}

fn series_run(
    origin: &Origin,
    draft: Draft,
    out: Option<&Path>,
    token: &CancelToken,
) -> Result<Run, Error> {
    let Draft { mut scenario, method, .. } = draft;
    scenario.network = Design::default();
    scenario.training =
        Training { seed: scenario.training.seed, time: method.time, ..Training::default() };
    if scenario.data.simulate {
        scenario.network.effort = Some(method.effort.unwrap_or(1.0));
        // The search ends by itself.
        scenario.training.epochs = Some(1_000_000);
    }
    let plan = Plan::new(&scenario, Arc::new(origin.dataset(&scenario, token)?), &[])?;
    let session = Session::new(Arc::new(plan), token)?;
    let name = format!("{}-auto", origin.name);
    Ok(Run::create_or_take_up(session, &name, out, origin.held_bytes(), token)?)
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
    let recipes = blend.components.iter().filter_map(|own| own.recipe.parse().ok());
    draft.method.recipes = recipes.collect();
    let spec = &mut draft.scenario.data;
    if spec.target.is_empty() && spec.inputs.is_empty() && spec.ignore.is_empty() {
        spec.target = model.codec.target_names();
        spec.inputs = model.codec.input_names();
    }
    spec.task.get_or_insert(model.codec.task());
    if let (None, Some(series)) = (&spec.lags, &model.codec.series) {
        spec.lags = Some(Lags::Listed(series.delays[0].clone()));
    }
    Ok(())
}

/// How much of a study is done, and which entry leads.
pub fn leader_line(board: &Leaderboard) -> String {
    let done = thousands(board.done as u64);
    let mut line = format!("{done}/{} done", thousands(board.planned as u64));
    if let Some(best) = board.entries.first()
        && let Some(error) = best.error(board.basis)
    {
        let error = significant(error.median, 3);
        let rows = board.basis.word();
        line += &format!("  leading: {}, {rows} {} {error}", best.name(), board.measure);
    }
    line
}
