//! The best weights of a linear output layer, for the hidden units as they are.
//!
//! With H those units' outputs and a 1, the weights v of each output move by
//!
//! ```text
//! dv = (HᵀH + ridge·I)⁻¹·(Hᵀe − ridge·v)
//! ```
//!
//! H is nearly singular where a fit is close. Solving for the move, and not for v itself, keeps the
//! rounding small beside the error that is left. Golub and Pereyra, "The differentiation of
//! pseudo-inverses and nonlinear least squares problems whose variables separate", 1973.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};

use super::chunk::{Chunk, RowSelection};
use super::rows::{add_up, chunks, run};
use super::{Activation, Rows, Shape};
use crate::cancel::{CancelToken, Cancelled};
use crate::math::linalg::{Cholesky, add_to_diagonal};

/// For each row, what keeps HᵀH above its own rounding.
const JITTER: f64 = 1e-14;

impl Shape {
    /// Minimises the summed squared error plus `ridge`·‖v‖². Weights stay as they are unless the
    /// outputs are linear in hidden units alone, and every cell has its plain error.
    pub fn solve_output_layer(
        &self,
        w: &mut [f64],
        rows: Rows,
        ridge: f64,
        token: &CancelToken,
    ) -> Result<(), Cancelled> {
        let layout = self.output_layout();
        let is_linear = layout.activation == Activation::Purelin && rows.cells.is_none();
        if !is_linear || self.layouts().len() < 2 || self.has_linear() {
            return Ok(());
        }
        let (mut gram, slopes) = self.output_layer_sums(w, rows, token)?;
        add_to_diagonal(&mut gram, ridge + JITTER * rows.inputs.nrows() as f64);
        if let Some(factor) = Cholesky::of(gram) {
            let own = &mut w[layout.weights()];
            let mut own = MatMut::from_column_major_slice_mut(own, layout.features, layout.units);
            let excess = factor.solve(slopes + own.as_ref() * ridge);
            own -= excess;
        }
        Ok(())
    }

    /// HᵀH and −Hᵀe.
    fn output_layer_sums(
        &self,
        w: &[f64],
        rows: Rows,
        token: &CancelToken,
    ) -> Result<(Mat<f64>, Mat<f64>), Cancelled> {
        let layout = self.output_layout();
        let (features, outputs) = (layout.features, layout.units);
        let width = outputs + features;
        let blocks = self.blocks(rows.inputs.nrows());
        let mut sums = vec![0.0; blocks.len() * features * width];
        run(blocks.zip(sums.chunks_mut(features * width)), |(block, sums)| {
            let mut sums = MatMut::from_column_major_slice_mut(sums, features, width);
            let mut chunk = Chunk::new(self, w, width);
            chunks(block, self.chunk_rows()).try_for_each(|span| {
                let selection = RowSelection::Run(span);
                chunk.forward_weighted(rows, &selection);
                chunk.score(rows, &selection, &mut vec![0.0; outputs]);
                chunk.weigh(layout.first_feature, features, self.first_delta() + outputs);
                let hidden = chunk.matrix(layout.first_feature, features).transpose();
                let weighted = chunk.matrix(self.first_delta(), width);
                matmul(&mut sums, Accum::Add, hidden, weighted, 1.0, Par::Seq);
                token.check()
            })
        })?;
        add_up(&mut sums, features * width);
        let sums = MatRef::from_column_major_slice(&sums, features, width);
        let (slopes, gram) = sums.split_at_col(outputs);
        Ok((gram.to_owned(), slopes.to_owned()))
    }
}
