//! `nntop compare`.

use std::process::Stdio;

use rustix::process::Signal;
use serde_json::Value;

use crate::screen::Screen;
use crate::support::{Sandbox, column, eventually, kill, numbers};

const SIZES: &str = "compare waves.csv --vary hidden=1,6 --algorithm lm --epochs 30 --restarts 3";
/// One entry ends at once, and the other not before it is stopped.
const ENDLESS: &str = "compare waves.csv --vary epochs=5,1e12 --algorithm sgd --patience 0 \
                       --min-grad 0 --restarts 1 --threads 1 --out study";

fn with_waves() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 200);
    sandbox
}

fn entry<'a>(summary: &'a Value, label: &str) -> &'a Value {
    let entries = summary["entries"].as_array().unwrap();
    entries.iter().find(|entry| entry["label"] == label).unwrap_or_else(|| panic!("no {label}"))
}

fn labels(summary: &Value) -> Vec<&str> {
    let entries = summary["entries"].as_array().unwrap();
    entries.iter().map(|entry| entry["label"].as_str().unwrap()).collect()
}

fn validation_errors(sandbox: &Sandbox, study: &str) -> Vec<f64> {
    numbers(&sandbox.read(&format!("{study}/trials.csv")), "validation")
}

/// Ends a study's background worker, should a test fail before it does so itself.
struct Reaper<'a>(&'a Sandbox);

impl Reaper<'_> {
    fn worker(&self) -> Option<u32> {
        let pulse = std::fs::read_to_string(self.0.path("study/workers/1-of-1.ron")).ok()?;
        pulse.split_once("pid: ")?.1.split_once(',')?.0.parse().ok()
    }
}

impl Drop for Reaper<'_> {
    fn drop(&mut self) {
        self.worker().into_iter().for_each(|pid| kill(pid, Signal::KILL));
    }
}

#[test]
fn the_study_presets_redo_the_classic_tables() {
    let sandbox = Sandbox::new();
    let trainers = sandbox.json("compare parabola-trainers");
    assert_eq!(labels(&trainers), ["algorithm=lm", "algorithm=gdx", "algorithm=gd"]);
    assert_eq!(trainers["ranked_on"], "training");
    let epochs = |label| entry(&trainers, label)["epochs_to_goal"]["median"].as_f64();
    assert!(epochs("algorithm=lm") < Some(12.0) && epochs("algorithm=gdx") > Some(400.0));
    assert_eq!(epochs("algorithm=gd"), None);

    let sizes = sandbox.json("compare parabola-sizes");
    assert_eq!((labels(&sizes).len(), labels(&sizes)[6]), (7, "hidden=2"));
    let sines = sandbox.json("compare sine-family --restarts 5");
    let winners = sines["entries"].as_array().unwrap().iter().filter(|entry| entry["rank"] == 1);
    let winners: Vec<_> = winners.map(|entry| &entry["settings"]["hidden"]).collect();
    assert_eq!(winners, ["3", "6", "12", "25"]);
}

#[test]
fn a_study_preset_prints_as_a_file_that_compare_takes_and_train_refuses() {
    let sandbox = Sandbox::new();
    let listed = sandbox.json("presets");
    let studies = listed.as_array().unwrap().iter().filter(|one| one["command"] == "compare");
    assert_eq!(studies.count(), 3);
    sandbox.write("mine.ron", sandbox.ok("presets parabola-sizes"));
    let summary = sandbox.json("compare mine.ron --vary hidden=4 --restarts 2 --out study");
    assert_eq!(labels(&summary), ["hidden=4"]);
    for source in ["parabola-sizes", "mine.ron", "study"] {
        assert!(sandbox.refused(&format!("train {source}")).contains("nntop compare"));
    }
}

#[test]
fn test_rows_choose_nothing() {
    let sandbox = with_waves();
    let ranking = |test: &str| {
        sandbox.write("test.csv", test);
        let summary = sandbox.json(&format!("{SIZES} --test test.csv"));
        (summary["best"].clone(), entry(&summary, "hidden=6")["validation"].clone())
    };
    let honest = ranking("a,b,y\n0.3,1,10.4\n");
    assert_eq!(honest.0, "hidden=6");
    assert_eq!(honest, ranking("a,b,y\n0.3,1,-50\n"));
}

#[test]
fn shards_threads_and_resuming_all_give_the_same_trials() {
    let sandbox = with_waves();
    sandbox.ok(&format!("{SIZES} --threads 1 --out whole"));
    let whole = validation_errors(&sandbox, "whole");
    assert!(whole.len() == 6 && whole[3] != whole[4]);

    let shard = |share: usize| {
        let mut command = sandbox.command(&format!("{SIZES} --shard {share}/3 --out shared"));
        command.stdout(Stdio::null()).spawn().unwrap()
    };
    assert!([1, 3].map(shard).iter_mut().all(|shard| shard.wait().unwrap().success()));
    assert_eq!(sandbox.json("compare shared --show")["done"], 4);
    let first = sandbox.read("shared/trials/1.ron");
    sandbox.ok("compare shared --threads 3");
    assert_eq!(validation_errors(&sandbox, "shared"), whole);
    assert_eq!(sandbox.read("shared/trials/1.ron"), first, "a finished trial was done again");
    assert!(sandbox.refused(&format!("{SIZES} --seed 2 --out shared")).contains("another study"));

    std::fs::remove_file(sandbox.path("shared/trials/2.ron")).unwrap();
    sandbox.write_waves("waves.csv", 201);
    assert!(sandbox.refused("compare shared").contains("data has changed"));
}

