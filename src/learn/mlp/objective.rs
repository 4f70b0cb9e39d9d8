//! A net's loss on some rows, as the optimisers see it.

use faer::Mat;

use crate::data::Part;
use crate::net::{Loss, Losses, Rows, Shape};
use crate::optim::Objective;
use crate::watch::{Cancelled, Watch};

pub fn rows_of(part: &Part) -> Rows<'_> {
    Rows {
        inputs: part.inputs.as_ref(),
        targets: part.targets.as_ref(),
        weights: part.weights.as_deref(),
    }
}

pub struct NetObjective<'a> {
    shape: &'a Shape,
    rows: Rows<'a>,
    watch: &'a Watch,
    latest: Option<Losses>,
}

impl<'a> NetObjective<'a> {
    pub fn new(shape: &'a Shape, rows: Rows<'a>, watch: &'a Watch) -> Self {
        Self { shape, rows, watch, latest: None }
    }

    /// Each output's share of `loss`, if that was the last one computed. It saves a pass.
    pub fn into_losses(self, loss: f64) -> Option<Losses> {
        self.latest.filter(|latest| latest.mean == loss)
    }
}

impl Objective for NetObjective<'_> {
    fn rows(&self) -> usize {
        self.rows.inputs.nrows()
    }

    fn error_count(&self) -> usize {
        self.shape.error_count(self.rows())
    }

    fn is_squared_error(&self) -> bool {
        self.shape.loss_kind() == Loss::Mse
    }

    fn watch(&self) -> &Watch {
        self.watch
    }

    fn loss(&mut self, w: &[f64]) -> Result<f64, Cancelled> {
        Ok(self.latest.insert(self.shape.loss(w, self.rows, self.watch)?).mean)
    }

    fn gradient(&mut self, w: &[f64], gradient: &mut [f64]) -> Result<f64, Cancelled> {
        Ok(self.latest.insert(self.shape.gradient(w, self.rows, gradient, self.watch)?).mean)
    }

    fn batch_gradient(&mut self, w: &[f64], batch: &[usize], gradient: &mut [f64]) {
        self.shape.batch_gradient(w, self.rows, batch, gradient);
    }

    fn gauss_newton(&mut self, w: &[f64]) -> Result<Mat<f64>, Cancelled> {
        self.shape.gauss_newton(w, self.rows, self.watch)
    }

    fn jacobian(&mut self, w: &[f64], batch: &[usize]) -> (Mat<f64>, Vec<f64>) {
        self.shape.jacobian(w, self.rows, batch)
    }
}
