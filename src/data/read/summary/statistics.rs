//! Whether a row is a statistic of a block of rows, and how easily that could be chance.

use super::marks::RowMark;

/// What a summary row may hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Statistic {
    Sum,
    Mean,
    /// Sums in some columns and means in others.
    Total,
    /// A standard deviation or error, a variance or a coefficient of variation.
    Deviation,
    Least,
    Greatest,
    /// The median, or either of the other two.
    Quartile(u8),
    Count,
}

impl Statistic {
    /// `Total` covers `Sum` and `Mean`.
    pub const ALL: [Self; 8] = [
        Self::Total,
        Self::Deviation,
        Self::Least,
        Self::Greatest,
        Self::Quartile(1),
        Self::Quartile(2),
        Self::Quartile(3),
        Self::Count,
    ];
}

/// The examples from some point of a scan onwards.
pub struct Block {
    /// Where its rows begin among those that the scan has passed.
    pub start: usize,
    /// Where those end that `sums` has taken in.
    end: usize,
    sums: Vec<RunningSums>,
    is_format_2: bool,
}

/// Running sums of one column, about its first value so that nothing cancels.
#[derive(Clone, Copy, Default)]
struct RunningSums {
    count: f64,
    first: f64,
    sum: f64,
    squares: f64,
    least: f64,
    greatest: f64,
}

impl RunningSums {
    fn add(&mut self, value: f64) {
        if self.count == 0.0 {
            *self = Self { first: value, least: value, greatest: value, ..*self };
        }
        let offset = value - self.first;
        self.count += 1.0;
        self.sum += offset;
        self.squares += offset * offset;
        if value < self.least {
            self.least = value;
        } else if value > self.greatest {
            self.greatest = value;
        }
    }

    fn mean(&self) -> f64 {
        self.first + self.sum / self.count
    }

    fn deviation(&self) -> f64 {
        let squares_about_mean = self.squares - self.sum * self.sum / self.count;
        (squares_about_mean.max(0.0) / (self.count - 1.0)).sqrt()
    }
}

/// One row, held against one block.
pub struct RowAgainstBlock<'a> {
    cells: Vec<ComparedCell<'a>>,
    rows: &'a [usize],
    mark: RowMark,
    is_whole_table: bool,
    is_format_2: bool,
}

/// A number of the row, with the block's column above it.
struct ComparedCell<'a> {
    value: f64,
    /// The step of its last digit.
    step: f64,
    column: &'a [f64],
    sums: RunningSums,
}

impl Block {
    pub fn new(start: usize, columns: usize, is_format_2: bool) -> Self {
        Self { start, end: start, sums: vec![RunningSums::default(); columns], is_format_2 }
    }

    /// Takes in the rows `passed` since the last comparison, and sets `row` beside them.
    pub fn compare<'a>(
        &mut self,
        columns: &[&'a [f64]],
        passed: &'a [usize],
        row: usize,
        mark: RowMark,
        is_whole_table: bool,
    ) -> RowAgainstBlock<'a> {
        // In steps of any size, the third is the sum of the first two.
        let fewest = if mark == RowMark::OddLabel { 2.0 } else { 3.0 };
        let mut cells = Vec::new();
        for (&column, sums) in columns.iter().zip(&mut self.sums) {
            let new_values = passed[self.end..].iter().map(|&row| column[row]);
            for value in new_values.filter(|value| !value.is_nan()) {
                sums.add(value);
            }
            let value = column[row];
            // A block's setting, such as its dose, is often repeated beside its statistics.
            let is_setting = value == sums.least && value == sums.greatest;
            if !value.is_nan() && sums.count >= fewest && !is_setting {
                cells.push(ComparedCell { value, step: last_digit(value), column, sums: *sums });
            }
        }
        self.end = passed.len();
        RowAgainstBlock {
            cells,
            rows: &passed[self.start..],
            mark,
            is_whole_table,
            is_format_2: self.is_format_2,
        }
    }
}

