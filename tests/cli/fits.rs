//! The defaults survive ordinary trouble in the numbers.

use serde_json::Value;

use crate::made_up::{Dice, regression, table};
use crate::support::{Sandbox, numbers};

fn test_score(summary: &Value, figure: &str) -> f64 {
    summary["metrics"]["test"][figure].as_f64().unwrap()
}

#[test]
fn one_wild_cell_is_left_out_and_named() {
    let clean = regression(1, 200, |[a, b, _, noise]| a.sin() + b + 0.05 * noise);
    for wild_column in [0, 3] {
        let mut rows: Vec<Vec<&str>> =
            clean.lines().map(|line| line.split(',').collect()).collect();
        rows[56][wild_column] = "1234.5";
        let sandbox = Sandbox::new();
        sandbox.write("t.csv", rows.iter().map(|cells| cells.join(",") + "\n").collect::<String>());
        for seed in 1..=6 {
            let summary = sandbox.json(&format!("train t.csv --seed {seed}"));
            assert!(test_score(&summary, "r2") > 0.98);
            assert!(summary["verdict"].to_string().contains("Line 57, far beyond"));
        }
        assert!(!sandbox.ok("inspect t.csv --outliers keep").contains("line 57"));
    }
}

#[test]
fn a_long_tail_is_kept_and_its_trend_is_followed() {
    let sandbox = Sandbox::new();
    for seed in 0..20 {
        let mut dice = Dice::new(seed);
        sandbox.write(
            "t.csv",
            table("x,z,y", 300, |_| {
                let [log, z, noise] = dice.normals();
                let x = (1.5 * log).exp();
                format!("{x:.4},{z:.3},{:.4}", 2.0 * x + z + 0.1 * noise)
            }),
        );
        assert!(!sandbox.ok("inspect t.csv").contains("far beyond"), "{seed}");
    }
    let [robust, plain] = ["robust", "std"]
        .map(|scale| test_score(&sandbox.json(&format!("train t.csv --scale {scale}")), "rmse"));
    assert!(robust <= 1.05 * plain, "{robust} against {plain}");
}

#[test]
fn a_target_that_spans_decades_is_fitted_by_its_log() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "t.csv",
        regression(1, 200, |[a, b, _, noise]| (9.0 + 2.0 * a - b + 0.03 * noise).exp()),
    );
    let summary = sandbox.json("train t.csv --out run");
    assert!(test_score(&summary, "relative_error") < 0.05);
    assert!(numbers(&sandbox.ok("predict run t.csv"), "y").iter().all(|&y| y > 0.0));
    let best = summary["best_epoch"].as_u64().unwrap() as usize;
    let charted = numbers(&sandbox.read("run/history.csv"), "test")[best];
    // The chart is of medians, which are raised to means only at the end.
    assert!((charted / test_score(&summary, "mse") - 1.0).abs() < 0.1, "{charted}, {summary}");
    assert!(
        sandbox.json("train t.csv --target-transform none")["metrics"]["test"]["relative_error"]
            .is_null()
    );

    // A square spans decades only by coming near 0.
    sandbox.write("t.csv", regression(1, 200, |[a, ..]| a * a + 1e-4));
    assert!(!sandbox.ok("inspect t.csv").contains("its log"));
    sandbox.write("t.csv", regression(1, 50, |[a, ..]| a));
    assert!(sandbox.refused("train t.csv --target-transform log").contains("has no log"));
}

#[test]
fn a_target_is_never_predicted_below_the_floor_that_it_piles_up_at() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "t.csv",
        regression(1, 200, |[a, b, _, noise]| (300.0 * (a + b) + 10.0 * noise).max(0.0)),
    );
    sandbox.ok("train t.csv --out run");
    let predicted = numbers(&sandbox.ok("predict run t.csv"), "y");
    assert_eq!(predicted.into_iter().reduce(f64::min), Some(0.0));
    assert!(test_score(&sandbox.json("train t.csv --output-activation logsig"), "r2") > 0.98);
}

#[test]
fn rounding_noise_is_no_input() {
    let sandbox = Sandbox::new();
    for other in [0.1 + 0.2, f64::from(0.3f32)] {
        sandbox.write(
            "t.csv",
            table("x,setpoint,y", 40, |row| {
                format!("{},{},{}", row as f64 / 7.0, [0.3, other][row % 2], row * row)
            }),
        );
        assert_eq!(sandbox.json("train t.csv --epochs 0")["inputs"], serde_json::json!(["x"]));
    }
}

#[test]
fn br_learns_a_wave_that_has_no_trend() {
    let sandbox = Sandbox::new();
    let mut dice = Dice::new(1);
    let wave = table("x,y", 40, |_| {
        let x = 2.0 * dice.uniform() - 1.0;
        format!("{x:.4},{:.4}", (7.0 * x).cos() + 0.05 * dice.normal())
    });
    sandbox.write("t.csv", wave);
    for seed in 1..=5 {
        for named in ["", "--algorithm br --epochs 100"] {
            let summary = sandbox.json(&format!("train t.csv --seed {seed} {named}"));
            let fit = summary["metrics"]["train"]["r2"].as_f64().unwrap();
            assert!(fit > 0.9, "seed {seed} {named}: {fit}");
        }
    }
}

