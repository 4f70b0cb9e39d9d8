//! Every algorithm and every kind of network goes through the same loop, folder and commands.

use crate::support::{Sandbox, column, numbers};

const CLASSIC_PRESETS: [&str; 7] =
    ["perceptron", "adaline", "rbf", "elman", "som", "hopfield", "bam"];

/// Trains `source` in one go, and again in two parts; then tunes the first, goes on, and replays
/// it.
fn resumes_tunes_and_replays(sandbox: &Sandbox, source: &str, change: &str) {
    let whole = format!("{source}-whole").replace(' ', "");
    let parts = format!("{source}-parts").replace(' ', "");
    let train = |epochs: u32, out: &str| {
        sandbox.json(&format!("train {source} --epochs {epochs} --out {out}"))
    };
    train(6, &whole);
    if train(2, &parts)["stop"] == "epochs" {
        sandbox.ok(&format!("resume {parts} --epochs 6"));
    }
    assert_eq!(sandbox.timeless_history(&parts), sandbox.timeless_history(&whole), "{source}");
    assert_eq!(
        sandbox.read(&format!("{parts}/model.ron")),
        sandbox.read(&format!("{whole}/model.ron")),
        "{source}"
    );

    sandbox.ok(&format!("set {whole} {change}"));
    assert!(
        sandbox.json(&format!("resume {whole} --epochs 9"))["epochs"].as_u64() > Some(1),
        "{source}"
    );
    let replay = sandbox.run(&format!("replay {whole}"));
    assert!(
        replay.code == Some(0) && replay.err.contains("bit for bit"),
        "{source}: {}",
        replay.err
    );
}

#[test]
fn every_algorithm_resumes_tunes_switches_and_replays() {
    let sandbox = Sandbox::new();
    // The help lists them, and under --set each one's knobs with their defaults.
    let help = sandbox.ok("train --help");
    let names = help.split_once("name. One of").unwrap().1.split_once("\n\n").unwrap().0;
    let names: Vec<_> = names.split(',').map(str::trim).collect();
    assert!(names.len() >= 21, "{names:?}");
    for (name, next) in names.iter().zip(names.iter().cycle().skip(1)) {
        let knobs = help.split_once(&format!("  {next}: ")).unwrap().1;
        let (knob, default) = knobs.split_whitespace().next().unwrap().split_once('=').unwrap();
        let change = format!("algorithm={next} {knob}={}", default.parse::<f64>().unwrap() / 2.0);
        resumes_tunes_and_replays(&sandbox, &format!("parabola --algorithm {name}"), &change);
    }
    resumes_tunes_and_replays(&sandbox, "parabola --genetic --set generations=4", "decay=0.01");
}

#[test]
fn every_kind_of_network_resumes_tunes_and_replays() {
    let sandbox = Sandbox::new();
    let changes = [
        "algorithm=hebb",
        "algorithm=nlms",
        "spread=1",
        "lr=0.02",
        "radius=0",
        "noise=0.3",
        "noise=0.1",
    ];
    for (preset, change) in CLASSIC_PRESETS.into_iter().zip(changes) {
        resumes_tunes_and_replays(&sandbox, preset, change);
    }
}

#[test]
fn a_perceptron_separates_the_midges_and_says_when_there_is_no_line() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json("train perceptron")["metrics"]["train"]["accuracy"], 1.0);
    assert!(sandbox.ok("train perceptron-xor").contains("No line was found"));
}

#[test]
fn an_elman_net_carries_its_state_into_the_test_rows_and_the_forecast() {
    let sandbox = Sandbox::new();
    let wave = |t: i32| (0.6 * f64::from(t)).sin();
    sandbox.write(
        "wave.csv",
        (0..200).fold("y\n".to_owned(), |all, t| format!("{all}{:.6}\n", wave(t))),
    );
    sandbox.ok("train wave.csv --network elman --epochs 1500 --refit no --out run");
    let predicted = sandbox.ok("predict run wave.csv --keep");
    assert_eq!(
        column(&predicted, "y")[1..],
        column(&sandbox.read("run/predictions.csv"), "predicted y")
    );
    let forecast = numbers(&sandbox.ok("forecast run wave.csv --steps 4"), "y");
    assert!(forecast.iter().zip(200..).all(|(y, t)| (y - wave(t)).abs() < 0.2), "{forecast:?}");
}

