//! A net's loss on some rows, as the optimisers see it.

use faer::Mat;

use crate::cancel::{CancelToken, Cancelled};
use crate::data::Part;
use crate::learn::network::recurrent::with_context;
use crate::net::{Loss, Losses, Rows, Shape};
use crate::optim::Objective;

pub fn rows_of(part: &Part) -> Rows<'_> {
    Rows {
        inputs: part.inputs.as_ref(),
        targets: part.targets.as_ref(),
        weights: part.weights.as_deref(),
    }
}

pub struct NetObjective<'a> {
    shape: &'a Shape,
    part: &'a Part,
    token: &'a CancelToken,
    /// For a recurrent net: the rows with the context that the last weights gave them.
    context: Option<Mat<f64>>,
    latest: Option<Losses>,
}

impl<'a> NetObjective<'a> {
    /// A net with more inputs than the rows have is recurrent.
    pub fn new(shape: &'a Shape, part: &'a Part, token: &'a CancelToken) -> Self {
        Self { shape, part, token, context: None, latest: None }
    }

    /// Within a pass of small batches, the context is not worked out afresh for each.
    fn rows_at(&mut self, w: &[f64], afresh: bool) -> Rows<'_> {
        let rows = rows_of(self.part);
        if self.shape.inputs() > rows.inputs.ncols() && (afresh || self.context.is_none()) {
            self.context = Some(with_context(self.shape, w, rows.inputs, &mut Vec::new()));
        }
        Rows { inputs: self.context.as_ref().map_or(rows.inputs, Mat::as_ref), ..rows }
    }

    /// Each output's share of `loss`, if that was the last one computed. It saves a pass.
    pub fn into_losses(self, loss: f64) -> Option<Losses> {
        self.latest.filter(|latest| latest.mean == loss)
    }
}

impl Objective for NetObjective<'_> {
    fn rows(&self) -> usize {
        self.part.rows()
    }

    fn error_count(&self) -> usize {
        self.shape.error_count(self.rows())
    }

    fn is_squared_error(&self) -> bool {
        self.shape.loss_kind() == Loss::Mse
    }

    fn token(&self) -> &CancelToken {
        self.token
    }

    fn loss(&mut self, w: &[f64]) -> Result<f64, Cancelled> {
        let (shape, token) = (self.shape, self.token);
        let losses = shape.loss(w, self.rows_at(w, true), token)?;
        Ok(self.latest.insert(losses).mean)
    }

    fn gradient(&mut self, w: &[f64], gradient: &mut [f64]) -> Result<f64, Cancelled> {
        let (shape, token) = (self.shape, self.token);
        let losses = shape.gradient(w, self.rows_at(w, true), gradient, token)?;
        Ok(self.latest.insert(losses).mean)
    }

    fn batch_gradient(&mut self, w: &[f64], batch: &[usize], gradient: &mut [f64]) {
        self.shape.batch_gradient(w, self.rows_at(w, false), batch, gradient);
    }

    fn gauss_newton(&mut self, w: &[f64]) -> Result<Mat<f64>, Cancelled> {
        let (shape, token) = (self.shape, self.token);
        shape.gauss_newton(w, self.rows_at(w, true), token)
    }

    fn jacobian(&mut self, w: &[f64], batch: &[usize]) -> (Mat<f64>, Vec<f64>) {
        self.shape.jacobian(w, self.rows_at(w, batch.len() == self.part.rows()), batch)
    }
}
