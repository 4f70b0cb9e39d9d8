//! From RON to a plan, and back.

use std::sync::Arc;

use super::*;
use crate::cancel::CancelToken;
use crate::data::Scale;

const DATA: &str = r#"data: (source: Formula(y: "sin(x)", from: 0, to: 5.9, step: 0.1))"#;

fn scenario(rest: &str) -> Result<Scenario, String> {
    Scenario::parse(&format!("({DATA},\n{rest})"), "s.ron").map_err(|error| error.to_string())
}

fn plan_of(scenario: &Scenario, overrides: &[Override]) -> Result<Plan, String> {
    let data = scenario.dataset(None, &CancelToken::default()).unwrap();
    Plan::new(scenario, Arc::new(data), overrides).map_err(|error| error.to_string())
}

fn plan(rest: &str, overrides: &[Override]) -> Result<Plan, String> {
    plan_of(&scenario(rest)?, overrides)
}

#[test]
fn the_scenario_of_a_plan_survives_its_file_and_plans_to_the_same() {
    let cases = [
        "",
        "network: (hidden: [4, 3], activation: [Tansig, Relu], genetic: (population: 12))",
        r#"training: (algorithm: Lm(mu: 0.1, hold: ["mu"]), patience: Off, folds: Loo)"#,
        "network: (kind: Rbf), training: (goal: 1e-3, seed: 18446744073709551615)",
    ];
    for case in cases {
        let written = plan(case, &[]).unwrap().scenario();
        let read = Scenario::parse(&written.to_ron(), "").unwrap();
        assert_eq!(plan_of(&read, &[]).unwrap().scenario().to_ron(), written.to_ron(), "{case}");
    }
}

#[test]
fn an_override_beats_the_file_and_the_file_beats_the_default() {
    let file = "training: (algorithm: Gdm(lr: 0.3, momentum: 0.5), epochs: 1_500, goal: 0.1)";
    let overrides = [Override::set("LR", "0.2"), Override::set("goal", "0.05")];
    let plan = plan(file, &overrides).unwrap();
    let values: Vec<f64> = plan.algorithm.values().map(|(_, value)| value).take(2).collect();
    assert_eq!(values, [0.2, 0.5]);
    assert_eq!((plan.limits.epochs, plan.limits.goal, plan.limits.time), (1500, 0.05, 0.0));
}

#[test]
fn a_mistake_is_refused_with_its_place_or_its_way_out() {
    let cases = [
        (
            "network: (hiden: [3])",
            "line 2, column 16: unknown field `hiden`; did you mean `hidden`?",
        ),
        ("training: (epochs: 2.5)", "epochs cannot be `2.5`: give a whole number"),
        ("training: (algorithm: Gd(lr: 0.1, lr: 0.2))", "`lr` is given twice"),
        ("training: (algorithm: Gd(mu: 1))", "gd has no setting `mu`"),
        ("training: (folds: 1)", "give 2 or more folds"),
        ("training: (repeats: 3)", "add --folds K"),
        ("training: (folds: Loo, repeats: 2)", "the same in every repeat"),
        ("training: (folds: 10, repeats: 501)", "at most 5,000 fits"),
    ];
    for (case, expected) in cases {
        let message = plan(case, &[]).err().unwrap();
        assert!(message.contains(expected), "{message}");
    }
    let message = plan("training: (algorithm: Lm)", &[Override::set("momentum", "0.5")]);
    let message = message.err().unwrap();
    assert!(
        message.contains("name an --algorithm that has") && message.contains("gdm"),
        "{message}"
    );
}

#[test]
fn the_folds_score_every_row_once_and_never_a_test_row() {
    let plan = plan("training: (folds: 4)", &[]).unwrap();
    let folds = (0..).map_while(|fit| plan.of_fold(fit).unwrap());
    let mut scored: Vec<u32> = folds.flat_map(|fold| fold.data.fold.lines.clone()).collect();
    scored.extend(&plan.data.test.lines);
    scored.sort_unstable();
    assert_eq!(scored, Vec::from_iter(1..=60));
}

#[test]
fn a_bounded_output_gets_targets_that_it_can_reach() {
    let scale = |network: &str| scenario(network).unwrap().data_spec().unwrap().target_scale;
    assert_eq!(scale("network: (output_activation: Logsig)"), Some(Scale::Range(0.05, 0.95)));
    assert_eq!(scale("network: (output_activation: Purelin)"), None);
}

#[test]
fn a_files_paths_are_relative_to_itself() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("s.ron");
    let text =
        r#"(data: (source: File("a.csv"), test: File("/b.csv")), network: (init: "w.json"))"#;
    std::fs::write(&path, text).unwrap();
    let paths: Vec<PathBuf> =
        Scenario::load(&path).unwrap().paths_mut().map(|path| path.clone()).collect();
    assert_eq!(paths, [folder.path().join("a.csv"), "/b.csv".into(), folder.path().join("w.json")]);
}
