//! What a paper takes from a run: the response surface, the equation, SHAP values and LaTeX.

use crate::made_up::{Dice, regression, table};
use crate::support::{Sandbox, column, numbers};

/// Three levels of two factors, for each of two catalysts. `noise` is the deviation of the errors.
fn design(noise: f64) -> String {
    let mut dice = Dice::new(1);
    table("heat,time,catalyst,yield", 36, |row| {
        let heat = [100.0, 150.0, 200.0][row % 3];
        let time = [1.0, 2.0, 3.0][row / 3 % 3];
        let (catalyst, shift) = [("iron", 0.0), ("zinc", 4.0)][row / 9 % 2];
        let surface = 7.0 + 0.5 * heat - 3.0 * time - 0.001 * heat * heat + 0.02 * heat * time;
        format!("{heat},{time},{catalyst},{}", surface + shift + noise * dice.normal())
    })
}

#[test]
fn a_small_table_has_a_quadratic_whose_coefficients_the_report_gives() {
    let sandbox = Sandbox::new();
    sandbox.write("design.csv", design(0.0));
    let summary = sandbox.json("train design.csv --folds 6 --epochs 3 --out run");
    assert!(summary["baselines"]["quadratic"]["max_error"].as_f64().unwrap() < 1e-6);
    assert!(summary["verdict"][1].as_str().unwrap().starts_with("It did not beat a quadratic"));
    sandbox.ok("report run");
    let table = sandbox.read("run/report/table-quadratic.csv");
    let terms = ["constant", "heat", "time", "catalyst = zinc", "heat²", "heat × time", "time²"];
    assert_eq!(column(&table, "Term"), terms);
    let expected = [
        ("Uncoded", [7.0, 0.5, -3.0, 4.0, -0.001, 0.02, 0.0]),
        ("Coded", [59.5, 12.0, 0.0, 4.0, -2.5, 1.0, 0.0]),
    ];
    for (head, coefficients) in expected {
        for (found, expected) in numbers(&table, head).into_iter().zip(coefficients) {
            assert!((found - expected).abs() < 1e-6, "{table}");
        }
    }
}

#[test]
fn a_quadratic_needs_a_small_table_with_more_rows_than_terms() {
    let sandbox = Sandbox::new();
    for (rows, has_one) in [(10, false), (100, true), (400, false)] {
        sandbox.write("t.csv", regression(1, rows, |[a, b, _, noise]| a * b + noise));
        let summary = sandbox.json(&format!("train t.csv --epochs 1 --out run{rows}"));
        assert_eq!(summary["baselines"].get("quadratic").is_some(), has_one, "{rows} rows");
    }
}
