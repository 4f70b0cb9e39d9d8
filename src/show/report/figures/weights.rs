//! A heat map for each table of weights, on one colour scale where that leaves none blank.

use super::RunData;
use crate::show::report::colour;
use crate::show::report::figure::{CellGrid, Figure, FigureCsv, Panel, TitledAxis};
use crate::show::view::{Axis, WeightGrid};

/// Steps in a colour scale.
const SHADES: usize = 64;
/// In pixels.
const ROW_HEIGHT: f64 = 15.0;
const TALLEST: f64 = 480.0;

/// None for a network without weights.
pub fn maps(run: &RunData) -> Option<Figure> {
    let grids = WeightGrid::all(&run.frame.snapshot.tables, run.run_info);
    WeightGrid::values(&grids).next()?;
    let largest = WeightGrid::largest_of(&grids);
    let mut panels = Vec::new();
    if grids.iter().all(|grid| grid.largest() * 10.0 > largest) {
        panels.extend(grids.iter().map(|grid| panel(grid, largest)));
        panels.push(colour_scale(largest));
    } else {
        for grid in &grids {
            panels.extend([panel(grid, grid.largest()), colour_scale(grid.largest())]);
        }
    }
    let caption =
        "The weights that were kept, which act on scaled values. Numbered columns are units.";
    Some(Figure::new("weights", "Weights", panels, csv_of(&grids)).captioned(caption))
}

/// A weight of the size `largest` gets the full colour.
fn panel(grid: &WeightGrid, largest: f64) -> Panel {
    let colours =
        |row: &Vec<f64>| row.iter().map(|weight| colour::signed(weight / largest)).collect();
    let heat_map = CellGrid::of_slots(grid.cells.iter().map(colours).collect());
    let x = TitledAxis::across("", short_names(&grid.columns));
    let y = TitledAxis::down("", grid.rows.clone());
    let height = (ROW_HEIGHT * grid.rows.len() as f64).min(TALLEST);
    let title = match grid.activation.as_str() {
        "" => grid.title.clone(),
        activation => format!("{}, {activation}", grid.title),
    };
    Panel::new(x, y, Some(height), Vec::new()).over(heat_map).titled(title)
}

/// Side by side, units go by their numbers alone.
fn short_names(names: &[String]) -> Vec<String> {
    let short = |(number, name): (usize, &String)| {
        if *name == format!("unit {number}") { number.to_string() } else { name.clone() }
    };
    (1..).zip(names).map(short).collect()
}

fn colour_scale(largest: f64) -> Panel {
    let middle = |shade: usize| (2 * shade + 1) as f64 / SHADES as f64 - 1.0;
    let shades = (0..SHADES).map(|shade| colour::signed(middle(shade))).collect();
    let heat_map = CellGrid { corners: [(-largest, -0.5), (largest, 0.5)], rows: vec![shades] };
    let x = TitledAxis::new("", Axis::linear((-largest, largest), 10));
    let y = TitledAxis::down("", vec!["colour scale".into()]);
    Panel::new(x, y, Some(7.0), Vec::new()).over(heat_map)
}

fn csv_of(grids: &[WeightGrid]) -> FigureCsv {
    let mut csv = FigureCsv::new(["layer", "from", "to", "weight"]);
    for grid in grids {
        for (row, weights) in grid.cells.iter().enumerate() {
            for (column, &weight) in weights.iter().enumerate() {
                let [from, to] = grid.ends(row, column);
                csv.row([&grid.title, from, to], [weight]);
            }
        }
    }
    csv
}
