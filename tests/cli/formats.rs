//! What a release has stored opens in every later one. The samples are never remade.

use std::path::Path;

use crate::support::{Sandbox, column, numbers};

/// A copy of the samples of one format version.
fn samples(version: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    let copy = std::process::Command::new("cp")
        .arg("-r")
        .arg(fixtures.join(version).join("."))
        .arg(sandbox.path(""))
        .status();
    assert!(copy.unwrap().success());
    sandbox
}

/// The folders within a folder.
fn folders_in(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    let files = std::fs::read_dir(sandbox.path(folder)).unwrap();
    let names = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    names.filter(|name| !name.contains('.')).collect()
}

/// But for rounding, which differs between processors.
fn assert_same_answers(now: &str, then: &str, run: &str) {
    assert_eq!(now.lines().count(), then.lines().count(), "{run}");
    for (now, then) in now.split([',', '\n']).zip(then.split([',', '\n'])) {
        let gap = now.parse::<f64>().and_then(|now| Ok((now - then.parse::<f64>()?).abs()));
        assert!(now == then || gap.is_ok_and(|gap| gap < 1e-9), "{run}: {now} against {then}");
    }
}

fn assert_resumes(sandbox: &Sandbox, run: &str, epochs: u64) {
    let history = || sandbox.read(&format!("runs/{run}/history.csv"));
    let before = history();
    sandbox.ok(&format!("resume runs/{run} --epochs {epochs}"));
    assert!(history().starts_with(&before) && history().len() > before.len(), "{run}");
    assert!(numbers(&history(), "train").iter().all(|loss| loss.is_finite()));
}

/// A trial that is done again comes out as it did.
fn assert_study_resumes(sandbox: &Sandbox) {
    let whole = sandbox.json("compare study");
    std::fs::remove_file(sandbox.path("study/trials/2.ron")).unwrap();
    let resumed = sandbox.json("compare study");
    assert_eq!([&whole["done"], &resumed["done"]], [2, 2]);
    let [then, now] =
        [whole, resumed].map(|study| study["entries"][0]["test"]["median"].as_f64().unwrap());
    assert!((then / now - 1.0).abs() < 1e-6);
}

#[test]
fn every_model_of_version_1_gives_the_predictions_that_it_gave() {
    let sandbox = samples("v1");
    let runs = folders_in(&sandbox, "models");
    assert_eq!(runs.len(), 10);
    for run in runs {
        let data = if ["hopfield", "bam"].contains(&&*run) { "patterns.csv" } else { "table.csv" };
        let now = sandbox.ok(&format!("predict models/{run} {data}"));
        assert_same_answers(&now, &sandbox.read(&format!("models/{run}/answers.csv")), &run);
    }
}

#[test]
fn every_run_of_version_1_goes_on_from_its_checkpoint() {
    let sandbox = samples("v1");
    let runs = folders_in(&sandbox, "runs");
    assert_eq!(runs.len(), 7);
    for run in runs {
        assert_resumes(&sandbox, &run, 30);
        // The run is now of the present format, and must go on from that too.
        sandbox.ok(&format!("resume runs/{run} --epochs 31"));
        sandbox.ok(&format!("train runs/{run}/scenario.ron"));
    }
    assert_study_resumes(&sandbox);
}

#[test]
fn every_run_of_version_2_answers_as_it_did_and_goes_on_from_its_checkpoint() {
    assert_runs_answer_and_resume("v2", 16);
}

#[test]
fn every_run_of_version_3_answers_as_it_did_and_goes_on_from_its_checkpoint() {
    assert_runs_answer_and_resume("v3", 11);
}

fn assert_runs_answer_and_resume(version: &str, count: usize) {
    let sandbox = samples(version);
    let runs = folders_in(&sandbox, "runs");
    assert_eq!(runs.len(), count);
    for run in runs {
        // Its first line is the command that printed the rest.
        let answers = sandbox.read(&format!("runs/{run}/answers.txt"));
        let (line, then) = answers.split_once('\n').unwrap();
        assert_same_answers(&sandbox.ok(line), then, &run);
        if run == "blend" {
            // It has no more to learn.
            sandbox.ok(&format!("resume runs/{run}"));
            assert_same_answers(&sandbox.ok(line), then, &run);
        } else {
            assert_resumes(&sandbox, &run, 30);
        }
    }
    assert_study_resumes(&sandbox);
}

#[test]
fn a_search_of_version_2_or_3_goes_on_from_its_members() {
    // Members are fitted partly in f32, so on another processor they agree only to a few digits.
    assert_search_resumes("v3", 0.01);
    // Its other members now come from recipes that have changed.
    assert_search_resumes("v2", 0.1);
}

