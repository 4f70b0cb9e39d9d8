//! A few hundred rows on their way through a network: a table small enough to stay in the cache.
//!
//! Its columns are, in order:
//!
//! ```text
//! inputs, 1 │ hidden outputs, 1 │ … │ outputs │ every unit's slope │ row weight │ deltas
//! ```
//!
//! so that each layer finds its features side by side. A linear connection repeats the inputs after
//! the last 1. A delta is a derivative by a unit's sum; each pass lays out its own. Columns are
//! padded to whole registers with rows of weight 0.

use std::cell::Cell;
use std::ops::Range;

use faer::MatRef;

use super::activation::{Outputs, activate, cross_entropy, squared_error};
use super::cells::CellLoss;
use super::kernel::{Weights, combine, multiply};
use super::lanes::{lane_count, vectorised};
use super::shape::PlacedLayer;
use super::{CellRules, Loss, Rows, Shape};

/// The rows of a matrix that a chunk takes in.
pub enum RowSelection<'a> {
    Run(Range<usize>),
    Listed(&'a [usize]),
}

impl RowSelection<'_> {
    fn count(&self) -> usize {
        match self {
            Self::Run(run) => run.len(),
            Self::Listed(list) => list.len(),
        }
    }

    fn row(&self, place: usize) -> usize {
        match self {
            Self::Run(run) => run.start + place,
            Self::Listed(list) => list[place],
        }
    }

    /// Copies these rows into columns of `height`, and pads them with zeros.
    fn gather(&self, matrix: MatRef<f64>, columns: &mut [f64], height: usize) {
        for (column, out) in matrix.col_iter().zip(columns.chunks_mut(height)) {
            let (out, padding) = out.split_at_mut(self.count());
            match (self, column.try_as_col_major()) {
                (Self::Run(run), Some(column)) => {
                    let (now, later) = column.as_slice()[run.start..].split_at(run.len());
                    out.copy_from_slice(now);
                    prefetch(&later[..later.len().min(run.len())]);
                }
                (Self::Run(run), None) => {
                    for (out, row) in out.iter_mut().zip(run.clone()) {
                        *out = column[row];
                    }
                }
                (Self::Listed(list), _) => {
                    for (out, &row) in out.iter_mut().zip(*list) {
                        *out = column[row];
                    }
                }
            }
            padding.fill(0.0);
        }
    }
}

/// Has values fetched from memory while others are worked on. The processor does not foresee so many
/// short runs by itself.
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
fn prefetch(values: &[f64]) {
    #[cfg(target_arch = "x86_64")]
    for line in values.chunks(LINE) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        // SAFETY: every x86-64 processor has SSE, and a prefetch changes nothing.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(line.as_ptr().cast()) };
    }
}

/// Column numbers in a chunk.
impl Shape {
    /// The first of a layer's slopes.
    pub(super) fn slope_column(&self, layout: &PlacedLayer) -> usize {
        self.output_layout().first_output() + self.outputs() + layout.first_unit
    }

    /// The rows' weights.
    pub(super) fn weight_column(&self) -> usize {
        self.slope_column(self.output_layout()) + self.outputs()
    }

    /// The first of the columns that a pass lays out for itself.
    pub(super) fn first_delta(&self) -> usize {
        self.weight_column() + 1
    }
}

thread_local! {
    /// The last chunk's memory, kept so that a pass of a microsecond need not allocate.
    static SPARE: Cell<Vec<f64>> = const { Cell::new(Vec::new()) };
}

/// The numbers in a cache line. A register that straddles two lines takes two loads.
pub const LINE: usize = 8;

/// The table above, for one network at some weights.
pub struct Chunk<'a> {
    shape: &'a Shape,
    weights: &'a [f64],
    width: usize,
    height: usize,
    memory: Vec<f64>,
    /// Where the table starts in the memory.
    origin: usize,
}

impl<'a> Chunk<'a> {
    /// An empty chunk with room for `deltas` columns of the pass's own.
    pub fn new(shape: &'a Shape, weights: &'a [f64], deltas: usize) -> Self {
        assert_eq!(weights.len(), shape.weight_count(), "the weights must fit the shape");
        let width = shape.first_delta() + deltas;
        Chunk { shape, weights, width, height: 0, memory: SPARE.take(), origin: 0 }
    }

