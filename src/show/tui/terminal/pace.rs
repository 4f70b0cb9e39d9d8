//! How many bytes may be sent, and when, so that the link is used and little ever waits in it.
//!
//! A write returns as soon as SSH has taken it, and so says nothing of the link. Each batch of
//! bytes therefore ends in a question that the terminal answers. As in TCP Vegas, the bytes that
//! may be unanswered are a window, which is set to what the link carries in a bare round trip and
//! [`QUEUE`].

use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// How long a byte may wait behind others.
const QUEUE: Duration = Duration::from_millis(200);
/// In bytes, as are the next two. It is half a second of the slowest link that is catered for.
const FIRST_WINDOW: usize = 3000;
const LEAST_WINDOW: usize = 600;
/// A smaller batch would be mostly its own frame and question.
const LEAST_BATCH: usize = 300;
/// A terminal that has not answered its first question by now is taken for one that never will.
const FIRST_ANSWER: Duration = Duration::from_millis(500);
/// An answer may be lost, so after this long one more small batch goes out.
const OVERDUE: Duration = Duration::from_secs(2);
/// In bytes a second.
const UNANSWERED_CAP: f64 = 18_000.0;
const LOW_BANDWIDTH_CAP: f64 = 2_400.0;
const SHORTEST_FRAME: Duration = Duration::from_millis(33);
const SHORTEST_LOW_BANDWIDTH_FRAME: Duration = Duration::from_millis(250);
/// One costly frame, such as that of a new table of rows, does not hold up the numbers.
const LONGEST_FRAME: Duration = Duration::from_millis(300);
/// Questions are told apart by a column of the screen, and every usable screen has these.
const MARKS: u16 = 32;

/// What is known of the link to the terminal.
pub struct Pace {
    is_low_bandwidth: bool,
    opened: Instant,
    /// The oldest first.
    unanswered: VecDeque<Batch>,
    last_mark: u16,
    /// None until the terminal has answered.
    shortest_trip: Option<Duration>,
    window: usize,
    /// When a cap on the rate next allows a batch.
    capped_until: Instant,
}

struct Batch {
    mark: u16,
    sent: Instant,
    bytes: usize,
    /// Its bytes, and those that were unanswered before it.
    in_flight: usize,
}

impl Pace {
    /// With nothing sent yet.
    pub fn new(is_low_bandwidth: bool, now: Instant) -> Self {
        Self {
            is_low_bandwidth,
            opened: now,
            unanswered: VecDeque::new(),
            last_mark: 0,
            shortest_trip: None,
            window: FIRST_WINDOW,
            capped_until: now,
        }
    }

    /// When a batch may next go, unless an answer comes sooner. One that `is_awaited` by the user
    /// is free of any cap, but not of the window.
    pub fn ready_at(&self, now: Instant, is_awaited: bool) -> Instant {
        let is_full = self.free() < LEAST_BATCH;
        let by_window = self.given_up_at().filter(|_| is_full).unwrap_or(now);
        let is_capped = self.cap().is_some() && !is_awaited;
        if is_capped { by_window.max(self.capped_until) } else { by_window }
    }

    /// The bytes that a batch may have, once it may go.
    pub fn room(&self, now: Instant, is_awaited: bool) -> usize {
        let is_silent = self.shortest_trip.is_none() && now >= self.opened + FIRST_ANSWER;
        // With several batches under way, the link does not idle while an answer comes back.
        let part = self.free().min(self.window / 3).max(LEAST_BATCH);
        let by_window = if is_silent { usize::MAX } else { part };
        let cap = self.cap().filter(|_| !is_awaited);
        cap.map_or(by_window, |cap| by_window.min((cap * QUEUE.as_secs_f64()) as usize))
    }

    /// Counts a batch, and gives the mark for its question. A terminal is asked only once until it
    /// has answered.
    pub fn spend(&mut self, bytes: usize, now: Instant) -> Option<u16> {
        if let Some(cap) = self.cap() {
            self.capped_until = now + Duration::from_secs_f64(bytes as f64 / cap);
        }
        let in_flight = self.in_flight() + bytes;
        if self.shortest_trip.is_none()
            && let Some(first) = self.unanswered.front_mut()
        {
            first.bytes += bytes;
            return None;
        }
        self.last_mark = self.last_mark % MARKS + 1;
        self.unanswered.push_back(Batch { mark: self.last_mark, sent: now, bytes, in_flight });
        Some(self.last_mark)
    }

    /// The terminal has taken the batch with this mark, and so all before it.
    pub fn take_answer(&mut self, mark: u16, now: Instant) {
        let Some(at) = self.unanswered.iter().position(|batch| batch.mark == mark) else { return };
        let Batch { sent, in_flight, .. } = self.unanswered[at];
        self.unanswered.drain(..=at);
        let trip = now - sent;
        let shortest = self.shortest_trip.map_or(trip, |shortest| shortest.min(trip));
        self.shortest_trip = Some(shortest);

        // It grows only as far as it has been tried, and one hiccup does not close it.
        let spare_time = (shortest + QUEUE).div_duration_f64(trip).min(4.0);
        let fitting = (in_flight as f64 * spare_time) as usize;
        let least = if spare_time >= 1.0 { self.window } else { self.window / 2 };
        self.window = fitting.max(least).max(LEAST_WINDOW);
    }

