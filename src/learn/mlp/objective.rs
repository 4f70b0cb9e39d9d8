//! A net's loss on some rows, as the optimisers see it.

use std::borrow::Cow;

use faer::Mat;

use crate::cancel::{CancelToken, Cancelled};
use crate::data::Part;
use crate::learn::network::recurrent::with_context;
use crate::math::net::{Loss, Losses, PickedRows, Rows, Shape};
use crate::math::optim::{Objective, Sample, Work};

/// A part as a net's passes take it.
pub fn rows_of(part: &Part) -> Rows<'_> {
    Rows {
        inputs: part.inputs.as_ref(),
        targets: part.targets.as_ref(),
        weights: part.weights.as_deref(),
    }
}

/// The mean loss of a shape on a part, as a function of the weights.
pub struct NetObjective<'a> {
    shape: Cow<'a, Shape>,
    source: RowSource<'a>,
    token: CancelToken,
    latest: Option<Losses>,
    watcher: Option<Watcher<'a>>,
}

/// Is shown the weights at which each gradient is taken, and the rows if they are only a batch.
pub type Watcher<'a> = &'a mut dyn FnMut(&[f64], Option<&[usize]>);

enum RowSource<'a> {
    Plain(Rows<'a>),
    Sample(PickedRows),
    /// With the inputs and the context that the last weights gave them.
    Recurrent(Rows<'a>, Option<Mat<f64>>),
}

impl RowSource<'_> {
    /// The rows without any context.
    fn rows(&self) -> Rows<'_> {
        match self {
            Self::Plain(rows) | Self::Recurrent(rows, _) => *rows,
            Self::Sample(picked) => picked.rows(),
        }
    }

    /// Within a pass of small batches, the context is not worked out afresh for each.
    fn rows_at(&mut self, shape: &Shape, w: &[f64], afresh: bool) -> Rows<'_> {
        let Self::Recurrent(rows, context) = self else { return self.rows() };
        context.take_if(|_| afresh);
        let inputs =
            context.get_or_insert_with(|| with_context(shape, w, rows.inputs, &mut Vec::new()));
        Rows { inputs: Mat::as_ref(inputs), ..*rows }
    }

    fn independent_rows(&self) -> Option<Rows<'_>> {
        if matches!(self, Self::Recurrent(..)) { None } else { Some(self.rows()) }
    }
}

impl<'a> NetObjective<'a> {
    /// A net with more inputs than the rows have is recurrent.
    pub fn new(shape: &'a Shape, part: &'a Part, token: &CancelToken) -> Self {
        let rows = rows_of(part);
        let is_recurrent = shape.inputs() > rows.inputs.ncols();
        let source =
            if is_recurrent { RowSource::Recurrent(rows, None) } else { RowSource::Plain(rows) };
        Self {
            shape: Cow::Borrowed(shape),
            source,
            token: token.clone(),
            latest: None,
            watcher: None,
        }
    }

    /// The same objective, which tells `watcher` what is asked of it.
    pub fn watched(self, watcher: Watcher<'a>) -> Self {
        Self { watcher: Some(watcher), ..self }
    }

    fn tell(&mut self, w: &[f64], batch: Option<&[usize]>) {
        if let Some(watcher) = &mut self.watcher {
            watcher(w, batch);
        }
    }

    /// Each output's share of `loss`, if that was the last one computed. It saves a pass.
    pub fn into_losses(self, loss: f64) -> Option<Losses> {
        self.latest.filter(|latest| latest.mean == loss)
    }
}

impl Objective for NetObjective<'_> {
    fn rows(&self) -> usize {
        self.source.rows().inputs.nrows()
    }

    fn error_count(&self) -> usize {
        self.shape.error_count(self.rows())
    }

    fn is_squared_error(&self) -> bool {
        self.shape.loss_kind() == Loss::Mse
    }

    fn token(&self) -> &CancelToken {
        &self.token
    }

    fn loss(&mut self, w: &[f64]) -> Result<f64, Cancelled> {
        let rows = self.source.rows_at(&self.shape, w, true);
        let losses = self.shape.loss(w, rows, &self.token)?;
        Ok(self.latest.insert(losses).mean)
    }

    fn gradient(&mut self, w: &[f64], gradient: &mut [f64]) -> Result<f64, Cancelled> {
        self.tell(w, None);
        let rows = self.source.rows_at(&self.shape, w, true);
        let losses = self.shape.gradient(w, rows, gradient, &self.token)?;
        Ok(self.latest.insert(losses).mean)
    }

    fn batch_gradient(&mut self, w: &[f64], batch: &[usize], gradient: &mut [f64]) {
        self.tell(w, Some(batch));
        self.shape.batch_gradient(w, self.source.rows_at(&self.shape, w, false), batch, gradient);
    }

    fn gauss_newton(&mut self, w: &[f64]) -> Result<Mat<f64>, Cancelled> {
        self.shape.gauss_newton(w, self.source.rows_at(&self.shape, w, true), &self.token)
    }

    fn jacobian(&mut self, w: &[f64], batch: &[usize]) -> (Mat<f64>, Vec<f64>) {
        let afresh = batch.len() == self.rows();
        self.shape.jacobian(w, self.source.rows_at(&self.shape, w, afresh), batch)
    }

    fn jacobian_rows(&self) -> Option<usize> {
        Some(self.rows() * self.shape.outputs())
    }

    fn rough_gauss_newton(&mut self, w: &[f64]) -> Result<Mat<f64>, Cancelled> {
        self.shape.rough_gauss_newton(w, self.source.rows_at(&self.shape, w, true), &self.token)
    }

    fn anchored_gradient(
        &mut self,
        w: &[f64],
        anchor: &[f64],
        gradient: &mut [f64],
    ) -> Result<Option<f64>, Cancelled> {
        let Some(rows) = self.source.independent_rows() else { return Ok(None) };
        Ok(Some(self.shape.anchored_gradient(w, anchor, rows, gradient, &self.token)?.mean))
    }

    fn work(&self, _weights: usize) -> Work {
        let gauss_newton = self.shape.gauss_newton_flops(1);
        Work { gradient: self.shape.gradient_flops(), gauss_newton }
    }

    fn importance(&self) -> Option<Vec<f64>> {
        Some(self.source.independent_rows()?.importance())
    }

    fn over(&self, sample: &Sample) -> Option<Box<dyn Objective>> {
        let picked = self.source.independent_rows()?.pick(&sample.rows, &sample.factors);
        Some(Box::new(NetObjective {
            shape: Cow::Owned(Shape::clone(&self.shape)),
            source: RowSource::Sample(picked),
            token: self.token.clone(),
            latest: None,
            watcher: None,
        }))
    }

    fn weight_inputs(&self) -> Option<Vec<Option<usize>>> {
        Some(self.shape.weight_inputs())
    }
}
