//! Draws a heat map with no seams between its cells.
//!
//! A PDF viewer smooths the edges of each rectangle on its own, so the page shows through between
//! two that only touch. Each therefore reaches one cell further, under those that are drawn after
//! it.

use super::svg::Svg;
use crate::show::report::colour::Colour;
use crate::show::report::figure::{CellGrid, Coordinates};

/// `place` turns a point's values into pixels.
pub fn draw(svg: &mut Svg, map: &CellGrid, place: impl Fn(Coordinates) -> Coordinates) {
    let [(x0, y0), (x1, y1)] = map.corners;
    let rows = map.rows.len() as f64;
    let columns = map.rows.first().map_or(0, Vec::len) as f64;
    let corner = |(column, row): (usize, usize)| {
        place((x0 + (x1 - x0) * column as f64 / columns, y0 + (y1 - y0) * row as f64 / rows))
    };
    for (corners, colour) in rectangles(&map.rows) {
        svg.rectangle(corners.map(corner), colour);
    }
}

/// One for each run of a colour in a row, in the order of drawing. Corners count columns and rows.
fn rectangles(rows: &[Vec<Colour>]) -> Vec<([(usize, usize); 2], Colour)> {
    let mut rectangles = Vec::new();
    for (row, colours) in rows.iter().enumerate() {
        let mut start = 0;
        for run in colours.chunk_by(PartialEq::eq) {
            let end = start + run.len();
            let far_corner = ((end + 1).min(colours.len()), (row + 2).min(rows.len()));
            rectangles.push(([(start, row), far_corner], run[0]));
            start = end;
        }
    }
    rectangles
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::show::report::colour::{BLACK, BLUE, RED};

    #[test]
    fn every_cell_shows_its_own_colour_and_every_inner_corner_lies_inside_a_rectangle() {
        let rows = vec![vec![RED, RED, BLUE], vec![BLACK, BLUE, BLUE], vec![RED, BLACK, RED]];
        let rectangles = rectangles(&rows);
        let colour_at = |x: f64, y: f64| {
            let is_between =
                |low: usize, at: f64, high: usize| (low as f64) < at && at < high as f64;
            let mut from_the_top = rectangles.iter().rev();
            let found =
                from_the_top.find(|([a, b], _)| is_between(a.0, x, b.0) && is_between(a.1, y, b.1));
            found.map(|&(_, colour)| colour)
        };
        for (row, colours) in rows.iter().enumerate() {
            for (column, &colour) in colours.iter().enumerate() {
                let [x, y] = [column as f64, row as f64];
                assert_eq!(colour_at(x + 0.5, y + 0.5), Some(colour));
                assert_eq!(colour_at(x, y).is_some(), row > 0 && column > 0);
            }
        }
    }
}
