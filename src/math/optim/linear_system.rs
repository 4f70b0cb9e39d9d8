//! An objective linearised at some weights: the damped system (JᵀJ + shift·M)·dw = b.
//!
//! M is a diagonal *metric*, by default I. The primal form factors that P × P matrix. With fewer
//! errors than weights the dual form factors the smaller K = AAᵀ + shift·I, where A = J·M^(−½):
//!
//! ```text
//! (AᵀA + shift·I)⁻¹ = (I − AᵀK⁻¹A) / shift
//! ```
//!
//! A system over a sample of the rows is scaled up to stand for all of them.

use faer::Mat;

use super::Objective;
use super::cholesky::{CholeskyFactor, Precision, Workspace, row_products};
use crate::cancel::{CancelToken, Cancelled};
use crate::math::vector::{add, dot};

/// The system without its shift, so that it serves every attempt of an epoch.
#[derive(Debug)]
pub struct LinearSystem {
    form: Form,
    metric: Vec<f64>,
    precision: Precision,
    /// All rows over those that it was made from.
    scale: f64,
}

#[derive(Debug)]
enum Form {
    Primal(Mat<f64>),
    Dual { a: Mat<f64>, errors: Vec<f64>, products: Mat<f64> },
}

impl LinearSystem {
    /// Over all the rows, in f64, with no metric, in the smaller form.
    pub fn exact(objective: &mut dyn Objective, w: &[f64]) -> Result<Self, Cancelled> {
        let metric = vec![1.0; w.len()];
        if objective.jacobian_rows().is_some_and(|rows| rows < w.len()) {
            Self::dual(objective, w, metric)
        } else {
            Self::primal(objective, w, metric, Precision::Double)
        }
    }

    /// From JᵀJ, which any objective can give.
    pub fn primal(
        objective: &mut dyn Objective,
        w: &[f64],
        metric: Vec<f64>,
        precision: Precision,
    ) -> Result<Self, Cancelled> {
        let matrix = match precision {
            Precision::Single => objective.rough_gauss_newton(w)?,
            Precision::Double => objective.gauss_newton(w)?,
        };
        Ok(Self { form: Form::Primal(matrix), metric, precision, scale: 1.0 })
    }

    /// For an objective that has [`Objective::jacobian_rows`]. It is always in f64, as its
    /// solution is a small difference of large terms.
    pub fn dual(
        objective: &mut dyn Objective,
        w: &[f64],
        metric: Vec<f64>,
    ) -> Result<Self, Cancelled> {
        let rows: Vec<usize> = (0..objective.rows()).collect();
        let (mut a, errors) = objective.jacobian(w, &rows);
        for (j, entry) in metric.iter().enumerate().filter(|&(_, &entry)| entry != 1.0) {
            let gain = entry.sqrt().recip();
            for slope in a.col_as_slice_mut(j).iter_mut() {
                *slope *= gain;
            }
        }
        let products = row_products(a.as_ref(), objective.token())?;
        let form = Form::Dual { a, errors, products };
        Ok(Self { form, metric, precision: Precision::Double, scale: 1.0 })
    }

    /// The same, as if each row had come `scale` times.
    pub fn scaled(self, scale: f64) -> Self {
        Self { scale, ..self }
    }

    fn matrix(&self) -> &Mat<f64> {
        match &self.form {
            Form::Primal(matrix) | Form::Dual { products: matrix, .. } => matrix,
        }
    }

    /// The order of the matrix that is factored.
    pub fn size(&self) -> usize {
        self.matrix().nrows()
    }

    /// The mean diagonal entry of M⁻¹·JᵀJ, against which a shift is large or small.
    pub fn mean_curvature(&self) -> f64 {
        let each = (0..self.size()).map(|i| self.matrix()[(i, i)] / self.diagonal_metric(i));
        self.scale * each.sum::<f64>() / self.metric.len() as f64
    }

    fn diagonal_metric(&self, i: usize) -> f64 {
        match self.form {
            Form::Primal(_) => self.metric[i],
            Form::Dual { .. } => 1.0,
        }
    }

    /// Gives `None` if the system is singular to working precision.
    pub fn damped<'a>(&'a self, shift: f64, workspace: &'a mut Workspace) -> Option<Damped<'a>> {
        let shift = shift / self.scale;
        let shifts = |i| shift * self.diagonal_metric(i);
        let factor = CholeskyFactor::new(self.matrix(), shifts, self.precision, workspace)?;
        Some(Damped { system: self, factor, shift })
    }
}

/// A system factored for one shift.
pub struct Damped<'a> {
    system: &'a LinearSystem,
    factor: CholeskyFactor<'a>,
    /// Beside the unscaled matrix.
    shift: f64,
}

impl Damped<'_> {
    /// The dw for a right side b.
    pub fn solve(&self, right: &[f64]) -> Vec<f64> {
        let LinearSystem { form, metric, scale, .. } = self.system;
        let Form::Dual { a, .. } = form else {
            return self.factor.solve(right).iter().map(|x| x / scale).collect();
        };
        let right: Vec<f64> = right.iter().zip(metric).map(|(b, m)| b / m.sqrt()).collect();
        let shares = self.factor.solve(&times(a, &right));
        let rest = |j: usize| right[j] - dot(a.col_as_slice(j), &shares);
        (0..right.len()).map(|j| rest(j) / (metric[j].sqrt() * self.shift * scale)).collect()
    }

    /// The dw of a [`LinearSystem::exact`] system for b = Jᵀe − ridge·w, which the caller gives as
    /// `right`. The dual form starts from e instead, which stays accurate however small the shift:
    /// dw = JᵀK⁻¹(e + c·J·w) − c·w, with c = ridge/shift.
    pub fn step(&self, right: &[f64], ridge: f64, w: &[f64]) -> Vec<f64> {
        let Form::Dual { a, errors, .. } = &self.system.form else {
            return self.solve(right);
        };
        let pull = ridge / self.shift;
        let mut errors = errors.clone();
        if ridge > 0.0 {
            add(&mut errors, pull, &times(a, w));
        }
        let shares = self.factor.solve(&errors);
        (0..w.len()).map(|j| dot(a.col_as_slice(j), &shares) - pull * w[j]).collect()
    }

    /// For each weight, how far the rows and not the shift determine it, from 0 to 1: the diagonal
    /// of (JᵀJ + shift·M)⁻¹·JᵀJ.
    pub fn determined(&self, token: &CancelToken) -> Result<Vec<f64>, Cancelled> {
        match &self.system.form {
            Form::Dual { a, .. } => self.factor.quadratic_forms(a.as_ref(), token),
            Form::Primal(_) => {
                let inverse = self.factor.diagonal_of_inverse(token)?;
                let each = inverse.iter().zip(&self.system.metric);
                Ok(each.map(|(inverse, metric)| 1.0 - self.shift * metric * inverse).collect())
            }
        }
    }
}

fn times(a: &Mat<f64>, vector: &[f64]) -> Vec<f64> {
    let mut product = vec![0.0; a.nrows()];
    for (j, &factor) in vector.iter().enumerate() {
        add(&mut product, factor, a.col_as_slice(j));
    }
    product
}
