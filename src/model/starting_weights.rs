//! Starting weights from a file: an earlier model, or bare layers in JSON.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Model;
use crate::data::stage::Transform;
use crate::data::{Codec, DataSpec, Input, RowsMet, StoredCodec};
use crate::math::net::{Activation, Net};
use crate::stored::{self, FileError};
use crate::text::listed;

const NOT_A_SINGLE_NET: &str =
    "only a single feed-forward net can start a run; `nntop auto --init` continues a blend";

/// A net that a run starts from, with the codec that it was trained behind.
pub struct StartingWeights {
    path: PathBuf,
    net: Net,
    /// None for bare layers.
    codec: Option<Codec>,
    /// The rows that its weights have met, so far as the file tells.
    pub rows_met: RowsMet,
}

/// The fields of a JSON export, beside the net's own.
#[derive(Deserialize)]
struct Exported {
    columns: Option<StoredCodec>,
    layers: Option<IgnoredAny>,
    #[serde(default)]
    rows_met: RowsMet,
}

impl StartingWeights {
    /// Opens a model, a run's folder, a JSON export or bare layers in JSON.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        let is_json = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"));
        if is_json { Self::from_json(path) } else { Self::from_model(path) }
    }

    fn from_model(path: &Path) -> Result<Self, FileError> {
        let Model { codec, network, rows_met, .. } = Model::load(path)?;
        let net = network.as_layers().ok_or_else(|| FileError::invalid(path, NOT_A_SINGLE_NET))?;
        Ok(Self { path: path.into(), net: net.clone(), codec: Some(codec), rows_met })
    }

    fn from_json(path: &Path) -> Result<Self, FileError> {
        let text = stored::read_text(path)?;
        let malformed = |error: serde_json::Error| FileError::invalid(path, error);
        let Exported { columns, layers, rows_met } =
            serde_json::from_str(&text).map_err(malformed)?;
        if columns.is_some() && layers.is_none() {
            return Err(FileError::invalid(path, NOT_A_SINGLE_NET));
        }
        let codec = columns.map(Codec::from);
        if let Some(codec) = &codec {
            codec.check().map_err(|error| FileError::invalid(path, error))?;
        }
        let net = serde_json::from_str(&text).map_err(malformed)?;
        Ok(Self { path: path.into(), net, codec, rows_met })
    }

    /// Writes bare layers, as a run keeps the weights that it started from.
    pub fn save(net: &Net, rows_met: Option<&RowsMet>, path: &Path) -> Result<(), FileError> {
        let mut json = serde_json::json!(net);
        json["rows_met"] = serde_json::json!(rows_met.cloned().unwrap_or_default());
        stored::write(path, json.to_string())
    }

    /// Makes a new run shape its columns as the model did, so far as the user has not said
    /// otherwise.
    pub fn shape_data(&self, spec: &mut DataSpec) {
        let Some(codec) = &self.codec else { return };
        spec.task.get_or_insert(codec.task());
        spec.earlier_stages = codec.stages_before_scaling();
        spec.earlier_features = Some(codec.inputs.iter().flat_map(Input::feature_names).collect());
    }

    /// The net for rows that `codec` encodes. Bare layers are taken as they are. A model's weights
    /// are carried over from its own scaling, so that training starts from the very predictions
    /// that it made.
    pub fn for_codec(self, codec: &Codec) -> Result<Net, FileError> {
        let invalid = |problem: String| FileError::invalid(&self.path, problem);
        let net = match &self.codec {
            Some(earlier) if earlier != codec => {
                rescaled(&self.net, earlier, codec).map_err(invalid)?
            }
            _ => self.net,
        };
        if net.is_finite() {
            Ok(net)
        } else {
            Err(invalid("a weight is not a finite number".into()))
        }
    }
}

/// The net that predicts behind the `new` codec what `net` did behind the `old` one.
fn rescaled(net: &Net, old: &Codec, new: &Codec) -> Result<Net, String> {
    check_same_names("inputs", old.feature_names(), new.feature_names())?;
    check_same_names("outputs", old.output_names(), new.output_names())?;
    if old.pca != new.pca {
        let problem =
            "its principal components came from other rows; use the same data, split and seed";
        return Err(problem.into());
    }
    if net.shape.inputs() != new.feature_count() || net.shape.outputs() != new.output_count() {
        return Err("its layers do not fit its columns".into());
    }
    let mut layers = net.layers();
    let mut linear = net.linear();
    let last = layers.len() - 1;

    let maps = if new.pca.is_some() { Vec::new() } else { rescalings(old, new) };
    let first = &mut layers[0];
    absorb(&maps, &mut first.weights, &mut first.biases);
    let output = &mut layers[last];
    if let Some(linear) = &mut linear {
        absorb(&maps, linear, &mut output.biases);
    }

    // A bounded output cannot be stretched, and starts a little off instead.
    if output.activation == Activation::Purelin {
        for (unit, (old, new)) in old.quantities().iter().zip(new.quantities()).enumerate() {
            let direct = linear.iter_mut().flat_map(|linear| &mut linear[unit]);
            for weight in output.weights[unit].iter_mut().chain(direct) {
                *weight *= old.scaling().gain / new.scaling().gain;
            }
            output.biases[unit] = new.scaling().apply(old.scaling().invert(output.biases[unit]));
        }
    }
    Net::from_layers(layers, linear).map_err(|error| error.to_string())
}

fn check_same_names(role: &str, old: Vec<String>, new: Vec<String>) -> Result<(), String> {
    if old == new {
        return Ok(());
    }
    let old = listed(old, 12);
    let new = listed(new, 12);
    Err(format!("its {role} are {old}, but this data gives {new}; choose the same columns"))
}

/// old feature = slope · new feature + shift
#[derive(Clone, Copy)]
struct Rescaling {
    slope: f64,
    shift: f64,
}

/// Changes a layer that read the old features into one that reads the new.
fn absorb(maps: &[Rescaling], weights: &mut [Vec<f64>], biases: &mut [f64]) {
    for (weights, bias) in weights.iter_mut().zip(biases) {
        for (weight, map) in weights.iter_mut().zip(maps) {
            *bias += *weight * map.shift;
            *weight *= map.slope;
        }
    }
}

fn rescalings(old: &Codec, new: &Codec) -> Vec<Rescaling> {
    let mut maps = Vec::new();
    for (at, (old_input, new_input)) in old.inputs.iter().zip(&new.inputs).enumerate() {
        let between = |old: (f64, f64), new: (f64, f64)| {
            let slope = (old.1 - old.0) / (new.1 - new.0);
            Rescaling { slope, shift: old.0 - slope * new.0 }
        };
        let map = |which: usize| match (old_input, new_input) {
            (Input::Number(old), Input::Number(new)) if which == 0 && !new.is_angle() => {
                Rescaling {
                    slope: new.scaling().gain / old.scaling().gain,
                    shift: old.scaling().apply(new.scaling().offset),
                }
            }
            (Input::Number(_), Input::Number(_)) if new_input.is_indicator(which) => {
                let levels =
                    |input: &Input| (input.feature(which, 0.0), input.feature(which, f64::NAN));
                between(levels(old_input), levels(new_input))
            }
            (Input::Category(old), Input::Category(new)) => between(old.levels, new.levels),
            _ => Rescaling { slope: 1.0, shift: 0.0 },
        };
        for which in 0..new_input.width() {
            maps.extend(std::iter::repeat_n(map(which), new.delays(at).len()));
        }
    }
    maps
}
