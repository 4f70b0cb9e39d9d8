//! A heat map for each table of weights, on one colour scale where that leaves none blank.

use super::Scene;
use crate::report::figure::{Figure, Panel, Scale, Shape};
use crate::report::ink;
use crate::report::table::Numbers;
use crate::view::{Axis, Sheet};

const SHADES: usize = 64;
/// In pixels.
const ROW: f64 = 15.0;
const TALLEST: f64 = 480.0;

pub fn maps(scene: &Scene) -> Option<Figure> {
    let sheets = Sheet::all(&scene.frame.snapshot.tables, scene.intro);
    Sheet::values(&sheets).next()?;
    let mut numbers = Numbers::new(["layer", "from", "to", "weight"]);
    let (widest, own_reach) =
        (Sheet::reach(&sheets), |sheet| Sheet::reach(std::slice::from_ref(sheet)));
    let shares_scale = sheets.iter().all(|sheet| own_reach(sheet) * 10.0 > widest);
    let mut panels = Vec::new();
    for sheet in &sheets {
        let (reach, mut marks) = (if shares_scale { widest } else { own_reach(sheet) }, Vec::new());
        for (row, cells) in sheet.cells.iter().enumerate() {
            for (column, &weight) in cells.iter().enumerate() {
                let [from, to] = sheet.ends(row, column);
                numbers.row([&sheet.title, from, to], [weight]);
                marks.push(Shape::cell(column, row).inked(ink::signed(weight / reach)));
            }
        }
        let (x, y) =
            (Scale::across("", short(&sheet.columns)), Scale::down("", sheet.rows.clone()));
        let height = (ROW * sheet.rows.len() as f64).min(TALLEST);
        let title = match sheet.activation.as_str() {
            "" => sheet.title.clone(),
            activation => format!("{}, {activation}", sheet.title),
        };
        panels.push(Panel::new(x, y, Some(height), marks).titled(title));
        panels.extend((!shares_scale).then(|| key(reach)));
    }
    panels.extend(shares_scale.then(|| key(widest)));
    let caption =
        "The weights that were kept, which act on scaled values. Numbered columns are units.";
    Some(Figure::new("weights", "Weights", panels, numbers).captioned(caption))
}

/// Side by side, units go by their numbers alone.
fn short(names: &[String]) -> Vec<String> {
    let number = |(at, name): (usize, &String)| match *name == format!("unit {at}") {
        true => at.to_string(),
        false => name.clone(),
    };
    (1..).zip(names).map(number).collect()
}

fn key(reach: f64) -> Panel {
    let edge = |shade: usize| 2.0 * shade as f64 / SHADES as f64 - 1.0;
    let shades = (0..SHADES).map(|shade| {
        let (from, to) = (edge(shade), edge(shade + 1));
        let corners = [(from * reach, -0.5), (to * reach, 0.5)];
        Shape::Boxes(vec![corners]).inked(ink::signed(from.midpoint(to)))
    });
    let x = Scale::new("", Axis::linear((-reach, reach), 10));
    Panel::new(x, Scale::down("", vec!["colour scale".into()]), Some(7.0), shades.collect())
}
