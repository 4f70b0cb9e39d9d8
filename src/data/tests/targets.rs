//! The kinds of target, and how much each of their cells counts.

use super::*;

const WEIGHED: &str = "x,w,y\n1,1,5\n2,0,6\n3,2,8\n4,3,7";

#[test]
fn a_column_of_weights_is_no_input_and_a_weight_of_0_drops_its_row() {
    let data = prepare(WEIGHED, r#"weights: "W""#);
    assert_eq!(data.codec.input_names(), ["x"]);
    assert_eq!(data.train.lines, [2, 4, 5]);
    assert_close(&data.train.weights.unwrap(), &[0.5, 1.0, 1.5]);
    assert_noted(&data.report.notes, "1 row with a weight of 0");
    assert!(data.codec.encode(&read("x\n1\n2")).is_ok());
}

#[test]
fn sigma_weighs_by_its_inverse_square_on_the_scale_that_is_fitted() {
    let text = "x,s,y\n1,1,10\n2,2,20\n3,2,20";
    assert_close(&prepare(text, r#"sigma: "s""#).train.weights.unwrap(), &[2.0, 0.5, 0.5]);
    let logged = prepare(text, r#"sigma: "s", target_transform: Log"#);
    assert_close(&logged.train.weights.unwrap(), &[1.0; 3]);
}

#[test]
fn the_weights_of_rows_and_of_classes_multiply_in_the_fit_alone() {
    let data = prepare("x,w,y\n1,1,a\n2,3,a\n3,1,b", r#"weights: "w", class_weights: Balanced"#);
    assert_close(&data.train.weights.unwrap(), &[0.5, 1.5, 1.0]);
    assert_close(&data.train.score_weights.unwrap(), &[1.0, 3.0, 1.0]);
}

#[test]
fn weights_that_make_no_sense_are_refused_by_their_line() {
    let cases = [
        (WEIGHED.replace(",0,", ",-1,"), r#"weights: "w""#, "line 3"),
        (WEIGHED.replace(",0,", ",,"), r#"weights: "w""#, "is missing"),
        (WEIGHED.into(), r#"sigma: "w""#, "a standard deviation above 0"),
        ("x,w,y\n1,0,5\n2,0,6".into(), r#"weights: "w""#, "every weight is zero"),
        (WEIGHED.into(), r#"weights: "w", inputs: ["w"]"#, "both --inputs and --weights"),
        (WEIGHED.into(), r#"weights: "w", lags: 1"#, "not a series"),
    ];
    for (text, fields, expected) in cases {
        assert_refused(try_prepare(&text, fields), expected);
    }
}

/// The kinds of the targets `a` and `b`, whose cells are made from a row's number and two noises.
fn kinds(cells: impl Fn(usize, f64, f64) -> [f64; 2]) -> [String; 2] {
    let text = lines("x,a,b", 100, |row| {
        let [a, b] = cells(row, noise(row, 1), noise(row, 2));
        format!("{},{a},{b}", noise(row, 0))
    });
    let data = prepare(&text, r#"target: ["a", "b"]"#);
    [1, 2].map(|column| data.report.columns[column].kind.clone())
}

#[test]
fn targets_get_their_kinds_from_their_values() {
    assert_eq!(
        kinds(|row, u, _| [(u * u * u / 200.0).floor(), (row % 2) as f64]),
        ["count", "0 or 1"]
    );
    assert_eq!(kinds(|_, u, v| [u * u, (v * v * v).floor()]), ["amount"; 2]);
    assert_eq!(kinds(|_, u, _| [(10.0 * u).round(), 100.0 - 10.0 * u]), ["share"; 2]);
}

#[test]
fn numbers_that_are_signed_far_from_zero_or_hardly_vary_have_no_kind() {
    assert_eq!(kinds(|_, u, v| [u - 0.5, 20.0 + v]), ["number"; 2]);
    assert_eq!(kinds(|_, u, v| [1000.0 + u / 10.0, 5.0 + v / 10.0]), ["number"; 2]);
    assert_eq!(kinds(|_, u, v| [3.0 + (u / 2.0).floor(), v.floor() - 1.0]), ["number"; 2]);
}

#[test]
fn as_overrules_a_kind_and_refuses_values_that_cannot_be_of_it() {
    let text = lines("x,y", 60, |row| format!("{},{}", noise(row, 0), noise(row, 1).powi(2)));
    let floor = |fields| prepare(&text, fields).codec.quantities()[0].bounds().is_some();
    let stays_plain =
        [r#"as: {"y": Number}"#, "target_transform: None", "follows_earlier_rules: true"];
    assert!(floor("") && !stays_plain.into_iter().any(floor));
    let signed = "x,y\n1,2\n2,-1\n3,4";
    assert_refused(try_prepare(signed, r#"as: {"y": Count}"#), "line 3");
    assert_refused(try_prepare(signed, r#"as: {"y": Log}"#), "has no log");
}

#[test]
fn a_limit_and_a_gap_are_cells_without_a_value() {
    use crate::math::net::Known::*;
    let text = "x,a,b\n1,<0.5,1.5\n2,2.5,\n3,>9.5,3.5\n4,,\n5,4.5,2.5";
    let train = prepare(text, r#"target: ["a", "b"], scale: None"#).train;
    let cells = train.cells.as_ref().unwrap();
    let known = [0, 1, 2].map(|row| [cells.known(row, 0), cells.known(row, 1)]);
    assert_eq!(known, [[AtMost, Exactly], [Exactly, Not], [AtLeast, Exactly]]);
    assert_eq!(train.targets.col_as_slice(0), [0.5, 2.5, 9.5, 4.5]);
    assert!(train.actual[(0, 0)].is_nan() && train.select(&[3]).cells.is_none());
    let bare = prepare(text, r#"target: ["a", "b"], follows_earlier_rules: true"#).train;
    assert_eq!(bare.actual.col_as_slice(0), [0.25, 9.5, 4.5]);
}

#[test]
fn trends_that_cannot_hold_are_refused() {
    let text = "x,k,y,c\n1,a,5,p\n2,b,6,q\n3,a,8,r\n4,b,7,p\n5,a,9,q\n6,b,9,r";
    let cases = [
        (r#"target: ["y"], increasing: ["k"]"#, "has no order"),
        (r#"target: ["y"], increasing: ["y"]"#, "is a target"),
        (r#"target: ["y"], increasing: ["x"], decreasing: ["x"]"#, "--increasing names too"),
        (r#"target: ["c"], increasing: ["x"]"#, "three classes"),
        (r#"target: ["y"], increasing: ["x"], pca: 1"#, "--pca"),
    ];
    for (fields, expected) in cases {
        assert_refused(try_prepare(text, &format!(r#"inputs: ["x", "k"], {fields}"#)), expected);
    }
}
