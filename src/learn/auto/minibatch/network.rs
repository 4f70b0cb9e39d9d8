//! The net under training: encodings, a scale for each feature, SiLU layers and a linear one.

use faer::{Mat, MatRef};
use pulp::Simd;
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use super::encoder::{Encoder, KnotPosition};
use super::kernel::{Aligned, COLUMN_STEP, Parameters, ROW_STEP, silu};
use super::layer::Dense;
use super::{MinibatchSettings, widen};
use crate::learn::network::feature_map::PiecewiseLine;
use crate::math::net::{Activation, CellRules, Layer, Loss, Net, Rows, Shape};

/// The share of the rate at which biases learn.
const BIAS_RATE: f32 = 0.1;

/// The parameters, and the memory for one batch.
pub struct TrainingNet {
    settings: MinibatchSettings,
    loss: Loss,
    /// The columns of the data.
    columns: usize,
    /// A multiple of [`ROW_STEP`].
    batch: usize,
    encoder: Encoder,
    scales: Parameters,
    layers: Vec<Dense>,
    /// A batch's columns and encodings, before and after the scales.
    features: Aligned,
    scaled: Aligned,
    /// The loss's derivatives by the inputs of the layer last passed on the way back.
    back: Aligned,
    /// Random factors of 0 or 1/(1 − dropout), from which each layer takes a stretch.
    masks: Vec<f32>,
}

/// Rows as the net reads them, one after another.
pub struct Examples {
    pub count: usize,
    inputs: Vec<f32>,
    places: Vec<KnotPosition>,
    targets: Vec<f32>,
    cells: Option<CellRules>,
    weights: Vec<f32>,
}

impl TrainingNet {
    /// The rows give the encodings their knots.
    pub fn new(
        settings: MinibatchSettings,
        rows: Rows,
        loss: Loss,
        rng: &mut Xoshiro256PlusPlus,
    ) -> Self {
        let columns = rows.inputs.ncols();
        let batch = settings.batch.next_multiple_of(ROW_STEP);
        let encoder = Encoder::new(rows.inputs, settings.bins, rng);
        let mut layers = Vec::new();
        let mut inputs = columns + encoder.width();
        let width = inputs.next_multiple_of(COLUMN_STEP);
        for _ in 0..settings.layers {
            let mut layer = Dense::new(inputs, settings.units, batch);
            layer.randomise(rng);
            layers.push(layer);
            inputs = settings.units;
        }
        layers.push(Dense::new(inputs, rows.targets.ncols(), batch));
        let mut scales = Parameters::zeros(width);
        scales.values.fill(1.0);
        let widest = width.max(layers[0].width);
        let kept = 1.0 - settings.dropout;
        let mask = |_| if rng.random::<f32>() < kept { kept.recip() } else { 0.0 };
        Self {
            settings,
            loss,
            columns,
            batch,
            encoder,
            scales,
            masks: (0..2 * batch * layers[0].width + 4096).map(mask).collect(),
            layers,
            features: Aligned::zeros(batch * width),
            scaled: Aligned::zeros(batch * width),
            back: Aligned::zeros(batch * widest),
        }
    }

    /// Converts rows to f32, and finds each number's place among the knots.
    pub fn examples(&self, rows: Rows) -> Examples {
        let by_row = |matrix: MatRef<f64>| {
            matrix.row_iter().flat_map(|row| row.iter().map(|&x| x as f32)).collect()
        };
        let count = rows.inputs.nrows();
        Examples {
            count,
            inputs: by_row(rows.inputs),
            places: self.encoder.places(rows.inputs),
            targets: by_row(rows.targets),
            cells: rows.cells.cloned(),
            weights: (0..count).map(|row| rows.weight(row) as f32).collect(),
        }
    }

    /// The outputs for every row.
    #[inline(always)]
    pub fn predict<S: Simd>(&mut self, simd: S, examples: &Examples) -> Mat<f64> {
        let mut outputs = Mat::zeros(examples.count, self.layers[self.settings.layers].units);
        for batch in Vec::from_iter(0..examples.count).chunks(self.batch) {
            self.forward(simd, examples, batch, None);
            let last = &self.layers[self.settings.layers];
            for (&row, found) in batch.iter().zip(last.outputs.chunks_exact(last.width)) {
                for (out, &y) in outputs.row_mut(row).iter_mut().zip(found) {
                    *out = y.into();
                }
            }
        }
        outputs
    }

