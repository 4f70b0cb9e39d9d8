//! JᵀJ without J.
//!
//! The entry of J for row n, output k and the weight from feature a to unit i is
//! `δ[n, k, i]·x[n, a]`, so
//!
//! ```text
//! JᵀJ[(i, a), (j, b)] = Σₙ (Σₖ δ[n, k, i]·δ[n, k, j]) · (x[n, a]·x[n, b])
//!                          ╰────── a unit term ──────╯   ╰ a feature term ╯
//! ```
//!
//! and the block for two layers is one product, of their unit terms with their feature terms. That
//! is less work than multiplying J by itself in three ways:
//!
//! 1. The sum over outputs comes first, so the product does not grow with their number.
//! 2. Within a layer both terms are symmetric. Only i ≥ j and a ≥ b are needed: a quarter of the
//!    block, where a triangular product takes half.
//! 3. Under a linear output layer, the last hidden one has `δ[n, k, i] = w[k, i]·slope[n, i]`. The
//!    weights come out of the sum over rows, and all outputs share their terms.
//!
//! Making a feature term costs as much as using it eight times. So a layer with many features and
//! few unit terms is done apart: `Σₙ (δ[n, i]·x[n, a])·(δ[n, j]·x[n, b])` over a ≥ b, for each i ≥
//! j.

use std::ops::Range;

use faer::{Mat, MatMut};

use super::blocks::{chunks, run};
use super::products::{Product, sum_products};
use super::real::Real;
use super::sensitivity::Sensitivities;
use super::shape::Stage;
use super::terms::Terms;
use super::{Activation, Loss, Rows, Shape};
use crate::cancel::{CancelToken, Cancelled};

/// The entries of JᵀJ that are worth waking a thread for.
const TASK_ENTRIES: usize = 60_000;
/// The matrices that one thread clears while the others start on the sums. A smaller one takes no
/// time, and a larger one waits for the memory that the blocks' sums give back.
const CLEARED_BESIDE: Range<usize> = 300..4000;
/// A layer with more features than this to a unit term is quicker done apart.
const FEATURES_PER_TERM: usize = 5;

impl Shape {
    /// JᵀJ in plain sums over the rows. Only the lower triangle is valid.
    pub fn gauss_newton(
        &self,
        w: &[f64],
        rows: Rows,
        token: &CancelToken,
    ) -> Result<Mat<f64>, Cancelled> {
        Plan::new(self, w).evaluate::<f64>(rows, token)
    }

    /// As [`Self::gauss_newton`], to about seven digits in half the time.
    pub fn rough_gauss_newton(
        &self,
        w: &[f64],
        rows: Rows,
        token: &CancelToken,
    ) -> Result<Mat<f64>, Cancelled> {
        Plan::new(self, w).evaluate::<f32>(rows, token)
    }

    /// Roughly the operations that take as long as [`Self::gradient`] on one row.
    pub fn gradient_flops(&self) -> f64 {
        2.0 * (self.row_work() + 2 * self.weight_count()) as f64
    }

    /// Roughly the operations in [`Self::gauss_newton`], two to a multiply-add.
    pub fn gauss_newton_flops(&self, rows: usize) -> f64 {
        let (last, outputs) = (self.stages().len() - 1, self.outputs() as f64);
        let is_linear = self.output_stage().activation == Activation::Purelin;
        let ways_back = if is_linear && last < 2 { 0.0 } else { outputs };
        let mut row_work = self.row_work() as f64 + ways_back * self.weight_count() as f64;
        for (l, upper) in self.stages().iter().enumerate() {
            for (m, lower) in self.stages()[..=l].iter().enumerate() {
                let pairs = |a: usize, b: usize| match l == m {
                    true => a as f64 * (a + 1) as f64 / 2.0,
                    false => a as f64 * b as f64,
                };
                let unit_terms = match self.loss_kind() {
                    Loss::Mse if m == last && is_linear => 1.0,
                    Loss::Mse if m == last => outputs,
                    Loss::Mse if l == last && m + 1 == last && is_linear => lower.units as f64,
                    _ => pairs(upper.units, lower.units),
                };
                row_work += unit_terms * pairs(upper.features, lower.features);
            }
        }
        2.0 * rows as f64 * row_work
    }
}

/// The products to sum, and how JᵀJ is read from them.
struct Plan<'a> {
    shape: &'a Shape,
    w: &'a [f64],
    deltas: Sensitivities<'a>,
    products: Vec<Product>,
    blocks: Vec<Block>,
}

