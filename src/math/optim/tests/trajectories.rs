//! Whole runs against trajectories that were computed independently.

use serde_json::Value;

use super::*;

fn numbers(list: &Value) -> Vec<f64> {
    serde_json::from_value(list.clone()).unwrap()
}

fn matrix(rows: &Value) -> Mat<f64> {
    let rows: Vec<Vec<f64>> = serde_json::from_value(rows.clone()).unwrap();
    Mat::from_fn(rows.len(), rows[0].len(), |i, j| rows[i][j])
}

/// The problem's net with other layers' weights.
fn net(problem: &Value, layers: &Value) -> Net {
    let mut layers = layers.clone();
    for (at, layer) in layers.as_array_mut().unwrap().iter_mut().enumerate() {
        layer["activation"] = problem["layers"][at]["activation"].clone();
    }
    serde_json::from_value(serde_json::json!({ "layers": layers })).unwrap()
}

/// Follows the algorithm's reference run on each problem, once `prepare` has had its say.
fn follow(algorithm: &str, prepare: impl Fn(&mut Fit, &mut Vec<f64>)) -> Vec<Bench> {
    let text = include_str!("../../../../tests/fixtures/trajectories.json");
    let fixture: Value = serde_json::from_str(text).unwrap();
    let follow_one = |problem: &Value| {
        let Net { shape, mut weights } = net(problem, &problem["layers"]);
        let mut fit = Fit::new(shape, matrix(&problem["inputs"]), matrix(&problem["targets"]));
        prepare(&mut fit, &mut weights);
        let reference = &problem["runs"][algorithm];
        let mut run = Bench::new(algorithm, (fit, weights));
        for (name, value) in reference["parameters"].as_object().unwrap() {
            let setting = name.replace("mc", "momentum").replace("lambda0", "lambda");
            run = run.with(&setting, value.as_f64().unwrap());
        }
        let what = format!("{algorithm} on {}", problem["name"]);
        compare(&mut run, reference, &what);
        let expected = net(problem, &reference["final"]).weights;
        let tolerance = 10.0 * reference["relative_tolerance"].as_f64().unwrap();
        assert_near(&run.point.weights[..expected.len()], &expected, tolerance, &what);
        run
    };
    fixture["problems"].as_array().unwrap().iter().map(follow_one).collect()
}

fn compare(run: &mut Bench, reference: &Value, what: &str) {
    let tolerance = reference["relative_tolerance"].as_f64().unwrap();
    let mut refusals = Vec::new();
    for (epoch, &mse) in numbers(&reference["mse"]).iter().enumerate().skip(1) {
        let mu_before = run.optimizer.get("mu");
        // lm's refused attempts lie within an epoch, and show as a mu that did not fall.
        if run.step() == Outcome::Refused
            || mu_before.is_some_and(|mu| run.setting("mu") > 0.5 * mu)
        {
            refusals.push(epoch as f64);
        }
        assert_near(&[run.point.loss / mse], &[1.0], tolerance, &format!("{what}, epoch {epoch}"));
        for setting in ["lr", "mu"] {
            if let Some(expected) = reference[setting][epoch].as_f64() {
                assert_near(
                    &[run.setting(setting) / expected],
                    &[1.0],
                    1e-9,
                    &format!("{what}, {setting}"),
                );
            }
        }
    }
    assert_eq!(refusals, reference.get("rejected_at").map_or(Vec::new(), numbers), "{what}");
}

#[test]
fn the_gradient_methods_follow_their_references() {
    for algorithm in ["gd", "gdm", "gda", "gdx", "rprop", "scg"] {
        assert_eq!(follow(algorithm, |_, _| ()).len(), 2);
    }
}

#[test]
fn lm_follows_its_reference_by_the_normal_equations() {
    let runs = follow("lm", |fit, _| fit.hides_jacobian = true);
    assert!(runs.iter().all(|run| run.fit.gauss_newton_passes == 8));
}

#[test]
fn lm_follows_its_reference_in_the_dual_form() {
    // Idle weights change no step, but make the weights outnumber the errors.
    let runs = follow("lm", |_, weights| weights.extend([0.0; 30]));
    assert!(runs.iter().all(|run| run.fit.gauss_newton_passes == 0));
}
