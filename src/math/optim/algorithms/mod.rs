//! The list of algorithms. A new one is a file here and a line below.

use serde::{Deserialize, Serialize};

use super::algorithm::{Algorithm, CostedPoint, DeltaRule, EpochContext, Move};
use super::descent::Descent;
use super::settings::{MOST_SETTINGS, Settings};
use super::{Info, Point};
use crate::cancel::Cancelled;
use crate::setting::Setting;

/// Makes the list into an enum of states that can be stored, and passes the trait's calls on.
macro_rules! algorithms {
    ($($variant:ident($state:ty),)*) => {
        const INFOS: &[&Info] = &[$(&<$state>::INFO),*];

            $(const _: () = assert!(<$state>::INFO.settings.len() <= MOST_SETTINGS, "raise MOST_SETTINGS");)*

            /// The state of any algorithm in the list.
            #[derive(Clone, Debug, Serialize, Deserialize)]
        #[expect(clippy::large_enum_variant, reason = "a learner holds just one")]
        pub enum AnyAlgorithm {
            $($variant($state),)*
        }

        impl AnyAlgorithm {
            /// The state before any step.
            pub fn start(info: &Info) -> Self {
                $(if info.name == <$state>::INFO.name {
                    return Self::$variant(Default::default());
                })*
                unreachable!("every `Info` comes from this list")
            }

            pub fn info(&self) -> &'static Info {
                match self { $(Self::$variant(_) => &<$state>::INFO,)* }
            }

            pub fn starting_settings(&self) -> &'static [Setting] {
                match self { $(Self::$variant(_) => <$state>::STARTING_SETTINGS,)* }
            }

            pub fn step(
                &mut self,
                from: &CostedPoint,
                epoch: &mut EpochContext,
            ) -> Result<Move, Cancelled> {
                match self { $(Self::$variant(state) => state.step(from, epoch),)* }
            }

            pub fn former_values(&self) -> &'static [(Setting, f64)] {
                match self { $(Self::$variant(_) => <$state>::FORMER_VALUES,)* }
            }

            pub fn own_gradient(&self, point: &Point) -> Option<Vec<f64>> {
                match self { $(Self::$variant(state) => state.own_gradient(point),)* }
            }

            pub fn delta_rule(&self, settings: &Settings) -> Option<DeltaRule> {
                match self { $(Self::$variant(state) => state.delta_rule(settings),)* }
            }

            pub fn figures(&self) -> Vec<(&'static str, f64)> {
                match self { $(Self::$variant(state) => state.figures(),)* }
            }
        }
    };
}

/// Every algorithm, in a menu's order.
pub fn all() -> impl Iterator<Item = &'static Info> {
    INFOS.iter().copied()
}

// Declared outside the macro, where rustfmt can find them.
mod adam;
mod anneal;
mod bfg;
pub mod br;
mod cgb;
mod cgf;
mod cgp;
mod dbd;
mod ekf;
mod fastlm;
mod gd;
mod gda;
mod gdm;
mod gdx;
mod irprop;
mod lbfgs;
mod lm;
mod oss;
mod quickprop;
mod rprop;
mod scg;
mod sgd;

algorithms! {
    Lm(lm::Lm),
    Fastlm(fastlm::FastLm),
    Br(br::Br),
    Sgd(sgd::Sgd),
    Gd(gd::Gd),
    Gdm(gdm::Gdm),
    Gda(gda::Gda),
    Gdx(gdx::Gdx),
    Rprop(rprop::Rprop),
    Irprop(irprop::Irprop),
    Scg(scg::Scg),
    Cgf(Descent<cgf::FletcherReeves>),
    Cgp(Descent<cgp::PolakRibiere>),
    Cgb(Descent<cgb::PowellBeale>),
    Bfg(Descent<bfg::Bfgs>),
    Oss(Descent<oss::OneStepSecant>),
    Lbfgs(Descent<lbfgs::LimitedBfgs>),
    Adam(adam::Adam),
    Quickprop(quickprop::Quickprop),
    Dbd(dbd::DeltaBarDelta),
    Ekf(ekf::Kalman),
    Anneal(anneal::Anneal),
}
