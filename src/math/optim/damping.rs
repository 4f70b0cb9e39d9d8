//! The search for a damping mu that `lm` and `br` share.
//!
//! While mu ≤ mu_max, try the step for that mu. If the cost is strictly lower, move there and
//! multiply mu by mu_dec; otherwise multiply it by mu_inc. A held mu gets a single attempt.

use std::ops::Range;

use super::algorithm::{CostedPoint, EpochContext, Move};
use super::cholesky::{PARALLEL_FROM, Workspace};
use super::linear_system::LinearSystem;
use super::settings::Settings;
use crate::cancel::Cancelled;
use crate::math::vector::scaled;
use crate::setting::{Setting, Step};

/// The setting `mu`, with an algorithm's own default.
pub const fn damping(default: f64) -> Setting {
    let help = "Damping: the higher, the shorter and safer the step";
    Setting::new("mu", default, [1e-20, 1e30], Step::Decade, help).adapting()
}

/// With the default of MATLAB's `trainlm`, as have the next three.
pub const MU: Setting = damping(0.001);
/// Applied after a step is taken.
pub const MU_DEC: Setting =
    Setting::new("mu_dec", 0.1, [1e-6, 1.0], Step::Ladder, "Multiplies mu after a good step");
/// Applied after an attempt fails.
pub const MU_INC: Setting =
    Setting::new("mu_inc", 10.0, [1.1, 1e6], Step::Ladder, "Multiplies mu after a failed trial");
/// Past it, the epoch ends in [`Move::MuLimit`].
pub const MU_MAX: Setting =
    Setting::new("mu_max", 1e10, [1e-20, 1e20], Step::Decade, "Training stops when mu passes this");

/// Systems that are worth a second thread, but too small to be factorised by several.
const LOOK_AHEAD: Range<usize> = 200..PARALLEL_FROM;

/// `step_for(mu)` gives dw, or nothing if the system is singular.
fn search(
    from: &CostedPoint,
    epoch: &mut EpochContext,
    mut step_for: impl FnMut(f64) -> Option<Vec<f64>>,
) -> Result<Move, Cancelled> {
    let [mut mu, decrease, increase, limit] = epoch.values([&MU, &MU_DEC, &MU_INC, &MU_MAX]);
    let held = epoch.settings.is_held(&MU);
    while held || mu <= limit {
        epoch.objective.token().check()?;
        if let Some(step) = step_for(mu) {
            // Taking the gradient with the loss spares an accepted step a second pass.
            let attempt = epoch.evaluate_along(from, 1.0, &step)?;
            if attempt.cost < from.cost {
                epoch.settings.adapt(&MU, mu * decrease);
                return Ok(Move::To(attempt));
            }
        }
        if held {
            return Ok(Move::Refused);
        }
        mu *= increase;
    }
    epoch.settings.adapt(&MU, mu);
    Ok(Move::MuLimit)
}

/// Searches on (JᵀJ + (N·decay + mu_scale·mu)·I)·dw = Jᵀe − N·decay·w, whose right side is −N/2
/// times the cost's gradient.
pub fn search_system(
    from: &CostedPoint,
    epoch: &mut EpochContext,
    system: &LinearSystem,
    mu_scale: f64,
    [workspace, spare_workspace]: &mut [Workspace; 2],
) -> Result<Move, Cancelled> {
    let errors = epoch.objective.error_count() as f64;
    let ridge = errors * epoch.decay;
    let right = scaled(-errors / 2.0, from.gradient());
    let solve = |mu: f64, workspace: &mut Workspace| {
        Some(system.damped(ridge + mu_scale * mu, workspace)?.step(&right, ridge, from.weights()))
    };
    // Most epochs need a second attempt, which an idle thread can prepare beside the first.
    let looks_ahead = LOOK_AHEAD.contains(&system.size())
        && rayon::current_num_threads() > 1
        && !epoch.settings.is_held(&MU);
    let increase = epoch.settings.of(&MU_INC);
    let mut prepared = None;
    search(from, epoch, |mu| match prepared.take() {
        Some(step) => step,
        None if looks_ahead => {
            let (step, next) =
                rayon::join(|| solve(mu, workspace), || solve(mu * increase, spare_workspace));
            prepared = Some(next);
            step
        }
        None => solve(mu, workspace),
    })
}

/// If mu has passed its limit, starts it again. A limit below the default is raised to that, as
/// the same attempts would only fail once more.
pub fn lift(settings: &mut Settings) {
    if let (Some(mu), Some(limit)) = (settings.get(&MU.name), settings.get(&MU_MAX.name))
        && mu > limit
    {
        settings.adapt(&MU, MU.default);
        settings.adapt(&MU_MAX, limit.max(MU_MAX.default));
    }
}
