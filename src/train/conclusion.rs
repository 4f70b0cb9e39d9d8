//! What a run came to: its best model, how that scores, and why training stopped.

use std::sync::OnceLock;

use serde::Serialize;

use super::refit::saved_model;
use super::session::Session;
use crate::blend::Ingredient;
use crate::learn::{Account, Network};
use crate::model::{
    Answers, Assessment, FoldScores, Line, Model, Prediction, Summary, Tone, Unmet,
};
use crate::protocol::Stop;
use crate::text::{brief, counted, significant, thousands};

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
        let mut out_of_fold = out_of_fold(session, &model);
        model.calibrate(data, unmet_rows(session, &model, &out_of_fold));
        for answers in out_of_fold.iter_mut().filter(|_| data.spec.sensitivity.is_some()) {
            let classes = answers
                .model
                .probabilities
                .as_ref()
                .and_then(|own| model.decide_afresh(&data.codec, own));
            answers.model.values = classes.unwrap_or_else(|| answers.model.values.clone());
        }
        let assessment = Assessment {
            folds: fold_scores(session, &out_of_fold, &model),
            ..Assessment::of(&model, data)
        };
        let account = session.progress().state.learner.account(data);
        let reason = reason(session, stop, &assessment, account.as_ref());
        let verdict =
            match account.map(|account| account.findings).filter(|findings| !findings.is_empty()) {
                Some(findings) => {
                    let tones = [Tone::Headline].into_iter().chain(std::iter::repeat(Tone::Plain));
                    tones.zip(findings).map(|(tone, finding)| tone.says(finding)).collect()
                }
                None => assessment.verdict(&model, data),
            };

        Self { stop, reason, verdict, model, assessment, out_of_fold, saved: OnceLock::new() }
    }

    /// The model to keep. Of a series, it has learnt from more rows than the one that was scored.
    pub fn saved_model(&self, session: &Session) -> &Model {
        self.saved.get_or_init(|| saved_model(session, &self.model, &self.assessment))
    }

    /// The content of `summary.json`.
    pub fn summary(&self, run: &str, session: &Session) -> Summary<TrainingSummary> {
        let progress = session.progress();
        let plan = session.present_plan();
        let best = progress.milestone();
        let blend =
            if let Network::Blend(blend) = &self.model.network { Some(blend) } else { None };
        let training = TrainingSummary {
            network: plan.design.kind.name(),
            members: blend.map(|blend| blend.members().count()).or(plan.design.members),
            blend: blend.map(|blend| blend.ingredients.iter().map(IngredientSummary::of).collect()),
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
                + plan.design.library.as_ref().map_or(0.0, |own| own.seconds),
        };
        let mut summary =
            Summary::new(run, training, &plan.data, &self.assessment, &self.verdict, &plan.notes);
        let metrics = &mut summary.metrics;
        for (scores, loss) in [&mut metrics.train, &mut metrics.validation, &mut metrics.test]
            .into_iter()
            .zip(best.losses)
        {
            scores.iter_mut().for_each(|scores| scores.add_loss(summary.training.loss, loss));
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
    blend: Option<Vec<IngredientSummary>>,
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
struct IngredientSummary {
    recipe: String,
    share: f64,
    members: usize,
}

impl IngredientSummary {
    fn of(Ingredient { recipe, share, members }: &Ingredient) -> Self {
        Self { recipe: recipe.clone(), share: *share, members: members.len() }
    }
}

fn out_of_fold(session: &Session, model: &Model) -> Vec<Answers> {
    let plan = session.plan();
    match (&model.network, &plan.design.library) {
        (Network::Blend(blend), Some(library)) => Answers::of_blend(blend, library, &plan.data),
        _ if session.fold().is_some() => Vec::new(),
        _ => session.progress().folds.iter().map(|fold| fold.answers.clone()).collect(),
    }
}

/// The training rows as weights answered them that they did not fit, if any did.
fn unmet_rows(session: &Session, model: &Model, folds: &[Answers]) -> Option<Unmet> {
    let data = &session.present_plan().data;
    if !folds.is_empty() {
        let all = Answers::stacked(&Vec::from_iter(folds));
        return Some(Unmet::out_of_fold(data, &all.lines, &all.model));
    }
    let learner = &session.progress().state.learner;
    let (lines, outputs) =
        learner.out_of_fold(data).filter(|_| learner.network() == model.network)?;
    Some(Unmet::out_of_fold(data, &lines, &Prediction::decode(outputs, &data.codec)))
}

fn fold_scores(session: &Session, answers: &[Answers], model: &Model) -> Option<FoldScores> {
    let plan = session.plan();
    let folds = plan.cross_validation.map_or(answers.len(), |own| own.folds);
    (!answers.is_empty()).then(|| {
        FoldScores::of(
            &Vec::from_iter(answers),
            folds,
            &model.columns,
            plan.data.held_out.is_in_order,
        )
    })
}

fn reason(
    session: &Session,
    stop: Stop,
    assessment: &Assessment,
    account: Option<&Account>,
) -> Line {
    let progress = session.progress();
    let (limits, row, best) = (&progress.limits, &progress.row, progress.milestone());
    let (epoch, loss) = (thousands(row.epoch), significant(row.losses[0].unwrap_or(0.0), 3));
    let short_of_goal = limits.goal > 0.0;
    let settled = |sign: &str| match short_of_goal || assessment.diagnosis.underfits {
        true => Tone::Warning.says(format!(
            "Stuck at epoch {epoch}: {sign} while the fit is still poor (loss {loss}). \
             New starting weights or more units may help."
        )),
        false => Tone::Good.says(format!("Converged at epoch {epoch}: {sign}.")),
    };
    let mut line = match stop {
        Stop::NoStep
            if let Some(account) = account.filter(|_| session.plan().design.library.is_some()) =>
        {
            return Tone::Good.says(&account.outcome);
        }
        Stop::Goal | Stop::Epochs | Stop::NoStep if let Some(account) = account => {
            let tone = if account.succeeded { Tone::Good } else { Tone::Warning };
            tone.says(format!("Ended at epoch {epoch}. {}", account.outcome))
        }
        Stop::Goal => Tone::Good.says(format!(
            "Goal met at epoch {epoch}: the training loss fell to {loss}, within {}.",
            brief(limits.goal)
        )),
        Stop::Epochs
            if assessment.folds.is_some() && limits.epochs != session.plan().limits.epochs =>
        {
            Tone::Plain.says(format!(
                "Fitted the final model to all {} for {}, the median of the folds' best.",
                counted(session.plan().data.train.rows(), "row"),
                counted(row.epoch as usize, "epoch")
            ))
        }
        Stop::User if let Some((fold, fits)) = session.fold() => Tone::Warning.says(format!(
            "Stopped on request in fold {fold} of {fits}, whose model this is; resuming goes on."
        )),
        Stop::Epochs if short_of_goal => Tone::Warning.says(format!(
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
        Stop::User => Tone::Plain.says(format!("Stopped on request at epoch {epoch}.")),
        Stop::Diverged => {
            let cause = row.lr.map(|lr| format!(", as lr {} is too high", brief(lr)));
            let cause = cause.unwrap_or_default();
            Tone::Warning.says(format!("Diverged at epoch {epoch}: the loss blew up{cause}."))
        }
    };
    if best.step == 0 && row.step > 0 {
        line.text += " No epoch did better than the starting weights, so those are kept.";
    } else if best.step != row.step
        && (session.plan().design.members.is_none() || best.branch != row.branch)
    {
        let abandoned = best.step != progress.state.best.at.step;
        let branch = if abandoned { " of an earlier branch" } else { "" };
        // An account is of the training rows, on which the last weights may be the better.
        let judge = if account.is_some()
            && session.plan().design.members.is_none()
            && best.losses[1].is_some()
        {
            " on the validation rows"
        } else {
            ""
        };
        line.text += &format!(
            " The best weights{judge}, from epoch {}{branch}, are kept.",
            thousands(best.epoch)
        );
    }
    line
}
