//! Presents a session to viewers: its introduction, its status, its frames and its ending.

use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::Instant;

use super::conclusion::Conclusion;
use super::problem::{as_loss, editable_options, linear_loss};
use super::progress::Progress;
use super::session::Session;
use super::snapshot::{self, Snapshotter};
use crate::cancel::uncancellable;
use crate::data::{Codec, DataReport, Dataset, PerSplit, SplitBy, SplitId, Tie};
use crate::learn::Network;
use crate::model::{Advice, Assessment, Influence, Metrics, Shuffles};
use crate::run::protocol::{
    AnswerKind, Change, ChangeMark, Choice, EarlierBest, Ending, Frame, JournalEntry, JudgedErrors,
    Phase, RunInfo, Snapshot, Status, Timeline,
};

const SAMPLE_ROWS: usize = 2000;
/// Taking snapshots may take one part in this many of the trainer's time.
const SNAPSHOT_SHARE: u32 = 8;
/// A run that is held to a pace is there to be watched.
const PACED_SNAPSHOT_SHARE: u32 = 2;

/// Makes frames, and keeps what would be costly to make anew for each.
pub struct Presenter {
    name: String,
    pub timeline: Timeline,
    /// A report is of the saved model on every row; a dashboard, of one branch on a sample.
    is_for_report: bool,
    /// Set up when someone first watches, for the seed and the fold of the branch on show.
    snapshotter: Option<((u64, usize), Arc<Snapshotter>)>,
    /// Worked out beside the training, for the same fit.
    linear_loss: Arc<OnceLock<Option<f64>>>,
    shown: Option<LastSnapshot>,
    ending: Option<Arc<Ending>>,
}

/// The last snapshot.
struct LastSnapshot {
    snapshot: Arc<Snapshot>,
    /// The step and the journal's length when it was taken.
    moment: (u64, usize),
    branch: u64,
    lasts_until: Instant,
}

impl Presenter {
    pub fn new(name: String, timeline: Timeline) -> Self {
        Self {
            name,
            timeline,
            is_for_report: false,
            linear_loss: Arc::default(),
            snapshotter: None,
            shown: None,
            ending: None,
        }
    }

    /// A dashboard makes do with a sample, which could miss the very rows that a reader should see.
    pub fn with_every_row(self) -> Self {
        Self { is_for_report: true, ..self }
    }

    pub fn run_info(&self, session: &Session) -> RunInfo {
        let plan = session.plan();
        let choice = |info: &crate::math::optim::Info| Choice {
            name: info.name.into(),
            about: info.about.into(),
        };
        RunInfo {
            title: plan.title.clone(),
            about: plan.about.clone(),
            lesson: plan.lesson.clone(),
            rows: plan.data.splits().map(|part| part.rows()),
            report: DataReport { notes: plan.notes.clone(), ..plan.data.report.clone() },
            defaults: plan.reasons.clone(),
            algorithms: plan.design.kind.algorithms().into_iter().map(choice).collect(),
            options: editable_options(plan),
            ..self.run_info_without_data(session.progress(), &plan.data.codec)
        }
    }

    pub fn run_info_without_data(&self, progress: &Progress, codec: &Codec) -> RunInfo {
        let [features, outputs] = match &progress.best().network {
            Network::Series(model) => model.ends(&codec.feature_names(), &codec.output_names()),
            _ => [codec.feature_names(), codec.output_names()],
        };
        RunInfo {
            name: self.name.clone(),
            title: String::new(),
            about: String::new(),
            lesson: Vec::new(),
            answer_kind: match (codec.labels(), codec.lags()) {
                (Some(_), _) => AnswerKind::Classification,
                (None, Some(_)) => AnswerKind::Series,
                (None, None) => AnswerKind::Regression,
            },
            loss: progress.loss_title(),
            loss_kind: progress.loss_kind(),
            features,
            outputs,
            targets: codec.target_names(),
            labels: codec.labels().unwrap_or_default().to_vec(),
            rows: PerSplit::default(),
            report: DataReport::default(),
            defaults: Vec::new(),
            algorithms: Vec::new(),
            options: None,
        }
    }

    /// For the fit under way, which also sets its linear fit going.
    pub(super) fn snapshotter(&mut self, session: &Session) -> Arc<Snapshotter> {
        let progress = session.progress();
        let plan = session.present_plan();
        let seed = progress.state.seed;
        let fit = (seed, progress.folds.len());
        if let Some((_, known)) = self.snapshotter.as_ref().filter(|(shown, _)| *shown == fit) {
            return known.clone();
        }
        self.linear_loss = Arc::default();
        if self.is_for_report || progress.row.scaled.train.is_some() {
            self.linear_loss.get_or_init(|| None);
        }
        let cell = self.linear_loss.clone();
        let data = plan.data.clone();
        let kind = progress.loss_kind();
        thread::spawn(move || *cell.get_or_init(|| linear_loss(&data, kind)));

        let is_drawn = plan.data.codec.feature_count() == 1 && plan.data.codec.aim().is_none();
        let untrained =
            is_drawn.then(|| uncancellable(|token| Ok(plan.learner(&plan.algorithm, seed, token))));
        let untrained = untrained.and_then(Result::ok).map(|learner| learner.network());
        let rows = if self.is_for_report { usize::MAX } else { SAMPLE_ROWS };
        let snapshotter = Arc::new(Snapshotter::new(&plan.data, untrained.as_ref(), rows));
        self.snapshotter = Some((fit, snapshotter.clone()));
        snapshotter
    }

