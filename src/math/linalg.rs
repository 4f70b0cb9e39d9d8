//! Dense products and factorisations on one thread.
//!
//! faer's `*` between matrices and its solvers (`llt`, `qr`, `thin_svd` and so on) take their
//! number of threads from a global setting, and their last bits change with it. That setting
//! belongs to whichever program embeds nntop, so nntop calls these functions instead.

use std::borrow::Cow;

use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt;
use faer::linalg::evd::{self, ComputeEigenvectors};
use faer::linalg::householder;
use faer::linalg::lu::partial_pivoting as lu;
use faer::linalg::matmul::matmul;
use faer::linalg::qr::no_pivoting::factor as qr;
use faer::linalg::svd::{self, ComputeSvdVectors};
use faer::mat::AsMatRef;
use faer::perm::Perm;
use faer::prelude::default;
use faer::{Accum, ColRef, Conj, Mat, MatMut, MatRef, Par};

use super::stats::mean;

/// A matrix of `f64`, owned or borrowed.
pub trait Matrix: AsMatRef<T = f64, Rows = usize, Cols = usize> {}

impl<M: AsMatRef<T = f64, Rows = usize, Cols = usize>> Matrix for M {}

/// A·B
pub fn product(a: impl Matrix, b: impl Matrix) -> Mat<f64> {
    let a = a.as_mat_ref();
    let b = b.as_mat_ref();
    let mut result = Mat::zeros(a.nrows(), b.ncols());
    matmul(&mut result, Accum::Replace, a, b, 1.0, Par::Seq);
    result
}

/// A·x
pub fn product_with_vector(a: impl Matrix, x: &[f64]) -> Vec<f64> {
    product(a, ColRef::from_slice(x).as_mat()).col_as_slice(0).to_vec()
}

/// AᵀA, the sums of products of the columns.
pub fn gram(a: impl Matrix) -> Mat<f64> {
    let a = a.as_mat_ref();
    product(a.transpose(), a)
}

/// Adds scale·A·B to `sum`.
pub fn add_product(sum: &mut Mat<f64>, a: impl Matrix, b: impl Matrix, scale: f64) {
    matmul(sum, Accum::Add, a.as_mat_ref(), b.as_mat_ref(), scale, Par::Seq);
}

/// Adds AᵀA to the lower triangle of `sum`, in half the time of the whole.
pub fn add_lower_gram(sum: &mut Mat<f64>, a: impl Matrix) {
    use faer::linalg::matmul::triangular::BlockStructure::{Rectangular, TriangularLower};
    use faer::linalg::matmul::triangular::matmul;
    let a = a.as_mat_ref();
    matmul(
        sum,
        TriangularLower,
        Accum::Add,
        a.transpose(),
        Rectangular,
        a,
        Rectangular,
        1.0,
        Par::Seq,
    );
}

/// Adds shift·I to a square matrix.
pub fn add_to_diagonal(matrix: &mut Mat<f64>, shift: f64) {
    for i in 0..matrix.nrows() {
        matrix[(i, i)] += shift;
    }
}

/// A matrix as a vector for each row.
pub fn to_rows(matrix: impl Matrix) -> Vec<Vec<f64>> {
    matrix.as_mat_ref().row_iter().map(|row| row.iter().copied().collect()).collect()
}

