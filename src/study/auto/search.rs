//! Trying the recipes fold by fold, and dropping the least useful as the work runs out.

use std::sync::Arc;

use faer::Mat;

use super::MOST_MEMBERS;
use super::blend::Blend;
use super::kitchen::{Kitchen, Order};
use super::recipe::Recipe;
use crate::data::{Dataset, Part};
use crate::net::Net;
use crate::study::StudyError;

const FOLDS: usize = 5;

pub struct Search {
    /// Those still in the running come first.
    pub entrants: Vec<Entrant>,
    running: usize,
    /// The held-out rows of each fold that every entrant in the running has been tried on.
    pub held: Vec<Part>,
}

pub struct Entrant {
    pub recipe: Recipe,
    /// For each fold, one or two starts.
    pub attempts: Vec<Vec<Attempt>>,
}

pub struct Attempt {
    pub net: Net,
    /// On the held-out rows.
    outputs: Mat<f64>,
}

impl Search {
    /// Every recipe is tried once, whatever that takes; then more, within `budget`.
    pub fn run(
        recipes: Vec<Recipe>,
        pool: &Dataset,
        mut budget: f64,
        kitchen: &mut Kitchen,
    ) -> Result<Self, StudyError> {
        let entrants: Vec<_> =
            recipes.into_iter().map(|recipe| Entrant { recipe, attempts: Vec::new() }).collect();
        let mut search = Self { running: entrants.len(), entrants, held: Vec::new() };
        let order = pool.resampling(kitchen.seed);
        let folds = FOLDS.min(order.most_folds());
        for fold in 0..folds {
            // No recipe stops early. A series is judged first on its latest stretch.
            let mut rows = order.scoring_fold(folds - 1 - fold, folds);
            rows.fit.append(&mut rows.stop);
            let data = Arc::new(pool.restricted(&rows));
            for start in 0..2 {
                let allowance = match (fold, start) {
                    (0, 0) => f64::INFINITY,
                    (_, 1) => budget,
                    // Two starts on this fold, and as much again for any that follow.
                    _ => budget / if fold + 1 < folds { 4.0 } else { 2.0 },
                };
                if !search.narrow(&data, allowance) {
                    return Ok(search);
                }
                let orders: Vec<_> = search
                    .running()
                    .iter()
                    .map(|entrant| Order::new(&entrant.recipe, &data))
                    .collect();
                budget -= orders.iter().map(Order::work).sum::<f64>();
                let nets = kitchen.cook(orders)?;
                if !search.record(nets, fold, &data.fold) {
                    return Ok(search);
                }
            }
        }
        Ok(search)
    }

    pub fn running(&self) -> &[Entrant] {
        &self.entrants[..self.running]
    }

    /// False if the round was cut short. That of the first counts all the same, or there would be
    /// no model at all.
    fn record(&mut self, nets: Vec<Option<Net>>, fold: usize, held: &Part) -> bool {
        let is_whole = nets.iter().all(Option::is_some);
        if !is_whole && !self.held.is_empty() {
            return false;
        }
        self.held.resize_with(fold + 1, || held.clone());
        for (entrant, net) in self.entrants.iter_mut().zip(nets) {
            let Some(net) = net else { continue };
            entrant.attempts.resize_with(fold + 1, Vec::new);
            entrant.attempts[fold]
                .push(Attempt { outputs: net.predict(held.inputs.as_ref()), net });
        }
        self.entrants.retain(|entrant| !entrant.attempts.is_empty());
        self.running = self.running.min(self.entrants.len());
        is_whole || !self.entrants.is_empty()
    }

    /// Keeps the most useful entrants that one more round within `allowance` can try. False, with
    /// none dropped, if that would lose one that the committee leans on.
    fn narrow(&mut self, data: &Dataset, allowance: f64) -> bool {
        let work = |entrants: &[Entrant]| {
            entrants.iter().map(|entrant| entrant.recipe.work(data)).sum::<f64>()
        };
        if work(self.running()) <= allowance {
            return true;
        }
        let blend = self.blend(self.running());
        let counts = blend.choose(|counts| counts.iter().sum::<usize>() <= MOST_MEMBERS);
        let mut order: Vec<usize> = (0..self.running).collect();
        order.sort_by(|&a, &b| {
            let alone = |recipe| blend.error_alone(recipe, MOST_MEMBERS);
            counts[b].cmp(&counts[a]).then(alone(a).total_cmp(&alone(b)))
        });
        let mut left = allowance;
        let mut is_kept = vec![false; self.entrants.len()];
        for &at in &order {
            let work = work(&self.entrants[at..=at]);
            is_kept[at] = work <= left;
            left -= if is_kept[at] { work } else { 0.0 };
        }
        if order
            .iter()
            .take(2)
            .chain(order.iter().filter(|&&at| counts[at] * 5 > MOST_MEMBERS))
            .any(|&at| !is_kept[at])
        {
            return false;
        }
        let mut entrants: Vec<_> = self.entrants.drain(..).zip(is_kept).collect();
        entrants.sort_by_key(|(_, is_kept)| !is_kept);
        self.running = entrants.iter().filter(|(_, is_kept)| *is_kept).count();
        self.entrants = entrants.into_iter().map(|(entrant, _)| entrant).collect();
        true
    }

    /// Of entrants that have been tried on the same folds.
    pub fn blend(&self, entrants: &[Entrant]) -> Blend {
        let errors = |entrant: &Entrant, start: usize| {
            let mut errors = Vec::new();
            for (attempts, held) in entrant.attempts.iter().zip(&self.held) {
                let gaps = &attempts[start % attempts.len()].outputs - &held.targets;
                for (row, gaps) in gaps.row_iter().enumerate() {
                    let weight = held.weights.as_ref().map_or(1.0, |weights| weights[row].sqrt());
                    errors.extend(gaps.iter().map(|gap| gap * weight));
                }
            }
            errors
        };
        Blend::new(&Vec::from_iter(
            entrants.iter().map(|entrant| [0, 1].map(|start| errors(entrant, start))),
        ))
    }

    /// The true values of the held-out rows, and the outputs of a committee with these counts
    /// whose members never saw them.
    pub fn out_of_fold(&self, counts: &[usize]) -> (Mat<f64>, Mat<f64>) {
        let members = counts.iter().sum::<usize>() as f64;
        let rows = self
            .held
            .iter()
            .enumerate()
            .flat_map(|(fold, held)| (0..held.rows()).map(move |row| (fold, row)));
        let rows: Vec<_> = rows.collect();
        let output = |at: usize, column: usize| {
            let (fold, row) = rows[at];
            let share = |(entrant, &count): (&Entrant, &usize)| {
                let starts = &entrant.attempts[fold];
                let sum: f64 = starts.iter().map(|attempt| attempt.outputs[(row, column)]).sum();
                sum / starts.len() as f64 * count as f64 / members
            };
            self.entrants.iter().zip(counts).filter(|(_, count)| **count > 0).map(share).sum()
        };
        let actual = |at: usize, column: usize| self.held[rows[at].0].actual[(rows[at].1, column)];
        let Part { actual: like_actual, targets, .. } = &self.held[0];
        (
            Mat::from_fn(rows.len(), like_actual.ncols(), actual),
            Mat::from_fn(rows.len(), targets.ncols(), output),
        )
    }
}
