//! The learned encodings of the numbers, while they are trained.
//!
//! Each graded column is cut into bins at its quantiles, and gets [`CURVES`] curves. What is
//! learned is the rise of a curve over each bin, so that a step moves everything above the bin
//! together, and a threshold is found as easily as a slope.

use faer::MatRef;
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::StandardNormal;

use super::kernel::Parameters;
use crate::learn::network::feature_map::{PiecewiseLine, is_graded, position, sorted_sample};

const CURVES: usize = 2;
/// The size of a new curve. A larger one starts as more noise than a small table can unlearn.
const STARTING_SIZE: f32 = 0.3;

/// The curves of every graded column.
pub struct Encoder {
    /// Each encoded column, with its knots.
    columns: Vec<(usize, Vec<f64>)>,
    /// Room for each column's knots, of which it may use fewer.
    most_knots: usize,
    /// By column, knot and curve: the rise from the knot before, or the value at the first.
    pub rises: Parameters,
    /// The running sums of the rises.
    values: Vec<[f32; CURVES]>,
}

/// Where a number falls among all the encoder's knots.
#[derive(Clone, Copy)]
pub struct KnotPosition {
    knot_below: u32,
    share: f32,
}

impl Encoder {
    /// With no bins, nothing is encoded.
    pub fn new(rows: MatRef<f64>, bins: usize, rng: &mut Xoshiro256PlusPlus) -> Self {
        let mut columns = Vec::new();
        for column in (0..rows.ncols()).filter(|_| bins > 0) {
            let sorted = sorted_sample(rows, column);
            let mut knots: Vec<f64> =
                (0..=bins).map(|knot| sorted[knot * (sorted.len() - 1) / bins]).collect();
            knots.dedup_by(|next, kept| *next - *kept < 1e-6);
            if is_graded(&sorted) && knots.len() > 1 {
                columns.push((column, knots));
            }
        }
        let most_knots = bins + 1;
        let mut rises = Parameters::zeros(columns.len() * most_knots * CURVES);
        let size = STARTING_SIZE / (most_knots as f32).sqrt();
        rises.values.fill_with(|| size * rng.sample::<f32, _>(StandardNormal));
        let values = vec![[0.0; CURVES]; columns.len() * most_knots];
        let mut encoder = Self { columns, most_knots, rises, values };
        encoder.sum_rises();
        encoder
    }

    /// The columns that are encoded.
    pub fn column_count(&self) -> usize {
        self.columns.len()
    }

    /// The features that it adds to a row.
    pub fn width(&self) -> usize {
        CURVES * self.columns.len()
    }

    /// The size of one rise in a curve of size 1.
    pub fn rise_size(&self) -> f32 {
        (self.most_knots as f32).sqrt().recip()
    }

    /// Row by row, the place of each encoded number.
    pub fn places(&self, rows: MatRef<f64>) -> Vec<KnotPosition> {
        let mut places = Vec::with_capacity(rows.nrows() * self.columns.len());
        for row in rows.row_iter() {
            for (at, (column, knots)) in self.columns.iter().enumerate() {
                let (bin, share) = position(knots, row[*column]);
                let knot_below = (at * self.most_knots + bin) as u32;
                places.push(KnotPosition { knot_below, share: share as f32 });
            }
        }
        places
    }

    /// Writes one row's value on every curve.
    #[inline(always)]
    pub fn encode(&self, places: &[KnotPosition], features: &mut [f32]) {
        for (place, features) in places.iter().zip(features.as_chunks_mut::<CURVES>().0) {
            let ends = &self.values[place.knot_below as usize..][..2];
            for curve in 0..CURVES {
                features[curve] = ends[0][curve] + place.share * (ends[1][curve] - ends[0][curve]);
            }
        }
    }

    /// Adds a row's part of the gradient by the values at the knots.
    #[inline(always)]
    pub fn accumulate(&mut self, places: &[KnotPosition], deltas: &[f32]) {
        let gradient = self.rises.gradient.as_chunks_mut::<CURVES>().0;
        for (place, deltas) in places.iter().zip(deltas.as_chunks::<CURVES>().0) {
            let ends = &mut gradient[place.knot_below as usize..][..2];
            for curve in 0..CURVES {
                ends[0][curve] += (1.0 - place.share) * deltas[curve];
                ends[1][curve] += place.share * deltas[curve];
            }
        }
    }

    /// Turns the gradient by the values into that by the rises, each of which is part of every
    /// value from its own on.
    #[inline(always)]
    pub fn finish_gradient(&mut self) {
        for column in self.rises.gradient.chunks_exact_mut(self.most_knots * CURVES) {
            running_sums(column.as_chunks_mut().0.iter_mut().rev());
        }
    }

    /// Takes Adam's step on the rises.
    #[inline(always)]
    pub fn update(&mut self, rate: f32, decay: f32) {
        self.rises.update(rate, decay);
        self.sum_rises();
    }

    /// Brings the values at the knots up to date with the rises.
    #[inline(always)]
    pub fn sum_rises(&mut self) {
        self.values.copy_from_slice(self.rises.values.as_chunks().0);
        for column in self.values.chunks_exact_mut(self.most_knots) {
            running_sums(column.iter_mut());
        }
    }

    /// The curves as they stand, in the order of their features.
    pub fn curves(&self) -> Vec<PiecewiseLine> {
        let mut curves = Vec::new();
        for ((column, knots), values) in
            self.columns.iter().zip(self.values.chunks(self.most_knots))
        {
            curves.extend((0..CURVES).map(|curve| PiecewiseLine {
                column: *column,
                knots: knots.clone(),
                values: values[..knots.len()].iter().map(|at| super::widen(at[curve])).collect(),
            }));
        }
        curves
    }
}

#[inline(always)]
fn running_sums<'a>(terms: impl Iterator<Item = &'a mut [f32; CURVES]>) {
    let mut sums = [0.0; CURVES];
    for term in terms {
        for curve in 0..CURVES {
            sums[curve] += term[curve];
        }
        *term = sums;
    }
}
