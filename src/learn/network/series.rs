//! A model that keeps its own past, and so cannot answer for a row by itself.

use serde::{Deserialize, Serialize};

use crate::math::forecast::Forecaster;
use crate::math::net::Net;
use crate::math::system::{Simulator, Tap};

/// The trained result of `--simulate` or `--horizon`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(clippy::large_enum_variant, reason = "a model holds just one")]
pub enum SeriesModel {
    Simulator(Simulator),
    /// One for each target.
    Forecasters(Vec<Forecaster>),
}

impl SeriesModel {
    /// The kind, as --network and messages name it.
    pub fn kind_name(&self) -> &'static str {
        match self {
            Self::Simulator(Simulator { members, .. }) if members.len() > 1 => "committee",
            Self::Simulator(simulator) if simulator.members.iter().any(|m| m.wiring.states > 0) => {
                "statespace"
            }
            Self::Simulator(_) => "narx",
            Self::Forecasters(_) => "forecaster",
        }
    }

    /// How many columns it predicts.
    pub fn targets(&self) -> usize {
        match self {
            Self::Simulator(simulator) => simulator.arx.wiring.outputs,
            Self::Forecasters(all) => all.len(),
        }
    }

    /// The net of each member, or of each target.
    pub fn nets(&self) -> Vec<&Net> {
        match self {
            Self::Simulator(simulator) => {
                simulator.members.iter().map(|member| &member.net).collect()
            }
            Self::Forecasters(all) => {
                all.iter().map(|forecaster| &forecaster.members.net).collect()
            }
        }
    }

    /// Whether its parts fit together and every number is finite.
    pub fn is_sound(&self) -> bool {
        let inputs =
            if let Self::Simulator(simulator) = self { simulator.rest.len() } else { usize::MAX };
        self.fits(inputs, self.targets())
    }

    /// For one that was loaded: whether it is whole and finite, and suits these columns.
    pub fn fits(&self, inputs: usize, targets: usize) -> bool {
        match self {
            Self::Simulator(simulator) => simulator.fits(inputs, targets),
            Self::Forecasters(all) => {
                all.len() == targets && all.iter().all(|forecaster| forecaster.fits(inputs))
            }
        }
    }

    /// What the first net reads and what it gives, by name.
    pub fn ends(&self, inputs: &[String], targets: &[String]) -> [Vec<String>; 2] {
        let named = |taps: &[Tap], names: &[String]| {
            taps.iter().map(|tap| tap.named(&names[tap.source])).collect::<Vec<_>>()
        };
        match self {
            Self::Simulator(simulator) => {
                let wiring = &simulator.members[0].wiring;
                let states = (1..=wiring.states).map(|state| format!("state {state}"));
                let signals: Vec<String> = targets.iter().cloned().chain(states).collect();
                let mut taps = named(&wiring.feedback, &signals);
                taps.extend(named(&wiring.drive, inputs));
                [taps, signals]
            }
            Self::Forecasters(all) => {
                let linear = &all[0].members.linear;
                let mut taps = named(&linear.drive, inputs);
                if taps.is_empty() {
                    let lags = linear.autoregression.lags.iter().chain(&[1]);
                    for &delay in lags.take(linear.feature_count()) {
                        taps.push(Tap { source: 0, delay }.named(&targets[0]));
                    }
                }
                [taps, targets[..1].into()]
            }
        }
    }
}
