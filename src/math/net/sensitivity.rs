//! How each output answers to each unit's sum, and the dense Jacobian that follows.
//!
//! The entry of J for row n, output k and the weight from feature a to unit i is
//! `δ[n, k, i]·x[n, a]`. For each k the deltas are carried back from a seed at the output layer,
//! chosen so that Σₖ δₖδₖᵀ there is the curvature of the loss. With w the row's weight:
//!
//! ```text
//! squared error   δ[k, i] = √w·slope[k] if i = k, else 0
//! cross-entropy   δ[k, i] = √(w·p[k])·([i = k] − p[i])      so that Σₖ δₖδₖᵀ = w·(diag p − ppᵀ)
//! ```

use faer::Mat;

use super::cells::CellLoss;
use super::chunk::{Chunk, RowSelection};
use super::kernel::multiply;
use super::lanes::vectorised;
use super::rows::{BAND, chunks};
use super::{Activation, Loss, Rows, Shape};

/// Where a chunk keeps the deltas of every output, and how to fill them in.
pub struct Sensitivities<'a> {
    shape: &'a Shape,
    /// Whether the last hidden layer's deltas are kept without the output weights too.
    factored: bool,
    /// The first column of each layer's deltas. They run output by output, and unit by unit.
    starts: Vec<usize>,
    end: usize,
}

impl<'a> Sensitivities<'a> {
    /// Every δ written out.
    fn plain(shape: &'a Shape) -> Self {
        Self::new(shape, false)
    }

    /// Under a linear output layer the last hidden one has `δ[k, i] = weight[k, i]·√w·slope[i]`.
    /// This keeps √w·slope, and writes out the deltas only if an earlier layer needs them.
    /// That needs the cells of a row to weigh alike.
    pub fn factored(shape: &'a Shape, rows: Rows) -> Self {
        let is_linear = shape.output_layout().activation == Activation::Purelin;
        Self::new(shape, is_linear && rows.cells.is_none())
    }

    fn new(shape: &'a Shape, factored: bool) -> Self {
        let layers = shape.layouts().len();
        let mut this = Self { shape, factored, starts: vec![0; layers], end: 0 };
        this.end = this.scaled_slope(this.scaled_slopes());
        for (layer, layout) in shape.layouts().iter().enumerate().rev() {
            this.starts[layer] = this.end;
            let is_diagonal = shape.loss_kind() == Loss::Mse && layer + 1 == layers;
            let seeds = if is_diagonal { 1 } else { shape.outputs() };
            if this.writes_deltas() {
                this.end += layout.units * seeds;
            }
        }
        this
    }

    /// Whether the output weights are left out of the last hidden layer's deltas.
    pub fn is_factored(&self) -> bool {
        self.factored
    }

    fn writes_deltas(&self) -> bool {
        !self.factored || self.starts.len() > 2
    }

    fn scaled_slopes(&self) -> usize {
        if self.factored && self.starts.len() > 1 { self.shape.output_layout().inputs } else { 0 }
    }

    /// The columns that a chunk needs for all this.
    pub fn width(&self) -> usize {
        self.end - self.shape.first_delta()
    }

    /// The column of √w.
    pub fn root(&self) -> usize {
        self.shape.first_delta()
    }

    /// The column of √w·slope for a unit of the last hidden layer, when factored.
    pub fn scaled_slope(&self, unit: usize) -> usize {
        self.root() + 1 + unit
    }

    /// The column of `δ[output, unit]`, except in the output layer under squared error.
    pub fn delta(&self, layer: usize, output: usize, unit: usize) -> usize {
        self.starts[layer] + output * self.shape.layouts()[layer].units + unit
    }

    /// The column of the one delta in an output's seed under squared error.
    pub fn seed(&self, output: usize) -> usize {
        if self.factored { self.root() } else { self.starts[self.starts.len() - 1] + output }
    }