/// The part of JᵀJ with the weights of one layer down its rows, and those of the same or an earlier
/// one across its columns.
struct Block {
    down: usize,
    across: usize,
    form: Form,
    /// Whether each unit term has a product of its own, and there are no feature terms.
    apart: bool,
    /// The first of its products.
    product: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// A unit term for each pair of units.
    Pairs,
    /// The last hidden layer with itself, under linear outputs:
    /// `(Σₖ w[k, i]·w[k, j])·slope[i]·slope[j]`.
    FactoredPairs,
    /// Linear outputs with the last hidden layer: `w[k, j]·slope[j]`.
    FactoredOutputs,
    /// The output layer with itself under squared error, where two different outputs share nothing.
    /// Each has one unit term, and linear outputs all have the same one.
    Diagonal,
}

/// The pairs (i, j) of `0..down` and `0..across`: those with i ≥ j alone if they are symmetric.
#[derive(Clone, Copy)]
struct Pairs {
    down: usize,
    across: usize,
    symmetric: bool,
}

impl Pairs {
    fn iter(self) -> impl Iterator<Item = (usize, usize)> {
        let row =
            move |i| (0..if self.symmetric { i + 1 } else { self.across }).map(move |j| (i, j));
        (0..self.down).flat_map(row)
    }

    fn index(self, i: usize, j: usize) -> usize {
        let (high, low) = (i.max(j), i.min(j));
        if self.symmetric { high * (high + 1) / 2 + low } else { i * self.across + j }
    }
}

impl<'a> Plan<'a> {
    fn new(shape: &'a Shape, w: &'a [f64]) -> Self {
        let deltas = Sensitivities::factored(shape);
        let mut plan = Plan { shape, w, deltas, products: Vec::new(), blocks: Vec::new() };
        let last = shape.stages().len() - 1;
        for (down, across) in (Pairs { down: last + 1, across: last + 1, symmetric: true }).iter() {
            let form = match (last - down, last - across) {
                (0, 0) if shape.loss_kind() == Loss::Mse => Form::Diagonal,
                (0, 1) if plan.deltas.is_factored() => Form::FactoredOutputs,
                (1, 1) if plan.deltas.is_factored() => Form::FactoredPairs,
                _ => Form::Pairs,
            };
            let mut block =
                Block { down, across, form, apart: false, product: plan.products.len() };
            let (unit_terms, stage) = (plan.unit_terms(&block), &shape.stages()[down]);
            let has_few_terms = stage.features > FEATURES_PER_TERM * unit_terms.pairs.len();
            block.apart = form == Form::Diagonal
                || (down == across && unit_terms.depth == 1 && has_few_terms);
            plan.add_products(&block, unit_terms);
            plan.blocks.push(block);
        }
        plan
    }

    fn evaluate<T: Real>(&self, rows: Rows, token: &CancelToken) -> Result<Mat<f64>, Cancelled> {
        let Self { shape, w, products, deltas, .. } = self;
        let size = shape.weight_count();
        let sum = || sum_products::<T>(products, deltas, shape, w, rows, token);
        let clear = || zeros(size, token);
        let (sums, matrix) =
            if CLEARED_BESIDE.contains(&size) { rayon::join(sum, clear) } else { (sum(), clear()) };
        self.assemble(&sums?, matrix?, token)
    }

    fn stages(&self, block: &Block) -> (&Stage, &Stage) {
        (&self.shape.stages()[block.down], &self.shape.stages()[block.across])
    }

    /// The pairs of units, and the pairs of features.
    fn pairs(&self, block: &Block) -> (Pairs, Pairs) {
        let ((down, across), symmetric) = (self.stages(block), block.down == block.across);
        (
            Pairs { down: down.units, across: across.units, symmetric },
            Pairs { down: down.features, across: across.features, symmetric },
        )
    }

    fn unit_terms(&self, block: &Block) -> Terms {
        let ((down, across), (units, _)) = (self.stages(block), self.pairs(block));
        let (deltas, last) = (&self.deltas, self.shape.stages().len() - 1);
        match block.form {
            Form::Diagonal => {
                let distinct = if deltas.is_factored() { 1 } else { down.units };
                Terms::single((0..distinct).map(|k| [deltas.seed(k); 2]))
            }
            Form::FactoredOutputs => {
                Terms::single((0..across.units).map(|j| [deltas.root(), deltas.scaled_slope(j)]))
            }
            Form::FactoredPairs => {
                Terms::single(units.iter().map(|(i, j)| [i, j].map(|i| deltas.scaled_slope(i))))
            }
            // Output k is in no seed but its own, so the sum over outputs has one term.
            Form::Pairs if block.down == last && self.shape.loss_kind() == Loss::Mse => {
                let term = |(k, j)| [deltas.seed(k), deltas.delta(block.across, k, j)];
                Terms::single(units.iter().map(term))
            }
            Form::Pairs => {
                let term =
                    |(i, j)| [deltas.delta(block.down, 0, i), deltas.delta(block.across, 0, j)];
                let pairs = units.iter().map(term).collect();
                Terms { pairs, depth: self.shape.outputs(), strides: [down.units, across.units] }
            }
        }
    }

