//! No score flatters a model, and the verdict's sentences are true.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::made_up::{
    Dice, clustered_noise, copied_noise, dated_noise, grouped_noise, regression, table,
    undated_drifts,
};
use crate::support::{Sandbox, column, numbers};

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

/// Whether a run's verdict, or its reason to stop, has these words.
fn says(summary: &Value, words: &str) -> bool {
    summary["verdict"].to_string().contains(words) || summary["reason"].to_string().contains(words)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The summary of a run on a table.
fn trained_on(table: &str, flags: &str) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", table);
    sandbox.json(&format!("train t.csv {flags}"))
}

/// Of 20 seeded tables, the number whose verdict has each of these phrases.
fn rates<const N: usize>(
    table: impl Fn(u64) -> String,
    flags: &str,
    phrases: [&str; N],
) -> [usize; N] {
    let summaries: Vec<Value> = (0..20).map(|seed| trained_on(&table(seed), flags)).collect();
    phrases.map(|phrase| summaries.iter().filter(|summary| says(summary, phrase)).count())
}

#[test]
fn grouped_copied_and_drifting_noise_score_at_chance_under_every_command() {
    type Maker = fn(u64) -> String;
    let kinds: [(&str, Maker); 5] = [
        ("groups", |seed| grouped_noise(seed, "subject_id", |subject| subject.to_string())),
        ("rows", copied_noise),
        ("time", |seed| dated_noise(seed, 1.0)),
        ("stretches", undated_drifts),
        ("clusters", clustered_noise),
    ];
    for (by, make) in kinds {
        let [mut of_train, mut of_auto, mut of_folds, mut of_compare] = [const { Vec::new() }; 4];
        for seed in 0..5 {
            let sandbox = Sandbox::new();
            sandbox.write("t.csv", make(seed));
            let trained = sandbox.json("train t.csv");
            assert_eq!(trained["split"]["by"], by);
            of_train.push(number(&trained["metrics"]["test"]["r2"]));
            of_auto
                .push(number(&sandbox.json("auto t.csv --effort 0.01")["metrics"]["test"]["r2"]));

            // Random walks are told apart by time, so the bar there is the latest value known.
            let folded = sandbox.json("train t.csv --folds 4")["metrics"]["folds"].take();
            let rival =
                number(&folded["baselines"][if by == "time" { "latest" } else { "mean" }]["mse"]);
            of_folds.push(1.0 - number(&folded["mse"]) / rival);
            let study = sandbox.json("compare t.csv --vary hidden=12 --folds 4");
            of_compare
                .push(1.0 - number(&study["entries"][0]["validation"]["median"]).powi(2) / rival);
        }
        let medians = [of_train, of_auto, of_folds, of_compare].map(median);
        assert!(medians.iter().all(|&r2| r2 < 0.25), "{by}: {medians:?}");
    }
}

#[test]
fn a_subject_is_found_by_its_name_or_its_behaviour_and_is_no_input() {
    type Label = fn(usize) -> String;
    let columns: [(&str, Label); 4] = [
        ("RANDID", |subject| (7919 * subject % 1000).to_string()),
        ("Patient", |subject| format!("P{subject}")),
        ("Versuchstier", |subject| (subject + 1).to_string()),
        ("who", |subject| {
            format!("{}{}", (b'a' + subject as u8 % 20) as char, ["ck", "nn"][subject / 20])
        }),
    ];
    for (name, label) in columns {
        let sandbox = Sandbox::new();
        sandbox.write("t.csv", grouped_noise(1, name, label));
        let summary = sandbox.json("train t.csv --out run");
        assert_eq!(summary["split"]["group"], name);
        assert_eq!(summary["inputs"], serde_json::json!(["a", "b", "c"]));
        assert!(says(&summary, "new subjects"));
        let predictions = sandbox.read("run/predictions.csv");
        assert!(column(&predictions, "split").chunks(6).all(|subject| subject == [subject[0]; 6]));
        assert!(sandbox.ok("inspect t.csv").contains("6 of the 40 groups"));
        assert_eq!(sandbox.json("train t.csv --group none")["split"]["by"], "rows");
    }
}

