//! Simulation, forecasts over a horizon, and what holds for every series.

use serde_json::Value;

use crate::made_up::{Dice, table};
use crate::support::{Sandbox, column, numbers};

/// A sandbox with the files of `tests/fixtures/series` in it.
fn with_cases() -> Sandbox {
    let sandbox = Sandbox::new();
    let cases = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/series");
    for file in cases.read_dir().unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), sandbox.path(file.file_name().to_str().unwrap())).unwrap();
    }
    sandbox
}

fn rmse(scores: &Value) -> f64 {
    scores["rmse"].as_f64().unwrap_or_else(|| panic!("{scores:#}"))
}

fn says(summary: &Value, field: &str, words: &str) -> bool {
    summary[field].as_array().unwrap().iter().any(|line| line.as_str().unwrap().contains(words))
}

/// Two outputs of a valve that acts as its square, two rows late, and of a switch.
pub fn plant(seed: u64, rows: usize) -> String {
    let mut dice = Dice::new(seed);
    let mut valves = [0.5; 3];
    let mut flow = 0.0;
    let mut heat = 0.0;
    table("valve,fan,flow,heat", rows, |_| {
        valves = [dice.uniform(), valves[0], valves[1]];
        let is_on = dice.uniform() < 0.5;
        heat = 0.5 * heat + 0.4 * flow - 0.5 * f64::from(is_on);
        flow = 0.7 * flow + 3.0 * (valves[2] - 0.3) * (valves[2] - 0.3);
        let fan = if is_on { "on" } else { "off" };
        format!("{:.5},{fan},{:.4},{:.4}", valves[0], flow + 0.005 * dice.normal(), heat)
    })
}

#[test]
fn a_simulation_takes_the_present_input_and_can_start_from_rest() {
    let sandbox = with_cases();
    let summary = sandbox.json("train direct.csv --lags 2 --simulate --out run");
    assert!(rmse(&summary["metrics"]["test"]) < 0.015, "{summary:#}");
    let ran = sandbox.run("forecast run inputs-only.csv");
    assert!(ran.err.contains("from rest"), "{}", ran.err);
    let actual = numbers(&sandbox.read("direct.csv"), "y");
    let simulated = numbers(&ran.out, "y");
    assert_eq!(simulated.len(), 50);
    assert!(simulated.iter().zip(&actual).skip(20).all(|(a, b)| (a - b).abs() < 0.05));
}

#[test]
fn either_kind_beats_a_linear_model_on_several_inputs_and_outputs() {
    let sandbox = Sandbox::new();
    sandbox.write("plant.csv", plant(1, 400));
    sandbox.write("new.csv", plant(2, 200));
    for kind in ["narx", "statespace"] {
        let summary = sandbox.json(&format!(
            "train plant.csv --target flow,heat --network {kind} --epochs 50 --out {kind}"
        ));
        assert_eq!(summary["network"], kind);
        assert!(summary["verdict"][0].as_str().unwrap().starts_with("Test free-run RMSE"));
        let scores = sandbox.json(&format!("evaluate {kind} new.csv"));
        assert!(rmse(&scores) < 0.2 * rmse(&scores["baselines"]["arx"]), "{scores:#}");
    }
}

#[test]
fn a_series_run_resumes_and_repeats_bit_for_bit() {
    let sandbox = with_cases();
    for (name, job) in [("a", "runs.csv --simulate"), ("b", "promo.csv --horizon 7")] {
        sandbox.ok(&format!("train {job} --epochs 8 --patience 0 --out {name}"));
        sandbox.ok(&format!("train {name}/scenario.ron --out {name}-again"));
        sandbox.ok(&format!("train {job} --epochs 3 --patience 0 --out {name}-parts"));
        sandbox.ok(&format!("set {name}-parts epochs=8"));
        sandbox.ok(&format!("resume {name}-parts"));
        let model = |run: String| sandbox.read(&format!("{run}/model.ron"));
        assert!(model(name.into()) == model(format!("{name}-again")), "{job}");
        assert!(model(name.into()) == model(format!("{name}-parts")), "{job}");
    }
}

