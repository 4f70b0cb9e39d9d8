//! The error surface as a contour map: its bands, and the words and places for its paths.

use crate::math::stats::{evenly, quantile, sorted};
use crate::run::protocol::{ErrorSurface, Grid, PlaneKind, RefusedMove, Spot, WeightPath};
use crate::text::brief;

/// The spots of a path that are tried for its label.
const MOST_CANDIDATES: usize = 48;

impl ErrorSurface {
    /// The losses at which each of `count` bands gives way to the next. The lower a band, the less
    /// of the map it covers, so that the floor of a valley shows.
    pub fn contours(&self, count: usize) -> Vec<f64> {
        let losses = sorted(self.losses.iter().map(|&loss| f64::from(loss.min(f32::MAX))));
        (1..count).map(|band| quantile(&losses, (band as f64 / count as f64).powi(2))).collect()
    }

    /// The band of a grid point, from 0 for the lowest.
    pub fn band(&self, point: usize, contours: &[f64]) -> usize {
        contours.partition_point(|&contour| contour < f64::from(self.losses[point].min(f32::MAX)))
    }

    /// How far to trust it, in a few words.
    pub fn remark(&self) -> String {
        match self.kind {
            PlaneKind::Exact if self.sampled_rows.is_none() => "exact".into(),
            PlaneKind::Exact => "on a sample".into(),
            PlaneKind::Slice => "a slice".into(),
            PlaneKind::Fitted(share) => format!("{:.0}% of path", share * 100.0),
        }
    }

    /// A path's algorithm, and the settings that tell it from that algorithm's other paths.
    pub fn label(&self, path: &WeightPath) -> String {
        let alike = self.paths.iter().filter(|other| other.algorithm == path.algorithm);
        let alike = alike.filter(|other| other.epochs > 0);
        let is_telling =
            |setting: &&String| alike.clone().any(|other| !other.settings.contains(setting));
        let words = [&path.algorithm].into_iter().chain(path.settings.iter().filter(is_telling));
        Vec::from_iter(words.map(String::as_str)).join(" ")
    }

    /// Where a path is furthest from the others, or from its own ends if there are none.
    pub fn label_spot(&self, path: &WeightPath) -> Option<Spot> {
        let others = self.paths.iter().filter(|other| other.number != path.number);
        let ends = path.spots.first().into_iter().chain(path.spots.last()).copied();
        let crowd =
            Vec::from_iter(others.flat_map(candidates).chain(ends).map(|at| self.shares(at)));
        let room = |&spot: &Spot| {
            let (x, y) = self.shares(spot);
            crowd.iter().map(|other| (other.0 - x).hypot(other.1 - y)).fold(f64::MAX, f64::min)
        };
        let inside = candidates(path).filter(|&spot| self.holds(spot));
        inside.max_by(|a, b| room(a).total_cmp(&room(b)))
    }

    /// Whether a spot lies on the map.
    pub fn holds(&self, spot: Spot) -> bool {
        let (x, y) = self.shares(spot);
        [x, y].iter().all(|share| (0.0..=1.0).contains(share))
    }

    /// Where the way from a spot on the map towards `to` ends: there, or at the edge.
    pub fn towards(&self, from: Spot, to: Spot) -> Spot {
        let reach = |grid: Grid, from: f64, to: f64| {
            let end = to.clamp(grid.low, grid.high);
            if end == to { 1.0 } else { (end - from) / (to - from) }
        };
        between(from, to, reach(self.axes[0], from.0, to.0).min(reach(self.axes[1], from.1, to.1)))
    }

    /// A path's steps, as far as they lie on the map.
    pub fn steps(&self, path: &WeightPath) -> impl Iterator<Item = [Spot; 2]> {
        path.spots.array_windows().filter_map(|&[from, to]| {
            match (self.holds(from), self.holds(to)) {
                (true, _) => Some([from, self.towards(from, to)]),
                (false, true) => Some([self.towards(to, from), to]),
                (false, false) => None,
            }
        })
    }

    fn shares(&self, (x, y): Spot) -> Spot {
        let share = |grid: Grid, value: f64| (value - grid.low) / (grid.high - grid.low);
        (share(self.axes[0], x), share(self.axes[1], y))
    }
}

impl RefusedMove {
    /// Such as `mu 0.01`.
    pub fn label(&self) -> String {
        format!("mu {}", brief(self.mu))
    }
}

fn between(from: Spot, to: Spot, share: f64) -> Spot {
    (from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share)
}

/// The middles of some of a path's steps.
fn candidates(path: &WeightPath) -> impl Iterator<Item = Spot> {
    let steps = evenly(path.spots.len().saturating_sub(1), MOST_CANDIDATES);
    steps.map(|at| between(path.spots[at], path.spots[at + 1], 0.5))
}