#[test]
fn a_factor_stays_an_input_and_too_few_groups_are_explained() {
    let mut dice = Dice::new(1);
    let sandbox = Sandbox::new();
    sandbox.write(
        "t.csv",
        table("machine,dose,x,y", 120, |row| {
            let [x, noise] = dice.normals();
            format!(
                "{},{},{x:.3},{:.3}",
                ["A", "B"][row % 2],
                row / 10,
                x + (row / 10) as f64 + noise
            )
        }),
    );
    let summary = sandbox.json("train t.csv");
    assert_eq!(summary["inputs"], serde_json::json!(["machine", "dose", "x"]));
    sandbox.write("two.csv", sandbox.read("t.csv").replace("machine", "machine_id"));
    assert!(sandbox.ok("inspect two.csv").contains("too few groups"));
    assert!(sandbox.refused("train t.csv --group machine").contains("only 2 groups"));
    assert!(
        sandbox
            .refused("train t.csv --group dose --folds 20")
            .contains("12 groups cannot fill 20 folds")
    );
}

#[test]
fn a_date_on_independent_rows_changes_nothing() {
    for seed in 0..10 {
        let dated = dated_noise(seed, 0.0);
        let undated: String =
            dated.lines().map(|line| line.split_once(',').unwrap().1.to_owned() + "\n").collect();
        let [with, without] = [dated, undated].map(|table| trained_on(&table, "--epochs 3"));
        assert_eq!(with["metrics"], without["metrics"]);
    }
}

#[test]
fn drifting_rows_are_split_by_their_dates_in_whatever_order_they_lie() {
    let sorted = dated_noise(1, 1.0);
    let lines: Vec<&str> = sorted.lines().collect();
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", table(lines[0], 300, |row| lines[1 + row * 77 % 300].into()));
    assert!(says(&sandbox.json("train t.csv --out run"), "later times"));
    let predictions = sandbox.read("run/predictions.csv");
    for (row, split) in column(&predictions, "split").into_iter().enumerate() {
        assert_eq!(split == "test", row * 77 % 300 >= 255);
    }
    assert_eq!(sandbox.json("train t.csv --split 70/15/15")["split"]["by"], "rows");
}

#[test]
fn rows_that_the_weights_have_met_are_never_test_rows() {
    let sandbox = Sandbox::new();
    let noise = |rows| regression(1, rows, |[.., noise]| noise);
    sandbox.write("t.csv", noise(100));
    sandbox.write("grown.csv", noise(130));
    assert!(sandbox.json("train t.csv --test t.csv")["metrics"]["test"].is_null());
    assert_eq!(sandbox.json("train t.csv --test grown.csv")["metrics"]["test"]["rows"], 30);

    sandbox.ok("train t.csv --split none --algorithm lm --hidden 30 --epochs 30 --out all");
    sandbox.ok("export all --out all.json");
    for start in ["all", "all.json"] {
        assert!(sandbox.json(&format!("train t.csv --init {start}"))["metrics"]["test"].is_null());
    }
    sandbox.ok("train grown.csv --init all --seed 5 --epochs 2 --out more");
    sandbox.ok("resume more --epochs 4");
    let predictions = sandbox.read("more/predictions.csv");
    let splits = column(&predictions, "split");
    assert!(!splits[..100].contains(&"test") && splits[100..].contains(&"test"));
    assert_eq!(sandbox.json("evaluate all grown.csv")["rows_met"], 100);
}

#[test]
fn a_target_of_zeros_and_ones_is_classes() {
    let outcomes = regression(1, 100, |[a, _, _, noise]| f64::from(a + noise > 0.0));
    assert_eq!(trained_on(&outcomes, "")["loss"], "cross_entropy");
    assert_eq!(trained_on(&outcomes, "--task regression")["loss"], "mse");
}

#[test]
fn folds_score_every_row_once_in_each_repeat_and_then_fit_to_all() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("t.csv", 120);
    let summary = sandbox.json("train t.csv --folds 4 --repeats 2 --out run");
    let folds = &summary["metrics"]["folds"];
    assert_eq!([&folds["rows"], &summary["metrics"]["train"]["rows"]], [120, 120]);
    assert!(number(&folds["rmse"]) < number(&folds["baselines"]["linear"]["rmse"]) / 2.0);
    assert!(number(&folds["spread"]["rmse"]["sd"]) > 0.0);

    let csv = sandbox.read("run/folds.csv");
    let errors = numbers(&csv, "y").into_iter().zip(numbers(&csv, "predicted y"));
    let mse = errors.map(|(actual, predicted)| (actual - predicted).powi(2)).sum::<f64>() / 240.0;
    assert!((mse / number(&folds["mse"]) - 1.0).abs() < 1e-12);
    let lines = column(&csv, "line");
    assert!(lines[..120] == lines[120..] && BTreeSet::from_iter(&lines).len() == 120);
    assert_ne!(column(&csv, "fold")[..120], column(&csv, "fold")[120..]);

    assert!(sandbox.run("replay run").err.contains("bit for bit"));
    sandbox.write_waves("few.csv", 25);
    assert_eq!(
        sandbox.json("train few.csv --folds loo --hidden 2")["metrics"]["folds"]["folds"],
        25
    );
}

