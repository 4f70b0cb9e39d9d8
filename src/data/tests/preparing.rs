//! Splits, scaling, principal components, class coding and the spec itself.

use faer::mat;

use super::*;

fn numbers(rows: usize) -> String {
    lines("a,b,y", rows, |row| format!("{},{},{}", noise(row, 0), noise(row, 1), noise(row, 2)))
}

/// 80 rows of `common`, 19 of `rare` and 1 of `unique`, sorted by class.
fn classes() -> String {
    let class = |row| {
        if row <= 80 {
            "common"
        } else if row < 100 {
            "rare"
        } else {
            "unique"
        }
    };
    lines("a,kind", 100, |row| format!("{},{}", noise(row, 0), class(row)))
}

fn sizes(data: &Dataset) -> [usize; 3] {
    data.parts().map(Part::rows)
}

#[test]
fn splits_have_the_sizes_asked_for() {
    let test_file = r#"test: Table("y,b,a\n1,2,3\n,5,6")"#;
    let cases = [
        (30, "", [20, 5, 5]),
        (19, "", [19, 0, 0]),
        (30, "split: None", [30, 0, 0]),
        (30, "split: Random(2, 0, 1)", [20, 0, 10]),
        (40, test_file, [34, 6, 1]),
        (40, &format!("{test_file}, split: Random(80, 0, 20)"), [32, 8, 1]),
        (40, "split: Fold(index: 1, of: 2)", [17, 17, 6]),
    ];
    for (rows, fields, expected) in cases {
        assert_eq!(sizes(&prepare(&numbers(rows), fields)), expected, "{fields}");
    }
}

