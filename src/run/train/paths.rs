//! The paths that a run's branches took through the weights, and the error surface under them.
//!
//! No run stores its weights epoch by epoch. They are a function of its plan and its journal, so the
//! paths are traced by training again.
//!
//! The surface is taken on at most 65,536 rows divided by the number of weights, and at least 32.

use super::keyframes::Trail;
use super::state::State;
use super::{Session, TrainError};
use crate::cancel::{CancelToken, uncancellable};
use crate::data::{Codec, Dataset, Part};
use crate::learn::RefusedStep;
use crate::math::net::{Plane, Shape};
use crate::math::stats::{evenly, range};
use crate::run::protocol::{
    ErrorSurface, Grid, NetNames, PlaneKind, RefusedMove, Spot, WeightPath,
};
use crate::text::brief;

/// As many as there are colours.
const MOST_PATHS: usize = 6;
/// The points that a path keeps each time its epochs double, and the refusals that it keeps in all.
const DENSITY: usize = 64;
/// Weights times rows at a grid point, and weights times that density. Large nets get fewer of both.
const MOST_NUMBERS: usize = 1 << 16;
/// The points that a plane is fitted to.
const MOST_FITTED: usize = 96;
/// A point with this many times its path's first loss has run away, and is left off the edge.
const RUNAWAY: f64 = 2.0;
/// The least width of a surface, in weights.
const LEAST_SPAN: f64 = 2.0;
/// Grid points along each side of a report's surface.
const REPORT_SIDE: usize = 96;
/// The multiply-adds that a report may spend on training again: a second or so.
const REPORT_WORK: f64 = 1e10;

/// The paths of one fit, as far as they have been traced.
#[derive(Default)]
pub struct Paths {
    /// The first row of the fit, the last that was traced, and the last that there is.
    first: u64,
    reached: u64,
    last: u64,
    /// At the row that was reached.
    state: Option<State>,
    paths: Vec<Path>,
}

/// One algorithm's epochs on one branch.
struct Path {
    number: usize,
    algorithm: &'static str,
    settings: Vec<String>,
    epochs: u64,
    /// Weights, each with their loss. The last is always the latest.
    points: Vec<(Vec<f64>, f64)>,
    /// Each with the weights that it was tried from.
    refusals: Vec<(Vec<f64>, RefusedStep)>,
}

/// For a report. None for a network that has no such surface, or has taken no step.
pub fn error_surface(session: &Session) -> Option<ErrorSurface> {
    let progress = session.progress();
    let trail = session.trail();
    let mlp = progress.state.learner.as_mlp().filter(|_| trail.plan.data.has_textbook_loss())?;
    let weights = mlp.weights().len() as f64;
    let rows = trail.plan.data.train.rows() as f64;
    let mut work = 0.0;
    let is_affordable = |state: &State| {
        let products = if state.algorithm.info().square_matrices > 0 { weights } else { 0.0 };
        // A row costs something however small the net is.
        work += rows * (weights * (products + 10.0) + 2000.0);
        work < REPORT_WORK
    };
    let mut paths = Paths::default();
    paths.trace(&trail, progress.row.step, is_affordable, &CancelToken::default()).ok()?;
    let (_, surface) = paths.surface(&progress.state, &trail.plan.data, None, REPORT_SIDE)?;
    surface.paths.iter().any(|path| path.epochs > 0).then_some(surface)
}

impl Paths {
    /// Trains on towards row `last` of the history, for as long as `goes_on` says after each row.
    pub fn trace(
        &mut self,
        trail: &Trail,
        last: u64,
        mut goes_on: impl FnMut(&State) -> bool,
        token: &CancelToken,
    ) -> Result<(), TrainError> {
        let first = trail.origin.step;
        let mut state = match self.state.take().filter(|_| self.first == first) {
            Some(state) => state,
            None => {
                let state = trail.state_at(first, token)?;
                *self = Self { first, reached: first, ..Self::default() };
                self.begin_path(&state);
                state
            }
        };
        self.last = last;
        while self.reached < last {
            self.reached += 1;
            let place = trail.steer(&mut state, self.reached, token)?;
            let algorithm = self.paths.last().map(|path| path.algorithm);
            if place.is_none() || algorithm != Some(state.algorithm.name()) {
                self.begin_path(&state);
            }
            if let Some((place, path)) = place.zip(self.paths.last_mut()) {
                path.note_refusals(&state, &trail.plan.data.train, token)?;
                state.step(&trail.plan.data, place, token)?;
                path.extend(&state);
            }
            if !goes_on(&state) {
                break;
            }
        }
        self.state = Some(state);
        Ok(())
    }

