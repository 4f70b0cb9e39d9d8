//! Trains batches of nets on all cores, and stops when told to or when time is up.

use std::sync::Arc;
use std::time::Instant;

use super::recipe::Recipe;
use crate::cancel::CancelToken;
use crate::data::Dataset;
use crate::learn::nth_seed;
use crate::net::Net;
use crate::study::{StudyError, parallel};
use crate::train::{Session, TrainError};

/// Progress is counted in whole numbers of this much work.
pub const WORK_UNIT: f64 = 1e6;

pub struct Kitchen<'a> {
    pub seed: u64,
    pub deadline: Option<Instant>,
    /// Cancels the training. Its own progress is that of whichever pass came last.
    pub token: &'a CancelToken,
    pub progress: &'a CancelToken,
    /// The nets asked for so far, which numbers their seeds.
    pub ordered: usize,
}

pub struct Order<'a> {
    recipe: &'a Recipe,
    data: &'a Arc<Dataset>,
}

impl<'a> Order<'a> {
    pub fn new(recipe: &'a Recipe, data: &'a Arc<Dataset>) -> Self {
        Self { recipe, data }
    }

    pub fn work(&self) -> f64 {
        self.recipe.work(self.data)
    }
}

impl Kitchen<'_> {
    /// A net for each order, or none where it was cut short or could not be trained.
    pub fn cook(&mut self, orders: Vec<Order>) -> Result<Vec<Option<Net>>, StudyError> {
        let mut queue: Vec<_> = (self.ordered..).zip(orders).collect();
        let first = self.ordered;
        self.ordered += queue.len();
        // The longest first keeps every core busy to the end; against the clock, the shortest
        // first gets the most done.
        queue.sort_by(|(_, a), (_, b)| a.work().total_cmp(&b.work()));
        if self.deadline.is_none() {
            queue.reverse();
        }
        let mut nets = vec![None; queue.len()];
        let cooked = parallel::share(&queue, |(number, order)| {
            let net = self.train(order, *number, first == 0 && *number == queue[0].0)?;
            self.progress.advance((order.work() / WORK_UNIT) as usize).ok();
            Ok(net)
        })?;
        queue.iter().zip(cooked).for_each(|((number, _), net)| nets[number - first] = net);
        Ok(nets)
    }

    /// A net that is `indispensable` is kept even if the deadline ends its training.
    fn train(
        &self,
        order: &Order,
        number: usize,
        indispensable: bool,
    ) -> Result<Option<Net>, StudyError> {
        let mut plan = order.recipe.plan(order.data, nth_seed(self.seed, number))?;
        if let Some(deadline) = self.deadline {
            let left = deadline.saturating_duration_since(Instant::now());
            if left.is_zero() && !indispensable {
                return Ok(None);
            }
            plan.limits.time = left.as_secs_f64().max(f64::MIN_POSITIVE);
        }
        let train = || -> Result<_, TrainError> {
            let mut session = Session::new(Arc::new(plan), self.token)?;
            Ok((session.run_to_end(self.token, |_| {})?, session.model().network))
        };
        Ok(match train() {
            Ok((crate::protocol::Stop::Time, _)) if !indispensable => None,
            Ok((_, network)) => network.as_layers().cloned(),
            Err(_) if self.token.check().is_err() => None,
            Err(error) => return Err(error.into()),
        })
    }
}
