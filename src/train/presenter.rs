//! Presents a session to viewers: its introduction, its status and its frames.

use std::sync::Arc;

use super::conclusion::Conclusion;
use super::progress::Progress;
use super::session::Session;
use super::snapshot::{self, Snapshotter};
use crate::cancel::uncancellable;
use crate::data::{Codec, Report};
use crate::learn::Network;
use crate::model::{Influence, Model};
use crate::protocol::{
    Change, Choice, Ending, Entry, Frame, Intro, Job, Mark, Phase, Snapshot, Status, Timeline,
};

const SAMPLE_ROWS: usize = 2000;

pub struct Presenter {
    name: String,
    pub timeline: Timeline,
    /// The most rows that a snapshot holds.
    sample_rows: usize,
    /// Set up when someone first watches, for the seed and the fold of the branch on show.
    snapshotter: Option<((u64, usize), Snapshotter)>,
    /// The last snapshot, and the step and journal length that it was taken at.
    shown: Option<((u64, usize), Arc<Snapshot>)>,
    ending: Option<Arc<Ending>>,
}

impl Presenter {
    pub fn new(name: String, timeline: Timeline) -> Self {
        Self {
            name,
            timeline,
            sample_rows: SAMPLE_ROWS,
            snapshotter: None,
            shown: None,
            ending: None,
        }
    }

    /// A dashboard makes do with a sample, which could miss the very rows that a reader should see.
    pub fn with_every_row(self) -> Self {
        Self { sample_rows: usize::MAX, ..self }
    }

    pub fn intro(&self, session: &Session) -> Intro {
        let plan = session.plan();
        let choice =
            |info: &crate::optim::Info| Choice { name: info.name.into(), about: info.about.into() };
        Intro {
            title: plan.title.clone(),
            about: plan.about.clone(),
            rows: plan.data.parts().map(|part| part.rows()),
            report: Report { notes: plan.notes.clone(), ..plan.data.report.clone() },
            defaults: plan.reasons.clone(),
            algorithms: plan.design.kind.algorithms().into_iter().map(choice).collect(),
            ..self.intro_without_data(session.progress(), &plan.data.codec)
        }
    }

    pub fn intro_without_data(&self, progress: &Progress, codec: &Codec) -> Intro {
        let [features, outputs] = match &progress.best().network {
            Network::Series(model) => model.ends(&codec.feature_names(), &codec.output_names()),
            _ => [codec.feature_names(), codec.output_names()],
        };
        Intro {
            name: self.name.clone(),
            title: String::new(),
            about: String::new(),
            job: match (codec.labels(), codec.lags()) {
                (Some(_), _) => Job::Classification,
                (None, Some(_)) => Job::Series,
                (None, None) => Job::Regression,
            },
            loss: progress.loss_title(),
            loss_kind: progress.loss_kind(),
            features,
            outputs,
            targets: codec.target_names(),
            labels: codec.labels().unwrap_or_default().to_vec(),
            rows: [0; 3],
            report: Report::default(),
            defaults: Vec::new(),
            algorithms: Vec::new(),
        }
    }

