//! Models that between them use all that an export must carry, and hard rows to put to them.

use serde_json::{Value, json};

use crate::support::Sandbox;

const NAMES: [&str; 5] = ["a*/b /*??/", "=1+1", "强度\\", "it's \"q\" <b>", "pair"];
const KINDS: [&str; 4] = ["=1+1", "a*/b", "<b>\"'", "强度"];
const MARK: f64 = -200.0;

/// The models that are exported with intervals.
const WITH_INTERVALS: [&str; 9] = [
    "kinds",
    "shares",
    "deep",
    "projected",
    "detector",
    "logged",
    "bounded",
    "committee",
    "quadratic",
];

/// What `export` and `predict` are given for a model, whose export has this ending.
fn flags(name: &str, ending: &str) -> String {
    let interval = if WITH_INTERVALS.contains(&name) { "--interval 0.8" } else { "" };
    let has_slopes = ["c", "py", "m"].contains(&ending) && name != "plain";
    format!("{interval} {}", if has_slopes { "--derivatives" } else { "" })
}

/// A model, the rows to give its exports, and what `nntop predict` makes of them.
pub struct Case {
    pub name: &'static str,
    pub flags: String,
    /// As a person would type them: numbers, labels and nulls.
    pub typed: Vec<Vec<Value>>,
    /// The same with labels numbered, and then the export's own sample row.
    pub coded: Vec<Vec<f64>>,
    pub expected: Vec<Vec<f64>>,
    pub labels: Vec<String>,
}

/// The five inputs, two numeric targets, two of classes, one that spans decades, one with
/// limits, a count, a chance, an angle and two shares.
fn row(i: usize) -> Vec<Value> {
    let [a, b, c] = [0.618_034, 0.414_214, 0.732_051].map(|k| (i as f64 * k).fract());
    let kind = i % 4;
    let pair = i % 3 % 2;
    let y = (4.0 * a).sin() * b + c + 0.3 * kind as f64 - pair as f64;
    let inputs = [json!(a * 1e3), json!(b * 1e-3), json!(1e6 + c), json!(KINDS[kind])];
    let rest = [
        json!(["no", "yes"][pair]),
        json!(10.0 * y),
        json!(a - b),
        json!(KINDS[(y.clamp(0.0, 1.4) * 2.0) as usize]),
        json!(if a > b { "up" } else { "down" }),
        json!((3.0 * y).exp()),
        json!(y.clamp(0.5, 1.2)),
    ];
    let kinds = [y.exp().floor(), f64::from(a > c), 360.0 * b, c, 1.0 - c].map(Value::from);
    inputs.into_iter().chain(rest).chain(kinds).collect()
}

/// With many labels in one input, and many blanks in another.
fn rich_row(i: usize) -> Vec<Value> {
    let mut row = row(i);
    if i > 60 {
        row[3] = json!(format!("k{}", i % 44));
    }
    if i.is_multiple_of(7) {
        row[2] = Value::Null;
    }
    row
}

fn hard_rows() -> Vec<Vec<Value>> {
    let mut rows: Vec<_> = (200..208).map(row).collect();
    let changes = [
        (2, 1, Value::Null),
        (2, 3, Value::Null),
        (3, 3, json!("a*")),
        (3, 4, json!("YES")),
        (3, 2, json!(MARK)),
        (4, 0, json!(1e9)),
        (4, 4, json!("never seen")),
        (5, 1, json!(-1e30)),
    ];
    for (row, column, value) in changes {
        rows[row][column] = value;
    }
    rows
}

fn write_table(sandbox: &Sandbox, name: &str, rows: &[Vec<Value>]) {
    let mut table = csv::Writer::from_path(sandbox.path(name)).unwrap();
    let targets = "y z grade side tail floored count flag angle part rest";
    table.write_record(NAMES.into_iter().chain(targets.split(' '))).unwrap();
    let text = |cell: &Value| match cell {
        Value::Number(number) => number.to_string(),
        other => other.as_str().unwrap_or_default().into(),
    };
    for row in rows {
        table.write_record(row.iter().map(text)).unwrap();
    }
}

