//! An axis with round labels, linear or logarithmic.

/// Beyond these a span would overflow, or vanish.
const LARGEST: f64 = 1e300;
const SMALLEST: f64 = 1e-300;
/// The share of a chart's height that the data keeps when ticks are fitted to rows.
const LEAST_USED: f64 = 0.72;
/// A log axis over less than this factor would have too few round labels.
const SHORTEST_LOG_SPAN: f64 = 10.0;

/// A range of values, and those within it that get a label.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub low: f64,
    pub high: f64,
    pub log: bool,
    pub ticks: Vec<f64>,
}

/// The least and greatest of the finite values.
pub fn extent(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    let ranges = values.into_iter().filter(|value| value.is_finite()).map(|value| (value, value));
    ranges.reduce(|(low, high), (value, _)| (low.min(value), high.max(value)))
}

/// The smallest of 1, 2, 5, 10, 20 and so on that is at least `value`.
fn round_up(value: f64) -> f64 {
    let decade = 10f64.powf(value.log10().floor());
    let mut marks = [1.0, 2.0, 5.0].map(|mark| mark * decade).into_iter();
    marks.find(|&mark| mark >= value * (1.0 - 1e-9)).unwrap_or(10.0 * decade)
}

/// The ends of a log axis. They need no label, so they may be less round and waste less room.
fn round_outwards(low: f64, high: f64) -> (f64, f64) {
    let round_values = |near: f64| {
        let decade = 10f64.powf(near.log10().floor());
        [1.0, 1.5, 2.0, 3.0, 5.0, 7.0, 10.0].map(|factor| factor * decade).into_iter()
    };
    let below = round_values(low).rfind(|&value| value <= low);
    let above = round_values(high).find(|&value| value >= high);
    (below.unwrap_or(low), above.unwrap_or(high))
}

fn multiples(step: f64, low: f64, high: f64) -> Vec<f64> {
    let first = (low / step - 1e-9).ceil();
    // Adding 0 turns −0 into 0.
    let ticks = (0..200).map(|k| (first + f64::from(k)) * step + 0.0);
    ticks.take_while(|&tick| tick <= high + step * 1e-9).collect()
}

impl Axis {
    /// Spans just these values, with about `ticks` labels.
    pub fn linear((low, high): (f64, f64), ticks: usize) -> Self {
        let low = low.clamp(-LARGEST, LARGEST);
        let high = high.clamp(-LARGEST, LARGEST);
        let is_flat = high - low <= (low.abs() * 1e-9).max(SMALLEST);
        let flat_margin = if low.abs() < SMALLEST { 1.0 } else { low.abs() * 0.1 };
        let margin = if is_flat { flat_margin } else { 0.0 };
        let low = low - margin;
        let high = high + margin;
        let step = round_up((high - low) / ticks.max(2) as f64);
        Self { low, high, log: false, ticks: multiples(step, low, high) }
    }

    /// Reaches out to round values, so that it holds still while the data creeps.
    pub fn rounded(range: (f64, f64), ticks: usize) -> Self {
        let Self { low, high, .. } = Self::linear(range, ticks);
        let step = round_up((high - low) / 12.0);
        Self::linear(((low / step).floor() * step, (high / step).ceil() * step), ticks)
    }

    /// Whole numbers, such as epochs.
    pub fn counting(first: u64, last: u64, ticks: usize) -> Self {
        let mut axis = Self::linear((first as f64, last.max(first + 1) as f64), ticks);
        axis.ticks.retain(|tick| (tick - tick.round()).abs() < 1e-6);
        axis
    }

    /// Labelled at even distances: at powers of ten, and with room at 3 times those too. Over too
    /// short a span for that, the axis is linear.
    pub fn logarithmic((low, high): (f64, f64), ticks: usize) -> Self {
        let low = low.clamp(SMALLEST, LARGEST);
        let high = high.clamp(SMALLEST, LARGEST);
        if high / low < SHORTEST_LOG_SPAN {
            return Self::rounded((low, high), ticks);
        }
        let (low, high) = round_outwards(low, high);
        let bottom = low.log10();
        let top = high.log10();
        let stride = ((top - bottom) / ticks.max(2) as f64).ceil();
        let has_room = stride == 1.0 && (top - bottom) * 2.0 <= ticks.max(4) as f64;
        let marks: &[f64] = if has_room { &[1.0, 3.0] } else { &[1.0] };
        let decades = multiples(stride, bottom.floor(), top).into_iter();
        let ticks =
            decades.flat_map(|power| marks.iter().map(move |mark| mark * 10f64.powf(power)));
        let inside = |tick: &f64| (low * 0.999..=high * 1.001).contains(tick);
        Self { low, high, log: true, ticks: ticks.filter(inside).collect() }
    }

