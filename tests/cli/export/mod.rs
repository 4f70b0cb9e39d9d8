//! Every export is run by the program that it is for, and must agree with `nntop predict`.

mod firmware;
mod models;
mod step;

use std::io::Write;
use std::process::Command;

use serde_json::{Value, json};

use self::models::{Case, cases};
use crate::support::{Ran, Sandbox, numbers};

const OCTAVE: &str = "octave-cli --no-init-file --no-history --quiet";

/// Whether a command works here. One that does not is reported, or fails the test under
/// `NNTOP_REQUIRE_TOOLS`.
pub fn have(tool: &str, probe: &str) -> bool {
    let found = Ran::of(Command::new("sh").args(["-c", probe])).code == Some(0);
    if !found {
        assert!(std::env::var_os("NNTOP_REQUIRE_TOOLS").is_none(), "{tool} is not installed");
        // Written past the harness, which hides what a passing test prints.
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        let line = format!("SKIPPED {test}: it needs {tool}\n");
        std::io::stderr().write_all(line.as_bytes()).unwrap();
    }
    found
}

fn have_octave() -> bool {
    have("GNU Octave", "command -v octave-cli")
}

fn have_python(modules: &str) -> bool {
    have(&format!("python3 with {modules}"), &format!("python3 -c 'import {modules}'"))
}

pub fn shell(sandbox: &Sandbox, script: &str) -> String {
    let ran = Ran::of(Command::new("sh").args(["-ec", script]).current_dir(sandbox.path("")));
    assert_eq!(ran.code, Some(0), "{script}\n{}{}", ran.out, ran.err);
    ran.out
}

/// Writes each case's export, and `cases.json` for the scripts that run them.
fn exported(ending: &str) -> (Sandbox, Vec<Case>) {
    let sandbox = Sandbox::new();
    let cases = cases(&sandbox, ending);
    let mut listed = Vec::new();
    for Case { name, flags, typed, coded, .. } in &cases {
        sandbox.ok(&format!("export {name} --out {name}_net.{ending} {flags}"));
        listed.push(json!({ "name": format!("{name}_net"), "typed": typed, "coded": coded }));
    }
    sandbox.write("cases.json", json!(listed).to_string());
    sandbox.write("run.py", include_str!("run.py"));
    (sandbox, cases)
}

/// The targets' spreads are near 1 or above. Answers far outside them are judged by their size.
fn assert_close(got: f64, expected: f64, place: &str) {
    let allowed = 1e-10 + 1e-12 * expected.abs();
    assert!((got - expected).abs() <= allowed, "{place}: {got} is not {expected}");
}

/// `answers` has a line of JSON for each case: its rows, where a class may be its label.
fn assert_agree(cases: &[Case], answers: &str) {
    assert_eq!(answers.lines().count(), cases.len(), "{answers}");
    for (case, line) in cases.iter().zip(answers.lines()) {
        let rows: Vec<Vec<Value>> = serde_json::from_str(line).expect(line);
        assert_eq!(rows.len(), case.expected.len(), "{}", case.name);
        for (at, (row, expected)) in rows.iter().zip(&case.expected).enumerate() {
            let place = format!("{}, row {at}", case.name);
            assert_eq!(row.len(), expected.len(), "{place}");
            for (cell, &expected) in row.iter().zip(expected) {
                let class = case.labels.iter().position(|label| cell == label);
                let got = class.map(|class| class as f64).or(cell.as_f64());
                assert_close(got.unwrap_or(f64::NAN), expected, &format!("{place} ({cell})"));
            }
        }
    }
}

fn joined<T>(items: &[T], between: &str, text: impl Fn(&T) -> String) -> String {
    items.iter().map(text).collect::<Vec<_>>().join(between)
}

