//! A net's loss on some rows, as the optimisers see it.

use std::borrow::Cow;

use faer::Mat;

use crate::cancel::{CancelToken, Cancelled};
use crate::data::Part;
use crate::learn::network::recurrent::with_context;
use crate::math::net::{CellRules, Link, Loss, Losses, PickedRows, Rows, Shape};
use crate::math::optim::{Objective, Sample, Signed, Signs, Work};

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
        Self::of_rows(shape, part.as_rows(), token)
    }

    /// The same, of any rows.
    pub fn of_rows(shape: &'a Shape, rows: Rows<'a>, token: &CancelToken) -> Self {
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

    /// Does some work on it, in the parameters that keep the `signs`. Also gives the last losses that
    /// were computed, if they are at hand, which may save a pass.
    pub fn under<T>(
        mut self,
        signs: &Signs,
        work: impl FnOnce(&mut dyn Objective) -> T,
    ) -> (T, Option<Losses>) {
        if signs.are_free() {
            return (work(&mut self), self.latest);
        }
        (work(&mut Signed { signs: signs.clone(), of_weights: Box::new(self) }), None)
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
        let are_odds = |cells: &CellRules| cells.links().iter().all(|&link| link == Link::Logit);
        self.shape.loss_kind() == Loss::Mse && !self.source.rows().cells.is_some_and(are_odds)
    }

    fn measured_count(&self) -> usize {
        self.source.rows().cells.map_or(self.error_count(), CellRules::measured)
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

    fn project(&mut self, w: &mut [f64], decay: f64) -> Result<(), Cancelled> {
        let Some(rows) = self.source.independent_rows() else { return Ok(()) };
        self.shape.solve_output_layer(w, rows, decay * self.error_count() as f64, &self.token)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::net::Activation::{Purelin, Softmax, Tansig};
    use crate::math::net::tests::{RandomNet, assert_close};
    use crate::math::net::{Net, Trends};

    #[test]
    fn any_parameters_keep_the_trends_and_have_the_slopes_of_their_loss() {
        for (seed, last, outputs) in [(1, Purelin, vec![1, 1]), (2, Softmax, vec![1, -1])] {
            let case = RandomNet::new(3, &[(4, Tansig), (3, Tansig), (2, last)], true, 30, seed);
            let Net { shape, weights: theta } = &case.net;
            let signs = Signs(shape.signs(&Trends { inputs: vec![1, 0, -1], outputs }));
            let net = Net { shape: shape.clone(), weights: signs.weights(theta) };
            for (back, theta) in signs.parameters(&net.weights).into_iter().zip(theta) {
                assert_close(back, *theta, 1e-12);
            }
            for step in [[0.5, 0.0, 0.0], [0.0, 0.0, -30.0]] {
                let moved = Mat::from_fn(30, 3, |row, at| case.inputs[(row, at)] + step[at]);
                let rises = net.predict(moved.as_ref()) - net.predict(case.inputs.as_ref());
                assert!(rises.col(0).iter().all(|&rise| rise >= 0.0));
            }

            let objective = NetObjective::of_rows(shape, case.rows(), &CancelToken::default());
            objective.under(&signs, |objective| {
                let mut gradient = vec![0.0; theta.len()];
                objective.gradient(theta, &mut gradient).unwrap();
                let (jacobian, errors) = objective.jacobian(theta, &Vec::from_iter(0..30));
                let products = jacobian.transpose() * &jacobian;
                let matrix = objective.gauss_newton(theta).unwrap();
                for (index, &slope) in gradient.iter().enumerate() {
                    let [before, after] = [-1e-6, 1e-6].map(|by| {
                        let mut moved = theta.clone();
                        moved[index] += by;
                        objective.loss(&moved).unwrap()
                    });
                    assert_close(slope, (after - before) / 2e-6, 1e-7);
                    let pull = crate::math::vector::dot(jacobian.col_as_slice(index), &errors);
                    assert_close(slope, -2.0 * pull / objective.error_count() as f64, 1e-11);
                    for row in index..theta.len() {
                        assert_close(matrix[(row, index)], products[(row, index)], 1e-11);
                    }
                }
            });
        }
    }
}
