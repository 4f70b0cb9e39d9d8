//! Encoding other tables with a fitted codec.

use faer::mat;

use super::*;

fn codec() -> Codec {
    let text = "y,=size,note,colour\n1,2,p,red\n2,4,q,blue\n3,9,r,red\n4,5,s,red";
    prepare(text, r#"target: ["y"], scale: None, read: (missing: ["-1"])"#).codec
}

fn encode(text: &str) -> Result<Encoded, DataError> {
    let codec = codec();
    codec.encode(&read_with(text, &codec.read_options(&ReadOptions::default()))?)
}

#[test]
fn columns_are_matched_by_name_or_by_layout() {
    let cases = [
        ("COLOUR,extra,'=size\nRed,0,3\nblue,0,4", false),
        ("=size,colour,y\n3,red,\n4,blue,", false),
        ("=size,colour,y\n3,red,7\n4,blue,8", true),
        ("7,3,p,red\n8,4,q,blue", true),
        ("3,p,red\n4,q,blue", false),
    ];
    for (text, has_targets) in cases {
        let encoded = encode(text).unwrap();
        assert_eq!(encoded.inputs, mat![[3.0, 1.0], [4.0, 0.0]], "{text}");
        assert_eq!(encoded.actual, has_targets.then(|| mat![[7.0], [8.0]]));
    }
    assert_eq!(codec().feature_names(), ["=size", "colour=red"]);
}

#[test]
fn every_row_is_encoded_and_its_doubts_are_told() {
    let encoded = encode("=size,colour\n-1,red\n3,green\n50,").unwrap();
    assert_eq!(encoded.inputs, mat![[5.0, 1.0], [3.0, 0.75], [50.0, 0.75]]);
    for expected in ["Filled 2 missing cells", "taken as missing: `green`", "first on line 4"] {
        assert_noted(&encoded.notes, expected);
    }
}

#[test]
fn a_column_that_is_not_there_is_refused_by_name() {
    assert_refused(
        encode("=size,color\n1,red"),
        "column `colour`, which the model needs, is missing",
    );
    assert_refused(
        encode("=size,colour\n,red\n,blue\n?,red"),
        "`=size`, which the model needs, is empty",
    );
    assert_refused(encode("1,red\n2,blue"), "the training file had 4");
    let codec = prepare("t,T,y\n1,5,2\n2,7,3", "").codec;
    assert_refused(codec.encode(&read("t\n1")), "column `T`");
}

#[test]
fn a_class_never_seen_gets_an_index_of_its_own() {
    let codec = prepare("x,kind\n1,a\n2,b\n3,a", "").codec;
    assert_eq!(codec.encode(&read("x,kind\n1,B\n2,z")).unwrap().actual, Some(mat![[1.0], [2.0]]));
}

#[test]
fn a_damaged_codec_is_refused() {
    let damages: [fn(&mut Codec); 4] = [
        |codec| codec.inputs.clear(),
        |codec| codec.series = Some(Series::of_last(usize::MAX, codec.inputs.len())),
        |codec| {
            codec.pca =
                Some(Projection { means: vec![], components: vec![vec![]], variance_kept: 1.0 })
        },
        |codec| {
            codec.output = Output::Classes(Classes {
                name: "y".into(),
                labels: vec![],
                coding: None,
                rule: None,
            })
        },
    ];
    for damage in damages {
        let mut codec = codec();
        damage(&mut codec);
        assert_refused(codec.check(), "damaged");
    }
}

/// The value that a model takes from `new`, after training on `x` from 10 to 90 as `dress` writes
/// it.
fn taken(header: &str, dress: fn(usize) -> String, new: &str) -> Result<f64, DataError> {
    let text = lines(header, 9, |row| format!("{},{}", dress(10 * row), noise(row, 0)));
    let codec = prepare(&text, "scale: None").codec;
    let options = codec.read_options(&ReadOptions::default().to_predict(false));
    Ok(codec.encode(&read_with(new, &options)?)?.inputs[(0, 0)])
}

#[test]
fn a_new_value_means_what_it_meant_in_training_or_is_refused() {
    let plain: fn(usize) -> String = |x| x.to_string();
    let percent: fn(usize) -> String = |x| format!("{x}%");
    let thousands: fn(usize) -> String = |x| format!("{x}000");
    let fraction: fn(usize) -> String = |x| format!("0.{x}");
    assert_eq!(taken("x,y", percent, "x\n50").unwrap(), 50.0);
    assert_eq!(taken("x,y", plain, "x\n<30\n<30").unwrap(), 15.0);
    assert_eq!(taken("x,y", thousands, "x\n45.5K").unwrap(), 45_500.0);
    assert_eq!(taken("P (mW),y", plain, "p_mw\n20").unwrap(), 20.0);
    let refusals = [
        ("x,y", percent, "x\n0.5", "a factor of 100"),
        ("x,y", fraction, "x\n50%", "a factor of 100"),
        ("x,y\nmm,N", plain, "x,z\ncm,N\n70,1", "is in `cm`, and the model was trained on `mm`"),
        ("m (kg),y", plain, "m (kg),z\n50.5 lb,1", "convert it to `kg`"),
        ("P (mW),y", plain, "P (MW)\n20", "convert it from `MW` to `mW`"),
        ("cost ($),y", plain, "cost (€)\n20", "in another unit"),
    ];
    for (header, dress, new, expected) in refusals {
        assert_refused(taken(header, dress, new), expected);
    }
}

#[test]
fn a_workbook_s_percentage_is_that_of_a_text_file() {
    let mut book = rust_xlsxwriter::Workbook::new();
    let percent = rust_xlsxwriter::Format::new().set_num_format("0%");
    book.add_worksheet().write(0, 0, "x").unwrap().write_with_format(1, 0, 0.5, &percent).unwrap();
    let codec = prepare("x,y\n10%,1\n90%,2\n30%,4", "scale: None").codec;
    assert_eq!(codec.encode(&read(book.save_to_buffer().unwrap())).unwrap().inputs, mat![[50.0]]);
}

#[test]
fn a_label_that_was_kept_in_training_is_kept_in_new_rows() {
    let text = "zone,y\nNA,1\nEU,2\nNA,4\nEU,7";
    let codec = prepare(text, r#"scale: None, read: (not_missing: ["NA"])"#).codec;
    let new = read_with("zone,y\nNA,1\nEU,2", &codec.read_options(&ReadOptions::default()));
    assert_eq!(codec.encode(&new.unwrap()).unwrap().inputs, mat![[1.0], [0.0]]);
}

#[test]
fn unknown_rows_are_all_answered_and_their_doubts_are_told() {
    let unknowns = r#"unknowns: Table("x,kind\n1,elm\n2,ash\n,oak")"#;
    let data = prepare("x,kind,y\n1,ash,2\n2,oak,3\n3,ash,7\n4,oak,5", unknowns);
    assert_eq!(data.unknowns.unwrap().inputs.nrows(), 3);
    assert_noted(&data.report.notes, "Unknown rows: `kind` has labels not seen in training");
}
