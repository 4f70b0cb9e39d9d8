//! `nntop auto`.

use std::process::Stdio;

use rustix::process::Signal;
use serde_json::Value;

use crate::made_up::{Dice, regression, table};
use crate::screen::Screen;
use crate::support::{Sandbox, column, eventually, kill, numbers};

const QUICK: &str = "auto waves.csv --effort 0.02";

fn with_waves() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 200);
    sandbox
}

fn recipes(summary: &Value) -> Vec<&str> {
    let blend = summary["blend"].as_array().unwrap();
    blend.iter().map(|ingredient| ingredient["recipe"].as_str().unwrap()).collect()
}

#[test]
fn it_ends_in_an_ordinary_run() {
    let sandbox = with_waves();
    let summary = sandbox.json(&format!("{QUICK} --out best"));
    let metrics = &summary["metrics"];
    assert_eq!(["train", "folds", "test"].map(|split| &metrics[split]["rows"]), [170, 170, 30]);
    // The noise alone has a standard deviation of 0.29.
    assert!(["folds", "test"].iter().all(|split| metrics[split]["rmse"].as_f64() < Some(0.45)));
    assert_eq!(sandbox.read("best/folds.csv").lines().count(), 171);
    assert!(sandbox.read("best/checkpoint.ron").len() < 5000, "it repeats the members");
    assert_eq!(sandbox.json("runs")[0]["state"], "finished");
    assert_eq!(sandbox.json("resume best")["metrics"], *metrics);
    assert_eq!(sandbox.json("train best/scenario.ron")["metrics"], *metrics);

    sandbox.ok("report best");
    let page = sandbox.read("best/report/report.html");
    assert!(page.contains("Leaderboard") && page.contains("chosen greedily"));
    assert!(sandbox.path("best/report/importance.svg").exists());

    sandbox.write("new.csv", "a,b\n0.5,0.5\n4,-3\n");
    let disagreement = numbers(&sandbox.ok("predict best new.csv"), "disagreement");
    assert!(disagreement[1] > 10.0 * disagreement[0] && disagreement[0] > 0.0);
}

