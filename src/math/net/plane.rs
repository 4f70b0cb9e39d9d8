//! A plane through the space of a network's weights, on which its loss and its path can be drawn.

use faer::Mat;

use crate::math::linalg::Svd;
use crate::math::vector::{add, dot, plus, scaled, squared_norm};

/// A path whose second direction is this much shorter than its first is a straight line.
const LEAST_BREADTH: f64 = 1e-6;

/// The weights origin + a·across + b·up. The two directions are orthonormal.
pub struct Plane {
    origin: Vec<f64>,
    directions: [Vec<f64>; 2],
}

impl Plane {
    /// Along two of the weights, whose values are then a and b. The others stay as in `anchor`.
    pub fn of_weights(anchor: &[f64], pair: [usize; 2]) -> Self {
        let mut origin = anchor.to_vec();
        let directions = pair.map(|weight| {
            origin[weight] = 0.0;
            (0..anchor.len()).map(|at| f64::from(at == weight)).collect()
        });
        Self { origin, directions }
    }

    /// The plane through `anchor` that the points lie nearest to, and the share of their squared
    /// distances from `anchor` that it holds. None if they lie on one line.
    pub fn holding(anchor: &[f64], points: &[&[f64]]) -> Option<(Self, f64)> {
        let offset = |weight: usize, point: usize| points[point][weight] - anchor[weight];
        let offsets = Mat::from_fn(anchor.len(), points.len(), offset);
        let svd = (points.len() >= 2).then(|| Svd::of(&offsets))??;
        let leading = svd.values.get(..2).filter(|top| top[1] > top[0] * LEAST_BREADTH)?;
        // The first point lies to the lower left, so that the picture does not flip as it grows.
        let directions = [0, 1].map(|at| {
            let direction = svd.u.col_as_slice(at);
            scaled(-dot(direction, offsets.col_as_slice(0)).signum(), direction)
        });
        let share = squared_norm(leading) / squared_norm(&svd.values);
        Some((Self { origin: anchor.to_vec(), directions }, share))
    }

    /// The a and b of the nearest point of the plane.
    pub fn place(&self, weights: &[f64]) -> (f64, f64) {
        let offset = plus(weights, -1.0, &self.origin);
        (dot(&offset, &self.directions[0]), dot(&offset, &self.directions[1]))
    }

    /// The weights at a place.
    pub fn weights(&self, (a, b): (f64, f64)) -> Vec<f64> {
        let mut weights = plus(&self.origin, a, &self.directions[0]);
        add(&mut weights, b, &self.directions[1]);
        weights
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::net::tests::assert_close;

    #[test]
    fn a_flat_path_is_held_whole_and_a_straight_one_gives_no_plane() {
        let anchor = [1.0, 1.0, 1.0];
        let path: [&[f64]; 3] = [&[4.0, 4.0, 1.0], &[2.0, 2.0, 3.0], &[1.0, 1.0, 0.0]];
        let (plane, share) = Plane::holding(&anchor, &path).unwrap();
        assert_close(share, 1.0, 1e-12);
        for point in path {
            let restored = plane.weights(plane.place(point));
            restored.iter().zip(point).for_each(|(&a, &b)| assert_close(a, b, 1e-12));
        }
        assert!(Plane::holding(&anchor, &[&[2.0; 3], &[3.0; 3]]).is_none());
    }

    #[test]
    fn two_weights_are_their_own_coordinates() {
        let plane = Plane::of_weights(&[1.0, 2.0, 3.0], [2, 0]);
        assert_eq!(plane.place(&[5.0, 9.0, 7.0]), (7.0, 5.0));
        assert_eq!(plane.weights((7.0, 5.0)), [5.0, 2.0, 7.0]);
    }
}
