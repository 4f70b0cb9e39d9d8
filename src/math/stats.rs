//! The few descriptive statistics that several modules need.

use faer::Mat;

pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let add = |(count, sum): (f64, f64), value| (count + 1.0, sum + value);
    let (count, sum) = values.into_iter().fold((0.0, 0.0), add);
    sum / count
}

/// With the divisor n − 1.
pub fn standard_deviation(values: &[f64]) -> f64 {
    let centre = mean(values.iter().copied());
    let squares: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
    (squares / (values.len() as f64 - 1.0)).sqrt()
}

pub fn skewness(values: &[f64]) -> f64 {
    let centre = mean(values.iter().copied());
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

/// The rows of several matrices, one below the other.
pub fn stacked(all: &[&Mat<f64>]) -> Mat<f64> {
    let rows = all.iter().map(|matrix| matrix.nrows()).sum();
    let mut whole = Mat::zeros(rows, all.first().map_or(0, |matrix| matrix.ncols()));
    let mut first = 0;
    for matrix in all {
        whole.subrows_mut(first, matrix.nrows()).copy_from(matrix);
        first += matrix.nrows();
    }
    whole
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
}
