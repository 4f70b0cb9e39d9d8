//! The rows that a system runs through.

use std::ops::Range;

use faer::MatRef;

/// Scaled values in time order, one record after another. An output that is not known is NaN.
#[derive(Clone, Copy)]
pub struct Signals<'a> {
    pub inputs: MatRef<'a, f64>,
    pub outputs: MatRef<'a, f64>,
}

/// Rows of one record to run free through. Those from `start` up to them are the warm-up, in which
/// the system sees the true outputs.
#[derive(Clone, Debug, PartialEq)]
pub struct Stretch {
    pub start: usize,
    pub free: Range<usize>,
}

impl Stretch {
    /// A whole record, with no warm-up.
    pub fn whole(rows: Range<usize>) -> Self {
        Self { start: rows.start, free: rows }
    }

    /// With a warm-up of no more than this many rows.
    pub fn trimmed(&self, warm_up: usize) -> Self {
        let start = self.free.start.saturating_sub(warm_up).max(self.start);
        Self { start, free: self.free.clone() }
    }

    /// In nearly equal pieces of at most `longest` free rows, each with its own warm-up.
    pub fn pieces(&self, warm_up: usize, longest: usize) -> impl Iterator<Item = Self> {
        let count = self.free.len().div_ceil(longest);
        let edge = move |piece: usize| self.free.start + piece * self.free.len() / count;
        let piece = move |piece| Self { start: self.start, free: edge(piece)..edge(piece + 1) };
        (0..count).map(piece).map(move |piece| piece.trimmed(warm_up))
    }
}

/// The number of free rows.
pub fn rows_in(stretches: &[Stretch]) -> usize {
    stretches.iter().map(|stretch| stretch.free.len()).sum()
}

/// Evenly spaced stretches that hold about `rows` free rows, or all if they hold no more.
pub fn thinned(stretches: &[Stretch], rows: usize) -> Vec<Stretch> {
    let all = stretches.len();
    let kept = all.saturating_mul(rows).div_ceil(rows_in(stretches).max(1)).min(all);
    (0..kept).map(|place| stretches[(2 * place + 1) * all / (2 * kept)].clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_piece_warms_up_on_the_rows_before_it() {
        let pieces: Vec<_> = Stretch { start: 8, free: 10..30 }.pieces(5, 12).collect();
        assert_eq!(
            pieces,
            [Stretch { start: 8, free: 10..20 }, Stretch { start: 15, free: 20..30 }]
        );
    }
}
