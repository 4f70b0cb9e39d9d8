//! Self-organising maps (Kohonen, 1982), on a hexagonal grid whose distances are counted in links.
//! A row's winner is the unit nearest to it. With a radius below 1 only winners ever learn, which
//! is competitive clustering.
//!
//! - batch: a unit becomes the mean of the rows that it won (weight 2) and of those won within the
//!   radius (weight 1). The radius falls evenly to 1 over `ordering` epochs, and then to nothing.
//! - online: after each row, in shuffled order, the winner moves lr of the way to it and its
//!   neighbours half that. Over `ordering` rows lr falls evenly to 0.02 and the radius to 1;
//!   after that lr falls as 1/rows seen.

use faer::Mat;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use serde::{Deserialize, Serialize};

use super::{Classic, Rule, info};
use crate::cancel::{CancelToken, Cancelled};
use crate::data::{DataSpec, Dataset, Part, Split, Task};
use crate::learn::learner::KindDefinition;
use crate::learn::{
    AlgorithmChoice, Choices, Design, LearnError, LearnerSpec, LearnerVerdict, LossKind, LossValue,
    Map, Network,
};
use crate::math::linalg::{Eigen, centred, gram};
use crate::math::net::Start;
use crate::math::optim::{Info, Outcome};
use crate::setting::{Setting, Step};
use crate::text::{counted, significant};

/// The learner of `--network som`.
pub type Som = Classic<MapRule>;

static BATCH: Info = info(
    "batch",
    "The batch map: each unit becomes the mean of the rows near it",
    BATCH_SETTINGS,
    200,
);
static ONLINE: Info = info(
    "online",
    "Kohonen's rule: the winner and its neighbours move after each row",
    ONLINE_SETTINGS,
    200,
);
const RADIUS: &str = "The first reach of a winner, in links; 0 lets only winners learn";
const BATCH_SETTINGS: &[Setting] = &[
    Setting::new("radius", 3.0, [0.0, 1000.0], Step::Plus(1.0), RADIUS),
    Setting::new(
        "ordering",
        100.0,
        [1.0, 1e9],
        Step::Count,
        "Epochs until the radius has shrunk to 1",
    ),
];
const ONLINE_SETTINGS: &[Setting] = &[
    Setting::new(
        "lr",
        0.9,
        [0.02, 1.0],
        Step::Plus(0.1),
        "The first share of the way that a winner moves",
    ),
    Setting::new("radius", 1000.0, [0.0, 1000.0], Step::Plus(1.0), RADIUS),
    Setting::new(
        "ordering",
        1000.0,
        [1.0, 1e9],
        Step::Count,
        "Rows until the radius has shrunk to 1",
    ),
];
const SETTLED_RATE: f64 = 0.02;
const MOST_UNITS: usize = 10_000;

/// Its entry in the list of kinds.
pub static DEFINITION: KindDefinition = KindDefinition {
    name: "som",
    algorithms: || vec![&BATCH, &ONLINE],
    shape_data,
    choose,
    ..KindDefinition::DEFAULT
};

fn shape_data(spec: &mut DataSpec) -> Result<(), LearnError> {
    spec.split.get_or_insert(Split::None);
    let task = *spec.task.get_or_insert(Task::Clustering);
    if task != Task::Clustering || !spec.target.is_empty() || spec.autoencode {
        let way_out = "leave out --target and --task, and --ignore a column of labels";
        return Err(LearnError::conflict("a som has no target", way_out));
    }
    Ok(())
}

fn choose(
    design: &mut Design,
    algorithm: Option<AlgorithmChoice>,
    _: &Dataset,
) -> Result<Choices, LearnError> {
    let grid = design.hidden.get_or_insert(vec![8, 8]);
    let units = grid.iter().try_fold(1usize, |units, &side| units.checked_mul(side));
    if !(1..=2).contains(&grid.len())
        || !units.is_some_and(|units| (2..=MOST_UNITS).contains(&units))
    {
        let most = counted(MOST_UNITS, "unit");
        return Err(LearnError::conflict(
            "a som's --hidden is its grid",
            format!("give one such as 8x8 or 5, of 2 to {most}"),
        ));
    }
    match design.start {
        None => {}
        Some(start @ Start::Uniform(..)) => start.check()?,
        Some(_) => {
            return Err(LearnError::conflict(
                "a som starts along the principal components",
                "leave out --start, or give --start uniform",
            ));
        }
    }
    Ok(Choices::given_or_first(algorithm, design))
}

