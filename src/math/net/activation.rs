//! The activations and the losses, by name. `transfer` does their arithmetic.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::NetError;

/// What a unit makes of its weighted sum n.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Activation {
    /// tanh n
    Tansig,
    /// 1 / (1 + exp(−n))
    Logsig,
    /// n
    Purelin,
    /// n clamped to 0..=1
    Satlin,
    /// exp(−n²)
    Gaussian,
    /// max(n, 0)
    Relu,
    /// 1 / (1 + exp(−slope·n))
    SlopedLogsig(f64),
    /// exp(n) / Σ exp(n) over the layer, which must be the last
    Softmax,
    /// 1 when n ≥ 0, else 0. Its slope is 0, so no gradient passes through it.
    Hardlim,
    /// n / (1 + exp(−n))
    Silu,
}

/// What training lowers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Loss {
    /// The mean over rows and outputs of (target − output)².
    Mse,
    /// The mean over rows of −Σ target·ln(output): the loss of a softmax layer, and of no other.
    CrossEntropy,
}

impl Activation {
    /// The names to offer; aliases such as `tanh` are read too.
    pub const NAMES: &[&str] = &[
        "tansig", "logsig", "purelin", "satlin", "gaussian", "relu", "silu", "softmax", "hardlim",
    ];

    /// Refuses a slope that is not a positive number.
    pub fn check(&self) -> Result<(), NetError> {
        match *self {
            Self::SlopedLogsig(slope) if !(slope > 0.0 && slope.is_finite()) => {
                Err(NetError::Slope(slope.to_string()))
            }
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Activation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::SlopedLogsig(slope) => f.pad(&format!("logsig:{slope}")),
            plain => f.pad(&format!("{plain:?}").to_lowercase()),
        }
    }
}

impl FromStr for Activation {
    type Err = NetError;

    fn from_str(text: &str) -> Result<Self, NetError> {
        let name = text.trim().to_lowercase();
        if let Some(("logsig" | "sigmoid" | "logistic", slope)) = name.split_once(':') {
            let slope = slope.trim().parse().map_err(|_| NetError::Slope(slope.into()))?;
            let activation = Self::SlopedLogsig(slope);
            return activation.check().map(|()| activation);
        }
        Ok(match name.as_str() {
            "tansig" | "tanh" => Self::Tansig,
            "logsig" | "sigmoid" | "logistic" => Self::Logsig,
            "purelin" | "linear" | "identity" => Self::Purelin,
            "satlin" => Self::Satlin,
            "gaussian" | "radbas" => Self::Gaussian,
            "relu" | "poslin" => Self::Relu,
            "silu" | "swish" => Self::Silu,
            "softmax" => Self::Softmax,
            "hardlim" | "step" => Self::Hardlim,
            _ => {
                let given = text.into();
                return Err(NetError::Unknown { what: "activation", given, known: Self::NAMES });
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_read_back_and_aliases_are_known() {
        for name in Activation::NAMES.iter().chain(&["logsig:2.5"]) {
            assert_eq!(name.parse::<Activation>().unwrap().to_string(), *name);
        }
        for (alias, name) in [("TanH", "tansig"), (" radbas", "gaussian"), ("poslin", "relu")] {
            assert_eq!(alias.parse::<Activation>(), name.parse());
        }
    }

    #[test]
    fn a_bad_name_or_slope_shows_the_way_out() {
        let message = |text: &str| text.parse::<Activation>().unwrap_err().to_string();
        assert!(message("tansg").contains("did you mean `tansig`"));
        for slope in ["logsig:", "logsig:0", "logsig:-1", "logsig:nan", "logsig:inf"] {
            assert!(message(slope).contains("above 0"), "{slope}");
        }
    }
}
