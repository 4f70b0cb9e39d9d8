//! Shares the link's bytes between the curve, which is cheap to draw and should be fluid, and the
//! pictures of a new snapshot, which are costly.

use std::time::{Duration, Instant};

const BYTES_PER_SECOND: f64 = 18_000.0;
const LOW_BANDWIDTH_BYTES_PER_SECOND: f64 = 2_400.0;
/// The part of those that the frames without a new snapshot may take.
const CURVE_SHARE: f64 = 0.35;
const SHORTEST_FRAME: Duration = Duration::from_millis(66);
const SHORTEST_LOW_BANDWIDTH_FRAME: Duration = Duration::from_millis(250);

/// When the next frame may be drawn that no key asked for, and the next with a new snapshot.
pub struct ByteBudget {
    pub next_frame: Instant,
    pub next_snapshot: Instant,
    bytes_per_second: f64,
    shortest_frame: Duration,
}

impl ByteBudget {
    /// With nothing spent yet.
    pub fn new(is_low_bandwidth: bool) -> Self {
        Self {
            next_frame: Instant::now(),
            next_snapshot: Instant::now(),
            bytes_per_second: if is_low_bandwidth {
                LOW_BANDWIDTH_BYTES_PER_SECOND
            } else {
                BYTES_PER_SECOND
            },
            shortest_frame: if is_low_bandwidth {
                SHORTEST_LOW_BANDWIDTH_FRAME
            } else {
                SHORTEST_FRAME
            },
        }
    }

    /// Counts a frame. One that is costly, as it has a new snapshot or answers a key, delays the
    /// next snapshot and not the curve.
    pub fn spend(&mut self, bytes: usize, is_costly: bool) {
        let now = Instant::now();
        let cost = Duration::from_secs_f64(bytes as f64 / self.bytes_per_second);
        if is_costly {
            self.next_snapshot = now + cost.div_f64(1.0 - CURVE_SHARE);
            self.next_frame = now + self.shortest_frame;
        } else {
            self.next_frame = now + cost.div_f64(CURVE_SHARE).max(self.shortest_frame);
        }
    }
}