#[test]
fn auto_searches_for_a_simulator_in_an_ordinary_run() {
    let sandbox = Sandbox::new();
    sandbox.write("plant.csv", plant(1, 200));
    let summary = sandbox
        .json("auto plant.csv --target flow --ignore heat --simulate --effort 0.3 --out run");
    assert!(
        summary["reason"].as_str().unwrap().contains("median of the 15 best nets"),
        "{summary:#}"
    );
    assert!(rmse(&summary["free_run"]) < 0.3 * rmse(&summary["baselines"]["arx"]), "{summary:#}");
    sandbox.ok("report run");
    assert!(sandbox.read("run/report/autocorrelation.csv").starts_with("target,lag,"));
}

#[test]
fn compare_ranks_simulators_by_their_free_runs() {
    let sandbox = Sandbox::new();
    sandbox.write("plant.csv", plant(1, 300));
    let line =
        "compare plant.csv --target flow --ignore heat --simulate --vary hidden=0,4 --epochs 30";
    let ranking = sandbox.ok(line);
    assert!(ranking.find("hidden=4").unwrap() < ranking.find("hidden=0").unwrap(), "{ranking}");
}

#[test]
fn an_input_that_is_known_ahead_counts_on_its_own_row() {
    let sandbox = with_cases();
    let summary = sandbox.json("train promo.csv --horizon 7 --out run");
    assert!(rmse(&summary["metrics"]["test"]) < 0.5 * rmse(&summary["baselines"]["theta"]));
    let [without, with] = [0, 1].map(|promo| {
        sandbox.write("next.csv", sandbox.read("promo.csv") + &format!("2024-02-05,{promo},\n"));
        numbers(&sandbox.ok("forecast run next.csv"), "sales")
    });
    assert!(with.len() == 1 && (with[0] - without[0] - 50.0).abs() < 4.0, "{with:?} {without:?}");
    assert!(sandbox.refused("forecast run promo.csv").contains("7 steps need `promo`"));
}

#[test]
fn a_forecast_covers_its_horizon_with_dates_and_widening_intervals() {
    let sandbox = with_cases();
    let summary = sandbox.json("train four-gaps.csv --horizon 12 --out run");
    assert!(
        says(&summary, "verdict", "a season of 12 rows") && says(&summary, "notes", "4 short gaps")
    );
    assert!(summary["rolling"]["origins"].as_u64() > Some(1), "{summary:#}");
    for baseline in ["seasonal_naive", "damped_trend", "theta"] {
        assert!(rmse(&summary["baselines"][baseline]) > 0.0);
    }
    let forecast = sandbox.ok("forecast run four-gaps.csv --interval 0.9");
    assert!(forecast.starts_with("sales,sales_low,sales_high,unfamiliar,date\n"));
    assert_eq!([0, 11].map(|row| column(&forecast, "date")[row]), ["2023-01", "2023-12"]);
    let [low, centre, high] =
        ["sales_low", "sales", "sales_high"].map(|name| numbers(&forecast, name));
    assert!((0..12).all(|row| low[row] < centre[row] && centre[row] < high[row]));
    assert!(sandbox.refused("export run --to c").contains("blend of autoregression"));
}

#[test]
fn a_forecast_goes_on_from_the_newest_rows() {
    let sandbox = with_cases();
    let cases = [
        ("step.csv", "--lags 12", "sales", 135.0..165.0),
        ("step.csv", "--horizon 6", "sales", 135.0..165.0),
        ("fy_year.csv", "--lags 3", "Sales", 137.0..150.0),
        ("growth10.csv", "--horizon 3", "freight", 4700.0..7500.0),
        ("growth10.csv", "--lags 2", "freight", 4700.0..7500.0),
        ("late-gap.csv", "--lags 12", "sales", 180.0..230.0),
    ];
    for (at, (file, job, target, range)) in cases.into_iter().enumerate() {
        sandbox.ok(&format!("train {file} {job} --out run{at}"));
        let forecast = numbers(&sandbox.ok(&format!("forecast run{at} {file} --steps 3")), target);
        assert!(forecast.iter().all(|y| range.contains(y)), "{file} {job}: {forecast:?}");
    }
    let last = *numbers(&sandbox.read("trend.csv"), "v").last().unwrap();
    for (run, job) in [("lags", "--lags 3"), ("horizon", "--horizon 20")] {
        sandbox.ok(&format!("train trend.csv {job} --out {run}"));
        let forecast = numbers(&sandbox.ok(&format!("forecast {run} trend.csv --steps 20")), "v");
        assert!((forecast[19] - last - 40.0).abs() < 8.0, "{job}: {forecast:?}");
    }
}

