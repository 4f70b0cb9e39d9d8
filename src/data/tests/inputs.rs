//! The kinds of input: each rule where it should fire, and on ordinary data where it must not.

use jiff::ToSpan;

use super::*;
use crate::math::stats::correlation;

fn features(text: &str, fields: &str) -> Vec<String> {
    prepare(text, fields).codec.feature_names()
}

#[test]
fn many_blanks_are_flagged_and_a_few_are_not() {
    let table = |every: usize| {
        let x = |row| if row % every == 0 { String::new() } else { noise(row, 1).to_string() };
        lines("x,z,y", 200, |row| format!("{},{},{}", x(row), noise(row, 2), noise(row, 3)))
    };
    assert_eq!(features(&table(50), ""), ["x", "z"]);
    let codec = prepare(&table(5), "").codec;
    assert_eq!(codec.feature_names(), ["x", "blank(x)", "z"]);
    let mean = codec.inputs[0].as_number().unwrap().mean;
    let rows = codec.features_of(&[vec![mean, 1.0], vec![f64::NAN, 1.0]]);
    assert_eq!([rows[(0, 0)] - rows[(1, 0)], rows[(0, 1)], rows[(1, 1)]], [0.0, -1.0, 1.0]);
}

#[test]
fn decades_are_logged_unless_the_target_follows_them_as_they_stand() {
    let is_logged = |target: fn(f64) -> f64, fields: &str| {
        let x = |row| 10f64.powf(noise(row, 1) / 2.0);
        let text = lines("x,y", 200, |row| format!("{},{}", x(row), target(x(row))));
        prepare(&text, fields).codec.inputs[0].as_number().unwrap().is_logged()
    };
    assert!(is_logged(f64::ln, ""));
    assert!(!is_logged(|x| 5.0 - x, ""));
    assert!(!is_logged(f64::ln, r#"as: {"x": Number}"#) && !is_logged(f64::ln, "scale: Std"));
    assert!(is_logged(|x| 5.0 - x, r#"as: {"x": Log}"#));
}

#[test]
fn a_count_is_seen_by_the_log_of_one_more_and_is_not_negative() {
    let text = lines("n,y", 40, |row| format!("{},{}", row % 8, noise(row, 1)));
    let codec = prepare(&text, r#"as: {"n": Count}, scale: None"#).codec;
    assert_close(&[0.0, 7.0].map(|n| codec.inputs[0].feature(0, n)), &[0.0, 8f64.ln()]);
    assert_refused(try_prepare(&(text + "\n-1,2"), r#"as: {"n": Count}, split: None"#), "below 0");
}

#[test]
fn an_angle_comes_round_and_is_read_back_in_its_own_turn() {
    let text = lines("at,y", 48, |row| format!("{},{}", (row % 24) as f64 - 12.0, noise(row, 1)));
    let codec = prepare(&text, r#"as: {"at": Angle(24)}, split: None"#).codec;
    assert_eq!(codec.feature_names(), ["sin(at)", "cos(at)"]);
    let rows = codec.features_of(&[vec![6.0], vec![30.0], vec![-12.0]]);
    assert_close(&[rows[(0, 0)], rows[(0, 1)]], &[1.0, 0.0]);
    assert_close(&codec.points_of(rows.as_ref()).concat(), &[6.0, 6.0, -12.0]);
    assert_refused(try_prepare(&text, r#"as: {"at": Angle(0)}"#), "period");
}

/// 200 labels in 1,200 rows, and one more that only the last row has.
fn districts(effect: f64) -> String {
    let label = |row: usize| (noise(row, 1) * 20.0) as usize;
    let y = |row| effect * noise(label(row), 2) + 3.0 * noise(row, 3) + noise(row, 4) / 10.0;
    let line = |row| format!("d{},{},{}", label(row), noise(row, 3), y(row));
    lines("district,area,y", 1200, line) + "\nalone,1,1"
}

#[test]
fn many_labels_are_one_feature_that_follows_their_true_effects() {
    let data = prepare(&districts(1.0), "split: None");
    assert_eq!(data.codec.feature_names(), ["effect(district)", "area"]);
    let Input::Category(district) = &data.codec.inputs[0] else { panic!("no labels") };
    assert!(!district.labels.contains(&"alone".into()));
    let truth = district.labels.iter().map(|label| noise(label[1..].parse().unwrap(), 2));
    assert!(correlation(truth.zip(district.effects[0].iter().copied())) > 0.98);
    let first = &district.labels[data.train.points(&data.codec)[0][0] as usize];
    assert_eq!(*first, format!("d{}", (noise(1, 1) * 20.0) as usize));
}

#[test]
fn no_training_row_sees_its_own_target_in_its_labels_effect() {
    let text = districts(1.0);
    let line = text.lines().nth(1).unwrap();
    let changed = text.replacen(line, &format!("{},20", line.rsplit_once(',').unwrap().0), 1);
    let [before, after] = [&text, &changed].map(|text| prepare(text, "split: None").train.inputs);
    let shifts = Vec::from_iter((0..1200).map(|row| (after[(row, 0)] - before[(row, 0)]).abs()));
    // Only the common scale moves, while the other rows of its label move much.
    assert!(20.0 * shifts[0] < shifts.iter().copied().fold(0.0, f64::max));
}

#[test]
fn a_few_labels_keep_their_indicators_and_names_stay_out() {
    let line = |row| format!("k{},n{row},{}", (noise(row, 1) * 2.0) as usize, noise(row, 2));
    assert_eq!(features(&lines("kind,name,y", 400, line), "").len(), 20);
}

/// Rows that are so many `hours` apart, with a target that is made from each stamp.
fn stamped(hours: usize, target: fn(jiff::civil::DateTime) -> f64) -> String {
    lines("time,x,y", 700, |row| {
        let at = jiff::civil::date(2020, 1, 1).at(0, 0, 0, 0) + ((hours * row) as i64).hours();
        format!("{at},{},{}", noise(row, 1), target(at) + noise(row, 2) / 5.0)
    })
}

#[test]
fn stamps_give_just_the_parts_that_help() {
    let inputs = |text: String| prepare(&text, "").codec.input_names();
    let by_hour = stamped(1, |at| f64::from(at.hour() > 8 && at.hour() < 18) * 5.0);
    assert_eq!(inputs(by_hour), ["hour(time)", "x"]);
    let by_season = stamped(49, |at| (f64::from(at.day_of_year()) / 58.1).cos() * 3.0);
    assert_eq!(inputs(by_season), ["day_of_year(time)", "x"]);
    assert_eq!(inputs(stamped(49, |_| 0.0)), ["x"]);
    // A drift within one year is no season.
    assert_eq!(inputs(stamped(7, |at| f64::from(at.day_of_year()) / 9.0)), ["x"]);
}

#[test]
fn later_stamps_are_no_surprise_and_a_stored_schema_gives_the_same_data() {
    let text = stamped(3, |at| f64::from(at.weekday().to_monday_zero_offset() > 4) * 5.0);
    let data = prepare(&text, "");
    assert_eq!(data.codec.input_names(), ["weekday(time)", "x"]);
    let new = data.codec.encode(&read("time,x\n2031-06-07 09:00,5\n")).unwrap();
    assert_eq!(data.codec.points_of(new.inputs.as_ref()), [[5.0, 5.0]]);
    assert!(new.notes.is_empty());

    let tables = Tables::read(&data.spec, &CancelToken::default()).unwrap();
    assert_eq!(Dataset::prepare(&tables, &data.spec, 1).unwrap().fingerprint, data.fingerprint);
    assert_eq!(prepare(&text, r#"as: {"time": Calendar}"#).codec.inputs.len(), 3);
}
