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

use super::float::Float;
use super::products::{Product, Terms, sum_products};
use super::rows::{chunks, run};
use super::sensitivity::Sensitivities;
use super::shape::PlacedLayer;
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
        ProductPlan::new(self, w, rows).evaluate::<f64>(rows, token)
    }

    /// As [`Self::gauss_newton`], to about seven digits in half the time.
    pub fn rough_gauss_newton(
        &self,
        w: &[f64],
        rows: Rows,
        token: &CancelToken,
    ) -> Result<Mat<f64>, Cancelled> {
        ProductPlan::new(self, w, rows).evaluate::<f32>(rows, token)
    }

    /// Roughly the operations that take as long as [`Self::gradient`] on one row.
    pub fn gradient_flops(&self) -> f64 {
        2.0 * (self.row_work() + 2 * self.weight_count()) as f64
    }

    /// Roughly the operations in [`Self::gauss_newton`], two to a multiply-add.
    pub fn gauss_newton_flops(&self, rows: usize) -> f64 {
        let last = self.layouts().len() - 1;
        let outputs = self.outputs() as f64;
        let is_linear = self.output_layout().activation == Activation::Purelin;
        let backward_passes = if is_linear && last < 2 { 0.0 } else { outputs };
        let mut row_work = self.row_work() as f64 + backward_passes * self.weight_count() as f64;
        for (l, upper) in self.layouts().iter().enumerate() {
            for (m, lower) in self.layouts()[..=l].iter().enumerate() {
                let pairs = |a: usize, b: usize| {
                    if l == m { a as f64 * (a + 1) as f64 / 2.0 } else { a as f64 * b as f64 }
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
struct ProductPlan<'a> {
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
        let high = i.max(j);
        let low = i.min(j);
        if self.symmetric { high * (high + 1) / 2 + low } else { i * self.across + j }
    }
}

impl<'a> ProductPlan<'a> {
    fn new(shape: &'a Shape, w: &'a [f64], rows: Rows) -> Self {
        let deltas = Sensitivities::factored(shape, rows);
        let mut plan = ProductPlan { shape, w, deltas, products: Vec::new(), blocks: Vec::new() };
        let last = shape.layouts().len() - 1;
        for (down, across) in (Pairs { down: last + 1, across: last + 1, symmetric: true }).iter() {
            let form = match (last - down, last - across) {
                (0, 0) if shape.loss_kind() == Loss::Mse => Form::Diagonal,
                (0, 1) if plan.deltas.is_factored() => Form::FactoredOutputs,
                (1, 1) if plan.deltas.is_factored() => Form::FactoredPairs,
                _ => Form::Pairs,
            };
            let mut block =
                Block { down, across, form, apart: false, product: plan.products.len() };
            let unit_terms = plan.unit_terms(&block);
            let layout = &shape.layouts()[down];
            let has_few_terms = layout.features > FEATURES_PER_TERM * unit_terms.pairs.len();
            block.apart = form == Form::Diagonal
                || (down == across && unit_terms.depth == 1 && has_few_terms);
            plan.add_products(&block, unit_terms);
            plan.blocks.push(block);
        }
        plan
    }

    fn evaluate<T: Float>(&self, rows: Rows, token: &CancelToken) -> Result<Mat<f64>, Cancelled> {
        let Self { shape, w, products, deltas, .. } = self;
        let size = shape.weight_count();
        let sum = || sum_products::<T>(products, deltas, shape, w, rows, token);
        let clear = || zeros(size, token);
        let (sums, matrix) =
            if CLEARED_BESIDE.contains(&size) { rayon::join(sum, clear) } else { (sum(), clear()) };
        self.assemble(&sums?, matrix?, token)
    }

    fn layouts(&self, block: &Block) -> (&PlacedLayer, &PlacedLayer) {
        (&self.shape.layouts()[block.down], &self.shape.layouts()[block.across])
    }

    /// The pairs of units, and the pairs of features.
    fn pairs(&self, block: &Block) -> (Pairs, Pairs) {
        let (down, across) = self.layouts(block);
        let symmetric = block.down == block.across;
        (
            Pairs { down: down.units, across: across.units, symmetric },
            Pairs { down: down.features, across: across.features, symmetric },
        )
    }

    fn unit_terms(&self, block: &Block) -> Terms {
        let (down, across) = self.layouts(block);
        let (units, _) = self.pairs(block);
        let deltas = &self.deltas;
        let last = self.shape.layouts().len() - 1;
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
        let (&down, &across) = self.layouts(block);
        let (_, features) = self.pairs(block);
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
        for (layer, layout) in self.shape.layouts().iter().enumerate() {
            for unit in 0..layout.units {
                if layout.weight(unit, 0) * size >= tasks.len() * TASK_ENTRIES {
                    tasks.push(Vec::new());
                }
                let (columns, later) = rest.split_at_col_mut(layout.features);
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

    /// The unit term that serves units `i` and `j`, and its factor. None where they share nothing.
    fn unit_term(&self, block: &Block, units: Pairs, i: usize, j: usize) -> Option<(usize, f64)> {
        let output = self.shape.output_layout();
        let weight = |k, unit| self.w[output.weight(k, unit)];
        match block.form {
            Form::Pairs => Some((units.index(i, j), 1.0)),
            Form::FactoredPairs => {
                let factor = (0..output.units).map(|k| weight(k, i) * weight(k, j)).sum();
                Some((units.index(i, j), factor))
            }
            Form::FactoredOutputs => Some((j, weight(i, j))),
            Form::Diagonal if i != j => None,
            Form::Diagonal if self.deltas.is_factored() => Some((0, 1.0)),
            Form::Diagonal => Some((j, 1.0)),
        }
    }

    /// Writes a block's part of the columns of unit `j`.
    fn spread(&self, block: &Block, j: usize, sums: &[Vec<f64>], columns: MatMut<f64>) {
        let (down, _) = self.layouts(block);
        let (units, features) = self.pairs(block);
        let product = &self.products[block.product];
        let first_unit = if units.symmetric { j } else { 0 };

        // For each unit i: its first row, the sums of its term, and their factor.
        let mut terms: Vec<(usize, &[f64], f64)> = Vec::with_capacity(down.units);
        for i in first_unit..down.units {
            let Some((term, factor)) = self.unit_term(block, units, i, j) else { continue };
            let sums = if block.apart {
                &sums[block.product + term][..]
            } else {
                &sums[block.product][product.first_offset(term)..]
            };
            terms.push((down.weight(i, 0), sums, factor));
        }
        let mut offsets = Vec::with_capacity(down.features);
        for (b, column) in columns.col_iter_mut().enumerate() {
            offsets.clear();
            offsets.extend((0..down.features).map(|a| {
                if block.apart {
                    product.first_offset(a.max(b)) + product.second_offset(a.min(b))
                } else {
                    product.second_offset(features.index(a, b))
                }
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
