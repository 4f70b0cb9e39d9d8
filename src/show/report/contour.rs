//! Contours of values on a grid, by marching squares.

use std::collections::BTreeMap;

use super::colour::Colour;
use super::figure::{Coordinates, Mark, MarkKind};

/// A column and a row. One step beyond the grid lies below every level, which closes each outline.
type Node = (isize, isize);

/// Values at the crossings of some columns and rows.
pub struct Field {
    pub across: Vec<f64>,
    pub up: Vec<f64>,
    /// Row after row.
    pub values: Vec<f64>,
}

impl Field {
    /// The part that is at least `level`, filled. Drawn from the lowest level up, such parts leave
    /// a band of each colour and no seam between them.
    pub fn region(&self, level: f64, colour: Colour) -> Mark {
        MarkKind::Region(self.outlines(level)).coloured(colour)
    }

    /// Each runs anticlockwise around that part, and clockwise around a hole in it.
    fn outlines(&self, level: f64) -> Vec<Vec<Coordinates>> {
        let mut steps = self.steps(level);
        let mut outlines = Vec::new();
        while let Some(mut edge) = steps.keys().next().copied() {
            let mut outline = Vec::new();
            while let Some(next) = steps.remove(&edge) {
                outline.push(self.crossing(edge, level));
                edge = next;
            }
            outline.dedup();
            outlines.push(outline);
        }
        outlines
    }

    /// From each edge that the contour crosses to the next. An edge has its higher node first.
    fn steps(&self, level: f64) -> BTreeMap<[Node; 2], [Node; 2]> {
        let is_in = |node| self.value(node) >= level;
        let mut steps = BTreeMap::new();
        for row in -1..self.up.len() as isize {
            for column in -1..self.across.len() as isize {
                let corners = [(0, 0), (1, 0), (1, 1), (0, 1)].map(|(x, y)| (column + x, row + y));
                let side = |at: usize| [corners[at % 4], corners[(at + 1) % 4]];
                for at in (0..4).filter(|&at| side(at).map(is_in) == [true, false]) {
                    let entry = (at + 1..at + 4).map(side).find(|&[_, to]| is_in(to));
                    steps.extend(entry.map(|[from, to]| (side(at), [to, from])));
                }
            }
        }
        steps
    }

    fn crossing(&self, [inside, outside]: [Node; 2], level: f64) -> Coordinates {
        let place = |(column, row): Node| (self.across[column as usize], self.up[row as usize]);
        let (x, y) = place(inside);
        let share = (self.value(inside) - level) / (self.value(inside) - self.value(outside));
        if share.is_nan() {
            return (x, y);
        }
        let (far_x, far_y) = place(outside);
        (x + share * (far_x - x), y + share * (far_y - y))
    }

    /// NaN beyond the grid.
    fn value(&self, (column, row): Node) -> f64 {
        let [columns, rows] = [&self.across, &self.up].map(|places| places.len() as isize);
        let is_on_grid = (0..columns).contains(&column) && (0..rows).contains(&row);
        if is_on_grid { self.values[(row * columns + column) as usize] } else { f64::NAN }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bowl_is_cut_in_a_circle_that_leaves_a_hole() {
        let places = Vec::from_iter((-20..=20).map(|at| f64::from(at) / 10.0));
        let values = places.iter().flat_map(|y| places.iter().map(|x| x.hypot(*y))).collect();
        let field = Field { across: places.clone(), up: places, values };
        let area = |outline: &Vec<Coordinates>| -> f64 {
            let sides = outline.iter().zip(outline.iter().cycle().skip(1));
            sides.map(|(from, to)| (from.0 * to.1 - to.0 * from.1) / 2.0).sum()
        };
        let [frame, hole] = &field.outlines(1.0)[..] else { panic!("not two outlines") };
        assert!((area(frame) - 16.0).abs() < 1e-9);
        assert!((area(hole) + std::f64::consts::PI).abs() < 0.01);
        assert!(hole.iter().all(|(x, y)| (x.hypot(*y) - 1.0).abs() < 0.002));
        assert!(field.outlines(3.0).is_empty());
    }
}
