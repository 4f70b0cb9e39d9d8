//! What a learner has learnt, apart from how it was trained: enough to predict and to be looked at.
//!
//! [`Network`] has a variant for each form. The forms that are not a plain [`Net`] have a file
//! each, and `shown` has what viewers see of them.

pub mod blend;
pub mod feature_map;
mod map;
mod memory;
mod radial;
pub(super) mod recurrent;
mod series;
mod shown;

use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use self::blend::{Blend, Member};
pub use self::map::Map;
pub use self::memory::{Memory, Recall};
pub use self::radial::Radial;
use self::recurrent::{context_size, with_context};
pub use self::series::SeriesModel;
pub use self::shown::{Lattice, Picture, WeightTable};
use self::shown::{layer_tables, share_table};
use crate::math::net::Net;
use crate::text::dashed;

/// Trained weights of any form. Several kinds may share one: a perceptron is `Layers`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Network {
    Layers(Net),
    /// Nets with the same inputs and outputs, whose outputs are averaged.
    Committee(Vec<Net>),
    Radial(Radial),
    /// An Elman net, whose last inputs are its hidden layer's outputs from the row before.
    Recurrent(Net),
    Map(Map),
    Memory(Memory),
    /// Members of several families, as `auto` makes them.
    Blend(Blend),
    /// It answers for a series as a whole, and never for a row by itself.
    Series(SeriesModel),
}

/// What a network remembers of the rows that it has seen. Only a recurrent one has any use for it.
#[derive(Clone, Debug, Default)]
pub struct Context(Vec<f64>);