    /// Dropout needs `rng`.
    #[inline(always)]
    fn forward<S: Simd>(
        &mut self,
        simd: S,
        examples: &Examples,
        batch: &[usize],
        mut rng: Option<&mut Xoshiro256PlusPlus>,
    ) {
        let width = self.scales.values.len();
        let encoded = self.encoder.column_count();
        for (&row, features) in batch.iter().zip(self.features.chunks_exact_mut(width)) {
            let (plain, learned) = features.split_at_mut(self.columns);
            plain.copy_from_slice(&examples.inputs[row * self.columns..][..self.columns]);
            self.encoder.encode(&examples.places[row * encoded..][..encoded], learned);
        }
        let rows = self.features.chunks_exact(width).zip(self.scaled.chunks_exact_mut(width));
        for (features, scaled) in rows {
            for ((scaled, feature), scale) in
                scaled.iter_mut().zip(features).zip(&*self.scales.values)
            {
                *scaled = feature * scale;
            }
        }
        let rows = batch.len().next_multiple_of(ROW_STEP);
        let mut inputs = &*self.scaled;
        for (number, layer) in self.layers.iter_mut().enumerate() {
            layer.forward(simd, inputs, rows);
            if number < self.settings.layers {
                let outputs = &mut layer.outputs[..rows * layer.width];
                silu(outputs, &mut layer.deltas);
                if let Some(rng) = rng.as_mut().filter(|_| self.settings.dropout > 0.0) {
                    let masks =
                        &self.masks[rng.random_range(0..self.masks.len() - outputs.len())..];
                    scale_by(&mut layer.deltas[..outputs.len()], masks);
                    scale_by(outputs, masks);
                }
            }
            inputs = &layer.outputs;
        }
    }

    /// Gives the last layer the derivatives of the batch's mean loss, up to a constant factor.
    #[inline(always)]
    fn score(&mut self, examples: &Examples, batch: &[usize]) {
        let last = &mut self.layers[self.settings.layers];
        last.deltas.fill(0.0);
        let rows =
            last.outputs.chunks_exact_mut(last.width).zip(last.deltas.chunks_exact_mut(last.width));
        for (&row, (outputs, deltas)) in batch.iter().zip(rows) {
            let outputs = &mut outputs[..last.units];
            if self.loss == Loss::CrossEntropy {
                softmax(outputs);
            }
            let weight = examples.weights[row] / batch.len() as f32;
            let targets = &examples.targets[row * last.units..];
            for (at, (&y, &t)) in outputs.iter().zip(targets).enumerate() {
                let of_cell =
                    |cells: &CellRules| cells.loss(row, at, y.into(), t.into()).slope as f32;
                deltas[at] = weight * examples.cells.as_ref().map_or(y - t, of_cell);
            }
        }
    }

    /// Finds the gradient of a batch's loss.
    #[inline(always)]
    pub fn differentiate<S: Simd>(
        &mut self,
        simd: S,
        examples: &Examples,
        batch: &[usize],
        rng: &mut Xoshiro256PlusPlus,
    ) {
        self.forward(simd, examples, batch, Some(rng));
        self.score(examples, batch);
        let rows = batch.len().next_multiple_of(ROW_STEP);
        for number in (1..self.layers.len()).rev() {
            let (before, after) = self.layers.split_at_mut(number);
            let before = &mut before[number - 1];
            after[0].backward(simd, &before.outputs, rows, &mut self.back);
            scale_by(&mut before.deltas[..rows * before.width], &self.back);
        }
        self.layers[0].backward(simd, &self.scaled, rows, &mut self.back);

        let width = self.scales.values.len();
        let encoded = self.encoder.column_count();
        self.scales.gradient.fill(0.0);
        self.encoder.rises.gradient.fill(0.0);
        let rows = self.back.chunks_exact_mut(width).zip(self.features.chunks_exact(width));
        for (&row, (back, features)) in batch.iter().zip(rows) {
            for ((sum, back), feature) in self.scales.gradient.iter_mut().zip(&*back).zip(features)
            {
                *sum += back * feature;
            }
            scale_by(back, &self.scales.values);
            self.encoder
                .accumulate(&examples.places[row * encoded..][..encoded], &back[self.columns..]);
        }
        self.encoder.finish_gradient();
    }