/// The map, and how far its training has come.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MapRule {
    map: Map,
    epochs: u64,
    rng: Xoshiro256PlusPlus,
}

/// Units spread evenly over the plane in which the rows vary most.
fn along_principal_components(inputs: &Mat<f64>, rows: usize, columns: usize) -> Vec<Vec<f64>> {
    let (count, width) = inputs.shape();
    let (centred, means) = centred(inputs);
    let eigen = Eigen::of(gram(centred) / count as f64);
    // Eigenvalues come in rising order.
    let offset = |rank: usize, at: usize| {
        let eigen = eigen.as_ref()?;
        let index = width.checked_sub(rank + 1)?;
        Some(1.5 * eigen.values[index].max(0.0).sqrt() * eigen.vectors[(at, index)])
    };
    let place =
        |at: usize, of: usize| if of > 1 { 2.0 * at as f64 / (of - 1) as f64 - 1.0 } else { 0.0 };
    let unit = |unit: usize| {
        let mut places = [place(unit % columns, columns), place(unit / columns, rows)];
        // The longer side lies along the first component.
        if rows > columns {
            places.reverse();
        }
        let weight = |at: usize| {
            let offsets = (0..2).filter_map(|rank| Some(places[rank] * offset(rank, at)?));
            means[at] + offsets.sum::<f64>()
        };
        (0..width).map(weight).collect()
    };
    (0..rows * columns).map(unit).collect()
}

impl MapRule {
    /// The setting, or the map's own width if that is less.
    fn first_radius(&self, algorithm: &AlgorithmChoice) -> f64 {
        let last = self.map.weights.len() - 1;
        let falling_diagonal = self.map.links(0, last);
        let rising_diagonal = self.map.links(self.map.columns - 1, last + 1 - self.map.columns);
        let across = falling_diagonal.max(rising_diagonal);
        algorithm.value("radius").min(across as f64)
    }

    /// `ordered` is the share of the ordering phase that has passed.
    fn radius(&self, algorithm: &AlgorithmChoice, ordered: f64) -> f64 {
        let first = self.first_radius(algorithm);
        if first < 1.0 || ordered > 1.0 { 0.0 } else { 1.0 + (first - 1.0) * (1.0 - ordered) }
    }

    fn batch(
        &mut self,
        algorithm: &AlgorithmChoice,
        part: &Part,
        token: &CancelToken,
    ) -> Result<(), Cancelled> {
        let units = self.map.weights.len();
        let width = part.inputs.ncols();
        let mut sums = Mat::<f64>::zeros(units, width);
        let mut wins = vec![0.0; units];
        for row in part.inputs.row_iter() {
            let (winner, _) = self.map.winner(row);
            let mut sum = sums.row_mut(winner);
            sum += row;
            wins[winner] += 1.0;
            token.advance(1)?;
        }
        let radius = self.radius(algorithm, self.epochs as f64 / algorithm.value("ordering"));
        for unit in 0..units {
            let near = (0..units).filter(|&other| self.map.links(unit, other) as f64 <= radius);
            let shares: Vec<_> =
                near.map(|other| (other, if other == unit { 2.0 } else { 1.0 })).collect();
            let total: f64 = shares.iter().map(|&(other, share)| share * wins[other]).sum();
            if total > 0.0 {
                for (at, weight) in self.map.weights[unit].iter_mut().enumerate() {
                    let terms = shares.iter().map(|&(other, share)| share * sums[(other, at)]);
                    *weight = terms.sum::<f64>() / total;
                }
            }
            token.check()?;
        }
        Ok(())
    }

