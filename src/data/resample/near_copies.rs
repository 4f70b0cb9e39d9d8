//! Rows as points, and the clusters of those that lie very close together.

use std::collections::HashMap;

use foldhash::fast::RandomState;

use crate::data::Table;
use crate::data::column::moments::Moments;
use crate::math::net::lanes::vectorised;
use crate::math::stats::evenly;

/// Rows that are close in all their inputs are close in any few of them.
const MOST_COLUMNS: usize = 12;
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
        let mut axes: Vec<Axis> = evenly(columns.len(), MOST_COLUMNS).filter_map(axis).collect();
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
        let places = |row: usize| self.axes.iter().map(move |axis| axis.place(axis.values[row]));
        let square = |a: usize, b: usize| -> f64 {
            places(a).zip(places(b)).map(|(a, b)| (a - b).powi(2)).sum()
        };
        // Rows are no closer than they are along the diagonal, so few leaders need be tried.
        let root = (self.axes.len() as f64).sqrt();
        let along: Vec<f64> = (0..self.rows).map(|row| places(row).sum::<f64>() / root).collect();
        let mut order: Vec<usize> = (0..self.rows).collect();
        order.sort_by(|&a, &b| along[a].total_cmp(&along[b]));

        // Nor are they closer than on three axes, over which the leaders are filed in a grid.
        let cell_of = |row: usize| {
            let mut steps = places(row).map(|place| (place / radius).floor() as i32);
            [(); 3].map(|()| steps.next().unwrap_or(0))
        };
        type Grid = HashMap<[i32; 3], Vec<usize>, RandomState>;
        let nearest_leader = |leaders: &Grid, row: usize| {
            let own = cell_of(row);
            let around = (0..27).map(|at| {
                let steps = [at / 9, at / 3 % 3, at % 3];
                [0, 1, 2].map(|axis| own[axis].wrapping_add(steps[axis] - 1))
            });
            let in_reach = around.filter_map(|cell| leaders.get(&cell)).flat_map(|filed| {
                let first = filed.partition_point(|&leader| along[leader] < along[row] - radius);
                filed[first..].iter().take_while(|&&leader| along[leader] <= along[row] + radius)
            });
            let squares = in_reach.map(|&leader| (square(row, leader), leader));
            let near = squares.filter(|&(square, _)| square <= radius * radius);
            near.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, leader)| leader)
        };
        let mut leaders = Grid::default();
        for row in order {
            if nearest_leader(&leaders, row).is_none() {
                leaders.entry(cell_of(row)).or_default().push(row);
            }
        }
        (0..self.rows).map(|row| nearest_leader(&leaders, row).unwrap_or(row) as u32).collect()
    }
}
