//! Summaries that must go, and rows like them that must stay.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::cancel::CancelToken;
use crate::data::{ReadOptions, Table};

type Row = [f64; 2];

fn rows_read(lines: &[String]) -> usize {
    let text = format!("name,a,b\n{}", lines.join("\n"));
    let token = CancelToken::default();
    Table::from_bytes("t", text.as_bytes(), &ReadOptions::default(), &token).unwrap().rows()
}

fn measurements(count: usize, seed: u64) -> Vec<Row> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut tenths = || f64::from(rng.random_range(100..900)) / 10.0;
    (0..count).map(|_| [tenths(), tenths()]).collect()
}

fn labelled(rows: &[Row], label: impl Fn(usize) -> String) -> Vec<String> {
    rows.iter().enumerate().map(|(at, [a, b])| format!("{},{a},{b}", label(at))).collect()
}

fn summary(label: &str, rows: &[Row], statistic: fn(&[f64]) -> f64) -> String {
    let [a, b] = [0, 1].map(|at| statistic(&rows.iter().map(|row| row[at]).collect::<Vec<_>>()));
    format!("{label},{a:.2},{b:.2}")
}

fn sum(values: &[f64]) -> f64 {
    values.iter().sum()
}

fn mean(values: &[f64]) -> f64 {
    sum(values) / values.len() as f64
}

fn deviation(values: &[f64]) -> f64 {
    let squares: f64 = values.iter().map(|value| (value - mean(values)).powi(2)).sum();
    (squares / (values.len() - 1) as f64).sqrt()
}

fn least(values: &[f64]) -> f64 {
    values.iter().copied().fold(f64::INFINITY, f64::min)
}

fn median(values: &[f64]) -> f64 {
    let mut values = values.to_vec();
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

/// A name of its own with no digit in it.
fn town(at: usize) -> String {
    [at / 676, at / 26, at].iter().map(|n| char::from(b'a' + (n % 26) as u8)).collect()
}

#[test]
fn summaries_are_left_out_wherever_they_stand_and_whatever_they_are_called() {
    let rows = measurements(36, 1);
    let labels: [fn(usize) -> String; 3] = [|at| format!("S{at}"), town, |at| at.to_string()];
    for label in labels {
        let body = labelled(&rows, label);
        let total = [summary("全国", &rows, sum)];
        let statistics = [
            summary("平均值", &rows, mean),
            summary("écart", &rows, deviation),
            summary("мин", &rows, least),
            summary("mediaan", &rows, median),
        ];
        let blocks = body.chunks(12).zip(rows.chunks(12));
        let below =
            blocks.clone().map(|(lines, rows)| [lines, &[summary("Σ", rows, sum)]].concat());
        let above = blocks.map(|(lines, rows)| [&[summary("Σ", rows, sum)], lines].concat());
        let tables = [
            [&body[..], &total].concat(),
            [&total, &body[..]].concat(),
            [&body[..15], &total, &body[15..]].concat(),
            [&body[..], &statistics].concat(),
            [&statistics, &body[..]].concat(),
            below.clone().flatten().chain(total.clone()).collect(),
            total.iter().cloned().chain(above.flatten()).collect(),
        ];
        for lines in tables {
            assert_eq!(rows_read(&lines), 36, "{lines:?}");
        }
    }
}

#[test]
fn the_means_of_replicates_are_told_by_their_number() {
    let mut lines = Vec::new();
    for [a, b] in measurements(12, 2) {
        let replicates = [[a, b + 0.1], [a + 0.1, b - 0.2], [a - 0.1, b]];
        lines.extend(labelled(&replicates, |at| (at + 1).to_string()));
        lines.extend([summary("moy", &replicates, mean), summary("ET", &replicates, deviation)]);
    }
    assert_eq!(rows_read(&lines), 36);
}

#[test]
fn examples_are_not_taken_for_summaries() {
    for seed in 0..100 {
        let mut rows = measurements(10 + 2 * seed as usize, seed);
        if seed % 2 == 0 {
            rows = rows.into_iter().map(|row| row.map(|value| (value / 9.0).round())).collect();
        }
        assert_eq!(rows_read(&labelled(&rows, town)), rows.len(), "seed {seed}");
    }
    for seed in 0..500 {
        let floor = |at: usize| ["1", "2", "ground"][at % 3].into();
        let rows = measurements(24, seed).into_iter().map(|[a, _]| [(a / 9.0).round(), 1.0]);
        assert_eq!(rows_read(&labelled(&Vec::from_iter(rows), floor)), 24, "seed {seed}");
    }
    let corners = [[-1.0, 10.25], [1.0, 14.75], [-1.0, 10.25], [1.0, 14.75], [0.0, 12.5]];
    let doubling = [1.0, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0].map(|value| [value, 3.0 * value]);
    let steps = [1.0, 2.0, 3.0, 4.0, 5.0].map(|step| [0.123 * step, 4.567 * step]);
    for rows in [&corners[..], &doubling, &steps] {
        assert_eq!(rows_read(&labelled(rows, |at| format!("run {at}"))), rows.len());
    }
}

#[test]
fn a_long_table_of_bare_numbers_loses_only_its_summary() {
    let rows = measurements(6000, 3);
    let body = labelled(&rows, |_| "1".into());
    assert_eq!(rows_read(&body), 6000);
    assert_eq!(rows_read(&[&body[..], &[summary("1", &rows, sum)]].concat()), 6000);
}

#[test]
fn a_fit_in_the_middle_alone_or_in_a_row_with_labels_of_its_own_is_a_coincidence() {
    let rows = measurements(60, 4);
    let body = labelled(&rows, |at| format!("S{at}"));
    let odd_one = [summary("spare", &rows[..20], mean)];
    assert_eq!(rows_read(&[&body[..20], &odd_one, &body[20..]].concat()), 61);

    let read = |last_wood: &str| {
        let woods = ["oak", "elm", "ash"].into_iter().cycle();
        let lines = String::from_iter(
            body.iter().zip(woods).map(|(line, wood)| format!("{line},{wood}\n")),
        );
        let last = summary("spare", &rows, mean);
        crate::data::tests::read(format!("name,a,b,wood\n{lines}{last},{last_wood}")).rows()
    };
    assert_eq!(["", "all", "oak"].map(read), [60, 60, 61]);
}