    fn online(
        &mut self,
        algorithm: &AlgorithmChoice,
        part: &Part,
        token: &CancelToken,
    ) -> Result<(), Cancelled> {
        let mut order: Vec<usize> = (0..part.rows()).collect();
        order.shuffle(&mut self.rng);
        let first_rate = algorithm.value("lr");
        let ordering = algorithm.value("ordering");
        for (seen, row) in (self.epochs * part.rows() as u64..).zip(order) {
            let row = part.inputs.row(row);
            let ordered = seen as f64 / ordering;
            let rate = if ordered < 1.0 {
                first_rate + (SETTLED_RATE - first_rate) * ordered
            } else {
                SETTLED_RATE / ordered
            };
            let radius = self.radius(algorithm, ordered.min(1.0));
            let (winner, _) = self.map.winner(row);
            for unit in 0..self.map.weights.len() {
                if self.map.links(unit, winner) as f64 <= radius {
                    let rate = if unit == winner { rate } else { rate / 2.0 };
                    for (w, x) in self.map.weights[unit].iter_mut().zip(row.iter()) {
                        *w += rate * (x - *w);
                    }
                }
            }
            token.advance(1)?;
        }
        Ok(())
    }
}

impl Rule for MapRule {
    const LOSS: LossKind = LossKind::Quantisation;
    const KEEPS_LAST: bool = true;

    fn start(LearnerSpec { design, data, seed, .. }: LearnerSpec) -> Result<Self, LearnError> {
        let (rows, columns) = match design.hidden.as_deref() {
            Some(&[rows, columns]) => (rows, columns),
            line => (1, line.and_then(|line| line.first().copied()).unwrap_or(2)),
        };
        let inputs = &data.train.inputs;
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let weights = match design.start {
            Some(Start::Uniform(low, high)) => {
                let mut weight = || low + (high - low) * rng.random::<f64>();
                (0..rows * columns)
                    .map(|_| (0..inputs.ncols()).map(|_| weight()).collect())
                    .collect()
            }
            _ => along_principal_components(inputs, rows, columns),
        };
        Ok(Self { map: Map { columns, weights }, epochs: 0, rng })
    }

    fn step(
        &mut self,
        algorithm: &AlgorithmChoice,
        data: &Dataset,
        token: &CancelToken,
    ) -> Result<Outcome, Cancelled> {
        token.begin(data.train.rows());
        if algorithm.is(&ONLINE) {
            self.online(algorithm, &data.train, token)?;
        } else {
            self.batch(algorithm, &data.train, token)?;
        }
        self.epochs += 1;
        Ok(Outcome::Moved)
    }

    fn network(&self) -> Network {
        Network::Map(self.map.clone())
    }

    fn adopt(&mut self, network: &Network) {
        if let Network::Map(map) = network {
            self.map = map.clone();
        }
    }

    fn loss(&self, part: &Part, _: &Dataset) -> LossValue {
        let distances = part.inputs.row_iter().map(|row| self.map.winner(row).1);
        LossValue::plain(distances.sum::<f64>() / part.rows() as f64)
    }

    fn in_force(&self, setting: &str, algorithm: &AlgorithmChoice) -> Option<f64> {
        (setting == "radius").then(|| self.first_radius(algorithm))
    }

    fn verdict(&self, data: &Dataset) -> Option<LearnerVerdict> {
        let part = &data.train;
        let units = self.map.weights.len();
        let used = self.map.hits(part.inputs.as_ref()).into_iter().filter(|&hits| hits > 0).count();
        let error = significant(self.loss(part, data).original, 4);
        let findings = vec![
            format!(
                "Quantisation error {error}: the mean distance from a row to its unit, on the \
                 scaled inputs."
            ),
            format!(
                "{} fall on {used} of the {units} units; `nntop predict` gives each row's unit.",
                counted(part.rows(), "row")
            ),
        ];
        Some(LearnerVerdict { findings, ..LearnerVerdict::new(true, "The map is laid out.") })
    }
}
