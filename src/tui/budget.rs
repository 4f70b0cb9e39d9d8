//! Shares the link's bytes between the curve, which is cheap and should be fluid, and the pictures
//! of the model, which are dear.

use std::time::{Duration, Instant};

const BYTES_PER_SECOND: f64 = 18_000.0;
const FRUGAL_BYTES_PER_SECOND: f64 = 2_400.0;
/// The part of those that the frames without a new picture may take.
const CURVE_SHARE: f64 = 0.35;
const SHORTEST_FRAME: Duration = Duration::from_millis(66);
const SHORTEST_FRUGAL_FRAME: Duration = Duration::from_millis(250);

/// When the link can bear more that no key asked for.
pub struct Budget {
    pub next_frame: Instant,
    pub next_picture: Instant,
    bytes_per_second: f64,
    shortest_frame: Duration,
}

impl Budget {
    pub fn new(is_frugal: bool) -> Self {
        Self {
            next_frame: Instant::now(),
            next_picture: Instant::now(),
            bytes_per_second: if is_frugal { FRUGAL_BYTES_PER_SECOND } else { BYTES_PER_SECOND },
            shortest_frame: if is_frugal { SHORTEST_FRUGAL_FRAME } else { SHORTEST_FRAME },
        }
    }

    /// A frame with a new picture, or one that answers a key, delays the next picture and not the curve.
    pub fn spend(&mut self, bytes: usize, is_dear: bool) {
        let now = Instant::now();
        let cost = Duration::from_secs_f64(bytes as f64 / self.bytes_per_second);
        if is_dear {
            self.next_picture = now + cost.div_f64(1.0 - CURVE_SHARE);
            self.next_frame = now + self.shortest_frame;
        } else {
            self.next_frame = now + cost.div_f64(CURVE_SHARE).max(self.shortest_frame);
        }
    }
}