/// A column's values side by side, as they nearly always lie already.
pub fn contiguous(column: ColRef<'_, f64>) -> Cow<'_, [f64]> {
    match column.try_as_col_major() {
        Some(column) => column.as_slice().into(),
        None => column.iter().copied().collect(),
    }
}

/// A symmetric, positive definite matrix as L·Lᵀ.
pub struct Cholesky {
    lower: Mat<f64>,
}

impl Cholesky {
    /// Reads only the lower triangle. None if the matrix is not positive definite.
    pub fn of(mut matrix: Mat<f64>) -> Option<Self> {
        let size = matrix.nrows();
        let need = llt::factor::cholesky_in_place_scratch::<f64>(size, Par::Seq, default());
        let mut memory = MemBuffer::new(need);
        let stack = MemStack::new(&mut memory);
        llt::factor::cholesky_in_place(matrix.as_mut(), default(), Par::Seq, stack, default())
            .ok()?;
        for column in 0..size {
            matrix.col_as_slice_mut(column)[..column].fill(0.0);
        }
        Some(Self { lower: matrix })
    }

    /// L, with zeros above the diagonal.
    pub fn lower(&self) -> MatRef<'_, f64> {
        self.lower.as_ref()
    }

    /// The X for which L·Lᵀ·X = `right`.
    pub fn solve(&self, right: impl Matrix) -> Mat<f64> {
        let mut solution = right.as_mat_ref().to_owned();
        let stack = MemStack::new(&mut []);
        llt::solve::solve_in_place(self.lower(), solution.as_mut(), Par::Seq, stack);
        solution
    }

    /// (L·Lᵀ)⁻¹, in both triangles.
    pub fn inverse(&self) -> Mat<f64> {
        let size = self.lower.nrows();
        let mut inverse = Mat::zeros(size, size);
        let mut memory = MemBuffer::new(llt::inverse::inverse_scratch::<f64>(size, Par::Seq));
        llt::inverse::inverse(inverse.as_mut(), self.lower(), Par::Seq, MemStack::new(&mut memory));
        for j in 0..size {
            for i in 0..j {
                inverse[(i, j)] = inverse[(j, i)];
            }
        }
        inverse
    }
}

/// A square matrix as Pᵀ·L·U, by partial pivoting. If it is singular, the answers are not finite.
pub struct Lu {
    /// L below the diagonal, and U on and above it.
    factors: Mat<f64>,
    row_order: Perm<usize>,
}

impl Lu {
    /// Factorises `matrix` in its own memory.
    pub fn of(mut matrix: Mat<f64>) -> Self {
        let size = matrix.nrows();
        let mut order = vec![0; size];
        let mut inverse_order = vec![0; size];
        let need = lu::factor::lu_in_place_scratch::<usize, f64>(size, size, Par::Seq, default());
        lu::factor::lu_in_place(
            matrix.as_mut(),
            &mut order,
            &mut inverse_order,
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(need)),
            default(),
        );
        let row_order = Perm::new_checked(order.into(), inverse_order.into(), size);
        Self { factors: matrix, row_order }
    }

    /// The X for which A·X = `right`.
    pub fn solve(&self, right: impl Matrix) -> Mat<f64> {
        let mut solution = right.as_mat_ref().to_owned();
        let (rows, columns) = solution.shape();
        let need = lu::solve::solve_in_place_scratch::<usize, f64>(rows, columns, Par::Seq);
        lu::solve::solve_in_place(
            self.factors.as_ref(),
            self.factors.as_ref(),
            self.row_order.as_ref(),
            solution.as_mut(),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(need)),
        );
        solution
    }

    /// A⁻¹
    pub fn inverse(&self) -> Mat<f64> {
        let size = self.factors.nrows();
        let mut inverse = Mat::zeros(size, size);
        let need = lu::inverse::inverse_scratch::<usize, f64>(size, Par::Seq);
        lu::inverse::inverse(
            inverse.as_mut(),
            self.factors.as_ref(),
            self.factors.as_ref(),
            self.row_order.as_ref(),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(need)),
        );
        inverse
    }
}

/// The thin singular value decomposition, U·diag(values)·Vᵀ.
pub struct Svd {
    /// The left singular vectors, as columns.
    pub u: Mat<f64>,
    /// Largest first.
    pub values: Vec<f64>,
    /// The right singular vectors, as columns.
    pub v: Mat<f64>,
}

