//! `nntop report`: its files, their numbers, and the truth of what the page says.

use std::fs;

use crate::made_up::regression;
use crate::support::{Sandbox, column, numbers};

/// The figures in a folder, each of which must be there in all four forms.
fn figures(sandbox: &Sandbox, folder: &str) -> String {
    let files = fs::read_dir(sandbox.path(folder)).unwrap().map(|entry| entry.unwrap().path());
    let mut names = Vec::new();
    for png in files.filter(|file| file.extension().is_some_and(|ending| ending == "png")) {
        assert!(fs::read(&png).unwrap().starts_with(b"\x89PNG"));
        assert!(fs::read(png.with_extension("pdf")).unwrap().starts_with(b"%PDF"));
        assert!(fs::read_to_string(png.with_extension("svg")).unwrap().starts_with("<svg"));
        assert!(fs::read_to_string(png.with_extension("csv")).unwrap().lines().count() > 1);
        names.push(png.file_stem().unwrap().to_str().unwrap().to_owned());
    }
    names.sort();
    names.join(" ")
}

/// The arguments of the first command on a page.
fn command(sandbox: &Sandbox, run: &str) -> String {
    let page = sandbox.read(&format!("{run}/report/report.html")).replace("&#x2f;", "/");
    page.split("<pre>nntop ").nth(1).unwrap().split('<').next().unwrap().into()
}

/// Runs the command that a page gives, and checks that it does repeat the run.
fn repeat(sandbox: &Sandbox, run: &str) -> String {
    let command = command(sandbox, run);
    sandbox.ok(&format!("{command} --out again"));
    assert_eq!(sandbox.timeless_history("again"), sandbox.timeless_history(run));
    command
}

#[test]
fn each_job_gets_its_own_figures_and_leaves_none_of_the_last() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 90);
    let jobs = [
        (
            "waves.csv --lags 2",
            "autocorrelation errors forecast importance intervals loss predicted response shap state surface weights",
        ),
        ("parabola", "errors fit loss predicted state surface weights"),
        (
            "midges",
            "calibration classes confusion importance loss maps precision-recall response roc shap state surface weights",
        ),
    ];
    for (at, (source, expected)) in jobs.into_iter().enumerate() {
        sandbox.ok(&format!("train {source} --epochs 3 --out run{at}"));
        assert_eq!(sandbox.ok(&format!("report run{at} --out paper")), "paper/report.html\n");
        assert_eq!(figures(&sandbox, "paper"), expected);
    }
}

#[test]
fn a_report_takes_a_papers_labels_and_width_and_puts_results_first() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", regression(1, 120, |[.., noise]| noise));
    let summary = sandbox.json("train t.csv --folds 3 --out run");
    sandbox.ok("report run --width 89 --label y=Yield_(%) --label A=Dose");
    let file = |name: &str| sandbox.read(&format!("run/report/{name}"));
    assert!(
        file("response.svg").contains(r#"width="89.00mm""#)
            && file("response.svg").contains(">Dose<")
    );
    assert!(file("table-data.tex").contains("Yield\\_(\\%) & target & 120 & 0"));
    let pooled = summary["metrics"]["folds"]["rmse"].as_f64().unwrap();
    assert!((numbers(&file("table-scores.csv"), "RMSE")[1] - pooled).abs() < 1e-3);
    assert_eq!(column(&file("predicted.csv"), "split"), ["folds"; 120]);

    let page = file("report.html");
    let places = ["Results", "Data", "Methods", "Training diagnostics"]
        .map(|head| page.find(&format!("<h2>{head}")).unwrap());
    assert!(places.is_sorted());
    assert!(!page[page.find("<body>").unwrap()..places[0]].contains("--"));
    assert!(page.contains(
        "cross-conformal, calibrated on the out-of-fold predictions of 120 training rows"
    ));
    assert!(sandbox.refused("report run --label yy=Yield").contains("no column `yy`"));
}

