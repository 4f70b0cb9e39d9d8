//! What must hold for each algorithm in the list.

use super::*;
use crate::math::optim::{FIGURES, all};
use crate::setting::StepDirection;

/// A run of each algorithm a few epochs in, and one more in mini-batches of each that has them.
fn under_way() -> impl Iterator<Item = (&'static str, Bench)> {
    all().flat_map(|info| {
        let run = Bench::new(info.name, parabola(1));
        let batched = run.optimizer.get("batch").map(|_| run.clone().with("batch", 4.0));
        [run].into_iter().chain(batched).map(|run| (info.name, run.after(5)))
    })
}

#[test]
fn the_defaults_cut_the_parabolas_error_twentyfold() {
    let mut short = Vec::new();
    for info in all() {
        for seed in 1..=3 {
            let run = Bench::new(info.name, parabola(seed));
            let cut = run.point.loss / run.after(500).point.loss;
            if cut < 20.0 || cut.is_nan() {
                short.push((info.name, seed, cut));
            }
        }
    }
    assert_eq!(short, []);
}

#[test]
fn the_loss_of_classes_falls_too() {
    let inputs = Mat::from_fn(12, 1, |row, _| row as f64 / 4.0 - 1.4);
    let targets = Mat::from_fn(12, 3, |row, class| f64::from(row / 4 == class));
    let shape = shape(1, &[(4, Activation::Tansig), (3, Activation::Softmax)]);
    let net = Net::start(shape, Start::Glorot, &[(-1.4, 1.4)], &mut Rng::seed_from_u64(1));
    let fit = Fit::new(net.shape, inputs, targets);
    for info in all().filter(|info| !info.squared_error_only) {
        let run = Bench::new(info.name, (fit.clone(), net.weights.clone()));
        assert!(run.point.loss > 1.5 * run.after(500).point.loss, "{}", info.name);
    }
}

#[test]
fn a_stored_run_goes_on_to_the_same_bits() {
    for (name, run) in under_way() {
        let (optimizer, point, rng) = ron().from_str(&run.stored()).expect(name);
        let restored = Bench { optimizer, point, rng, fit: run.fit.clone() };
        assert_eq!(restored.after(10).stored(), run.after(10).stored(), "{name}");
    }
}

#[test]
fn a_step_cancelled_at_any_pass_changes_nothing() {
    for (name, mut run) in under_way() {
        let before = run.stored();
        let undisturbed = run.clone().after(1).stored();
        for pass in 1.. {
            run.fit.token.reset();
            run.fit.cancel_at = Some(run.fit.passes + pass);
            if run.try_step().is_ok() {
                assert!(pass > 1, "{name} cannot be cancelled");
                break;
            }
            assert_eq!(run.stored(), before, "{name}");
        }
        assert_eq!(run.stored(), undisturbed, "{name}");
    }
}

#[test]
fn a_live_change_holds_from_the_next_step() {
    for (name, run) in under_way() {
        let untouched = run.clone().after(1).point;
        let leading = ["lr", "momentum", "mu", "lambda", "delta0", "noise", "spread", "decay"];
        for setting in run.optimizer.info().settings {
            let mut tuned = run.clone();
            let value = setting.stepped(run.setting(&setting.name), StepDirection::Up);
            tuned.optimizer.set(&setting.name, value).unwrap();
            tuned.step();
            // A random search, or an lm that must raise mu anyway, can come to the same place.
            if leading.contains(&&*setting.name)
                && name != "anneal"
                && !(name == "lm" && setting.adapts)
            {
                assert_ne!(tuned.point, untouched, "{name} {}", setting.name);
            }
            assert!(tuned.after(3).point.loss.is_finite(), "{name} {}", setting.name);
        }
    }
}

#[test]
fn the_ends_of_every_range_neither_panic_nor_spoil_the_stored_form() {
    for (name, run) in under_way() {
        for setting in run.optimizer.info().settings {
            for value in [setting.min, setting.max] {
                let stored = run.clone().with(&setting.name, value).after(20).stored();
                let read = ron().from_str::<(Optimizer, Point, Rng)>(&stored);
                assert!(read.is_ok(), "{name} with {} = {value}: {read:?}", setting.name);
            }
        }
    }
}

#[test]
fn a_held_setting_stays_put_and_is_stored_as_held() {
    for (name, run) in under_way() {
        for setting in run.optimizer.info().settings.iter().filter(|setting| setting.adapts) {
            let mut held = run.clone();
            held.optimizer.hold(&setting.name, true).unwrap();
            (held.optimizer, held.point, held.rng) = ron().from_str(&held.stored()).unwrap();
            held = held.after(5);
            assert_eq!(held.setting(&setting.name), run.setting(&setting.name), "{name}");
            assert!(held.optimizer.settings().iter().any(|current| current.held), "{name}");
        }
    }
}