    fn add_products(&mut self, block: &Block, unit_terms: Terms) {
        let ((&down, &across), (_, features)) = (self.stages(block), self.pairs(block));
        if block.apart {
            let columns = down.first_feature..down.first_output();
            let scaled = |delta| Terms::single(columns.clone().map(|x| [delta, x]));
            let product = |&[p, q]: &[usize; 2]| Product::symmetric(scaled(p), scaled(q));
            self.products.extend(unit_terms.pairs.iter().map(product));
        } else {
            let term = |(a, b)| [down.first_feature + a, across.first_feature + b];
            self.products.push(Product::new(unit_terms, Terms::single(features.iter().map(term))));
        }
    }

    /// Spreads the products' sums over the lower triangle, a few units' columns to a task.
    fn assemble(
        &self,
        sums: &[Vec<f64>],
        mut matrix: Mat<f64>,
        token: &CancelToken,
    ) -> Result<Mat<f64>, Cancelled> {
        let size = self.shape.weight_count();
        let mut rest = matrix.as_mut();
        let mut tasks: Vec<Vec<_>> = Vec::new();
        for (layer, stage) in self.shape.stages().iter().enumerate() {
            for unit in 0..stage.units {
                if stage.weight(unit, 0) * size >= tasks.len() * TASK_ENTRIES {
                    tasks.push(Vec::new());
                }
                let (columns, later) = rest.split_at_col_mut(stage.features);
                tasks.last_mut().expect("the first unit opens a task").push((layer, unit, columns));
                rest = later;
            }
        }
        run(tasks.into_iter(), |units| {
            units.into_iter().try_for_each(|(layer, unit, mut columns)| {
                for block in self.blocks.iter().filter(|block| block.across == layer) {
                    self.spread(block, unit, sums, columns.as_mut());
                }
                token.check()
            })
        })?;
        Ok(matrix)
    }

    /// Writes a block's part of the columns of unit `j`.
    fn spread(&self, block: &Block, j: usize, sums: &[Vec<f64>], columns: MatMut<f64>) {
        let ((down, _), (units, features)) = (self.stages(block), self.pairs(block));
        let product = &self.products[block.product];
        let output = self.shape.output_stage();
        let weight = |k, unit| self.w[output.weight(k, unit)];
        // For each unit i: its first row, the sums of its term, and their factor.
        let terms = (if units.symmetric { j } else { 0 }..down.units).filter_map(|i| {
            let (term, factor) = match block.form {
                Form::Pairs => (units.index(i, j), 1.0),
                Form::FactoredPairs => {
                    let factor = (0..output.units).map(|k| weight(k, i) * weight(k, j)).sum();
                    (units.index(i, j), factor)
                }
                Form::FactoredOutputs => (j, weight(i, j)),
                Form::Diagonal if i != j => return None,
                Form::Diagonal => (if self.deltas.is_factored() { 0 } else { j }, 1.0),
            };
            let sums = match block.apart {
                true => &sums[block.product + term][..],
                false => &sums[block.product][product.first_offset(term)..],
            };
            Some((down.weight(i, 0), sums, factor))
        });
        let terms: Vec<(usize, &[f64], f64)> = terms.collect();
        let mut offsets = Vec::with_capacity(down.features);
        for (b, column) in columns.col_iter_mut().enumerate() {
            offsets.clear();
            offsets.extend((0..down.features).map(|a| match block.apart {
                true => product.first_offset(a.max(b)) + product.second_offset(a.min(b)),
                false => product.second_offset(features.index(a, b)),
            }));
            let column = column.try_as_col_major_mut().expect("a Mat's column").as_slice_mut();
            for &(row, sums, factor) in &terms {
                for (entry, &offset) in column[row..].iter_mut().zip(&offsets) {
                    *entry = factor * sums[offset];
                }
            }
        }
    }
}

/// A square matrix, cleared in steps: the system takes most of a second to hand over a gigabyte.
fn zeros(size: usize, token: &CancelToken) -> Result<Mat<f64>, Cancelled> {
    let mut matrix = Mat::with_capacity(size, size);
    for columns in chunks(0..size, TASK_ENTRIES.div_ceil(size)) {
        matrix.resize_with(size, columns.end, |_, _| 0.0);
        token.check()?;
    }
    Ok(matrix)
}