impl Network {
    /// The kind, as --network and messages name it.
    pub fn kind_name(&self) -> &'static str {
        match self {
            Self::Layers(_) => "mlp",
            Self::Committee(_) => "committee",
            Self::Blend(_) => "blend",
            Self::Radial(_) => "rbf",
            Self::Recurrent(_) => "elman",
            Self::Map(_) => "som",
            Self::Series(model) => model.kind_name(),
            Self::Memory(memory) if memory.recall == Recall::BackAndForth => "bam",
            Self::Memory(_) => "hopfield",
        }
    }

    /// Maps encoded rows to scaled outputs.
    pub fn predict(&self, inputs: MatRef<f64>) -> Mat<f64> {
        self.predict_next(inputs, &mut Context::default())
    }

    /// The same, for rows that follow on from those which `context` has seen.
    pub fn predict_next(&self, inputs: MatRef<f64>, context: &mut Context) -> Mat<f64> {
        match self {
            Self::Layers(net) => net.predict(inputs),
            Self::Committee(members) => {
                let sum =
                    members.iter().map(|net| net.predict(inputs)).reduce(|sum, one| sum + one);
                sum.unwrap_or_else(Mat::new) / members.len() as f64
            }
            Self::Blend(blend) => blend.predict(inputs),
            Self::Radial(radial) => radial.predict(inputs),
            Self::Recurrent(net) => {
                net.predict(with_context(&net.shape, &net.weights, inputs, &mut context.0).as_ref())
            }
            Self::Map(map) => map.predict(inputs),
            Self::Series(model) => Mat::full(inputs.nrows(), model.targets(), f64::NAN),
            Self::Memory(memory) => memory.predict(inputs),
        }
    }

    /// Of a committee or a blend: each member's share and its scaled outputs.
    pub fn member_outputs(&self, inputs: MatRef<f64>) -> Option<Vec<(f64, Mat<f64>)>> {
        match self {
            Self::Committee(members) => {
                let share = 1.0 / members.len() as f64;
                Some(members.iter().map(|net| (share, net.predict(inputs))).collect())
            }
            Self::Blend(blend) => {
                let outputs = |member: &Member| blend.finish(member.predict(inputs));
                Some(blend.members().map(|(share, member)| (share, outputs(member))).collect())
            }
            _ => None,
        }
    }

    /// The number of inputs, then of units in each layer; of a committee, its first member's. A
    /// blend has a unit for each member.
    pub fn sizes(&self) -> Vec<usize> {
        match self {
            Self::Layers(net) => net.shape.sizes(),
            Self::Committee(members) => members.first().map_or(Vec::new(), |net| net.shape.sizes()),
            Self::Blend(blend) => vec![blend.inputs, blend.members().count(), blend.outputs],
            Self::Radial(radial) => vec![radial.inputs, radial.centres.len(), radial.biases.len()],
            Self::Recurrent(net) => {
                let mut sizes = net.shape.sizes();
                sizes[0] = sizes[0].saturating_sub(context_size(&net.shape));
                sizes
            }
            Self::Map(map) => vec![map.weights.first().map_or(0, Vec::len), map.weights.len()],
            Self::Series(model) => model.nets().first().map_or(Vec::new(), |net| net.shape.sizes()),
            Self::Memory(memory) => vec![memory.inputs(), memory.weights.len()],
        }
    }

    /// What it is in a word: the sizes of one net, or else how it is made up.
    pub fn outline(&self) -> String {
        let sizes = dashed(&self.sizes());
        match (self, self.net_count()) {
            (Self::Blend(blend), _) => format!("blend of {}", blend.members().count()),
            (Self::Series(SeriesModel::Forecasters(_)), _) => "forecaster".into(),
            (_, 1) => sizes,
            (_, count) => format!("committee of {count}, {sizes}"),
        }
    }

    /// A title for [`Self::tables`], where they are not the whole model's weights.
    pub fn part_in_tables(&self) -> Option<String> {
        match (self, self.net_count()) {
            (Self::Blend(_), _) => Some("Shares".into()),
            (Self::Series(SeriesModel::Forecasters(_)), _) => Some("Its net only".into()),
            (_, count) => (count > 1).then(|| format!("Member 1 of {count}")),
        }
    }

    fn net_count(&self) -> usize {
        match self {
            Self::Committee(members) => members.len(),
            Self::Series(model) => model.nets().len(),
            _ => 1,
        }
    }

    /// Whether it is whole and finite, and takes and gives these numbers of values.
    pub fn fits(&self, inputs: usize, targets: usize) -> bool {
        if let Self::Series(model) = self {
            return model.fits(inputs, targets);
        }
        let sizes = self.sizes();
        let gives = if let Self::Map(_) = self { Some(&0) } else { sizes.last() };
        self.is_sound() && sizes.first() == Some(&inputs) && gives == Some(&targets)
    }

    /// Whether its parts fit together and every number is finite.
    pub fn is_sound(&self) -> bool {
        match self {
            Self::Layers(net) => net.is_finite(),
            Self::Committee(members) => {
                let ends = |net: &Net| (net.shape.inputs(), net.shape.outputs());
                members.iter().all(|net| net.is_finite() && ends(net) == ends(&members[0]))
            }
            Self::Blend(blend) => blend.is_sound(),
            Self::Radial(radial) => radial.is_sound(),
            Self::Recurrent(net) => net.is_finite() && net.shape.layers().len() == 2,
            Self::Map(map) => map.is_sound(),
            Self::Series(model) => model.is_sound(),
            Self::Memory(memory) => memory.is_sound(),
        }
    }

    /// Whether it is made of training rows, which can be read from it.
    pub fn holds_rows(&self) -> bool {
        match self {
            Self::Radial(radial) => !radial.centres.is_empty(),
            Self::Blend(blend) => blend.holds_rows(),
            Self::Map(_) | Self::Memory(_) => true,
            Self::Layers(_) | Self::Committee(_) | Self::Recurrent(_) | Self::Series(_) => false,
        }
    }

    /// The feed-forward net, if that is what this is.
    pub fn as_layers(&self) -> Option<&Net> {
        if let Self::Layers(net) = self { Some(net) } else { None }
    }

    /// The weights, with the health of the hidden units judged on `sample`.
    pub fn tables(&self, sample: MatRef<f64>) -> Vec<WeightTable> {
        let first = |title, weights: &Vec<_>| WeightTable {
            from_inputs: true,
            ..WeightTable::new(title, weights.clone())
        };
        let last = |table, biases: &Vec<_>| WeightTable {
            to_outputs: true,
            biases: biases.clone(),
            ..table
        };
        match self {
            Self::Layers(net) => layer_tables(net, sample),
            Self::Committee(members) => {
                members.first().map_or(Vec::new(), |net| layer_tables(net, sample))
            }
            Self::Blend(blend) => vec![share_table(blend)],
            Self::Radial(radial) => {
                let output =
                    last(WeightTable::new("output", radial.weights.clone()), &radial.biases);
                if radial.centres.is_empty() {
                    return vec![output];
                }
                vec![first("centres", &radial.centres), output]
            }
            Self::Recurrent(net) => {
                let rows = with_context(&net.shape, &net.weights, sample, &mut Vec::new());
                layer_tables(net, rows.as_ref())
            }
            Self::Series(model) => {
                let tables =
                    |net: &&Net| layer_tables(net, Mat::zeros(0, net.shape.inputs()).as_ref());
                model.nets().first().map_or(Vec::new(), tables)
            }
            Self::Map(map) => vec![first("units", &map.weights)],
            Self::Memory(memory) => vec![last(first("memory", &memory.weights), &memory.biases)],
        }
    }

    /// What there is to draw beside its weights. A map counts its hits on `sample`.
    pub fn picture(&self, sample: MatRef<f64>) -> Option<Picture> {
        match self {
            Self::Radial(radial) => Some(Picture::Centres(radial.centres.clone())),
            Self::Map(map) => Some(Picture::Lattice(map.lattice(sample))),
            _ => None,
        }
    }
}

/// Whether there are rows, all of one length and all finite.
fn is_table(rows: &[Vec<f64>]) -> bool {
    let fits =
        |row: &Vec<f64>| row.len() == rows[0].len() && row.iter().all(|value| value.is_finite());
    !rows.is_empty() && rows.iter().all(fits)
}
