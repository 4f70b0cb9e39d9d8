//! Past a limit comes a quick refusal, and damaged files give an error. All under a cap on memory
//! and on processor time, which only an attempt at the impossible would reach.

use std::io::{Cursor, Write};
use std::process::Command;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::support::{BINARY, Ran, Sandbox};

fn capped(sandbox: &Sandbox, line: &str) -> Ran {
    let mut command = Command::new("sh");
    command.args([
        "-c",
        &format!("ulimit -v 1500000; ulimit -t 20; exec \"$0\" --threads 1 {line}"),
        BINARY,
    ]);
    Ran::of(command.current_dir(sandbox.path("")).env("XDG_STATE_HOME", sandbox.path(".state")))
}

#[test]
fn what_is_too_large_is_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 40);
    sandbox.ok("train waves.csv --hidden 2 --epochs 1 --out run");
    let formula = |y: &str, step| {
        format!(r#"(data: (source: Formula(y: "{y}", from: 0, to: 1, step: {step})))"#)
    };
    sandbox.write("fine.ron", formula("x", "1e-12"));
    sandbox.write("deep.ron", formula(&format!("{}x{}", "(".repeat(900), ")".repeat(900)), "0.1"));
    sandbox.write("nested.ron", format!("(training: (algorithm: {}", "[(".repeat(100_000)));
    sandbox.write(
        "lags.ron",
        sandbox.read("run/model.ron").replace("lags: None", "lags: 4000000000000"),
    );
    sandbox.write("wide.csv", format!("{}\n", "1,".repeat(30_000)).repeat(3));
    sandbox.write("cell.csv", format!("a,b\n1,{}\n", "x".repeat(200_000)));
    let labels = (0..4000).map(|row| format!("{},k{}\n", row % 7, row % 2000));
    sandbox.write("labels.csv", labels.fold("a,b\n".to_owned(), |all, row| all + &row));
    sandbox.write("long.csv", "1,2,3,4\n".repeat(10_000));
    // All but its start is a hole, which takes no room on the disk.
    let long = std::fs::File::options().write(true).open(sandbox.path("long.csv"));
    long.unwrap().set_len(800_000_000).unwrap();
    let layers = format!("train waves.csv --hidden 1{}", "x1".repeat(200));
    let cases = [
        ("train waves.csv --hidden 1000000", "50,000 units"),
        (&layers, "100 layers"),
        ("train waves.csv --network som --hidden 100000x100000", "10,000 units"),
        ("train waves.csv --lags 1000000000", "up to 10000"),
        ("train waves.csv --genetic --set population=1e12", "population cannot be"),
        ("train fine.ron", "2,000,000 points"),
        ("train deep.ron", "100 levels"),
        ("train nested.ron", "line 1"),
        ("train long.csv", "8.2 GB of memory or more, and this process may use 1.5 GB"),
        ("train wide.csv", "20,000 columns"),
        ("train cell.csv", "100,000 bytes in a cell"),
        ("train labels.csv --target b", "1,000 categories"),
        ("train - </dev/zero", "bytes in a line"),
        ("train /dev/zero", "bytes in a line"),
        ("predict /dev/zero waves.csv", "ordinary file"),
        ("predict lags.ron waves.csv", "lags.ron"),
        ("compare waves.csv --vary hidden=1..1000000", "1,000 entries"),
        ("compare waves.csv --restarts 1000000000", "20,000"),
    ];
    for (line, phrase) in cases {
        let ran = capped(&sandbox, line);
        assert!(
            ran.code == Some(2) && ran.err.contains(phrase),
            "{line:.60}: {:?} {}",
            ran.code,
            ran.err
        );
    }
}

/// Replaces one word or number of a file with an awkward one, or drops a line.
fn spoilt(text: &str, rng: &mut Xoshiro256PlusPlus) -> String {
    let odd = "0 1 -1 2 7 0.5 1e308 -1e308 1e-320 NaN inf 99999999999 None [] () \"\" true Lm Som";
    let is_in_word = |c: char| c.is_alphanumeric() || ".-_".contains(c);
    let mut pieces: Vec<&str> = match rng.random_range(0..5) {
        0 => text.split_inclusive('\n').collect(),
        _ => text.split_inclusive(|c| !is_in_word(c)).collect(),
    };
    // The values matter more than the names of the fields.
    let is_value = |&at: &usize| pieces[at].len() > 1 && !pieces[at].ends_with(':');
    let at = *(0..pieces.len()).filter(is_value).collect::<Vec<_>>().choose(rng).unwrap();
    let odd = odd.split(' ').collect::<Vec<_>>().choose(rng).unwrap().to_string();
    let replacement = match pieces[at].starts_with(is_in_word) {
        true => odd + pieces[at].trim_start_matches(is_in_word),
        false => String::new(),
    };
    pieces[at] = &replacement;
    pieces.concat()
}