/// Trains a model of each design.
pub fn cases(sandbox: &Sandbox, ending: &str) -> Vec<Case> {
    write_table(sandbox, "train.csv", &(1..150).map(row).collect::<Vec<_>>());
    write_table(sandbox, "new.csv", &hard_rows());
    let designs = [
        ("plain", "--target y --hidden 4"),
        ("deep", "--target y,z --hidden 5,4,4,3 --activation relu,satlin,gaussian,logsig:2.5"),
        ("projected", "--target y --hidden 3 --activation logsig --pca 4 --scale minmax --linear"),
        ("softmax", "--target grade --hidden 3 --scale 0.2..0.8 --class-weights balanced"),
        ("detector", "--target side --hidden 2 --sensitivity 0.9"),
        ("coded", "--target grade --hidden 3 --coding 0.2,0.8"),
        ("series", "--target y --hidden 3 --lags 2"),
        ("logged", "--target tail --hidden 3 --target-transform log"),
        ("bounded", "--target floored --hidden 3"),
        ("kinds", "--target count,flag,angle --as count=count,angle=angle --hidden 3"),
        ("shares", "--target z,part,rest --hidden 3"),
        ("perceptron", "--target side --network perceptron"),
        ("adaline", "--target y --network adaline"),
        ("radial", "--target y,z --network rbf"),
        ("committee", "--target y --hidden 3 --activation silu --members 3"),
    ];
    let data = format!("train.csv --inputs 1-5 --missing={MARK}");
    for (name, flags) in designs {
        sandbox.ok(&format!("train {data} --epochs 6 --out {name} {flags}"));
    }
    write_table(sandbox, "rich.csv", &(1..300).map(rich_row).collect::<Vec<_>>());
    let kinds = "--target y,z --hidden 3 --as 1=angle:700,2=log --epochs 6 --out rich";
    sandbox.ok(&format!("train {} {kinds}", data.replace("train.csv", "rich.csv")));
    let blends = [
        ("quadratic", "y", "quadratic"),
        ("encoded", "y", "adam-coarse"),
        ("peaked", "side", "radial-peaked"),
    ];
    for (name, target, recipe) in blends {
        let flags = format!("--target {target} --recipes {recipe} --effort 0.01 --out {name}");
        assert!(
            sandbox.json(&format!("auto {data} {flags}"))["blend"].to_string().contains(recipe)
        );
    }
    let names = designs
        .map(|(name, _)| name)
        .into_iter()
        .chain(blends.map(|(name, ..)| name))
        .chain(["rich"]);
    names.map(|name| case(sandbox, name, flags(name, ending))).collect()
}

/// Reads the order of the inputs from the JSON export, as a user would.
fn case(sandbox: &Sandbox, name: &'static str, flags: String) -> Case {
    let export =
        sandbox.ok(&format!("export {name} --to json {}", flags.replace("--derivatives", "")));
    let json: Value = serde_json::from_str(&export).unwrap();
    let [inputs, outputs] = ["inputs", "outputs"].map(|side| json[side].as_array().unwrap());
    let labels = json["columns"]["output"]["Classes"]["labels"].clone();
    let labels: Vec<String> = serde_json::from_value(labels).unwrap_or_default();
    let lags = json["columns"]["lags"].as_u64().unwrap_or(0) as usize;

    let rows = hard_rows();
    let mut typed = Vec::new();
    let mut coded = Vec::new();
    for row in lags..rows.len() {
        let cells: Vec<Value> = inputs.iter().map(|input| cell(&rows, row, input)).collect();
        coded.push(cells.iter().zip(inputs).map(|(cell, input)| code(cell, input)).collect());
        typed.push(cells);
    }
    let predicted = sandbox.ok(&format!("predict {name} new.csv {flags}"));
    let mut expected = exported_columns(&predicted, lags, &labels);
    let samples = |side: &[Value]| side.iter().map(|end| end["sample"].as_f64().unwrap()).collect();
    coded.push(samples(inputs));
    expected.push(samples(outputs));
    if flags.contains("--derivatives") {
        // JSON has no slopes.
        let c = sandbox.ok(&format!("export {name} --to c {flags}"));
        let listed = c.lines().find_map(|line| line.strip_prefix(" * Sample outputs: ")).unwrap();
        *expected.last_mut().unwrap() = listed.split(", ").map(|y| y.parse().unwrap()).collect();
    }
    Case { name, flags, typed, coded, expected, labels }
}

/// What an input, such as `y[-2]`, holds when `row` is predicted.
fn cell(rows: &[Vec<Value>], row: usize, input: &Value) -> Value {
    let name = input["name"].as_str().unwrap();
    let (name, delay) = name.split_once("[-").unwrap_or((name, "0]"));
    let delay: usize = delay.trim_end_matches(']').parse().unwrap();
    let column = NAMES.iter().position(|&known| known == name).unwrap_or(NAMES.len());
    rows[row - delay][column].clone()
}

/// A cell as a number. An unknown label becomes one that is no label's: a fraction, or one too
/// many.
fn code(cell: &Value, input: &Value) -> f64 {
    let Some(text) = cell.as_str() else { return cell.as_f64().unwrap_or(f64::NAN) };
    let labels = input["labels"].as_array().unwrap();
    let unknown = if labels.len() == 2 { 0.5 } else { labels.len() as f64 };
    labels.iter().position(|label| *label == text.to_lowercase()).map_or(unknown, |at| at as f64)
}

/// What `predict` printed after the first `lags` rows, less the columns that no export has.
fn exported_columns(predicted: &str, lags: usize, labels: &[String]) -> Vec<Vec<f64>> {
    let mut reader = csv::Reader::from_reader(predicted.as_bytes());
    let heads = reader.headers().unwrap().clone();
    let value = |cell: &str| match labels.iter().position(|l| l == cell.trim_start_matches('\'')) {
        Some(class) => class as f64,
        None => cell.parse().unwrap(),
    };
    let mut rows = Vec::new();
    for record in reader.records().skip(lags).map(Result::unwrap) {
        let cells = heads.iter().zip(&record).filter(|(head, _)| !head.starts_with("disagreement"));
        rows.push(cells.map(|(_, cell)| value(cell)).collect());
    }
    rows
}