#[test]
fn a_cross_validation_of_committees_resumes_to_the_same_bits() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("t.csv", 100);
    let flags = "t.csv --folds 3 --members 2 --hidden 4 --algorithm lm --epochs 15";
    let whole = sandbox.json(&format!("train {flags} --out whole"));
    sandbox.ok(&format!("train {flags} --out parts --pace 15 --detach"));
    let has_begun_a_second_fold =
        || column(&sandbox.read("parts/history.csv"), "branch").contains(&"1");
    assert!(crate::support::eventually(has_begun_a_second_fold));
    sandbox.ok("stop parts");
    assert_eq!(sandbox.json("resume parts")["metrics"], whole["metrics"]);
    assert_eq!(sandbox.read("parts/model.ron"), sandbox.read("whole/model.ron"));
}

#[test]
fn a_committee_is_an_ordinary_run_whose_members_use_every_row() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("t.csv", 200);
    let summary = sandbox.json("train t.csv --members 3 --out run --threads 2");
    assert_eq!([&summary["members"], &summary["metrics"]["train"]["rows"]], [3, 170]);
    assert!(number(&summary["metrics"]["test"]["r2"]) > 0.95);
    assert!(sandbox.run("replay run --threads 1").err.contains("bit for bit"));
    assert!(sandbox.ok("predict run t.csv").starts_with("y,disagreement"));
    assert!(sandbox.ok("runs").contains("finished"));
    sandbox.ok("report run");
}

#[test]
fn the_linear_baseline_is_not_ruined_by_nearly_as_many_inputs_as_rows() {
    let mut dice = Dice::new(1);
    let header: String = (0..68).map(|input| format!("x{input},")).collect();
    let wide = table(&format!("{header}y"), 80, |_| {
        let [common, noise] = dice.normals();
        let inputs: String =
            dice.normals::<68>().iter().map(|own| format!("{:.3},", common + own)).collect();
        format!("{inputs}{:.3}", 3.0 * common + noise)
    });
    assert!(number(&trained_on(&wide, "--epochs 0")["baselines"]["linear"]["rmse"]) < 1.7);
}

#[test]
fn on_pure_noise_the_verdict_claims_no_win_and_advises_no_more_units() {
    let phrases = ["It beats", "more --epochs", "ore units", "Neither it nor"];
    let [wins, larger, stuck, nothing] =
        rates(|seed| regression(seed, 200, |[.., noise]| noise), "", phrases);
    assert!(
        wins <= 1 && larger <= 1 && stuck <= 1 && nothing >= 8,
        "{wins} {larger} {stuck} {nothing}"
    );
    let [wins] = rates(|seed| dated_noise(seed, 1.0), "", ["It beats"]);
    assert!(wins <= 2, "{wins}");
}

#[test]
fn a_large_lead_is_never_called_chance_even_where_errors_have_a_long_tail() {
    let cubic = |seed| regression(seed, 200, |[a, b, _, noise]| a * b + a.powi(3) + 0.01 * noise);
    let [wins, chance] = rates(cubic, "", ["It beats", "could be chance"]);
    assert!(wins == 20 && chance == 0, "{wins} {chance}");
}

#[test]
fn advice_follows_the_fault() {
    let curved = |seed| regression(seed, 200, |[a, b, _, noise]| a * b + 0.1 * noise);
    let [needs_layer, overfits] =
        rates(curved, "--hidden 0 --algorithm lm", ["can learn more", "far better"]);
    assert!(needs_layer >= 14 && overfits == 0, "{needs_layer} {overfits}");

    let straight = |seed| regression(seed, 300, |[a, b, _, noise]| a + b + noise);
    let [overfits, larger] = rates(straight, "", ["far better", "more --epochs"]);
    assert!(overfits + larger <= 1, "{overfits} {larger}");
    let [overfits] =
        rates(straight, "--split 70/0/30 --hidden 25 --algorithm lm --epochs 30", ["far better"]);
    assert!(overfits >= 18, "{overfits}");
}

#[test]
fn with_few_groups_every_command_holds_out_each_in_turn() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", grouped_noise(1, "patient_id", |subject| (subject % 4).to_string()));
    let trained = sandbox.json("train t.csv --epochs 5 --out run");
    assert_eq!(trained["metrics"]["folds"]["folds"], 4);
    sandbox.ok("resume run --epochs 6");
    let searched = sandbox.json("auto t.csv --effort 0.01 --recipes quadratic");
    for summary in [trained, searched] {
        assert_eq!(summary["split"]["by"], "groups");
        assert!(summary["metrics"]["test"].is_null() && says(&summary, "new subjects"));
    }
    assert_eq!(sandbox.json("compare t.csv --vary hidden=2 --epochs 5")["done"], 4);
}

