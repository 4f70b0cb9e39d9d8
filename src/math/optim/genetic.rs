//! A genetic search for starting weights. A chromosome is w, and its fitness is 1/E.
//!
//! The first generation is the given weights and random ones within ±gene_range. Each later one
//! is drawn from the last by roulette; neighbours are blended with the chance `crossover`; each
//! gene moves towards an end of the range with the chance `mutation`, by less as the generations
//! run out; and the best chromosome ever seen replaces the worst.
//! Michalewicz, *Genetic Algorithms + Data Structures = Evolution Programs*.

use std::collections::BTreeMap;

use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use serde::{Deserialize, Serialize};

use super::settings::Settings;
use super::{Objective, Outcome, Point, Rng};
use crate::cancel::Cancelled;
use crate::setting::{Setting, SettingError, SettingValue, Step};

const POPULATION: Setting =
    Setting::new("population", 10.0, [2.0, 1e4], Step::Count, "Sets of weights in a generation");
const GENERATIONS: Setting = Setting::new(
    "generations",
    20.0,
    [1.0, 1e6],
    Step::Count,
    "Generations before training starts",
);
const CROSSOVER: Setting = Setting::new(
    "crossover",
    0.2,
    [0.0, 1.0],
    Step::Plus(0.1),
    "The chance that a pair is blended",
);
const MUTATION: Setting =
    Setting::new("mutation", 0.1, [0.0, 1.0], Step::Ladder, "The chance that a weight is changed");
const GENE_RANGE: Setting =
    Setting::new("gene_range", 3.0, [1e-3, 1e3], Step::Ladder, "Weights are drawn within ± this");

/// A search in progress. It can be stored between any two generations.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct GeneticSearch {
    settings: Settings,
    generation: u64,
    members: Vec<Chromosome>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Chromosome {
    weights: Vec<f64>,
    loss: f64,
}

impl Chromosome {
    fn new(weights: Vec<f64>, loss: f64) -> Self {
        Self { weights, loss: if loss.is_nan() { f64::INFINITY } else { loss } }
    }
}

impl GeneticSearch {
    /// The settings that `--genetic` takes.
    pub const SETTINGS: &'static [Setting] =
        &[POPULATION, GENERATIONS, CROSSOVER, MUTATION, GENE_RANGE];

    /// With default settings, and no generation yet.
    pub fn new() -> GeneticSearch {
        let settings = Settings::new("the genetic search", Self::SETTINGS);
        Self { settings, generation: 0, members: Vec::new() }
    }

    /// The value of one of its settings.
    pub fn get(&self, setting: &str) -> Option<f64> {
        self.settings.get(setting)
    }

    /// Changes a setting from the next generation on.
    pub fn set(&mut self, setting: &str, value: f64) -> Result<(), SettingError> {
        self.settings.set(setting, value)
    }

    /// Each with its value, as a viewer shows them.
    pub fn settings(&self) -> Vec<SettingValue> {
        self.settings.list()
    }

    /// Whether it has had all its generations.
    pub fn is_done(&self) -> bool {
        self.generation as f64 >= self.settings.of(&GENERATIONS)
    }

    /// Takes one generation and leaves `point` at the best weights ever seen: `Refused` means that
    /// none was better. If it is cancelled, `self`, `point` and `rng` are as they were.
    pub fn step(
        &mut self,
        point: &mut Point,
        objective: &mut dyn Objective,
        rng: &mut Rng,
    ) -> Result<Outcome, Cancelled> {
        let genes = point.weights.len();
        let mut draws = rng.clone();
        let children = self
            .breed(genes, &mut draws)
            .unwrap_or_else(|| self.random_generation(genes, &mut draws));
        let assess =
            |weights: Vec<f64>| objective.loss(&weights).map(|loss| Chromosome::new(weights, loss));
        let mut members = children.into_iter().map(assess).collect::<Result<Vec<_>, _>>()?;
        members.sort_by(|a, b| a.loss.total_cmp(&b.loss));

        let best_so_far = Chromosome::new(point.weights.clone(), point.loss);
        let improved = members[0].loss < best_so_far.loss;
        if improved {
            *point = Point::at(members[0].weights.clone(), objective)?;
        }
        members.pop();
        members.push(Chromosome::new(point.weights.clone(), point.loss));
        self.members = members;
        self.generation = self.generation.saturating_add(1);
        *rng = draws;
        Ok(if improved { Outcome::Moved } else { Outcome::Refused })
    }

    fn random_generation(&self, genes: usize, rng: &mut Rng) -> Vec<Vec<f64>> {
        let range = self.settings.of(&GENE_RANGE);
        let chromosome = |_| (0..genes).map(|_| rng.random_range(-range..=range)).collect();
        (0..self.settings.of(&POPULATION) as usize).map(chromosome).collect()
    }

    /// The next generation, if this one has parents that are fit to breed from.
    fn breed(&self, genes: usize, rng: &mut Rng) -> Option<Vec<Vec<f64>>> {
        if self.members.iter().any(|member| member.weights.len() != genes) {
            return None;
        }

        // The floor keeps a perfect fit's share of the wheel finite.
        let fitness = self.members.iter().map(|member| member.loss.max(1e-100).recip());
        let roulette = WeightedIndex::new(fitness).ok()?;
        let parent = |_| self.members[rng.sample(&roulette)].weights.clone();
        let population = self.settings.of(&POPULATION) as usize;
        let mut children: Vec<Vec<f64>> = (0..population).map(parent).collect();
        self.cross(&mut children, rng);
        self.mutate(&mut children, rng);
        Some(children)
    }

    fn cross(&self, children: &mut [Vec<f64>], rng: &mut Rng) {
        let crossover = self.settings.of(&CROSSOVER);
        for [left, right] in children.as_chunks_mut().0 {
            if rng.random_bool(crossover) {
                let share: f64 = rng.random();
                for (left, right) in left.iter_mut().zip(right) {
                    let shift = share * (*right - *left);
                    *left += shift;
                    *right -= shift;
                }
            }
        }
    }

    fn mutate(&self, children: &mut [Vec<f64>], rng: &mut Rng) {
        let mutation = self.settings.of(&MUTATION);
        let range = self.settings.of(&GENE_RANGE);
        let progress = self.generation as f64 / self.settings.of(&GENERATIONS);
        let reach = (1.0 - progress).max(0.0).powi(2);
        for gene in children.iter_mut().flatten() {
            if rng.random_bool(mutation) {
                let end = if rng.random() { range } else { -range };
                *gene += (end - *gene) * reach * rng.random::<f64>();
            }
        }
    }
}

impl Default for GeneticSearch {
    fn default() -> Self {
        Self::new()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Search", deny_unknown_fields)]
struct Stored {
    settings: BTreeMap<String, f64>,
    generation: u64,
    members: Vec<Chromosome>,
}

impl From<GeneticSearch> for Stored {
    fn from(GeneticSearch { settings, generation, members }: GeneticSearch) -> Self {
        Self { settings: settings.by_name(), generation, members }
    }
}

impl TryFrom<Stored> for GeneticSearch {
    type Error = SettingError;

    fn try_from(Stored { settings, generation, members }: Stored) -> Result<Self, SettingError> {
        let mut search = Self { generation, members, ..Self::new() };
        search.settings.set_by_name(&settings)?;
        Ok(search)
    }
}