impl Svd {
    /// None if the iteration does not converge, as when an entry is not finite.
    pub fn of(matrix: impl Matrix) -> Option<Self> {
        let matrix = matrix.as_mat_ref();
        let (rows, columns) = matrix.shape();
        let count = rows.min(columns);
        let mut u = Mat::zeros(rows, count);
        let mut v = Mat::zeros(columns, count);
        let mut values = Diag::zeros(count);
        let thin = ComputeSvdVectors::Thin;
        let need = svd::svd_scratch::<f64>(rows, columns, thin, thin, Par::Seq, default());
        svd::svd(
            matrix,
            values.as_mut(),
            Some(u.as_mut()),
            Some(v.as_mut()),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(need)),
            default(),
        )
        .ok()?;
        Some(Self { u, values: entries(&values), v })
    }

    /// The least-squares X of A·X = `right`, with `reciprocal(value)` in place of each 1/value. That
    /// is how a ridge or a cut-off tames the small ones.
    pub fn solve(&self, right: impl Matrix, reciprocal: impl Fn(f64) -> f64) -> Mat<f64> {
        let mut along = product(self.u.transpose(), right);
        for (mut row, &value) in along.row_iter_mut().zip(&self.values) {
            row *= faer::Scale(reciprocal(value));
        }
        product(&self.v, along)
    }
}

/// A symmetric matrix as vectors·diag(values)·vectorsᵀ.
pub struct Eigen {
    /// Smallest first.
    pub values: Vec<f64>,
    /// A column for each value.
    pub vectors: Mat<f64>,
}

impl Eigen {
    /// Reads only the lower triangle. None if the iteration does not converge.
    pub fn of(matrix: impl Matrix) -> Option<Self> {
        let matrix = matrix.as_mat_ref();
        let mut vectors = Mat::zeros(matrix.nrows(), matrix.nrows());
        let values = decompose_symmetric(matrix, Some(vectors.as_mut()))?;
        Some(Self { values, vectors })
    }
}

/// The values of [`Eigen::of`] without the work of finding their vectors.
pub fn eigenvalues(matrix: impl Matrix) -> Option<Vec<f64>> {
    decompose_symmetric(matrix.as_mat_ref(), None)
}

fn decompose_symmetric(matrix: MatRef<f64>, vectors: Option<MatMut<f64>>) -> Option<Vec<f64>> {
    let size = matrix.nrows();
    let mut values = Diag::zeros(size);
    let wanted = if vectors.is_some() { ComputeEigenvectors::Yes } else { ComputeEigenvectors::No };
    let need = evd::self_adjoint_evd_scratch::<f64>(size, wanted, Par::Seq, default());
    let mut memory = MemBuffer::new(need);
    let stack = MemStack::new(&mut memory);
    evd::self_adjoint_evd(matrix, values.as_mut(), vectors, Par::Seq, stack, default()).ok()?;
    Some(entries(&values))
}

fn entries(diagonal: &Diag<f64>) -> Vec<f64> {
    diagonal.column_vector().iter().copied().collect()
}

/// Orthonormal columns that span those of `matrix`: the thin Q of its QR factorisation.
pub fn orthonormal_basis(mut matrix: Mat<f64>) -> Mat<f64> {
    let (rows, columns) = matrix.shape();
    let count = rows.min(columns);
    let block = qr::recommended_block_size::<f64>(rows, columns);
    let mut coefficients = Mat::zeros(block, count);
    let need = qr::qr_in_place_scratch::<f64>(rows, columns, block, Par::Seq, default());
    let mut memory = MemBuffer::new(need);
    let stack = MemStack::new(&mut memory);
    qr::qr_in_place(matrix.as_mut(), coefficients.as_mut(), Par::Seq, stack, default());

    // The Householder reflections now lie below the diagonal.
    let mut basis = Mat::identity(rows, count);
    let need = householder::apply_block_householder_sequence_on_the_left_in_place_scratch::<f64>(
        rows, block, count,
    );
    householder::apply_block_householder_sequence_on_the_left_in_place_with_conj(
        matrix.subcols(0, count),
        coefficients.as_ref(),
        Conj::No,
        basis.as_mut(),
        Par::Seq,
        MemStack::new(&mut MemBuffer::new(need)),
    );
    basis
}

/// These rows of a matrix.
pub fn select_rows(matrix: MatRef<f64>, rows: &[usize]) -> Mat<f64> {
    Mat::from_fn(rows.len(), matrix.ncols(), |at, column| matrix[(rows[at], column)])
}

