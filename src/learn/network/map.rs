//! A self-organising map: units on a hexagonal grid, odd rows shifted half a step to the right.

use faer::{Mat, MatRef, RowRef};
use serde::{Deserialize, Serialize};

use super::shown::Lattice;
use crate::math::vector::squared_distance;

/// A trained map, which answers a row with its nearest unit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Map {
    pub columns: usize,
    /// A point among the scaled inputs for each unit, row by row of the grid.
    pub weights: Vec<Vec<f64>>,
}

impl Map {
    /// What [`Self::predict`] gives for a row. Units, rows and columns count from 1.
    pub const ANSWERS: [&str; 4] = ["unit", "row", "column", "distance"];

    /// The unit nearest to a row, and how near it is.
    pub fn winner(&self, row: RowRef<f64>) -> (usize, f64) {
        let row: Vec<f64> = row.iter().copied().collect();
        let distances = self.weights.iter().map(|weights| distance(weights, &row));
        distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((0, f64::NAN))
    }

    /// The fewest steps along the grid from one unit to another.
    pub fn links(&self, from: usize, to: usize) -> usize {
        // Rows down, and half steps across.
        let place = |unit: usize| {
            (unit / self.columns, 2 * (unit % self.columns) + unit / self.columns % 2)
        };
        let (from_row, from_column) = place(from);
        let (to_row, to_column) = place(to);
        let down = from_row.abs_diff(to_row);
        let across = from_column.abs_diff(to_column);
        down + across.saturating_sub(down) / 2
    }

    /// The units that are one link away.
    pub fn neighbours(&self, unit: usize) -> impl Iterator<Item = usize> {
        let nearby =
            unit.saturating_sub(self.columns + 1)..self.weights.len().min(unit + self.columns + 2);
        nearby.filter(move |&other| self.links(unit, other) == 1)
    }

    /// How many rows each unit wins.
    pub fn hits(&self, inputs: MatRef<f64>) -> Vec<usize> {
        let mut hits = vec![0; self.weights.len()];
        for row in inputs.row_iter() {
            hits[self.winner(row).0] += 1;
        }
        hits
    }

    /// Each unit's mean distance from its neighbours: ridges of it part the clusters.
    pub fn gaps(&self) -> Vec<f64> {
        let gap = |unit: usize| {
            let distances = self
                .neighbours(unit)
                .map(|other| distance(&self.weights[unit], &self.weights[other]));
            distances.sum::<f64>() / self.neighbours(unit).count().max(1) as f64
        };
        (0..self.weights.len()).map(gap).collect()
    }

    /// The grid as it is drawn, with the hits of `sample`.
    pub(super) fn lattice(&self, sample: MatRef<f64>) -> Lattice {
        let mut links = Vec::new();
        for unit in 0..self.weights.len() {
            let later = self.neighbours(unit).filter(|&other| other > unit);
            links.extend(later.map(|other| (unit, other)));
        }
        Lattice {
            columns: self.columns,
            units: self.weights.clone(),
            links,
            hits: self.hits(sample),
            gaps: self.gaps(),
        }
    }

    /// A column for each of [`Self::ANSWERS`].
    pub(super) fn predict(&self, inputs: MatRef<f64>) -> Mat<f64> {
        let winners: Vec<_> = inputs.row_iter().map(|row| self.winner(row)).collect();
        Mat::from_fn(winners.len(), Self::ANSWERS.len(), |row, answer| {
            let (unit, distance) = winners[row];
            [unit, unit / self.columns, unit % self.columns]
                .get(answer)
                .map_or(distance, |&index| (index + 1) as f64)
        })
    }

    /// Whether the grid is full and every number is finite.
    pub(super) fn is_sound(&self) -> bool {
        super::is_table(&self.weights)
            && self.columns > 0
            && self.weights.len().is_multiple_of(self.columns)
    }
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    squared_distance(a, b).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_unit_inside_the_grid_has_six_neighbours_and_twelve_beyond_them() {
        let map = Map { columns: 7, weights: vec![vec![0.0]; 49] };
        for unit in [17, 24] {
            assert_eq!(map.neighbours(unit).count(), 6);
            assert_eq!((0..49).filter(|&other| map.links(unit, other) == 2).count(), 12);
        }
    }
}
