//! Rows as points, and the clusters of those that lie very close together.

use std::array::from_fn;
use std::collections::HashMap;

use foldhash::fast::RandomState;
use rayon::prelude::*;

use crate::data::Table;
use crate::data::column::moments::Moments;
use crate::math::net::lanes::vectorised;
use crate::math::stats::evenly;
use crate::math::vector::squared_distance;

/// Rows that are close in all their inputs are close in any few of them.
const MOST_COLUMNS: usize = 12;
const GRID_AXES: usize = 4;
const CHUNK_ROWS: usize = 512;

/// A table's rows in standard scores over √columns, so that two at random lie about 1.4 apart.
pub struct Points<'a> {
    rows: usize,
    axes: Vec<Axis<'a>>,
}

struct Axis<'a> {
    values: &'a [f64],
    mean: f64,
    gain: f64,
}

impl Axis<'_> {
    /// A missing value counts as the mean.
    #[inline]
    fn place(&self, value: f64) -> f64 {
        if value.is_nan() { 0.0 } else { (value - self.mean) * self.gain }
    }
}

impl<'a> Points<'a> {
    /// Of those of these numeric columns that vary.
    pub fn of(table: &'a Table, columns: &[usize]) -> Self {
        let axis = |at: usize| {
            let values = &table.columns[columns[at]].numbers[..];
            let moments = Moments::of_column(values)?;
            let gain = moments.deviation.recip();
            (!moments.is_constant()).then_some(Axis { values, mean: moments.mean, gain })
        };
        let looked_at = Vec::from_iter(evenly(columns.len(), MOST_COLUMNS));
        let mut axes: Vec<Axis> = looked_at.into_par_iter().filter_map(axis).collect();
        let root = (axes.len() as f64).sqrt();
        axes.iter_mut().for_each(|axis| axis.gain /= root);
        Self { rows: table.rows(), axes }
    }

    /// Shows `visit` the squared distances of all the rows from each of the `probes`, some rows at
    /// a time, with that probe's place. One pass through memory serves them all.
    pub fn visit_distances(&self, probes: &[usize], mut visit: impl FnMut(usize, &[f64])) {
        let mut places = vec![[0.0; CHUNK_ROWS]; self.axes.len()];
        vectorised!(|_simd| for start in (0..self.rows).step_by(CHUNK_ROWS) {
            for (places, axis) in places.iter_mut().zip(&self.axes) {
                for (place, &value) in places.iter_mut().zip(&axis.values[start..]) {
                    *place = axis.place(value);
                }
            }
            for (index, &probe) in probes.iter().enumerate() {
                let mut squares = [0.0; CHUNK_ROWS];
                for (places, axis) in places.iter().zip(&self.axes) {
                    let centre = axis.place(axis.values[probe]);
                    for (square, place) in squares.iter_mut().zip(places) {
                        *square += (place - centre) * (place - centre);
                    }
                }
                visit(index, &squares[..CHUNK_ROWS.min(self.rows - start)]);
            }
        });
    }

    /// For each row, the row that leads its cluster. A row with no leader within `radius` of it
    /// leads, and then each row joins its nearest leader.
    pub fn clusters(&self, radius: f64) -> Vec<u32> {
        let points = (0..self.rows).map(|row| self.point(row));
        let mut order = Vec::from_iter(points.map(|point| (point.along, point.row)));
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut leaders = Leaders { radius, by_cell: HashMap::default() };
        for (_, row) in order {
            let point = self.point(row as usize);
            if leaders.nearest(&point).is_none() {
                leaders.by_cell.entry(leaders.cell_of(&point, 0.0)).or_default().push(point);
            }
        }
        let leader = |row: usize| leaders.nearest(&self.point(row)).unwrap_or(row as u32);
        (0..self.rows).into_par_iter().map(leader).collect()
    }

    fn point(&self, row: usize) -> Point {
        let mut places = [0.0; MOST_COLUMNS];
        for (place, axis) in places.iter_mut().zip(&self.axes) {
            *place = axis.place(axis.values[row]);
        }
        let along = places.iter().sum::<f64>() / (self.axes.len() as f64).sqrt();
        Point { row: row as u32, along, places }
    }
}

struct Point {
    row: u32,
    /// Its place on the diagonal.
    along: f64,
    places: [f64; MOST_COLUMNS],
}

/// Two rows are no closer than they are on a few axes, or along the diagonal. So leaders are filed
/// in a grid over those axes, in the order of the diagonal, and few need be tried.
struct Leaders {
    radius: f64,
    by_cell: HashMap<[i32; GRID_AXES], Vec<Point>, RandomState>,
}

impl Leaders {
    /// Cells are two radii wide. The point is first moved by `shift` on every axis.
    fn cell_of(&self, point: &Point, shift: f64) -> [i32; GRID_AXES] {
        from_fn(|axis| ((point.places[axis] + shift) / (2.0 * self.radius)).floor() as i32)
    }

    /// The row of the nearest one within the radius.
    fn nearest(&self, point: &Point) -> Option<u32> {
        let lowest = self.cell_of(point, -self.radius);
        let cell = |corner: i32| from_fn(|axis| lowest[axis].wrapping_add(corner >> axis & 1));
        let mut nearest = (self.radius * self.radius, u32::MAX);
        for filed in (0..1 << GRID_AXES).filter_map(|corner| self.by_cell.get(&cell(corner))) {
            let first = filed.partition_point(|leader| leader.along < point.along - self.radius);
            let is_in_reach = |leader: &&Point| leader.along <= point.along + self.radius;
            for leader in filed[first..].iter().take_while(is_in_reach) {
                let found = (squared_distance(&leader.places, &point.places), leader.row);
                if found < nearest {
                    nearest = found;
                }
            }
        }
        (nearest.1 < u32::MAX).then_some(nearest.1)
    }
}
