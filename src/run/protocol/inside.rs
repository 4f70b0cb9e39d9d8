//! Training from the inside: one row's pass in plain numbers, and the error surface with the paths
//! that were taken over it.

use serde::{Deserialize, Serialize};

use super::{Grid, Surface};
use crate::learn::{RowChoice, Update};
use crate::math::net::UnitPass;

/// Across, and then up.
pub type Spot = (f64, f64);

/// What a viewer wants to see.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct InsideQuery {
    /// An earlier row of the history to look at.
    pub step: Option<u64>,
    pub row: RowChoice,
    /// Two weights for the surface, in place of the plane that best holds the paths.
    pub pair: Option<[usize; 2]>,
}

/// The answer to an [`InsideQuery`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Inside {
    pub row: WorkedRow,
    pub surface: ErrorSurface,
    /// Where the row's update begins and ends on the surface.
    pub ball: [Spot; 2],
}

/// One training row's part in the coming epoch.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WorkedRow {
    /// How many epochs came before.
    pub epoch: u64,
    pub algorithm: String,
    /// Its place in the epoch's order and among the training rows, and how many those are.
    pub turn: usize,
    pub row: usize,
    pub rows: usize,
    /// In the data file.
    pub line: u32,
    /// Each of the net's inputs in the data's units, where it stands for a number.
    pub unscaled: Vec<Option<f64>>,
    /// In the data's units, or else its class; and then as the net should give them.
    pub actual: Vec<f64>,
    pub targets: Vec<f64>,
    /// How much the row counts.
    pub weight: f64,
    pub names: NetNames,
    pub units: Vec<UnitPass>,
    pub update: Update,
    /// For each unit, its sum on each of a sample of the training rows.
    pub sums: Vec<Vec<f32>>,
    /// The root mean square of the whole gradient in each layer.
    pub layer_gradients: Vec<f64>,
    /// The net's predictions before and after the update, where they can be drawn.
    pub predictions: [Option<Surface>; 2],
}

/// What the parts of a net are called, layer by layer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NetNames {
    pub units: Vec<Vec<String>>,
    /// What a unit's weights come from, the bias included.
    pub sources: Vec<Vec<String>>,
}

/// The training loss over a plane of weights.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ErrorSurface {
    pub kind: PlaneKind,
    /// What the axes are called.
    pub titles: [String; 2],
    pub axes: [Grid; 2],
    /// On the scaled targets, for each grid point, the first axis running fastest.
    pub losses: Vec<f32>,
    /// The number of rows that they are of, if those are not all the training rows.
    pub sampled_rows: Option<usize>,
    /// The latest few, the oldest first.
    pub paths: Vec<WeightPath>,
    /// The share of the history that the paths cover so far.
    pub traced: f64,
}

/// How a plane lies among the weights.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum PlaneKind {
    /// The net has no other weights.
    Exact,
    /// Along two weights, with the others as they are now.
    Slice,
    /// Through the present weights, and holding this share of the paths' spread.
    Fitted(f64),
}

/// Where one algorithm took the weights on one branch.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WeightPath {
    /// Counts the paths of the run, so that each can keep its colour.
    pub number: usize,
    pub algorithm: String,
    /// Its rate and momentum, such as `lr 0.1`.
    pub settings: Vec<String>,
    pub epochs: u64,
    /// Every early epoch, and ever fewer of the later ones.
    pub spots: Vec<Spot>,
    pub refusals: Vec<RefusedMove>,
}

/// A step that was tried at some mu, and would have raised the error.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct RefusedMove {
    pub from: Spot,
    pub to: Spot,
    pub mu: f64,
}

impl NetNames {
    /// A weight by its place in the network's vector, as `wing → unit 1`.
    pub fn weight(&self, index: usize) -> String {
        let layers = self.units.iter().zip(&self.sources);
        let mut ends = layers.flat_map(|(units, sources)| {
            units.iter().flat_map(move |unit| sources.iter().map(move |source| (source, unit)))
        });
        ends.nth(index).map(|(source, unit)| format!("{source} → {unit}")).unwrap_or_default()
    }
}