#[test]
fn a_big_run_shows_every_row_and_the_extremes_of_every_epoch() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 3000);
    let flags = "--hidden 2 --algorithm sgd --set batch=500 --epochs 1100 --patience 0";
    let summary = sandbox.json(&format!("train waves.csv {flags} --out run"));
    sandbox.ok("report run");
    let file = |name: &str| sandbox.read(&format!("run/report/{name}.csv"));

    let rows = file("predicted");
    let errors = file("errors");
    let pairs = numbers(&rows, "actual").into_iter().zip(numbers(&rows, "predicted"));
    let test = pairs.zip(column(&rows, "split")).filter(|(_, split)| *split == "test");
    let mse =
        test.map(|((actual, predicted), _)| (actual - predicted).powi(2)).sum::<f64>() / 450.0;
    assert!((mse - summary["metrics"]["test"]["mse"].as_f64().unwrap()).abs() < 1e-9);
    let counts =
        ["train", "validation", "test"].map(|split| numbers(&errors, split).iter().sum::<f64>());
    assert_eq!(counts, [2100.0, 450.0, 450.0]);

    let history = numbers(&sandbox.read("run/history.csv"), "train");
    let highs: Vec<f64> = history.chunks(2).map(|pair| pair[0].max(pair[pair.len() - 1])).collect();
    assert_eq!(numbers(&file("loss"), "train_high"), highs);
    assert_eq!(repeat(&sandbox, "run"), "train run/scenario.ron");
}

#[test]
fn a_tuned_run_tells_of_its_changes_and_is_repeated_by_a_replay() {
    let sandbox = Sandbox::new();
    sandbox.ok("train momentum --epochs 20 --out run");
    sandbox.ok("set run lr=0.03");
    sandbox.ok("resume run --headless --epochs 40");
    sandbox.ok("report run");
    assert!(sandbox.read("run/report/report.html").contains("at epoch 20, lr was set to 0.03"));
    assert!(sandbox.read("run/report/loss.svg").contains("lr 0.03"));
    assert_eq!(numbers(&sandbox.read("run/report/loss.csv"), "epoch").len(), 41);
    assert_eq!(repeat(&sandbox, "run"), "replay run");
}

#[test]
fn a_study_has_its_table_and_curves_and_a_command_that_works() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 60);
    sandbox.ok("compare waves.csv --vary hidden=1..3 --restarts 2 --epochs 5 --out study");
    sandbox.ok("report study");
    assert_eq!(figures(&sandbox, "study/report"), "curves ranking");
    let medians = numbers(&sandbox.read("study/report/ranking.csv"), "median");
    assert_eq!(medians, numbers(&sandbox.read("study/leaderboard.csv"), "validation_median"));
    assert!(sandbox.read("study/report/report.html").contains("<td>hidden=3</td>"));
    sandbox.ok(&command(&sandbox, "study"));
}

#[test]
fn names_and_labels_stay_text() {
    let sandbox = Sandbox::new();
    let row = |i: usize| format!("{},{},{}\n", i * 7 % 11, i * 5 % 13, ["=1+1", "</svg>"][i % 2]);
    let rows: String = (0..40).map(row).collect();
    sandbox.write("odd.csv", format!("<script>\u{1}\u{ffff},强度,<b>\n{rows}"));
    sandbox.ok("train odd.csv --epochs 2 --out run");
    assert!(sandbox.run("report run").err.contains("[1] for 强度"));
    let page = sandbox.read("run/report/report.html");
    assert!(page.contains("&lt;script&gt;") && page.contains("强度"));
    assert!(!page.contains("<script") && !page.contains("<b>") && !page.contains('\u{1}'));
    assert_eq!(page.matches("</svg>").count(), page.matches("<svg").count());
    assert!(sandbox.read("run/report/confusion.csv").contains("\n'=1+1,"));
}

#[test]
fn the_users_files_are_spared_and_a_run_without_its_data_still_has_curves() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 40);
    sandbox.ok("train waves.csv --epochs 2 --out run");
    fs::remove_file(sandbox.path("waves.csv")).unwrap();
    fs::remove_dir_all(sandbox.path("run/.data")).unwrap();
    for (mine, out) in [("loss.csv", "."), ("page.html", "page.html"), ("notes", "notes")] {
        sandbox.write(mine, "mine");
        assert!(sandbox.refused(&format!("report run --out {out}")).contains(mine));
        assert_eq!(sandbox.read(mine), "mine");
    }
    assert!(!sandbox.path("report.html").exists());
    assert!(sandbox.refused("report run --font notes").contains("not a TrueType"));
    sandbox.ok("report run --out page.html --force");
    assert!(sandbox.run("report run --out page.html").err.contains("only the curves"));
    assert_eq!(figures(&sandbox, "page-figures"), "loss state weights");
}
