//! A numeric column as the training rows had it, and the choice of its stages.

use super::error::quoted;
use super::scale::{Scale, Spread};
use super::spec::TargetTransform;
use super::stage::{Affine, Bounds, Log, Real, SoftClip, Stage, Transform};
use super::{DataError, DataSpec, Table};
use crate::stats::{correlation, evenly, sorted};
use crate::text::brief;

/// The shape of a column is judged on at most this many rows.
const SAMPLE_ROWS: usize = 20_000;
/// With fewer values a tail cannot be told from chance.
const FEWEST_FOR_TAILS: usize = 50;
/// A trend counts once its correlation is this many standard errors.
const TREND: f64 = 3.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Quantity {
    pub name: String,
    pub min: f64,
    pub max: f64,
    /// Fills the missing cells of an input.
    pub mean: f64,
    /// From the user's units to the net's.
    pub stages: Vec<Stage>,
    /// What its cells had beside their numbers, such as `kg`.
    pub unit: Option<String>,
}

impl Quantity {
    #[inline]
    pub fn encode<T: Real>(&self, value: T) -> T {
        self.stages.apply(value)
    }

    #[inline]
    pub fn decode<T: Real>(&self, scaled: T) -> T {
        self.stages.invert(scaled)
    }

    /// The last stage.
    pub fn scaling(&self) -> Affine {
        match self.stages.last() {
            Some(Stage::Affine(affine)) => *affine,
            _ => Affine { gain: 1.0, offset: 0.0 },
        }
    }

    /// The one affine map that its stages come to over the training range, if they do.
    pub fn as_affine(&self) -> Option<Affine> {
        let (Stage::Affine(affine), earlier) = self.stages.split_last()? else { return None };
        let keeps = |value: f64| earlier.apply(value) == value;
        (keeps(self.min) && keeps(self.max)).then_some(*affine)
    }

    /// A scaled value as it would be without a clip before the scaling.
    pub(super) fn unclipped(&self, scaled: f64) -> f64 {
        let [Stage::SoftClip(clip), Stage::Affine(affine)] = self.stages[..] else { return scaled };
        let clipped = affine.invert(scaled);
        if (clip.low..=clip.high).contains(&clipped) {
            scaled
        } else {
            affine.apply(clip.invert(clipped))
        }
    }

    pub fn is_logged(&self) -> bool {
        self.stages.iter().any(|stage| matches!(stage, Stage::Log(_)))
    }

    pub fn bounds(&self) -> Option<Bounds> {
        self.stages.iter().find_map(|stage| match stage {
            Stage::Bounds(bounds) => Some(*bounds),
            _ => None,
        })
    }

    pub(super) fn is_sound(&self) -> bool {
        [self.min, self.max, self.mean].iter().all(|value| value.is_finite())
            && self.stages.is_sound()
    }
}

/// The training values of a numeric column, from which its stages are fitted.
pub(super) struct Sample<'a> {
    table: &'a Table,
    column: usize,
    values: &'a [f64],
    rows: &'a [usize],
    spread: Spread,
    /// Stages that are not to be fitted afresh.
    earlier: Option<&'a [Stage]>,
}

impl<'a> Sample<'a> {
    /// None if the column has no value in these rows.
    pub fn of(
        table: &'a Table,
        column: usize,
        rows: &'a [usize],
        spec: &'a DataSpec,
    ) -> Result<Option<Self>, DataError> {
        let values = table.numbers(column)?;
        let spread = Spread::of(values, rows);
        let earlier = spec.earlier_stages.get(&table.columns[column].name).map(Vec::as_slice);
        Ok(spread.map(|spread| Self { table, column, values, rows, spread, earlier }))
    }

    pub fn is_constant(&self) -> bool {
        self.spread.is_constant()
    }

