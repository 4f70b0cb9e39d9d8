//! A stretch of the history, ready to draw.

use std::ops::RangeInclusive;

use crate::protocol::{Bucket, Curve, Span, Track};

/// The epochs on show, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    pub first: u64,
    pub last: u64,
}

impl Window {
    const NARROWEST: u64 = 8;

    pub fn span(self) -> u64 {
        self.last - self.first
    }

    pub fn contains(self, epoch: u64) -> bool {
        (self.first..=self.last).contains(&epoch)
    }

    /// A window of `span` around `centre` within the epochs up to `end`; none if that is all of them.
    pub fn around(centre: u64, span: u64, end: u64) -> Option<Self> {
        let span = span.max(Self::NARROWEST);
        let first =
            centre.saturating_sub(span / 2).min(end.checked_sub(span).filter(|&rest| rest > 0)?);
        Some(Self { first, last: first + span })
    }

    /// The epochs here that `curve` holds too coarsely for a chart of `dots` across.
    pub fn blurred(self, curve: &Curve, dots: u64) -> Option<RangeInclusive<u64>> {
        let coarse = |bucket: &&Bucket| bucket.last - bucket.first > self.span() / dots;
        let coarse: Vec<_> = overlapping(curve, self).filter(coarse).collect();
        Some(coarse.first()?.first.max(self.first)..=coarse.last()?.last.min(self.last))
    }
}

fn overlapping(curve: &Curve, window: Window) -> impl Iterator<Item = &Bucket> + Clone {
    curve.buckets().iter().filter(move |b| b.last >= window.first && b.first <= window.last)
}

/// The buckets in a window, from `detail` where it has them.
pub fn visible<'a>(curve: &'a Curve, detail: &'a Curve, window: Window) -> Vec<&'a Bucket> {
    let (coarse, fine) = (overlapping(curve, window), overlapping(detail, window));
    let (Some(first), Some(last)) = (fine.clone().next(), fine.clone().last()) else {
        return coarse.collect();
    };
    let before = coarse.clone().filter(|bucket| bucket.last < first.first);
    before.chain(fine).chain(coarse.filter(|bucket| bucket.first > last.last)).collect()
}

/// A track's value at each bucket's last epoch. A gap breaks the line.
pub fn trace<'a>(
    buckets: &'a [&Bucket],
    track: Track,
) -> impl Iterator<Item = Option<(u64, Span)>> + Clone + 'a {
    buckets.iter().map(move |bucket| Some((bucket.last, bucket.span(track)?)))
}
