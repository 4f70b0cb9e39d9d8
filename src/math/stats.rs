//! Descriptive statistics: of a set of numbers, and of a sequence of them.

use std::borrow::Borrow;

/// NaN of no values.
pub fn mean(values: impl IntoIterator<Item = impl Borrow<f64>>) -> f64 {
    let mut count = 0.0;
    let mut sum = 0.0;
    for value in values {
        count += 1.0;
        sum += value.borrow();
    }
    sum / count
}

/// Of (value, weight) pairs. NaN of none.
pub fn weighted_mean(pairs: impl IntoIterator<Item = (f64, f64)>) -> f64 {
    let mut total = 0.0;
    let mut sum = 0.0;
    for (value, weight) in pairs {
        total += weight;
        sum += weight * value;
    }
    sum / total
}

/// Weights in the same proportions.
pub fn with_mean_one(weights: impl Iterator<Item = f64> + Clone) -> Vec<f64> {
    let mean = mean(weights.clone()).max(f64::MIN_POSITIVE);
    weights.map(|weight| weight / mean).collect()
}

/// ln(1 + exp x), without overflow.
pub fn softplus(x: f64) -> f64 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

/// The mean, or 0 of no values.
pub fn mean_or_zero(values: &[f64]) -> f64 {
    if values.is_empty() { 0.0 } else { mean(values) }
}

/// The sum of the squared distances from the mean.
fn squares_about_mean(values: &[f64]) -> f64 {
    let centre = mean(values);
    values.iter().map(|value| (value - centre).powi(2)).sum()
}

/// The standard deviation with the divisor n, and 0 of no values.
pub fn deviation(values: &[f64]) -> f64 {
    (squares_about_mean(values) / values.len().max(1) as f64).sqrt()
}

/// With the divisor n − 1.
pub fn standard_deviation(values: &[f64]) -> f64 {
    (squares_about_mean(values) / (values.len() as f64 - 1.0)).sqrt()
}

pub fn skewness(values: &[f64]) -> f64 {
    let centre = mean(values);
    let deviation = standard_deviation(values);
    mean(values.iter().map(|value| ((value - centre) / deviation).powi(3)))
}

/// In rising order, without the NaNs.
pub fn sorted(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().filter(|value| !value.is_nan()).collect();
    values.sort_unstable_by(f64::total_cmp);
    values
}

/// Interpolates between neighbours. NaN if there are no values.
pub fn quantile(sorted: &[f64], share: f64) -> f64 {
    let Some(last) = sorted.len().checked_sub(1) else { return f64::NAN };
    let place = share * last as f64;
    let below = sorted[place.floor() as usize];
    let above = sorted[place.ceil() as usize];
    below + (above - below) * place.fract()
}

/// Pearson's r over the pairs without a NaN; NaN if either side is constant.
pub fn correlation(pairs: impl Iterator<Item = (f64, f64)> + Clone) -> f64 {
    let pairs = pairs.filter(|(x, y)| !x.is_nan() && !y.is_nan());
    let x_mean = mean(pairs.clone().map(|(x, _)| x));
    let y_mean = mean(pairs.clone().map(|(_, y)| y));
    let [mut xx, mut yy, mut xy] = [0.0; 3];
    for (x, y) in pairs {
        xx += (x - x_mean).powi(2);
        yy += (y - y_mean).powi(2);
        xy += (x - x_mean) * (y - y_mean);
    }
    xy / (xx.sqrt() * yy.sqrt())
}

/// At most `most` of the indices below `count`, evenly spaced.
pub fn evenly(count: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
    let taken = count.min(most);
    (0..taken).map(move |at| at * count / taken)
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
    let centre = mean(values.iter().filter(|value| !value.is_nan()));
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
    let scores = scores.into_iter().map(|score| score.min(f64::INFINITY));
    scores.enumerate().reduce(|a, b| if b.1 < a.1 { b } else { a }).map_or(0, |(place, _)| place)
}

/// The least and the greatest of the values that are not NaN.
pub fn range(values: impl IntoIterator<Item = impl Borrow<f64>>) -> (f64, f64) {
    let values = values.into_iter().map(|value| *value.borrow());
    // These are quicker than `min` and `max`, and pass over NaN as well.
    let widen = |(low, high), x| (if x < low { x } else { low }, if x > high { x } else { high });
    values.fold((f64::INFINITY, f64::NEG_INFINITY), widen)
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

/// A value's place among the sorted ones. Equal values share the middle of their places.
pub fn rank(sorted: &[f64], value: f64) -> f64 {
    let below = sorted.partition_point(|&other| other < value);
    (below + sorted.partition_point(|&other| other <= value)) as f64 / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_match_sums_by_hand() {
        let values = sorted([4.0, f64::NAN, 1.0, 3.0, 2.0]);
        assert_eq!([0.0, 0.25, 1.0].map(|share| quantile(&values, share)), [1.0, 1.75, 4.0]);
        assert_eq!(standard_deviation(&[1.0, 3.0, 5.0]), 2.0);
        let pairs = [(1.0, 1.0), (2.0, 3.0), (f64::NAN, 9.0), (3.0, 2.0)];
        assert!((correlation(pairs.into_iter()) - 0.5).abs() < 1e-15);
        assert_eq!(Vec::from_iter(evenly(10, 4)), [0, 2, 5, 7]);
    }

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