#[test]
fn the_score_is_from_before_the_refit_which_a_named_split_turns_off() {
    let sandbox = with_cases();
    let refitted = sandbox.json("train step.csv --lags 12 --out refitted");
    let named = sandbox.json("train step.csv --lags 12 --split 70/15/15 --out named");
    assert_eq!(refitted["metrics"], named["metrics"]);
    assert!(says(&refitted, "verdict", "newest rows") && !says(&named, "verdict", "newest rows"));
    let errors =
        ["refitted", "named"].map(|run| rmse(&sandbox.json(&format!("evaluate {run} step.csv"))));
    assert!(errors[0] < errors[1], "{errors:?}");
}

#[test]
fn a_forecast_that_runs_away_is_held_back_and_says_so() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", table("y", 30, |row| 1.5f64.powi(row as i32).to_string()));
    sandbox.ok("train t.csv --lags 1 --hidden 0 --split none --out run");
    let ran = sandbox.run("forecast run t.csv --steps 3000");
    assert!(ran.err.contains("runs away"), "{}", ran.err);
    assert!(numbers(&ran.out, "y").iter().all(|y| y.abs() < 1e8));
}

#[test]
fn each_record_is_forecast_by_itself() {
    let sandbox = with_cases();
    for (run, job) in [("lags", "--lags 2"), ("horizon", "--horizon 2")] {
        sandbox.ok(&format!("train panel.csv {job} --out {run}"));
        let forecast = sandbox.ok(&format!("forecast {run} panel.csv --steps 2"));
        assert_eq!(column(&forecast, "site"), ["north", "north", "south", "south"]);
        let flows = numbers(&forecast, "flow");
        assert!((flows[0] - 10.0).abs() < 4.0 && (flows[2] - 100.0).abs() < 15.0, "{forecast}");
    }
    let summary = sandbox.json("train runs.csv --lags 2");
    let rows = ["train", "validation", "test"]
        .map(|split| summary["metrics"][split]["rows"].as_u64().unwrap());
    let records = 1 + numbers(&sandbox.read("runs.csv"), "run")
        .windows(2)
        .filter(|pair| pair[0] != pair[1])
        .count();
    assert_eq!(rows.iter().sum::<u64>(), 200 - 2 * records as u64);
}

#[test]
fn time_is_told_by_its_values_and_written_on() {
    let sandbox = with_cases();
    type Stamp = fn(usize) -> String;
    let cases: [(&str, Stamp, &str); 6] = [
        ("Jahr", |t| (2029 - t).to_string(), "2030"),
        ("Jahr,Monat", |t| format!("{},{}", 2020 + t / 12, t % 12 + 1), "2022-07"),
        ("时间", |t| format!("{:.1}", 0.1 * t as f64), "3"),
        ("fecha", |t| format!("{}Q{}", 2000 + t / 4, t % 4 + 1), "2007-07"),
        ("end", |t| format!("{}-12-31", 1990 + t), "2020-12-31"),
        // Weekdays, from Monday the 1st of January to Friday the 9th of February.
        (
            "day",
            |t| {
                (jiff::civil::date(2024, 1, 1) + jiff::Span::new().days((t + t / 5 * 2) as i64))
                    .to_string()
            },
            "2024-02-12",
        ),
    ];
    for (at, (header, time, next)) in cases.into_iter().enumerate() {
        let mut dice = Dice::new(1);
        sandbox.write(
            "t.csv",
            table(&format!("{header},y"), 30, |t| format!("{},{:.3}", time(t), dice.normal())),
        );
        let summary = sandbox.json(&format!("train t.csv --lags 2 --epochs 1 --out run{at}"));
        assert!(!says(&summary, "notes", "gap"), "{summary:#}");
        let forecast = sandbox.ok(&format!("forecast run{at} t.csv"));
        assert_eq!(forecast.trim().rsplit(',').next(), Some(next), "{header}");
    }
    assert!(says(&sandbox.json("train dst.csv --lags 4 --epochs 1"), "notes", "1 clock change"));
}

