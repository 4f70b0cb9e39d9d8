//! The parts of a scenario whose RON is not a plain struct's. Each value goes as text to its
//! setting, so a file passes the same check as a flag, and the error carries the file's line.

use std::fmt;

use ron::value::RawValue;
use serde::de::{self, Deserializer, MapAccess, Visitor};
use serde::ser::{self, Serializer};
use serde::{Deserialize, Serialize};

use crate::setting::{self, Setting};
use crate::stored::{dialect, explain};

/// The next value as it was typed.
pub fn raw<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    Ok(Box::<RawValue>::deserialize(input)?.trim().get_ron().to_owned())
}

pub fn write_raw<S: Serializer>(text: &str, out: S) -> Result<S::Ok, S::Error> {
    RawValue::from_ron(text).map_err(ser::Error::custom)?.serialize(out)
}

fn reparse<T: de::DeserializeOwned, E: de::Error>(text: &str) -> Result<T, E> {
    dialect().from_str(text).map_err(|error| E::custom(explain(&error.code)))
}

pub fn value_of<E: de::Error>(setting: &Setting, text: &str) -> Result<f64, E> {
    setting.parse(&text.replace('_', "")).map_err(E::custom)
}

fn capitalised(word: &str) -> String {
    word.split_at_checked(1).map(|(head, rest)| head.to_uppercase() + rest).unwrap_or_default()
}

/// `name: value`, at full precision.
fn field(setting: &Setting, value: f64) -> String {
    let value = match setting.step {
        _ if let Some(word) = setting.word(value) => capitalised(word),
        setting::Step::Count => value.to_string(),
        _ => format!("{value:?}"),
    };
    format!("{}: {value}", setting.name)
}

/// The fields of `(name: value, …)`, each value as it was typed.
struct Fields(Vec<(String, String)>);

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_struct("", &[], Fields(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Fields {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("settings such as (lr: 0.05)")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = map.next_entry::<String, Box<RawValue>>()? {
            if self.0.iter().any(|(known, _)| *known == name) {
                return Err(de::Error::custom(format!("`{name}` is given twice")));
            }
            self.0.push((name, value.trim().get_ron().to_owned()));
        }
        Ok(self)
    }
}

/// `Lm`, `Sgd(lr: 0.01, batch: All)` or `Lm(mu: 1, hold: ["mu"])`.
pub mod algorithm {
    use super::*;
    use crate::learn::AlgorithmChoice;

    pub fn deserialize<'de, D: Deserializer<'de>>(
        input: D,
    ) -> Result<Option<AlgorithmChoice>, D::Error> {
        let text = raw(input)?;
        let (name, fields) = text.split_at(text.find('(').unwrap_or(text.len()));
        if name == "None" {
            return Ok(None);
        }
        let mut algorithm =
            AlgorithmChoice::named(name.trim_matches('"')).map_err(de::Error::custom)?;
        let Fields(fields) = reparse(if fields.is_empty() { "()" } else { fields })?;
        for (name, text) in fields {
            let outcome = if name == "hold" {
                let names: Vec<String> = reparse(&text)?;
                names.iter().try_for_each(|name| algorithm.hold(name, true))
            } else {
                let setting = algorithm.setting(&name).map_err(de::Error::custom)?;
                algorithm.set(&name, value_of(setting, &text)?)
            };
            outcome.map_err(de::Error::custom)?;
        }
        Ok(Some(algorithm))
    }

    pub fn serialize<S: Serializer>(
        value: &Option<AlgorithmChoice>,
        out: S,
    ) -> Result<S::Ok, S::Error> {
        let Some(algorithm) = value else { return out.serialize_none() };
        let mut fields: Vec<_> =
            algorithm.settled_values().map(|(setting, value)| field(setting, value)).collect();
        let held: Vec<_> = algorithm.held().collect();
        if !held.is_empty() {
            fields.push(format!("hold: {held:?}"));
        }
        write_raw(&format!("{}({})", capitalised(algorithm.name()), fields.join(", ")), out)
    }
}

/// `()` or `(population: 30)`.
pub mod genetic {
    use std::collections::BTreeMap;

    use super::*;
    use crate::math::optim::GeneticSearch;

    type Settings = Option<BTreeMap<String, f64>>;

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Settings, D::Error> {
        let setting = |(name, text): (String, String)| {
            let setting = setting::find(GeneticSearch::SETTINGS, &name, "the genetic search");
            let setting = setting.map_err(de::Error::custom)?;
            Ok((setting.name.to_string(), value_of(setting, &text)?))
        };
        let fields = Option::<Fields>::deserialize(input)?;
        fields.map(|Fields(fields)| fields.into_iter().map(setting).collect()).transpose()
    }

    pub fn serialize<S: Serializer>(settings: &Settings, out: S) -> Result<S::Ok, S::Error> {
        let value = |setting: &Setting| settings.as_ref()?.get(&*setting.name).copied();
        let fields =
            GeneticSearch::SETTINGS.iter().map(|k| field(k, value(k).unwrap_or(k.default)));
        write_raw(&format!("({})", fields.collect::<Vec<_>>().join(", ")), out)
    }
}

/// `Tansig` or `[Tansig, Logsig]`.
pub mod one_or_many {
    use super::*;
    use crate::math::net::Activation;

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<Activation>, D::Error> {
        let text = raw(input)?;
        if text.starts_with('[') { reparse(&text) } else { reparse(&text).map(|one| vec![one]) }
    }

    pub fn serialize<S: Serializer>(all: &[Activation], out: S) -> Result<S::Ok, S::Error> {
        match all {
            [one] => one.serialize(out),
            _ => all.serialize(out),
        }
    }
}