#[test]
fn tiny_gains_are_kept_but_do_not_prolong_a_run() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", regression(1, 200, |[a, b, _, noise]| a.sin() * b + 0.01 * noise));
    let line = "train t.csv --algorithm fastlm --hidden 5 --patience 3";
    let patient = sandbox.json(line);
    let hasty = sandbox.json(&format!("{line} --set min_gain=0.5"));
    assert!(hasty["epochs"].as_u64() < patient["epochs"].as_u64());
    assert_eq!(hasty["best_epoch"], hasty["epochs"]);
}

#[test]
fn a_second_layer_comes_with_enough_rows_and_only_under_br() {
    let sandbox = Sandbox::new();
    for (rows, more, sizes) in
        [(400, "", "[3,20,1]"), (1200, "", "[3,20,12,1]"), (1200, "--algorithm lm", "[3,20,1]")]
    {
        sandbox.write("t.csv", regression(1, rows, |[a, b, ..]| a * b));
        let summary = sandbox.json(&format!("train t.csv --epochs 0 {more}"));
        assert_eq!(summary["sizes"].to_string(), sizes);
    }
}

#[test]
fn data_without_noise_is_fitted_to_five_digits() {
    let sandbox = Sandbox::new();
    let mut dice = Dice::new(1);
    let line = |_| {
        let [a, b] = [dice.uniform(), dice.uniform()];
        format!("{a},{b},{}", (2.0 * a).sin() / (1.0 + b))
    };
    sandbox.write("t.csv", table("a,b,y", 800, line));
    let rmse = test_score(&sandbox.json("train t.csv --epochs 150"), "rmse");
    assert!(rmse < 1e-5, "{rmse}");
}

#[test]
fn a_curve_of_many_outputs_gets_two_layers_and_as_many_digits() {
    let sandbox = Sandbox::new();
    let mut dice = Dice::new(1);
    let line = |_| {
        let [rate, size] = [dice.uniform(), dice.uniform()];
        let at =
            |step: i32| ((1.0 + size) * (-(0.5 + rate) * f64::from(step) / 4.0).exp()).to_string();
        format!("{rate},{size},{}", Vec::from_iter((1..=8).map(at)).join(","))
    };
    sandbox.write("t.csv", table("rate,size,a,b,c,d,e,f,g,h", 600, line));
    let summary = sandbox.json("train t.csv --target 3-10 --epochs 80 --out run");
    assert_eq!(summary["sizes"].to_string(), "[2,24,12,8]");
    let loss = summary["metrics"]["test"]["mse"].as_f64().unwrap();
    assert!(loss.sqrt() < 3e-6, "{loss}");
}

#[test]
fn a_small_table_is_cross_validated_and_wastes_no_row() {
    let sandbox = Sandbox::new();
    let curve = |[a, b, _, noise]: [f64; 4]| a + 0.5 * b * b + 0.05 * noise;
    sandbox.write("t.csv", regression(1, 30, curve));
    let metrics = &sandbox.json("train t.csv --out run")["metrics"];
    assert!(!sandbox.read("run/scenario.ron").contains("min_grad: 1e-10"));
    assert_eq!([&metrics["train"]["rows"], &metrics["folds"]["rows"]], [30, 30]);
    assert!(metrics["folds"]["rmse"].as_f64().unwrap() < 0.3, "{metrics}");

    sandbox.write("t.csv", regression(1, 100, curve));
    assert_eq!(sandbox.json("train t.csv")["metrics"]["test"]["rows"], 15);
}

#[test]
fn the_noise_of_a_few_rows_is_fitted_less_by_a_wary_net() {
    let sandbox = Sandbox::new();
    let mut totals = [0.0; 2];
    for seed in 0..10 {
        sandbox.write("t.csv", regression(seed, 20, |[a, _, _, noise]| 0.3 * a + noise));
        for (total, flag) in totals.iter_mut().zip(["", "--set wary=0"]) {
            let summary = sandbox.json(&format!("train t.csv --epochs 60 {flag}"));
            *total += summary["metrics"]["folds"]["rmse"].as_f64().unwrap();
        }
    }
    assert!(totals[0] < totals[1] && totals[0] < 10.0 * 1.25, "{totals:?}");
}

#[test]
fn the_few_inputs_that_matter_are_found_among_many() {
    let sandbox = Sandbox::new();
    let mut dice = Dice::new(1);
    let names = String::from_iter((0..120).map(|input| format!("x{input},")));
    // The labels take three features, so those of the other inputs are not at their columns' places.
    let line = |row: usize| {
        let x = dice.normals::<120>();
        let y = x[7] * x[119] + x[33].abs() + 0.1 * dice.normal();
        let wood = ["ash", "elm", "oak"][row % 3];
        format!("{wood},{},{y:.3}", x.map(|x| format!("{x:.3}")).join(","))
    };
    sandbox.write("t.csv", table(&format!("wood,{names}y"), 800, line));
    assert!(test_score(&sandbox.json("train t.csv"), "r2") > 0.9);
}

#[test]
fn a_short_table_of_years_has_folds_that_can_each_be_fitted() {
    let sandbox = Sandbox::new();
    let mut dice = Dice::new(1);
    let line = |row: usize| {
        let price = row as f64 + dice.normal();
        format!("{},{price:.2},{:.2}", 1950 + row, 2.0 * price + 0.1 * dice.normal())
    };
    sandbox.write("t.csv", table("year,price,sales", 16, line));
    let summary = sandbox.json("train t.csv --epochs 20");
    assert_eq!(summary["metrics"]["folds"]["folds"], 3, "{summary}");
}