#[test]
fn no_sentence_is_said_of_data_that_it_is_false_of() {
    let clear = |seed| regression(seed, 150, |[a, b, _, noise]| a + b + 0.02 * noise);
    let false_of_a_clear_line = ["Neither it nor", "far better", "still poor", "simpler rule"];
    let counts = rates(clear, "", false_of_a_clear_line);
    assert!(counts.iter().sum::<usize>() <= 1, "{counts:?}");
    // A net does now and then stop short of the noise, and only then is it told so.
    for summary in (0..20).map(|seed| trained_on(&clear(seed), "")) {
        let stops_short = number(&summary["metrics"]["train"]["rmse"]) > 1.5 * 0.02;
        assert!(stops_short || !says(&summary, "misses"), "{summary}");
    }
    let [suffices] = rates(clear, "", ["A linear fit does as well"]);
    assert!(suffices >= 10, "{suffices}");

    // One subject cannot prove a pattern, but nor does it show that there is none.
    let subjects = |seed| {
        let mut dice = Dice::new(seed);
        table("subject_id,x,y", 160, |row| {
            let [x, noise] = dice.normals();
            format!("{},{x:.3},{:.3}", row / 20, x + 0.1 * noise)
        })
    };
    assert_eq!(rates(subjects, "--split 70/15/15", ["Neither it nor"]), [0]);

    let constant = |seed| regression(seed, 60, |_| 5.0);
    let phrases = ["nothing to learn", "still poor", "misses", "did not beat"];
    assert_eq!(rates(constant, "", phrases), [20, 0, 0, 0]);

    let separable = |seed| {
        let mut dice = Dice::new(seed);
        table("a,b,kind", 150, |row| {
            let [a, b] = dice.normals();
            format!("{:.3},{b:.3},{}", a + 7.0 * (row % 3) as f64, ["p", "q", "r"][row % 3])
        })
    };
    assert_eq!(rates(separable, "", ["far better", "Neither it nor"]), [0, 0]);
    let [lasting] = rates(|seed| dated_noise(seed, 1.0), "", ["learnt from the past"]);
    assert!(lasting >= 10, "{lasting}");
}

#[test]
fn a_row_that_is_left_out_has_its_say_in_a_second_score() {
    let text = regression(1, 100, |[a, b, _, noise]| a + b + 0.1 * noise) + "0,0,0,1000";
    let summary = trained_on(&text, "");
    let rows = number(&summary["metrics"]["test"]["rows"]) + 1.0;
    let verdict = summary["verdict"].to_string();
    let rmse = verdict.split("With it, the RMSE would be ").nth(1).unwrap();
    let rmse: f64 = rmse[..rmse.find(".\"").unwrap()].parse().unwrap();
    assert!((rmse * rows.sqrt() / 1000.0 - 1.0).abs() < 0.01, "{verdict}");
}

#[test]
fn the_linear_baseline_of_a_logged_target_is_the_better_of_the_two() {
    let mut dice = Dice::new(1);
    let text = table("x,y", 200, |_| {
        let x = (2.0 * dice.normal()).exp();
        format!("{x:.4},{:.4}", 3.0 * x * (1.0 + 0.001 * dice.normal()))
    });
    let summary = trained_on(&text, "--target-transform log --outliers keep --epochs 2");
    let baselines = &summary["baselines"];
    assert!(number(&baselines["linear"]["rmse"]) < 0.02 * number(&baselines["mean"]["rmse"]));
}

#[test]
fn of_many_targets_the_worst_leads() {
    let mut dice = Dice::new(1);
    let text = table("x,p,q,r,s,hopeless", 80, |_| {
        let [x, noise] = dice.normals();
        [x, 2.0 * x, -x, x + 1.0, 3.0 * x, noise].map(|value| format!("{value:.3}")).join(",")
    });
    let summary = trained_on(&text, "--target 2-6 --epochs 10");
    let verdict = summary["verdict"].to_string();
    assert!(
        verdict.split(" for ").find(|rest| rest.contains("R²")).unwrap().starts_with("hopeless")
    );
}

#[test]
fn inspect_shows_a_table_that_cannot_be_trained_on() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "a,b\n1,x\n2,x\n3,x");
    let ran = sandbox.run("inspect t.csv");
    assert!(ran.code == Some(2) && ran.err.contains("only one class"), "{}", ran.err);
    assert!(ran.out.contains("3 rows, 2 columns") && ran.out.contains("1 to 3"), "{}", ran.out);
}