#[test]
fn threads_shards_and_a_kill_change_no_bit() {
    let sandbox = with_waves();
    let search = "auto waves.csv --effort 0.1";
    sandbox.ok(&format!("{search} --threads 3 --out whole"));
    let expected = sandbox.read("whole/model.ron");

    let start = |line: String| {
        sandbox.command(&line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    let line = format!("{search} --threads 1 --out killed");
    let mut child = start(line.clone());
    assert!(eventually(|| sandbox.path("killed/trials/2.ron").exists()));
    kill(child.id(), Signal::KILL);
    child.wait().unwrap();
    let first_trial = sandbox.read("killed/trials/1.ron");
    assert_eq!(sandbox.json("runs")[0]["state"], "interrupted");
    assert!(sandbox.refused("predict killed waves.csv").contains("nntop auto killed"));
    sandbox.ok(&line);
    assert_eq!(sandbox.read("killed/trials/1.ron"), first_trial);
    assert_eq!(sandbox.read("killed/model.ron"), expected);
    assert!(sandbox.refused(&format!("{line} --seed 2")).contains("another study"));

    // The third shard never starts, and the others take over its jobs.
    let shards = [1, 2].map(|shard| start(format!("{search} --shard {shard}/3 --out shared")));
    assert!(shards.into_iter().all(|mut shard| shard.wait().unwrap().success()));
    assert_eq!(sandbox.read("shared/model.ron"), expected);
}

#[test]
fn the_race_ends_in_the_dashboard() {
    let sandbox = with_waves();
    let mut screen = Screen::open(&sandbox, "auto waves.csv --effort 0.3 --threads 1 --out best");
    screen.wait_for("radial-peaked");
    screen.wait_for("Test RMSE");
}

#[test]
fn a_blend_is_continued_on_a_grown_file() {
    let sandbox = with_waves();
    let first = sandbox.json(&format!("{QUICK} --target b --out first"));
    sandbox.write_waves("waves.csv", 300);
    let second = sandbox.json("auto waves.csv --init first --effort 0.02");
    assert_eq!(second["targets"], first["targets"]);
    assert_eq!(second["metrics"]["train"]["rows"], 255);
    assert!(recipes(&second).iter().all(|own| *own == "linear" || recipes(&first).contains(own)));
    assert!(sandbox.refused("train first/scenario.ron").contains("--init"));
    sandbox.ok("report first");
    assert!(sandbox.path("first/report/importance.svg").exists(), "it kept no copy of its data");
}

#[test]
fn a_designed_experiment_gets_its_quadratic() {
    let sandbox = Sandbox::new();
    let surface = |[a, b, c]: [f64; 3]| 80.0 + 4.0 * a - 6.0 * b * b + 3.0 * a * c - 5.0 * c * c;
    let run = |at: i32| {
        let [a, b, c] = [at % 3, at / 3 % 3, at / 9].map(|level| f64::from(level - 1));
        let noise = (f64::from(at) * 0.618_034).fract() - 0.5;
        format!("{a},{b},{c},{}\n", surface([a, b, c]) + noise)
    };
    sandbox.write("design.csv", format!("a,b,c,y\n{}", String::from_iter((0..27).map(run))));
    let summary = sandbox.json("auto design.csv --effort 0.05 --out best");
    assert_eq!(recipes(&summary)[0], "quadratic");
    sandbox.write("between.csv", "a,b,c\n0.5,-0.5,0.5\n");
    let answer = numbers(&sandbox.ok("predict best between.csv"), "y")[0];
    assert!((answer - surface([0.5, -0.5, 0.5])).abs() < 0.4, "{answer}");
}

#[test]
fn it_learns_nothing_from_test_rows() {
    let sandbox = with_waves();
    let model = |out: &str, test: &str| {
        sandbox.write("test.csv", test);
        sandbox.ok(&format!("auto waves.csv --test test.csv --effort 0.01 --out {out}"));
        sandbox.read(&format!("{out}/model.ron"))
    };
    assert_eq!(model("one", "a,b,y\n0.3,1,10.4\n"), model("other", "a,b,y\n7,1,-50\n"));
}

#[test]
fn it_serves_classes_several_targets_series_and_tiny_tables() {
    let sandbox = with_waves();
    let predicted = |source: &str, data: &str| {
        let summary = sandbox.json(&format!("auto {source} --effort 0.01"));
        sandbox.ok(&format!("predict {} {data}", summary["run"].as_str().unwrap()))
    };
    sandbox.write("midge.csv", "wing,antenna\n2.0,1.2\n1.7,1.5\n");
    assert_eq!(column(&predicted("midges", "midge.csv"), "species"), ["Apf", "Af"]);
    let both = predicted("waves.csv --target b,y", "waves.csv");
    assert!(both.starts_with("b,y,disagreement(b),disagreement(y)\n"));

    let series: String = (0..150).map(|t| format!("{:.6}\n", (f64::from(t) / 3.0).sin())).collect();
    sandbox.write("series.csv", format!("y\n{series}"));
    sandbox.ok("auto series.csv --lags 3 --effort 0.01 --out series");
    let next = numbers(&sandbox.ok("forecast series series.csv"), "y")[0];
    assert!((next - 50f64.sin()).abs() < 0.01);

    sandbox.write("tiny.csv", "x,y\n1,2\n2,4\n3,7\n");
    assert!(sandbox.refused("auto tiny.csv").contains("too few"));
}

#[test]
fn a_search_that_runs_out_of_time_says_what_it_did_not_try() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 60);
    let hurried = sandbox.ok("auto waves.csv --time 0.000001 --recipes quadratic,small");
    assert!(hurried.contains("were not tried: quadratic, small."), "{hurried}");
    assert!(!hurried.contains("does as well here"), "{hurried}");
    assert!(!sandbox.ok("auto waves.csv --time 1000 --recipes quadratic").contains("Time ran out"));
}

#[test]
fn against_the_clock_a_long_table_is_sampled_and_the_verdict_says_so() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", regression(1, 80_000, |[a, b, _, noise]| a - b + 0.1 * noise));
    for (time, rows, is_told) in [(0.001, 60_000, true), (1000.0, 68_000, false)] {
        let summary = sandbox.json(&format!("auto t.csv --recipes linear --time {time}"));
        assert_eq!(summary["metrics"]["folds"]["rows"], rows);
        assert_eq!(summary["verdict"].to_string().contains("60,000 rows only"), is_told);
        assert!(summary["metrics"]["test"]["rmse"].as_f64().unwrap() < 0.11);
    }
}

#[test]
fn a_blank_beside_rare_labels_upsets_no_fold() {
    let sandbox = Sandbox::new();
    let mut dice = Dice::new(1);
    let line = |row: usize| {
        let [x, noise] = dice.normals();
        let rare = ["v", "w", "x", "y", "z", "", "", ""].get(row);
        format!("{x:.3},{},{:.3}", rare.unwrap_or(&["a", "b", "c"][row % 3]), x + noise)
    };
    sandbox.write("t.csv", table("x,kind,y", 300, line));
    let summary = sandbox.json("auto t.csv --recipes linear --out run");
    assert!(summary["metrics"]["folds"]["rmse"].as_f64().unwrap() < 1.2, "{summary}");
}

#[test]
fn a_distilled_net_is_small_and_keeps_most_of_the_gain() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", regression(1, 300, |[a, b, c, noise]| a * b + c.sin() + 0.1 * noise));
    let [(blend, large), (net, small)] = [("blend", ""), ("net", "--distil")].map(|(run, flag)| {
        let summary = sandbox.json(&format!("auto t.csv --effort 0.1 {flag} --out {run}"));
        let size = sandbox.ok(&format!("export {run} --to c")).len();
        (summary["metrics"]["test"]["rmse"].as_f64().unwrap(), size)
    });
    assert!(net < 1.3 * blend && 3 * small < large, "{net}, {blend}; {small}, {large}");
}
