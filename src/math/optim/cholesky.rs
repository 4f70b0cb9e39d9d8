//! The dense linear algebra of the damped methods: A + shift·I = LLᵀ, for a symmetric A of which
//! only the lower triangle is valid. All of it gives the same bits on any number of threads.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::traits::RealField;
use faer::{Accum, ColMut, Mat, MatRef, Par};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::algorithm::Cache;
use crate::cancel::{CancelToken, Cancelled};
use crate::math::vector::{norm, scaled};

/// A smaller matrix is factorised before one other thread could be of use.
pub const PARALLEL_FROM: usize = 1024;
/// The same, for three or more other threads.
const WIDELY_PARALLEL_FROM: usize = 448;
/// Columns per parallel job. It is fixed, so that the sums do not depend on the thread count.
const PANEL: usize = 64;
/// What an f32 factor adds to each diagonal entry, as a share of it, so that rounding does not
/// make the matrix indefinite.
const SINGLE_MARGIN: f64 = 1e-6;

/// The numbers in which a matrix is formed and factored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Precision {
    #[default]
    Single,
    Double,
}

/// Memory for a factor, kept from one attempt and one epoch to the next.
#[derive(Clone, Debug, Default)]
pub struct Workspace {
    single: Cache<Mat<f32>>,
    double: Cache<Mat<f64>>,
}

/// The lower triangular L.
pub enum CholeskyFactor<'a> {
    Single(MatRef<'a, f32>),
    Double(MatRef<'a, f64>),
}

/// Runs the same code on L in either precision.
macro_rules! with_lower {
    ($factor:expr, |$lower:ident| $body:expr) => {
        match *$factor {
            CholeskyFactor::Single($lower) => $body,
            CholeskyFactor::Double($lower) => $body,
        }
    };
}

impl<'a> CholeskyFactor<'a> {
    /// Gives `None` if the shifted matrix is not positive definite to working precision.
    pub fn new(
        matrix: &Mat<f64>,
        shifts: impl Fn(usize) -> f64,
        precision: Precision,
        workspace: &'a mut Workspace,
    ) -> Option<Self> {
        match precision {
            Precision::Single => {
                workspace.double.0 = None;
                let shifts = |i| shifts(i) + SINGLE_MARGIN * matrix[(i, i)];
                factorise(matrix, shifts, &mut workspace.single).map(Self::Single)
            }
            Precision::Double => {
                workspace.single.0 = None;
                factorise(matrix, shifts, &mut workspace.double).map(Self::Double)
            }
        }
    }

    /// The x for which LLᵀx = `right`.
    pub fn solve(&self, right: &[f64]) -> Vec<f64> {
        match *self {
            Self::Double(lower) => solve(lower, right),
            Self::Single(lower) => {
                // A gradient near a minimum may be too small for f32.
                let length = norm(right).max(f64::MIN_POSITIVE);
                scaled(length, &solve(lower, &scaled(length.recip(), right)))
            }
        }
    }

    /// The diagonal of (LLᵀ)⁻¹: the squares of L⁻¹, summed down each column. That is found a panel
    /// at a time, from the diagonal down, and is never held whole.
    pub fn diagonal_of_inverse(&self, token: &CancelToken) -> Result<Vec<f64>, Cancelled> {
        with_lower!(self, |lower| by_panels(lower.nrows(), token, |first, width| {
            let corner = lower.get(first.., first..);
            squares_of_solution(corner, Mat::identity(corner.nrows(), width))
        }))
    }

    /// cᵀ(LLᵀ)⁻¹c for each column c.
    pub fn quadratic_forms(
        &self,
        columns: MatRef<f64>,
        token: &CancelToken,
    ) -> Result<Vec<f64>, Cancelled> {
        with_lower!(self, |lower| by_panels(columns.ncols(), token, |first, width| {
            let entry = |i, j| Number::rounded(columns[(i, first + j)]);
            squares_of_solution(lower, Mat::from_fn(lower.nrows(), width, entry))
        }))
    }
}

trait Number: RealField + Copy + Into<f64> {
    fn rounded(value: f64) -> Self;
}

impl Number for f64 {
    fn rounded(value: f64) -> f64 {
        value
    }
}

impl Number for f32 {
    /// Tiny values become 0, as their products would be subnormal, and so very slow.
    fn rounded(value: f64) -> f32 {
        if value.abs() < 1e-15 { 0.0 } else { value as f32 }
    }
}

fn factorise<'a, T: Number>(
    matrix: &Mat<f64>,
    shifts: impl Fn(usize) -> f64,
    workspace: &'a mut Cache<Mat<T>>,
) -> Option<MatRef<'a, T>> {
    let size = matrix.nrows();
    let fitting = workspace.0.take().filter(|factor| factor.nrows() == size);
    let factor = workspace.0.insert(fitting.unwrap_or_else(|| Mat::zeros(size, size)));
    for j in 0..size {
        let column = &mut factor.col_as_slice_mut(j)[j..];
        for (out, &entry) in column.iter_mut().zip(&matrix.col_as_slice(j)[j..]) {
            *out = T::rounded(entry);
        }
        column[0] = T::rounded(matrix[(j, j)] + shifts(j));
    }
    let parallel = match rayon::current_num_threads() {
        1 => false,
        2 | 3 => size >= PARALLEL_FROM,
        _ => size >= WIDELY_PARALLEL_FROM,
    };
    let par = if parallel { Par::rayon(0) } else { Par::Seq };
    let mut buffer = MemBuffer::new(cholesky_in_place_scratch::<T>(size, par, Default::default()));
    let stack = MemStack::new(&mut buffer);
    cholesky_in_place(factor.as_mut(), Default::default(), par, stack, Default::default()).ok()?;
    Some(Mat::as_ref(factor))
}

