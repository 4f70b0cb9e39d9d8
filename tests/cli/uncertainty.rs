//! Intervals cover what they claim, strange rows are flagged, and probabilities mean what they say.

use crate::made_up::{Dice, regression, table};
use crate::support::{Sandbox, column, numbers};

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values = Vec::from_iter(values);
    values.iter().sum::<f64>() / values.len() as f64
}

/// For each row of `predict --interval --keep`, 1 if its interval holds its `y`.
fn holds(predicted: &str) -> Vec<f64> {
    let [low, high, actual] = ["y_low", "y_high", "actual y"].map(|name| numbers(predicted, name));
    (0..actual.len()).map(|row| f64::from((low[row]..=high[row]).contains(&actual[row]))).collect()
}

#[test]
fn intervals_hold_their_level_even_at_the_noisy_end() {
    let rows = |seed, count| {
        let mut dice = Dice::new(seed);
        table("x,z,y", count, |_| {
            let x = dice.uniform();
            let z = dice.uniform();
            let y = (3.0 * x).sin() + z + (0.05 + 0.45 * x) * dice.normal();
            format!("{x:.4},{z:.4},{y:.4}")
        })
    };
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", rows(1, 1200));
    sandbox.write("new.csv", rows(2, 2000));
    for (at, flags) in ["", "--members 3", "--folds 3"].into_iter().enumerate() {
        let summary = sandbox.json(&format!("train t.csv --hidden 4 --out run{at} {flags}"));
        assert_eq!(summary["verdict"].to_string().contains("90% intervals covered"), at < 2);
        let predicted = sandbox.ok(&format!("predict run{at} new.csv --interval 0.9 --keep"));
        assert!(predicted.contains("y_low,y_high,unfamiliar,x,z,actual y\n"));
        let holds = holds(&predicted);
        let x = numbers(&predicted, "x");
        let between = |low: f64, high: f64| {
            mean((0..x.len()).filter(|&row| (low..high).contains(&x[row])).map(|row| holds[row]))
        };
        assert!((0.86..0.95).contains(&between(0.0, 1.0)), "{flags}: {}", between(0.0, 1.0));
        assert!(between(0.8, 1.0) >= 0.83 && between(0.0, 0.2) < 0.985, "{flags}");
    }
}

#[test]
fn each_of_many_targets_gets_an_interval_that_holds_and_fits_its_noise() {
    const TARGETS: usize = 40;
    let noise = |target: usize| 0.01 * (1 + target) as f64;
    let names = Vec::from_iter((0..TARGETS).map(|target| format!("y{target}")));
    let rows = |seed, count| {
        let mut dice = Dice::new(seed);
        table(&format!("x,z,{}", names.join(",")), count, |_| {
            let [x, z] = dice.normals();
            let y =
                |at: usize| format!("{:.4}", x + z * (at as f64).sin() + noise(at) * dice.normal());
            format!("{x:.4},{z:.4},{}", Vec::from_iter((0..TARGETS).map(y)).join(","))
        })
    };
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", rows(1, 1000));
    let new = rows(2, 400);
    sandbox.write("new.csv", &new);
    sandbox.ok("train t.csv --target 3-42 --hidden 0 --out run");
    let predicted = sandbox.ok("predict run new.csv --interval 0.9");
    let mut held = Vec::new();
    for (target, name) in names.iter().enumerate() {
        let [low, high] = ["low", "high"].map(|end| numbers(&predicted, &format!("{name}_{end}")));
        let ends = || low.iter().zip(&high);
        let width = mean(ends().map(|(low, high)| high - low)) / (2.0 * 1.645 * noise(target));
        assert!((0.7..1.5).contains(&width), "{name}: {width}");
        held.extend(
            ends().zip(numbers(&new, name)).map(|((&low, &high), y)| (low..=high).contains(&y)),
        );
    }
    let share = mean(held.into_iter().map(f64::from));
    assert!((0.88..0.93).contains(&share), "{share}");

    // The export's own sample row, by its own arithmetic.
    let export = sandbox.ok("export run --to json --interval 0.9");
    let export: serde_json::Value = serde_json::from_str(&export).unwrap();
    let [x, z] = [0, 1].map(|input| &export["inputs"][input]["sample"]);
    sandbox.write("sample.csv", format!("x,z\n{x},{z}\n"));
    let predicted = sandbox.ok("predict run sample.csv --interval 0.9");
    for output in export["outputs"].as_array().unwrap() {
        let expected = numbers(&predicted, output["name"].as_str().unwrap())[0];
        assert!((output["sample"].as_f64().unwrap() - expected).abs() < 1e-10, "{output}");
    }
}

