//! Each kind of target is answered as what it is, and weights and trends hold.

use crate::made_up::{Dice, table};
use crate::support::{Sandbox, numbers};

/// Trains on `rows`, and gives what `predict` makes of `new` rows.
fn predicted(command: &str, rows: &str, new: &str, flags: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", rows);
    sandbox.write("new.csv", new);
    sandbox.ok(&format!("{command} t.csv --out run"));
    sandbox.ok(&format!("predict run new.csv {flags}"))
}

/// 41 values of `x`, from 0 to 1.
fn grid() -> String {
    table("x", 41, |row| (row as f64 / 40.0).to_string())
}

/// The root mean square by which answers on the [`grid`] miss the truth.
fn miss(answers: &[f64], truth: impl Fn(f64) -> f64) -> f64 {
    let squares = (0..41).map(|row| (answers[row] - truth(row as f64 / 40.0)).powi(2));
    (squares.sum::<f64>() / 41.0).sqrt()
}

/// Rows of an `x` from 0 to 1, and the cells that `rest` makes of it.
fn rows_of(header: &str, rows: usize, rest: impl Fn(f64, &mut Dice) -> String) -> String {
    let mut dice = Dice::new(7);
    table(header, rows, |_| {
        let x = dice.uniform();
        format!("{x:.5},{}", rest(x, &mut dice))
    })
}

fn poisson(mean: f64, dice: &mut Dice) -> usize {
    let mut time = 0.0;
    let arrives = |_: &usize| {
        time -= dice.uniform().ln();
        time < mean
    };
    (0..).take_while(arrives).count()
}

#[test]
fn answers_under_a_log_sum_to_the_total_and_their_intervals_stay_around_the_median() {
    let rows = rows_of("x,y", 800, |x, dice| (5.0 * x + dice.normal()).exp().to_string());
    for command in ["train --hidden 2", "train --hidden 2 --folds 3"] {
        let answers = predicted(command, &rows, &rows, "--interval 0.9");
        let total = |csv: &str| numbers(csv, "y").iter().sum::<f64>();
        assert!((total(&answers) / total(&rows) - 1.0).abs() < 0.1, "{command}");
        let [mean, low, high] = ["y", "y_low", "y_high"].map(|name| numbers(&answers, name)[0]);
        assert!((1.3..2.0).contains(&(mean / (low * high).sqrt())), "{command}");
    }
}

#[test]
fn counts_and_amounts_are_never_negative_and_chances_are_probabilities() {
    let rate = |x: f64| (5.0 * x - 3.0).exp();
    let chance = |x: f64| 1.0 / (1.0 + (4.0 - 8.0 * x).exp());
    let rows = rows_of("x,count,amount,flag", 400, |x, dice| {
        let amount = (0.6 - x).max(1e-4) * (0.2 * dice.normal()).exp();
        format!("{},{amount},{}", poisson(rate(x), dice), u8::from(dice.uniform() < chance(x)))
    });
    for command in ["train --hidden 4", "auto --effort 0.01 --recipes small,adam"] {
        let answers =
            predicted(&format!("{command} --target 2-4"), &rows, &grid(), "--interval 0.9");
        assert!(!answers.contains(",-") && !answers.contains("\n-"), "{answers}");
        assert!(miss(&numbers(&answers, "count"), rate) < 0.4, "{command}");
        let chances = numbers(&answers, "flag");
        assert!(chances.iter().all(|&p| 0.0 < p && p < 1.0) && miss(&chances, chance) < 0.06);
    }
}

#[test]
fn shares_sum_to_their_whole() {
    let rows = rows_of("x,a,b,c", 100, |x, dice| {
        let parts = [-6.0, 0.0, 6.0].map(|slope| (slope * (x - 0.5) + 0.2 * dice.normal()).exp());
        parts.map(|part| format!("{:.2}", 100.0 * part / parts.iter().sum::<f64>())).join(",")
    });
    let answers = predicted("train --hidden 3 --target a,b,c", &rows, "x\n-3\n0.2\n1\n4", "");
    let [a, b, c] = ["a", "b", "c"].map(|name| numbers(&answers, name));
    for row in 0..4 {
        assert!(a[row].min(b[row]).min(c[row]) >= 0.0);
        assert!((a[row] + b[row] + c[row] - 100.0).abs() < 1e-9);
    }
}

