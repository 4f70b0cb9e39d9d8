//! The quadratic response surface of Box and Wilson (1951), by plain least squares.
//!
//! y = β₀ + Σ βᵢ·xᵢ + Σ βᵢⱼ·xᵢ·xⱼ over i ≤ j, with each input *coded* to run from −1 to 1. It is
//! fitted to the inputs and the target as they stand, with no penalty, so that any statistics
//! package gives the same coefficients. A label only shifts the surface.

use faer::Mat;

use super::{Predictions, Truth};
use crate::data::{Codec, Dataset, Input, Part};
use crate::math::least_squares::ProductSums;
use crate::math::stats::range;

/// A larger table is no designed experiment.
const MOST_ROWS: usize = 200;
/// One input makes a curve and no surface, and more than these are not studied by one.
const NUMERIC_INPUTS: std::ops::RangeInclusive<usize> = 2..=10;
/// A term that the earlier ones explain but for this mean square cannot be told from them.
const ALIASED: f64 = 1e-7;

/// A fitted surface for each target.
pub struct Quadratic {
    /// The first is the constant 1.
    factors: Vec<CodedFactor>,
    /// For each target, the terms that its rows can tell apart.
    pub terms: Vec<Vec<QuadraticTerm>>,
    /// How many rows it was fitted to.
    pub rows: usize,
}

/// The product of two factors, with its coefficient in coded units.
pub struct QuadraticTerm {
    factors: [usize; 2],
    pub coded: f64,
    pub standard_error: f64,
}

/// Coded, a value is (value − centre) / half_range.
struct CodedFactor {
    name: String,
    source: FactorSource,
    centre: f64,
    half_range: f64,
}

#[derive(Clone, Copy)]
enum FactorSource {
    Constant,
    Number { input: usize },
    Indicator { input: usize, label: usize },
}

