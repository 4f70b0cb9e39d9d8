//! Limited-memory BFGS: d = −H·g, where H is (s·y/y·y)·I after BFGS updates by the last few steps.
//! Two loops over those steps apply H without forming it.
//! Nocedal and Wright, *Numerical Optimization*, section 7.2.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::math::optim::Info;
use crate::math::optim::descent::{Direction, LOOSE_BETA, LastStep};
use crate::math::optim::line_search::ALPHA;
use crate::math::optim::settings::{DECAY, Settings};
use crate::math::vector::{add, dot, scaled, squared_norm};
use crate::setting::{Setting, Step};

const MEMORY: Setting =
    Setting::new("memory", 10.0, [1.0, 1000.0], Step::Count, "How many past steps shape the next");

/// Remembers the last few s and y.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LimitedBfgs {
    /// The newest first.
    pairs: VecDeque<Pair>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Pair {
    step: Vec<f64>,
    gradient_change: Vec<f64>,
}

impl Direction for LimitedBfgs {
    const INFO: Info = Info {
        name: "lbfgs",
        aliases: &["l-bfgs"],
        about: "Limited-memory BFGS: quasi-Newton for nets too large for lm",
        settings: &[MEMORY, ALPHA, LOOSE_BETA, DECAY],
        min_grad: 1e-6,
        ..Info::CONJUGATE
    };
    const IS_NEWTON: bool = true;

    fn next(&mut self, last: &LastStep, settings: &Settings) -> Option<Vec<f64>> {
        // A pair without positive curvature would let H point uphill.
        if dot(&last.s, &last.y) > 0.0 {
            self.pairs.push_front(Pair { step: last.s.clone(), gradient_change: last.y.clone() });
        }
        self.pairs.truncate(settings.of(&MEMORY) as usize);
        let newest = self.pairs.front()?;

        let mut direction = scaled(-1.0, last.g);
        let mut removed = Vec::with_capacity(self.pairs.len());
        for Pair { step: s, gradient_change: y } in &self.pairs {
            let sy = dot(s, y);
            let share = dot(s, &direction) / sy;
            add(&mut direction, -share, y);
            removed.push((s, y, sy, share));
        }
        let curvature = dot(&newest.step, &newest.gradient_change);
        direction = scaled(curvature / squared_norm(&newest.gradient_change), &direction);
        for (s, y, sy, share) in removed.into_iter().rev() {
            let correction = share - dot(y, &direction) / sy;
            add(&mut direction, correction, s);
        }
        Some(direction)
    }
}