#[test]
fn a_row_that_lacks_some_targets_trains_on_the_rest() {
    // No row has both.
    let rows = rows_of("x,a,b", 200, |x, dice| match dice.uniform() < 0.5 {
        true => format!("{},", (4.0 * x).sin()),
        false => format!(",{}", (4.0 * x).cos()),
    });
    for command in ["train --hidden 4", "auto --effort 0.01"] {
        let answers =
            predicted(&format!("{command} --target a,b"), &rows, &grid(), "--interval 0.8");
        assert!(miss(&numbers(&answers, "a"), |x| (4.0 * x).sin()) < 0.03, "{command}");
        assert!(miss(&numbers(&answers, "b"), |x| (4.0 * x).cos()) < 0.03, "{command}");
    }
}

#[test]
fn a_limit_is_no_value() {
    let rows = rows_of("x,y", 300, |x, dice| match (5.0 * x + 0.4 * dice.normal()).exp() {
        y if y > 60.0 => ">60".into(),
        y if y < 2.0 => "<2".into(),
        y => format!("{y:.3}"),
    });
    // The medians there are 1.3 and 90.
    let answers = numbers(&predicted("train --hidden 3", &rows, "x\n0.05\n0.9", ""), "y");
    assert!((1.0..1.7).contains(&answers[0]) && (75.0..125.0).contains(&answers[1]), "{answers:?}");
}

#[test]
fn an_angle_is_fitted_and_scored_across_its_zero() {
    let hour = |x: f64| (18.0 + 12.0 * x) % 24.0;
    let sandbox = Sandbox::new();
    let noisy = |x, dice: &mut Dice| (hour(x) + 0.2 * dice.normal()).rem_euclid(24.0).to_string();
    sandbox.write("t.csv", rows_of("x,y", 200, noisy));
    let summary = sandbox.json("train t.csv --hidden 3 --as y=angle:24 --out run");
    assert!(summary["metrics"]["test"]["rmse"].as_f64().unwrap() < 0.3, "{summary}");
    sandbox.write("new.csv", "x\n0.45\n0.55");
    let answers = numbers(&sandbox.ok("predict run new.csv"), "y");
    assert!((answers[0] - 23.4).abs() < 0.2 && (answers[1] - 0.6).abs() < 0.2, "{answers:?}");
}

#[test]
fn sigma_lets_the_precise_rows_decide_the_fit_and_the_score() {
    let rows = rows_of("x,s,y", 200, |x, dice| {
        let sigma = if dice.uniform() < 0.5 { 0.01 } else { 1.0 };
        format!("{sigma},{}", (4.0 * x).sin() + sigma * dice.normal())
    });
    for command in ["train --hidden 4", "auto --effort 0.01"] {
        let answers = predicted(&format!("{command} --sigma s"), &rows, &grid(), "");
        assert!(miss(&numbers(&answers, "y"), |x| (4.0 * x).sin()) < 0.01, "{command}");
    }
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", rows);
    let summary = sandbox.json("train t.csv --hidden 4 --sigma s --out run");
    assert!(summary["metrics"]["test"]["rmse"].as_f64().unwrap() < 0.03, "{summary}");
    assert!(sandbox.json("evaluate run t.csv")["rmse"].as_f64().unwrap() < 0.03);
}

#[test]
fn a_trend_holds_against_the_data_and_far_beyond_it() {
    let rows = rows_of("x,y,ok", 120, |x, dice| {
        let y = 2.0 * x + 0.4 * (14.0 * x).sin() + 0.05 * dice.normal();
        format!("{y},{}", if y > 1.0 { "yes" } else { "no" })
    });
    let far = table("x", 400, |row| (row as f64 / 40.0 - 4.5).powi(3).to_string());
    let cases = [
        ("train --target y --increasing x", "y", 1.0),
        ("train --target y --increasing x --hidden 3,3 --linear --members 2", "y", 1.0),
        ("auto --target y --increasing x --effort 0.01", "y", 1.0),
        ("train --target ok --decreasing x --positive no", "p(no)", -1.0),
    ];
    for (command, name, sign) in cases {
        let answers = numbers(&predicted(&format!("{command} --inputs x"), &rows, &far, ""), name);
        assert!(answers.windows(2).all(|pair| sign * (pair[1] - pair[0]) > -1e-12), "{command}");
        assert!(sign * (answers[220] - answers[180]) > 0.8, "{command}");
    }
}
