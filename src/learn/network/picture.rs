//! What there is to see of a network, beside its weights and its predictions.

use serde::{Deserialize, Serialize};

/// Each form has a pane of its own in the dashboard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Picture {
    /// Points among the inputs.
    Centres(Vec<Vec<f64>>),
    /// A self-organising map.
    Lattice(Lattice),
    /// Named rows of patterns, whose values lie between −1 and 1.
    Patterns(Vec<(String, Vec<Vec<f64>>)>),
}

/// A map's grid, with a figure for each unit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lattice {
    pub columns: usize,
    /// Points among the inputs.
    pub units: Vec<Vec<f64>>,
    /// Pairs of neighbours.
    pub links: Vec<(usize, usize)>,
    pub hits: Vec<usize>,
    /// The mean distance to its neighbours.
    pub gaps: Vec<f64>,
}

impl Picture {
    /// The points that lie among the inputs.
    pub fn points_mut(&mut self) -> &mut [Vec<f64>] {
        match self {
            Self::Centres(points) | Self::Lattice(Lattice { units: points, .. }) => points,
            Self::Patterns(_) => &mut [],
        }
    }
}
