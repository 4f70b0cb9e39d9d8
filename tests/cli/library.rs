//! The public API, beside the binary.

use std::ops::ControlFlow;

use nntop::{Model, Prediction, Scenario, Table};

use crate::support::{Sandbox, numbers};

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