    fn begin_path(&mut self, state: &State) {
        self.paths.pop_if(|path| path.epochs == 0);
        if self.paths.len() == MOST_PATHS {
            self.paths.remove(0);
        }
        self.paths.push(Path {
            number: self.paths.last().map_or(0, |path| path.number + 1),
            algorithm: state.algorithm.name(),
            settings: Vec::new(),
            epochs: 0,
            points: vec![point_of(state)],
            refusals: Vec::new(),
        });
    }

    /// The loss over two weights, or else over the plane that best holds the paths.
    pub fn surface(
        &self,
        present: &State,
        data: &Dataset,
        pair: Option<[usize; 2]>,
        side: usize,
    ) -> Option<(Plane, ErrorSurface)> {
        let mlp = present.learner.as_mlp()?;
        let shape = mlp.shape();
        let best = &present.best.network.as_layers()?.weights;
        let anchor = if present.has_diverged() { best } else { mlp.weights() };
        let points: Vec<&[f64]> = self.paths.iter().flat_map(Path::tame_points).collect();

        let pair = pair.filter(|&[a, b]| a != b && a.max(b) < anchor.len());
        let fitted = Vec::from_iter(evenly(points.len(), MOST_FITTED).map(|at| points[at]));
        let fitted = (pair.is_none() && anchor.len() > 2).then(|| Plane::holding(anchor, &fitted));
        let (plane, kind, titles) = match fitted.flatten() {
            Some((plane, share)) => {
                let titles = ["first direction", "second direction"].map(String::from);
                (plane, PlaneKind::Fitted(share), titles)
            }
            None => {
                let pair = pair.unwrap_or([0, 1]);
                let names = net_names(shape, &data.codec);
                let kind = if anchor.len() == 2 { PlaneKind::Exact } else { PlaneKind::Slice };
                (Plane::of_weights(anchor, pair), kind, pair.map(|weight| names.weight(weight)))
            }
        };

        let paths = Vec::from_iter(self.paths.iter().map(|path| path.on(&plane)));
        let spots = points.iter().chain([&anchor]).map(|weights| plane.place(weights));
        let axes = axes_around(spots.collect(), &paths, side);
        let sample = sample_for(shape, &data.train);
        let loss = |at: usize| {
            let weights = plane.weights((axes[0].value(at % side), axes[1].value(at / side)));
            uncancellable(|token| shape.loss(&weights, sample.as_rows(), token)).mean as f32
        };
        let surface = ErrorSurface {
            kind,
            titles,
            axes,
            losses: (0..side * side).map(loss).collect(),
            sampled_rows: Some(sample.rows()).filter(|&rows| rows < data.train.rows()),
            paths,
            traced: (1 + self.reached - self.first) as f64 / (1 + self.last - self.first) as f64,
        };
        Some((plane, surface))
    }
}

impl Path {
    fn density(&self) -> usize {
        (MOST_NUMBERS / self.points[0].0.len()).clamp(1, DENSITY)
    }

    /// Before an epoch.
    fn note_refusals(
        &mut self,
        state: &State,
        train: &Part,
        token: &CancelToken,
    ) -> Result<(), TrainError> {
        let room = self.density().saturating_sub(self.refusals.len());
        if let Some(mlp) = state.learner.as_mlp().filter(|_| room > 0) {
            let refused = mlp.next_refusals(train, token)?.into_iter().take(room);
            self.refusals.extend(refused.map(|step| (mlp.weights().to_vec(), step)));
        }
        Ok(())
    }

