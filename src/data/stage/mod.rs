//! The fitted stages that a numeric column passes through on its way to the net, and back.
//!
//! A stage is one file that implements [`Transform`], and one line in the list here. Its fields
//! are what a model stores. Every export follows, as a stage lowers itself by running on a
//! [`Formula`] in place of a number. Start with `log.rs`, which is a typical stage;
//! `codec/training_values.rs` chooses the stages of each column.

mod affine;
mod bounds;
mod formula;
mod linked;
mod log;
mod scale;
mod soft_clip;
mod turn;

use serde::{Deserialize, Serialize};

pub use self::affine::Affine;
pub use self::bounds::Bounds;
pub use self::formula::{Formula, Function, Real};
pub use self::linked::Linked;
pub use self::log::Log;
pub use self::scale::Scale;
pub use self::soft_clip::SoftClip;
pub use self::turn::Turn;

/// A function of one number that can be undone.
pub trait Transform {
    /// From the user's side towards the net's.
    fn apply<T: Real>(&self, value: T) -> T;
    /// From the net's side towards the user's.
    fn invert<T: Real>(&self, value: T) -> T;
    /// Whether a stage that was loaded makes sense.
    fn is_sound(&self) -> bool;

    /// Whether `apply` leaves every value from `min` to `max` as it is. If so, a column's stages
    /// may still come to one affine map.
    fn is_identity_between(&self, _min: f64, _max: f64) -> bool {
        false
    }
}

macro_rules! stages {
    ($($stage:ident),*) => {
        /// Any one stage, as a model stores it.
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        pub enum Stage {
            $($stage($stage),)*
        }

        impl Transform for Stage {
            #[inline]
            fn apply<T: Real>(&self, value: T) -> T {
                match self {
                    $(Self::$stage(stage) => stage.apply(value),)*
                }
            }

            #[inline]
            fn invert<T: Real>(&self, value: T) -> T {
                match self {
                    $(Self::$stage(stage) => stage.invert(value),)*
                }
            }

            fn is_sound(&self) -> bool {
                match self {
                    $(Self::$stage(stage) => stage.is_sound(),)*
                }
            }

            fn is_identity_between(&self, min: f64, max: f64) -> bool {
                match self {
                    $(Self::$stage(stage) => stage.is_identity_between(min, max),)*
                }
            }
        }
    };
}

stages!(Affine, Bounds, Log, SoftClip, Linked, Turn);

/// Stages one after another.
impl Transform for [Stage] {
    #[inline]
    fn apply<T: Real>(&self, value: T) -> T {
        self.iter().fold(value, |value, stage| stage.apply(value))
    }

    #[inline]
    fn invert<T: Real>(&self, value: T) -> T {
        self.iter().rfold(value, |value, stage| stage.invert(value))
    }

    fn is_sound(&self) -> bool {
        // Each stage may multiply the size of a formula.
        const MOST_STAGES: usize = 6;
        self.len() <= MOST_STAGES && self.iter().all(Stage::is_sound)
    }

    fn is_identity_between(&self, min: f64, max: f64) -> bool {
        self.iter().all(|stage| stage.is_identity_between(min, max))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLIP: SoftClip = SoftClip { low: -1.0, high: 3.0, width: 2.0 };

    #[test]
    fn stages_are_undone_and_lower_to_what_they_compute() {
        let stages = [
            Stage::Log(Log { least: 1e-3 }),
            Stage::SoftClip(CLIP),
            Stage::Affine(Affine { gain: 4.0, offset: 1.0 }),
        ];
        for value in [0.01, 0.5, 7.0, 1e6] {
            let scaled = stages.apply(value);
            assert!((stages.invert(scaled) / value - 1.0).abs() < 1e-12);
            let value_at = |formula: Formula, x: f64| formula.value(&|_| x, &Function::of);
            assert_eq!(value_at(stages.apply(Formula::X), value), scaled);
            assert_eq!(value_at(stages.invert(Formula::X), scaled), stages.invert(scaled));
        }
    }

    #[test]
    fn a_soft_clip_changes_nothing_inside_and_grows_as_a_log_outside() {
        assert_eq!([-1.0, 0.1, 3.0].map(|value| CLIP.apply(value)), [-1.0, 0.1, 3.0]);
        assert_eq!(CLIP.apply(5.0), 3.0 + 2.0 * 2f64.ln());
        assert_eq!(CLIP.apply(-7.0), -1.0 - 2.0 * 4f64.ln());
    }
}