#[test]
fn c_compiles_without_a_warning_and_agrees() {
    if !have("gcc", "command -v gcc") {
        return;
    }
    let (sandbox, cases) = exported("c");
    let mut calls = String::new();
    for (at, Case { name, flags, coded, expected, labels, .. }) in cases.iter().enumerate() {
        // The first keeps the usual name.
        let function = if at == 0 { "predict" } else { name };
        if at > 0 {
            sandbox.ok(&format!("export {name} --out {name}_net.c --name {name} {flags}"));
        }
        let rows =
            joined(coded, ", ", |row| joined(row, ", ", |x| format!("{x:?}").to_uppercase()));
        let sizes = format!("{}, {}, {}", coded.len(), coded[0].len(), expected[0].len());
        let labels = if labels.is_empty() { "0".into() } else { format!("{name}_labels") };
        let declared = format!("extern Net {function}; extern const char *const {name}_labels[];");
        calls +=
            &format!("{declared}\nrun({function}, (double[]){{{rows}}}, {sizes}, {labels});\n");
    }
    sandbox.write("calls.h", calls);
    sandbox.write("run.c", include_str!("run.c"));
    let strict = "gcc -std=c99 -pedantic -Wall -Wextra -Wshadow -Wconversion -Werror -O1";
    let script = format!("{strict} -c *_net.c; gcc run.c *_net.o -lm -o run; ./run");
    assert_agree(&cases, &shell(&sandbox, &script));
}

#[test]
fn python_agrees() {
    if have_python("numpy") {
        let (sandbox, cases) = exported("py");
        assert_agree(&cases, &shell(&sandbox, "python3 run.py python"));
    }
}

#[test]
fn onnx_passes_the_checker_and_agrees() {
    if have_python("onnx, onnxruntime") {
        let (sandbox, cases) = exported("onnx");
        assert_agree(&cases, &shell(&sandbox, "python3 run.py onnx"));
    }
}

#[test]
fn a_recalculated_workbook_agrees() {
    if have("LibreOffice", "command -v soffice") && have_python("openpyxl") {
        let (sandbox, cases) = exported("xlsx");
        assert_agree(&cases, &shell(&sandbox, "python3 run.py xlsx"));
    }
}

#[test]
fn matlab_agrees_in_octave() {
    if !have_octave() {
        return;
    }
    let (sandbox, cases) = exported("m");
    let cell = |cell: &Value| match cell {
        Value::String(text) => format!("'{}'", text.replace('\'', "''")),
        Value::Null => "[]".into(),
        number => number.to_string(),
    };
    let mut script = include_str!("run.m").to_owned();
    for Case { name, typed, coded, labels, .. } in &cases {
        let typed = joined(typed, "; ", |row| joined(row, ", ", cell));
        let coded = joined(coded, "; ", |row| joined(row, ", ", |x| format!("{x:?}")));
        script +=
            &format!("answer(@{name}_net, {{{typed}}}, [{coded}], {});\n", !labels.is_empty());
    }
    sandbox.write("calls.m", script);
    assert_agree(&cases, &shell(&sandbox, &format!("{OCTAVE} calls.m")));
}

#[test]
fn a_label_that_is_a_number_is_not_taken_for_its_place_and_names_are_matched() {
    let sandbox = Sandbox::new();
    let row = |i: usize| {
        let rooms = ["1", "2", "3", "4+"][i % 4];
        let is_heated = i.is_multiple_of(3);
        format!("{},{rooms},{is_heated},{}\n", i % 7, 10 * (i % 4 + 1) + usize::from(is_heated))
    };
    let head = "x,rooms,heated,y\n".to_owned();
    sandbox.write("t.csv", (0..84).map(row).fold(head, |all, row| all + &row));
    sandbox.ok("train t.csv --hidden 0 --out run");
    for ending in ["py", "m", "c", "onnx"] {
        sandbox.ok(&format!("export run --out net.{ending}"));
    }
    let assert_answers = |file: &str, code: &str, command: &str| {
        sandbox.write(file, code);
        let out = shell(&sandbox, command);
        assert!(!out.is_empty() && out.lines().all(|line| line.trim() == "11 20 30 41"), "{out}");
    };
    if have_python("numpy, pandas") {
        assert_answers("try.py", include_str!("labels.py"), "python3 try.py");
    }
    if have_octave() {
        assert_answers("labels.m", include_str!("labels.m"), &format!("{OCTAVE} labels.m"));
    }
    let coded = "[[1, 1, 1], [1, 2, 0], [1, 3, 0], [1, -1001, 1]]";
    if have_python("onnxruntime") {
        let code = format!(
            "import onnxruntime\n\
             answers = onnxruntime.InferenceSession('net.onnx').run(None, dict(inputs={coded}))\n\
             print(*(round(row[0]) for row in answers[0]))"
        );
        assert_answers("try.py", &code, "python3 try.py");
    }
    if have("gcc", "command -v gcc") {
        let rows = coded.replace('[', "{").replace(']', "}");
        let code = format!(
            "#include <stdio.h>\n#include \"net.c\"\n\
             int main(void) {{ double rows[4][3] = {rows}, y;\n\
             for (int i = 0; i < 4; i++) {{ predict(rows[i], &y); printf(\"%.0f \", y); }} }}"
        );
        assert_answers(
            "try.c",
            &code,
            "gcc -std=c99 -Wall -Wconversion -Werror try.c -lm; ./a.out",
        );
    }
}

