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
        |codec| codec.lags = Some(usize::MAX),
        |codec| {
            codec.pca =
                Some(Projection { means: vec![], components: vec![vec![]], variance_kept: 1.0 })
        },
        |codec| {
            codec.output =
                Output::Classes(Classes { name: "y".into(), labels: vec![], coding: None })
        },
    ];
    for damage in damages {
        let mut codec = codec();
        damage(&mut codec);
        assert_refused(codec.check(), "damaged");
    }
}