    /// Whether it varies only as one value does after arithmetic in double or in single precision.
    pub fn is_rounding_noise(&self) -> bool {
        let Spread { min, max, .. } = self.spread;
        let share = (max - min) / min.abs().max(max.abs());
        if share > 4.0 * f64::from(f32::EPSILON) || (min.fract() == 0.0 && max.fract() == 0.0) {
            return false;
        }
        share < 1e-13 || self.sorted().chunk_by(|a, b| a == b).count() <= 3
    }

    /// `target` has a value for each row of the table, as the net is to give it.
    pub fn input(&self, scale: Scale, target: Option<&dyn Fn(usize) -> f64>) -> Quantity {
        if let Some(earlier) = self.earlier {
            return self.scaled(earlier.into(), scale);
        }
        if scale != Scale::Robust || self.is_constant() {
            return self.scaled(Vec::new(), scale);
        }
        let sorted = self.sorted();
        let of_tails = SoftClip::of_tails(&sorted).filter(|clip| {
            sorted.len() >= FEWEST_FOR_TAILS
                && !target.is_some_and(|target| self.has_trend_against(clip, target))
        });
        let clip = of_tails.unwrap_or(SoftClip::beyond(self.spread.min, self.spread.max));
        self.scaled(vec![Stage::SoftClip(clip)], scale)
    }

    /// Without a `transform`, a log or bounds are taken where the values call for them.
    pub fn target(
        &self,
        scale: Scale,
        transform: Option<TargetTransform>,
    ) -> Result<Quantity, DataError> {
        let sorted = self.sorted();
        let log = || Stage::Log(Log::fit(self.spread.min));
        let stage = match transform {
            Some(TargetTransform::None) => None,
            Some(TargetTransform::Log) if self.spread.min <= 0.0 => return Err(self.has_no_log()),
            Some(TargetTransform::Log) => Some(log()),
            None if let Some(&[earlier]) = self.earlier => Some(earlier),
            None if self.earlier.is_none() && self.spread.min > 0.0 && Log::suits(&sorted) => {
                Some(log())
            }
            None => Bounds::fit(&sorted, self.spread.min, self.spread.max).map(Stage::Bounds),
        };
        Ok(self.scaled(Vec::from_iter(stage), scale))
    }

    fn has_no_log(&self) -> DataError {
        let row = self.rows.iter().copied().find(|&row| self.values[row] <= 0.0).unwrap_or(0);
        let name = quoted(&self.table.columns[self.column].name);
        let problem = format!("{name} is {}, which has no log", brief(self.values[row]));
        DataError::content(&self.table.place(row), problem, "leave out --target-transform")
    }

    fn sampled_rows(&self) -> impl Iterator<Item = usize> + Clone {
        evenly(self.rows.len(), SAMPLE_ROWS).map(|at| self.rows[at])
    }

    fn sorted(&self) -> Vec<f64> {
        sorted(self.sampled_rows().map(|row| self.values[row]))
    }

    /// Whether the target follows the tail in a straighter line than it would the clipped tail.
    fn has_trend_against(&self, clip: &SoftClip, target: &dyn Fn(usize) -> f64) -> bool {
        let pairs = self.sampled_rows().map(|row| (self.values[row], target(row)));
        let as_it_stands = correlation(pairs.clone()).abs();
        let clipped = correlation(pairs.map(|(x, y)| (clip.apply(x), y))).abs();
        as_it_stands > TREND / (self.sampled_rows().count() as f64).sqrt() && as_it_stands > clipped
    }

    /// Ends the stages with the affine map that brings their result to `scale`.
    fn scaled(&self, mut stages: Vec<Stage>, scale: Scale) -> Quantity {
        let Spread { min, max, mean, .. } = self.spread;
        let is_unchanged = stages.apply(min) == min && stages.apply(max) == max;
        let staged = self.rows.iter().map(|&row| stages.apply(self.values[row]));
        let spread = if is_unchanged { None } else { Spread::of_values(staged) };
        stages.push(Stage::Affine(scale.fit(&spread.unwrap_or(self.spread))));
        let column = &self.table.columns[self.column];
        Quantity { name: column.name.clone(), min, max, mean, stages, unit: column.unit.clone() }
    }
}
