//! One dense layer in f32, with the memory for a batch to pass through it.

use pulp::Simd;
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::StandardNormal;

use super::kernel::{Aligned, COLUMN_STEP, Parameters, ROW_STEP, multiply, transpose};

/// A layer whose sizes are padded with zeros to suit the kernels.
pub struct Dense {
    pub inputs: usize,
    pub units: usize,
    /// The length of a row of its outputs.
    pub width: usize,
    /// A row for each input.
    pub weights: Parameters,
    pub biases: Parameters,
    transposed: Aligned,
    /// For each row of the batch.
    pub outputs: Aligned,
    /// The slopes of the outputs, and on the way back the loss's derivatives by the sums.
    pub deltas: Aligned,
}

impl Dense {
    /// With all weights at 0.
    pub fn new(inputs: usize, units: usize, batch: usize) -> Self {
        let width = units.next_multiple_of(COLUMN_STEP);
        Self {
            inputs,
            units,
            width,
            weights: Parameters::zeros(inputs.next_multiple_of(ROW_STEP) * width),
            biases: Parameters::zeros(width),
            transposed: Aligned::zeros(width * inputs.next_multiple_of(COLUMN_STEP)),
            outputs: Aligned::zeros(batch * width),
            deltas: Aligned::zeros(batch * width),
        }
    }

    /// The size of a weight that keeps a sum as large as an input.
    pub fn weight_size(&self) -> f32 {
        (self.inputs as f32).sqrt().recip()
    }

    /// Draws the weights from a normal distribution of [`Self::weight_size`].
    pub fn randomise(&mut self, rng: &mut Xoshiro256PlusPlus) {
        let size = self.weight_size();
        for row in self.weights.values.chunks_exact_mut(self.width).take(self.inputs) {
            row[..self.units].fill_with(|| size * rng.sample::<f32, _>(StandardNormal));
        }
    }

    fn input_width(&self) -> usize {
        self.inputs.next_multiple_of(COLUMN_STEP)
    }

    /// Makes the weighted sums of some rows.
    #[inline(always)]
    pub fn forward<S: Simd>(&mut self, simd: S, inputs: &[f32], rows: usize) {
        let stride = self.input_width();
        let outputs = &mut self.outputs[..rows * self.width];
        multiply::<S, false>(simd, inputs, stride, &self.weights.values, outputs, self.width);
        add_to_rows(outputs, &self.biases.values);
    }

    /// From the deltas, makes the gradient and the loss's derivatives by the inputs.
    #[inline(always)]
    pub fn backward<S: Simd>(&mut self, simd: S, inputs: &[f32], rows: usize, back: &mut [f32]) {
        let stride = self.input_width();
        let deltas = &self.deltas[..rows * self.width];
        multiply::<S, true>(simd, inputs, stride, deltas, &mut self.weights.gradient, self.width);
        self.biases.gradient.fill(0.0);
        for row in deltas.chunks_exact(self.width) {
            for (sum, delta) in self.biases.gradient.iter_mut().zip(row) {
                *sum += delta;
            }
        }
        transpose(&self.weights.values, self.width, &mut self.transposed, stride);
        let transposed = &self.transposed[..self.units * stride];
        multiply::<S, false>(
            simd,
            deltas,
            self.width,
            transposed,
            &mut back[..rows * stride],
            stride,
        );
    }
}

#[inline(always)]
fn add_to_rows(rows: &mut [f32], terms: &[f32]) {
    for row in rows.chunks_exact_mut(terms.len()) {
        for (sum, term) in row.iter_mut().zip(terms) {
            *sum += term;
        }
    }
}
