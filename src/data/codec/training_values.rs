//! Chooses and fits the stages of a numeric column, from its values in the training rows.

use crate::data::cell::measure::detection_limit;
use crate::data::column::kind::ColumnKind;
use crate::data::column::moments::Moments;
use crate::data::error::quoted;
use crate::data::limits::LARGEST;
use crate::data::spec::TargetTransform;
use crate::data::stage::{Bounds, Linked, Log, SoftClip, Stage, Transform, Turn};
use crate::data::{DataError, DataSpec, Quantity, Scale, Table};
use crate::math::net::Known;
use crate::math::stats::{correlation, evenly, quantile, range, sorted};
use crate::text::brief;

/// The shape of a column is judged on at most this many rows.
const SAMPLE_ROWS: usize = 20_000;
/// With fewer values a tail cannot be told from chance.
const FEWEST_FOR_TAILS: usize = 50;
/// A trend counts once its correlation is this many standard errors.
const TREND: f64 = 3.0;

/// From a row of the table to its first target, as the net is to give it.
pub(super) type TargetOfRow<'a> = &'a (dyn Fn(usize) -> f64 + Sync);

/// What a target is, and what may be made of it.
#[derive(Clone, Copy)]
pub(super) struct TargetForm {
    pub kind: ColumnKind,
    /// `--as` gave the kind.
    pub is_given: bool,
    /// Its output may be a log of its mean or of its odds.
    pub may_link: bool,
    /// A pile at one end is then of limits, and no bound.
    pub has_limits: bool,
}

/// The training values of a numeric column, from which its stages are fitted.
pub(super) struct TrainingValues<'a> {
    table: &'a Table,
    column: usize,
    values: &'a [f64],
    rows: &'a [usize],
    moments: Moments,
    /// The stages that starting weights were trained behind, which are not fitted afresh.
    earlier: Option<&'a [Stage]>,
}

impl<'a> TrainingValues<'a> {
    /// None if the column has no value in these rows.
    pub fn of(
        table: &'a Table,
        column: usize,
        rows: &'a [usize],
        spec: &'a DataSpec,
    ) -> Result<Option<Self>, DataError> {
        let values = table.numbers(column)?;
        let moments = Moments::of(values, rows);
        let earlier = spec.earlier_stages.get(&table.columns[column].name).map(Vec::as_slice);
        Ok(moments.map(|moments| Self { table, column, values, rows, moments, earlier }))
    }

    /// Whether it has the same value in every row.
    pub fn is_constant(&self) -> bool {
        self.moments.is_constant()
    }

    /// Whether it varies only as one value does after arithmetic in double or in single precision.
    pub fn is_rounding_noise(&self) -> bool {
        let Moments { min, max, .. } = self.moments;
        let share = (max - min) / min.abs().max(max.abs());
        if share > 4.0 * f64::from(f32::EPSILON) || (min.fract() == 0.0 && max.fract() == 0.0) {
            return false;
        }
        share < 1e-13 || self.sorted().chunk_by(|a, b| a == b).count() <= 3
    }

    /// The column as an input. Under a robust scale it is clipped softly, at its long tails unless
    /// the `target` follows them.
    pub fn input(&self, scale: Scale, target: Option<TargetOfRow>) -> Quantity {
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
        let clip = of_tails.unwrap_or(SoftClip::beyond(self.moments.min, self.moments.max));
        self.scaled(vec![Stage::SoftClip(clip)], scale)
    }

    /// The column as an input of the `kind` log or count. With zeros it is seen by ln(1 + x/w),
    /// where w is 1 for a count, and otherwise about its least positive value.
    pub fn logged_input(&self, kind: ColumnKind, scale: Scale) -> Result<Quantity, DataError> {
        if let Some(&row) = self.rows.iter().find(|&&row| self.values[row] < 0.0)
            && self.earlier.is_none()
        {
            let name = quoted(&self.table.columns[self.column].name);
            let problem = format!("{name} is {}, which is below 0", brief(self.values[row]));
            return Err(DataError::content(
                &self.table.place(row),
                problem,
                "take it for a number with --as",
            ));
        }
        let from_zero = |width: f64| Stage::SoftClip(SoftClip { low: 0.0, high: 0.0, width });
        let stages = match (self.earlier, kind) {
            (Some(earlier), _) => earlier.into(),
            (_, ColumnKind::Count) => vec![from_zero(1.0)],
            _ if self.moments.min > 0.0 => vec![Stage::Log(Log::fit(self.moments.min))],
            _ => {
                let positive = sorted(self.sorted().into_iter().filter(|&value| value > 0.0));
                vec![from_zero(quantile(&positive, 0.02).max(1.0 / LARGEST))]
            }
        };
        let mut input = self.scaled(stages, scale);
        // A blank stands in the middle of what the net sees, which the plain mean is far above.
        let seen = Moments::of_values(self.rows.iter().map(|&row| input.encode(self.values[row])));
        input.mean = seen.map_or(input.mean, |seen| input.decode(seen.mean));
        Ok(input)
    }

