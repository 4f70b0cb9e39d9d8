//! A stretch of the history, ready to draw.

use std::ops::RangeInclusive;

use crate::run::protocol::{Bucket, Curve, Span, Track};

/// The epochs on show, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub first: u64,
    pub last: u64,
}

impl Window {
    const NARROWEST: u64 = 8;

    /// From the first epoch to the last.
    pub fn span(self) -> u64 {
        self.last - self.first
    }

    /// Whether the epoch is on show.
    pub fn contains(self, epoch: u64) -> bool {
        (self.first..=self.last).contains(&epoch)
    }

    /// A window of `span` around `centre` within the epochs up to `end`; none if that is all of
    /// them.
    pub fn around(centre: u64, span: u64, end: u64) -> Option<Self> {
        let span = span.max(Self::NARROWEST);
        if span >= end {
            return None;
        }
        let first = centre.saturating_sub(span / 2).min(end - span);
        Some(Self { first, last: first + span })
    }

    /// The epochs here that `curve` holds too coarsely for a chart of `dots` across.
    pub fn too_coarse(self, curve: &Curve, dots: u64) -> Option<RangeInclusive<u64>> {
        let is_coarse = |bucket: &&Bucket| bucket.last - bucket.first > self.span() / dots;
        let coarse: Vec<_> = overlapping(curve, self).filter(is_coarse).collect();
        let first = coarse.first()?.first.max(self.first);
        let last = coarse.last()?.last.min(self.last);
        Some(first..=last)
    }
}

fn overlapping(curve: &Curve, window: Window) -> impl Iterator<Item = &Bucket> + Clone {
    curve.buckets().iter().filter(move |b| b.last >= window.first && b.first <= window.last)
}

/// The buckets in a window, from `detail` where it has them.
pub fn visible<'a>(curve: &'a Curve, detail: &'a Curve, window: Window) -> Vec<&'a Bucket> {
    let coarse = overlapping(curve, window);
    let fine: Vec<&Bucket> = overlapping(detail, window).collect();
    let Some((&first, &last)) = fine.first().zip(fine.last()) else { return coarse.collect() };
    let before = coarse.clone().filter(|bucket| bucket.last < first.first);
    let after = coarse.filter(|bucket| bucket.first > last.last);
    before.chain(fine).chain(after).collect()
}

/// A track's value at each bucket's last epoch. A gap breaks the line.
pub fn trace<'a>(
    buckets: &'a [&Bucket],
    track: Track,
) -> impl Iterator<Item = Option<(u64, Span)>> + Clone + 'a {
    buckets.iter().map(move |bucket| Some((bucket.last, bucket.span(track)?)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::run::protocol::Row;

    fn curve(epochs: RangeInclusive<u64>) -> Curve {
        let mut curve = Curve::default();
        for epoch in epochs {
            curve.push(&Row { epoch, ..Row::default() });
        }
        curve
    }

    #[test]
    fn a_window_stays_within_the_run() {
        assert_eq!(Window::around(2, 20, 100), Some(Window { first: 0, last: 20 }));
        assert_eq!(Window::around(99, 20, 100), Some(Window { first: 80, last: 100 }));
        assert_eq!(Window::around(50, 100, 100), None);
    }

    #[test]
    fn detail_takes_the_place_of_coarse_buckets() {
        let in_fours = curve(0..=4095);
        let window = Window { first: 100, last: 115 };
        assert_eq!(window.too_coarse(&in_fours, 240), Some(100..=115));
        let detail = curve(104..=107);
        let firsts: Vec<u64> =
            visible(&in_fours, &detail, window).iter().map(|bucket| bucket.first).collect();
        assert_eq!(firsts, [100, 104, 105, 106, 107, 108, 112]);
    }
}