    /// Takes some rows forward through a chunk, and fills in their deltas.
    pub fn fill(&self, chunk: &mut Chunk, rows: Rows, selection: &RowSelection) {
        chunk.forward_weighted(rows, selection);
        chunk.weigh_cells(rows, selection);
        let shape = self.shape;
        let height = chunk.height();
        let last = self.starts.len() - 1;
        let outputs = shape.outputs();
        let (table, roots) = chunk.split(self.root(), 1);
        for (root, &weight) in roots.iter_mut().zip(&table[shape.weight_column() * height..]) {
            *root = weight.sqrt();
        }
        if self.scaled_slopes() > 0 {
            self.scale_slopes(chunk, last - 1, self.scaled_slope(0));
        }
        if !self.writes_deltas() {
            return;
        }
        match shape.loss_kind() {
            Loss::Mse if self.factored => {}
            Loss::Mse => self.scale_slopes(chunk, last, self.seed(0)),
            Loss::CrossEntropy => {
                for k in 0..outputs {
                    self.seed_softmax(chunk, k);
                }
            }
        }
        for k in 0..outputs {
            for layer in (1..=last).rev() {
                let (units, from) = match shape.loss_kind() {
                    Loss::Mse if layer == last => (k..k + 1, self.seed(k)),
                    _ => (0..shape.layouts()[layer].units, self.delta(layer, k, 0)),
                };
                chunk.backward(layer, units, from, self.delta(layer - 1, k, 0));
            }
        }
    }

    /// Writes √w·slope for each unit of a layer.
    fn scale_slopes(&self, chunk: &mut Chunk, layer: usize, to: usize) {
        let layout = &self.shape.layouts()[layer];
        let height = chunk.height();
        let (table, out) = chunk.split(to, layout.units);
        out.copy_from_slice(&table[self.shape.slope_column(layout) * height..][..out.len()]);
        for column in out.chunks_mut(height) {
            vectorised!(|simd| multiply(simd, column, &table[self.root() * height..]));
        }
    }

    fn seed_softmax(&self, chunk: &mut Chunk, k: usize) {
        let layout = self.shape.output_layout();
        let height = chunk.height();
        let (table, seed) = chunk.split(self.delta(self.starts.len() - 1, k, 0), layout.units);
        let p = |i: usize| &table[(layout.first_output() + i) * height..][..height];
        let roots = &table[self.root() * height..];
        let scales: Vec<f64> = roots.iter().zip(p(k)).map(|(root, p)| root * p.sqrt()).collect();
        for (i, deltas) in seed.chunks_mut(height).enumerate() {
            for ((delta, scale), p) in deltas.iter_mut().zip(&scales).zip(p(i)) {
                *delta = scale * (f64::from(i == k) - p);
            }
        }
    }
}

impl Shape {
    /// J = ∂output/∂w and e = target − output for the rows listed in `batch`, both times the root
    /// of the row's weight. The outputs of one row are neighbours.
    ///
    /// Under cross-entropy J is carried back from the seeds above and e is divided by √p, so that
    /// JᵀJ and Jᵀe mean what they do under squared error.
    pub fn jacobian(&self, w: &[f64], rows: Rows, batch: &[usize]) -> (Mat<f64>, Vec<f64>) {
        let is_squared = self.loss_kind() == Loss::Mse;
        let outputs = self.outputs();
        let last = self.layouts().len() - 1;
        let mut jacobian = Mat::zeros(batch.len() * outputs, self.weight_count());
        let mut errors = Vec::with_capacity(jacobian.nrows());
        let deltas = Sensitivities::plain(self);
        let mut chunk = Chunk::new(self, w, deltas.width());
        for span in chunks(0..batch.len(), 5 * BAND) {
            deltas.fill(&mut chunk, rows, &RowSelection::Listed(&batch[span.clone()]));
            for (n, &row) in batch[span.clone()].iter().enumerate() {
                errors.extend((0..outputs).map(|k| {
                    let output = chunk.column(self.output_layout().first_output() + k)[n];
                    let target = rows.targets[(row, k)];
                    let cell = rows.cells.map(|cells| cells.loss(row, k, output, target));
                    let error = cell.map_or(target - output, CellLoss::scaled_error);
                    let error = error * chunk.column(deltas.root())[n];
                    if is_squared { error } else { error / output.max(f64::MIN_POSITIVE).sqrt() }
                }));
            }
            for (layer, layout) in self.layouts().iter().enumerate() {
                for (i, k) in (0..layout.units).flat_map(|i| (0..outputs).map(move |k| (i, k))) {
                    let is_diagonal = is_squared && layer == last;
                    if is_diagonal && i != k {
                        continue;
                    }
                    let column =
                        if is_diagonal { deltas.seed(k) } else { deltas.delta(layer, k, i) };
                    let delta = chunk.column(column);
                    for a in 0..layout.features {
                        let feature = chunk.column(layout.first_feature + a);
                        let column = jacobian.col_as_slice_mut(layout.weight(i, a));
                        for ((n, delta), x) in span.clone().zip(delta).zip(feature) {
                            column[n * outputs + k] = delta * x;
                        }
                    }
                }
            }
        }
        (jacobian, errors)
    }
}
