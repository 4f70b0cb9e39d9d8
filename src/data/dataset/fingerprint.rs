//! The hash by which a run knows its data again, on any processor.

use xxhash_rust::xxh3::Xxh3;

use crate::data::{Part, Projection};

/// Processors agree on principal components to far more decimals than this.
const DECIMALS: f64 = 1e5;

/// Of the prepared values.
pub fn of_parts(parts: [&Part; 3]) -> u64 {
    let mut hash = Xxh3::new();
    let mut add = |values: &[f64]| {
        hash.update(&(values.len() as u64).to_le_bytes());
        for chunk in values.chunks(4096) {
            let bytes: Vec<_> = chunk.iter().map(|value| value.to_le_bytes()).collect();
            hash.update(bytes.as_flattened());
        }
    };
    for part in parts {
        for matrix in [&part.inputs, &part.targets, &part.actual] {
            for column in 0..matrix.ncols() {
                add(matrix.col_as_slice(column));
            }
        }
        add(part.weights.as_deref().unwrap_or_default());
    }
    hash.digest()
}

/// A projection's last bits depend on the processor. So its parts are hashed as they were before
/// it, which gave `unprojected`, and its components only roughly.
pub fn with_projection(unprojected: u64, projection: &Projection) -> u64 {
    let mut hash = Xxh3::with_seed(unprojected);
    for weight in projection.components.iter().flatten() {
        hash.update(&((weight * DECIMALS).round() as i64).to_le_bytes());
    }
    hash.digest()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_leaves_a_projection_the_same_and_a_flip_does_not() {
        let of = |unprojected, first: f64| {
            let projection = Projection {
                means: vec![0.0; 2],
                components: vec![vec![first, 0.8]],
                variance_kept: 1.0,
            };
            with_projection(unprojected, &projection)
        };
        assert_eq!(of(1, 0.6), of(1, 0.6 - 1e-13));
        assert_ne!(of(1, 0.6), of(1, -0.6));
        assert_ne!(of(1, 0.6), of(2, 0.6));
    }
}
