//! Levenberg-Marquardt: solve (JᵀJ + mu·I)·dw = Jᵀe, raising mu until the loss falls.
//!
//! With fewer errors than weights the same step is dw = Jᵀ(JJᵀ + mu·I)⁻¹e, from a smaller system.
//! Hagan and Menhaj, "Training feedforward networks with the Marquardt algorithm", 1994.

use serde::{Deserialize, Serialize};

use crate::cancel::Cancelled;
use crate::math::optim::Info;
use crate::math::optim::algorithm::{Algorithm, CostedPoint, EpochContext, Move};
use crate::math::optim::cholesky::Workspace;
use crate::math::optim::damping::{self, MU, MU_DEC, MU_INC, MU_MAX};
use crate::math::optim::linear_system::LinearSystem;
use crate::math::optim::settings::DECAY;

/// Remembers nothing but mu, which is a setting.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lm {
    #[serde(skip)]
    workspaces: [Workspace; 2],
}

impl Algorithm for Lm {
    const INFO: Info = Info {
        name: "lm",
        aliases: &["trainlm", "levenberg-marquardt"],
        about: "Levenberg-Marquardt: the fastest for up to a few thousand weights",
        settings: &[MU, MU_DEC, MU_INC, MU_MAX, DECAY],
        // Two for the normal equations. The dual form holds J as well, and all three are smaller.
        square_matrices: 3,
        ..Info::GAUSS_NEWTON
    };

    fn step(&mut self, from: &CostedPoint, epoch: &mut EpochContext) -> Result<Move, Cancelled> {
        let system = LinearSystem::exact(epoch.objective, from.weights())?;
        damping::search_system(from, epoch, &system, 1.0, &mut self.workspaces)
    }
}
