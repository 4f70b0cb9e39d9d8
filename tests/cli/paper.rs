//! What a paper takes from a run: the response surface, the equation, SHAP values and LaTeX.

use crate::export::{have, shell};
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

/// Inputs with a long tail and a large offset, a label, two targets of which one spans decades,
/// and a class.
fn mixed_table() -> String {
    let mut dice = Dice::new(2);
    table("dose,year,wood,life,mass,grade", 80, |row| {
        let [a, b, noise] = dice.normals();
        let wood = ["ash", "elm", "oak"][row % 3];
        let life = (3.0 * b + (row % 3) as f64).exp();
        let grade = if a + noise > 0.0 { "good" } else { "poor" };
        format!("{:.4},{:.3},{wood},{life:.6e},{:.3},{grade}", (1.5 * a).exp(), 1e6 + b, a * b)
    })
}

/// The cells of a CSV line that are numbers.
fn figures(line: &str) -> Vec<f64> {
    line.split(',').filter_map(|cell| cell.parse().ok()).collect()
}

#[test]
fn a_reader_gets_the_models_answers_from_its_equation() {
    if !have("python3", "command -v python3") {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", mixed_table());
    sandbox.write("equation.py", include_str!("equation.py"));
    let cases = [
        "--target life,mass --hidden 3 --linear",
        "--target mass --hidden 3x2x2 --activation silu,logsig:2,gaussian",
        "--target grade --hidden 0",
        "--target mass --hidden 2 --as dose=log,year=angle:4,mass=angle:7",
    ];
    for (at, flags) in cases.into_iter().enumerate() {
        sandbox
            .ok(&format!("train t.csv --inputs dose,year,wood {flags} --epochs 8 --out run{at}"));
        sandbox.ok(&format!("report run{at} --width 50"));
        let by_hand = shell(&sandbox, &format!("python3 equation.py run{at}/report t.csv"));
        let predicted = sandbox.ok(&format!("predict run{at} t.csv"));
        let found = Vec::from_iter(by_hand.lines().flat_map(figures));
        let expected = Vec::from_iter(predicted.lines().flat_map(figures));
        assert!(found.len() == expected.len() && found.len() >= 80, "{flags}");
        for (found, expected) in found.into_iter().zip(expected) {
            let error = (found - expected).abs() / expected.abs().max(1.0);
            assert!(error < 1e-4, "{flags}: {found} for {expected}");
        }
    }
}

#[test]
fn shap_values_sum_to_the_answer_and_are_a_linear_models_own_terms() {
    let sandbox = Sandbox::new();
    let rows = regression(3, 300, |[a, b, ..]| 3.0 * a - b);
    sandbox.write("t.csv", &rows);
    sandbox.ok("train t.csv --hidden 0 --split none --algorithm lm --out line");
    let explained = sandbox.ok("predict line t.csv --shap");
    for (input, slope) in [("a", 3.0), ("b", -1.0), ("c", 0.0)] {
        let values = numbers(&rows, input);
        let mean = values.iter().sum::<f64>() / 300.0;
        for (value, shap) in values.iter().zip(numbers(&explained, &format!("shap({input})"))) {
            assert!((shap - slope * (value - mean)).abs() < 1e-3, "{input}: {shap}");
        }
    }

    sandbox.write("t.csv", mixed_table());
    sandbox.ok("train t.csv --inputs dose,year,wood --target grade --positive poor --out class");
    let explained = sandbox.ok("predict class t.csv --shap");
    assert!(
        explained
            .starts_with("grade,p(good),p(poor),shap(dose),shap(year),shap(wood),base_value\n")
    );
    for row in explained.lines().skip(1).map(figures) {
        assert!((row[2..].iter().sum::<f64>() - row[1]).abs() < 1e-9, "{row:?}");
    }
    sandbox.ok("train t.csv --inputs dose,year --target life,mass --epochs 2 --out two");
    assert!(sandbox.ok("predict two t.csv --shap").contains("life:base_value,mass:shap(dose)"));
    sandbox.ok("train t.csv --network som --inputs dose,year --epochs 2 --out map");
    assert!(sandbox.refused("predict map t.csv --shap").contains("from its inputs alone"));
}

#[test]
fn under_folds_an_input_that_was_only_memorised_has_no_importance() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", regression(4, 40, |[a, .., noise]| 2.0 * a + noise));
    let overfit = "--hidden 10 --algorithm lm --epochs 30 --patience 0";
    sandbox.ok(&format!("train t.csv --folds loo {overfit} --out run"));
    sandbox.ok("report run --width 50");
    let file = |name: &str| sandbox.read(&format!("run/report/{name}"));
    let importance = file("importance.csv");
    assert_eq!(column(&importance, "input")[0], "a");
    let [added, error] = [2, 3]
        .map(|at| Vec::from_iter(importance.lines().skip(1).map(|line| figures(line)[at - 2])));
    assert!(added[0] > 3.0 * error[0] && added[1] < 3.0 * error[1], "{importance}");
    let page = file("report.html");
    assert!(page.contains("shuffled among the out-of-fold rows") && !page.contains("abandoned"));
}

