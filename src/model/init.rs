//! Starting weights from a file: an earlier model, or bare layers in JSON.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Model;
use crate::data::stage::Transform;
use crate::data::{Codec, Columns, DataSpec, RowsMet};
use crate::net::{Activation, Net};
use crate::stored::{self, FileError};
use crate::text::listed;

const SINGLE: &str =
    "only a single feed-forward net can start a run; `nntop auto --init` continues a blend";

pub struct StartingWeights {
    path: PathBuf,
    net: Net,
    /// None for bare layers.
    codec: Option<Codec>,
    pub rows_met: RowsMet,
}

/// The fields of a JSON export, beside the net's own.
#[derive(Deserialize)]
struct Exported {
    columns: Option<Columns>,
    layers: Option<IgnoredAny>,
    #[serde(default)]
    rows_met: RowsMet,
}

impl StartingWeights {
    pub fn load(path: &Path) -> Result<Self, FileError> {
        if !path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json")) {
            let Model { columns, network, rows_met, .. } = Model::load(path)?;
            let net =
                network.as_layers().cloned().ok_or_else(|| FileError::invalid(path, SINGLE))?;
            return Ok(Self { path: path.into(), net, codec: Some(columns), rows_met });
        }
        let text = stored::read_text(path)?;
        let malformed = |error: serde_json::Error| FileError::invalid(path, error);
        let Exported { columns, layers, rows_met } =
            serde_json::from_str(&text).map_err(malformed)?;
        if columns.is_some() && layers.is_none() {
            return Err(FileError::invalid(path, SINGLE));
        }
        let codec = columns.map(Codec::from);
        codec.iter().try_for_each(Codec::check).map_err(|error| FileError::invalid(path, error))?;
        Ok(Self {
            path: path.into(),
            net: serde_json::from_str(&text).map_err(malformed)?,
            codec,
            rows_met,
        })
    }

    /// Writes bare layers, as a run keeps the weights that it started from.
    pub fn save(net: &Net, rows_met: Option<&RowsMet>, path: &Path) -> Result<(), FileError> {
        let mut json = serde_json::json!(net);
        json["rows_met"] = serde_json::json!(rows_met.cloned().unwrap_or_default());
        stored::write(path, json.to_string())
    }

    /// Makes a new run shape its columns as the model did, so far as the user has not said otherwise.
    pub fn shape_data(&self, spec: &mut DataSpec) {
        let Some(codec) = &self.codec else { return };
        spec.task.get_or_insert(codec.task());
        spec.earlier_stages = codec.stages_before_scaling();
    }

    /// Bare layers are taken to act on the rows as `codec` scales them. A model's weights are carried
    /// over from its own scaling, so that training starts from the very predictions that it made.
    pub fn for_codec(self, codec: &Codec) -> Result<Net, FileError> {
        let invalid = |problem: String| FileError::invalid(&self.path, problem);
        let net = match &self.codec {
            Some(own) if own != codec => rescaled(&self.net, own, codec).map_err(invalid)?,
            _ => self.net,
        };
        if net.is_finite() {
            Ok(net)
        } else {
            Err(invalid("a weight is not a finite number".into()))
        }
    }
}

fn rescaled(net: &Net, old: &Codec, new: &Codec) -> Result<Net, String> {
    for (role, names) in
        [("inputs", Codec::feature_names as fn(&Codec) -> _), ("outputs", Codec::output_names)]
    {
        if names(old) != names(new) {
            let (old, new) = (listed(names(old), 12), listed(names(new), 12));
            return Err(format!(
                "its {role} are {old}, but this data gives {new}; choose the same columns"
            ));
        }
    }
    if old.pca != new.pca {
        return Err(
            "its principal components came from other rows; use the same data, split and seed"
                .into(),
        );
    }
    if (net.shape.inputs(), net.shape.outputs()) != (new.feature_count(), new.output_count()) {
        return Err("its layers do not fit its columns".into());
    }
    let (mut layers, mut linear) = (net.layers(), net.linear());
    let last = layers.len() - 1;

    // Each old feature is slope · new feature + shift.
    let maps = if new.pca.is_some() { Vec::new() } else { feature_maps(old, new) };
    let carry = |weights: &mut [Vec<f64>], biases: &mut [f64]| {
        for (weights, bias) in weights.iter_mut().zip(biases) {
            for (weight, (slope, shift)) in weights.iter_mut().zip(&maps) {
                *bias += *weight * shift;
                *weight *= slope;
            }
        }
    };
    let first = &mut layers[0];
    carry(&mut first.weights, &mut first.biases);
    let output = &mut layers[last];
    linear.iter_mut().for_each(|linear| carry(linear, &mut output.biases));

    // A bounded output cannot be stretched, and starts a little off instead.
    let targets = old.quantities().iter().zip(new.quantities());
    for (unit, (old, new)) in
        targets.enumerate().filter(|_| output.activation == Activation::Purelin)
    {
        let direct = linear.iter_mut().flat_map(|linear| &mut linear[unit]);
        output.weights[unit]
            .iter_mut()
            .chain(direct)
            .for_each(|weight| *weight *= old.scaling().gain / new.scaling().gain);
        output.biases[unit] = new.scaling().apply(old.scaling().invert(output.biases[unit]));
    }
    Net::from_layers(layers, linear).map_err(|error| error.to_string())
}

fn feature_maps(old: &Codec, new: &Codec) -> Vec<(f64, f64)> {
    use crate::data::Input::{Category, Number};
    let maps = old.inputs.iter().zip(&new.inputs).enumerate().flat_map(|(at, pair)| {
        let map = match pair {
            (Number(old), Number(new)) => {
                (new.scaling().gain / old.scaling().gain, old.scaling().apply(new.scaling().offset))
            }
            (Category(old), Category(new)) => {
                let slope = (old.levels.1 - old.levels.0) / (new.levels.1 - new.levels.0);
                (slope, old.levels.0 - slope * new.levels.0)
            }
            _ => (1.0, 0.0),
        };
        std::iter::repeat_n(map, pair.1.width() * new.delays(at).len())
    });
    maps.collect()
}
