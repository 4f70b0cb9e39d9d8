//! Ridge or logistic regression on the features, and for a designed experiment on their products.

use std::borrow::Cow;

use faer::MatRef;

use super::fitting::{Fitted, Fitting, with_linear_output};
use crate::cancel::Cancelled;
use crate::data::Part;
use crate::learn::network::blend::Member;
use crate::learn::network::feature_map::{FeatureMap, is_graded, sorted_sample};
use crate::learn::{fit_linear, refit_by_evidence};
use crate::math::linalg::{Cholesky, add_to_diagonal, gram, product};
use crate::math::net::{Loss, Net, Trends};

/// A design has hardly more rows than terms, too few to choose a penalty on folds.
const MOST_DESIGNED_ROWS: usize = 200;

/// The linear baseline as a member; none if it would be too large.
pub fn fit_plane(fitting: &Fitting) -> Option<Fitted> {
    let data = fitting.data;
    let mut rows = Cow::Borrowed(&data.train);
    loop {
        let net = with_linear_output(&fit_linear(&rows, data)?)?;
        let Some(input) = data.trends.as_ref().and_then(|trends| against_trend(&net, trends))
        else {
            return Some(fitting.answered_by(Member::new(Vec::new(), net)));
        };
        // A constant gets no slope.
        rows.to_mut().inputs.col_mut(input).fill(0.0);
    }
}

/// An input whose slope has the wrong sign, if any has.
fn against_trend(plane: &Net, trends: &Trends) -> Option<usize> {
    let signed = plane.weights.iter().zip(plane.shape.signs(trends));
    let mut weights = signed.zip(plane.shape.weight_inputs());
    weights.find(|&((weight, sign), _)| weight * f64::from(sign) < 0.0)?.1
}

/// The response surface of Box and Wilson (1951).
pub fn fit_quadratic(fitting: &Fitting) -> Result<Option<Fitted>, Cancelled> {
    let products = products(fitting.fit.inputs);
    let rows = Part { inputs: products.apply(fitting.fit.inputs), ..fitting.data.train.clone() };
    let Some(mut net) = fit_linear(&rows, fitting.data).as_ref().and_then(with_linear_output)
    else {
        return Ok(None);
    };
    if fitting.loss == Loss::Mse && rows.rows() <= MOST_DESIGNED_ROWS {
        net = refit_by_evidence(net, &rows, fitting.token)?;
    }
    Ok(Some(fitting.answered_by(Member::new(vec![products], net))))
}

/// The rows of the units without which a quadratic would not be determined, such as the centre
/// runs of a Box-Behnken design. None if they are not a small part of the rows.
pub fn indispensable_rows(rows: &Part) -> Vec<usize> {
    let mut terms = products(rows.inputs.as_ref()).apply(rows.inputs.as_ref());
    terms.resize_with(terms.nrows(), terms.ncols() + 1, |_, _| 1.0);
    let mut moments = gram(&terms);
    add_to_diagonal(&mut moments, 1e-9);
    let Some(factor) = Cholesky::of(moments) else { return Vec::new() };
    let hat = product(&terms, factor.solve(terms.transpose()));
    // A unit of copies decides its own fitted value alone if its leverages sum to 1.
    let is_indispensable = |&row: &usize| {
        let unit = (0..rows.rows()).filter(|&other| rows.units[other] == rows.units[row]);
        let copies = unit.map(|other| {
            (rows.inputs.row(other) == rows.inputs.row(row)).then_some(hat[(row, other)])
        });
        copies.sum::<Option<f64>>().is_some_and(|leverage| leverage > 0.9999)
    };
    let found: Vec<usize> = (0..rows.rows()).filter(is_indispensable).collect();
    if 3 * found.len() <= rows.rows() { found } else { Vec::new() }
}

/// Of every pair of columns, and every square but those of columns with two levels.
fn products(rows: MatRef<f64>) -> FeatureMap {
    let all = (0..rows.ncols()).flat_map(|a| (a..rows.ncols()).map(move |b| (a, b)));
    FeatureMap::Products(
        all.filter(|&(a, b)| a != b || is_graded(&sorted_sample(rows, a))).collect(),
    )
}