#[test]
fn a_kept_entry_is_a_run_that_repeats_its_best_trial() {
    let sandbox = with_waves();
    for (study, flags) in [("plain", ""), ("folds", "--folds 3"), ("grown", "--grow")] {
        let summary = sandbox.json(&format!("{SIZES} {flags} --out {study}"));
        let run = sandbox.json(&format!("compare {study} --keep 2"));
        let error = |value: &Value| value.as_f64().unwrap();
        let best = error(&entry(&summary, "hidden=6")["validation"]["min"]);
        let folder = run["run"].as_str().unwrap();
        let csv = sandbox.read(&format!("{folder}/predictions.csv"));
        let rows = column(&csv, "split")
            .into_iter()
            .zip(numbers(&csv, "y"))
            .zip(numbers(&csv, "predicted y"));
        let ranked_on = if study == "folds" { "fold" } else { "validation" };
        let squares: Vec<f64> = rows
            .filter(|((split, _), _)| *split == ranked_on)
            .map(|((_, y), guess)| (y - guess).powi(2))
            .collect();
        assert!(
            ((squares.iter().sum::<f64>() / squares.len() as f64).sqrt() / best - 1.0).abs()
                < 1e-12
        );
        sandbox.ok(&format!("replay {folder}"));
        assert_eq!(sandbox.ok(&format!("predict {folder} waves.csv")).lines().count(), 201);
    }
}

#[test]
fn folds_keep_the_test_rows_that_the_user_named() {
    let sandbox = with_waves();
    sandbox.ok("compare waves.csv --epochs 2 --folds 4 --split rows:/1-40 --out study");
    let run = sandbox.json("compare study --keep 1");
    let predictions = sandbox.read(&format!("{}/predictions.csv", run["run"].as_str().unwrap()));
    assert_eq!(column(&predictions, "split")[..40], ["test"; 40]);
    let rows = ["train", "validation", "test"].map(|split| &run["metrics"][split]["rows"]);
    assert_eq!(rows, [102, 18, 40]);
    assert_eq!(column(&predictions, "split").iter().filter(|&&split| split == "fold").count(), 40);
}

#[test]
fn a_diverged_entry_spoils_nothing_and_a_setting_goes_only_where_it_applies() {
    let sandbox = with_waves();
    let line =
        "compare waves.csv --vary algorithm=lm,gd --vary lr=0.05,900 --epochs 40 --restarts 2";
    let summary = sandbox.json(line);
    assert_eq!(labels(&summary), ["algorithm=lm", "algorithm=gd lr=0.05", "algorithm=gd lr=900"]);
    assert_eq!(entry(&summary, "algorithm=gd lr=900")["diverged"], 2);
}

#[test]
fn growing_stops_by_itself_and_pruning_goes_down_to_one_unit() {
    let sandbox = with_waves();
    let line = "compare waves.csv --algorithm lm --epochs 30 --restarts 1";
    let grown = sandbox.json(&format!("{line} --grow --out grown"));
    let errors = validation_errors(&sandbox, "grown");
    assert!(errors.len() < 25 && errors.is_sorted_by(|a, b| *b <= a * (1.0 + 1e-9)), "{errors:?}");
    assert!(errors[errors.len() - 1] < errors[0] / 10.0);
    assert_eq!(labels(&grown).len(), errors.len());

    let pruned = sandbox.json(&format!("{line} --prune --hidden 9 --out pruned"));
    assert_eq!(numbers(&sandbox.read("pruned/trials.csv"), "hidden")[6..], [3.0, 2.0, 1.0]);
    assert_eq!(labels(&pruned)[8], "hidden=1");
}

#[test]
fn wrong_studies_are_refused_before_a_folder_is_made() {
    let sandbox = with_waves();
    for (flags, message) in [
        ("--vary hiden=2,3", "did you mean `hidden`"),
        ("--vary hidden=2,many", "with hidden=many"),
        ("--vary algorithm=lm,br --vary lr=0.1", "no setting `lr`"),
        ("--vary algorithm=gd --vary lr=0.1,-1", "lr cannot be `-1`"),
        ("--vary hidden=1..999999999", "at most 1,000 entries"),
        ("--vary hidden=1..900 --restarts 99999", "at most 20,000"),
        ("--folds 1", "2 or more --folds"),
        ("--folds 500", "cannot fill 500 folds"),
        ("--prune --hidden 0", "need an mlp with a hidden layer"),
        ("--shard 1/2", "--out"),
        ("--shard 3/2 --out x", "K from 1 to N"),
    ] {
        let error = sandbox.refused(&format!("compare waves.csv {flags}"));
        assert!(error.contains(message), "{flags}: {error}");
    }
    assert!(!sandbox.path("runs").exists());
}