    /// The column as a target of some kind. A `transform` overrules a kind that was only guessed.
    pub fn target(
        &self,
        scale: Scale,
        transform: Option<TargetTransform>,
        form: TargetForm,
    ) -> Result<Quantity, DataError> {
        let Moments { min, max, mean, .. } = self.moments;
        let TargetForm { kind, is_given, may_link, has_limits } = form;
        let sorted = self.sorted();
        let may_link = may_link && !has_limits && self.earlier.is_none();
        let piles = Bounds::fit(&sorted, min, max).filter(|_| !has_limits);
        let has_no_logs_yet = self.earlier.is_none() && !is_given;
        let stage = match (kind, transform) {
            (ColumnKind::Angle(period), _) => Some(Stage::Turn(Turn::fit(min, period))),
            (ColumnKind::Log, _) if is_given => Some(self.log()?),
            (ColumnKind::Count, _) if min < 0.0 => {
                return Err(self.refusal(|value| value < 0.0, "is no count"));
            }
            (_, Some(TargetTransform::Log)) => Some(self.log()?),
            (_, Some(TargetTransform::None)) if !is_given => None,
            _ if let Some(&[earlier]) = self.earlier => Some(earlier),
            (ColumnKind::Number, _) if is_given => None,
            (ColumnKind::Count, _) if may_link && mean > 0.0 => {
                Some(Stage::Linked(Linked::Count { mean }))
            }
            (ColumnKind::Chance, _) if may_link => Some(Stage::Linked(Linked::Chance)),
            (ColumnKind::Share(whole), _) => Some(Stage::Bounds(Bounds::of_share(whole))),
            _ if has_no_logs_yet
                && min > 0.0
                && (kind == ColumnKind::Log || Log::suits(&sorted)) =>
            {
                Some(self.log()?)
            }
            (ColumnKind::Number | ColumnKind::Serial, _) => piles.map(Stage::Bounds),
            _ => {
                let piles = piles.unwrap_or_default();
                let ceiling = if kind == ColumnKind::Chance { Some(1.0) } else { piles.ceiling };
                Some(Stage::Bounds(Bounds { floor: piles.floor.or(Some(0.0)), ceiling, ..piles }))
            }
        };
        let mut target = self.scaled(Vec::from_iter(stage), scale);
        if let Some(Stage::Turn(_) | Stage::Linked(_)) = stage {
            // These have scales of their own.
            target.stages.truncate(1);
        }
        if target.turn().is_some() {
            let radians = Vec::from_iter(sorted.iter().map(|&value| target.encode(value)));
            let sum = |of: fn(f64) -> f64| radians.iter().copied().map(of).sum::<f64>();
            target.mean = target.answer(sum(f64::cos), sum(f64::sin));
        }
        if has_limits {
            target.measurable = self.measurable();
        }
        Ok(target)
    }

    /// The outermost limits, where no value lies beyond them.
    fn measurable(&self) -> Option<Bounds> {
        let limits = self.table.columns[self.column].limits()?;
        let range_of = |known: Known| {
            range(
                self.rows.iter().filter(|&&row| limits[row] == known).map(|&row| self.values[row]),
            )
        };
        let (least, greatest) = range_of(Known::Exactly);
        let floor = detection_limit(range_of(Known::AtMost).0);
        let (_, ceiling) = range_of(Known::AtLeast);
        Some(Bounds {
            floor: (floor.is_finite() && floor <= least).then_some(floor),
            ceiling: (ceiling.is_finite() && ceiling >= greatest).then_some(ceiling),
            is_share: false,
        })
    }

    fn log(&self) -> Result<Stage, DataError> {
        if self.moments.min <= 0.0 {
            return Err(self.refusal(|value| value <= 0.0, "has no log"));
        }
        Ok(Stage::Log(Log::fit(self.moments.min)))
    }

    /// Names the first value that `is_wrong` for what a flag has asked.
    fn refusal(&self, is_wrong: fn(f64) -> bool, why: &str) -> DataError {
        let row = self.rows.iter().copied().find(|&row| is_wrong(self.values[row])).unwrap_or(0);
        let name = quoted(&self.table.columns[self.column].name);
        let problem = format!("{name} is {}, which {why}", brief(self.values[row]));
        DataError::content(&self.table.place(row), problem, "leave out --target-transform or --as")
    }

    fn sampled_rows(&self) -> impl Iterator<Item = usize> + Clone {
        evenly(self.rows.len(), SAMPLE_ROWS).map(|at| self.rows[at])
    }

    fn sorted(&self) -> Vec<f64> {
        sorted(self.sampled_rows().map(|row| self.values[row]))
    }

    /// Whether the target follows the tail in a straighter line than it would the clipped tail.
    fn has_trend_against(&self, clip: &SoftClip, target: TargetOfRow) -> bool {
        let pairs = self.sampled_rows().map(|row| (self.values[row], target(row)));
        let as_it_stands = correlation(pairs.clone()).abs();
        let clipped = correlation(pairs.map(|(x, y)| (clip.apply(x), y))).abs();
        as_it_stands > TREND / (self.sampled_rows().count() as f64).sqrt() && as_it_stands > clipped
    }

    /// Ends the stages with the affine map that brings their result to `scale`.
    fn scaled(&self, mut stages: Vec<Stage>, scale: Scale) -> Quantity {
        let Moments { min, max, mean, .. } = self.moments;
        let mut moments = self.moments;
        if !stages.is_identity_between(min, max) {
            let staged = self.rows.iter().map(|&row| stages.apply(self.values[row]));
            moments = Moments::of_values(staged).unwrap_or(moments);
        }
        stages.push(Stage::Affine(scale.fit(&moments)));
        let column = &self.table.columns[self.column];
        Quantity {
            name: column.name.clone(),
            min,
            max,
            mean,
            stages,
            unit: column.unit.clone(),
            has_hours: column.has_hours(),
            measurable: None,
            ..Quantity::default()
        }
    }
}
