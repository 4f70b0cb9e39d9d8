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

use super::{Classic, Rule, info};
use crate::cancel::{CancelToken, Cancelled};
use crate::data::{DataSpec, Dataset, Part, Scale, Split, Task};
use crate::learn::learner::KindDefinition;
use crate::learn::{
    AlgorithmChoice, LearnError, LearnerSpec, LearnerVerdict, LossKind, LossValue, Memory, Network,
    Picture, Recall,
};
use crate::math::linalg::{Svd, gram, product, to_rows};
use crate::math::optim::{Info, Outcome};
use crate::setting::{Setting, Step};
use crate::text::{brief, clip, counted};

/// The learner of `--network hopfield` and `--network bam`.
pub type AssociativeMemory = Classic<RecallState>;

static OUTER: Info =
    info("outer", "Hebb's outer products: one unit changes at a time", SETTINGS, 200);
static PROJECTION: Info = Info {
    aliases: &["newhop"],
    ..info(
        "projection",
        "The projection rule: MATLAB's design, which holds similar patterns too",
        SETTINGS,
        200,
    )
};
static KOSKO: Info =
    info("kosko", "Kosko's rule: outer products of pairs, recalled back and forth", SETTINGS, 200);
const SETTINGS: &[Setting] = &[Setting::new(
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

/// Recalls a pattern from a spoilt copy of itself.
pub static HOPFIELD: KindDefinition = KindDefinition {
    name: "hopfield",
    algorithms: || vec![&PROJECTION, &OUTER],
    shape_data: |spec| {
        spec.autoencode = true;
        as_patterns(spec)
    },
    ..KindDefinition::DEFAULT
};

/// A bidirectional memory, which recalls the second pattern of a pair from the first.
pub static BAM: KindDefinition = KindDefinition {
    name: "bam",
    algorithms: || vec![&KOSKO],
    shape_data: as_patterns,
    ..KindDefinition::DEFAULT
};

/// Keeps every row and value as it is, and refuses the options that would not.
fn as_patterns(spec: &mut DataSpec) -> Result<(), LearnError> {
    spec.keep_constants = true;
    let has_split = *spec.split.get_or_insert(Split::None) != Split::None;
    let scale = *spec.scale.get_or_insert(Scale::None);
    let task = *spec.task.get_or_insert(Task::Regression);
    let unfit = [
        ("--split", has_split || spec.test.is_some()),
        ("--scale", scale != Scale::None),
        ("--task", task != Task::Regression),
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

/// The stored patterns, and their recall in progress.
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

fn recall_of(algorithm: &AlgorithmChoice) -> Recall {
    if algorithm.is(&OUTER) {
        Recall::InTurn
    } else if algorithm.is(&PROJECTION) {
        Recall::Together
    } else {
        Recall::BackAndForth
    }
}

/// The weights that hold the patterns, by the rule that goes with `recall`.
fn store(recall: Recall, Part { inputs, targets, .. }: &Part) -> Memory {
    let (count, size) = inputs.shape();
    let mut weights = product(targets.transpose(), inputs);
    let mut biases = Col::zeros(weights.nrows());
    match recall {
        Recall::BackAndForth => {}
        Recall::InTurn => {
            weights /= size as f64;
            for unit in 0..size {
                weights[(unit, unit)] = 0.0;
            }
        }
        Recall::Together => {
            let last = inputs.row(count - 1).transpose();
            let differences =
                Mat::from_fn(size, count, |at, pattern| inputs[(pattern, at)] - last[at]);
            let inside = Svd::of(differences).map_or(Mat::zeros(size, size), |svd| {
                let rank = svd.values.iter().filter(|&&value| value > 1e-8).count();
                gram(svd.u.subcols(0, rank).transpose())
            });
            let outside = Mat::<f64>::identity(size, size) - &inside;
            let fade = (-TAU * H).exp();
            biases = product(&outside, last.as_mat()).col(0) * ((1.0 + TAU) * (1.0 - fade) / TAU);
            weights = inside * H.exp() + outside * fade;
        }
    }
    Memory { recall, weights: to_rows(&weights), biases: biases.iter().copied().collect() }
}

/// Refuses the first value that is neither 1 nor −1.
fn check_patterns(values: &Mat<f64>, names: &[String], lines: &[u32]) -> Result<(), LearnError> {
    for (row, line) in values.row_iter().zip(lines) {
        if let Some(at) = row.iter().position(|value| value.abs() != 1.0) {
            let name = clip(&names[at], 40);
            let value = brief(row[at]);
            let problem = format!(
                "line {line}, column `{name}` gives {value}, but a pattern's values are 1 and -1"
            );
            return Err(LearnError::conflict(problem, "write -1 for off, or --ignore the column"));
        }
    }
    Ok(())
}

impl RecallState {
    fn new(algorithm: &AlgorithmChoice, data: &Dataset, seed: u64) -> Self {
        let noise = algorithm.value("noise");
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut cues = to_rows(&data.train.inputs);
        for cue in &mut cues {
            let mut places: Vec<usize> = (0..cue.len()).collect();
            places.shuffle(&mut rng);
            let flipped = (noise * cue.len() as f64).round() as usize;
            for &at in &places[..flipped] {
                cue[at] *= -1.0;
            }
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
        check_patterns(&part.inputs, &data.codec.feature_names(), &part.lines)?;
        check_patterns(&part.targets, &data.codec.target_names(), &part.lines)?;
        Ok(Self::new(algorithm, data, seed))
    }

    fn step(
        &mut self,
        algorithm: &AlgorithmChoice,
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

    fn loss(&self, _: &Part, _: &Dataset) -> LossValue {
        let energies = self.states.iter().map(|state| self.memory.energy(state));
        LossValue::plain(energies.sum::<f64>() / self.states.len() as f64)
    }

    fn verdict(&self, data: &Dataset) -> Option<LearnerVerdict> {
        let patterns = to_rows(&data.train.inputs);
        let answers = to_rows(&data.train.targets);
        let right = |outputs: &mut dyn Iterator<Item = Vec<f64>>| {
            outputs.zip(&answers).filter(|(output, answer)| output == *answer).count()
        };
        let recalled = right(&mut self.states.iter().map(|state| self.memory.answer(state)));
        let held =
            right(&mut patterns.iter().map(|pattern| self.memory.recall_from(pattern.clone())));
        let all = counted(patterns.len(), "pattern");
        let mut findings = vec![
            format!(
                "Recalled {recalled} of {all} exactly, from cues with {:.0}% of their values \
                 flipped.",
                self.noise * 100.0
            ),
            format!("From a clean cue, {held} of {all} come back unchanged."),
        ];
        if held < patterns.len() {
            findings.push("The patterns are too many or too alike for this memory.".into());
        }
        let outcome = format!("Recall has settled on {recalled} of {all}.");
        Some(LearnerVerdict { succeeded: recalled == patterns.len(), outcome, findings })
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
        rows.push(("stored".into(), first(&to_rows(&data.train.targets))));
        Some(Picture::Patterns(rows))
    }
}
