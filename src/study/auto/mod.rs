//! The best model that can be had unaided: a committee of nets, chosen by cross-validation.
//!
//! 1. Every row that is not a test row goes into one pool .
//! 2. Recipes from linear to deep are tried on folds of it (`recipe`, `search`).
//! 3. Their errors on held-out rows say how many members each should have (`blend`).
//! 4. The members are trained afresh on the whole pool.
//!
//! Effort is counted in estimated operations and not in seconds, so a seed gives the same model on
//! any number of threads.

mod blend;
mod kitchen;
mod outcome;

mod recipe;
mod search;

use std::sync::Arc;
use std::time::{Duration, Instant};

use self::kitchen::{Kitchen, Order, WORK_UNIT};
pub use self::outcome::{Finding, Tried};

use self::search::Search;
use super::StudyError;
use crate::cancel::{CancelToken, Cancelled};
use crate::data::Dataset;
use crate::knob::{Knob, Step};
use crate::net::Net;
use crate::text::counted;

pub const EFFORT: Knob =
    Knob::new("effort", 1.0, [0.01, 1000.0], Step::Ladder, "Multiplies the work");

/// The operations that an effort of 1 stands for.
const WORK: f64 = 6e11;
/// Under a time limit, no more work is planned than this for each second.
const WORK_PER_SECOND: f64 = 5e10;
/// The share of the work and of the time that goes to the search; the rest trains the members.
const SEARCH_SHARE: f64 = 0.55;
/// No net may take more than this share of the work.
const NET_SHARE: f64 = 1.0 / 16.0;
const MOST_MEMBERS: usize = 30;
const FEWEST_MEMBERS: usize = 2;
/// A smaller committee than this takes in the nets that the search trained for its recipes.
const ENOUGH_MEMBERS: usize = 8;
const FEWEST_ROWS: usize = 4;

#[derive(Clone, Copy)]
pub struct Budget {
    pub effort: f64,
    pub time: Option<Duration>,
}

/// Refuses data that no search could serve.
pub fn check(pool: &Dataset) -> Result<(), StudyError> {
    let rows = pool.resampling(0).unit_count();
    let problem = match pool.codec.output_count() {
        0 => "auto needs a target: name one with --target".into(),
        _ if rows < FEWEST_ROWS => format!(
            "auto judges nets on rows that it holds out, and {} are too few; `nntop train` needs none",
            counted(rows, "distinct row")
        ),
        _ => return Ok(()),
    };
    Err(StudyError::Refused(problem))
}

/// Once `token` is cancelled, the committee is made of whatever has been trained.
pub fn find(
    pool: Arc<Dataset>,
    seed: u64,
    budget: Budget,
    token: &CancelToken,
    progress: &CancelToken,
) -> Result<Finding, StudyError> {
    check(&pool)?;
    let began = Instant::now();
    let in_time = budget.time.map_or(f64::INFINITY, |time| time.as_secs_f64() * WORK_PER_SECOND);
    let work = (budget.effort * WORK).min(in_time);
    progress.begin((work / WORK_UNIT) as usize);
    let deadline = |share: f64| budget.time.map(|time| began + time.mul_f64(share));

    let mut kitchen =
        Kitchen { seed, deadline: deadline(SEARCH_SHARE), token, progress, ordered: 0 };
    let recipes = recipe::affordable(&pool, work * NET_SHARE);
    let search = Search::run(recipes, &pool, work * SEARCH_SHARE, &mut kitchen)?;
    let entrants = search.running();
    if entrants.is_empty() {
        return Err(Cancelled.into());
    }
    let counts = search.blend(entrants).choose(|counts| {
        let each = entrants
            .iter()
            .zip(counts)
            .map(|(entrant, &count)| count as f64 * entrant.recipe.work(&pool));
        let members: usize = counts.iter().sum();
        members <= FEWEST_MEMBERS
            || (members <= MOST_MEMBERS && each.sum::<f64>() <= work * (1.0 - SEARCH_SHARE))
    });

    kitchen.deadline = deadline(1.0);
    let seats: Vec<usize> =
        counts.iter().enumerate().flat_map(|(at, &count)| vec![at; count]).collect();
    let nets =
        kitchen.cook(seats.iter().map(|&at| Order::new(&entrants[at].recipe, &pool)).collect())?;
    let mut members: Vec<(usize, Net)> =
        seats.into_iter().zip(nets).filter_map(|(at, net)| Some((at, net?))).collect();
    if members.len() < ENOUGH_MEMBERS {
        for (at, entrant) in entrants.iter().enumerate() {
            let spares = entrant.attempts.iter().flatten().take(counts[at]);
            members.extend(spares.map(|attempt| (at, attempt.net.clone())));
        }
    }
    Ok(Finding::new(pool, &search, &counts, members, seed, began.elapsed()))
}
