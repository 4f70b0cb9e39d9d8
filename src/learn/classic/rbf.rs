//! Radial basis networks: Gaussian units centred on training rows, under a linear layer that is
//! solved by least squares (the solution of least norm, where there are many).
//!
//! - ols (Chen, Cowan and Grant, 1991) adds a centre each epoch. With each candidate's response u
//!   made orthogonal to those already chosen, it takes the largest Σ ((u·t)² / ‖u‖²‖t‖²)² over
//!   the outputs t.
//! - exact centres a unit on every row at once.

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use super::{Classic, Rule, info};
use crate::cancel::{CancelToken, Cancelled};
use crate::data::Dataset;
use crate::learn::learner::KindDefinition;
use crate::learn::{
    AlgorithmChoice, LearnError, LearnerSpec, LearnerVerdict, LossKind, Network, Radial,
};
use crate::math::linalg::{Svd, orthonormal_basis, product, select_rows, to_rows};
use crate::math::optim::{Info, Outcome};
use crate::math::stats::{evenly, mean, sorted};
use crate::setting::{Setting, Step};
use crate::text::counted;

/// The learner of `--network rbf`.
pub type Rbf = Classic<Gaussians>;

static OLS: Info = Info {
    patience: 20,
    ..info("ols", "Orthogonal least squares: adds the most useful centre each epoch", SETTINGS, 200)
};
static EXACT: Info =
    info("exact", "Exact interpolation: a centre on every training row", SETTINGS, 200);
const SETTINGS: &[Setting] = &[Setting::new(
    "spread",
    0.0,
    [0.0, 1e12],
    Step::Ladder,
    "The distance at which a unit gives one half, on the scaled inputs",
)
.zero_means("auto")];

const MOST_EXACT_ROWS: usize = 2500;
/// Rows times candidates in one epoch. Beyond it the candidates are an even sample of the rows.
const MOST_RESPONSES: usize = 4_000_000;
const CANDIDATE_BLOCK: usize = 64;

/// Its entry in the list of kinds.
pub static DEFINITION: KindDefinition = KindDefinition {
    name: "rbf",
    algorithms: || vec![&OLS, &EXACT],
    shape_data: crate::learn::learner::unweighted_targets,
    ..KindDefinition::DEFAULT
};

/// The net so far, and the spread that it has unless the user sets one.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gaussians {
    radial: Radial,
    natural_spread: f64,
}

/// The mean distance within which a row finds a fifth of the others: units overlap, yet stay local.
fn natural_spread(inputs: MatRef<f64>) -> f64 {
    let sample = evenly(inputs.nrows(), 200);
    let reach = |row: usize| {
        let distances = sample.clone().map(|other| (inputs.row(row) - inputs.row(other)).norm_l2());
        let distances = sorted(distances.filter(|&distance| distance > 0.0));
        distances.get(distances.len() / 5).copied().unwrap_or(1.0)
    };
    mean(sample.clone().map(reach))
}

fn responses(spread: f64, centres: &[Vec<f64>], inputs: MatRef<f64>) -> Mat<f64> {
    Mat::from_fn(inputs.nrows(), centres.len(), |row, unit| {
        Radial::response(spread, &centres[unit], inputs, row)
    })
}

/// Least squares through the singular values that rise above rounding; zeros if there are none.
fn least_norm_solution(design: &Mat<f64>, targets: &Mat<f64>) -> Mat<f64> {
    let Some(svd) = Svd::of(design) else { return Mat::zeros(design.ncols(), targets.ncols()) };
    svd.solve(targets, |value| if value > 1e-10 * svd.values[0] { 1.0 / value } else { 0.0 })
}

impl Gaussians {
    fn spread(&self, algorithm: &AlgorithmChoice) -> f64 {
        let given = algorithm.value("spread");
        if given > 0.0 { given.max(1e-100) } else { self.natural_spread }
    }

