//! Tables as people have them: the three jobs, their verdicts, and a model on new rows.

use crate::support::{Ran, Sandbox, column, numbers};

/// A header and so many rows. Each is made from its number from 1, and three values scattered over
/// 0 to 1.
fn scattered_table(header: &str, rows: usize, row: impl Fn(usize, [f64; 3]) -> String) -> String {
    let scattered = |i: usize| [0.618_034, 0.414_214, 0.732_051].map(|k| (i as f64 * k).fract());
    (1..=rows).fold(format!("{header}\n"), |all, i| all + &row(i, scattered(i)) + "\n")
}

#[test]
fn a_table_saved_another_way_gives_the_same_model() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("clean.csv", 80);
    let clean = sandbox.read("clean.csv");
    let numbered = clean.lines().zip(0..).map(|(line, at)| match at {
        0 => format!(",{line}\n"),
        _ => format!("{at},{line}\n"),
    });
    let variants = [
        clean.replace(',', ";").replace('.', ",").replace('\n', "\r\n"),
        format!("\u{feff}Waves, measured in May\n\n{}\n\n", clean.replace(',', "\t")),
        clean.replacen('\n', "\nm,s,kg\n", 1).replace(',', "   ").replace('\n', "\r"),
        numbered.collect(),
    ];
    let expected = sandbox.json("train clean.csv --epochs 5")["metrics"].clone();
    for variant in variants {
        sandbox.write("variant.txt", &variant);
        assert_eq!(
            sandbox.json("train variant.txt --epochs 5")["metrics"],
            expected,
            "{variant:.60}"
        );
    }
    let piped = std::fs::File::open(sandbox.path("clean.csv")).unwrap();
    let piped = Ran::of(sandbox.command("train - --epochs 5 --json").stdin(piped));
    assert_eq!(serde_json::from_str::<serde_json::Value>(&piped.out).unwrap()["metrics"], expected);
}

#[test]
fn the_verdict_admits_it_when_there_is_nothing_to_learn() {
    let sandbox = Sandbox::new();
    let noise = |i: usize| xxhash_rust::xxh3::xxh3_64(&i.to_le_bytes()) % 1000;
    sandbox.write(
        "noise.csv",
        scattered_table("a,b,y", 200, |i, [a, b, _]| format!("{a},{b},{}", noise(i))),
    );
    let verdict =
        sandbox.ok("train noise.csv --algorithm lm --hidden 30 --split 50/0/50 --epochs 50");
    for phrase in ["Test RMSE", "did not beat", "the mean", "a linear fit", "try fewer", "a guess"]
    {
        assert!(verdict.contains(phrase), "no `{phrase}` in {verdict}");
    }
    let notes = sandbox.run("train noise.csv --hidden 50 --epochs 1").err;
    assert!(notes.contains("201 weights for 140 training values"), "{notes}");
}

#[test]
fn test_rows_choose_nothing_in_a_run() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 120);
    sandbox.write("one.csv", "a,b,y\n0.1,0.2,3\n0.5,0.5,1\n");
    sandbox.write("other.csv", "a,b,y\n90,-4,1000\n0.7,0.1,-1000\n");
    for test in ["one", "other"] {
        sandbox.ok(&format!("train waves.csv --test {test}.csv --out {test}"));
    }
    assert_eq!(sandbox.read("one/model.ron"), sandbox.read("other/model.ron"));
}

#[test]
fn classes_come_out_as_labels_that_stay_text_with_probabilities() {
    let sandbox = Sandbox::new();
    let label =
        |a: f64, b: f64| ["=SUM(A1)", "ring", "far"][((a - 0.5).hypot(b - 0.5) * 4.0) as usize];
    sandbox.write(
        "rings.csv",
        scattered_table("a,b,zone", 400, |_, [a, b, _]| format!("{a},{b},{}", label(a, b))),
    );
    for (run, flags) in
        [("lm", "--algorithm lm"), ("scg", "--algorithm scg"), ("coded", "--coding 0.1,0.9")]
    {
        let summary = sandbox.json(&format!("train rings.csv {flags} --out {run}"));
        assert!(summary["metrics"]["test"]["accuracy"].as_f64() > Some(0.85), "{summary:#}");
    }
    sandbox.write("new.csv", "b,a\n0.5,0.5\n0.5,0.87\n");
    let predicted = sandbox.ok("predict lm new.csv");
    assert_eq!(column(&predicted, "zone"), ["'=SUM(A1)", "ring"]);
    let shares =
        ["=SUM(A1)", "ring", "far"].map(|label| numbers(&predicted, &format!("p({label})"))[1]);
    assert!(shares[1] > 0.9 && (shares.iter().sum::<f64>() - 1.0).abs() < 1e-12);
    assert!(sandbox.ok("evaluate lm rings.csv").contains("actual \\ predicted"));
}