#[test]
fn rows_go_where_they_are_sent() {
    let by_column = "set,a,y\ntrain,1,2\nTest,2,3\nval,3,5\ntrain,4,4";
    let cases = [
        (&numbers(4)[..], "Blocks(2, 1, 1)", [vec![2, 3], vec![4], vec![5]]),
        (&numbers(4), "Rows(validation: [4], test: [1])", [vec![3, 4], vec![5], vec![2]]),
        (by_column, r#"Column("set")"#, [vec![2, 5], vec![4], vec![3]]),
    ];
    for (text, split, expected) in cases {
        let data = prepare(text, &format!("split: {split}"));
        assert_eq!(data.parts().map(|part| part.lines.clone()), expected);
    }
    assert_refused(try_prepare(&numbers(4), "split: Rows(test: [5])"), "row 5, which is not there");
    assert_refused(try_prepare(&numbers(4), "split: Rows(test: [2, 2])"), "row 2 twice");
    let misspelt = by_column.replace("val", "tset");
    assert_refused(try_prepare(&misspelt, r#"split: Column("set")"#), "line 4: `tset`");
}

#[test]
fn a_random_split_gives_each_class_its_share() {
    let data = prepare(&classes(), "");
    let count = |part: &Part, class| part.actual.col(0).iter().filter(|&&c| c == class).count();
    let counts = data.parts().map(|part| [0.0, 1.0, 2.0].map(|class| count(part, class)));
    assert_eq!(counts, [[56, 13, 1], [12, 3, 0], [12, 3, 0]]);
}

#[test]
fn folds_share_their_test_rows_and_validate_every_other_row_once() {
    let folds = [0, 1, 2].map(|i| prepare(&classes(), &format!("split: Fold(index: {i}, of: 3)")));
    assert!(folds.iter().all(|fold| fold.test.lines == folds[0].test.lines));
    let parts = folds.iter().map(|fold| &fold.validation).chain([&folds[0].test]);
    let mut lines: Vec<u32> = parts.flat_map(|part| part.lines.clone()).collect();
    lines.sort();
    assert_eq!(lines, (2..=101).collect::<Vec<_>>());
}

#[test]
fn held_out_rows_change_nothing_that_is_fitted() {
    let with = |last: &str| {
        let text = format!("a,b,c,k,y\n1,5,0,x,1\n,7,0,z,2\n4,2,0,x,6\n{last}");
        prepare(&text, "split: Rows(test: [4]), pca: 2")
    };
    let one = with("2,3,0,x,4");
    let other = with("900,-50,1,new,1000");
    assert_eq!((&one.codec, &one.train), (&other.codec, &other.train));
    assert_ne!(one.fingerprint, other.fingerprint);
}

#[test]
fn scaling_follows_its_formula_and_is_undone() {
    let cases = [
        ("None", [2.0, 4.0, 6.0]),
        ("Std", [-1.0, 0.0, 1.0]),
        ("MinMax", [-1.0, 0.0, 1.0]),
        ("Range(0.2, 0.8)", [0.2, 0.5, 0.8]),
    ];
    for (scale, expected) in cases {
        let data = prepare("x,y\n2,20\n4,30\n6,70", &format!("scale: {scale}"));
        assert_close(data.train.inputs.col_as_slice(0), &expected);
        assert_close(
            data.codec.decode(data.train.targets.as_ref()).col_as_slice(0),
            &[20.0, 30.0, 70.0],
        );
    }
    let data = prepare("x,y\n2,20\n4,30\n6,70", "target_scale: Range(0, 1)");
    assert_eq!(data.codec.target_gains(), Some(vec![50.0]));
    assert_eq!(data.codec.plain_inputs().unwrap()[0].decode(1.0), 6.0);
}

#[test]
fn principal_components_lie_along_the_data() {
    let data = prepare("a,b,y\n0,0,1\n3,4,2\n6,8,4", "scale: None, pca: 0.99");
    assert_eq!(data.codec.feature_names(), ["PC1"]);
    assert_close(&data.codec.pca.unwrap().components[0], &[0.6, 0.8]);
    assert_close(data.train.inputs.col_as_slice(0), &[-5.0, 0.0, 5.0]);
}

#[test]
fn classes_are_coded_weighed_and_decoded() {
    let text = "x,kind\n1,b\n2,a\n3,b\n4,b";
    let plain = prepare(text, "class_weights: Balanced");
    assert_eq!(plain.train.targets, mat![[0.0, 1.0], [1.0, 0.0], [0.0, 1.0], [0.0, 1.0]]);
    assert_close(&plain.train.weights.unwrap(), &[2.0 / 3.0, 2.0, 2.0 / 3.0, 2.0 / 3.0]);

    let coded = prepare(text, "coding: (0.1, 0.9)");
    assert_eq!(coded.train.targets, mat![[0.1], [0.9], [0.1], [0.1]]);
    let outputs = mat![[0.7], [-0.2]];
    assert_eq!(coded.codec.decode(outputs.as_ref()), mat![[0.0], [1.0]]);
    // An output beyond its coding counts as a share of 0.02, and four rows give each class a floor.
    let floored = |share: f64| share * (1.0 - 0.05 / 4.0) + 0.05 / 8.0;
    let probabilities = coded.codec.probabilities(outputs.as_ref()).unwrap();
    assert_close(probabilities.col_as_slice(1), &[0.25, 1.0 / 1.02].map(floored));
    assert_refused(try_prepare(text, r#"class_weights: Given({"c": 2})"#), "no class `c`");
}

#[test]
fn the_fingerprint_and_the_random_split_never_change() {
    let data = prepare(&numbers(20), "");
    assert_eq!((data.test.lines, data.fingerprint), (vec![12, 13, 19], 3944142655111092101));
}

#[test]
fn a_spec_tells_none_from_absent_and_survives_saving() {
    let formula = r#"source: Formula(y: "x", from: -2, to: 2, step: 1)"#;
    let absent: DataSpec = from_ron(&format!("({formula})"));
    let none: DataSpec = from_ron(&format!("({formula}, split: None, scale: None)"));
    assert_eq!((&absent.split, absent.scale), (&None, None));
    assert_eq!((&none.split, none.scale), (&Some(Split::None), Some(Scale::None)));
    for spec in [absent, none] {
        assert_eq!(from_ron::<DataSpec>(&ron_options().to_string(&spec).unwrap()), spec);
    }
}

#[test]
fn flags_parse_or_say_what_they_take() {
    assert_refused("nan/1/1".parse::<Split>(), "--split cannot be");
    assert_eq!("0.2..0.8".parse::<Scale>().unwrap(), Scale::Range(0.2, 0.8));
    assert_refused("1..0".parse::<Scale>(), "a rising range");
    assert_refused("a=-1".parse::<ClassWeights>(), "a class weight cannot be");
}
