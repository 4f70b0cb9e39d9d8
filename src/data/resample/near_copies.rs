//! Rows as points, and the clusters of those that lie very close together.

use crate::data::Table;
use crate::data::column::moments::Moments;
use crate::math::stats::evenly;

/// Rows that are close in all their inputs are close in any few of them.
const MOST_COLUMNS: usize = 12;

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
            let moments = Moments::of_values(values.iter().copied())?;
            let gain = moments.deviation.recip();
            (!moments.is_constant()).then_some(Axis { values, mean: moments.mean, gain })
        };
        let mut axes: Vec<Axis> = evenly(columns.len(), MOST_COLUMNS).filter_map(axis).collect();
        let root = (axes.len() as f64).sqrt();
        axes.iter_mut().for_each(|axis| axis.gain /= root);
        Self { rows: table.rows(), axes }
    }

    /// The squared distance of every row from this one.
    pub fn squared_distances_from(&self, row: usize) -> Vec<f64> {
        let mut squares = vec![0.0; self.rows];
        for axis in &self.axes {
            let centre = axis.place(axis.values[row]);
            for (square, &value) in squares.iter_mut().zip(axis.values) {
                *square += (axis.place(value) - centre).powi(2);
            }
        }
        squares
    }

    /// For each row, the row that leads its cluster. A row joins a leader within `radius` of it, or
    /// else leads.
    pub fn clusters(&self, radius: f64) -> Vec<u32> {
        let places = |row: usize| self.axes.iter().map(move |axis| axis.place(axis.values[row]));
        let is_near = |a: usize, b: usize| {
            places(a).zip(places(b)).map(|(a, b)| (a - b).powi(2)).sum::<f64>() <= radius * radius
        };
        // Rows are no closer than they are along the diagonal, so few leaders need be tried.
        let root = (self.axes.len() as f64).sqrt();
        let along: Vec<f64> = (0..self.rows).map(|row| places(row).sum::<f64>() / root).collect();
        let mut order: Vec<usize> = (0..self.rows).collect();
        order.sort_by(|&a, &b| along[a].total_cmp(&along[b]));

        let mut leaders: Vec<usize> = Vec::new();
        let mut leader_of = vec![0; self.rows];
        for row in order {
            let recent = leaders.iter().rev().copied();
            let mut in_reach = recent.take_while(|&leader| along[row] - along[leader] <= radius);
            let leader = in_reach.find(|&leader| is_near(row, leader)).unwrap_or(row);
            if leader == row {
                leaders.push(row);
            }
            leader_of[row] = leader as u32;
        }
        leader_of
    }
}
