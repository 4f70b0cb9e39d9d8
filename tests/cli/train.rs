//! Training without a terminal: results, the run's folder and refusals.

use std::process::Stdio;

use crate::support::{Ran, Sandbox, column, numbers};

#[test]
fn predict_reproduces_the_reported_error() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 300);
    let summary = sandbox.json("train waves.csv");
    assert_eq!(summary["run"], "runs/waves-1");
    assert_eq!(
        summary,
        serde_json::from_str::<serde_json::Value>(&sandbox.read("runs/waves-1/summary.json"))
            .unwrap()
    );

    let predicted = numbers(&sandbox.ok("predict runs/waves-1 waves.csv"), "y");
    let actual = numbers(&sandbox.read("waves.csv"), "y");
    let recorded = sandbox.read("runs/waves-1/predictions.csv");
    let history = sandbox.read("runs/waves-1/history.csv");
    for split in ["train", "validation", "test"] {
        let rows: Vec<_> =
            (0..300).filter(|&row| column(&recorded, "split")[row] == split).collect();
        let mse = rows.iter().map(|&row| (actual[row] - predicted[row]).powi(2)).sum::<f64>()
            / rows.len() as f64;
        let at_best = numbers(&history, split)[summary["best_epoch"].as_u64().unwrap() as usize];
        for reported in [summary["metrics"][split]["mse"].as_f64().unwrap(), at_best] {
            assert!((mse / reported - 1.0).abs() < 1e-10, "{split}: {mse} against {reported}");
        }
    }
    assert!(summary["metrics"]["test"]["r2"].as_f64().unwrap() > 0.98);
}

#[test]
fn the_saved_scenario_repeats_the_run_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 3000);
    // On either side of the size at which the factorisation itself is shared out.
    for hidden in ["30x24", "34x30"] {
        let first = &format!("{hidden}-on-1");
        sandbox.ok(&format!(
            "train waves.csv --hidden {hidden} --algorithm lm --epochs 3 --threads 1 --out {first}"
        ));
        for threads in [2, 3, 8] {
            let again = &format!("{hidden}-on-{threads}");
            sandbox.ok(&format!("train {first}/scenario.ron --threads {threads} --out {again}"));
            assert_eq!(sandbox.timeless_history(again), sandbox.timeless_history(first));
            let model = |run| sandbox.read(&format!("{run}/model.ron"));
            assert_eq!(model(again), model(first));
        }
    }
}

#[test]
fn the_three_parabolas_show_the_published_picture() {
    let sandbox = Sandbox::new();
    let epochs_to_goal = |preset: &str| {
        let runs = (1..=20).map(|seed| sandbox.json(&format!("train {preset} --seed {seed}")));
        let mut met: Vec<_> = runs
            .filter(|run| run["stop"] == "goal")
            .map(|run| run["epochs"].as_u64().unwrap())
            .collect();
        met.sort();
        met
    };
    let lm = epochs_to_goal("parabola");
    let gdx = epochs_to_goal("parabola-gdx");
    let median = |all: &[u64]| (all[(all.len() - 1) / 2] + all[all.len() / 2]).div_ceil(2);
    assert!(lm.len() == 20 && median(&lm) <= 10, "{lm:?}");
    assert!(gdx.len() >= 18 && (300..1000).contains(&median(&gdx)), "{gdx:?}");
    assert_eq!(epochs_to_goal("parabola-gd"), [0; 0]);
}

#[test]
fn every_preset_trains_and_its_printed_text_gives_the_same_run() {
    let sandbox = Sandbox::new();
    let listed = sandbox.json("presets");
    for preset in listed.as_array().unwrap().iter().filter(|preset| preset["command"] == "train") {
        let name = preset["name"].as_str().unwrap();
        let line_end = ["\r\n", "\r"][name.len() % 2];
        sandbox.write(
            "copy.ron",
            format!("\u{feff}{}", sandbox.ok(&format!("presets {name}")).replace('\n', line_end)),
        );
        let own = sandbox.json(&format!("train {name}"));
        let copy = sandbox.json("train copy.ron");
        assert_eq!(own["metrics"], copy["metrics"], "{name}");
        assert!(!own["reason"].as_str().unwrap().contains("Stuck"), "{name}: {}", own["reason"]);
    }
}

