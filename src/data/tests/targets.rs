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
