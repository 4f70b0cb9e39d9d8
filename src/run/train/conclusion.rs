//! What a run came to: its best model, how that scores, why training stopped, and `summary.json`.

use std::sync::OnceLock;

use serde::Serialize;

use super::refit::saved_model;
use super::session::Session;
use crate::learn::network::blend::Component;
use crate::learn::{AnyLearner, Design, Learner, LearnerVerdict, Network};
use crate::model::{
    Advice, Answers, Assessment, CalibrationRows, FoldScores, Line, Model, Predictions, Summary,
    Tone,
};
use crate::run::protocol::Stop;
use crate::text::{brief, counted, significant, thousands};

/// A run's best model, calibrated and scored.
pub struct Conclusion {
    pub stop: Stop,
    pub model: Model,
    pub assessment: Assessment,
    /// Fold by fold, the answers of a finished cross-validation or of a blend.
    pub out_of_fold: Vec<Answers>,
    /// Why training stopped, in a sentence.
    pub reason: Line,
    pub verdict: Vec<Line>,
    saved: OnceLock<Model>,
}

impl Conclusion {
    pub fn of(session: &Session, stop: Stop) -> Self {
        let mut model = session.model();
        let data = &session.present_plan().data;
        let mut out_of_fold = out_of_fold(session);
        model.calibrate(data, unmet_rows(session, &model, &out_of_fold));
        for fold in &mut out_of_fold {
            fold.model.raise_to_means(&model.codec);
        }
        // The threshold was checked when it was set.
        model.codec.decide_by(None, session.threshold()).ok();
        if data.spec.sensitivity.or(session.threshold()).is_some() {
            // The folds' answers were decided by another threshold.
            for Answers { model: predicted, .. } in &mut out_of_fold {
                let shares = predicted.probabilities.as_ref();
                if let Some(classes) =
                    shares.and_then(|shares| model.decide_afresh(&data.codec, shares))
                {
                    predicted.values = classes;
                }
            }
        }
        let assessment = Assessment {
            folds: fold_scores(session, &out_of_fold, &model),
            ..Assessment::of(&model, data)
        };
        let learner_verdict = session.progress().state.learner.verdict(data);
        let reason = reason(session, stop, &assessment, learner_verdict.as_ref());
        let mut verdict = match learner_verdict
            .map(|verdict| verdict.findings)
            .filter(|findings| !findings.is_empty())
        {
            Some(findings) => {
                let tones = [Tone::Headline].into_iter().chain(std::iter::repeat(Tone::Plain));
                tones.zip(findings).map(|(tone, finding)| tone.says(finding)).collect()
            }
            None => assessment.verdict(&model, data),
        };

        tell_of_haste(&session.plan().design, &mut verdict);
        Self { stop, reason, verdict, model, assessment, out_of_fold, saved: OnceLock::new() }
    }

    /// The model to keep. Of a series, it has learnt from more rows than the one that was scored.
    pub fn saved_model(&self, session: &Session) -> &Model {
        self.saved.get_or_init(|| saved_model(session, &self.model, &self.assessment))
    }
}

/// A search that ran out of time has not shown that a simple model is as good as any.
fn tell_of_haste(Design { untried, sampled_rows, .. }: &Design, verdict: &mut Vec<Line>) {
    verdict.extend(sampled_rows.map(|rows| {
        let rows = counted(rows, "row");
        Tone::Warning
            .says(format!("There was time to learn from {rows} only. More --time takes more."))
    }));
    if untried.is_empty() {
        return;
    }
    let unfounded = [Advice::LinearSuffices, Advice::BaselineSuffices, Advice::NoPatternFound];
    verdict.retain(|line| unfounded.iter().all(|advice| line.text != advice.sentence()));
    verdict.push(Tone::Warning.says(format!(
        "Time ran out, and these recipes were not tried: {}. More --time may find a better model.",
        untried.join(", ")
    )));
}

fn out_of_fold(session: &Session) -> Vec<Answers> {
    let plan = session.plan();
    match &plan.library {
        Some(library) => Answers::of_blend(library, &plan.data),
        _ if session.fold().is_some() => Vec::new(),
        _ => session.progress().folds.iter().map(|fold| fold.answers()).collect(),
    }
}

/// The training rows as weights answered them that they did not fit, if any did.
fn unmet_rows(session: &Session, model: &Model, folds: &[Answers]) -> Option<CalibrationRows> {
    let data = &session.present_plan().data;
    if !folds.is_empty() {
        let all = Answers::stacked(&Vec::from_iter(folds));
        return Some(CalibrationRows::out_of_fold(data, &all.lines, &all.model));
    }
    let AnyLearner::Committee(committee) = &session.progress().state.learner else { return None };
    let (lines, outputs) =
        committee.out_of_fold(data).filter(|_| committee.network() == model.network)?;
    Some(CalibrationRows::out_of_fold(data, &lines, &Predictions::decode(outputs, &data.codec)))
}

fn fold_scores(session: &Session, answers: &[Answers], model: &Model) -> Option<FoldScores> {
    let plan = session.plan();
    let folds = plan.cross_validation.map_or(answers.len(), |folds| folds.folds);
    (!answers.is_empty()).then(|| {
        FoldScores::of(
            &Vec::from_iter(answers),
            folds,
            &model.codec,
            plan.data.held_out.is_in_order,
        )
    })
}

