//! The recipes that are worth trying on a problem.

use super::model::{Tap, Wiring};
use super::problem::Identification;
use super::recipe::Structure;

/// Past this, an epoch of Levenberg-Marquardt is too slow for a search.
const MOST_WEIGHTS: usize = 700;

/// The orders that are tried for each form, and the hidden layers that are tried with each.
struct Grid {
    narx: &'static [usize],
    state_space: &'static [usize],
    /// Each is a number of units, and whether the outputs saturate.
    sizes: &'static [(usize, bool)],
}

const SHORT_GRID: Grid = Grid {
    narx: &[1, 2, 3, 5, 8],
    state_space: &[1, 2, 3, 4, 6],
    sizes: &[(0, false), (3, false), (3, true), (6, true)],
};
const LONG_GRID: Grid =
    Grid { narx: &[2, 4, 10], state_space: &[2, 3, 4, 6, 7, 8], sizes: &[(12, false)] };

/// The two kinds of system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SystemForm {
    Narx,
    StateSpace,
}

/// What the user has settled. The rest is chosen.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StructureSpec {
    pub form: Option<SystemForm>,
    /// The delays of the outputs, which only a NARX net has.
    pub lags: Option<Vec<usize>>,
    pub drive: Option<Vec<Tap>>,
    pub states: Option<usize>,
    pub units: Option<usize>,
}

impl StructureSpec {
    fn allows(&self, form: SystemForm) -> bool {
        let implied = if self.states.is_some() {
            Some(SystemForm::StateSpace)
        } else {
            self.lags.as_ref().map(|_| SystemForm::Narx)
        };
        self.form.or(implied).is_none_or(|only| only == form)
    }

    /// Whether a recipe that was chosen earlier is still one that could be.
    pub fn admits(&self, Structure { wiring, units, .. }: &Structure) -> bool {
        let form = if wiring.states == 0 { SystemForm::Narx } else { SystemForm::StateSpace };
        let lags =
            |lags: &Vec<usize>| wiring.feedback == Tap::on(0..wiring.outputs, |_| lags.clone());
        self.allows(form)
            && self.lags.as_ref().is_none_or(lags)
            && self.drive.as_ref().is_none_or(|drive| *drive == wiring.drive)
            && self.states.is_none_or(|states| states == wiring.states)
            && self.units.is_none_or(|given| given == *units)
    }

    fn wiring(
        &self,
        form: SystemForm,
        outputs: usize,
        order: usize,
        dead_times: &[usize],
    ) -> Wiring {
        let order = self.lags.as_ref().map_or(order, Vec::len);
        let mut wiring = match form {
            SystemForm::Narx => Wiring::narx(outputs, order, dead_times),
            SystemForm::StateSpace => {
                Wiring::state_space(outputs, self.states.unwrap_or(order + outputs - 1), dead_times)
            }
        };
        if let (SystemForm::Narx, Some(lags)) = (form, &self.lags) {
            wiring.feedback = Tap::on(0..outputs, |_| lags.iter().copied());
        }
        if let Some(drive) = &self.drive {
            wiring.drive.clone_from(drive);
        }
        wiring
    }
}

impl Identification<'_> {
    /// Each kind at several orders, the simplest first. There is always one.
    pub fn candidates(&self, given: &StructureSpec) -> Vec<Structure> {
        use SystemForm::{Narx, StateSpace};
        let is_long = self.is_long;
        let Grid { narx, state_space, sizes } = if is_long { LONG_GRID } else { SHORT_GRID };
        let found = self.dead_times();

        let mut recipes: Vec<Structure> = Vec::new();
        let narx = narx.iter().map(|&order| (Narx, order));
        let orders = narx.chain(state_space.iter().map(|&order| (StateSpace, order)));
        for (form, order) in orders.filter(|&(form, _)| given.allows(form)) {
            for dead_times in &worth_trying(&found, order, is_long) {
                let wiring = given.wiring(form, self.data.outputs.ncols(), order, dead_times);
                for &(units, saturates) in sizes {
                    let fits = |&units: &usize| wiring.weight_count(units) <= MOST_WEIGHTS;
                    let units = given.units.or((0..=units).rfind(fits)).unwrap_or(0);
                    let recipe = Structure { wiring: wiring.clone(), units, saturates };
                    if !recipes.contains(&recipe) && (recipes.is_empty() || self.affords(order)) {
                        recipes.push(recipe);
                    }
                }
            }
        }
        recipes
    }
}

/// Many rows reveal effects so slight that the test for a dead time passes them over. A long record
/// therefore does without one wherever the order is high enough to take it in.
fn worth_trying(found: &[usize], order: usize, is_long: bool) -> Vec<Vec<usize>> {
    let longest = found.iter().copied().max().unwrap_or(0);
    let mut dead_times = Vec::new();
    if !is_long || 2 * longest > order {
        dead_times.push(found.to_vec());
    }
    if is_long && longest <= order {
        dead_times.push(vec![0; found.len()]);
    }
    dead_times
}
