//! The forward, loss and gradient passes.
//!
//! With x a layer's features and δ the derivatives of the loss by its units' sums, the gradient for
//! the weight from feature a to unit i is `Σₙ δ[n, i]·x[n, a]` over the rows n.

use std::ops::Range;

use faer::{Mat, MatRef};

use super::chunk::{Chunk, RowSelection};
use super::kernel::{ProductGrid, add_dots};
use super::lanes::vectorised;
use super::rows::{BAND, add_up, blocks, chunks, run};
use super::shape::PlacedLayer;
use super::{Loss, Rows, Shape};
use crate::cancel::{CancelToken, Cancelled};

/// The mean loss over some rows, and its parts. Over no rows they are NaN.
#[derive(Clone, Debug, PartialEq)]
pub struct Losses {
    pub mean: f64,
    /// Each output's mean squared error; empty under cross-entropy.
    pub per_output: Vec<f64>,
}

/// The multiply-adds that take as long as one activation.
const ACTIVATION_WORK: usize = 32;
/// The multiply-adds that are worth waking a thread for.
const BLOCK_WORK: usize = 400_000;
/// The multiply-adds between two looks at the token: a few milliseconds.
const CHUNK_WORK: usize = 40_000_000;
const CHUNK_ROWS: usize = 5 * BAND;
const MOST_BLOCKS: usize = 128;
/// The numbers that all blocks' gradients may hold together.
const MOST_SUMS: usize = 1 << 24;

impl Shape {
    /// The outputs for each row of inputs.
    pub fn forward(
        &self,
        w: &[f64],
        inputs: MatRef<f64>,
        token: &CancelToken,
    ) -> Result<Mat<f64>, Cancelled> {
        let mut outputs = Mat::zeros(inputs.nrows(), self.outputs());
        let mut rest = outputs.as_mut();
        let mut tasks = Vec::new();
        for block in self.blocks(inputs.nrows()) {
            let (out, below) = rest.split_at_row_mut(block.len());
            tasks.push((inputs.subrows(block.start, block.len()), out));
            rest = below;
        }
        token.begin(inputs.nrows());
        run(tasks.into_iter(), |(inputs, mut out)| {
            let mut chunk = Chunk::new(self, w, 0);
            chunks(0..inputs.nrows(), self.chunk_rows()).try_for_each(|span| {
                chunk.forward(inputs, &RowSelection::Run(span.clone()));
                let values = chunk.matrix(self.output_layout().first_output(), self.outputs());
                out.as_mut().get_mut(span.clone(), ..).copy_from(values.get(..span.len(), ..));
                token.advance(span.len())
            })
        })?;
        Ok(outputs)
    }

    /// The losses at the weights `w`.
    pub fn loss(&self, w: &[f64], rows: Rows, token: &CancelToken) -> Result<Losses, Cancelled> {
        self.sum_over_rows(w, None, rows, None, None, Some(token))
    }

    /// Fills in the gradient of the mean loss. The losses have the same bits as [`Self::loss`]'s.
    pub fn gradient(
        &self,
        w: &[f64],
        rows: Rows,
        gradient: &mut [f64],
        token: &CancelToken,
    ) -> Result<Losses, Cancelled> {
        self.sum_over_rows(w, None, rows, None, Some(gradient), Some(token))
    }

    /// As [`Self::gradient`], but the errors at `w` are carried back through the network as it is
    /// at `anchor`: Jᵀe with an old J and a new e.
    pub fn anchored_gradient(
        &self,
        w: &[f64],
        anchor: &[f64],
        rows: Rows,
        gradient: &mut [f64],
        token: &CancelToken,
    ) -> Result<Losses, Cancelled> {
        self.sum_over_rows(w, Some(anchor), rows, None, Some(gradient), Some(token))
    }

    /// Fills in the gradient of the mean loss over the rows listed in `batch`.
    pub fn batch_gradient(&self, w: &[f64], rows: Rows, batch: &[usize], gradient: &mut [f64]) {
        if batch.len() == 1 {
            return self.row_gradient(w, rows, &RowSelection::Listed(batch), gradient);
        }
        self.sum_over_rows(w, None, rows, Some(batch), Some(gradient), None)
            .expect("there is no token");
    }

    /// With one row there is nothing to sum, and δ·x goes straight into the gradient.
    fn row_gradient(&self, w: &[f64], rows: Rows, row: &RowSelection, gradient: &mut [f64]) {
        let mut chunk = Chunk::new(self, w, self.unit_count());
        chunk.forward_weighted(rows, row);
        chunk.score(rows, row, &mut vec![0.0; self.outputs()]);
        let height = chunk.height();
        let scale = self.gradient_scale(1);
        self.backpropagate(&mut chunk, |layout, deltas, features| {
            let features: Vec<f64> = features.iter().step_by(height).copied().collect();
            let units = gradient[layout.weights()].chunks_mut(layout.features);
            for (unit, delta) in units.zip(deltas.iter().step_by(height)) {
                for (slope, x) in unit.iter_mut().zip(&features) {
                    *slope = scale * (delta * x);
                }
            }
        });
    }

