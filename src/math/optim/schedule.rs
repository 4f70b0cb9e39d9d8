//! How the learning rate moves as training goes on.
//!
//! With t the share of the way from the epoch at which the rate was last set to the epoch limit:
//!
//! ```text
//! cosine    lr·(0.01 + 0.99·(1 + cos πt)/2)        Loshchilov and Hutter, "SGDR", 2017
//! step      lr, then lr/10 from t = 1/2, and lr/100 from t = 3/4
//! plateau   halved after every 10 epochs with no new lowest training loss, down to lr/1024
//! ```

use std::f64::consts::PI;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::setting::{Setting, Step};

const COSINE_FLOOR: f64 = 0.01;
const PLATEAU_EPOCHS: u32 = 10;
const MOST_HALVINGS: i32 = 10;

/// Its words are those of [`Schedule`], in order.
pub static SCHEDULE: Setting =
    Setting::new("schedule", 0.0, [0.0, 3.0], Step::Word, "How the learning rate moves by itself")
        .with_words("constant plateau cosine step");

/// A rule for the learning rate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Schedule {
    #[default]
    Constant,
    Plateau,
    Cosine,
    Step,
}

impl Schedule {
    /// For a value of [`SCHEDULE`].
    pub fn of_value(value: f64) -> Self {
        let all = [Self::Constant, Self::Plateau, Self::Cosine, Self::Step];
        all.get(value as usize).copied().unwrap_or_default()
    }

    /// As [`SCHEDULE`] holds it.
    pub fn value(self) -> f64 {
        f64::from(self as u8)
    }

    /// Whether an algorithm with these settings has a rate that it leaves to a schedule.
    pub fn suits<'a>(settings: impl IntoIterator<Item = &'a Setting>) -> bool {
        settings.into_iter().any(|setting| setting.name == "lr" && !setting.adapts)
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&SCHEDULE.show(self.value()))
    }
}

/// A schedule under way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scheduler {
    pub schedule: Schedule,
    /// The epoch limit.
    pub last_epoch: u64,
    /// None until the first epoch after the rate was set.
    course: Option<Course>,
}

/// What has happened since the rate was set.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Course {
    first_epoch: u64,
    first_rate: f64,
    lowest_loss: f64,
    epochs_without_gain: u32,
    halvings: i32,
}

impl Scheduler {
    /// At its start.
    pub fn new(schedule: Schedule, last_epoch: u64) -> Self {
        Self { schedule, last_epoch, course: None }
    }

    /// The same, to begin from whatever the rate is by the next epoch.
    pub fn afresh(self) -> Self {
        Self { course: None, ..self }
    }

    /// The rate for the epoch after `epoch`, which was taken at `rate` and left this training `loss`.
    pub fn next_rate(&mut self, epoch: u64, rate: f64, loss: f64) -> f64 {
        let course = self.course.get_or_insert(Course {
            first_epoch: epoch.saturating_sub(1),
            first_rate: rate,
            lowest_loss: f64::MAX,
            epochs_without_gain: 0,
            halvings: 0,
        });
        let gone = epoch.saturating_sub(course.first_epoch) as f64;
        let t = (gone / self.last_epoch.saturating_sub(course.first_epoch).max(1) as f64).min(1.0);
        let factor = match self.schedule {
            Schedule::Constant => 1.0,
            Schedule::Plateau => course.plateau_factor(loss),
            Schedule::Cosine => COSINE_FLOOR + (1.0 - COSINE_FLOOR) * (1.0 + (PI * t).cos()) / 2.0,
            Schedule::Step if t < 0.5 => 1.0,
            Schedule::Step if t < 0.75 => 0.1,
            Schedule::Step => 0.01,
        };
        course.first_rate * factor
    }
}

impl Course {
    fn plateau_factor(&mut self, loss: f64) -> f64 {
        self.epochs_without_gain += 1;
        if loss < self.lowest_loss {
            self.lowest_loss = loss;
            self.epochs_without_gain = 0;
        } else if self.epochs_without_gain == PLATEAU_EPOCHS {
            self.halvings = MOST_HALVINGS.min(self.halvings + 1);
            self.epochs_without_gain = 0;
        }
        0.5f64.powi(self.halvings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rates that follow each of 40 epochs, from a rate of 1.
    fn rates(schedule: Schedule, loss: fn(u64) -> f64) -> Vec<f64> {
        let mut scheduler = Scheduler::new(schedule, 40);
        (1..=40).map(|epoch| scheduler.next_rate(epoch, 1.0, loss(epoch))).collect()
    }

    #[test]
    fn cosine_and_step_fall_to_a_hundredth_by_the_epoch_limit() {
        let cosine = rates(Schedule::Cosine, |_| 1.0);
        assert!((cosine[19] - 0.505).abs() < 1e-12 && cosine[39] == 0.01);
        let step = rates(Schedule::Step, |_| 1.0);
        assert_eq!([step[18], step[19], step[28], step[29]], [1.0, 0.1, 0.1, 0.01]);
    }

    #[test]
    fn only_a_loss_that_has_stopped_falling_halves_the_rate() {
        let stalled = rates(Schedule::Plateau, |_| 1.0);
        assert_eq!([stalled[9], stalled[10], stalled[20]], [1.0, 0.5, 0.25]);
        assert_eq!(rates(Schedule::Plateau, |epoch| 1.0 / epoch as f64)[39], 1.0);
    }
}