#[test]
fn a_race_survives_a_hang_up_opens_an_entry_and_stops_its_worker_on_quitting() {
    let sandbox = with_waves();
    let reaper = Reaper(&sandbox);
    let mut screen = Screen::open(&sandbox, ENDLESS);
    screen.wait_for("1/2");
    screen.hang_up();
    let worker = reaper.worker().unwrap();

    let mut screen = Screen::open(&sandbox, "compare study");
    screen.wait_for("▶ training");
    screen.press("\r");
    screen.wait_for("epoch limit");
    screen.press("q");
    screen.wait_for("Leaderboard");
    assert_eq!(reaper.worker(), Some(worker));
    screen.press("q");
    assert_eq!(screen.exit_code(), Some(0));
    assert!(screen.text().contains("1 of 2 done so far") && reaper.worker().is_none());
}

#[test]
fn a_signal_ends_a_study_with_what_it_has() {
    let sandbox = with_waves();
    let _reaper = Reaper(&sandbox);
    let mut command = sandbox.command(&format!("{ENDLESS} --json"));
    let child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    assert!(eventually(|| sandbox.path("study/trials/1.ron").exists()));
    kill(child.id(), Signal::TERM);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(143));
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["done"], 1);
}

#[test]
fn a_column_that_deals_the_rows_is_no_input_under_folds_either() {
    let sandbox = Sandbox::new();
    let row =
        |i: usize| format!("{},{},{}\n", i * 7 % 11, i * 5 % 13, ["train", "train", "test"][i % 3]);
    sandbox.write("t.csv", (0..60).map(row).fold("a,b,part\n".to_owned(), |all, row| all + &row));
    sandbox.ok("compare t.csv --split column:part --folds 3 --epochs 2 --out study");
    let kept = sandbox.json("compare study --keep 1");
    assert_eq!((&kept["inputs"], &kept["targets"]), (&["a"].into(), &["b"].into()));
}

#[test]
fn a_blend_and_a_study_go_by_their_names_and_a_preset_by_its_own() {
    let sandbox = with_waves();
    sandbox.ok("auto waves.csv --effort 0.01 --out far/best");
    sandbox.ok("compare waves.csv --epochs 2 --restarts 1 --out far/race");
    assert!(sandbox.ok("predict best waves.csv").starts_with("y,disagreement"));
    assert_eq!(sandbox.json("compare race")["done"], 1);
    assert!(sandbox.refused("predict race waves.csv").contains("--keep"));
    assert!(sandbox.refused("resume race").contains("nntop compare"));
    assert!(sandbox.refused("predict waves.csv best").contains("is not a model"));
    sandbox.ok("train waves.csv --epochs 1 --out xor");
    assert_eq!(sandbox.json("train xor")["metrics"]["train"]["rows"], 4);
    assert_eq!(sandbox.json("train ./xor")["metrics"]["train"]["rows"], 140);
}

#[test]
fn pruning_that_was_interrupted_keeps_its_sizes_and_ends_as_if_it_had_not_been() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 60);
    let line = "compare waves.csv --prune --hidden 12 --algorithm gdx --epochs 200 --restarts 1";
    let mut command = sandbox.command(&format!("{line} --out cut"));
    let mut worker = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    let [progress, record] =
        ["cut/trials/1.part", "cut/trials/1.ron"].map(|name| sandbox.path(name));
    assert!(eventually(|| progress.exists() || record.exists()));
    kill(worker.id(), Signal::KILL);
    worker.wait().unwrap();
    let figures = |line: &str, field: &str| {
        let entries = sandbox.json(line)["entries"].as_array().unwrap().clone();
        Vec::from_iter(
            entries.iter().map(|entry| entry[field].clone()).filter(|cell| !cell.is_null()),
        )
    };
    let seconds_so_far = figures("compare cut --show", "seconds");
    assert!(!seconds_so_far.is_empty());

    assert_eq!(
        figures("compare cut", "validation"),
        figures(&format!("{line} --out whole"), "validation")
    );
    let seconds = figures("compare cut", "seconds");
    assert!(seconds_so_far.iter().all(|of_size| seconds.contains(of_size)));
}

#[test]
fn only_the_shard_that_completes_a_study_names_the_best() {
    let sandbox = Sandbox::new();
    let shard =
        |k| sandbox.ok(&format!("compare xor --vary hidden=2,3 --epochs 2 --shard {k}/2 --out s"));
    assert_eq!(shard(1), "5 of 10 done so far; `nntop compare s` goes on.\n");
    assert!(!sandbox.ok("compare s --show").contains("Best"));
    assert!(shard(2).contains("Best: hidden="));
}
