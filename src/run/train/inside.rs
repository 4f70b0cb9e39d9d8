//! One row's pass and the error surface, worked out for a viewer on a thread of their own.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Sender, unbounded};

use super::keyframes::Trail;
use super::paths::{Paths, net_names, sample_for};
use super::snapshot::Snapshotter;
use super::state::State;
use super::{Session, TrainError};
use crate::cancel::CancelToken;
use crate::data::{Codec, Part};
use crate::learn::{Learner, Mlp, Network, Update};
use crate::math::net::{Net, Plane, UnitPass};
use crate::run::protocol::{ErrorSurface, Event, Inside, InsideQuery, RowChoice, WorkedRow};

/// About how long the paths are traced for before each answer.
const SLICE: Duration = Duration::from_millis(60);
/// Grid points along each side of the surface.
const SIDE: usize = 64;
/// The most rows that are placed on a unit's activation.
const MOST_PLACED: usize = 2000;

/// A query, with a copy of all that is needed to answer it.
pub struct Request {
    query: InsideQuery,
    present: State,
    /// The last row of the history.
    step: u64,
    trail: Trail,
    snapshotter: Arc<Snapshotter>,
}

/// Why there is nothing to show.
#[derive(Debug, thiserror::Error)]
pub enum InsideError {
    #[error(
        "This view follows back-propagation through one mlp, and this run has another kind of network, or a committee."
    )]
    OtherKind,
    #[error(
        "This view follows the plain error of each output, and this run has more to it: counts, \
         chances, angles, limits, gaps or trends."
    )]
    OtherLoss,
    #[error("Back-propagation begins when the genetic search has ended.")]
    Searching,
    #[error(transparent)]
    Train(#[from] TrainError),
}

/// Answers requests, and keeps what is costly from one to the next.
#[derive(Default)]
pub struct Inspector {
    paths: Paths,
    /// The present step and the journal's length that the rest was worked out for.
    moment: (u64, usize),
    /// With the step that was asked for.
    update: Option<(Option<u64>, Update)>,
    /// With the pair that was asked for.
    surface: Option<(Option<[usize; 2]>, Plane, ErrorSurface)>,
}

impl Request {
    pub fn new(query: InsideQuery, session: &Session, snapshotter: Arc<Snapshotter>) -> Self {
        let progress = session.progress();
        let present = progress.state.clone();
        Self { query, present, step: progress.row.step, trail: session.trail(), snapshotter }
    }
}

/// Starts the thread, which ends when the sender is dropped.
pub fn serve() -> Sender<(Request, Sender<Event>)> {
    let (requests, queue) = unbounded::<(Request, Sender<Event>)>();
    thread::spawn(move || {
        // Work in the trainer's pool could hold up an epoch.
        let Ok(pool) = rayon::ThreadPoolBuilder::new().num_threads(1).build() else { return };
        let mut inspector = Inspector::default();
        for (request, viewer) in queue {
            let answer = pool.install(|| inspector.answer(&request));
            let answer = answer.map(Arc::new).map_err(|error| error.to_string());
            viewer.try_send(Event::Inside(answer)).ok();
        }
    });
    requests
}

impl Inspector {
    pub fn answer(&mut self, request: &Request) -> Result<Inside, InsideError> {
        let Request { query, present, step, trail, .. } = request;
        let token = &CancelToken::default();
        present.learner.as_mlp().ok_or(InsideError::OtherKind)?;
        let moment = (*step, trail.journal.len());
        if std::mem::replace(&mut self.moment, moment) != moment {
            self.update = None;
            self.surface = None;
        }
        let row = self.worked_row(request, token)?;

        let known = self.surface.take();
        let (_, plane, surface) = match known {
            Some(known) if known.0 == query.pair && known.2.traced == 1.0 => known,
            _ => {
                let deadline = Instant::now() + SLICE;
                self.paths.trace(trail, *step, |_| Instant::now() < deadline, token)?;
                let drawn = self.paths.surface(present, &trail.plan.data, query.pair, SIDE);
                let (plane, surface) = drawn.ok_or(InsideError::OtherKind)?;
                (query.pair, plane, surface)
            }
        };
        let ball = [&row.update.before, &row.update.after].map(|weights| plane.place(weights));
        self.surface = Some((query.pair, plane, surface.clone()));
        Ok(Inside { row, surface, ball })
    }