    /// When to stop waiting for the answers that are due, if any are.
    pub fn given_up_at(&self) -> Option<Instant> {
        let patience = if self.shortest_trip.is_some() { OVERDUE } else { FIRST_ANSWER };
        Some(self.unanswered.back()?.sent + patience)
    }

    /// The time from one frame to the next, if `bytes` in each are to take a third of the link.
    pub fn frame_period(&self, bytes: usize) -> Duration {
        let trip = self.shortest_trip.unwrap_or_default() + QUEUE;
        let measured = self.window as f64 / trip.as_secs_f64();
        let rate = self.cap().map_or(measured, |cap| cap.min(measured));
        let shortest =
            if self.is_low_bandwidth { SHORTEST_LOW_BANDWIDTH_FRAME } else { SHORTEST_FRAME };
        Duration::from_secs_f64(3.0 * bytes as f64 / rate).clamp(shortest, LONGEST_FRAME)
    }

    fn cap(&self) -> Option<f64> {
        if self.is_low_bandwidth {
            return Some(LOW_BANDWIDTH_CAP);
        }
        self.shortest_trip.is_none().then_some(UNANSWERED_CAP)
    }

    fn in_flight(&self) -> usize {
        self.unanswered.iter().map(|batch| batch.bytes).sum()
    }

    fn free(&self) -> usize {
        self.window.saturating_sub(self.in_flight())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECONDS: u64 = 20;
    /// The most that a screen ever has to send at once.
    const SCREEN: usize = 40_000;

    /// Sends all that the pace allows down a simulated link, in simulated time. Gives the bytes a
    /// second, and the longest that any waited. `is_answered` is told each question's number.
    fn flood(
        is_low_bandwidth: bool,
        (rate, trip_millis): (f64, u64),
        is_answered: fn(usize) -> bool,
    ) -> (f64, f64) {
        let start = Instant::now();
        let mut pace = Pace::new(is_low_bandwidth, start);
        let mut answers = VecDeque::new();
        let mut questions = 0;
        let mut drained = start;
        let mut total = 0;
        let mut longest_wait = Duration::ZERO;
        for now in (0..SECONDS * 1000).map(|millis| start + Duration::from_millis(millis)) {
            while let Some((_, mark)) = answers.pop_front_if(|(due, _)| *due <= now) {
                pace.take_answer(mark, now);
            }
            if pace.ready_at(now, false) > now {
                continue;
            }
            let bytes = if now == start { 0 } else { pace.room(now, false).min(SCREEN) };
            total += bytes;
            drained = drained.max(now) + Duration::from_secs_f64(bytes as f64 / rate);
            longest_wait = longest_wait.max(drained - now);
            if let Some(mark) = pace.spend(bytes, now) {
                if is_answered(questions) {
                    answers.push_back((drained + Duration::from_millis(trip_millis), mark));
                }
                questions += 1;
            }
        }
        (total as f64 / SECONDS as f64, longest_wait.as_secs_f64())
    }

    #[test]
    fn any_link_is_well_used_and_holds_under_a_second() {
        for link in [(6e3, 1), (6e3, 80), (6e3, 300), (1e5, 40), (2e6, 1), (2e6, 100)] {
            let (rate, longest_wait) = flood(false, link, |_| true);
            assert!(rate > 0.9 * link.0 && longest_wait < 1.0, "{link:?}: {rate}, {longest_wait}");
        }
    }

    #[test]
    fn a_costly_frame_delays_the_next_only_so_long() {
        let pace = Pace::new(false, Instant::now());
        assert_eq!(
            [0, SCREEN].map(|bytes| pace.frame_period(bytes)),
            [SHORTEST_FRAME, LONGEST_FRAME]
        );
    }

    #[test]
    fn low_bandwidth_keeps_its_cap_on_a_quick_link() {
        let (rate, _) = flood(true, (2e6, 1), |_| true);
        assert!((rate / LOW_BANDWIDTH_CAP - 1.0).abs() < 0.02, "{rate}");
    }

    #[test]
    fn a_terminal_that_never_answers_gets_a_fixed_rate() {
        let (rate, _) = flood(false, (2e6, 1), |_| false);
        assert!((rate / UNANSWERED_CAP - 1.0).abs() < 0.05, "{rate}");
    }

    #[test]
    fn a_lost_answer_is_got_over_and_a_stalled_link_is_not_filled() {
        assert!(flood(false, (1e5, 40), |question| question != 5).0 > 5e4);
        assert!(flood(false, (1e5, 40), |question| question == 0).0 < 500.0);
    }
}