/// The rows of several matrices, one below the other.
pub fn stacked(all: &[&Mat<f64>]) -> Mat<f64> {
    let rows = all.iter().map(|matrix| matrix.nrows()).sum();
    let mut whole = Mat::zeros(rows, all.first().map_or(0, |matrix| matrix.ncols()));
    let mut first = 0;
    for matrix in all {
        whole.subrows_mut(first, matrix.nrows()).copy_from(matrix);
        first += matrix.nrows();
    }
    whole
}

/// The columns less their means, and those means.
pub fn centred(matrix: impl Matrix) -> (Mat<f64>, Vec<f64>) {
    let matrix = matrix.as_mat_ref();
    let means: Vec<f64> = matrix.col_iter().map(|column| mean(column.iter())).collect();
    (Mat::from_fn(matrix.nrows(), means.len(), |row, at| matrix[(row, at)] - means[at]), means)
}

#[cfg(test)]
mod tests {
    use faer::mat;

    use super::*;

    fn assert_close(found: impl Matrix, expected: Mat<f64>) {
        let found = found.as_mat_ref();
        assert!((found - &expected).norm_max() < 1e-12, "{found:?} is not {expected:?}");
    }

    #[test]
    fn products_have_the_textbook_entries() {
        let a = mat![[1.0, 2.0], [3.0, 4.0]];
        assert_eq!(product(&a, &a), mat![[7.0, 10.0], [15.0, 22.0]]);
        assert_eq!(gram(&a), mat![[10.0, 14.0], [14.0, 20.0]]);
        assert_eq!(product_with_vector(&a, &[1.0, -1.0]), [-1.0, -1.0]);
    }

    #[test]
    fn cholesky_reads_the_lower_triangle_and_refuses_an_indefinite_matrix() {
        let factor = Cholesky::of(mat![[4.0, 99.0], [2.0, 10.0]]).unwrap();
        assert_close(factor.lower(), mat![[2.0, 0.0], [1.0, 3.0]]);
        assert_close(factor.solve(mat![[8.0], [22.0]]), mat![[1.0], [2.0]]);
        assert_close(factor.inverse(), mat![[10.0, -2.0], [-2.0, 4.0]] / 36.0);
        assert!(Cholesky::of(mat![[1.0, 2.0], [2.0, 1.0]]).is_none());
    }

    #[test]
    fn lu_pivots_past_a_zero() {
        let factor = Lu::of(mat![[0.0, 2.0], [4.0, 1.0]]);
        assert_close(factor.solve(mat![[4.0], [6.0]]), mat![[1.0], [2.0]]);
        assert_close(factor.inverse(), mat![[-0.125, 0.25], [0.5, 0.0]]);
    }

    #[test]
    fn singular_values_fall_and_eigenvalues_rise() {
        let svd = Svd::of(mat![[3.0, 2.0, 2.0], [2.0, 3.0, -2.0]]).unwrap();
        assert_close(ColRef::from_slice(&svd.values).as_mat(), mat![[5.0], [3.0]]);
        assert_eq!([svd.u.shape(), svd.v.shape()], [(2, 2), (3, 2)]);

        let symmetric = mat![[2.0, 1.0], [1.0, 2.0]];
        let values = eigenvalues(&symmetric).unwrap();
        assert_close(ColRef::from_slice(&values).as_mat(), mat![[1.0], [3.0]]);
        let vectors = Eigen::of(&symmetric).unwrap().vectors;
        assert!((vectors[(0, 1)] * vectors[(1, 1)] - 0.5).abs() < 1e-12);
    }

    #[test]
    fn the_basis_is_orthonormal_and_spans_the_columns() {
        let columns = mat![[1.0, 1.0], [1.0, 2.0], [1.0, 4.0]];
        let basis = orthonormal_basis(columns.clone());
        assert_close(gram(&basis), Mat::identity(2, 2));
        assert_close(product(&basis, product(basis.transpose(), &columns)), columns);
    }
}