    pub fn frame(&mut self, session: &Session, status: Status, end: Option<&Conclusion>) -> Frame {
        let progress = session.progress();
        let plan = session.present_plan();
        let (state, moment) = (&progress.state, (progress.row.step, session.past().len()));
        let fit = (state.seed, progress.folds.len());
        self.snapshotter.take_if(|(shown, _)| *shown != fit);
        let (_, snapshotter) = self.snapshotter.get_or_insert_with(|| {
            let drawn = plan.data.codec.feature_count() == 1 && plan.data.codec.aim().is_none();
            let untrained =
                drawn.then(|| uncancellable(|w| Ok(plan.learner(&plan.algorithm, state.seed, w))));
            let untrained = untrained.and_then(Result::ok).map(|learner| learner.network());
            (fit, Snapshotter::new(&plan.data, untrained.as_ref(), self.sample_rows))
        });
        self.shown.take_if(|(taken, _)| *taken != moment);
        let (_, snapshot) = self.shown.get_or_insert_with(|| {
            self.ending = end.map(|end| {
                let (reason, verdict) = (end.reason.clone(), end.verdict.clone());
                Arc::new(Ending {
                    reason,
                    verdict,
                    influences: Influence::all(&end.model, &plan.data),
                    coverage: end.assessment.coverage.clone(),
                    detection: end.assessment.decisive().curves.clone(),
                    scored_on: end.assessment.decisive_rows().into(),
                })
            });
            let network =
                end.map_or_else(|| state.learner.network(), |end| end.model.network.clone());
            let mut snapshot = snapshotter.take(&network, &plan.data, end.map(|end| &end.model));
            let model = Model::new(&plan.data, network);
            // A forecaster is quickly fitted again, and its fan should be that of `nntop forecast`.
            let saved = end
                .filter(|_| plan.data.spec.horizon.is_some())
                .map(|end| end.saved_model(session));
            let free_run =
                end.and_then(|end| end.assessment.free_run.as_ref()).map(|free| &free.values);
            snapshot.series = snapshotter.chart(
                &model,
                saved.unwrap_or(&model),
                &plan.data,
                free_run,
                end.is_some(),
            );
            snapshot.picture = snapshot.picture.or_else(|| state.learner.picture(&plan.data));
            (moment, Arc::new(snapshot))
        });
        let (snapshot, ending) = (snapshot.clone(), self.ending.clone());
        Frame {
            status,
            timeline: self.timeline.clone(),
            marks: self.marks(session.past()),
            snapshot,
            ending,
        }
    }

    /// The curves and the best weights, for a run whose data is out of reach.
    pub fn frame_without_data(
        &self,
        progress: &Progress,
        journal: &[Entry],
        status: Status,
    ) -> Frame {
        let network = &progress.best().network;
        let tables = snapshot::tables(network, faer::Mat::zeros(0, network.sizes()[0]).as_ref());
        let snapshot = Arc::new(Snapshot { tables, ..Snapshot::default() });
        Frame {
            status,
            timeline: self.timeline.clone(),
            marks: self.marks(journal),
            snapshot,
            ending: None,
        }
    }

    /// The changes that lie on the present path, one mark to an epoch.
    fn marks(&self, journal: &[Entry]) -> Vec<Mark> {
        let lineage = &self.timeline.lineage;
        let mark = |entries: &[Entry]| {
            let step = entries[0].step;
            let branches = entries.iter().any(|entry| entry.change.branches());
            let epoch = match lineage.epoch_of(step) {
                Some(epoch) if branches => epoch,
                Some(epoch) => epoch.checked_sub(1)?,
                None => lineage.epoch_of(step - 1).filter(|_| lineage.is_last(step - 1))?,
            };
            // A rewind undoes whatever was set before it.
            let is_rewind = |entry: &Entry| matches!(entry.change, Change::Rewind { .. });
            let standing = entries.rsplit(is_rewind).next()?;
            let mut labels: Vec<String> = Vec::new();
            for label in standing.iter().filter_map(|entry| entry.change.label()) {
                // Of several values for one knob, only the last took effect.
                labels.retain(|known| known.split(' ').next() != label.split(' ').next());
                labels.push(label);
            }
            (!labels.is_empty()).then(|| Mark { epoch, label: labels.join(", ") })
        };
        journal.chunk_by(|a, b| a.step == b.step).filter_map(mark).collect()
    }
}

impl Progress {
    /// The loss as a chart names it.
    pub fn loss_title(&self) -> String {
        let scaled = if self.row.scaled[0].is_some() { "scaled " } else { "" };
        format!("{scaled}{}", self.loss_kind().label())
    }

    pub fn status(&self, phase: Phase) -> Status {
        let learner = &self.state.learner;
        Status {
            phase,
            sizes: match phase {
                Phase::Ended(_) => self.best().network.sizes(),
                _ => learner.network().sizes(),
            },
            algorithm: self.algorithm().into(),
            prelude: learner.prelude().map(Into::into),
            remark: learner.remark(),
            settings: learner.settings(),
            limits: self.limits.settings().collect(),
            row: self.row.clone(),
            best: self.milestone(),
            trouble: None,
            read_only: None,
        }
    }
}