#[test]
fn intervals_hold_for_new_subjects_where_rows_come_in_groups() {
    let rows = |seed, subjects: usize| {
        let mut dice = Dice::new(seed);
        let traits: Vec<[f64; 2]> = (0..subjects).map(|_| dice.normals()).collect();
        table("subject,a,b,y", 5 * subjects, |row| {
            let [a, own] = traits[row / 5];
            let [b, noise] = dice.normals();
            format!("s{},{a:.3},{b:.3},{:.3}", row / 5, a + b + own + 0.1 * noise)
        })
    };
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", rows(1, 150));
    sandbox.write("new.csv", rows(2, 400));
    sandbox.ok("train t.csv --group subject --members 5 --hidden 4 --out run");
    let covered = mean(holds(&sandbox.ok("predict run new.csv --interval 90% --keep")));
    assert!((0.85..0.96).contains(&covered), "{covered}");
    assert!(sandbox.refused("predict run new.csv --interval 0.999").contains("999 groups"));
}

#[test]
fn a_strange_combination_is_flagged_and_gets_a_wider_interval() {
    let rows = |seed, count, sign: f64| {
        let mut dice = Dice::new(seed);
        table("a,b,c,y", count, |_| {
            let a = (0.3 + 0.7 * dice.uniform()).copysign(dice.normal());
            let [slip, c, noise] = dice.normals();
            format!("{a:.4},{:.4},{c:.4},{:.4}", sign * a + 0.05 * slip, a + c + 0.1 * noise)
        })
    };
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", rows(1, 500, 1.0));
    sandbox.write("usual.csv", rows(2, 500, 1.0));
    sandbox.write("strange.csv", rows(3, 200, -1.0));
    sandbox.ok("train t.csv --hidden 3 --out run");
    let [usual, strange] = ["usual", "strange"]
        .map(|name| sandbox.ok(&format!("predict run {name}.csv --interval 0.9")));
    assert!(mean(numbers(&usual, "unfamiliar")) <= 0.05);
    assert!(mean(numbers(&strange, "unfamiliar")) >= 0.95);
    let width =
        |predicted: &str| mean(numbers(predicted, "y_high")) - mean(numbers(predicted, "y_low"));
    assert!(width(&strange) > 3.0 * width(&usual));
    assert!(sandbox.run("predict run strange.csv").err.contains("far outside"));
    assert!(sandbox.run("predict run usual.csv").err.contains("barely outside"));
}

#[test]
fn an_interval_that_cannot_be_had_is_refused_with_the_way_out() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", regression(1, 40, |[a, _, _, noise]| a + noise));
    sandbox.ok("train t.csv --out few");
    sandbox.ok("train t.csv --split none --epochs 3 --out whole");
    let old = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v1/models/mlp");
    let refusals = [
        ("predict few t.csv --interval 0.99", "--folds 5"),
        ("export few --to c --interval 0.99", "needs 99 rows"),
        ("predict few t.csv --interval 90", "such as 0.9"),
        ("predict whole t.csv --interval 0.9", "no rows were held out"),
        (&format!("export {old} --to c --interval 0.9"), "train its scenario.ron again"),
        ("predict few t.csv --threshold 0.2", "two classes"),
    ];
    for (command, way_out) in refusals {
        assert!(sandbox.refused(command).contains(way_out), "{command}");
    }
}

/// About one row in twelve is `ill`, by `a` and less by `b`.
fn rare_outcome(seed: u64, rows: usize) -> String {
    let mut dice = Dice::new(seed);
    table("a,b,c,state", rows, |_| {
        let [a, b, c] = dice.normals();
        let risk = 1.0 / (1.0 + (3.0 - 1.2 * a - 0.5 * b).exp());
        format!("{a:.3},{b:.3},{c:.3},{}", if dice.uniform() < risk { "ill" } else { "well" })
    })
}