    /// After an epoch. The point before stays only if its epoch is one to keep.
    fn extend(&mut self, state: &State) {
        let stride = (self.epochs / self.density() as u64 + 1).next_power_of_two();
        if !self.epochs.is_multiple_of(stride) {
            self.points.pop();
        }
        self.points.push(point_of(state));
        self.epochs += 1;
        let setting = |name: &str| {
            let value = state.learner.get(name).filter(|&value| value > 0.0)?;
            Some(format!("{name} {}", brief(value)))
        };
        self.settings = ["lr", "momentum"].into_iter().filter_map(setting).collect();
    }

    fn tame_points(&self) -> impl Iterator<Item = &[f64]> {
        let tame = self.points.iter().filter(|(_, loss)| *loss <= RUNAWAY * self.points[0].1);
        tame.map(|(weights, _)| &weights[..])
    }

    fn on(&self, plane: &Plane) -> WeightPath {
        let refusal = |(from, step): &(Vec<f64>, RefusedStep)| RefusedMove {
            from: plane.place(from),
            to: plane.place(&step.weights),
            mu: step.mu,
        };
        WeightPath {
            number: self.number,
            algorithm: self.algorithm.into(),
            settings: self.settings.clone(),
            epochs: self.epochs,
            spots: self.points.iter().map(|(weights, _)| plane.place(weights)).collect(),
            refusals: self.refusals.iter().map(refusal).collect(),
        }
    }
}

fn point_of(state: &State) -> (Vec<f64>, f64) {
    let weights = state.learner.as_mlp().map(|mlp| mlp.weights().to_vec());
    (weights.unwrap_or_default(), state.learner.measures().scaled.train.unwrap_or(f64::NAN))
}

/// Takes in the spots, and the refused steps that go no further than the spots spread.
fn axes_around(mut spots: Vec<Spot>, paths: &[WeightPath], side: usize) -> [Grid; 2] {
    let around = |spots: &[Spot]| {
        let (across, up): (Vec<f64>, Vec<f64>) = spots.iter().copied().unzip();
        [across, up].map(|values| grid_around(range(values), side))
    };
    let [width, height] = around(&spots).map(|grid| grid.high - grid.low);
    let is_near = |RefusedMove { from, to, .. }: &&RefusedMove| {
        (to.0 - from.0).hypot(to.1 - from.1) < width.max(height)
    };
    let refusals = paths.iter().flat_map(|path| &path.refusals);
    spots.extend(refusals.filter(is_near).map(|refusal| refusal.to));
    around(&spots)
}

/// Reaches a margin beyond the values, to round numbers, so that it seldom moves as a path grows.
fn grid_around((low, high): (f64, f64), points: usize) -> Grid {
    let span = (high - low).max(LEAST_SPAN);
    let step = (span / 8.0).log2().floor().exp2();
    let margin = (span - (high - low)) / 2.0 + span / 8.0;
    let low = ((low - margin) / step).floor() * step;
    let high = ((high + margin) / step).ceil() * step;
    Grid { low, high, points }
}

/// As many of the rows as a net of this size can quickly be run on, many times over.
pub fn sample_for(shape: &Shape, train: &Part) -> Part {
    train.sample((MOST_NUMBERS / shape.weight_count()).max(32))
}

/// Hidden units are numbered, and after their layer where there are several.
pub fn net_names(shape: &Shape, codec: &Codec) -> NetNames {
    let last = shape.layers().len() - 1;
    let of_layer = |layer: usize| {
        let numbers = 1..=shape.layers()[layer].units;
        match shape.outputs() {
            1 if layer == last => vec!["output".into()],
            _ if layer == last => codec.output_names(),
            _ if last == 1 => numbers.map(|unit| format!("unit {unit}")).collect(),
            _ => numbers.map(|unit| format!("unit {}.{unit}", layer + 1)).collect(),
        }
    };
    let units: Vec<Vec<String>> = (0..=last).map(of_layer).collect();
    let mut sources = [&[codec.feature_names()], &units[..last]].concat();
    sources.iter_mut().for_each(|names| names.push("bias".into()));
    if shape.has_linear() {
        sources[last].extend(codec.feature_names());
    }
    NetNames { units, sources }
}
