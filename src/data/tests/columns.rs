//! Which columns are used, as what, and what the user is told.

use super::*;

/// 40 rows, with each column filled as its name suggests.
fn table(header: &str) -> String {
    lines(header, 40, |row| {
        let cell = |(name, column): (&str, u64)| match name {
            "" | "row" | "time" | "cycle" => row.to_string(),
            "user_id" => (row * 37 % 41 + 500).to_string(),
            "name" => format!("person {row}"),
            "when" => format!("{}/3/2024", row % 28 + 1),
            "colour" | "class" => ["red", "green", "blue"][row % 3].into(),
            "kids" => ["0", "1", "2", "3+"][row % 4].into(),
            "same" => "7".into(),
            "level" => (50.0 + noise(row, column)).to_string(),
            "void" => String::new(),
            "rare" if row % 5 > 0 => String::new(),
            _ => noise(row, column).to_string(),
        };
        header.split(',').zip(0..).map(cell).collect::<Vec<_>>().join(",")
    })
}

fn roles(data: &Dataset) -> String {
    format!("{} -> {}", data.codec.input_names().join(" "), data.codec.target_names().join(" "))
}

#[test]
fn columns_find_their_roles() {
    let cases = [
        (",a,user_id,name,when,same,void,rare,colour,kids,b", "", "a colour kids -> b"),
        ("a,b,name,same,void,row", "", "a -> b"),
        ("row,b", "", "row -> b"),
        ("cycle,a,b", "", "cycle a -> b"),
        ("time,a,b", "", "time a -> b"),
        ("row,a,rare,b", r#"inputs: ["ROW", "3"]"#, "row rare -> b"),
        ("a,b,c,d", r#"target: ["4", "a"], ignore: ["B"]"#, "c -> d a"),
        ("a,b,c,d", r#"inputs: ["1-2"]"#, "a b -> d"),
        ("y,x", "", "x -> y"),
        ("x,y,z", "", "x y -> z"),
        ("a,class,b", "", "a b -> class"),
        ("a,b,colour", "task: Regression", "a colour -> b"),
        ("X1,X2,Y1,Y2", r#"target: ["y1"]"#, "X1 X2 -> Y1"),
        ("X1,X2,X3", "", "X1 X2 -> X3"),
        ("a,colour,name", "task: Clustering", "a colour -> "),
        ("a,b,colour", "autoencode: true", "a b -> a b"),
    ];
    for (header, fields, expected) in cases {
        assert_eq!(roles(&prepare(&table(header), fields)), expected, "{header} {fields}");
    }
}

#[test]
fn tiny_tables_keep_their_inputs() {
    let cases = [
        ("a,b,out\n0,0,0\n0,1,1\n1,0,1\n1,1,0", "a b -> out"),
        ("number of layers,z,y\n1,5,2\n2,3,4\n3,9,7\n4,1,8", "number of layers z -> y"),
        ("id,z,y\n1,5,2\n2,3,4\n3,9,7\n4,1,8", "z -> y"),
        ("a,b\nyes,hot\nno,cold\nyes,hot", "a -> b"),
    ];
    for (text, expected) in cases {
        assert_eq!(roles(&prepare(text, "")), expected);
    }
}

#[test]
fn a_name_with_a_comma_is_found_from_its_pieces() {
    let data = prepare("\"load (kN, peak)\",x\n1,2\n3,5", r#"target: ["load (kN", "peak)"]"#);
    assert_eq!(roles(&data), "x -> load (kN, peak)");
    assert!(!data.report.target_guessed);
}

#[test]
fn spellings_of_a_label_are_one_label_but_codes_keep_their_case() {
    let labels = |cells: &[&str]| {
        let text =
            lines("x,kind", 24, |row| format!("{},{}", noise(row, 0), cells[row % cells.len()]));
        prepare(&text, "task: Classification").codec.labels().unwrap().join(" ")
    };
    assert_eq!(labels(&["café", "cafe\u{301}", "CAFÉ", "tea", "tea", "Tea."]), "café tea");
    assert_eq!(labels(&["AA", "Aa", "aa"]), "AA Aa aa");
    assert_eq!(labels(&["10", "9", "9.0", "-1"]), "-1 9 10");
}

#[test]
fn faults_name_their_place_and_the_way_out() {
    let cases = [
        ("a,b\n1,2\noops,3\n4,5", "", "line 3: `oops` in column `a` is not a number"),
        ("c,b\nred,oops\nblue,3\nred,5\nred,6", "", "line 2: `oops` in column `b`"),
        ("a,b\n1e308,2\n-1e308,3", "", "line 2: `1e308` in column `a` is beyond"),
        ("a,b\n1,2", "", "one training row"),
        ("a,b\n1,x\n2,x", "", "only one class"),
        ("a,b\n1,x\n2,y\n3,x", r#"target: ["b"], task: Regression"#, "holds text"),
        ("size,b\n1,2\n3,4", r#"target: ["sise"]"#, "did you mean `size`"),
        ("a,b\n1,2\n3,4", r#"target: ["a"], ignore: ["1"]"#, "both --target and --ignore"),
        ("day,y\n2024-01-01,1\n2024-01-02,3", "", "give --lags N"),
        (&table("a,name"), r#"target: ["name"]"#, "too many for classes"),
        (&table("name,a"), r#"inputs: ["name"], split: None"#, "hardly ever repeats"),
    ];
    for (text, fields, expected) in cases {
        assert_refused(try_prepare(text, fields), expected);
    }
}

#[test]
fn what_could_mislead_is_pointed_out() {
    let with = |cells: &dyn Fn(usize) -> (f64, f64)| {
        lines("z,a,b", 40, |row| format!("{},{},{}", noise(row, 9), cells(row).0, cells(row).1))
    };
    let cases = [
        (with(&|r| (if r % 4 == 0 { -200.0 } else { noise(r, 0) }, noise(r, 1))), "--missing -200"),
        (with(&|r| (noise(r, 0), 2.0 * noise(r, 0))), "closely follows `a` (r = 1.000)"),
        (with(&|r| (noise(r, 0), (r % 3) as f64)), "--task classification"),
        (with(&|r| (noise(r, 0), if r == 2 { f64::NAN } else { noise(r, 1) })), "Dropped 1 row"),
        (with(&|r| (if r == 2 { f64::NAN } else { noise(r, 0) }, noise(r, 1))), "Filled 1 missing"),
        ("x,y\n1,5\n2,5".into(), "nothing to learn"),
        ("x,y\n1,5\n2,6".into(), "too few to hold any out"),
        ("5,2,3,4,5,6,7,8,9,1\n3,1,4,1,5,9,2,6,5,3".into(), "--transpose"),
        (table("a,G1,G2"), "`G1`, named like the target"),
        (table("a,Y1,Y2"), "Left out `Y1`"),
    ];
    for (text, expected) in cases {
        assert_noted(&prepare(&text, "").report.notes, expected);
    }
    assert_eq!(prepare(&table("a,colour,level"), "").report.notes, []);
}

#[test]
fn the_target_never_slides_to_its_neighbour_in_silence() {
    let ending_in = |cell: &dyn Fn(usize) -> String| {
        lines("a,b,last", 90, |row| format!("{},{},{}", noise(row, 0), noise(row, 1), cell(row)))
    };
    let ranges = ending_in(&|row| format!("{}.5 to {}.5", row, row + 1));
    assert_refused(try_prepare(&ranges, ""), "line 2: `1.5 to 2.5` in column `last`");
    let codes = ending_in(&|row| format!("{}{}", ["", "", "A/"][row % 3], 7 * row));
    assert_refused(try_prepare(&codes, ""), "line 3: `A/14` in column `last`");
    assert_noted(&prepare(&codes, r#"target: ["b"]"#).report.notes, "though it is mostly numbers");
    let sparse = ending_in(&|row| if row % 3 == 0 { noise(row, 2).to_string() } else { "".into() });
    assert_eq!(roles(&prepare(&sparse, "")), "a b -> last");
    assert_noted(&prepare(&ending_in(&|_| "".into()), "").report.notes, "The target is `b`, as");
}
