//! The one way from a typed `name=value` to a setting, for flags, studies, the library and live
//! keys.

use super::limits::{Limits, PACE};
use crate::setting::{self, Setting, SettingError};

/// What is said of one setting, as it was typed.
#[derive(Clone, Debug, PartialEq)]
pub enum Override {
    Set {
        name: String,
        text: String,
    },
    /// Keeps the algorithm from adjusting it.
    Hold {
        name: String,
    },
}

/// A checked value, and whose setting it is.
pub enum Assignment {
    Learner { setting: String, value: f64 },
    Limit { setting: String, value: f64 },
    Pace(f64),
}

impl Override {
    pub fn set(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self::Set { name: name.into(), text: text.into() }
    }

    pub fn name(&self) -> &str {
        let (Self::Set { name, .. } | Self::Hold { name }) = self;
        name
    }
}

impl Assignment {
    /// `own` are the learner's settings, and `algorithm` names their owner in an error.
    pub fn parse(
        name: &str,
        text: &str,
        own: &[Setting],
        algorithm: &str,
    ) -> Result<Self, SettingError> {
        let found =
            setting::find(own.iter().chain(Limits::SETTINGS).chain([&PACE]), name, algorithm)?;
        let setting = found.name.to_string();
        let value = found.parse(text)?;
        Ok(if *found == PACE {
            Self::Pace(value)
        } else if own.contains(found) {
            Self::Learner { setting, value }
        } else {
            Self::Limit { setting, value }
        })
    }
}