/// On one thread, as faer's parallel solve would change bits with their number.
fn solve<T: Number>(lower: MatRef<T>, right: &[f64]) -> Vec<f64> {
    let mut solution: Vec<T> = right.iter().copied().map(T::rounded).collect();
    let mut column = ColMut::from_slice_mut(&mut solution).as_mat_mut();
    solve_lower_triangular_in_place(lower, column.as_mut(), Par::Seq);
    solve_upper_triangular_in_place(lower.transpose(), column, Par::Seq);
    solution.into_iter().map(T::into).collect()
}

/// The sum of the squares in each column of L⁻¹·`right`.
fn squares_of_solution<T: Number>(lower: MatRef<T>, mut right: Mat<T>) -> Vec<f64> {
    solve_lower_triangular_in_place(lower, right.as_mut(), Par::Seq);
    right.col_iter().map(|column| column.squared_norm_l2().into()).collect()
}

/// Joins what `panel(first, width)` gives for each panel of `count` columns.
fn by_panels(
    count: usize,
    token: &CancelToken,
    panel: impl Fn(usize, usize) -> Vec<f64> + Sync,
) -> Result<Vec<f64>, Cancelled> {
    let panels = (0..count).into_par_iter().step_by(PANEL).with_max_len(1).map(|first| {
        token.check()?;
        Ok(panel(first, PANEL.min(count - first)))
    });
    Ok(panels.collect::<Result<Vec<_>, _>>()?.concat())
}

/// The lower triangle of AAᵀ.
pub fn row_products(a: MatRef<f64>, token: &CancelToken) -> Result<Mat<f64>, Cancelled> {
    let mut products = Mat::zeros(a.nrows(), a.nrows());
    token.begin(a.nrows());
    products.par_col_chunks_mut(PANEL).enumerate().try_for_each(|(panel, columns)| {
        let first = panel * PANEL;
        let width = columns.ncols();
        let below = a.get(first.., ..);
        let across = a.subrows(first, width).transpose();
        matmul(columns.get_mut(first.., ..), Accum::Replace, below, across, 1.0, Par::Seq);
        token.advance(width)
    })?;
    Ok(products)
}

#[cfg(test)]
mod tests {
    use faer::linalg::solvers::DenseSolveCore;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::math::optim::Rng;

    const SHIFT: f64 = 0.5;

    fn random(rows: usize, columns: usize) -> Mat<f64> {
        let mut rng = Rng::seed_from_u64(1);
        Mat::from_fn(rows, columns, |_, _| rng.random_range(-1.0..1.0))
    }

    /// The first column and the trace of (AAᵀ + SHIFT·I)⁻¹.
    fn column_and_trace(a: &Mat<f64>, precision: Precision) -> (Vec<f64>, f64) {
        let token = CancelToken::default();
        let mut workspace = Workspace::default();
        let products = row_products(a.as_ref(), &token).unwrap();
        let factor = CholeskyFactor::new(&products, |_| SHIFT, precision, &mut workspace).unwrap();
        let mut unit = vec![0.0; a.nrows()];
        unit[0] = 1.0;
        (factor.solve(&unit), factor.diagonal_of_inverse(&token).unwrap().iter().sum())
    }

    #[test]
    fn the_solution_and_the_trace_are_those_of_a_plain_inverse() {
        let a = random(150, 90);
        let shifted = &a * a.transpose() + SHIFT * Mat::<f64>::identity(150, 150);
        let inverse = shifted.partial_piv_lu().inverse();
        let (column, trace) = column_and_trace(&a, Precision::Double);
        assert!(column.iter().zip(inverse.col_as_slice(0)).all(|(a, b)| (a - b).abs() < 1e-11));
        assert!((trace - inverse.diagonal().column_vector().sum()).abs() < 1e-9);
    }

    #[test]
    fn the_thread_count_changes_no_bit() {
        for size in [WIDELY_PARALLEL_FROM + 3, 763, PARALLEL_FROM + 5] {
            let a = random(size, 100);
            let results = [1, 2, 3, 8].map(|threads| {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                let precisions = [Precision::Single, Precision::Double];
                pool.install(|| precisions.map(|precision| column_and_trace(&a, precision)))
            });
            assert!(results.iter().all(|result| *result == results[0]), "{size}");
        }
    }

    #[test]
    fn a_matrix_that_is_not_positive_has_no_factor() {
        for entry in [-1.0, f64::NAN] {
            for precision in [Precision::Single, Precision::Double] {
                let matrix = Mat::full(3, 3, entry);
                assert!(
                    CholeskyFactor::new(&matrix, |_| SHIFT, precision, &mut Workspace::default())
                        .is_none()
                );
            }
        }
    }
}
