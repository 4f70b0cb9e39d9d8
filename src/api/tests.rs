//! The library as a program uses it, with no folder and no other process.

use std::ops::ControlFlow;

use super::*;

/// `y` follows a curve in `x`, with a little scatter.
fn curve(rows: usize, shift: f64) -> Table {
    let x: Vec<f64> = (0..rows).map(|row| (row * 37 % rows) as f64 / rows as f64).collect();
    let scatter = |row: usize| 0.02 * (row as f64 * 12.9898).sin();
    let y = x.iter().enumerate().map(|(row, x)| (4.0 * x).sin() + scatter(row) + shift).collect();
    Table::from_columns([("x", x), ("y", y)]).unwrap()
}

fn scenario() -> Scenario {
    Scenario::new(curve(100, 0.0)).hidden(&[3]).algorithm("lm").set("epochs", 12.0)
}

#[test]
fn an_observer_sees_the_history_and_can_end_it() {
    let mut seen = Vec::new();
    let observe = |epoch: Epoch| {
        seen.push(epoch);
        if epoch.number == 4 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let fit = scenario().train_watched(observe).unwrap();
    assert_eq!(fit.summary()["stop"], "user");
    assert_eq!(fit.history(), seen);
    assert_eq!(scenario().train().unwrap().history()[..4], seen);
}

#[test]
fn under_folds_the_history_is_that_of_the_last_fit() {
    let fit = scenario().option("folds", 3).train().unwrap();
    let numbers = Vec::from_iter(fit.history().iter().map(|epoch| epoch.number));
    assert!(numbers.is_sorted() && (1..=13).contains(&numbers.len()), "{numbers:?}");
}

#[test]
fn an_interruption_is_reported_as_one_whenever_it_comes() {
    let monitor = Monitor::default();
    monitor.interrupt();
    let error = scenario().monitor(&monitor).train().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Interrupted);
}

#[test]
fn with_no_test_rows_the_others_train() {
    let metrics = |scenario: Scenario| scenario.train().unwrap().summary()["metrics"].clone();
    let without = metrics(scenario().option("test", "none"));
    assert_eq!((&without["train"]["rows"], without.get("test")), (&85.into(), None));
    assert_eq!(metrics(scenario())["test"]["rows"], 15);
}

#[test]
fn a_model_is_the_same_after_saving_and_replaces_only_a_model() {
    let folder = tempfile::tempdir().unwrap();
    let fit = scenario().train().unwrap();
    let path = folder.path().join("kept.ron");
    fit.model().save(&path).unwrap();
    fit.model().save(&path).unwrap();
    assert_eq!(&Model::load(&path).unwrap(), fit.model());

    std::fs::write(&path, "notes").unwrap();
    assert_eq!(fit.model().save(&path).unwrap_err().kind(), ErrorKind::Input);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "notes");
}

#[test]
fn a_limit_is_an_upper_one_on_an_error_and_a_lower_one_on_a_share() {
    let fit = scenario().train().unwrap();
    let passes = |figure: &str, limit| {
        let options =
            EvaluateOptions { limits: vec![(figure.into(), limit)], ..Default::default() };
        fit.model().evaluate(&curve(50, 0.5), &options).map(|scores| scores.has_passed()).ok()
    };
    assert_eq!([passes("rmse", 0.6), passes("rmse", 0.4)], [Some(true), Some(false)]);
    assert_eq!([passes("R2", -1.0), passes("r2", 0.9)], [Some(true), Some(false)]);
    assert_eq!([passes("r2", 90.0), passes("rmse", -1.0), passes("auc", 0.5)], [None; 3]);
}

#[test]
fn a_model_passes_against_another_only_if_it_is_no_worse() {
    let curved = scenario().train().unwrap();
    let straight = scenario().hidden(&[]).train().unwrap();
    let passes = |tested: &Fit, rival: &Fit| {
        let against = Some(rival.model().clone());
        let options = EvaluateOptions { against, ..Default::default() };
        tested.model().evaluate(&curve(50, 0.0), &options).unwrap().has_passed()
    };
    assert!(passes(&curved, &straight) && passes(&curved, &curved));
    assert!(!passes(&straight, &curved));
}

#[test]
fn labels_are_categories_though_they_look_like_numbers() {
    let codes = Vec::from_iter((0..120).map(|row| (row * 7 % 4).to_string()));
    let y = Vec::from_iter(codes.iter().map(|code| if code == "2" { 5.0 } else { 1.5 }));
    let error_of = |codes: Cells| {
        let columns = [("code".into(), codes), ("y".into(), y.clone().into())];
        let table = Table::from_cells("codes", &columns).unwrap();
        let fit = Scenario::new(table).hidden(&[]).option("split", "none").train().unwrap();
        fit.summary()["metrics"]["train"]["rmse"].as_f64().unwrap()
    };
    assert!(error_of(Cells::Labels(codes.clone())) < 0.01);
    assert!(error_of(Cells::Texts(codes)) > 1.0);
}