#[test]
fn delays_by_hand_name_the_inputs_and_bad_settings_are_refused() {
    let sandbox = with_cases();
    sandbox.ok("train direct.csv --lags 1,3 --input-lags 0..1 --epochs 1 --out run");
    let export: Value = serde_json::from_str(&sandbox.ok("export run --to json")).unwrap();
    let names: Vec<_> =
        export["inputs"].as_array().unwrap().iter().map(|input| &input["name"]).collect();
    assert_eq!(names, ["y[-1]", "y[-3]", "u", "u[-1]"]);
    let refusals = [
        ("direct.csv --simulate --horizon 3", "two jobs"),
        ("direct.csv --horizon 0", "--horizon cannot be"),
        ("direct.csv --season 4", "add --horizon"),
        ("direct.csv --lags 0,1", "--lags cannot be"),
        ("direct.csv --simulate --input-lags v=1", "`v`, which is no input"),
        ("direct.csv --simulate --network rbf", "cannot be trained for --simulate"),
        ("direct.csv --simulate --hidden 4x4", "one hidden layer"),
        ("trend.csv --simulate", "no usable input"),
    ];
    for (flags, message) in refusals {
        let error = sandbox.refused(&format!("train {flags}"));
        assert!(error.contains(message), "{flags}: {error}");
    }
}

/// Five years of monthly sales at midnight in UTC+9, with this last one.
fn monthly_sales(last: f64) -> String {
    table("month,sales", 60, |row| {
        let sales = if row == 59 { last } else { 1000.0 + (row * 7 % 11) as f64 * 5.0 };
        format!("{}-{:02}-01T00:00:00+09:00,{sales}", 2019 + row / 12, 1 + row % 12)
    })
}

#[test]
fn an_unfinished_month_is_named_and_the_forecast_begins_after_it_in_its_zone() {
    let sandbox = Sandbox::new();
    for (name, last) in [("short", 300.0), ("whole", 1010.0)] {
        sandbox.write("sales.csv", monthly_sales(last));
        sandbox.ok(&format!("train sales.csv --horizon 2 --out {name}"));
        let ran = sandbox.run(&format!("forecast {name} sales.csv"));
        assert_eq!(ran.err.contains("line 61, looks like an unfinished"), name == "short");
        assert!(numbers(&ran.out, "sales").iter().all(|sales| (sales - 1025.0).abs() < 50.0));
        let months = ["2024-01-01T00:00:00+09:00", "2024-02-01T00:00:00+09:00"];
        assert_eq!(column(&ran.out, "month"), months);
    }
}

#[test]
fn absent_dates_may_be_zeros_only_where_the_values_come_near_zero() {
    let sandbox = Sandbox::new();
    for (base, warns) in [(1, true), (500, false)] {
        let day = |row: usize| {
            jiff::civil::date(2024, 1, 1) + jiff::Span::new().days((row * 3 / 2) as i64)
        };
        sandbox.write(
            "sold.csv",
            table("date,sold", 60, |row| format!("{},{}", day(row), base + row % 4)),
        );
        assert_eq!(sandbox.ok("inspect sold.csv --horizon 7").contains("are zeros"), warns);
    }
}

#[test]
fn a_simulator_refuses_another_sampling_step_and_names_both() {
    let sandbox = Sandbox::new();
    let mut level = 0.0;
    let record = table("time,valve,level", 200, |row| {
        let valve = (row / 10 * 7 % 5) as f64;
        level = 0.8 * level + valve;
        format!("{row},{valve},{level}")
    });
    sandbox.write("record.csv", record);
    sandbox.ok("train record.csv --simulate --epochs 2 --out run");
    let inputs = |step: f64| table("time,valve", 20, |row| format!("{},1", row as f64 * step));
    sandbox.write("same.csv", inputs(1.0));
    sandbox.ok("forecast run same.csv");
    sandbox.write("fast.csv", inputs(0.25));
    let ran = sandbox.run("forecast run fast.csv");
    assert!(ran.err.contains("steps of 0.25, but the model's step is 1"), "{}", ran.err);
    assert_eq!(ran.out, "");
}
