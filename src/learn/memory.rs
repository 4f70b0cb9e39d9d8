//! Associative memories. The ±1 patterns are stored at once; each epoch is then one sweep of recall
//! on a spoilt copy of every pattern, and the loss is their mean energy.
//!
//! - outer (Hopfield, 1982): W = Σ ttᵀ / n with a zero diagonal.
//! - projection (Li, Michel and Porod, 1989): with Π the projector on the span of the t − t_last,
//!   W = eʰ·Π + e^(−τh)·(I − Π) and b = (1 + τ)(1 − e^(−τh))/τ · (I − Π)·t_last; τ = 10, h = 0.15.
//! - kosko (1988), for pairs: W = Σ yxᵀ.

use faer::{Col, Mat};
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::classic::{Classic, Rule, choices, info};
use super::kind::Recipe;
use super::{
    Account, Algorithm, AnyLearner, LearnError, LearnerSpec, Loss, LossKind, Memory, Network,
    Picture, Recall,
};
use crate::cancel::{CancelToken, Cancelled};
use crate::data::{DataSpec, Dataset, Part, Scale, Split, Task};
use crate::knob::{Knob, Step};
use crate::net::linalg::{Svd, gram, product};
use crate::optim::{Info, Outcome};
use crate::text::{brief, clip, counted};

pub type Associator = Classic<RecallState>;

static OUTER: Info = info("outer", "Hebb's outer products: one unit changes at a time", KNOBS, 200);
static PROJECTION: Info = Info {
    aliases: &["newhop"],
    ..info(
        "projection",
        "The projection rule: MATLAB's design, which holds similar patterns too",
        KNOBS,
        200,
    )
};
static KOSKO: Info =
    info("kosko", "Kosko's rule: outer products of pairs, recalled back and forth", KNOBS, 200);
const KNOBS: &[Knob] = &[Knob::new(
    "noise",
    0.15,
    [0.0, 1.0],
    Step::Plus(0.05),
    "The share of each cue's values that is flipped",
)];

const TAU: f64 = 10.0;
const H: f64 = 0.15;
const MOST_VALUES: usize = 2500;
const PATTERNS_SHOWN: usize = 12;

pub(super) static HOPFIELD: Recipe = Recipe {
    name: "hopfield",
    algorithms: || vec![&PROJECTION, &OUTER],
    options: &[],
    shape_data: |spec| {
        spec.autoencode = true;
        as_patterns(spec)
    },
    choose: |_, algorithm, _| Ok(choices(algorithm, &PROJECTION)),
    build: |spec, _| Associator::new(spec).map(AnyLearner::Hopfield),
};

pub(super) static BAM: Recipe = Recipe {
    name: "bam",
    algorithms: || vec![&KOSKO],
    options: &[],
    shape_data: as_patterns,
    choose: |_, algorithm, _| Ok(choices(algorithm, &KOSKO)),
    build: |spec, _| Associator::new(spec).map(AnyLearner::Bam),
};