#[test]
fn bad_input_is_refused_by_name_before_any_folder_is_made() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 60);
    let scenario = |training: &str| {
        format!("(\n data: (source: File(\"waves.csv\")),\n training: ({training}),\n)")
    };
    sandbox.write("typo.ron", scenario("epoch: 5"));
    sandbox.write("knob.ron", scenario("algorithm: Sgd(momentun: 0.5)"));
    sandbox.write("nan.ron", scenario("algorithm: Gd(lr: NaN)"));
    sandbox.write("goal.ron", scenario("goal: -1"));
    sandbox.write(
        "layers.json",
        r#"{"layers": [{"activation": "purelin", "weights": [[1]], "biases": [0]}]}"#,
    );
    let cases: &[(&str, &[&str])] = &[
        ("nothing.csv", &["nothing.csv"]),
        ("momentun", &["did you mean `momentum`"]),
        ("typo.ron", &["typo.ron, line 3", "did you mean `epochs`"]),
        ("knob.ron", &["line 3", "did you mean `momentum`"]),
        ("nan.ron", &["line 3", "lr cannot be `NaN`"]),
        ("goal.ron", &["line 3", "goal cannot be `-1`"]),
        ("momentum --lr NaN", &["lr cannot be `NaN`", "give a number from"]),
        ("momentum --momentum -1", &["momentum cannot be `-1`"]),
        ("momentum --epochs 2.5", &["a whole number"]),
        ("parabola --lr 0.1", &["lm has no setting `lr`", "sgd"]),
        ("momentum --algorithm traingdxx", &["did you mean"]),
        ("waves.csv --target z", &["no column", "a, b, y"]),
        ("waves.csv --out waves.csv/run", &["waves.csv/run", "--out"]),
        ("waves.csv --out .", &["not empty"]),
        ("waves.csv --hidden 10000 --algorithm lm", &["GB", "scg"]),
        ("waves.csv --hidden 100000x100000", &["weights"]),
        ("waves.csv --hidden 3 --activation tansig,relu", &["2 activations for 1 hidden layer"]),
        ("waves.csv --init layers.json", &["1 input", "2 inputs"]),
        ("waves.csv --output-activation softmax", &["--task classification"]),
    ];
    for (arguments, phrases) in cases {
        let message = sandbox.refused(&format!("train {arguments}"));
        assert!(phrases.iter().all(|phrase| message.contains(phrase)), "{arguments}: {message}");
    }
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn a_divergence_exits_with_1_and_keeps_the_best_weights() {
    let sandbox = Sandbox::new();
    let ran = sandbox.run("train momentum --lr 2 --json --out wild");
    let summary: serde_json::Value = serde_json::from_str(&ran.out).unwrap();
    assert_eq!((ran.code, &summary["stop"]), (Some(1), &"diverged".into()));
    let losses = numbers(&sandbox.read("wild/history.csv"), "train");
    assert!(losses.last().unwrap().is_finite(), "a finite blow-up counts");
    let lowest = losses.into_iter().fold(f64::INFINITY, f64::min);
    assert!((summary["metrics"]["train"]["mse"].as_f64().unwrap() / lowest - 1.0).abs() < 1e-12);
}

#[test]
fn a_vanished_gradient_is_stuck_on_a_poor_fit_and_converged_on_a_good_one() {
    let sandbox = Sandbox::new();
    let reason = |line: &str| sandbox.json(line)["reason"].as_str().unwrap().to_owned();
    assert!(reason("train xor --hidden 0 --algorithm lm --goal 0").starts_with("Stuck"));
    sandbox.write("line.csv", "x,y\n1,2.1\n2,3.9\n4,8.2\n7,13.8\n");
    assert!(reason("train line.csv --hidden 0 --algorithm lm").starts_with("Converged"));
}

#[test]
fn init_starts_from_the_very_predictions_of_a_model_scaled_otherwise() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 200);
    sandbox.ok("train waves.csv --linear --epochs 5 --out first");
    sandbox.ok("train waves.csv --init first --scale minmax --seed 9 --epochs 0 --out second");
    let [first, second] = ["first", "second"]
        .map(|run| numbers(&sandbox.ok(&format!("predict {run} waves.csv")), "y"));
    assert!(first.iter().zip(second).all(|(first, second)| (first - second).abs() < 1e-10));

    sandbox.write(
        "layers.json",
        r#"{"layers": [{"activation": "purelin", "weights": [[2, 3]], "biases": [1]}]}"#,
    );
    sandbox.write("row.csv", "a,b\n0.5,0.25\n");
    sandbox.ok("train waves.csv --init layers.json --scale none --epochs 0 --out third");
    assert_eq!(sandbox.ok("predict third row.csv"), "y\n2.75\n");
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 50);
    sandbox.ok("train waves.csv --out run");
    for line in ["predict run waves.csv", "presets", "inspect waves.csv", "runs --json"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::of(sandbox.command(line).stdout(Stdio::from(writer)));
        assert!(ran.code == Some(0) && !ran.err.contains("error"), "{line}: {}", ran.err);
    }
}

#[test]
fn a_schedule_is_a_flag_that_the_stored_scenario_keeps() {
    let sandbox = Sandbox::new();
    sandbox.ok("train momentum --schedule step --epochs 8 --out run");
    assert!(sandbox.read("run/scenario.ron").contains("schedule: Step"));
    assert_eq!(numbers(&sandbox.read("run/history.csv"), "lr")[8], 0.01 * 0.01);
    assert!(sandbox.refused("train momentum --schedule fast").contains("cosine or step"));
    let lacking = sandbox.refused("train parabola --algorithm lm --schedule cosine");
    assert!(lacking.contains("--algorithm") && lacking.contains("adam"), "{lacking}");
}
