//! Summaries of a sequence of numbers.

use super::stats::{quantile, sorted};

/// The mean, which here is 0 of no values.
pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

/// The root of the mean squared distance from the mean.
pub fn deviation(values: &[f64]) -> f64 {
    let centre = mean(values);
    let squares: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
    (squares / values.len().max(1) as f64).sqrt()
}

/// The median, or NaN of no values. It sorts them.
pub fn median(values: &mut [f64]) -> f64 {
    if values.is_empty() {
        return f64::NAN;
    }
    values.sort_unstable_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

/// Each value less the one `lag` before it.
pub fn differences(values: &[f64], lag: usize) -> Vec<f64> {
    values.iter().skip(lag).zip(values).map(|(later, earlier)| later - earlier).collect()
}

/// The least-squares line through the values: where it starts, and its rise in a row.
pub fn line(values: &[f64]) -> (f64, f64) {
    let middle = (values.len() as f64 - 1.0) / 2.0;
    let offsets = (0..values.len()).map(|row| row as f64 - middle);
    let products: f64 = offsets.clone().zip(values).map(|(offset, value)| offset * value).sum();
    let squares: f64 = offsets.map(|offset| offset * offset).sum();
    let slope = if squares > 0.0 { products / squares } else { 0.0 };
    (mean(values) - slope * middle, slope)
}

/// The autocorrelation at lags 1 to `lags`. A NaN marks a missing value, which adds to no sum.
pub fn autocorrelation(values: &[f64], lags: usize) -> Vec<f64> {
    let known = values.iter().filter(|value| !value.is_nan());
    let centre = known.clone().sum::<f64>() / known.count() as f64;
    let centred = values.iter().map(|value| if value.is_nan() { 0.0 } else { value - centre });
    let centred: Vec<f64> = centred.collect();
    let total = lagged_products(&centred, 0).max(f64::MIN_POSITIVE);
    (1..=lags).map(|lag| lagged_products(&centred, lag) / total).collect()
}

/// The sum of each value times the one `lag` before it.
pub fn lagged_products(values: &[f64], lag: usize) -> f64 {
    values.iter().skip(lag).zip(values).map(|(later, earlier)| later * earlier).sum()
}

/// The place of the least of some scores, the first of equals. A NaN counts as the greatest.
pub fn least(scores: impl IntoIterator<Item = f64>) -> usize {
    let mut best = 0;
    let mut lowest = f64::INFINITY;
    for (place, score) in scores.into_iter().enumerate() {
        if score < lowest {
            best = place;
            lowest = score;
        }
    }
    best
}

/// The least and the greatest of the values that are not NaN.
pub fn range(values: &[f64]) -> (f64, f64) {
    let widen = |(low, high): (f64, f64), &value: &f64| (low.min(value), high.max(value));
    values.iter().fold((f64::INFINITY, f64::NEG_INFINITY), widen)
}

/// Draws in the changes that lie far beyond the rest, some four deviations out. One shift in level
/// would otherwise set the drift, the slopes or the season, and come round again in every forecast.
pub fn winsorised(mut changes: Vec<f64>) -> Vec<f64> {
    let sorted = sorted(changes.iter().copied());
    let [low, high] = [0.1, 0.9].map(|share| quantile(&sorted, share));
    let room = 1.2 * (high - low);
    if room > 0.0 {
        for change in changes.iter_mut() {
            *change = change.clamp(low - room, high + room);
        }
    }
    changes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn summaries_match_sums_by_hand() {
        assert_eq!(line(&[1.0, 1.0, 4.0]), (0.5, 1.5));
        assert_eq!(median(&mut [4.0, 1.0, 9.0, 2.0]), 3.0);
        assert_eq!(autocorrelation(&[1.0, -1.0, f64::NAN, -1.0, 1.0], 2), [-0.5, 0.25]);
        assert_eq!(least([f64::NAN, 2.0, 1.0, 1.0]), 2);
    }

    #[test]
    fn only_a_far_change_is_drawn_in() {
        // The deciles are 1 and 9, so the upper fence is 9 + 1.2·8.
        let mut changes: Vec<f64> = (0..10).map(f64::from).collect();
        let mut expected = changes.clone();
        changes.push(1000.0);
        expected.push(18.6);
        assert_eq!(winsorised(changes), expected);
    }
}
