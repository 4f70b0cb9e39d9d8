//! Levenberg-Marquardt: solve (JᵀJ + mu·I)·dw = Jᵀe, raising mu until the loss falls.
//!
//! With fewer errors than weights the same step is dw = Jᵀ(JJᵀ + mu·I)⁻¹e, from a smaller system.
//! Hagan and Menhaj, "Training feedforward networks with the Marquardt algorithm", 1994.

use serde::{Deserialize, Serialize};

use crate::cancel::Cancelled;
use crate::optim::Info;
use crate::optim::algorithm::{Algorithm, Epoch, Move, Probe};
use crate::optim::cholesky::{Factor, Room, row_products};
use crate::optim::damping::{self, MU, MU_DEC, MU_INC, MU_MAX};
use crate::optim::settings::DECAY;
use crate::optim::vector::dot;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lm {
    #[serde(skip)]
    rooms: [Room; 2],
}

impl Algorithm for Lm {
    const INFO: Info = Info {
        name: "lm",
        aliases: &["trainlm", "levenberg-marquardt"],
        about: "Levenberg-Marquardt: the fastest for up to a few thousand weights",
        knobs: &[MU, MU_DEC, MU_INC, MU_MAX, DECAY],
        // Two for the normal equations. The dual form holds J as well, and all three are smaller.
        square_matrices: 3,
        ..Info::GAUSS_NEWTON
    };

    fn step(&mut self, from: &Probe, epoch: &mut Epoch) -> Result<Move, Cancelled> {
        let has_few_errors = epoch.objective.error_count() < from.weights().len();
        if has_few_errors && epoch.objective.is_squared_error() && epoch.decay == 0.0 {
            return self.dual_step(from, epoch);
        }
        let gauss_newton = epoch.objective.gauss_newton(from.weights())?;
        damping::search_normal_equations(from, epoch, &gauss_newton, 1.0, &mut self.rooms)
    }
}

impl Lm {
    fn dual_step(&mut self, from: &Probe, epoch: &mut Epoch) -> Result<Move, Cancelled> {
        let rows: Vec<usize> = (0..epoch.objective.rows()).collect();
        let (jacobian, errors) = epoch.objective.jacobian(from.weights(), &rows);
        let products = row_products(jacobian.as_ref(), epoch.objective.token())?;
        damping::search(from, epoch, |mu| {
            let shares = Factor::new(&products, mu, &mut self.rooms[0])?.solve(&errors);
            Some((0..jacobian.ncols()).map(|j| dot(jacobian.col_as_slice(j), &shares)).collect())
        })
    }
}
