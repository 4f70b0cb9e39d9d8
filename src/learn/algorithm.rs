//! An algorithm with the settings that the user chose, before it has adjusted any itself.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Kind, LearnError};
use crate::math::optim::{Info, Optimizer};
use crate::setting::{self, Setting, SettingError};
use crate::text::suggest;

const BATCH: &str = "batch";
/// From here on, all rows make too few steps in an epoch, and eight make needlessly many.
const MANY_ROWS: usize = 1000;

/// The algorithms of every kind of network, each once.
pub fn all_algorithms() -> impl Iterator<Item = &'static Info> {
    let mut seen = BTreeSet::new();
    Kind::all().flat_map(Kind::algorithms).filter(move |info| seen.insert(info.name))
}

/// The choice of an algorithm, for any kind of network. It holds no state of training.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct AlgorithmChoice {
    info: &'static Info,
    settings: BTreeMap<String, f64>,
    held: BTreeSet<String>,
}

/// By name, so that reading it checks every value.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    name: String,
    settings: BTreeMap<String, f64>,
    held: BTreeSet<String>,
}

impl AlgorithmChoice {
    /// With default settings. The size of a batch is left open, for [`Self::suit_batch`].
    pub fn new(info: &'static Info) -> Self {
        let is_open = |setting: &Setting| info.goes_row_by_row && setting.name == BATCH;
        let settled = info.settings.iter().filter(|setting| !is_open(setting));
        let defaults = settled.map(|setting| (setting.name.to_string(), setting.default));
        Self { info, settings: defaults.collect(), held: BTreeSet::new() }
    }

    /// Settles a batch that is still open. On many training `rows` it is the power of two at or
    /// below their square root, and is given back.
    pub fn suit_batch(&mut self, rows: usize) -> Option<usize> {
        let usual =
            self.setting(BATCH).ok().filter(|_| !self.settings.contains_key(BATCH))?.default;
        let suited = (rows >= MANY_ROWS).then(|| 1 << rows.isqrt().ilog2());
        self.settings.insert(BATCH.into(), suited.map_or(usual, |size| size as f64));
        suited
    }

    /// None if it takes no batches, or their size is still open.
    pub fn batch(&self) -> Option<f64> {
        self.settings.get(BATCH).copied()
    }

    /// Finds an algorithm by its name or an alias, in any letter case.
    pub fn named(name: &str) -> Result<Self, LearnError> {
        let is_it = |known: &&str| known.eq_ignore_ascii_case(name.trim());
        let has_name = |info: &&Info| is_it(&info.name) || info.aliases.iter().any(is_it);
        if let Some(info) = all_algorithms().find(has_name) {
            return Ok(Self::new(info));
        }
        let without_matlab_prefix = name.strip_prefix("train").unwrap_or(name);
        let way_out = suggest(without_matlab_prefix, all_algorithms().map(|info| info.name));
        Err(LearnError::UnknownAlgorithm { name: name.into(), way_out })
    }

    /// Format 1 knew `br` only with MATLAB's own steps, which now have a setting.
    pub fn migrate_from_format_1(&mut self) {
        if self.setting("matlab").is_ok() {
            self.settings.insert("matlab".into(), 1.0);
        }
    }

    /// Its names, settings and default limits.
    pub fn info(&self) -> &'static Info {
        self.info
    }

    /// Its main name, never an alias.
    pub fn name(&self) -> &'static str {
        self.info.name
    }

    /// One of its settings, by the name that a user gave.
    pub fn setting(&self, name: &str) -> Result<&'static Setting, SettingError> {
        setting::find(self.info.settings, name, self.name())
    }

    /// Chooses a value, which is refused if it is out of range.
    pub fn set(&mut self, name: &str, value: f64) -> Result<(), SettingError> {
        let setting = self.setting(name)?;
        self.settings.insert(setting.name.to_string(), setting.check(value)?);
        Ok(())
    }

    /// Stops it from adapting a setting, or lets it again.
    pub fn hold(&mut self, name: &str, held: bool) -> Result<(), SettingError> {
        let adapting = self.info.settings.iter().filter(|setting| setting.adapts);
        let owner = format!("among those that it adjusts itself, {}", self.name());
        let name = setting::find(adapting, name, &owner)?.name.to_string();
        if held {
            self.held.insert(name);
        } else {
            self.held.remove(&name);
        }
        Ok(())
    }

    /// Every setting with its chosen value, or else its default.
    pub fn values(&self) -> impl Iterator<Item = (&'static Setting, f64)> {
        self.info.settings.iter().map(|setting| (setting, self.value(&setting.name)))
    }

    /// Those of [`Self::values`] that are not left open.
    pub(super) fn settled_values(&self) -> impl Iterator<Item = (&'static Setting, f64)> {
        self.values().filter(|(setting, _)| self.settings.contains_key(&*setting.name))
    }

    /// The value of one of its settings.
    pub(super) fn value(&self, name: &str) -> f64 {
        let default = || self.setting(name).map_or(f64::NAN, |setting| setting.default);
        self.settings.get(name).copied().unwrap_or_else(default)
    }

    /// Whether it is that algorithm.
    pub(super) fn is(&self, info: &Info) -> bool {
        self.name() == info.name
    }

    /// The names of the settings that it may not adapt.
    pub fn held(&self) -> impl Iterator<Item = &str> {
        self.held.iter().map(String::as_str)
    }

    /// A fresh optimizer with these settings. It must be one of [`crate::math::optim::all`].
    pub(super) fn optimizer(&self) -> Result<Optimizer, SettingError> {
        let mut optimizer = Optimizer::new(self.info);
        self.values().try_for_each(|(setting, value)| optimizer.set(&setting.name, value))?;
        self.held().try_for_each(|name| optimizer.hold(name, true))?;
        Ok(optimizer)
    }
}

impl From<AlgorithmChoice> for Stored {
    fn from(AlgorithmChoice { info, settings, held }: AlgorithmChoice) -> Self {
        Self { name: info.name.into(), settings, held }
    }
}

impl TryFrom<Stored> for AlgorithmChoice {
    type Error = LearnError;

    fn try_from(stored: Stored) -> Result<Self, LearnError> {
        let mut algorithm = Self::named(&stored.name)?;
        stored.settings.iter().try_for_each(|(name, &value)| algorithm.set(name, value))?;
        stored.held.iter().try_for_each(|name| algorithm.hold(name, true))?;
        Ok(algorithm)
    }
}
