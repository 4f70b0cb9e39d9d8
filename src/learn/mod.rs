//! The kinds of network, each behind [`Learner`]: something that takes an epoch and reports its
//! losses.
//!
//! A [`Design`] is what the user asked for. [`Design::complete`] fills in the rest from the data,
//! and [`AnyLearner::build`] makes the learner. What that has learnt is a [`Network`], which
//! predicts and is stored without it.
//!
//! Start with `learner`, then `classic/adaline` for a small kind and `mlp` for the main one. A new
//! kind is a file like those, and a line in the list below. `committee` trains several nets as one
//! learner. `auto` fits the members of a blend, and `blended` holds the result as a run's network.

mod algorithm;
pub mod auto;
mod classic;
mod committee;
mod design;
mod error;
mod kind;
mod learner;
mod linear;
mod loss;
pub mod network;
pub mod notation;

// The kinds of network.
mod blended;
mod mlp;
mod series;

use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize};

pub use self::algorithm::{AlgorithmChoice, all_algorithms};
pub use self::blended::Blended;
#[cfg(test)]
pub use self::classic::tests::dataset;
use self::classic::{Classic, adaline, memory, perceptron, rbf, som};
use self::committee::Committee;
pub use self::committee::{COMMITTEE_FOLDS, folds as committee_folds, nth_seed};
pub use self::design::Design;
pub use self::error::LearnError;
use self::learner::KindDefinition;
pub use self::learner::{Choices, Learner, LearnerSpec, LearnerVerdict, Steerable};
pub use self::linear::{fit_linear, refit_by_evidence};
use self::loss::LossValue;
pub use self::loss::{LossKind, Measures, loss_for};
pub use self::mlp::Mlp;
pub use self::mlp::rehearsal::{RefusedStep, RowChoice, Update};
pub use self::network::{
    Context, Lattice, Map, Memory, Network, Picture, Radial, Recall, SeriesModel, WeightTable,
};
use crate::cancel::CancelToken;
use crate::setting::SettingValue;

/// Makes two enums of the list. Each line has a kind's learner, its [`KindDefinition`], and the
/// function that builds that learner.
macro_rules! kinds {
    ($($(#[$attribute:meta])* $kind:ident($learner:ty): $definition:path, $build:path;)*) => {
        /// A kind of network, as `--network` chooses it.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Kind {
            $($(#[$attribute])* $kind,)*
            Blend,
        }

        impl Kind {
            /// In the order of the list.
            pub fn all() -> impl Iterator<Item = Kind> {
                [$(Kind::$kind,)* Kind::Blend].into_iter()
            }

            fn definition(self) -> &'static KindDefinition {
                match self {
                    $(Kind::$kind => &$definition,)*
                    Kind::Blend => &blended::DEFINITION,
                }
            }
        }

        /// A learner of any kind, as a value that can be copied and stored.
        #[derive(Clone, Serialize, Deserialize)]
        pub enum AnyLearner {
            $($kind(Box<$learner>),)*
            Committee(Box<Committee>),
            Blend(Box<Blended>),
        }

        impl AnyLearner {
            /// The untrained learner of a completed design.
            pub fn build(spec: LearnerSpec, token: &CancelToken) -> Result<Self, LearnError> {
                if let Some(count) = spec.design.members {
                    return Ok(Self::Committee(Box::new(Committee::new(spec, count, token)?)));
                }
                Ok(match spec.design.kind {
                    $(Kind::$kind => Self::$kind(Box::new($build(spec, token)?)),)*
                    Kind::Blend => {
                        let problem = "a blend needs trained members";
                        return Err(LearnError::conflict(problem, "`nntop auto` makes one"));
                    }
                })
            }

            /// A committee has the kind of its members.
            pub fn kind(&self) -> Kind {
                match self {
                    $(Self::$kind(_) => Kind::$kind,)*
                    Self::Committee(_) => Kind::Mlp,
                    Self::Blend(_) => Kind::Blend,
                }
            }

            /// None for a blend, which is finished.
            pub fn steering(&self) -> Option<&dyn Steerable> {
                match self {
                    $(Self::$kind(learner) => Some(learner.as_ref()),)*
                    Self::Committee(committee) => Some(committee.as_ref()),
                    Self::Blend(_) => None,
                }
            }

            /// Refuses to change a blend.
            pub fn steer(&mut self) -> Result<&mut dyn Steerable, LearnError> {
                match self {
                    $(Self::$kind(learner) => Ok(learner.as_mut()),)*
                    Self::Committee(committee) => Ok(committee.as_mut()),
                    Self::Blend(_) => {
                        Err(LearnError::conflict("a blend is finished", "`nntop auto` makes another"))
                    }
                }
            }
        }

        impl Deref for AnyLearner {
            type Target = dyn Learner;

            fn deref(&self) -> &Self::Target {
                match self {
                    $(Self::$kind(learner) => learner.as_ref(),)*
                    Self::Committee(committee) => committee.as_ref(),
                    Self::Blend(blended) => blended.as_ref(),
                }
            }
        }

        impl DerefMut for AnyLearner {
            fn deref_mut(&mut self) -> &mut Self::Target {
                match self {
                    $(Self::$kind(learner) => learner.as_mut(),)*
                    Self::Committee(committee) => committee.as_mut(),
                    Self::Blend(blended) => blended.as_mut(),
                }
            }
        }
    };
}

impl AnyLearner {
    /// The learner, if it is one multilayer perceptron.
    pub fn as_mlp(&self) -> Option<&Mlp> {
        if let Self::Mlp(mlp) = self { Some(mlp) } else { None }
    }

    /// The value of one setting now.
    pub fn get(&self, setting: &str) -> Option<f64> {
        self.steering()?.get(setting)
    }

    /// Every setting that can be changed live, with its value now.
    pub fn settings(&self) -> Vec<SettingValue> {
        self.steering().map(Steerable::settings).unwrap_or_default()
    }
}

kinds! {
    #[default]
    Mlp(mlp::Mlp): mlp::DEFINITION, mlp::Mlp::new;
    Perceptron(perceptron::Perceptron): perceptron::DEFINITION, Classic::new;
    Adaline(adaline::Adaline): adaline::DEFINITION, Classic::new;
    Rbf(rbf::Rbf): rbf::DEFINITION, Classic::new;
    Elman(mlp::Mlp): mlp::elman::DEFINITION, mlp::Mlp::new;
    Som(som::Som): som::DEFINITION, Classic::new;
    Hopfield(memory::AssociativeMemory): memory::HOPFIELD, Classic::new;
    Bam(memory::AssociativeMemory): memory::BAM, Classic::new;

    Narx(series::SeriesLearner): series::NARX, series::build_simulator;
    StateSpace(series::SeriesLearner): series::STATE_SPACE, series::build_simulator;
    Forecaster(series::SeriesLearner): series::FORECASTER, series::build_forecaster;
}
