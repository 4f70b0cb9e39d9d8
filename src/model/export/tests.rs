//! Small trained models, whose programs must answer as the models do.

use std::sync::LazyLock;

use super::program::Program;
use super::{Derivatives, ExportError, Extras, Format, is_intact};
use crate::cancel::CancelToken;
use crate::data::{ReadOptions, Source, Table};
use crate::learn::Network;
use crate::learn::network::blend::{Blend, Component, Member};
use crate::learn::network::feature_map::{FeatureMap, PiecewiseLine, Profile, RadialUnits};
use crate::math::net::Loss;
use crate::model::{Level, Model};

/// The labels of the input `kind`. The first would be a formula in a spreadsheet.
const KINDS: [&str; 3] = ["=1+1", "b", "c"];
const MISSING: f64 = -200.0;

/// Each model's name, with the fields of its scenario's `data` and `network`.
const DESIGNS: [(&str, &str, &str); 12] = [
    ("plain", r#"target: ["y"]"#, "hidden: [3]"),
    (
        "deep",
        r#"target: ["y", "tail"]"#,
        "hidden: [3, 3, 3], activation: [Relu, Gaussian, SlopedLogsig(2.5)]",
    ),
    ("projected", r#"target: ["y"], pca: 3"#, "hidden: [3], linear: true"),
    ("logged", r#"target: ["tail"], target_transform: Log"#, "hidden: [3]"),
    (
        "turning",
        r#"target: ["y"], as: {"a": Angle(700), "b": Log}"#,
        "hidden: [3], activation: [Silu]",
    ),
    ("committee", r#"target: ["y"]"#, "hidden: [2], members: 3"),
    ("radial", r#"target: ["y"]"#, "kind: Rbf"),
    ("softmax", r#"target: ["grade"]"#, "hidden: [3]"),
    ("detector", r#"target: ["side"], threshold: 0.3"#, "hidden: [2]"),
    ("coded", r#"target: ["side"], coding: (0.2, 0.8)"#, "hidden: [2]"),
    (
        "kinds",
        r#"target: ["count", "flag", "angle"], as: {"count": Count, "angle": Angle(24)}"#,
        "hidden: [3]",
    ),
    ("shares", r#"target: ["y", "part", "rest"]"#, "hidden: [3]"),
];

/// Values of `a`, `b` and the number of `kind`: usual, missing in each way, and far out.
const ROWS: [[f64; 3]; 6] = [
    [310.0, 0.7, 0.0],
    [840.0, 0.2, 2.0],
    [f64::NAN, 0.5, 1.0],
    [500.0, MISSING, 1.0],
    [120.0, 0.9, f64::NAN],
    [1e5, -40.0, 2.0],
];

static MODELS: LazyLock<Vec<(&str, Model)>> = LazyLock::new(|| {
    let mut models = Vec::from(DESIGNS.map(|(name, data, network)| (name, trained(data, network))));
    models.push(("blend", blend_from(&models[0].1)));
    models
});

/// Programs that between them use every operation.
pub fn example_programs() -> &'static [Program] {
    static PROGRAMS: LazyLock<Vec<Program>> = LazyLock::new(|| {
        let lower =
            |model: &Model| Program::of(model, model.interval_recipe(Level::USUAL).ok(), false);
        MODELS.iter().map(|(_, model)| lower(model).unwrap()).collect()
    });
    &PROGRAMS
}

fn training_table() -> String {
    let mut table = "a,b,kind,y,tail,grade,side,count,flag,angle,part,rest\n".to_owned();
    for row in 1..=120 {
        let a = (row as f64 * 0.618_034).fract();
        let b = (row as f64 * 0.414_214).fract();
        let y = (4.0 * a).sin() * b + 0.3 * (row % 3) as f64;
        let tail = (3.0 * y).exp();
        let grade = ["low", "fair", "high"][(y.clamp(0.0, 1.0) * 2.5) as usize];
        let side = if a > b { "up" } else { "down" };
        table += &format!("{},{b},{},{y},{tail},{grade},{side}", 1e3 * a, KINDS[row % 3]);
        table += &format!(",{},{},{},{a},{}\n", tail.floor(), u8::from(a > b), 24.0 * b, 1.0 - a);
    }
    table
}

fn trained(data: &str, network: &str) -> Model {
    let scenario = format!(
        r#"(
            data: (source: Table({:?}), read: (missing: ["{MISSING}"]), inputs: ["a", "b", "kind"], {data}),
            network: ({network}),
            training: (epochs: 4),
        )"#,
        training_table()
    );
    let fit = crate::Scenario::from_ron(&scenario).unwrap().train().unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model.ron");
    fit.model().save(&path).unwrap();
    Model::load(&path).unwrap()
}

/// A model's net alone, blended with the same net behind a stage of each kind that adds columns.
fn blend_from(model: &Model) -> Model {
    let Network::Layers(net) = &model.network else { panic!("it must be a single net") };
    let inputs = net.shape.inputs();
    let curve =
        PiecewiseLine { column: 1, knots: vec![-1.0, 0.0, 2.0], values: vec![0.5, -0.5, 1.0] };
    let stages = vec![
        FeatureMap::Curves(vec![curve]),
        FeatureMap::Products(vec![(0, 1)]),
        FeatureMap::RadialUnits(RadialUnits {
            gains: vec![0.4; inputs + 2],
            centres: (0..inputs).map(|unit| vec![0.1 * unit as f64; inputs + 2]).collect(),
            profile: Profile::Peaked,
        }),
    ];
    let component = |share, stages| Component {
        recipe: "linear".into(),
        share,
        members: [(1.0, Member::new(stages, net.clone()))].into(),
    };
    let components = vec![component(0.25, Vec::new()), component(0.75, stages)];
    let blend = Blend { inputs, outputs: 1, loss: Loss::Mse, components, has_mixed_centres: true };
    Model { network: Network::Blend(blend), ..model.clone() }
}

/// The model's own answers to a table, in the order of an export's outputs.
fn answers(model: &Model, table: String, level: Option<Level>) -> Vec<Vec<f64>> {
    let options = model.codec.read_options(&ReadOptions::default().to_predict(false));
    let table = Table::read(&Source::Table(table), &options, &CancelToken::default()).unwrap();
    let rows = model.codec.encode(&table).unwrap();
    let predicted = model.predict_rows(&rows);
    let intervals =
        level.map(|level| model.intervals(rows.inputs.as_ref(), &predicted, level).unwrap());
    let mut answers = Vec::new();
    for row in 0..predicted.values.nrows() {
        let mut answer: Vec<f64> = predicted.values.row(row).iter().copied().collect();
        if let Some(probabilities) = &predicted.probabilities {
            answer.extend(probabilities.row(row).iter());
        }
        if let Some(intervals) = &intervals {
            answer.extend(intervals.row(row));
        }
        answers.push(answer);
    }
    answers
}

fn rows_as_table() -> String {
    let mut table = "a,b,kind\n".to_owned();
    for [a, b, kind] in ROWS {
        let kind = if kind.is_nan() { "unseen" } else { KINDS[kind as usize] };
        table += &format!("{a},{b},{kind}\n");
    }
    table
}

#[track_caller]
fn assert_close(got: &[f64], expected: &[f64], name: &str) {
    let is_close =
        |(got, expected): (&f64, &f64)| (got - expected).abs() <= 1e-10 * (1.0 + expected.abs());
    let agree = got.len() == expected.len() && got.iter().zip(expected).all(is_close);
    assert!(agree, "{name}: {got:?} is not {expected:?}");
}

fn assert_programs_agree(level: Option<Level>) {
    for (name, model) in MODELS.iter() {
        let interval = level.map(|level| model.interval_recipe(level).unwrap());
        let program = Program::of(model, interval, false).unwrap();
        assert_eq!(program.inputs[2].labels, KINDS);
        let expected = answers(model, rows_as_table(), level);
        assert_eq!(expected.len(), ROWS.len());
        for (row, expected) in ROWS.iter().zip(expected) {
            assert_close(&program.run(row), &expected, name);
        }
    }
}

#[test]
fn a_program_answers_as_its_model_does() {
    assert_programs_agree(None);
}

#[test]
fn a_program_gives_its_models_intervals() {
    assert_programs_agree(Some(Level::USUAL));
}

#[test]
fn a_programs_slopes_are_the_limit_of_its_models_differences() {
    for (name, model) in MODELS.iter() {
        let program = Program::of(model, None, true).unwrap();
        // The last row is where the soft clips bend.
        for row in [ROWS[0], ROWS[1], [4e3, -2.0, 1.0]] {
            let answer_near = |input: usize, step: f64| {
                let mut point = row.to_vec();
                point[input] += step;
                let predicted = model.predict(model.codec.features_of(&[point]).as_ref());
                predicted.probabilities.unwrap_or(predicted.values)
            };
            let slopes = program.run(&row).split_off(program.size_of(program.answer));
            for (input, range) in [1e3, 1.0].into_iter().enumerate() {
                let rises = answer_near(input, 1e-6 * range) - answer_near(input, -1e-6 * range);
                assert_eq!(slopes.len(), 2 * rises.ncols());
                for (output, rise) in rises.row(0).iter().enumerate() {
                    let (got, expected) = (slopes[2 * output + input] * range, rise / 2e-6);
                    let allowed = 1e-6 * (1.0 + expected.abs());
                    assert!((got - expected).abs() < allowed, "{name}: {got} is not {expected}");
                }
            }
        }
    }
}

#[test]
fn a_searchs_tangents_follow_the_answer_its_interval_and_the_novelty() {
    let (_, model) = &MODELS[0];
    let derivatives = Derivatives::with_doubt(model, model.interval_recipe(Level::USUAL).unwrap());
    let near = [vec![1500.001, 0.700_001, 1.0]];
    let got = derivatives.unwrap().along_tangents(&[1500.0, 0.7, 1.0], &near);
    let features = model.codec.features_of(&near);
    let predicted = model.predict(features.as_ref());
    let ends = model.intervals(features.as_ref(), &predicted, Level::USUAL).unwrap();
    let [answer, low, high] = [predicted.values, ends.low, ends.high].map(|all| all[(0, 0)]);
    assert_close(&got[0], &[answer, low, high, ends.novelty[0].powi(2)], "tangents");
}

#[test]
fn a_lagged_input_is_the_value_in_that_earlier_row() {
    let model = trained(r#"target: ["y"], lags: 2"#, "hidden: [2]");
    let program = Program::of(&model, None, false).unwrap();
    let table = "a,b,kind,y\n100,0.1,b,0.5\n200,0.2,c,0.6\n300,0.3,=1+1,0.7\n";
    let value = |name: &str| match name {
        "a[-2]" => 100.0,
        "a[-1]" => 200.0,
        "a" => 300.0,
        "b[-2]" => 0.1,
        "b[-1]" => 0.2,
        "b" => 0.3,
        "kind[-2]" => 1.0,
        "kind[-1]" => 2.0,
        "kind" => 0.0,
        "y[-2]" => 0.5,
        "y[-1]" => 0.6,
        _ => panic!("{name} is no input"),
    };
    let row: Vec<f64> = program.inputs.iter().map(|input| value(&input.name)).collect();
    assert_close(&program.run(&row), &answers(&model, table.into(), None)[0], "series");
}

#[test]
fn outputs_are_named_as_predict_names_its_columns() {
    let names = |design: &str| {
        let at = DESIGNS.iter().position(|&(name, ..)| name == design).unwrap();
        Vec::from_iter(example_programs()[at].outputs.iter().map(|output| output.name.as_str()))
    };
    assert_eq!(names("plain"), ["y", "y_low", "y_high", "unfamiliar"]);
    assert_eq!(names("detector"), ["side", "p(down)", "p(up)", "unfamiliar"]);
}

#[test]
fn every_format_carries_a_checksum_that_holds() {
    for (name, model) in MODELS.iter() {
        for (format, ..) in Format::ALL {
            let export = format.export(model, Extras::default()).unwrap();
            assert!(is_intact(&export.content), "{name} as {format:?}");
        }
    }
}

#[test]
fn a_label_that_looks_like_a_formula_is_text_in_a_workbook() {
    use calamine::{Data, Reader, Xlsx};

    let bytes = Format::Xlsx.export(&MODELS[0].1, Extras::default()).unwrap().content;
    let mut workbook = Xlsx::new(std::io::Cursor::new(bytes)).unwrap();
    let cells = workbook.worksheet_range("Network").unwrap();
    assert!(cells.used_cells().any(|(.., cell)| *cell == Data::String(KINDS[0].into())));
}

#[test]
fn a_network_with_a_state_is_refused() {
    let model = trained(r#"target: ["y"]"#, "kind: Elman");
    let refusal = Format::C.export(&model, Extras::default()).unwrap_err();
    assert!(matches!(refusal, ExportError::Inexpressible { format: "c", .. }), "{refusal}");
}

#[test]
fn a_format_is_known_by_its_name_or_its_ending_in_any_case() {
    for (format, name, ending) in Format::ALL {
        assert_eq!((format.name(), format.ending()), (name, ending));
        assert_eq!(name.to_uppercase().parse::<Format>().unwrap(), format);
        assert_eq!(ending.parse::<Format>().unwrap(), format);
    }
    assert!("pyton".parse::<Format>().is_err());
}