    fn worked_row(
        &mut self,
        Request { query, present, step, trail, snapshotter }: &Request,
        token: &CancelToken,
    ) -> Result<WorkedRow, InsideError> {
        let earlier = query.step.filter(|earlier| (trail.origin.step..*step).contains(earlier));
        let earlier = earlier.map(|step| trail.state_at(step, token)).transpose()?;
        let state = earlier.as_ref().unwrap_or(present);
        let mlp = state.learner.as_mlp().ok_or(InsideError::OtherKind)?;
        if mlp.prelude().is_some() {
            return Err(InsideError::Searching);
        }
        let (train, codec) = (&trail.plan.data.train, &trail.plan.data.codec);
        if !trail.plan.data.has_textbook_loss() {
            return Err(InsideError::OtherLoss);
        }
        let choice = match query.row {
            RowChoice::Turn(turn) => RowChoice::Turn(turn.min(train.rows() - 1)),
            RowChoice::Row(row) => RowChoice::Row(row.min(train.rows() - 1)),
        };
        let update = match self.update.take() {
            Some((step, update)) if step == query.step && update.find(choice).is_some() => update,
            _ => mlp.next_update(train, choice, token).map_err(TrainError::from)?,
        };
        self.update = Some((query.step, update.clone()));
        let (turn, row) = update.find(choice).unwrap_or_default();

        let shape = mlp.shape();
        let units = pass(mlp, &update.before, train, row);
        let sample = sample_for(shape, train).sample(MOST_PLACED);
        let mut gradient = vec![0.0; shape.weight_count()];
        shape
            .gradient(&update.before, sample.as_rows(), &mut gradient, token)
            .map_err(TrainError::from)?;
        let predictions = [&update.before, &update.after].map(|weights| {
            let net = Net { shape: shape.clone(), weights: weights.clone() };
            snapshotter.surface(&Network::Layers(net), codec, None)
        });
        Ok(WorkedRow {
            epoch: state.epoch,
            algorithm: state.algorithm.name().into(),
            turn,
            row,
            rows: train.rows(),
            line: train.lines[row],
            unscaled: unscaled(codec, &units[0].features[..shape.inputs()]),
            actual: train.actual.row(row).iter().copied().collect(),
            targets: train.targets.row(row).iter().copied().collect(),
            weight: train.as_rows().weight(row),
            names: net_names(shape, codec),
            sums: sums(mlp, &update.before, &sample),
            layer_gradients: shape.size_by_layer(&gradient),
            predictions,
            units,
            update,
        })
    }
}

fn pass(mlp: &Mlp, weights: &[f64], part: &Part, row: usize) -> Vec<UnitPass> {
    let [inputs, targets] =
        [&part.inputs, &part.targets].map(|matrix| Vec::from_iter(matrix.row(row).iter().copied()));
    mlp.shape().row_pass(weights, &inputs, &targets)
}

/// By unit, and then by row.
fn sums(mlp: &Mlp, weights: &[f64], part: &Part) -> Vec<Vec<f32>> {
    let mut sums = vec![Vec::new(); mlp.shape().sizes()[1..].iter().sum()];
    for row in 0..part.rows() {
        for (sums, unit) in sums.iter_mut().zip(pass(mlp, weights, part, row)) {
            sums.push(unit.sum as f32);
        }
    }
    sums
}

/// The number behind each feature. A label, a lag or a principal component has none to show.
fn unscaled(codec: &Codec, features: &[f64]) -> Vec<Option<f64>> {
    if codec.pca.is_some() || codec.lags().is_some() {
        return vec![None; features.len()];
    }
    let numbers = codec.inputs.iter().flat_map(|input| {
        (0..input.width())
            .map(move |which| input.as_number().filter(|number| which == 0 && !number.is_angle()))
    });
    numbers.zip(features).map(|(number, &feature)| Some(number?.decode(feature))).collect()
}

/// The answer that a viewer would get, with the paths traced to their ends.
#[cfg(test)]
pub fn look_inside(session: &Session, row: RowChoice) -> Result<Inside, InsideError> {
    let snapshotter = Arc::new(Snapshotter::new(&session.plan().data, None, usize::MAX));
    let request = Request::new(InsideQuery { step: None, row, pair: None }, session, snapshotter);
    let mut inspector = Inspector::default();
    loop {
        let inside = inspector.answer(&request)?;
        if inside.surface.traced == 1.0 {
            return Ok(inside);
        }
    }
}