impl Quadratic {
    /// Fits it to some `rows` of `data`. None unless that is a small table of numeric targets, and
    /// the rows outnumber the terms.
    pub fn fit<'a>(data: &Dataset, rows: impl Iterator<Item = (&'a Part, usize)>) -> Option<Self> {
        let codec = &data.codec;
        let numbers = codec.inputs.iter().filter_map(Input::as_number).count();
        let is_plain_table = codec.series.is_none() && codec.pca.is_none() && !data.spec.autoencode;
        let is_small = data.train.rows() + data.validation.rows() + data.fold.rows() <= MOST_ROWS;
        let suits = is_plain_table && is_small && NUMERIC_INPUTS.contains(&numbers);
        if !suits || data.drifts() || codec.quantities().is_empty() {
            return None;
        }
        let part = data.train.gather(&Vec::from_iter(rows));
        let points = part.points(codec);
        let mut surface = Self {
            factors: CodedFactor::all(codec, &points),
            terms: Vec::new(),
            rows: part.rows(),
        };
        for target in 0..part.actual.ncols() {
            surface.terms.push(surface.fitted_terms(&points, Truth::of(codec, &part), target)?);
        }
        Some(surface)
    }

    /// The constant and each factor alone, and then the squares and products of the numbers.
    fn full_terms(&self) -> Vec<[usize; 2]> {
        let all = 0..self.factors.len();
        let is_number =
            |&at: &usize| matches!(self.factors[at].source, FactorSource::Number { .. });
        let mut terms = Vec::from_iter(all.clone().map(|at| [0, at]));
        for first in all.clone().filter(is_number) {
            terms.extend((first..all.end).filter(is_number).map(|second| [first, second]));
        }
        terms
    }

    fn fitted_terms(
        &self,
        points: &[Vec<f64>],
        truth: Truth,
        target: usize,
    ) -> Option<Vec<QuadraticTerm>> {
        let terms = self.full_terms();
        let actual = truth.actual.col(target);
        let rows =
            (0..points.len()).filter(|&row| !actual[row].is_nan() && truth.weight(row) > 0.0);
        if rows.clone().count() <= terms.len() {
            return None;
        }
        let last = terms.len();
        // A large level would drown the residual in the rounding of its square.
        let level = truth.mean(target, |row| actual[row]);
        let sums = ProductSums::of(last + 1, rows, |row, values| {
            let root = truth.weight(row).sqrt();
            for (value, &term) in values.iter_mut().zip(&terms) {
                *value = root * self.product(term, &points[row]);
            }
            values[last] = root * (actual[row] - level);
        });
        let mean_weight = sums.fit(0, &[]).variance;
        let mut kept = Vec::new();
        for term in 0..terms.len() {
            if sums.fit(term, &kept).variance > ALIASED * mean_weight {
                kept.push(term);
            }
        }

        let mut fit = sums.fit(last, &kept);
        fit.slopes[0] += level;
        let freedom = (sums.rows() - kept.len()) as f64;
        let fitted = |(&term, coded): (&usize, f64)| {
            let others = Vec::from_iter(kept.iter().copied().filter(|&other| other != term));
            let unexplained = sums.fit(term, &others).variance;
            let standard_error = (fit.variance / (freedom * unexplained)).sqrt();
            QuadraticTerm { factors: terms[term], coded, standard_error }
        };
        Some(kept.iter().zip(fit.slopes.iter().copied()).map(fitted).collect())
    }

    fn product(&self, factors: [usize; 2], point: &[f64]) -> f64 {
        factors.iter().map(|&at| self.factors[at].coded(point)).product()
    }

    /// Its answers for some rows.
    pub fn predict(&self, codec: &Codec, part: &Part) -> Predictions {
        let points = part.points(codec);
        Predictions::numbers(Mat::from_fn(points.len(), self.terms.len(), |row, target| {
            let terms = self.terms[target].iter();
            terms.map(|term| term.coded * self.product(term.factors, &points[row])).sum()
        }))
    }

    /// Such as `constant`, `time`, `time × pH` or `pH²`.
    pub fn name(&self, term: &QuadraticTerm) -> String {
        let [first, second] = term.factors.map(|at| &self.factors[at].name);
        match term.factors {
            [0, _] => second.clone(),
            [a, b] if a == b => format!("{first}²"),
            _ => format!("{first} × {second}"),
        }
    }

    /// A term's coefficient once the surface is multiplied out into the inputs' own units.
    pub fn uncoded(&self, target: usize, term: &QuadraticTerm) -> f64 {
        // What a coded factor has of a plain one.
        let share = |coded: usize, plain: usize| {
            let CodedFactor { centre, half_range, .. } = self.factors[coded];
            (f64::from(plain == coded) - f64::from(plain == 0) * centre) / half_range
        };
        let [a, b] = term.factors;
        let part_of = |other: &QuadraticTerm| {
            let [i, j] = other.factors;
            let crossed = if a == b { 0.0 } else { share(i, b) * share(j, a) };
            other.coded * (share(i, a) * share(j, b) + crossed)
        };
        self.terms[target].iter().map(part_of).sum()
    }
}

impl CodedFactor {
    /// The constant, each number, and each label but a column's first.
    fn all(codec: &Codec, points: &[Vec<f64>]) -> Vec<Self> {
        let plain = |name, source| Self { name, source, centre: 0.0, half_range: 1.0 };
        let mut all = vec![plain("constant".into(), FactorSource::Constant)];
        for (input, column) in codec.inputs.iter().enumerate() {
            let name = column.name();
            let (low, high) = range(points.iter().map(|point| point[input]));
            if let Input::Category(category) = column {
                for (label, text) in category.labels.iter().enumerate().skip(1) {
                    let source = FactorSource::Indicator { input, label };
                    all.push(plain(format!("{name} = {text}"), source));
                }
            } else if high > low {
                all.push(Self {
                    name: name.into(),
                    source: FactorSource::Number { input },
                    centre: low.midpoint(high),
                    half_range: (high - low) / 2.0,
                });
            }
        }
        all
    }

    fn coded(&self, point: &[f64]) -> f64 {
        match self.source {
            FactorSource::Constant => 1.0,
            FactorSource::Number { input } => (point[input] - self.centre) / self.half_range,
            FactorSource::Indicator { input, label } => f64::from(point[input] == label as f64),
        }
    }
}