#[test]
fn a_spoilt_scenario_model_or_run_gives_a_result_or_an_error() {
    let sandbox = Sandbox::new();
    let row = |i: usize| format!("{},{},{}\n", i * 7 % 11, ["p", "q", "r"][i % 3], i * 5 % 4);
    sandbox.write("t.csv", (0..24).map(row).fold("a,b,y\n".to_owned(), |all, row| all + &row));
    let designs = [
        "--hidden 2 --pca 2",
        "--hidden 2 --task classification --algorithm adam",
        "--network elman --hidden 2",
        "--network rbf",
    ];
    let uses = [
        ("scenario.ron", "train RUN/scenario.ron --epochs 2"),
        ("scenario.ron", "resume RUN --epochs 4"),
        ("model.ron", "evaluate RUN t.csv --importance"),
        ("model.ron", "forecast RUN t.csv"),
        ("model.ron", "export RUN --to c"),
        ("checkpoint.ron", "resume RUN --epochs 4"),
        ("tuning.ron", "replay RUN"),
        ("history.csv", "resume RUN --epochs 4"),
    ];
    let rounds = std::env::var("NNTOP_FUZZ_ROUNDS").map_or(8, |rounds| rounds.parse().unwrap());
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for (number, design) in designs.into_iter().enumerate() {
        let run = format!("run{number}");
        sandbox.ok(&format!("train t.csv {design} --epochs 2 --out {run}"));
        sandbox.ok(&format!("set {run} goal=1e-9"));
        let files = std::fs::read_dir(sandbox.path(&run)).unwrap().map(|file| file.unwrap().path());
        let files = files.filter(|path| path.is_file());
        let files: Vec<_> = files.map(|path| (std::fs::read(&path).unwrap(), path)).collect();
        for (file, line) in uses.into_iter().cycle().take(uses.len() * rounds) {
            files.iter().for_each(|(content, path)| std::fs::write(path, content).unwrap());
            let text = spoilt(&sandbox.read(&format!("{run}/{file}")), &mut rng);
            sandbox.write(&format!("{run}/{file}"), &text);
            let ran = capped(&sandbox, &line.replace("RUN", &run));
            assert!(matches!(ran.code, Some(0..=2)), "{line}: {:?} {}\n{text}", ran.code, ran.err);
        }
    }
}

#[test]
fn a_workbook_costs_what_its_distinct_texts_do() {
    let sandbox = Sandbox::new();
    let long = "long text ".repeat(3200);
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet();
    sheet.write_row(0, 0, ["x", "memo", "y"]).unwrap();
    // The texts are lengthened below, which spares writing them for every row.
    for row in 1..50_000 {
        sheet.write_row(row, 0, [row % 7, 0, row % 5]).unwrap();
        sheet.write(row, 1, ["TEXT0", "TEXT1"][row as usize % 2]).unwrap();
    }
    let book = book.save_to_buffer().unwrap();
    sandbox.write("shared.xlsx", with_texts(&book, |xml| xml.replace("TEXT", &long)));
    let ran = capped(&sandbox, "inspect shared.xlsx");
    assert!(ran.code == Some(0) && ran.out.contains("2 categories"), "{}{}", ran.out, ran.err);

    let runs = format!("</t></r><r><t>{long}").repeat(4);
    for text in ["x".repeat(5_000_000), runs] {
        sandbox.write(
            "huge.xlsx",
            with_texts(&book, |xml| xml.replace("<t>TEXT1</t>", &format!("<r><t>{text}</t></r>"))),
        );
        let ran = capped(&sandbox, "inspect huge.xlsx");
        assert!(ran.code == Some(2) && ran.err.contains("100,000 bytes in a cell"), "{}", ran.err);
    }
}

/// The workbook with its shared texts edited.
fn with_texts(book: &[u8], edit: impl Fn(&str) -> String) -> Vec<u8> {
    let mut old = zip::ZipArchive::new(Cursor::new(book)).unwrap();
    let mut new = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let name = "xl/sharedStrings.xml";
    for index in 0..old.len() {
        let part = old.by_index_raw(index).unwrap();
        if part.name().unwrap() != name {
            new.raw_copy_file(part).unwrap();
        }
    }
    let texts = std::io::read_to_string(old.by_name(name).unwrap()).unwrap();
    new.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    new.write_all(edit(&texts).as_bytes()).unwrap();
    new.finish().unwrap().into_inner()
}
