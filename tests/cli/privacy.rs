//! What of the data is passed on with a run, a model or an export.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{Ran, Sandbox, numbers};

const TRAIN: &str = "--target outcome --group patient --ignore zip --hidden 2 --epochs 2";

/// Three visits of each of these patients.
fn visits(patients: std::ops::Range<usize>) -> String {
    let mut text = String::from("patient,name,zip,spare,age,dose,ward,outcome\n");
    for visit in 3 * patients.start..3 * patients.end {
        let patient = visit / 3;
        let [spare, age, dose] =
            [0.732_051, 0.618_034, 0.414_214].map(|k| (visit as f64 * k).fract());
        let name = if visit == 7 { String::new() } else { format!("Secret {visit}") };
        let ward = ["east", "west"][visit % 2];
        let outcome = (4.0 * age).sin() * dose;
        text += &format!(
            "MRN7{patient:04},{name},90210{patient},{spare},{age},{dose},{ward},{outcome}\n"
        );
    }
    text + "Signed by the doctor\n"
}

fn assert_holds_no_secret(path: &Path) {
    if path.is_dir() {
        return path
            .read_dir()
            .unwrap()
            .for_each(|entry| assert_holds_no_secret(&entry.unwrap().path()));
    }
    let bytes = fs::read(path).unwrap();
    let zip = 902_101f64.to_le_bytes();
    for secret in [&b"MRN7"[..], b"Secret", b"Signed", &zip] {
        assert!(!bytes.windows(secret.len()).any(|part| part == secret), "{path:?} has {secret:?}");
    }
}

fn piped(sandbox: &Sandbox, line: &str) -> Ran {
    let ran = Ran::of(sandbox.command(line).stdin(File::open(sandbox.path("t.csv")).unwrap()));
    assert_eq!(ran.code, Some(0), "{line}\n{}", ran.err);
    ran
}

#[test]
fn a_run_keeps_no_names_or_ids_and_yet_gives_the_same_report_without_its_files() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", visits(0..20));
    // Two of its patients are among those trained on, which the verdict tells.
    sandbox.write("test.csv", visits(18..24).replace("east", "west"));
    sandbox.ok(&format!("train t.csv {TRAIN} --test test.csv --unknowns test.csv --out run"));
    sandbox.ok("report run");
    let page = sandbox.read("run/report/report.html");
    assert!(page.contains("not new subjects"));
    assert_holds_no_secret(&sandbox.path("run"));
    for name in ["t.csv", "test.csv"] {
        fs::remove_file(sandbox.path(name)).unwrap();
    }
    sandbox.ok("report run");
    assert_eq!(sandbox.read("run/report/report.html"), page);
}

#[test]
fn piped_data_is_kept_without_names_and_trains_as_its_file_does() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", visits(0..20));
    let flags = "--target outcome --group patient --inputs age,dose,ward --hidden 2 --epochs 2";
    sandbox.ok(&format!("train t.csv {flags} --out of_file"));
    piped(&sandbox, &format!("train - {flags} --out run"));
    piped(&sandbox, &format!("train - {flags} --out run"));
    piped(&sandbox, "compare - --group patient --vary inputs=age,dose --epochs 1 --out study");
    for run in ["of_file", "run"] {
        sandbox.ok(&format!("resume {run} --epochs 4"));
        sandbox.ok(&format!("train {run} --inputs age,spare --out {run}_try"));
    }
    assert_eq!(sandbox.timeless_history("run"), sandbox.timeless_history("of_file"));
    assert_eq!(sandbox.timeless_history("run_try"), sandbox.timeless_history("of_file_try"));
    assert!(sandbox.run("replay run --out again").err.contains("bit for bit"));
    sandbox.ok("compare study --keep 2");
    for folder in ["run", "run_try", "again", "study", "runs"] {
        assert_holds_no_secret(&sandbox.path(folder));
    }
    assert!(sandbox.refused("train run --inputs age,zip").contains("has no cells of `zip`"));
    assert!(sandbox.refused("train run --missing 1").contains("only as the run read it"));
    let extract = fs::read(sandbox.path("run/input.dat")).unwrap();
    sandbox.write("run/input.dat", &extract[..extract.len() / 2]);
    assert!(sandbox.refused("resume run").contains("damaged"));
}

