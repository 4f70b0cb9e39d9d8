//! A finished run as `summary.json` tells it.

use serde::Serialize;

use super::conclusion::Conclusion;
use super::session::Session;
use crate::learn::Network;
use crate::learn::network::blend::Component;
use crate::model::Summary;
use crate::run::protocol::Stop;

impl Conclusion {
    /// The content of `summary.json`.
    pub fn summary(&self, run: &str, session: &Session) -> Summary<TrainingSummary> {
        let progress = session.progress();
        let plan = session.present_plan();
        let best = progress.best_epoch();
        let blend =
            if let Network::Blend(blend) = &self.model.network { Some(blend) } else { None };
        let training = TrainingSummary {
            network: plan.design.kind.name(),
            members: blend.map(|blend| blend.members().count()).or(plan.design.members),
            blend: blend.map(|blend| blend.components.iter().map(ComponentSummary::of).collect()),
            algorithm: session.algorithm_of_best(),
            seed: plan.seed,
            sizes: self.model.network.sizes(),
            loss: progress.loss_kind().key(),
            epochs: progress.row.epoch,
            best_epoch: best.epoch,
            best_branch: best.branch,
            stop: self.stop,
            reason: self.reason.text.clone(),
            seconds: progress.row.seconds + plan.library.as_ref().map_or(0.0, |own| own.seconds),
        };
        let mut summary =
            Summary::new(run, training, &plan.data, &self.assessment, &self.verdict, &plan.notes);
        let metrics = &mut summary.metrics;
        let splits = [&mut metrics.train, &mut metrics.validation, &mut metrics.test];
        for (scores, &loss) in splits.into_iter().zip(best.losses.each_ref()) {
            if let Some(scores) = scores {
                scores.add_loss(summary.training.loss, loss);
            }
        }
        summary
    }
}

/// What a summary says of how a run trained.
#[derive(Serialize)]
pub struct TrainingSummary {
    network: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    members: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    blend: Option<Vec<ComponentSummary>>,
    algorithm: &'static str,
    seed: u64,
    sizes: Vec<usize>,
    loss: &'static str,
    epochs: u64,
    best_epoch: u64,
    best_branch: u64,
    stop: Stop,
    reason: String,
    seconds: f64,
}

#[derive(Serialize)]
struct ComponentSummary {
    recipe: String,
    share: f64,
    members: usize,
}

impl ComponentSummary {
    fn of(Component { recipe, share, members }: &Component) -> Self {
        Self { recipe: recipe.clone(), share: *share, members: members.len() }
    }
}