#[test]
fn a_series_is_forecast_from_its_latest_rows_whichever_way_it_runs() {
    let sandbox = Sandbox::new();
    let wave = |t: usize| 50.0 + 10.0 * (0.4 * t as f64).sin();
    let row = |t: usize| format!("{}-{:02},{:.9}", 2000 + t / 12, t % 12 + 1, wave(t));
    sandbox.write("oldest.csv", scattered_table("month,level", 120, |t, _| row(t)));
    sandbox.write("newest.csv", scattered_table("month,level", 120, |t, _| row(121 - t)));
    for name in ["oldest", "newest"] {
        let summary = sandbox.json(&format!("train {name}.csv --lags 2 --out {name}"));
        assert!(summary["baselines"]["persistence"]["rmse"].as_f64() > Some(2.0));
        assert!(summary["free_run"]["rmse"].as_f64() < Some(0.01), "{summary:#}");
        let forecast =
            numbers(&sandbox.ok(&format!("forecast {name} {name}.csv --steps 5")), "level");
        assert!(
            forecast.iter().zip(121..).all(|(y, t)| (y - wave(t)).abs() < 0.01),
            "{forecast:?}"
        );
    }
    // A series' short patience would stop gradient descent before it had begun.
    sandbox.ok("set oldest algorithm=sgd");
    assert!(sandbox.read("oldest/tuning.ron").contains(r#""patience", value: 500.0"#));

    sandbox.write_waves("waves.csv", 60);
    sandbox.ok("train waves.csv --lags 1 --epochs 2 --out narx");
    assert!(
        sandbox
            .refused("forecast narx waves.csv --steps 3")
            .contains("add such rows with the target empty")
    );
}

#[test]
fn new_rows_are_matched_by_name_and_their_faults_are_reported() {
    let sandbox = Sandbox::new();
    let row = |i: usize, [a, ..]: [f64; 3]| {
        format!("{a},{},{}", ["oak", "ash"][i % 2], 3.0 * a + (i % 2) as f64)
    };
    sandbox.write("wood.csv", scattered_table("age,kind,height", 60, row));
    sandbox.ok("train wood.csv --hidden 0 --out run");
    sandbox.write("new.csv", "note,KIND,Age\nfirst,ash,0.5\n@gap,oak,\nnew,elm,0.5\nfar,oak,10\n");
    let ran = sandbox.run("predict run new.csv --keep");
    let heights = numbers(&ran.out, "height");
    assert!((heights[0] - 2.5).abs() < 1e-4 && (heights[3] - 30.0).abs() < 1e-3, "{heights:?}");
    assert_eq!(column(&ran.out, "note"), ["first", "'@gap", "new", "far"]);
    assert!(["Filled", "elm", "outside"].iter().all(|word| ran.err.contains(word)), "{}", ran.err);

    sandbox.write("lacking.csv", "kind\nash\n");
    assert!(sandbox.refused("predict run lacking.csv").contains("`age`"));
    sandbox.write("empty.csv", "age,kind\n,ash\nNA,oak\n");
    assert!(sandbox.run("predict run empty.csv").err.contains("No row has a value for `age`"));
}

#[test]
fn degenerate_tables_get_a_sensible_answer() {
    let sandbox = Sandbox::new();
    let refusals = [
        ("x,y\n1,2\n3,1e308\n".to_owned(), "line 3"),
        ("x,y\n1,2\n".into(), "one training row is too few"),
        (scattered_table("x,y", 30, |_, [x, ..]| format!("{x},same")), "only one class"),
        ("x,y\n".into(), "no "),
    ];
    for (content, phrase) in refusals {
        sandbox.write("odd.csv", content);
        let message = sandbox.refused("train odd.csv --target 2");
        assert!(message.contains(phrase), "{message}");
    }
    sandbox.write("flat.csv", scattered_table("x,y", 30, |_, [x, ..]| format!("{x},7")));
    let ran = sandbox.run("train flat.csv --target y --out flat");
    assert!(ran.code == Some(0) && ran.err.contains("nothing to learn"), "{}", ran.err);
    assert!(
        numbers(&sandbox.ok("predict flat flat.csv"), "y").iter().all(|y| (y - 7.0).abs() < 1e-3)
    );
}

#[test]
fn a_truth_table_is_learnt_exactly_by_default() {
    let sandbox = Sandbox::new();
    sandbox.write("xor.csv", "a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n");
    let training =
        |flags| sandbox.json(&format!("train xor.csv {flags}"))["metrics"]["train"].clone();
    assert!(training("--task regression")["rmse"].as_f64().unwrap() < 1e-3);
    assert_eq!(training("")["accuracy"], 1.0);
}

#[test]
fn no_row_is_lost_or_misread_in_silence() {
    let sandbox = Sandbox::new();
    let marked = |first: &str| format!("a,y\n1,2\n2,4\n{first},9\n4,8\n7,14\n");
    sandbox.write("t.csv", marked("########"));
    assert!(sandbox.refused("train t.csv").contains("line 4"));
    sandbox.write("t.csv", marked("# 3"));
    assert!(sandbox.ok("inspect t.csv").contains("commented out, first on line 4"));

    let row =
        |i: usize, [x, ..]: [f64; 3]| format!("{},{x:.3} kg,{x}", ["min", "# 1", "max"][i % 3]);
    sandbox.write("t.csv", scattered_table("level,mass,y", 30, row));
    assert_eq!(
        sandbox.json("train t.csv --split none --epochs 2 --out run")["metrics"]["train"]["rows"],
        30
    );
    sandbox.write("new.csv", "level,mass\nmin,0.9\nmid,0.2\n\nmid,0.1\nmax,0.4\n");
    let ran = sandbox.run("predict run new.csv");
    assert!(
        ran.out.lines().count() == 5 && ran.err.contains("after line 3"),
        "{}{}",
        ran.out,
        ran.err
    );
    sandbox.write("new.csv", "level,mass\nmin,0.5 lb\n");
    assert!(sandbox.refused("predict run new.csv").contains("convert it to `kg`"));
}

#[test]
fn an_hour_column_does_not_overrule_a_full_timestamp() {
    let sandbox = Sandbox::new();
    let row = |i: usize, [x, ..]: [f64; 3]| {
        let quarter = if i > 40 { i + 2 } else { i };
        format!("2024-05-01 {:02}:{:02},{},{x}", quarter / 4, quarter % 4 * 15, quarter / 4)
    };
    sandbox.write("t.csv", scattered_table("time,hour,y", 80, row));
    let summary = sandbox.json("train t.csv --lags 2 --bridge 0 --split none --epochs 1");
    assert_eq!(summary["metrics"]["train"]["rows"], 76, "{summary:#}");
}

#[test]
fn the_defaults_learn_what_has_no_linear_trend() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "product.csv",
        scattered_table("a,b,y", 150, |_, [a, b, c]| {
            format!("{a},{b},{}", (a - 0.5) * (b - 0.5) + c / 100.0)
        }),
    );
    let chaos: Vec<f64> =
        std::iter::successors(Some(0.3), |y| Some(3.9 * y * (1.0 - y))).take(301).collect();
    sandbox.write("chaos.csv", scattered_table("y", 300, |i, _| chaos[i].to_string()));
    for (source, seed) in ["product.csv", "chaos.csv --lags 3"].into_iter().cycle().zip(1..=16) {
        let summary = sandbox.json(&format!("train {source} --seed {seed}"));
        assert!(summary["metrics"]["test"]["r2"].as_f64() > Some(0.95), "{source} {seed}");
    }
}
