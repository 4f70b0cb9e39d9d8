//! The list of kinds of network, and what each must say about itself.

use std::ops::{Deref, DerefMut};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::committee::{Committee, MOST_MEMBERS};
use super::{Algorithm, Design, LearnError, Learner};
use super::{adaline, blending, elman, memory, mlp, perceptron, rbf, series, som};

use crate::cancel::CancelToken;
use crate::data::{DataSpec, Dataset, Note};
use crate::optim::Info;
use crate::text::{listed, suggest};

/// A kind's entry in the list.
pub(super) struct Recipe {
    pub name: &'static str,
    pub algorithms: fn() -> Vec<&'static Info>,
    /// The parts of a design that mean something for this kind.
    pub options: &'static [&'static str],
    /// Fills in what this kind needs of the data, before the data is prepared.
    pub shape_data: fn(&mut DataSpec) -> Result<(), LearnError>,
    /// Fills in what the design leaves open, and refuses what makes no sense for this kind.
    pub choose: fn(&mut Design, Option<Algorithm>, &Dataset) -> Result<Choices, LearnError>,
    pub build: fn(LearnerSpec, &CancelToken) -> Result<AnyLearner, LearnError>,
}

/// The algorithm to train with, and a line for each choice that was made for the user.
pub struct Choices {
    pub algorithm: Algorithm,
    /// In place of the algorithm's own `max_fail`.
    pub patience: Option<u64>,

    pub reasons: Vec<String>,
    /// What to beware of in this network on this data.
    pub notes: Vec<Note>,
}

impl Choices {
    pub(super) fn of(algorithm: Algorithm) -> Self {
        Self { algorithm, patience: None, reasons: Vec::new(), notes: Vec::new() }
    }
}

/// All that a learner is built from. The same spec gives the same learner.
#[derive(Clone, Copy)]
pub struct LearnerSpec<'a> {
    pub design: &'a Design,
    pub algorithm: &'a Algorithm,
    pub data: &'a Dataset,
    pub seed: u64,
    /// The epochs that a committee's member goes on for without a better loss on its fold.
    pub patience: u64,
}

macro_rules! kinds {
    ($($(#[$attribute:meta])* $kind:ident($learner:ty) => $recipe:path,)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Kind {
            $($(#[$attribute])* $kind,)*
        }

        /// A learner of any kind, as a value that can be copied and stored.
        #[derive(Clone, Serialize, Deserialize)]
        pub enum AnyLearner {
            $($kind(Box<$learner>),)*
            Committee(Box<Committee>),
        }

        impl Kind {
            pub fn all() -> impl Iterator<Item = Kind> {
                [$(Kind::$kind,)*].into_iter()
            }

            fn recipe(self) -> &'static Recipe {
                match self {
                    $(Kind::$kind => &$recipe,)*
                }
            }
        }

        impl AnyLearner {
            pub fn kind(&self) -> Kind {
                match self {
                    $(AnyLearner::$kind(_) => Kind::$kind,)*
                    AnyLearner::Committee(committee) => committee.first().kind(),
                }
            }
        }

        impl Deref for AnyLearner {
            type Target = dyn Learner;

            fn deref(&self) -> &Self::Target {
                match self {
                    $(AnyLearner::$kind(learner) => learner.as_ref(),)*
                    AnyLearner::Committee(committee) => committee.as_ref(),
                }
            }
        }

        impl DerefMut for AnyLearner {
            fn deref_mut(&mut self) -> &mut Self::Target {
                match self {
                    $(AnyLearner::$kind(learner) => learner.as_mut(),)*
                    AnyLearner::Committee(committee) => committee.as_mut(),
                }
            }
        }
    };
}

kinds! {
    #[default]
    Mlp(mlp::Mlp) => mlp::RECIPE,
    Perceptron(perceptron::Perceptron) => perceptron::RECIPE,
    Adaline(adaline::Adaline) => adaline::RECIPE,
    Rbf(rbf::Rbf) => rbf::RECIPE,
    Elman(mlp::Mlp) => elman::RECIPE,
    Som(som::Som) => som::RECIPE,
    Hopfield(memory::Associator) => memory::HOPFIELD,
    Bam(memory::Associator) => memory::BAM,
    Blend(blending::Blending) => blending::RECIPE,
    Narx(series::SeriesLearner) => series::NARX,
    StateSpace(series::SeriesLearner) => series::STATE_SPACE,
    Forecaster(series::SeriesLearner) => series::FORECASTER,
}

impl Kind {
    pub fn name(self) -> &'static str {
        self.recipe().name
    }

    /// In place of the algorithm's own limit.
    pub fn usual_epochs(self) -> Option<u64> {
        match self {
            Self::Narx | Self::StateSpace => Some(series::SIMULATOR_EPOCHS),
            Self::Forecaster => Some(series::FORECASTER_EPOCHS),
            _ => None,
        }
    }

    pub fn algorithms(self) -> Vec<&'static Info> {
        (self.recipe().algorithms)()
    }

    pub fn shape_data(self, spec: &mut DataSpec) -> Result<(), LearnError> {
        (self.recipe().shape_data)(spec)
    }

    /// Refuses an algorithm that trains another kind of network.
    pub fn admit(self, algorithm: &Algorithm) -> Result<(), LearnError> {
        let own: Vec<_> = self.algorithms().iter().map(|info| info.name).collect();
        if own.contains(&algorithm.name()) {
            return Ok(());
        }
        let choices = listed(own, 30);
        Err(LearnError::WrongAlgorithm { algorithm: algorithm.name(), kind: self.name(), choices })
    }
}

impl Design {
    /// Fills in everything that was left open, from the data.
    pub fn complete(
        &mut self,
        algorithm: Option<Algorithm>,
        data: &Dataset,
    ) -> Result<Choices, LearnError> {
        series::suit_kind(self, data)?;
        algorithm.iter().try_for_each(|algorithm| self.kind.admit(algorithm))?;
        let recipe = self.kind.recipe();
        if let Some(option) = self.given().find(|option| !recipe.options.contains(option)) {
            return Err(LearnError::UnusedOption { option, kind: recipe.name });
        }
        if self.members.is_some_and(|count| !(2..=MOST_MEMBERS).contains(&count)) {
            let problem = format!("a committee has 2 to {MOST_MEMBERS} members");
            return Err(LearnError::TooLarge { problem, way_out: "change --members" });
        }
        (recipe.choose)(self, algorithm, data)
    }
}

impl AnyLearner {
    /// The untrained learner of a completed design.
    pub fn build(spec: LearnerSpec, token: &CancelToken) -> Result<Self, LearnError> {
        match spec.design.members {
            Some(count) => Ok(Self::Committee(Box::new(Committee::new(spec, count, token)?))),
            None => Self::build_single(spec, token),
        }
    }

    pub(super) fn build_single(spec: LearnerSpec, token: &CancelToken) -> Result<Self, LearnError> {
        (spec.design.kind.recipe().build)(spec, token)
    }
}

impl FromStr for Kind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::all()
            .find(|kind| kind.name().eq_ignore_ascii_case(text))
            .ok_or_else(|| suggest(text, Self::all().map(Self::name)))
    }
}