    /// Brings the snapshot up to date. While training goes on, one that is costly is taken less
    /// often.
    pub(super) fn refresh(
        &mut self,
        session: &Session,
        status: &Status,
        end: Option<&Conclusion>,
    ) -> Arc<Snapshot> {
        let row = &session.progress().row;
        let moment = (row.step, session.past().len());
        let began = Instant::now();
        if let Some(shown) = &self.shown {
            let is_still_training = status.phase == Phase::Training
                && self.ending.is_none()
                && shown.branch == row.branch;
            if shown.moment == moment || (is_still_training && began < shown.lasts_until) {
                return shown.snapshot.clone();
            }
        }
        let snapshot = Arc::new(self.take_snapshot(session, end));
        let is_paced = status.value("pace").is_some_and(|pace| pace > 0.0);
        let share = if is_paced { PACED_SNAPSHOT_SHARE } else { SNAPSHOT_SHARE };
        let lasts_until = began + began.elapsed() * share;
        self.shown = Some(LastSnapshot {
            snapshot: snapshot.clone(),
            moment,
            branch: row.branch,
            lasts_until,
        });
        snapshot
    }

    pub fn frame(&mut self, session: &Session, status: Status, end: Option<&Conclusion>) -> Frame {
        let progress = session.progress();
        let snapshot = self.refresh(session, &status, end);
        let linear_loss =
            if end.is_some() { Some(self.linear_loss.wait()) } else { self.linear_loss.get() };
        Frame {
            status,
            timeline: self.timeline.clone(),
            marks: self.marks(session.past()),
            branch_best: progress.state.best.at,
            linear_loss: linear_loss.copied().flatten(),
            snapshot,
            ending: self.ending.clone(),
        }
    }

    /// Also brings the ending up to date.
    fn take_snapshot(&mut self, session: &Session, saved: Option<&Conclusion>) -> Snapshot {
        let progress = session.progress();
        let data = &session.present_plan().data;
        let learner = &progress.state.learner;
        let is_outdone = progress.best_epoch().step != progress.state.best.at.step;
        let outdone = saved.filter(|_| is_outdone && !self.is_for_report);
        let present = outdone.map(|saved| Conclusion::of(&session.present_branch(), saved.stop));
        let end = present.as_ref().or(saved);
        self.ending = end.map(|end| {
            let has_learner_verdict =
                learner.verdict(data).is_some_and(|verdict| !verdict.findings.is_empty());
            let earlier = outdone.map(|saved| EarlierBest {
                algorithm: session.algorithm_of_best().into(),
                reason: saved.reason.clone(),
                verdict: saved.verdict.clone(),
            });
            Arc::new(Ending { earlier, ..ending(end, progress, data, has_learner_verdict) })
        });
        let snapshotter = self.snapshotter(session);
        let Some(end) = end else { return snapshotter.in_training(&progress.state, data) };
        let epoch = progress.state.best.at.epoch;
        let mut snapshot = snapshotter.take(&end.model.network, epoch, data, Some(&end.model));
        // A forecaster is quickly fitted again, and its fan should be that of `nntop forecast`.
        let forecaster =
            if data.spec.horizon.is_some() { end.saved_model(session) } else { &end.model };
        let free_run = end.assessment.free_run.as_ref().map(|free| &free.values);
        snapshot.series = snapshotter.chart(&end.model, forecaster, data, free_run, true);
        snapshot.picture = snapshot.picture.or_else(|| learner.picture(data));
        // A forecaster is judged from many origins, and the snapshot answers from few.
        let judged = end.assessment.judged;
        if let Metrics::Numbers(scores) = &end.assessment.comparison.metrics {
            snapshot.fits[judged].scores.clone_from(scores);
        }
        snapshot
    }

    /// The curves and the best weights, for a run whose data is out of reach.
    pub fn frame_without_data(
        &self,
        progress: &Progress,
        journal: &[JournalEntry],
        status: Status,
    ) -> Frame {
        let network = &progress.best().network;
        let tables = snapshot::tables(network, faer::Mat::zeros(0, network.sizes()[0]).as_ref());
        let snapshot = Arc::new(Snapshot { tables, ..Snapshot::default() });
        Frame {
            status,
            timeline: self.timeline.clone(),
            marks: self.marks(journal),
            branch_best: progress.best_epoch(),
            linear_loss: None,
            snapshot,
            ending: None,
        }
    }

