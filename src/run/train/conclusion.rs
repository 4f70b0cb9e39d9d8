//! What a run came to: its best model, how that scores, and why training stopped.

use std::sync::OnceLock;

use super::reason::reason;
use super::refit::saved_model;
use super::session::Session;

use crate::learn::{AnyLearner, Learner, Network};
use crate::model::{
    Answers, Assessment, CalibrationRows, FoldScores, Line, Model, Predictions, Tone,
};
use crate::run::protocol::Stop;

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
        let mut out_of_fold = out_of_fold(session, &model);
        model.calibrate(data, unmet_rows(session, &model, &out_of_fold));
        if data.spec.sensitivity.is_some() {
            // The calibration has chosen another threshold.
            for Answers { model: predicted, .. } in &mut out_of_fold {
                let shares = predicted.probabilities.as_ref();
                if let Some(classes) = shares.and_then(|own| model.decide_afresh(&data.codec, own))
                {
                    predicted.values = classes;
                }
            }
        }
        let assessment = Assessment {
            folds: fold_scores(session, &out_of_fold, &model),
            ..Assessment::of(&model, data)
        };
        let own_verdict = session.progress().state.learner.own_verdict(data);
        let reason = reason(session, stop, &assessment, own_verdict.as_ref());
        let verdict = match own_verdict
            .map(|own_verdict| own_verdict.findings)
            .filter(|findings| !findings.is_empty())
        {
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
}

fn out_of_fold(session: &Session, model: &Model) -> Vec<Answers> {
    let plan = session.plan();
    match (&model.network, &plan.library) {
        (Network::Blend(blend), Some(library)) => Answers::of_blend(blend, library, &plan.data),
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
    let folds = plan.cross_validation.map_or(answers.len(), |own| own.folds);
    (!answers.is_empty()).then(|| {
        FoldScores::of(
            &Vec::from_iter(answers),
            folds,
            &model.codec,
            plan.data.held_out.is_in_order,
        )
    })
}