/// The script among the examples, on a struct with the fields of MATLAB's `network`.
#[test]
fn the_documented_recipe_brings_a_matlab_net_in() {
    if !have_octave() {
        return;
    }
    let sandbox = Sandbox::new();
    sandbox.write("recipe.m", include_str!("../../../examples/import_matlab_net.m"));
    sandbox.write("toolbox.m", include_str!("toolbox.m"));
    let expected = shell(&sandbox, &format!("{OCTAVE} toolbox.m"));
    sandbox.ok("train data.mat --init net.json --scale none --epochs 0 --out raw");
    // The second step of the recipe: the same predictions, under nntop's own scaling.
    sandbox.ok("train data.mat --init raw --epochs 0 --out scaled");
    for run in ["raw", "scaled"] {
        let got = numbers(&sandbox.ok(&format!("predict {run} data.mat")), "t");
        assert_eq!(got.len(), 40);
        got.iter().zip(numbers(&expected, "t")).for_each(|(&got, t)| assert_close(got, t, run));
    }
}

#[test]
fn json_starts_a_run_with_the_same_predictions() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 80);
    sandbox.ok("train waves.csv --hidden 3 --linear --epochs 5 --out first");
    sandbox.write("net.json", sandbox.ok("export first --to json"));
    sandbox.ok("train waves.csv --init net.json --scale minmax --seed 5 --epochs 0 --out second");
    let [first, second] = ["first", "second"]
        .map(|run| numbers(&sandbox.ok(&format!("predict {run} waves.csv")), "y"));
    first.iter().zip(second).for_each(|(&first, second)| assert_close(second, first, "y"));
}

#[test]
fn only_an_untouched_export_is_replaced_and_bad_names_are_refused() {
    let sandbox = Sandbox::new();
    sandbox.ok("train xor --epochs 1 --out run");
    for ending in ["json", "c", "py", "m", "onnx", "xlsx"] {
        let file = format!("net.{ending}");
        let line = format!("export run --out net.{ending}");
        sandbox.write(&file, "mine");
        assert!(sandbox.refused(&line).contains("--force"));
        assert_eq!(sandbox.read(&file), "mine");
        sandbox.ok(&format!("{line} --force"));
        sandbox.ok(&line);
        let edited = [std::fs::read(sandbox.path(&file)).unwrap(), b"\n".into()].concat();
        sandbox.write(&file, &edited);
        assert!(sandbox.refused(&line).contains("--force"));
        assert_eq!(std::fs::read(sandbox.path(&file)).unwrap(), edited);
    }
    let refusals = [
        ("--to json --out run/model.ron", "did not write it"),
        ("--to c --out run --force", "not a file"),
        ("--out net.txt", "--to"),
        ("--to pyton", "did you mean `python`"),
        ("--to c --name a();b", "letters, digits"),
        ("--to c --name tanhf", "its own use"),
        ("--to c --name abs", "its own use"),
        ("--to c --name exit", "its own use"),
        ("--out my-net.m", "file's name"),
        ("--to onnx --name net", "only c and matlab"),
    ];
    for (flags, message) in refusals {
        assert!(sandbox.refused(&format!("export run {flags}")).contains(message), "{flags}");
    }
}

#[test]
fn a_layer_wider_than_a_sheet_is_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.ok("train xor --hidden 16400 --algorithm gd --epochs 0 --out run");
    let message = sandbox.refused("export run --out net.xlsx");
    assert!(message.contains("xlsx cannot express a layer of 16,400 values"), "{message}");
}