    /// Widens the axis so that, over `rows` of a terminal, its ticks lie in the middles of rows
    /// that are evenly spaced. Every other tick may go. The range stays if much of the height would
    /// be left empty.
    pub fn on_rows(self, rows: u16) -> Self {
        let uses_its_height =
            |wider: &Self| wider.share(self.high) - wider.share(self.low) >= LEAST_USED;
        let choices = [self.clone(), self.every_other_tick(0), self.every_other_tick(1)];
        let mut widened = choices.into_iter().filter_map(|axis| axis.widened_to(rows));
        if let Some(axis) = widened.find(uses_its_height) {
            return axis;
        }
        let is_crowded =
            self.log && self.ticks.len() > 2 && usize::from(rows) < 3 * self.ticks.len();
        if is_crowded { self.every_other_tick(0) } else { self }
    }

    fn every_other_tick(&self, first: usize) -> Self {
        Self { ticks: self.ticks.iter().copied().skip(first).step_by(2).collect(), ..*self }
    }

    fn widened_to(self, rows: u16) -> Option<Self> {
        let [first, .., last] = self.ticks[..] else { return None };
        let rows = f64::from(rows);
        let gaps = (self.ticks.len() - 1) as f64;
        let below = self.share(first);
        let gap = (self.share(last) - below) / gaps;
        // The rows from one tick to the next, and those under the first, if all then fits.
        let fitting = |apart: f64| {
            let under = (below / gap * apart - 0.5).ceil().max(0.0) + 0.5;
            (under + (1.0 - below) / gap * apart <= rows).then_some((apart, under))
        };
        let mut spacings = (1..=(gap * rows) as u16).rev().map(f64::from);
        let (apart, under) = spacings.find_map(fitting)?;
        let share = |row: f64| below + (row - under) * gap / apart;
        let low = self.value(share(0.0));
        let high = self.value(share(rows));
        (low.is_finite() && high.is_finite()).then_some(Self { low, high, ..self })
    }

    /// The inverse of [`Self::share`].
    fn value(&self, share: f64) -> f64 {
        if self.log {
            (self.low.ln() + share * (self.high.ln() - self.low.ln())).exp()
        } else {
            self.low + share * (self.high - self.low)
        }
    }

    /// Where a value lies: 0 at the low end and 1 at the high.
    pub fn share(&self, value: f64) -> f64 {
        if !self.log {
            (value - self.low) / (self.high - self.low)
        } else if value <= 0.0 {
            0.0
        } else {
            (value.ln() - self.low.ln()) / (self.high.ln() - self.low.ln())
        }
    }

    /// A tick's label, with just the digits that tell it from its neighbours.
    pub fn label(&self, tick: f64) -> String {
        let rounded: f64 = format!("{tick:.9e}").parse().unwrap_or(tick);
        if rounded == 0.0 {
            return "0".into();
        }
        let largest = self.high.abs().max(self.low.abs());
        let is_extreme = |size: f64| !(1e-3..1e6).contains(&size);
        let needs_exponent =
            if self.log { is_extreme(self.low) || largest >= 1e5 } else { is_extreme(largest) };
        if needs_exponent { format!("{rounded:e}") } else { rounded.to_string() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: &Axis) -> Vec<String> {
        axis.ticks.iter().map(|&tick| axis.label(tick)).collect()
    }

    #[test]
    fn labels_are_round_at_every_span() {
        assert_eq!(
            labels(&Axis::logarithmic((0.0013, 14.0), 5)),
            ["0.001", "0.01", "0.1", "1", "10"]
        );
        assert_eq!(labels(&Axis::logarithmic((0.37, 14.0), 5)), ["0.3", "1", "3", "10"]);
        assert_eq!(labels(&Axis::logarithmic((0.41, 0.62), 4)), ["0.4", "0.5", "0.6"]);
        assert_eq!(labels(&Axis::logarithmic((1e-9, 1.0), 3)), ["1e-9", "1e-6", "1e-3", "1e0"]);
        assert_eq!(labels(&Axis::counting(0, 3, 8)), ["0", "1", "2", "3"]);
    }

    #[test]
    fn ticks_lie_evenly_on_the_rows_of_a_terminal() {
        for rows in 16..40 {
            for range in [(0.37, 41.0), (0.0013, 14.0), (3.3, 11.0)] {
                let axis = Axis::logarithmic(range, 5).on_rows(rows);
                let row = |tick: &f64| (axis.share(*tick) * f64::from(rows)) as i32;
                let places: Vec<i32> = axis.ticks.iter().map(row).collect();
                let gaps: Vec<i32> = places.windows(2).map(|pair| pair[1] - pair[0]).collect();
                assert!(gaps.iter().all(|&gap| gap == gaps[0]), "{rows}, {range:?}: {gaps:?}");
                assert!(axis.low <= range.0 && range.1 <= axis.high);
            }
        }
    }

    #[test]
    fn any_range_gives_an_axis_with_length() {
        for range in [(0.0, 0.0), (5.0, 5.0), (-1e308, 1e308), (5e-324, 1e-323), (1e308, 1e308)] {
            for axis in [Axis::rounded(range, 4), Axis::logarithmic(range, 4)] {
                assert!(
                    axis.low < axis.high && axis.share(axis.high).is_finite(),
                    "{range:?}: {axis:?}"
                );
            }
        }
    }
}