    /// None when no row's unit would add anything to those there are.
    fn next_centre(
        &self,
        data: &Dataset,
        token: &CancelToken,
    ) -> Result<Option<Vec<f64>>, Cancelled> {
        let inputs = data.train.inputs.as_ref();
        let targets = &data.train.targets;
        let spread = self.radial.spread;
        let basis = orthonormal_basis(responses(spread, &self.radial.centres, inputs));
        let rows = evenly(inputs.nrows(), (MOST_RESPONSES / inputs.nrows()).max(CANDIDATE_BLOCK));
        let candidates = to_rows(select_rows(inputs, &Vec::from_iter(rows)));
        let target_squares: Vec<f64> =
            targets.col_iter().map(|t| t.squared_norm_l2().max(f64::MIN_POSITIVE)).collect();
        let mut best = None;
        let mut best_worth = 0.0;
        token.begin(candidates.len());
        for block in candidates.chunks(CANDIDATE_BLOCK) {
            let plain = responses(spread, block, inputs);
            let orthogonal = &plain - product(&basis, product(basis.transpose(), &plain));
            let overlaps = product(orthogonal.transpose(), targets);
            for (at, candidate) in block.iter().enumerate() {
                let square = orthogonal.col(at).squared_norm_l2();
                let shares = overlaps
                    .row(at)
                    .iter()
                    .zip(&target_squares)
                    .map(|(ut, tt)| ut * ut / (square * tt));
                let worth: f64 = shares.map(|share| share * share).sum();
                // What is left of a response that the others span is only rounding.
                if square > 1e-14 * plain.col(at).squared_norm_l2() && worth > best_worth {
                    best = Some(candidate);
                    best_worth = worth;
                }
            }
            token.advance(block.len())?;
        }
        Ok(best.cloned())
    }

    /// Solves the output layer for the present centres.
    fn refit(&mut self, data: &Dataset) {
        let Radial { spread, centres, weights, biases, .. } = &mut self.radial;
        let mut design = responses(*spread, centres, data.train.inputs.as_ref());
        design.resize_with(design.nrows(), centres.len() + 1, |_, _| 1.0);
        let solution = least_norm_solution(&design, &data.train.targets);
        *weights = to_rows(solution.transpose());
        *biases = weights.iter_mut().filter_map(Vec::pop).collect();
    }
}

impl Rule for Gaussians {
    const LOSS: LossKind = LossKind::Mse;
    const KEEPS_LAST: bool = true;

    fn start(LearnerSpec { data, algorithm, .. }: LearnerSpec) -> Result<Self, LearnError> {
        let inputs = data.codec.feature_count();

        let radial = Radial {
            inputs,
            spread: 1.0,
            centres: Vec::new(),
            weights: Vec::new(),
            biases: Vec::new(),
        };
        let mut net = Self { radial, natural_spread: natural_spread(data.train.inputs.as_ref()) };
        net.radial.spread = net.spread(algorithm);
        net.refit(data);
        Ok(net)
    }

    fn step(
        &mut self,
        algorithm: &AlgorithmChoice,
        data: &Dataset,
        token: &CancelToken,
    ) -> Result<Outcome, Cancelled> {
        let before = self.radial.clone();
        let inputs = data.train.inputs.as_ref();
        self.radial.spread = self.spread(algorithm);
        if algorithm.is(&EXACT) {
            self.radial.centres = to_rows(inputs);
        } else if self.radial.centres.len() < inputs.nrows() {
            let next = self.next_centre(data, token)?;
            self.radial.centres.extend(next);
        }
        if self.radial == before {
            return Ok(Outcome::NoStep);
        }
        self.refit(data);
        Ok(Outcome::Moved)
    }

    fn network(&self) -> Network {
        Network::Radial(self.radial.clone())
    }

    fn adopt(&mut self, network: &Network) {
        if let Network::Radial(radial) = network {
            self.radial = radial.clone();
        }
    }

    fn in_force(&self, _: &str, algorithm: &AlgorithmChoice) -> Option<f64> {
        Some(self.spread(algorithm))
    }

    fn admit(algorithm: &AlgorithmChoice, data: &Dataset) -> Result<(), LearnError> {
        if algorithm.is(&EXACT) && data.train.rows() > MOST_EXACT_ROWS {
            let rows = counted(data.train.rows(), "training row");
            let most = counted(MOST_EXACT_ROWS, "unit");
            let problem =
                format!("exact would put a unit on each of {rows}, and the limit is {most}");
            return Err(LearnError::TooLarge { problem, way_out: "choose --algorithm ols" });
        }
        Ok(())
    }

    fn remark(&self, _: &AlgorithmChoice) -> Option<String> {
        Some(counted(self.radial.centres.len(), "centre"))
    }

    fn verdict(&self, data: &Dataset) -> Option<LearnerVerdict> {
        if self.radial.centres.len() != data.train.rows() {
            return None;
        }
        let held_out = &data.validation;
        let values = held_out.rows() * data.codec.output_count();
        let mean_square = held_out.targets.squared_norm_l2() / values as f64;
        if !held_out.is_empty() && self.loss(held_out, data).scaled > mean_square {
            let outcome = "A centre on every row fits the noise too, and fails on the validation \
                           rows: use --algorithm ols.";
            return Some(LearnerVerdict::new(false, outcome));
        }
        Some(LearnerVerdict::new(true, "Every training row is a centre."))
    }
}
