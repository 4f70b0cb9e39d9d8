//! What is settled before a search begins.

use serde::{Deserialize, Serialize};

use crate::data::Dataset;
use crate::learn::auto::{Recipe, TableSize, indispensable_rows};
use crate::run::study::StudyError;
use crate::run::study::outline::Method;
use crate::setting::{Setting, Step};

pub const EFFORT: Setting =
    Setting::new("effort", 1.0, [0.01, 1000.0], Step::Ladder, "Multiplies the work");

const FEWEST_UNITS: usize = 4;
/// With fewer rows than this, a fold holds out a tenth of them and not a fifth.
const FEW_ROWS: usize = 100;
/// No recipe is dropped before it has answered this many rows.
const ROWS_TO_JUDGE_BY: usize = 1500;
/// With more rows than this, the fold nets have seen enough, and final nets are not worth their
/// time.
const PLENTY_OF_ROWS: usize = 50_000;

/// The part of `study.ron` that only `auto` has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// One for each entry. The first is the linear fit.
    pub recipes: Vec<Recipe>,
    pub effort: f64,
    /// The seconds after which a worker begins no more members.
    pub time: Option<f64>,
    pub folds: usize,
    /// The folds of the first round.
    pub first_folds: usize,
    /// The final members of a recipe that is not exact.
    pub final_nets: usize,
    /// Training rows that no fold holds out. A designed experiment has runs without which its
    /// quadratic is undetermined, and a fold that lacked them would condemn the very model that the
    /// design was made for.
    pub always_fitted: Vec<usize>,
}

impl Search {
    /// The most final members of any recipe.
    pub const MOST_FINALS: usize = 2;

    /// Refuses data that no search could serve.
    pub fn new(method: &Method, data: &Dataset) -> Result<Self, StudyError> {
        let mut order = data.resampling(0);
        if data.codec.output_count() == 0 {
            return Err(StudyError::NoTarget);
        }
        if order.unit_count() < FEWEST_UNITS {
            return Err(StudyError::TooFewRows(order.unit_count()));
        }
        let effort = EFFORT.check(method.effort.unwrap_or(EFFORT.default))?;
        let mut size = TableSize::of(data, effort);
        let time = method.time.filter(|&seconds| seconds > 0.0);
        if time.is_none() {
            size.effort = EFFORT.check(effort * size.spare_effort()).unwrap_or(effort);
        }
        if let Some(seconds) = time.filter(|&seconds| seconds < size.seconds()) {
            size.effort = (effort * seconds / size.seconds()).max(0.01);
        }

        let is_wanted =
            |recipe: &Recipe| method.recipes.is_empty() || method.recipes.contains(recipe);
        let mut recipes =
            Vec::from_iter(Recipe::all().filter(|recipe| is_wanted(recipe) && recipe.suits(size)));
        if recipes.is_empty() {
            return Err(StudyError::NoRecipe);
        }
        if recipes[0] != Recipe::Linear {
            recipes.insert(0, Recipe::Linear);
        }

        let mut always_fitted = Vec::new();
        if size.rows < FEW_ROWS
            && recipes.contains(&Recipe::Quadratic)
            && !data.held_out.is_in_order
        {
            always_fitted = indispensable_rows(&data.train);
            order.remove(|row| always_fitted.contains(&row));
        }
        let folds = order.most_folds().min(if size.rows < FEW_ROWS { 10 } else { 5 });
        let enough_folds = (ROWS_TO_JUDGE_BY * folds).div_ceil(size.rows).min(folds);
        // Folds in time order never learn from the latest rows.
        let has_finals = size.rows <= PLENTY_OF_ROWS || data.held_out.is_in_order;
        Ok(Self {
            recipes,
            effort: size.effort,
            time,
            folds,
            always_fitted,
            // Against the clock each recipe is finished before the next, so that some are whole.
            first_folds: if time.is_some() { folds } else { enough_folds },
            final_nets: if has_finals { Self::MOST_FINALS } else { 0 },
        })
    }

    /// Whether one that was read from a file makes sense for a study of this size.
    pub fn is_sound(&self, entries: usize, folds: usize) -> bool {
        self.recipes.len() == entries
            && self.recipes.first() == Some(&Recipe::Linear)
            && EFFORT.check(self.effort).is_ok()
            && self.folds == folds
            && folds >= 2
            && (1..=self.folds).contains(&self.first_folds)
            && self.final_nets <= Self::MOST_FINALS
    }

    /// Whether a job is left undone for want of time. The linear fit never is.
    pub fn skips(&self, entry: usize, elapsed: std::time::Duration) -> bool {
        entry > 0 && self.time.is_some_and(|seconds| elapsed.as_secs_f64() > seconds)
    }

    /// The number of the job that fits an entry's member on a fold. Final members follow the folds.
    pub fn job(&self, entry: usize, slot: usize) -> usize {
        slot * self.recipes.len() + entry + 1
    }

    /// The slots of an entry's final members.
    pub fn final_slots(&self, entry: usize) -> std::ops::Range<usize> {
        self.folds..self.folds + if self.recipes[entry].is_exact() { 1 } else { self.final_nets }
    }

    /// The rows that a slot's member is fitted to, and those that it answers. In time order the
    /// latest fold comes first, as it is most like the final fit.
    pub fn rows(&self, slot: usize, data: &Dataset) -> (Vec<usize>, Vec<usize>) {
        let mut order = data.resampling(data.sampling.seed);
        let Some(index) = self.folds.checked_sub(slot + 1) else {
            return (order.rows(), Vec::new());
        };
        let mut kept = order.rows();
        kept.retain(|row| self.always_fitted.contains(row));
        order.remove(|row| kept.contains(&row));
        let fold = order.scoring_fold(index, self.folds);
        // The two halves of the scored rows stop each other, so none need be set aside for that.
        ([fold.fit, fold.stop, kept].concat(), fold.score)
    }
}