    /// The changes that lie on the present path, one mark to an epoch.
    fn marks(&self, journal: &[JournalEntry]) -> Vec<ChangeMark> {
        let lineage = &self.timeline.lineage;
        let mark = |entries: &[JournalEntry]| {
            let step = entries[0].step;
            let branches = entries.iter().any(|entry| entry.change.branches());
            let epoch = match lineage.epoch_of(step) {
                Some(epoch) if branches => epoch,
                Some(epoch) => epoch.checked_sub(1)?,
                None => lineage.epoch_of(step - 1).filter(|_| lineage.is_last(step - 1))?,
            };
            // A rewind undoes whatever was set before it.
            let is_rewind = |entry: &JournalEntry| matches!(entry.change, Change::Rewind { .. });
            let standing = entries.rsplit(is_rewind).next()?;
            let mut labels: Vec<String> = Vec::new();
            for label in standing.iter().filter_map(|entry| entry.change.label()) {
                // Of several values for one setting, only the last took effect.
                labels.retain(|known| known.split(' ').next() != label.split(' ').next());
                labels.push(label);
            }
            (!labels.is_empty()).then(|| ChangeMark { epoch, label: labels.join(", ") })
        };
        journal.chunk_by(|a, b| a.step == b.step).filter_map(mark).collect()
    }
}

impl Progress {
    /// The loss as a chart names it.
    pub fn loss_title(&self) -> String {
        let scaled = if self.row.scaled.train.is_some() { "scaled " } else { "" };
        format!("{scaled}{}", self.loss_kind().label())
    }

    pub fn status(&self, phase: Phase) -> Status {
        let learner = &self.state.learner;
        let network = match phase {
            Phase::Ended(_) => &self.state.best.network,
            _ => &learner.network(),
        };
        Status {
            phase,
            sizes: network.sizes(),
            outline: network.outline(),
            algorithm: self.algorithm().into(),
            prelude: learner.prelude().map(Into::into),
            remark: learner.remark(),
            settings: self.state.settings(),
            limits: self.limits.settings().collect(),
            row: self.row.clone(),
            best: self.best_epoch(),
            seconds_left: None,
            trouble: None,
            read_only: None,
        }
    }
}

/// `has_learner_verdict` is for the networks that give a verdict of themselves in place of scores.
fn ending(
    end: &Conclusion,
    progress: &Progress,
    data: &Dataset,
    has_learner_verdict: bool,
) -> Ending {
    let targets = if has_learner_verdict { 0 } else { data.train.actual.ncols() };
    // The history's are from before the calibration, and of a forecaster from fewer origins.
    let loss = |split: SplitId| {
        let metrics = end.assessment.metrics[split].as_ref();
        let loss = metrics
            .and_then(|metrics| as_loss(metrics, progress.loss_kind(), data.splits()[split]));
        progress.state.best.at.losses[split].map(|in_history| loss.unwrap_or(in_history))
    };
    // Later repeats have the same rows, and would only shrink the standard errors.
    let folds = end.assessment.folds.as_ref().filter(|_| end.assessment.judged == SplitId::Train);
    let folds = progress.folds.iter().take(folds.map_or(0, |folds| folds.folds));
    let shuffles = Shuffles::pooled(folds.map(|fold| &fold.shuffles));
    let shuffled_on =
        if shuffles.is_some() { "out-of-fold" } else { Influence::judged_split(data).word() };
    Ending {
        reason: end.reason.clone(),
        verdict: end.verdict.clone(),
        losses: PerSplit::from_fn(loss),
        judged_errors: (targets > 0).then(|| judged_errors(&end.assessment, data, targets)),
        advice: (0..targets).find_map(|at| Advice::of(&end.assessment, at, &end.model, data)),
        influences: Influence::all(&end.model, data, shuffles),
        shuffled_on: shuffled_on.into(),
        coverage: end.assessment.coverage.clone(),
        detection: end.assessment.decisive().curves.clone(),
        scored_on: end.assessment.decisive_rows().into(),
        earlier: None,
    }
}

fn judged_errors(assessment: &Assessment, data: &Dataset, targets: usize) -> JudgedErrors {
    let comparison = assessment.decisive();
    let errors = |metrics: &Metrics| (0..targets).map(|target| metrics.loss(target)).collect();
    let (split, rows) = match &assessment.folds {
        Some(folds) if assessment.judged != SplitId::Test => ("Cross-validated", folds.rows()),
        _ => (assessment.judged_title(), comparison.metrics.rows()),
    };
    let baselines = comparison.baselines.iter().rev();
    JudgedErrors {
        question: (!matches!(data.held_out.by, SplitBy::Rows | SplitBy::Given | SplitBy::None))
            .then(|| data.held_out.question())
            .filter(|_| data.codec.lags().is_none() && data.held_out.tie != Tie::Copies),
        split: split.into(),
        rows,
        errors: errors(&comparison.metrics),
        r2: match &comparison.metrics {
            Metrics::Numbers(scores) => scores.iter().map(|score| score.r2).collect(),
            Metrics::Classes(_) => vec![None],
        },
        accuracy: match &comparison.metrics {
            Metrics::Numbers(_) => None,
            Metrics::Classes(score) => Some(score.accuracy),
        },
        baselines: baselines
            .map(|baseline| (baseline.kind.short_name().into(), errors(&baseline.metrics)))
            .collect(),
    }
}