#[test]
fn figures_have_subscripts_letters_log_axes_and_their_resolution() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", mixed_table());
    sandbox.ok("train t.csv --inputs dose,year --target life --hidden 2 --out run");
    sandbox.ok("report run --label life=N_{f}");
    let file = |name: &str| sandbox.read(&format!("run/report/{name}"));
    let scatter = file("predicted.svg");
    assert!(scatter.contains(">(b)<") && scatter.contains(">f</tspan>"));
    assert!([">0.01<", ">1<", ">100<"].iter().all(|tick| scatter.contains(tick)), "{scatter}");
    assert!(
        file("report.html").contains("N<sub>f</sub>") && !file("report.html").contains("N_{f}<")
    );
    assert!(file("maps.svg").contains(">highest<") && !file("maps.svg").contains(">(a)<"));
    assert!(file("README.txt").contains("table-equation"));
    let png = std::fs::read(sandbox.path("run/report/maps.png")).unwrap();
    assert_eq!(png[37..45], [&b"pHYs"[..], &11_811_u32.to_be_bytes()].concat());
}

#[test]
fn tables_and_figures_typeset_in_a_column_with_no_warning() {
    if !have("pdflatex", "command -v pdflatex") {
        return;
    }
    let sandbox = Sandbox::new();
    let mut dice = Dice::new(5);
    let names = "Δp (kPa),R (Ω),μ (Pa·s),T (°C),CO₂ ≥ 5%,强度,Größe_über_alle_Maßen_UND_NOCH_VIEL_MEHR,\
                 WWWWWWWWWWWWWWWWWWWWWWWWWWWW,σ (MPa),$\\bad{&#}";
    let line = |_| dice.normals::<10>().map(|value| format!("{:.4}", 1e3 * value)).join(",");
    sandbox.write("greek.csv", table(names, 90, line));
    sandbox.ok("train greek.csv --target 9,10 --epochs 2 --out numbers");
    sandbox.write("t.csv", mixed_table());
    sandbox.ok("train t.csv --target grade --folds 3 --epochs 2 --out classes");
    sandbox.ok("compare t.csv --target mass --vary hidden=1..2 --epochs 2 --out study");
    // Its two panels are taller than this class's page.
    let mut body =
        String::from("\\noindent\\includegraphics[trim=0 250 0 0]{numbers/report/shap}\n");
    for run in ["numbers", "classes", "study"] {
        sandbox.ok(&format!("report {run} --width 80"));
        for table in shell(&sandbox, &format!("ls {run}/report/*.tex")).lines() {
            body += &format!("\\input{{{table}}}\\clearpage\n");
        }
    }
    for options in ["twocolumn", "12pt"] {
        let head = format!("\\documentclass[{options}]{{article}}\\usepackage{{graphicx}}");
        sandbox.write("paper.tex", format!("{head}\\begin{{document}}\n{body}\\end{{document}}\n"));
        let log = shell(&sandbox, "rm -f paper.aux; pdflatex -halt-on-error paper.tex </dev/null");
        for fault in ["Overfull", "pdfTeX warning", "Float too large", "Missing character"] {
            assert!(!log.contains(fault), "{options}: {fault} in {log}");
        }
    }
}
