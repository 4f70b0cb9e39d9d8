//! The public API, beside the binary.

use std::ops::ControlFlow;

use nntop::{Cells, ErrorKind, Model, Monitor, PredictOptions, Prediction, Scenario, Table};

use crate::support::{Sandbox, eventually, numbers};

#[test]
fn the_library_trains_the_very_model_that_the_command_does() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 100);
    let summary = sandbox
        .json("train waves.csv --hidden 5 --algorithm gdx --lr 0.1 --epochs 40 --seed 3 --out run");
    let text = sandbox.read("waves.csv");
    let tables = [
        Table::from_file(sandbox.path("waves.csv")),
        Table::from_columns(["a", "b", "y"].map(|name| (name, numbers(&text, name)))).unwrap(),
    ];
    let printed = numbers(&sandbox.ok("predict run waves.csv"), "y");
    let printed: Vec<_> = printed.into_iter().map(|y| Prediction::Numbers(vec![y])).collect();
    for table in tables {
        let scenario = Scenario::new(table.clone()).hidden(&[5]).algorithm("gdx").seed(3);
        let fit = scenario.set("lr", 0.1).set("epochs", 40.0).train().unwrap();
        assert_eq!(fit.summary()["metrics"], summary["metrics"]);
        assert_eq!(fit.model().predict(&table).unwrap(), printed);
        fit.model().save(sandbox.path("saved.ron")).unwrap();
        assert_eq!(&Model::load(sandbox.path("saved.ron")).unwrap(), fit.model());
    }
}

#[test]
fn the_library_ranks_entries_as_the_command_does() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 60);
    let printed = sandbox.json("compare waves.csv --vary hidden=1,4 --restarts 2 --epochs 10");
    let scenario = Scenario::named(sandbox.path("waves.csv")).set("epochs", 10.0);
    let scenario = scenario.option("vary", "hidden=1,4").option("restarts", 2);
    let standings = scenario.compare().unwrap();

    let ranking = |summary: &serde_json::Value| {
        let entries = summary["entries"].as_array().unwrap().iter();
        Vec::from_iter(entries.map(|entry| (entry["number"].clone(), entry["validation"].clone())))
    };
    assert_eq!(ranking(standings.summary()), ranking(&printed));
    assert_eq!(ranking(&printed)[0].0, 2);
    assert!(standings.verdict().contains("hidden=4"), "{}", standings.verdict());
    let refusal = scenario.train().unwrap_err().to_string();
    assert_eq!(refusal, "--vary is only for `nntop compare`; leave it out");
}

#[test]
fn an_observer_can_stop_training_and_mistakes_are_errors() {
    let xor = Table::from_text("a,b,odd\n0,0,no\n0,1,yes\n1,0,yes\n1,1,no\n");
    let scenario = Scenario::new(xor.clone()).targets(&["odd"]).hidden(&[6]);
    let at_three = |epoch: nntop::Epoch| match epoch.number {
        3 => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    let stopped = scenario.clone().algorithm("gd").train_watched(at_three).unwrap();
    assert_eq!(
        (&stopped.summary()["stop"], &stopped.summary()["epochs"]),
        (&"user".into(), &3.into())
    );

    let answers = scenario.train().unwrap().model().predict(&xor).unwrap();
    assert!(matches!(&answers[1], Prediction::Class { label, .. } if label == "yes"));
    let refusal = scenario.set("epochs", f64::NAN).train().unwrap_err().to_string();
    assert!(refusal.contains("epochs cannot be `NaN`"), "{refusal}");
    assert!(Table::from_columns([("a", vec![1.0]), ("b", vec![])]).is_err());
}

#[test]
fn a_run_in_a_folder_is_steered_interrupted_and_taken_up_again() {
    let sandbox = Sandbox::new();
    sandbox.write_waves("waves.csv", 100);
    let scenario = Scenario::new(Table::from_file(sandbox.path("waves.csv")))
        .algorithm("sgd")
        .option("epochs", 1e12)
        .option("patience", 0)
        .out(sandbox.path("run"));

    let monitor = Monitor::default();
    let interrupted = std::thread::scope(|scope| {
        let training = scope.spawn(|| scenario.clone().monitor(&monitor).train());
        assert!(eventually(|| monitor.progress().starts_with("epoch")));
        let set = sandbox.run("set run lr=0.002");
        monitor.interrupt();
        assert_eq!(set.code, Some(0), "{}", set.err);
        training.join().unwrap()
    });
    assert_eq!(interrupted.unwrap_err().kind(), ErrorKind::Interrupted);
    let reached = Model::load(sandbox.path("run")).unwrap().summary().unwrap()["epochs"].clone();

    let fit = scenario.train_watched(|_| ControlFlow::Break(())).unwrap();
    assert_eq!(fit.summary()["epochs"], reached.as_u64().unwrap() + 1);
    assert_eq!(numbers(&sandbox.read("run/history.csv"), "lr").last(), Some(&0.002));
}

#[test]
fn cells_mean_what_they_would_in_a_file_and_every_row_is_answered() {
    let kinds = ["#1", "# a comment?", "---", "kind"];
    let kind = (0..40).map(|row| kinds[row % 4].into()).collect();
    let mass = (0..40).map(|row| if row == 7 { "NA".into() } else { format!("{row},5 kg") });
    let y = (0..40).map(|row| f64::from(row + 100 * (row % 4))).collect();
    let columns = [
        ("kind", Cells::Texts(kind)),
        ("mass", Cells::Texts(mass.collect())),
        ("y", Cells::Numbers(y)),
    ];
    let table = Table::from_cells("t", columns.map(|(name, cells)| (name.into(), cells))).unwrap();

    let fit = Scenario::new(table.clone())
        .hidden(&[])
        .option("inputs", "kind")
        .option("inputs", "mass")
        .train()
        .unwrap();
    assert!(fit.notes().iter().any(|note| note.text == "Read `mass` as numbers in `kg`."));
    let answers = fit.model().answer(&table, PredictOptions::default()).unwrap();
    let Some(Cells::Numbers(y)) = answers.column("y") else { panic!("{answers:?}") };
    assert_eq!(y.len(), 40);
    assert!((y[38] - 238.0).abs() < 5.0, "{y:?}");
}

#[test]
fn the_library_leaves_faers_settings_alone() {
    let before = format!("{:?}", faer::get_global_parallelism());
    Scenario::named("xor").train().unwrap();
    assert_eq!(format!("{:?}", faer::get_global_parallelism()), before);
    assert_ne!(before, "Seq");
}