#[test]
fn the_records_of_a_series_are_kept_as_numbers() {
    let sandbox = Sandbox::new();
    let row = |at: usize| {
        format!("MRN7{},2026-01-{:02},{}\n", 9 - at / 28, at % 28 + 1, (at as f64).sin())
    };
    sandbox.write(
        "t.csv",
        (0..84).map(row).fold("patient,date,y\n".to_owned(), |all, row| all + &row),
    );
    piped(&sandbox, "train - --lags 2 --hidden 1 --epochs 2 --out run");
    assert!(sandbox.run("replay run --out again").err.contains("bit for bit"));
    assert_holds_no_secret(&sandbox.path("run"));
}

#[test]
fn git_leaves_the_copies_out() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", visits(0..20));
    sandbox.ok(&format!("train t.csv {TRAIN} --out of_file"));
    piped(&sandbox, &format!("train - {TRAIN} --out of_pipe"));
    assert!(sandbox.path("of_file/.data/0").exists() && sandbox.path("of_pipe/input.dat").exists());
    let mut git = Command::new("sh");
    git.args(["-c", "git init -q . && git add of_file of_pipe && git ls-files"]);
    let added = Ran::of(git.current_dir(sandbox.path(""))).out;
    assert!(added.contains("of_pipe/model.ron") && !added.contains(".dat"), "{added}");
}

#[test]
fn a_run_or_a_study_is_as_private_as_its_file() {
    let sandbox = Sandbox::new();
    let set_mode =
        |name, mode| fs::set_permissions(sandbox.path(name), Permissions::from_mode(mode));
    fs::create_dir(sandbox.path("data")).unwrap();
    sandbox.write_waves("data/t.csv", 30);
    let cases = [
        (0o755, 0o644, 0o755),
        (0o755, 0o640, 0o750),
        (0o755, 0o600, 0o700),
        (0o700, 0o644, 0o700),
    ];
    for (of_folder, of_file, expected) in cases {
        set_mode("data", of_folder).unwrap();
        set_mode("data/t.csv", of_file).unwrap();
        for command in ["train", "compare --restarts 1"] {
            let out = sandbox.path("out");
            fs::create_dir(&out).unwrap();
            set_mode("out", 0o755).unwrap();
            sandbox.ok(&format!("{command} data/t.csv --hidden 1 --epochs 1 --out out"));
            assert_eq!(out.metadata().unwrap().permissions().mode() & 0o777, expected);
            sandbox.ok("remove out --yes");
        }
    }
}

#[test]
fn no_centre_of_a_blend_is_a_training_row_and_an_export_that_has_rows_says_so() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("t.csv", 60);
    let table = sandbox.read("t.csv");
    let rows = Vec::from_iter(numbers(&table, "a").into_iter().zip(numbers(&table, "b")));
    for recipe in ["radial", "radial-peaked"] {
        sandbox.ok(&format!(
            "auto t.csv --recipes {recipe} --scale none --effort 0.01 --out {recipe}"
        ));
        // Every format is spelt from the same numbers as this, which are those of model.ron.
        let ran = sandbox.run(&format!("export {recipe} --to json"));
        assert!(ran.err.is_empty(), "{}", ran.err);
        let export: Value = serde_json::from_str(&ran.out).unwrap();
        let component = &export["blend"]["components"][0];
        assert_eq!(component["recipe"], recipe);
        for member in component["members"].as_array().unwrap() {
            let [warp, units] = [0, 1].map(|at| &member[1]["stages"][at]);
            let units = &units["RadialUnits"];
            // The value of an input at a centre, whose stages are straight this near the mean.
            let value = |centre: &Value, input: usize| {
                let affine = &warp["Warp"][input][0]["Affine"];
                let [place, narrowing, gain, offset] =
                    [&centre[input], &units["gains"][input], &affine["gain"], &affine["offset"]]
                        .map(|number| number.as_f64().unwrap());
                place / narrowing * gain + offset
            };
            for centre in units["centres"].as_array().unwrap() {
                let gap = |&(a, b): &(f64, f64)| (a - value(centre, 0)).hypot(b - value(centre, 1));
                let least_gap = rows.iter().map(gap).fold(f64::INFINITY, f64::min);
                assert!((1e-5..0.2).contains(&least_gap), "{least_gap}");
            }
        }
    }

    sandbox.ok("train t.csv --network rbf --epochs 3 --out rbf");
    let ran = sandbox.run("export rbf --to c");
    assert!(ran.err.contains("holds rows of the training data"), "{}", ran.err);
    assert!(ran.out.contains("whose centres are rows of the training data"));
}