fn assert_search_resumes(version: &str, tolerance: f64) {
    let sandbox = samples(version);
    let first_trial = sandbox.read("search/trials/1.ron");
    let [resumed, whole] =
        ["search", "runs/blend"].map(|name| sandbox.json(&format!("auto {name}")));
    assert_eq!(sandbox.read("search/trials/1.ron"), first_trial);
    let rmse = |summary: &serde_json::Value| summary["metrics"]["folds"]["rmse"].as_f64().unwrap();
    assert!((rmse(&resumed) / rmse(&whole) - 1.0).abs() < tolerance, "{version}");
}

/// These files were misread when their runs were stored: a measurement was taken for a subject, a
/// row for a summary, `#` for a name, and blanks for the mean. The runs must outlive those rules.
#[test]
fn a_run_of_version_2_keeps_what_was_guessed_of_its_file() {
    let sandbox = samples("v2/guessed");
    let names = folders_in(&sandbox, "finished");
    assert_eq!(names.len(), 4);
    for name in names {
        let then = sandbox.read(&format!("finished/{name}/predictions.csv"));
        let heading: Vec<_> = then.lines().next().unwrap().split(',').collect();
        let assert_as_then = |run: &str| {
            let now = sandbox.read(&format!("{run}/predictions.csv"));
            for known in &heading[..3] {
                assert_eq!(column(&now, known), column(&then, known), "{run}: {known}");
            }
        };

        let finished = format!("finished/{name}");
        sandbox.ok(&format!("report {finished} --out report-{name}"));
        std::fs::remove_file(sandbox.path(&format!("{finished}/predictions.csv"))).unwrap();
        sandbox.ok(&format!("resume {finished}"));
        assert_same_answers(&sandbox.read(&format!("{finished}/predictions.csv")), &then, &name);

        let killed = format!("killed/{name}");
        sandbox.ok(&format!("resume {killed} --pace 0"));
        assert_as_then(&killed);
        sandbox.ok(&format!("report {killed} --out report-killed-{name}"));
        // Its steps are this release's, but it must start from the same rows, columns and weights.
        sandbox.run(&format!("replay {killed} --out replayed-{name}"));
        let first_loss =
            |run: &str| numbers(&sandbox.read(&format!("{run}/history.csv")), "train")[0];
        let ratio = first_loss(&killed) / first_loss(&format!("replayed-{name}"));
        assert!((ratio - 1.0).abs() < 1e-9, "{name}");
        assert_as_then(&format!("replayed-{name}"));
    }
}

/// This file has a row that fits a mean by chance, a rare code and a second name for its subjects.
/// Format 2 left out the first two and took the third for an input.
#[test]
fn a_study_of_version_2_keeps_the_rows_and_inputs_that_it_had() {
    assert_study_resumes(&samples("v2/strays"));
}

#[test]
fn the_patience_still_answers_to_matlabs_name() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 60);
    sandbox.write("old.ron", r#"(data: (source: File("waves.csv")), training: (max_fail: 7))"#);
    for (run, source) in
        ["old.ron", "waves.csv --max-fail 7", "waves.csv --set max_fail=7"].iter().enumerate()
    {
        sandbox.ok(&format!("train {source} --epochs 1 --out {run}"));
        assert!(sandbox.read(&format!("{run}/scenario.ron")).contains("patience: 7"), "{source}");
    }
    sandbox.ok("set 0 max_fail=9");
    assert!(sandbox.read("0/tuning.ron").contains(r#""patience", value: 9.0"#));
}

#[test]
fn a_file_from_a_newer_release_or_an_edited_checkpoint_is_named_as_such() {
    let sandbox = samples("v1");
    let uses = [
        ("models/mlp/model.ron", "predict models/mlp table.csv"),
        ("runs/mlp/checkpoint.ron", "resume runs/mlp"),
        ("study/study.ron", "compare study"),
    ];
    for (file, line) in uses {
        sandbox.write(file, sandbox.read(file).replace("version: 1,", "version: 99, novelty: [],"));
        let message = sandbox.refused(line);
        assert!(message.contains("has format 99") && message.contains("newer nntop"), "{message}");
    }
    let file = "runs/rbf/checkpoint.ron";
    sandbox.write(file, sandbox.read(file).replace("inputs: ", "inputs: 1"));
    assert!(sandbox.refused("resume runs/rbf").contains("edited or damaged"));
}