    /// Moves everything along the gradient. A `rate` of 1 would move each weight by its own size.
    #[inline(always)]
    pub fn update(&mut self, rate: f32) {
        let MinibatchSettings { decay, sparsity, scale_rate, .. } = self.settings;
        for layer in &mut self.layers {
            layer.weights.update(rate * layer.weight_size(), rate * decay);
            layer.biases.update(rate * BIAS_RATE, 0.0);
        }
        self.encoder.update(rate * self.encoder.rise_size(), rate * decay);
        self.scales.update(rate * scale_rate, 0.0);
        let pull = rate * scale_rate * sparsity;
        for scale in self.scales.values.iter_mut() {
            *scale -= scale.clamp(-pull, pull);
        }
    }

    /// All that is learned.
    pub fn parameters(&mut self) -> impl Iterator<Item = &mut Parameters> {
        let layers =
            self.layers.iter_mut().flat_map(|layer| [&mut layer.weights, &mut layer.biases]);
        layers.chain([&mut self.scales, &mut self.encoder.rises])
    }

    /// Takes the values of a snapshot, and leaves its own there.
    pub fn exchange(&mut self, snapshot: &mut [Vec<f32>]) {
        for (parameters, values) in self.parameters().zip(snapshot) {
            parameters.values.swap_with_slice(values);
        }
        self.encoder.sum_rises();
    }

    /// Moves the values of a snapshot this share of the way to its own.
    pub fn pull(&mut self, snapshot: &mut [Vec<f32>], share: f32) {
        for (parameters, values) in self.parameters().zip(snapshot) {
            for (value, own) in values.iter_mut().zip(&*parameters.values) {
                *value += share * (own - *value);
            }
        }
    }

    /// A copy of the values, which is cheap enough to take at every epoch.
    pub fn snapshot(&mut self) -> Vec<Vec<f32>> {
        self.parameters().map(|parameters| parameters.values.to_vec()).collect()
    }

    /// Goes back to a snapshot, and gives its curves and its net, whose first weights take in the
    /// scales. A net that is too large to store gives none.
    pub fn export(&mut self, snapshot: &[Vec<f32>]) -> Option<(Vec<PiecewiseLine>, Net)> {
        for (parameters, values) in self.parameters().zip(snapshot) {
            parameters.values.copy_from_slice(values);
        }
        self.encoder.sum_rises();

        let mut outline = Vec::new();
        let mut weights = Vec::new();
        for (number, layer) in self.layers.iter().enumerate() {
            let is_hidden = number < self.settings.layers;
            let activation = if is_hidden { Activation::Silu } else { Activation::Purelin };
            outline.push(Layer { units: layer.units, activation });
            for unit in 0..layer.units {
                weights.extend((0..layer.inputs).map(|input| {
                    let scale = if number == 0 { self.scales.values[input] } else { 1.0 };
                    widen(scale * layer.weights.values[input * layer.width + unit])
                }));
                weights.push(widen(layer.biases.values[unit]));
            }
        }
        let shape = Shape::new(self.layers[0].inputs, outline, false).ok()?;
        Some((self.encoder.curves(), Net { shape, weights }))
    }
}

#[inline(always)]
fn scale_by(numbers: &mut [f32], factors: &[f32]) {
    for (number, factor) in numbers.iter_mut().zip(factors) {
        *number *= factor;
    }
}

#[inline(always)]
fn softmax(logits: &mut [f32]) {
    let largest = logits.iter().copied().fold(f32::MIN, f32::max);
    for logit in logits.iter_mut() {
        *logit = (*logit - largest).max(-18.0).exp();
    }
    let total: f32 = logits.iter().sum();
    for power in logits.iter_mut() {
        *power /= total;
    }
}
