//! The dense linear algebra of the damped methods: A + shift·I = LLᵀ, for a symmetric A of which
//! only the lower triangle is valid. All of it gives the same bits on any number of threads.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::matmul;
use faer::linalg::triangular_solve::{
    solve_lower_triangular_in_place, solve_upper_triangular_in_place,
};
use faer::{Accum, ColMut, Mat, MatRef, Par};
use rayon::prelude::*;

use super::algorithm::Cache;
use crate::cancel::{CancelToken, Cancelled};

/// A smaller matrix is factorised before other threads could be of use.
pub const PARALLEL_FROM: usize = 1024;
/// Columns per parallel job. It is fixed, so that the sums do not depend on the thread count.
const PANEL: usize = 64;

/// Room for a factor, kept from one trial and one epoch to the next.
pub type Room = Cache<Mat<f64>>;

/// The lower triangular L.
pub struct Factor<'a>(MatRef<'a, f64>);

impl<'a> Factor<'a> {
    /// Gives `None` if the shifted matrix is not positive definite to working precision.
    pub fn new(matrix: &Mat<f64>, shift: f64, room: &'a mut Room) -> Option<Self> {
        let size = matrix.nrows();
        let fitting = room.0.take().filter(|factor| factor.nrows() == size);
        let factor = room.0.insert(fitting.unwrap_or_else(|| Mat::zeros(size, size)));
        for j in 0..size {
            let column = &mut factor.col_as_slice_mut(j)[j..];
            column.copy_from_slice(&matrix.col_as_slice(j)[j..]);
            column[0] += shift;
        }
        let parallel = size >= PARALLEL_FROM && rayon::current_num_threads() > 1;
        let par = if parallel { Par::rayon(0) } else { Par::Seq };
        let scratch = cholesky_in_place_scratch::<f64>(size, par, Default::default());
        let mut buffer = MemBuffer::new(scratch);
        let stack = MemStack::new(&mut buffer);
        cholesky_in_place(factor.as_mut(), Default::default(), par, stack, Default::default())
            .ok()?;
        Some(Self(Mat::as_ref(factor)))
    }

    /// The x for which LLᵀx = `right`. faer's parallel solve would change bits with the threads.
    pub fn solve(&self, right: &[f64]) -> Vec<f64> {
        let mut solution = right.to_vec();
        let mut column = ColMut::from_slice_mut(&mut solution).as_mat_mut();
        solve_lower_triangular_in_place(self.0, column.as_mut(), Par::Seq);
        solve_upper_triangular_in_place(self.0.transpose(), column, Par::Seq);
        solution
    }

    /// The trace of (LLᵀ)⁻¹, which is the sum of the squares of L⁻¹. That is found a panel at a
    /// time, from the diagonal down, and is never held whole.
    pub fn trace_of_inverse(&self, token: &CancelToken) -> Result<f64, Cancelled> {
        let size = self.0.nrows();
        let panel_sum = |panel: usize| {
            token.check()?;
            let corner = self.0.get(panel * PANEL.., panel * PANEL..);
            let mut inverse = Mat::identity(corner.nrows(), corner.nrows().min(PANEL));
            solve_lower_triangular_in_place(corner, inverse.as_mut(), Par::Seq);
            Ok(inverse.squared_norm_l2())
        };
        let sums: Result<Vec<f64>, _> =
            (0..size.div_ceil(PANEL)).into_par_iter().map(panel_sum).collect();
        Ok(sums?.iter().sum())
    }
}

/// The lower triangle of AAᵀ.
pub fn row_products(a: MatRef<f64>, token: &CancelToken) -> Result<Mat<f64>, Cancelled> {
    let mut products = Mat::zeros(a.nrows(), a.nrows());
    token.begin(a.nrows());
    products.par_col_chunks_mut(PANEL).enumerate().try_for_each(|(panel, columns)| {
        let (first, width) = (panel * PANEL, columns.ncols());
        let (below, across) = (a.get(first.., ..), a.subrows(first, width).transpose());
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
    use crate::optim::Rng;

    const SHIFT: f64 = 0.5;

    fn random(rows: usize, columns: usize) -> Mat<f64> {
        let mut rng = Rng::seed_from_u64(1);
        Mat::from_fn(rows, columns, |_, _| rng.random_range(-1.0..1.0))
    }

    /// The first column and the trace of (AAᵀ + SHIFT·I)⁻¹.
    fn column_and_trace(a: &Mat<f64>) -> (Vec<f64>, f64) {
        let (token, mut room) = (CancelToken::default(), Room::default());
        let products = row_products(a.as_ref(), &token).unwrap();
        let factor = Factor::new(&products, SHIFT, &mut room).unwrap();
        let mut unit = vec![0.0; a.nrows()];
        unit[0] = 1.0;
        (factor.solve(&unit), factor.trace_of_inverse(&token).unwrap())
    }

    #[test]
    fn the_solution_and_the_trace_are_those_of_a_plain_inverse() {
        let a = random(150, 90);
        let shifted = &a * a.transpose() + SHIFT * Mat::<f64>::identity(150, 150);
        let inverse = shifted.partial_piv_lu().inverse();
        let (column, trace) = column_and_trace(&a);
        assert!(column.iter().zip(inverse.col_as_slice(0)).all(|(a, b)| (a - b).abs() < 1e-11));
        assert!((trace - inverse.diagonal().column_vector().sum()).abs() < 1e-9);
    }

    #[test]
    fn the_thread_count_changes_no_bit() {
        let a = random(PARALLEL_FROM + 5, 300);
        let results = [1, 2, 3, 8].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| column_and_trace(&a))
        });
        assert!(results.iter().all(|result| *result == results[0]));
    }

    #[test]
    fn a_matrix_that_is_not_positive_has_no_factor() {
        for entry in [-1.0, f64::NAN] {
            assert!(Factor::new(&Mat::full(3, 3, entry), SHIFT, &mut Room::default()).is_none());
        }
    }
}