impl RowAgainstBlock<'_> {
    /// The chance that an ordinary row would fit the statistic as well. None if this one does not.
    pub fn chance(&self, statistic: Statistic) -> Option<f64> {
        // A labelled row may have cells that are something else, such as a ratio of two totals.
        let mut spare_misses = if self.mark == RowMark::None { 0 } else { self.cells.len() / 2 };
        let mut fits = Vec::new();
        for cell in &self.cells {
            match self.fit(cell, statistic) {
                Some(chance) => fits.push((cell, chance)),
                None => spare_misses = spare_misses.checked_sub(1)?,
            }
        }
        let misses = self.cells.len() - fits.len();
        let is_odd = self.mark == RowMark::OddLabel;
        for (cell, chance) in &mut fits {
            *chance = chance.max(self.share_like(cell));
        }
        // Weak fits, as of ratings from 1 to 5, go together too readily to add up to anything.
        fits.retain(|&(_, chance)| chance < 0.1 || is_odd);
        let may_fit_once =
            self.mark.stands_out() || (self.is_whole_table && self.mark != RowMark::None);
        let fewest_fits = if may_fit_once { 1 } else { 2 };
        if fits.len() < fewest_fits || (!is_odd && self.is_copy()) {
            return None;
        }
        let mut chance = 10f64.powi(misses as i32);
        for (index, &(cell, own)) in fits.iter().enumerate() {
            // Where one column follows from another, a fit in both is one coincidence and not two.
            let earlier = fits[..index].iter().filter(|_| !is_odd && !cell.is_far_out());
            let freedom = earlier.map(|(other, _)| self.freedom(cell, other)).fold(1.0, f64::min);
            chance *= (own / freedom).min(1.0);
        }
        Some(chance)
    }

    /// Whether the row repeats one of the block's.
    fn is_copy(&self) -> bool {
        self.recent().any(|row| self.cells.iter().all(|cell| cell.column[row] == cell.value))
    }

    /// The share of one column's spread that the other leaves open: √(1 − r²).
    fn freedom(&self, one: &ComparedCell, other: &ComparedCell) -> f64 {
        let centred = |cell: &ComparedCell, row: usize| cell.column[row] - cell.sums.mean();
        let pairs = self.recent().map(|row| (centred(one, row), centred(other, row)));
        let [mut xx, mut yy, mut xy] = [0.0; 3];
        for (x, y) in pairs.filter(|(x, y)| !(x + y).is_nan()) {
            xx += x * x;
            yy += y * y;
            xy += x * y;
        }
        (1.0 - xy * xy / (xx * yy)).max(1e-12).sqrt()
    }

    /// Enough of the block's rows to tell what is common in it.
    fn recent(&self) -> impl ExactSizeIterator<Item = usize> {
        self.rows.iter().rev().take(200).copied()
    }

    /// The share of the block's rows that have the cell's very value. Beside one wild value, all
    /// the others are as good as the same.
    fn share_like(&self, cell: &ComparedCell) -> f64 {
        let share_within = |gap: f64| {
            let like = self.recent().filter(|&row| (cell.column[row] - cell.value).abs() <= gap);
            like.count() as f64 / self.recent().len() as f64
        };
        let close = share_within(0.01 * cell.sums.deviation());
        if close > 0.5 && !self.is_format_2 { close } else { share_within(0.0) }
    }

    /// If the cell is that statistic of its column, the chance that an ordinary one would be too.
    fn fit(&self, cell: &ComparedCell, statistic: Statistic) -> Option<f64> {
        let RunningSums { count, least, greatest, .. } = cell.sums;
        let mean = cell.sums.mean();
        let deviation = cell.sums.deviation();
        let near = |expected: f64| cell.near(expected, 0.01 * deviation, 2.5 * deviation);
        let exactly = |expected: f64| (cell.value == expected).then_some(1.0 / count);
        match statistic {
            Statistic::Sum => self.fit_sum(cell),
            Statistic::Mean => near(mean),
            Statistic::Total => self.fit_sum(cell).or_else(|| near(mean)),
            Statistic::Deviation => {
                let of_population = deviation * (1.0 - 1.0 / count).sqrt();
                let variation = deviation / mean.abs();
                let spreads = [
                    deviation,
                    of_population,
                    deviation / count.sqrt(),
                    deviation * deviation,
                    variation,
                    100.0 * variation,
                ];
                let fit = |spread: f64| cell.near(spread, 0.002 * spread, spread.max(deviation));
                spreads.into_iter().filter(|spread| spread.is_finite()).find_map(fit)
            }
            Statistic::Least => exactly(least),
            Statistic::Greatest => exactly(greatest),
            Statistic::Count => exactly(count),
            Statistic::Quartile(which) => {
                let most_rows = if self.is_whole_table { 5000 } else { 200 };
                // No quartile lies further from the mean than this, which spares some sorting.
                let is_possible = (cell.value - mean).abs() <= 2.0 * deviation + cell.step;
                if self.rows.len() > most_rows || !is_possible {
                    return None;
                }
                near(self.quartile(cell, which))
            }
        }
    }

    fn fit_sum(&self, cell: &ComparedCell) -> Option<f64> {
        let RunningSums { count, greatest, .. } = cell.sums;
        let sum = count * cell.sums.mean();
        let is_far_out = cell.is_far_out();
        // In a series of doublings, each value is about the sum of those before it.
        let is_doubling = (sum - 2.0 * greatest).abs() < 0.05 * sum.abs();
        // The terms may have been rounded, and a published total may cover rows that are not shown.
        let slack = match self.mark {
            RowMark::None | RowMark::Label | RowMark::Name if is_doubling => return None,
            RowMark::None if !is_far_out => return None,
            RowMark::None => 0.0,
            _ if is_far_out && self.is_whole_table => 0.02 * sum.abs(),
            _ => (0.5 * cell.step * count.sqrt()).min(0.002 * sum.abs()),
        };
        let scale = sum.abs().max(2.5 * cell.sums.deviation());
        cell.near(sum, slack, if is_far_out { 100.0 * scale } else { scale })
    }

    /// Between the two nearest values, as spreadsheets, R and pandas have it.
    fn quartile(&self, cell: &ComparedCell, which: u8) -> f64 {
        let values = self.rows.iter().map(|&row| cell.column[row]);
        let mut values: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
        let place = (values.len() - 1) as f64 * f64::from(which) / 4.0;
        let nearest = [place.floor() as usize, place.ceil() as usize];
        let [low, high] = nearest.map(|at| *values.select_nth_unstable_by(at, f64::total_cmp).1);
        low + place.fract() * (high - low)
    }
}

impl ComparedCell<'_> {
    /// Whether the value lies where no example would, as a sum of many does.
    fn is_far_out(&self) -> bool {
        let RunningSums { count, least, greatest, .. } = self.sums;
        count >= 4.0 && self.value.abs() > 2.0 * greatest.max(-least)
    }

    /// If the value is `expected` but for its rounding or `slack`, the chance that a value from a
    /// range of this `scale` would come as near.
    fn near(&self, expected: f64, slack: f64, scale: f64) -> Option<f64> {
        let rounding = 0.5 * self.step + 1e-9 * expected.abs();
        let gap = (self.value - expected).abs();
        (gap <= rounding.max(slack)).then(|| (2.0 * gap.max(rounding) / scale).min(1.0))
    }
}

/// 0.01 for 12.34, and 1 for any whole number.
pub fn last_digit(value: f64) -> f64 {
    let mut scale = 1.0;
    while scale < 1e15 && (value * scale).round() / scale != value {
        scale *= 10.0;
    }
    scale.recip()
}
