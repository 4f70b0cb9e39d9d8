//! Trains on a table, saves the model and predicts with it, with no terminal.
//!
//! Run it as `cargo run --release --example fit`, or name a table of your own after `--`.

use std::ops::ControlFlow;

use nntop::{Model, Scenario, Table};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let own = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/beams.csv");
    let table = Table::from_file(std::env::args().nth(1).unwrap_or(own.into()));

    let scenario = Scenario::new(table.clone()).hidden(&[8]).algorithm("lm").set("epochs", 200.0);
    let fit = scenario.train_watched(|epoch| {
        if epoch.number % 10 == 0 {
            println!("epoch {:>3}: training loss {:.4}", epoch.number, epoch.train);
        }
        ControlFlow::Continue(())
    })?;
    println!("{}", fit.verdict());

    let folder = tempfile::tempdir()?;
    fit.model().save(folder.path().join("model.ron"))?;
    let model = Model::load(folder.path())?;
    println!("The first row comes out as {:?}.", model.predict(&table)?[0]);
    Ok(())
}
