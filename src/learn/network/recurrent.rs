//! An Elman net as a feed-forward one: its first layer takes the inputs, and after them its own
//! outputs from the row before, which are 0 at the start.

use faer::{Mat, MatRef};

use crate::cancel::uncancellable;
use crate::math::net::Shape;

/// How many of a net's inputs are its context.
pub fn context_size(shape: &Shape) -> usize {
    shape.layers()[0].units
}

/// Consecutive rows, each followed by its context. `state` moves on to that of the next row.
pub fn with_context(
    shape: &Shape,
    weights: &[f64],
    inputs: MatRef<f64>,
    state: &mut Vec<f64>,
) -> Mat<f64> {
    let hidden = Shape::new(shape.inputs(), shape.layers()[..1].to_vec(), false);
    let hidden = hidden.expect("the first layer of a net is a net");
    let weights = &weights[..hidden.weight_count()];
    let width = inputs.ncols();
    state.resize(context_size(shape), 0.0);
    let mut rows = Mat::zeros(inputs.nrows(), shape.inputs());
    let mut row = Mat::zeros(1, shape.inputs());
    for at in 0..inputs.nrows() {
        row.row_mut(0).subcols_mut(0, width).copy_from(inputs.row(at));
        for (unit, &output) in state.iter().enumerate() {
            row[(0, width + unit)] = output;
        }
        rows.row_mut(at).copy_from(row.row(0));
        let outputs = uncancellable(|token| hidden.forward(weights, row.as_ref(), token));
        for (state, &output) in state.iter_mut().zip(outputs.row(0).iter()) {
            *state = output;
        }
    }
    rows
}