#[test]
fn risks_are_right_under_class_weights_and_a_threshold_finds_its_share() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", rare_outcome(1, 2500));
    sandbox.write("new.csv", rare_outcome(2, 4000));
    let summary =
        sandbox.json("train t.csv --hidden 2 --class-weights balanced --sensitivity 0.8 --out run");
    assert_eq!(summary["metrics"]["test"]["positive"], "ill");
    assert!(summary["verdict"].to_string().contains(" it found "));

    let predicted = sandbox.ok("predict run new.csv --keep");
    let risks = numbers(&predicted, "p(ill)");
    let is_ill = Vec::from_iter(
        column(&predicted, "actual state").iter().map(|state| f64::from(*state == "ill")),
    );
    assert!((mean(risks.clone()) / mean(is_ill.clone()) - 1.0).abs() < 0.2);
    assert!(risks.iter().all(|&risk| risk > 0.0 && risk < 1.0));

    let scores = |flags: &str| sandbox.json(&format!("evaluate run new.csv {flags}"));
    let figure = |scores: &serde_json::Value, name: &str| scores[name].as_f64().unwrap();
    let chosen = scores("--importance");
    assert!((0.7..0.95).contains(&figure(&chosen, "sensitivity")));
    assert!(
        figure(&chosen, "auc_low") < figure(&chosen, "auc")
            && figure(&chosen, "auc") < figure(&chosen, "auc_high")
    );
    let brier = mean(risks.iter().zip(&is_ill).map(|(risk, ill)| (risk - ill).powi(2)));
    assert!((figure(&chosen, "brier") - brier).abs() < 1e-12);
    let ranked =
        Vec::from_iter(chosen["inputs"].as_array().unwrap().iter().map(|input| &input["name"]));
    assert_eq!(ranked, ["a", "b", "c"]);

    let found = risks.iter().zip(&is_ill).filter(|&(&risk, &ill)| risk > 0.3 && ill == 1.0).count();
    let sensitivity = found as f64 / is_ill.iter().sum::<f64>();
    assert!((figure(&scores("--threshold 0.3"), "sensitivity") - sensitivity).abs() < 1e-12);
}

#[test]
fn no_probability_is_0_or_1_however_far_out_the_row() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "t.csv",
        table("x,side", 100, |row| {
            format!("{}.5,{}", row * 37 % 100, ["low", "high"][row * 37 % 100 / 50])
        }),
    );
    sandbox.write("new.csv", "x\n-1e6\n1e6\n");
    for (at, flags) in
        ["--hidden 0", "--coding 0,1", "--network perceptron"].into_iter().enumerate()
    {
        sandbox.ok(&format!("train t.csv --out run{at} {flags}"));
        let shares = numbers(&sandbox.ok(&format!("predict run{at} new.csv")), "p(high)");
        assert!(shares.iter().all(|&share| share > 0.0 && share < 1.0), "{flags}");
    }
}

#[test]
fn a_loose_fit_is_doubted_where_it_predicts_beyond_every_target() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", regression(1, 400, |[a, b, c, noise]| a + b + c + 0.5 * noise));
    sandbox.write("new.csv", "a,b,c\n2.4,2.4,-2.4\n2.4,2.4,2.4\n");
    sandbox.ok("train t.csv --hidden 0 --out run");
    let predicted = sandbox.ok("predict run new.csv --interval 0.9");
    let [low, high] = ["y_low", "y_high"].map(|end| numbers(&predicted, end));
    assert!(high[1] - low[1] > 1.5 * (high[0] - low[0]), "{predicted}");
}

#[test]
fn a_sensitivity_that_the_cases_cannot_vouch_for_is_refused() {
    let sandbox = Sandbox::new();
    let row = |i: usize| {
        format!("{},{}\n", (i as f64 * 0.618_034).fract(), ["ill", "well"][usize::from(i >= 40)])
    };
    sandbox.write("t.csv", (0..200).map(row).fold("x,state\n".to_owned(), |all, row| all + &row));
    let line = |command: &str, share: f64| format!("{command} t.csv --sensitivity {share}");
    // Of the 40 cases, 6 are validation rows and 6 test rows.
    for (command, cases, highest) in [
        ("train --hidden 1 --epochs 1", 6, 0.857),
        ("compare --hidden 1 --epochs 1 --restarts 1", 6, 0.857),
        ("train --hidden 1 --epochs 1 --folds 2", 40, 0.975),
        ("auto --recipes linear", 34, 0.971),
    ] {
        let message = sandbox.refused(&line(command, 0.99));
        let expected = format!("would be {cases}; ask for at most {highest},");
        assert!(
            message.contains("needs 99 rows of `ill`") && message.contains(&expected),
            "{message}"
        );
        sandbox.ok(&line(command, highest));
    }
    assert!(sandbox.refused(&line("train --split none", 0.5)).contains("would be 0"));
}