/// `learner_verdict` is what the learner says of itself, if it says anything.
fn reason(
    session: &Session,
    stop: Stop,
    assessment: &Assessment,
    learner_verdict: Option<&LearnerVerdict>,
) -> Line {
    let is_blend = session.plan().library.is_some();
    let mut line = match (stop, learner_verdict) {
        (Stop::NoStep, Some(verdict)) if is_blend => {
            return Tone::Good.says(&verdict.outcome);
        }
        (Stop::Goal | Stop::Epochs | Stop::NoStep, Some(verdict)) => {
            let tone = if verdict.succeeded { Tone::Good } else { Tone::Warning };
            let epoch = thousands(session.progress().row.epoch);
            tone.says(format!("Ended at epoch {epoch}. {}", verdict.outcome))
        }
        _ => of_rule(session, stop, assessment),
    };
    if let Some(kept) = weights_kept(session, learner_verdict.is_some()) {
        line.text += &format!(" {kept}");
    }
    line
}

fn of_rule(session: &Session, stop: Stop, assessment: &Assessment) -> Line {
    let limits = &session.progress().limits;
    let row = &session.progress().row;
    let epoch = thousands(row.epoch);
    let loss = significant(row.losses.train.unwrap_or(0.0), 3);
    let is_short_of_goal = limits.goal > 0.0;
    let is_final_fit = assessment.folds.is_some() && limits.epochs != session.plan().limits.epochs;
    let settled = |sign: &str| {
        if !is_short_of_goal && !assessment.diagnosis.underfits {
            return Tone::Good.says(format!("Converged at epoch {epoch}: {sign}."));
        }
        Tone::Warning.says(format!(
            "Stuck at epoch {epoch}: {sign} while the fit is still poor (loss {loss}). \
             New starting weights or more units may help."
        ))
    };
    match stop {
        Stop::Goal => Tone::Good.says(format!(
            "Goal met at epoch {epoch}: the training loss fell to {loss}, within {}.",
            brief(limits.goal)
        )),
        Stop::Epochs if is_final_fit => Tone::Plain.says(format!(
            "Fitted the final model to all {} for {}, the median of the folds' best.",
            counted(session.plan().data.train.rows(), "row"),
            counted(row.epoch as usize, "epoch")
        )),
        Stop::Epochs if is_short_of_goal => Tone::Warning.says(format!(
            "Reached the limit of {epoch} epochs at a loss of {loss}, short of the goal of {}.",
            brief(limits.goal)
        )),
        Stop::Epochs => Tone::Plain.says(format!("Reached the limit of {epoch} epochs.")),
        Stop::Time => Tone::Plain.says(format!("Reached the time limit at epoch {epoch}.")),
        Stop::Gradient => settled("the gradient vanished"),
        Stop::MinStep => settled("the weights stopped moving"),
        Stop::Mu | Stop::NoStep => settled("no step lowers the loss any further"),
        Stop::Validation => Tone::Plain.says(format!(
            "Stopped at epoch {epoch}: the validation loss had not improved for {}.",
            counted(row.val_fail.unwrap_or(0) as usize, "epoch")
        )),
        Stop::User if let Some((fold, fits)) = session.fold() => Tone::Warning.says(format!(
            "Stopped on request in fold {fold} of {fits}, whose model this is; resuming goes on."
        )),
        Stop::User => Tone::Plain.says(format!("Stopped on request at epoch {epoch}.")),
        Stop::Interrupted => {
            let fold = session.fold().map(|(fold, fits)| format!(" of fold {fold} of {fits}"));
            Tone::Warning.says(format!(
                "Cut short at epoch {epoch}{}, before training had ended; resuming goes on.",
                fold.unwrap_or_default()
            ))
        }
        Stop::Diverged => {
            let cause = row.lr.map(|lr| format!(", as lr {} is too high", brief(lr)));
            let cause = cause.unwrap_or_default();
            Tone::Warning.says(format!("Diverged at epoch {epoch}: the loss blew up{cause}."))
        }
    }
}

/// None if they are simply the last.
fn weights_kept(session: &Session, has_learner_verdict: bool) -> Option<String> {
    let progress = session.progress();
    let best = progress.best_epoch();
    let row = &progress.row;
    if best.step == 0 && row.step > 0 {
        return Some("No epoch did better than the starting weights, so those are kept.".into());
    }
    // Each member of a committee keeps its own best.
    let is_committee = session.plan().design.members.is_some();
    if best.step == row.step || (is_committee && best.branch == row.branch) {
        return None;
    }
    let is_of_left_branch = best.step != progress.state.best.at.step;
    let branch = if is_of_left_branch { " of an earlier branch" } else { "" };
    // A verdict is of the training rows, on which the last weights may be the better.
    let names_rows = has_learner_verdict && !is_committee && best.losses.validation.is_some();
    let rows = if names_rows { " on the validation rows" } else { "" };
    Some(format!("The best weights{rows}, from epoch {}{branch}, are kept.", thousands(best.epoch)))
}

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
            seconds: progress.row.seconds
                + plan.library.as_ref().map_or(0.0, |library| library.seconds),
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