#[test]
fn a_state_or_a_gradient_of_the_wrong_length_is_started_afresh() {
    for (name, run) in under_way() {
        for hidden in [3, 12] {
            let mut other = Bench::new(name, curve(hidden, 21, 1, f64::sin));
            other.optimizer = run.optimizer.clone();
            other.point.gradient.pop();
            let Point { weights, loss, .. } = other.after(3).point;
            assert!(weights.len() == 3 * hidden + 1 && loss.is_finite(), "{name}");
        }
    }
}

#[test]
fn a_perfect_fit_stays_perfect() {
    for info in all().filter(|info| info.name != "anneal") {
        let (mut fit, zeros) = quadratic(2, 1);
        fit.targets.fill(0.0);
        let run = Bench::new(info.name, (fit, zeros.clone())).after(3);
        assert_eq!(run.point.weights, zeros, "{}", info.name);
    }
}

#[test]
fn decay_leads_to_the_ridge_solution_and_the_point_keeps_the_plain_loss() {
    let ridge = Bench::new("lm", quadratic(2, 1)).with("decay", 0.1).after(10).point;
    let balance: Vec<f64> = ridge.weights.iter().map(|w| -0.2 * w).collect();
    assert_near(&ridge.gradient, &balance, 1e-9, "g + 2·decay·w = 0");

    for info in all().filter(|info| info.name != "br") {
        let mut run = Bench::new(info.name, quadratic(2, 1)).with("decay", 0.1);
        for _ in 0..2000 {
            if run.optimizer.gradient_norm(&run.point) > 1e-4 {
                run.step();
            }
        }
        let tolerance = if ["ekf", "anneal"].contains(&info.name) { 0.02 } else { 1e-3 };
        assert_near(&run.point.weights, &ridge.weights, tolerance, info.name);
        assert!(run.optimizer.keeps_last() && run.optimizer.gradient_norm(&ridge) < 1e-9);
        assert_eq!(Point::at(run.point.weights.clone(), &mut run.fit), Ok(run.point));
    }
}

#[test]
fn names_settings_and_figures_are_in_order() {
    for (name, run) in under_way() {
        let info = run.optimizer.info();
        for alias in info.aliases.iter().chain([&name]) {
            assert_eq!(find(&alias.to_uppercase()).ok(), Some(info));
        }
        assert!(
            info.settings.iter().all(|setting| setting.check(setting.default).is_ok()),
            "{name}"
        );
        assert!(run.optimizer.figures().iter().all(|(figure, _)| FIGURES.contains(figure)));
    }
    assert!(find("gdxx").unwrap_err().to_string().contains("did you mean `gdx`?"));
}

#[test]
fn the_reference_page_gives_every_setting_with_its_default() {
    let page = include_str!("../../../../docs/algorithms.md");
    for info in all() {
        let start = format!("| `{}` |", info.name);
        let row = page.lines().find(|line| line.starts_with(&start)).expect(info.name);
        for setting in info.settings.iter().filter(|setting| setting.name != "decay") {
            let entry = format!("`{}` {}", setting.name, setting.show(setting.default));
            assert!(row.contains(&entry), "{start} lacks {entry}");
        }
    }
}

#[test]
fn the_stored_form_names_its_settings_and_checks_them() {
    let read = |settings: &str| {
        let text =
            format!("(algorithm: Gdx(last_step: [0.5]), settings: {{{settings}}}, held: [])");
        ron().from_str::<Optimizer>(&text).map_err(|error| error.to_string())
    };
    let optimizer = read(r#""lr": 0.25"#).unwrap();
    assert_eq!([optimizer.get("lr"), optimizer.get("momentum")], [Some(0.25), Some(0.9)]);
    assert!(read(r#""lr": NaN"#).unwrap_err().contains("lr cannot be `NaN`"));
    assert!(read(r#""mu": 1.0"#).unwrap_err().contains("gdx has no setting `mu`"));
}

#[test]
fn every_state_that_format_1_stored_still_opens() {
    let samples = include_str!("../../../../tests/fixtures/v1/optimizers.ron");
    let opened: Vec<Optimizer> = crate::stored::from_ron(samples, "the samples").unwrap();
    let names: std::collections::BTreeSet<_> = opened.iter().map(|one| one.info().name).collect();
    assert_eq!(names.len(), 21);
}