    /// Each block sums a loss per output and then, if a gradient is wanted, a [`ProductGrid`] per layer.
    fn sum_over_rows(
        &self,
        w: &[f64],
        anchor: Option<&[f64]>,
        rows: Rows,
        batch: Option<&[usize]>,
        gradient: Option<&mut [f64]>,
        token: Option<&CancelToken>,
    ) -> Result<Losses, Cancelled> {
        let count = batch.map_or(rows.inputs.nrows(), <[usize]>::len);
        let differentiated = if gradient.is_some() { self.layouts() } else { &[] };
        let size = self.outputs()
            + differentiated.iter().map(|layout| layout.grid().size()).sum::<usize>();
        let blocks = self.blocks(count);
        let mut sums = vec![0.0; blocks.len() * size];
        if let Some(token) = token {
            token.begin(count);
        }
        run(blocks.zip(sums.chunks_mut(size)), |(block, sums)| {
            let (totals, grids) = sums.split_at_mut(self.outputs());
            let mut chunk = Chunk::new(self, w, self.unit_count());
            chunks(block, self.chunk_rows()).try_for_each(|span| {
                let selection = match batch {
                    Some(batch) => RowSelection::Listed(&batch[span.clone()]),
                    None => RowSelection::Run(span.clone()),
                };
                chunk.use_weights(w);
                chunk.forward_weighted(rows, &selection);
                chunk.score(rows, &selection, totals);
                if let Some(anchor) = anchor {
                    chunk.use_weights(anchor);
                    chunk.run_layers(self.layouts().len() - 1);
                }
                if !grids.is_empty() {
                    self.add_gradient(&mut chunk, grids);
                }
                token.map_or(Ok(()), |token| token.advance(span.len()))
            })
        })?;
        add_up(&mut sums, size);
        let (totals, grids) = sums.split_at(self.outputs());
        if let Some(gradient) = gradient {
            self.unpack(grids, self.gradient_scale(count), gradient);
        }
        let means = totals.iter().map(|total| total / count as f64);
        let sum: f64 = means.clone().sum();
        Ok(match self.loss_kind() {
            Loss::Mse => Losses { mean: sum / totals.len() as f64, per_output: means.collect() },
            Loss::CrossEntropy => Losses { mean: sum, per_output: Vec::new() },
        })
    }

    /// Adds a scored chunk's share of the gradient to the layers' grids, the last layer's first.
    fn add_gradient(&self, chunk: &mut Chunk, grids: &mut [f64]) {
        let height = chunk.height();
        let mut next = 0;
        self.backpropagate(chunk, |layout, deltas, features| {
            let (wide, narrow) = layout.wide_first(deltas, features);
            let grid = &mut grids[next..];
            vectorised!(|simd| add_dots(simd, wide, narrow, grid, height));
            next += layout.grid().size();
        });
    }

    /// Shows `visit` the deltas and the features of each layer of a scored chunk, from the last.
    fn backpropagate(
        &self,
        chunk: &mut Chunk,
        mut visit: impl FnMut(&PlacedLayer, &[f64], &[f64]),
    ) {
        let mut first_delta = self.first_delta();
        for (layer, layout) in self.layouts().iter().enumerate().rev() {
            let features = chunk.columns(layout.first_feature, layout.features);
            visit(layout, chunk.columns(first_delta, layout.units), features);
            if layer > 0 {
                chunk.backward(layer, 0..layout.units, first_delta, first_delta + layout.units);
                first_delta += layout.units;
            }
        }
    }

    /// What turns a sum of δ·x over some rows into the gradient of their mean loss.
    fn gradient_scale(&self, rows: usize) -> f64 {
        2.0 / self.error_count(rows.max(1)) as f64
    }

    /// Copies the layers' grids, scaled, into the order of the weights.
    fn unpack(&self, mut grids: &[f64], scale: f64, gradient: &mut [f64]) {
        for layout in self.layouts().iter().rev() {
            let grid = layout.grid();
            for (i, unit) in gradient[layout.weights()].chunks_mut(layout.features).enumerate() {
                for (a, slope) in unit.iter_mut().enumerate() {
                    let (wide, narrow) = layout.wide_first(i, a);
                    *slope = scale * grids[grid.index(wide, narrow)];
                }
            }
            grids = &grids[grid.size()..];
        }
    }

    /// The multiply-adds that take as long as one row's way forward.
    pub(super) fn row_work(&self) -> usize {
        self.weight_count() + ACTIVATION_WORK * self.unit_count()
    }

    pub(super) fn blocks(
        &self,
        rows: usize,
    ) -> impl ExactSizeIterator<Item = Range<usize>> + use<> {
        let worthwhile = (rows.saturating_mul(self.row_work()) / BLOCK_WORK).min(rows / CHUNK_ROWS);
        let affordable = (MOST_SUMS / self.weight_count().max(1)).clamp(2, MOST_BLOCKS);
        blocks(rows, worthwhile.min(affordable))
    }

    pub(super) fn chunk_rows(&self) -> usize {
        (CHUNK_WORK / self.row_work().max(1)).next_multiple_of(8).clamp(8, CHUNK_ROWS)
    }
}

impl PlacedLayer {
    /// Orders something of the units and something of the features so that the grid of their
    /// products needs the least padding.
    #[inline]
    fn wide_first<T>(&self, of_units: T, of_features: T) -> (T, T) {
        let by_units = ProductGrid { wide: self.units, narrow: self.features };
        let by_features = ProductGrid { wide: self.features, narrow: self.units };
        if by_units.size() < by_features.size() {
            (of_units, of_features)
        } else {
            (of_features, of_units)
        }
    }

    fn grid(&self) -> ProductGrid {
        let (wide, narrow) = self.wide_first(self.units, self.features);
        ProductGrid { wide, narrow }
    }
}