    /// The rows in a column, padding included.
    pub fn height(&self) -> usize {
        self.height
    }

    /// One column, padding included.
    pub fn column(&self, column: usize) -> &[f64] {
        self.columns(column, 1)
    }

    /// `count` neighbouring columns, one after another.
    pub fn columns(&self, first: usize, count: usize) -> &[f64] {
        &self.memory[self.origin + first * self.height..][..count * self.height]
    }

    /// The same as a matrix.
    pub fn matrix(&self, first: usize, count: usize) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(self.columns(first, count), self.height, count)
    }

    /// Copies `count` columns from `first` on to the later ones at `to`, times the rows' weights.
    pub fn weigh(&mut self, first: usize, count: usize, to: usize) {
        let height = self.height;
        let weights = self.shape.weight_column() * height;
        let (table, out) = self.split(to, count);
        out.copy_from_slice(&table[first * height..][..out.len()]);
        for column in out.chunks_mut(height) {
            vectorised!(|simd| multiply(simd, column, &table[weights..]));
        }
    }

    /// All the columns before `first` to read, and `count` from there on to write.
    pub fn split(&mut self, first: usize, count: usize) -> (&[f64], &mut [f64]) {
        let (before, rest) = self.memory[self.origin..].split_at_mut(first * self.height);
        (before, &mut rest[..count * self.height])
    }

    fn load(&mut self, matrix: MatRef<f64>, selection: &RowSelection, first: usize) {
        let height = self.height;
        selection.gather(matrix, self.split(first, matrix.ncols()).1, height);
    }

    /// Takes in new rows, and fills in every layer's outputs and slopes.
    pub fn forward(&mut self, inputs: MatRef<f64>, selection: &RowSelection) {
        let shape = self.shape;
        assert_eq!(inputs.ncols(), shape.inputs(), "a column per input");
        let height = selection.count().max(1).next_multiple_of(lane_count());
        if self.memory.len() < self.width * height + LINE {
            self.memory = vec![0.0; self.width * height + LINE];
        }
        self.height = height;
        self.origin = self.memory.as_ptr().align_offset(LINE * size_of::<f64>()).min(LINE);
        self.load(inputs, selection, 0);
        if shape.has_linear() {
            self.load(inputs, selection, shape.output_layout().first_output() - shape.inputs());
        }
        self.run_layers(shape.layouts().len());
    }

    /// Changes the weights for the next pass through the layers, forward or back.
    pub fn use_weights(&mut self, weights: &'a [f64]) {
        self.weights = weights;
    }

    /// Fills in the outputs and slopes of the first `count` layers, for the rows that it holds.
    pub fn run_layers(&mut self, count: usize) {
        let shape = self.shape;
        let height = self.height;
        for layout in &shape.layouts()[..count] {
            self.split(layout.first_feature + layout.inputs, 1).1.fill(1.0);
            let weights =
                Weights { values: &self.weights[layout.weights()], stride: layout.features };
            let to_slopes = shape.slope_column(layout) - layout.first_output();
            let (before, rest) = self.split(layout.first_output(), to_slopes + layout.units);
            let features = &before[layout.first_feature * height..];
            let (sums, slopes) = rest.split_at_mut(to_slopes * height);
            let sums = &mut sums[..layout.units * height];
            vectorised!(|simd| combine::<_, false>(simd, weights, features, sums, height));
            vectorised!(|simd| activate(simd, layout.activation, sums, slopes, height));
        }
    }

    /// As [`Self::forward`], with the rows' weights too.
    pub fn forward_weighted(&mut self, rows: Rows, selection: &RowSelection) {
        self.forward(rows.inputs, selection);
        let column = self.shape.weight_column();
        if let Some(weights) = rows.weights {
            let weights = MatRef::from_column_major_slice(weights, rows.inputs.nrows(), 1);
            self.load(weights, selection, column);
        } else {
            let (weights, padding) = self.split(column, 1).1.split_at_mut(selection.count());
            weights.fill(1.0);
            padding.fill(0.0);
        }
    }

    /// Adds each output's loss to its total, and puts the output layer's deltas in the first delta
    /// columns: the derivatives of half the squared error, or of the cross-entropy.
    pub fn score(&mut self, rows: Rows, selection: &RowSelection, totals: &mut [f64]) {
        if let Some(cells) = rows.cells {
            return self.score_cells(cells, rows, selection, totals);
        }
        let targets = rows.targets;
        let shape = self.shape;
        let height = self.height;
        let layout = shape.output_layout();
        assert_eq!(targets.ncols(), layout.units, "a target per output");
        self.load(targets, selection, shape.first_delta());
        let (table, targets) = self.split(shape.first_delta(), layout.units);
        let outputs = &Outputs {
            values: &table[layout.first_output() * height..],
            slopes: &table[shape.slope_column(layout) * height..],
            row_weights: &table[shape.weight_column() * height..],
        };
        match shape.loss_kind() {
            Loss::Mse => vectorised!(|simd| squared_error(simd, outputs, targets, totals)),
            Loss::CrossEntropy => vectorised!(|simd| cross_entropy(simd, outputs, targets, totals)),
        }
    }

    fn score_cells(
        &mut self,
        cells: &CellRules,
        rows: Rows,
        selection: &RowSelection,
        totals: &mut [f64],
    ) {
        let shape = self.shape;
        let height = self.height;
        for (output, total) in totals.iter_mut().enumerate() {
            let losses = self.cell_losses(cells, rows.targets, selection, output);
            let (table, deltas) = self.split(shape.first_delta() + output, 1);
            let slopes = &table[(shape.slope_column(shape.output_layout()) + output) * height..];
            let weights = &table[shape.weight_column() * height..];
            deltas.fill(0.0);
            for (at, cell) in losses.iter().enumerate() {
                *total += weights[at] * cell.loss;
                deltas[at] = weights[at] * cell.slope * slopes[at];
            }
        }
    }

    /// Multiplies the slope of each output by the root of its cell's curvature, as JᵀJ needs it.
    pub fn weigh_cells(&mut self, rows: Rows, selection: &RowSelection) {
        let Some(cells) = rows.cells else { return };
        let first_slope = self.shape.slope_column(self.shape.output_layout());
        for output in 0..self.shape.outputs() {
            let losses = self.cell_losses(cells, rows.targets, selection, output);
            for (slope, cell) in self.split(first_slope + output, 1).1.iter_mut().zip(losses) {
                *slope *= cell.curvature.sqrt();
            }
        }
    }

    /// Of one output, for each row that it holds.
    fn cell_losses(
        &self,
        cells: &CellRules,
        targets: MatRef<f64>,
        selection: &RowSelection,
        output: usize,
    ) -> Vec<CellLoss> {
        let values = self.column(self.shape.output_layout().first_output() + output);
        let loss = |place: usize| {
            let row = selection.row(place);
            cells.loss(row, output, values[place], targets[(row, output)])
        };
        (0..selection.count()).map(loss).collect()
    }

    /// Carries the deltas of some `units` of a layer, in the columns at `from`, back to the whole
    /// layer before it, in the later columns at `to`: `δ[a] = slope[a]·Σᵢ w[i, a]·δ[i]`.
    pub fn backward(&mut self, layer: usize, units: Range<usize>, from: usize, to: usize) {
        let shape = self.shape;
        let height = self.height;
        let layout = &shape.layouts()[layer];
        let before = &shape.layouts()[layer - 1];
        let values = &self.weights[layout.weight(units.start, 0)..];
        let weights = Weights { values, stride: layout.features };
        let (table, out) = self.split(to, before.units);
        let deltas = &table[from * height..][..units.len() * height];
        let slopes = &table[shape.slope_column(before) * height..];
        vectorised!(|simd| combine::<_, true>(simd, weights, deltas, out, height));
        vectorised!(|simd| multiply(simd, out, slopes));
    }
}

impl Drop for Chunk<'_> {
    fn drop(&mut self) {
        SPARE.set(std::mem::take(&mut self.memory));
    }
}