#[test]
fn a_map_names_each_rows_unit_and_a_memory_mends_a_cue() {
    let sandbox = Sandbox::new();
    sandbox.write("points.csv", "x,y\n0,0.5\n2,0.5\n10,9\n1,2\n12,11\n");
    sandbox.ok("train points.csv --network som --hidden 2 --set radius=0 --out map");
    let units = numbers(&sandbox.ok("predict map points.csv"), "unit");
    assert_eq!(
        units.iter().map(|&unit| unit == units[0]).collect::<Vec<_>>(),
        [true, true, false, true, false]
    );

    sandbox.write("patterns.csv", "a,b,c,d,e,f\n1,1,1,1,-1,-1\n1,-1,-1,-1,1,1\n");
    sandbox.write("cue.csv", "a,b,c,d,e,f\n-1,1,1,-1,-1,-1\n");
    sandbox.ok("train patterns.csv --network hopfield --out memory");
    assert_eq!(sandbox.ok("predict memory cue.csv"), "a,b,c,d,e,f\n1,1,1,1,-1,-1\n");
}

#[test]
fn every_kind_has_a_report_whose_figures_agree_with_its_scores() {
    let sandbox = Sandbox::new();
    for preset in CLASSIC_PRESETS {
        sandbox.ok(&format!("train {preset} --epochs 150 --out {preset}"));
        sandbox.ok(&format!("report {preset}"));
        let has_fit = sandbox.read(&format!("{preset}/report/report.html")).contains("Scores");
        assert_eq!(has_fit, !["som", "hopfield", "bam"].contains(&preset));
    }
    let summary: serde_json::Value =
        serde_json::from_str(&sandbox.read("elman/summary.json")).unwrap();
    let figure = sandbox.read("elman/report/forecast.csv");
    let heads: Vec<_> = figure.lines().next().unwrap().split(',').collect();
    let [.., actual, one_step, free] = heads[..] else { panic!("{heads:?}") };
    for (column, scores) in [(one_step, &summary["metrics"]["test"]), (free, &summary["free_run"])]
    {
        let pairs = numbers(&figure, actual).into_iter().zip(numbers(&figure, column));
        let mse =
            pairs.map(|(a, b)| (a - b).powi(2)).sum::<f64>() / scores["rows"].as_f64().unwrap();
        assert!((mse / scores["mse"].as_f64().unwrap() - 1.0).abs() < 1e-9, "{column}");
    }
}

#[test]
fn what_makes_no_sense_for_a_kind_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 40);
    let cases = [
        ("perceptron --hidden 3", "--hidden means nothing to `perceptron`"),
        ("perceptron --algorithm lm", "choose from: perceptron, hebb"),
        ("perceptron --lr 0.1", "hebb"),
        ("adaline --algorithm nlms --set alpha=2", "alpha cannot be `2`"),
        ("rbf --activation relu", "--activation means nothing"),
        ("rbf --min-grad 0.1", "--min-grad means nothing to `rbf`"),
        ("bam --goal 1", "--goal means nothing"),
        ("elman --hidden 4x4", "one hidden layer"),
        ("parabola --algorithm ols", "does not train `mlp`"),
        ("waves.csv --network som --target y", "no target"),
        ("som --hidden 2x2x2", "grid"),
        ("waves.csv --network hopfield", "line 2, column `a`"),
        ("hopfield --split 70/15/15", "leave out --split"),
    ];
    for (arguments, phrase) in cases {
        let message = sandbox.refused(&format!("train {arguments}"));
        assert!(message.contains(phrase), "{arguments}: {message}");
    }
    for kind in ["elman", "som", "hopfield", "bam"] {
        sandbox.ok(&format!("train {kind} --epochs 1 --out {kind}"));
        assert!(sandbox.refused(&format!("export {kind} --to c")).contains(kind));
    }
}
