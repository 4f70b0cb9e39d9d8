//! Derivatives against finite differences, and systems whose answers are known.

use faer::Mat;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::model::Wiring;
use super::*;
use crate::cancel::CancelToken;
use crate::math::optim::Objective;
use crate::math::vector::dot;

/// Two inputs and two outputs that feed each other, the second input after a dead time of 3.
struct Plant {
    inputs: Mat<f64>,
    outputs: Mat<f64>,
    token: CancelToken,
}

impl Plant {
    fn new(rows: usize, bend: fn(f64) -> f64) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let inputs = Mat::from_fn(rows, 2, |_, _| rng.random_range(-1.0..1.0));
        let mut y = Mat::<f64>::zeros(rows, 2);
        for t in 3..rows {
            y[(t, 0)] = 0.6 * y[(t - 1, 0)] - 0.2 * y[(t - 1, 1)] + 0.5 * bend(inputs[(t, 0)]);
            y[(t, 1)] = 0.3 * y[(t - 1, 0)] + 0.5 * y[(t - 1, 1)] + 0.4 * inputs[(t - 3, 1)];
        }
        Self { inputs, outputs: y, token: CancelToken::default() }
    }

    fn identification(&self, stretches: &[Stretch]) -> Identification<'_> {
        let data = Signals { inputs: self.inputs.as_ref(), outputs: self.outputs.as_ref() };
        Identification::new(data, stretches, 10, &self.token)
    }
}

#[test]
fn the_gradient_and_the_jacobian_match_finite_differences() {
    let mut plant = Plant::new(90, f64::tanh);
    // One is missing from a warm-up, and one from a free run.
    plant.outputs[(4, 1)] = f64::NAN;
    plant.outputs[(30, 0)] = f64::NAN;
    let stretches = vec![Stretch { start: 0, free: 10..50 }, Stretch { start: 50, free: 56..90 }];
    let identification = plant.identification(&stretches).on(stretches);
    for wiring in [Wiring::narx(2, 2, &[0, 3]), Wiring::state_space(2, 3, &[0, 3])] {
        let structure = Structure { wiring, units: 3, saturates: true };
        let mut system = identification.with_units(
            &identification.linear_start(&structure.wiring).unwrap(),
            &structure,
            1,
        );
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
        for gain in system.gains.iter_mut().flatten() {
            *gain = rng.random_range(-0.3..0.3);
        }
        system.limits[0] = (-0.4, 0.4);
        let w: Vec<f64> =
            system.net.weights.iter().map(|w| w + rng.random_range(-0.05..0.05)).collect();

        let mut objective = identification.objective(&system);
        let mut gradient = vec![0.0; w.len()];
        let loss = objective.gradient(&w, &mut gradient).unwrap();
        let (jacobian, errors) = objective.jacobian(&w, &[0, 1]);
        let products = objective.gauss_newton(&w).unwrap();
        assert!((dot(&errors, &errors) / objective.error_count() as f64 - loss).abs() < 1e-14);
        for j in 0..w.len() {
            let [above, below] = [1e-6, -1e-6].map(|shift| {
                let mut w = w.clone();
                w[j] += shift;
                (objective.loss(&w).unwrap(), objective.jacobian(&w, &[0, 1]).1)
            });
            assert!(((above.0 - below.0) / 2e-6 - gradient[j]).abs() < 1e-7, "{structure}: {j}");
            for i in 0..errors.len() {
                let slope = (below.1[i] - above.1[i]) / 2e-6;
                assert!((slope - jacobian[(i, j)]).abs() < 1e-6, "{structure}: {i}, {j}");
            }
            for k in 0..=j {
                let product = dot(jacobian.col_as_slice(j), jacobian.col_as_slice(k));
                assert!((products[(j, k)] - product).abs() < 1e-9);
            }
        }
    }
}

#[test]
fn a_linear_plant_is_recovered_with_its_dead_time_by_either_start() {
    let plant = Plant::new(400, |u| u);
    let identification = plant.identification(&[Stretch { start: 0, free: 10..400 }]);
    assert_eq!(identification.dead_times(), [0, 3]);
    // A little of a wrong first state outlasts each warm-up, where true outputs leave nothing.
    let starts = [(Wiring::narx(2, 1, &[0, 3]), 1e-8), (Wiring::state_space(2, 2, &[0, 3]), 1e-5)];
    for (wiring, most) in starts {
        let loss = identification.loss(&identification.linear_start(&wiring).unwrap()).unwrap();
        assert!(loss < most, "{loss}");
    }
}

#[test]
fn units_add_nothing_at_first_and_then_learn_what_a_linear_model_cannot() {
    let plant = Plant::new(400, |u| u * u);
    let identification = plant.identification(&[Stretch { start: 0, free: 10..300 }]);
    let structure =
        Structure { wiring: Wiring::state_space(2, 2, &[0, 3]), units: 4, saturates: false };
    let linear = identification.linear_start(&structure.wiring).unwrap();
    let mut system = identification.with_units(&linear, &structure, 1);
    assert!(
        (identification.loss(&system).unwrap() - identification.loss(&linear).unwrap()).abs()
            < 1e-12
    );
    identification
        .descend(&mut system, &mut identification.optimizer(), 60, |_, _| Ok(true))
        .unwrap();
    let later = plant.identification(&[Stretch { start: 0, free: 300..400 }]);
    assert!(later.loss(&system).unwrap() < 0.01 * later.loss(&linear).unwrap());
}

#[test]
fn a_search_gives_the_same_members_on_any_number_of_threads() {
    let plant = Plant::new(150, f64::tanh);
    let members = [1, 3].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let identification = plant.identification(&[Stretch { start: 0, free: 10..150 }]);
            let given = StructureSpec { states: Some(2), ..StructureSpec::default() };
            let mut search =
                StructureSearch::new(&identification, identification.candidates(&given), 0.1, 1);
            while !search.is_done() {
                search.step(&identification).unwrap();
            }
            search.members().iter().map(|contender| contender.best.clone()).collect::<Vec<_>>()
        })
    });
    assert_eq!(members[0].len(), 15);
    assert_eq!(members[0], members[1]);
}