fn as_patterns(spec: &mut DataSpec) -> Result<(), LearnError> {
    spec.keep_constants = true;
    let unfit = [
        ("--split", *spec.split.get_or_insert(Split::None) != Split::None || spec.test.is_some()),
        ("--scale", *spec.scale.get_or_insert(Scale::None) != Scale::None),
        ("--task", *spec.task.get_or_insert(Task::Regression) != Task::Regression),
        ("--target", spec.autoencode && !spec.target.is_empty()),
        ("--lags", spec.is_series()),
        ("--pca", spec.pca.is_some()),
    ];
    match unfit.into_iter().find(|&(_, given)| given) {
        Some((flag, _)) => Err(LearnError::conflict(
            "a memory stores every row just as it is",
            format!("leave out {flag}"),
        )),
        None => Ok(()),
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RecallState {
    memory: Memory,
    /// A spoilt copy of each pattern, and what recall has made of it so far.
    cues: Vec<Vec<f64>>,
    states: Vec<Vec<f64>>,
    /// The setting that the cues were made with.
    noise: f64,
    seed: u64,
}

fn rows_of(matrix: &Mat<f64>) -> Vec<Vec<f64>> {
    matrix.row_iter().map(|row| row.iter().copied().collect()).collect()
}

fn recall_of(algorithm: &Algorithm) -> Recall {
    let known = [(&OUTER, Recall::InTurn), (&PROJECTION, Recall::Together)];
    known
        .into_iter()
        .find(|(info, _)| algorithm.is(info))
        .map_or(Recall::BackAndForth, |(_, recall)| recall)
}

fn store(recall: Recall, Part { inputs, targets, .. }: &Part) -> Memory {
    let (count, size) = inputs.shape();
    let mut weights = product(targets.transpose(), inputs);
    let mut biases = Col::zeros(weights.nrows());
    match recall {
        Recall::BackAndForth => {}
        Recall::InTurn => {
            weights /= size as f64;
            (0..size).for_each(|unit| weights[(unit, unit)] = 0.0);
        }
        Recall::Together => {
            let last = inputs.row(count - 1).transpose();
            let differences =
                Mat::from_fn(size, count, |at, pattern| inputs[(pattern, at)] - last[at]);
            let inside = Svd::of(differences).map_or(Mat::zeros(size, size), |svd| {
                let rank = svd.values.iter().filter(|&&value| value > 1e-8).count();
                gram(svd.u.subcols(0, rank).transpose())
            });
            let (outside, fade) = (Mat::<f64>::identity(size, size) - &inside, (-TAU * H).exp());
            biases = product(&outside, last.as_mat()).col(0) * ((1.0 + TAU) * (1.0 - fade) / TAU);
            weights = inside * H.exp() + outside * fade;
        }
    }
    Memory { recall, weights: rows_of(&weights), biases: biases.iter().copied().collect() }
}

impl RecallState {
    fn new(algorithm: &Algorithm, data: &Dataset, seed: u64) -> Self {
        let (noise, mut rng) = (algorithm.value("noise"), Xoshiro256PlusPlus::seed_from_u64(seed));
        let mut cues = rows_of(&data.train.inputs);
        for cue in &mut cues {
            let mut places: Vec<usize> = (0..cue.len()).collect();
            places.shuffle(&mut rng);
            places[..(noise * cue.len() as f64).round() as usize]
                .iter()
                .for_each(|&at| cue[at] *= -1.0);
        }
        Self {
            memory: store(recall_of(algorithm), &data.train),
            states: cues.clone(),
            cues,
            noise,
            seed,
        }
    }
}

impl Rule for RecallState {
    const LOSS: LossKind = LossKind::Energy;
    const KEEPS_LAST: bool = true;

    fn start(LearnerSpec { algorithm, data, seed, .. }: LearnerSpec) -> Result<Self, LearnError> {
        let part = &data.train;
        if part.inputs.ncols().max(part.targets.ncols()).max(part.rows()) > MOST_VALUES {
            let most = counted(MOST_VALUES, "pattern");
            return Err(LearnError::TooLarge {
                problem: format!("a memory holds at most {most} of as many values"),
                way_out: "store fewer or smaller patterns",
            });
        }
        for (values, names) in
            [(&part.inputs, data.codec.feature_names()), (&part.targets, data.codec.target_names())]
        {
            let mut cells =
                (0..part.rows()).flat_map(|row| (0..values.ncols()).map(move |at| (row, at)));
            if let Some((row, at)) = cells.find(|&cell| values[cell].abs() != 1.0) {
                let (line, name, value) =
                    (part.lines[row], clip(&names[at], 40), brief(values[(row, at)]));
                let problem = format!(
                    "line {line}, column `{name}` gives {value}, but a pattern's values are 1 and -1"
                );
                return Err(LearnError::conflict(
                    problem,
                    "write -1 for off, or --ignore the column",
                ));
            }
        }
        Ok(Self::new(algorithm, data, seed))
    }

    fn step(
        &mut self,
        algorithm: &Algorithm,
        data: &Dataset,
        token: &CancelToken,
    ) -> Result<Outcome, Cancelled> {
        if self.noise != algorithm.value("noise") || self.memory.recall != recall_of(algorithm) {
            *self = Self::new(algorithm, data, self.seed);
            return Ok(Outcome::Moved);
        }
        let mut moved = false;
        token.begin(self.states.len());
        for state in &mut self.states {
            moved |= self.memory.sweep(state);
            token.advance(1)?;
        }
        Ok(if moved { Outcome::Moved } else { Outcome::NoStep })
    }

    fn network(&self) -> Network {
        Network::Memory(self.memory.clone())
    }

    /// Nothing is learnt after the start, so there are no other weights to go back to.
    fn adopt(&mut self, _: &Network) {}

    fn loss(&self, _: &Part, _: &Dataset) -> Loss {
        let mean = self.states.iter().map(|state| self.memory.energy(state)).sum::<f64>()
            / self.states.len() as f64;
        Loss::plain(mean)
    }

    fn account(&self, data: &Dataset) -> Option<Account> {
        let (patterns, answers) = (rows_of(&data.train.inputs), rows_of(&data.train.targets));
        let right = |outputs: &mut dyn Iterator<Item = Vec<f64>>| {
            outputs.zip(&answers).filter(|(output, answer)| output == *answer).count()
        };
        let recalled = right(&mut self.states.iter().map(|state| self.memory.answer(state)));
        let held =
            right(&mut patterns.iter().map(|pattern| self.memory.recollect(pattern.clone())));
        let all = counted(patterns.len(), "pattern");
        let mut findings = vec![
            format!(
                "Recalled {recalled} of {all} exactly, from cues with {:.0}% of their values flipped.",
                self.noise * 100.0
            ),
            format!("From a clean cue, {held} of {all} come back unchanged."),
        ];
        findings.extend(
            (held < patterns.len())
                .then(|| "The patterns are too many or too alike for this memory.".into()),
        );
        Some(Account {
            findings,
            ..Account::new(
                recalled == patterns.len(),
                format!("Recall has settled on {recalled} of {all}."),
            )
        })
    }

    fn picture(&self, data: &Dataset) -> Option<Picture> {
        let first = |all: &[Vec<f64>]| all[..all.len().min(PATTERNS_SHOWN)].to_vec();
        let mut rows = vec![("cue".into(), first(&self.cues)), ("now".into(), first(&self.states))];
        if self.memory.recall == Recall::BackAndForth {
            rows.push((
                "answer".into(),
                first(&self.states).iter().map(|state| self.memory.answer(state)).collect(),
            ));
        }
        rows.push(("stored".into(), first(&rows_of(&data.train.targets))));
        Some(Picture::Patterns(rows))
    }
}
