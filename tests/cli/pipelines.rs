//! `predict` on pipes and long files, and `evaluate` as a gate.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::Value;

use crate::support::{Sandbox, numbers};

fn with_model() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 200);
    sandbox.ok("train waves.csv --hidden 8 --out run");
    sandbox
}

#[test]
fn a_pipe_gets_each_answer_before_it_sends_the_next_row() {
    let sandbox = with_model();
    let rows = ["0.5,0.25", ",0.75", "9,0.5", "\"0.125\",NA"];
    sandbox.write("new.csv", format!("a,b\n{}\n", rows.join("\n")));
    let expected = sandbox.ok("predict run new.csv --json --interval 0.9 --keep");

    let mut command = sandbox.command("predict run - --json --interval 0.9 --keep");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut questions = child.stdin.take().unwrap();
    let mut answers = BufReader::new(child.stdout.take().unwrap()).lines();
    writeln!(questions, "a,b").unwrap();
    for (row, expected) in rows.iter().zip(expected.lines()) {
        writeln!(questions, "{row}").unwrap();
        assert_eq!(answers.next().unwrap().unwrap(), expected);
    }
    drop(questions);
    let ended = child.wait_with_output().unwrap();
    let notes = String::from_utf8(ended.stderr).unwrap();
    assert!(ended.status.success() && answers.next().is_none());
    assert!(notes.contains("So far: 1 of 3 rows (line 4) is unfamiliar"), "{notes}");
    assert!(notes.contains("Filled 2 missing cells"), "{notes}");

    let second: Value = serde_json::from_str(expected.lines().nth(1).unwrap()).unwrap();
    assert!(second["y_low"].as_f64() < second["y"].as_f64());
    assert_eq!((&second["a"], &second["b"]), (&Value::Null, &"0.75".into()));
}

#[test]
fn a_long_file_is_answered_in_parts_as_a_short_one_is_whole() {
    let sandbox = with_model();
    let padding = "x".repeat(200);
    let row = |at: usize| match at % 100 {
        7 => "NA;0,5;\"two\r\nlines\"\r\n".into(),
        at => format!("0,{at:02};0,{};{padding}\r\n", 3 + at % 5),
    };
    let file = |rows: usize| format!("a;b;remark\r\n{}", String::from_iter((0..rows).map(row)));
    sandbox.write("short.csv", file(100));
    sandbox.write("long.csv", file(30_000));

    let short = sandbox.ok("predict run short.csv --interval 0.9 --keep");
    let (header, answers) = short.split_once('\n').unwrap();
    let long = sandbox.run("predict run long.csv --interval 0.9 --keep");
    assert!(long.out == format!("{header}\n{}", answers.repeat(300)));
    assert_eq!(long.err.matches("Filled 300 missing cells").count(), 1, "{}", long.err);

    sandbox.write("spoilt.csv", file(30_000) + "0,5;half;\r\n");
    let refusal = sandbox.refused("predict run spoilt.csv");
    assert!(refusal.contains("line 30302: `half` in column `b`"), "{refusal}");
}

#[test]
fn evaluate_exits_with_3_when_a_model_is_worse_than_a_limit_or_another() {
    let sandbox = with_model();
    sandbox.ok("train waves.csv --hidden 0 --out linear");
    let rmse = |run: &str| {
        let predicted = numbers(&sandbox.ok(&format!("predict {run} waves.csv")), "y");
        let actual = numbers(&sandbox.read("waves.csv"), "y");
        let squares = predicted.iter().zip(actual).map(|(y, actual)| (y - actual).powi(2));
        (squares.sum::<f64>() / 200.0).sqrt()
    };
    let net = rmse("run");
    let cases = [
        (format!("run waves.csv --limit rmse={} --limit r2=0.9", net * 1.001), 0),
        (format!("run waves.csv --limit rmse={} --limit r2=0.9", net * 0.999), 3),
        ("linear waves.csv --limit R2=0.9".into(), 3),
        ("run waves.csv --against linear".into(), 0),
        ("run waves.csv --against run".into(), 0),
        ("linear waves.csv --against run --tolerance 0.5".into(), 3),
        ("run waves.csv --limit auc=0.8".into(), 2),
        ("run waves.csv --limit r2=90".into(), 2),
        ("run waves.csv --limit rmse=NaN".into(), 2),
    ];
    for (line, code) in cases {
        assert_eq!(sandbox.run(&format!("evaluate {line}")).code, Some(code), "{line}");
    }
    let failed = sandbox.run("evaluate linear waves.csv --against run --tolerance 0.1 --json");
    let scores: Value = serde_json::from_str(&failed.out).unwrap();
    let figure = |name: &str| scores["checks"][0][name].as_f64().unwrap();
    assert_eq!((failed.code, &scores["passed"]), (Some(3), &false.into()));
    assert!((figure("value") - rmse("linear")).abs() < 1e-9);
    assert!((figure("limit") - 1.1 * net).abs() < 1e-9);

    sandbox.ok("train waves.csv --target a --out other");
    assert!(sandbox.refused("evaluate run waves.csv --against other").contains("the same job"));
}

#[test]
fn an_empty_input_is_filled_with_a_warning_however_its_rows_come() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 40);
    sandbox.ok("train waves.csv --hidden 2 --epochs 1 --out run");
    sandbox.write("new.csv", "a,b\n0.5,\n0.25,\n");
    let from_file = sandbox.run("predict run new.csv");
    for sender in ["cat new.csv", "(head -n 2 new.csv; sleep 0.3; tail -n 1 new.csv)"] {
        let mut command = std::process::Command::new("sh");
        command.args(["-c", &format!("{sender} | \"$0\" predict run -"), crate::support::BINARY]);
        let piped = crate::support::Ran::of(command.current_dir(sandbox.path("")));
        for ran in [&from_file, &piped] {
            assert!(
                ran.code == Some(0) && ran.err.contains("No row has a value for `b`"),
                "{}",
                ran.err
            );
        }
        assert_eq!(piped.out, from_file.out);
    }
}

#[test]
fn several_files_train_as_one_and_answers_go_to_parquet_and_back() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 9000);
    let text = sandbox.read("waves.csv");
    let lines: Vec<&str> = text.lines().collect();
    sandbox.write("a.csv", lines[..5000].join("\n"));
    sandbox.write("b.csv", [&lines[..1], &lines[5000..]].concat().join("\n"));
    sandbox.ok("train waves.csv --hidden 2 --epochs 2 --out whole");
    sandbox.ok("train a.csv b.csv --hidden 2 --epochs 2 --out parts");
    let answers = sandbox.ok("predict whole waves.csv");
    assert_eq!(sandbox.ok("predict parts a.csv b.csv"), answers);
    sandbox.ok("resume parts --epochs 3");

    // The kept columns are the inputs again.
    sandbox.ok("predict whole waves.csv --keep --out answers.parquet");
    assert_eq!(sandbox.ok("predict whole answers.parquet"), answers);
    assert!(sandbox.refused("predict whole a.csv --out a.csv").contains("would spoil the data"));
}
