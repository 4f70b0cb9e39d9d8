//! What is told from the values: each rule on data that it is for, and on data that it must pass by.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use super::*;

/// A table of numbers, whose rows are made from their places and from normal draws.
fn drawn<const N: usize>(
    seed: u64,
    rows: usize,
    mut row: impl FnMut(usize, &mut dyn FnMut() -> f64) -> [f64; N],
) -> Vec<[f64; N]> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    (0..rows).map(|at| row(at, &mut || rng.sample(StandardNormal))).collect()
}

fn as_text<const N: usize>(header: &str, rows: &[[f64; N]]) -> String {
    let cell = |value: f64| ((value * 1e4).round() / 1e4).to_string();
    lines(header, rows.len(), |row| rows[row - 1].map(cell).join(","))
}

fn split_by<const N: usize>(rows: &[[f64; N]]) -> SplitBy {
    prepare(&as_text(&["a", "b", "c", "d"][..N].join(","), rows), "").held_out.by
}

fn drifts(seed: u64, memory: f64) -> Vec<[f64; 4]> {
    let mut state = [0.0; 4];
    drawn(seed, 600, |_, draw| {
        state = state.map(|value| memory * value + draw());
        state
    })
}

#[test]
fn a_record_is_held_out_in_stretches_that_outlast_its_likeness() {
    for seed in 0..10 {
        let data = prepare(&as_text("a,b,c,d", &drifts(seed, 1.0)), "");
        assert_eq!(data.held_out.by, SplitBy::Stretches, "seed {seed}");
        assert!(data.test.lines.chunk_by(|a, b| a + 1 == *b).all(|stretch| stretch.len() > 70));
    }
    let brief = prepare(&as_text("a,b,c,d", &drifts(1, 0.85)), "");
    assert!(matches!(brief.held_out.tie, Tie::Stretches(20..=50)), "{:?}", brief.held_out.tie);
    let text = as_text("a,b,c,d", &drifts(1, 1.0));
    assert_eq!(prepare(&text, "split: Random(80, 0, 20)").held_out.by, SplitBy::Stretches);
    assert_eq!(prepare(&text, "group: None").held_out.by, SplitBy::Rows);
}

#[test]
fn near_copies_are_held_out_in_whole_clusters_wherever_they_lie() {
    for (seed, jitter) in [(1, 0.001), (2, 0.01), (3, 0.03)] {
        let centres = drawn(seed, 40, |_, draw| [draw(), draw(), draw(), draw()]);
        let rows =
            drawn(9, 240, |at, draw| centres[at % 40].map(|centre| centre + jitter * draw()));
        let data = prepare(&as_text("a,b,c,d", &rows), "");
        assert_eq!(data.held_out.by, SplitBy::Clusters, "{jitter}");
        let is_trained = |line: &u32| data.train.lines.iter().any(|other| other % 40 == line % 40);
        assert!(!data.test.lines.iter().any(is_trained), "{jitter}");
    }
}

#[test]
fn a_sweep_a_grid_and_a_sorted_table_keep_their_random_split() {
    for seed in 0..10 {
        let sweep = drawn(seed, 300, |at, draw| {
            let [setting, step] = [at / 30, at % 30].map(|count| count as f64);
            [setting, step, setting + step.sqrt() + 0.1 * draw()]
        });
        let grid = drawn(seed, 180, |at, draw| {
            let levels = [10f64.powi(at as i32 % 5), (at / 5 % 6) as f64, (at / 30) as f64];
            [levels[0], levels[1], levels[2], levels[1] + levels[2] + 0.1 * draw()]
        });
        let mut sizes = drawn(seed, 300, |_, draw| [draw(); 4].map(|size| size + 0.15 * draw()));
        let one_input = drawn(seed, 40, |_, draw| [draw(), draw()]);
        assert_eq!([split_by(&sweep), split_by(&grid), split_by(&one_input)], [SplitBy::Rows; 3]);
        for column in [0, 3] {
            sizes.sort_by(|a, b| a[column].total_cmp(&b[column]));
            assert_eq!(split_by(&sizes), SplitBy::Rows, "seed {seed}, by column {column}");
        }
    }
}

#[test]
fn lists_that_are_each_sorted_by_the_target_are_no_record_but_a_countdown_is() {
    for seed in 0..10 {
        let mut sizes = drawn(seed, 900, |_, draw| [draw(); 4].map(|size| size + 0.15 * draw()));
        sizes.chunks_mut(300).for_each(|list| list.sort_by(|a, b| a[3].total_cmp(&b[3])));
        assert_eq!(split_by(&sizes), SplitBy::Rows, "seed {seed}");

        let mut machines = drifts(seed, 1.0);
        for (at, [.., life_left]) in machines.iter_mut().enumerate() {
            *life_left = (150 - at % 150) as f64;
        }
        assert_eq!(split_by(&machines), SplitBy::Stretches, "seed {seed}");
    }
}

fn with_first_column(name: &str, cell: impl Fn(usize) -> String) -> String {
    let rows = drawn(1, 240, |_, draw| [draw(), draw()]);
    lines(&format!("{name},x,y"), 240, |row| {
        format!("{},{},{}", cell(row - 1), rows[row - 1][0], rows[row - 1][1])
    })
}

#[test]
fn a_name_is_only_a_hint() {
    type Cell = fn(usize) -> String;
    let cases: [(&str, Cell, bool); 8] = [
        ("battery", |row| (2000 + 500 * (row % 8)).to_string(), false),
        ("battery", |row| (2000 + 500 * (row / 30)).to_string(), false),
        ("battery", |row| (1 + row / 30).to_string(), true),
        ("child", |row| (row * row % 7).to_string(), false),
        ("dose", |row| (row / 12).to_string(), false),
        ("district", |row| format!("D{}", row * 7 % 120), false),
        ("rig", |row| format!("R{}", row / 12), true),
        ("patient_id", |row| (row % 4).to_string(), true),
    ];
    for (name, cell, is_group) in cases {
        let data = prepare(&with_first_column(name, cell), "");
        assert_eq!(data.held_out.group().is_some(), is_group, "{name}: {}", cell(100));
    }
}

#[test]
fn few_groups_are_each_held_out_in_turn_and_blanks_are_no_groups() {
    let subject = |row: usize| if row < 220 { format!("G{}", row / 20) } else { String::new() };
    let data = prepare(&with_first_column("subject", subject), "");
    assert_eq!(data.held_out.all_groups, 11);
    assert!(data.sampling.is_cross_validated && data.test.is_empty());
    let many = prepare(&with_first_column("subject", |row| format!("G{}", row / 12)), "");
    assert_eq!(many.held_out.groups, 3);
    let target = |row: usize| if row <= 20 { noise(row, 2).to_string() } else { String::new() };
    let two =
        lines("id,x,y", 60, |row| format!("{},{},{}", (row - 1) / 10, noise(row, 1), target(row)));
    assert_noted(&prepare(&two, "").report.notes, "too few groups");
}

#[test]
fn the_names_of_subjects_are_no_input_but_their_sex_is() {
    let subject = |row: usize| format!("{0},name {0},{1}", row / 12, ["f", "m"][row / 12 % 2]);
    let data = prepare(&with_first_column("id,name,sex", subject), "");
    assert_eq!(data.codec.input_names(), ["sex", "x"]);
}

#[test]
fn a_group_that_the_test_file_shares_is_an_input() {
    let main = with_first_column("subject_id", |row| (row / 10).to_string());
    let inputs = |subject: usize| {
        let test = format!("subject_id,x,y\n{subject},0.5,1\n{subject},0.25,2");
        prepare(&main, &format!("test: Table({test:?})")).codec.feature_count()
    };
    assert_eq!([inputs(3), inputs(99)], [25, 1]);
}

#[test]
fn an_input_that_gives_the_answer_away_is_named() {
    let warning = |row: fn([f64; 3]) -> [f64; 4]| {
        let rows = drawn(1, 200, |_, draw| row([draw(), draw(), draw()]));
        let notes = prepare(&as_text("a,b,c,y", &rows), "").report.notes;
        notes.into_iter().find(|note| note.text.contains("beforehand")).map(|note| note.text)
    };
    assert!(warning(|[a, b, c]| [a, b, c, (2.0 * c).exp()]).unwrap().contains("follows `c` (in"));
    assert!(warning(|[a, b, c]| [a, b, c, b - c]).unwrap().contains("made up of `b` and `c`"));
    let fee = warning(|[a, b, c]| [a, b, c.max(0.0), f64::from(c > 0.0)]);
    assert!(fee.unwrap().contains("`c` (which tells"));
    assert_eq!(warning(|[a, b, c]| [a, b, c, a + 1.5 * b * c]), None);
    assert_eq!(warning(|[a, b, c]| [a, b, c, a + 1.5 * b + c]), None);
    assert_eq!(warning(|[a, b, c]| [a, b, c, 7.0 * (a + b)]), None);
    assert_eq!(warning(|[a, b, c]| [a, b, c, c + 20.0 * f64::from(a * b > 0.0)]), None);
    assert_eq!(warning(|[a, b, c]| [a, b, c.max(0.0), f64::from(a + b + c > 0.0)]), None);
}

#[test]
fn many_targets_share_one_warning() {
    let rows = drawn(1, 60, |_, draw| {
        let [a, b] = [draw(), draw()];
        [a, b, a, 2.0 * a, 3.0 * a]
    });
    let notes = prepare(&as_text("a,b,p,q,r", &rows), r#"target: ["3-5"]"#).report.notes;
    assert_eq!(notes.iter().filter(|note| note.warning).count(), 1, "{notes:?}");
}

#[test]
fn repeated_nines_that_stand_clear_are_missing_in_new_rows_too() {
    let column = |mark: &str, scale: f64, fields: &str| {
        let cell = |row: usize| {
            if row.is_multiple_of(10) { mark.into() } else { (scale * noise(row, 1)).to_string() }
        };
        prepare(&lines("x,y", 50, |row| format!("{},{}", cell(row), row * row % 17)), fields)
    };
    let missing = |data: &Dataset| data.report.columns[0].detail.contains("5 missing");
    for mark in ["-999", "-999.25", "9999", "-999.900024"] {
        let data = column(mark, 1.0, "");
        assert!(missing(&data), "{mark}");
        assert!(
            data.codec
                .read_options(&ReadOptions::default())
                .markers()
                .has_number(mark.parse().unwrap())
        );
    }
    assert!(missing(&column("-999", 1000.0, "")));
    assert!(!missing(&column("999", 90.0, "")));
    assert!(!missing(&column("999", 1.0, r#"read: (not_missing: ["999"])"#)));
    assert!(missing(&column("-77.6999969", 1.0, r#"read: (missing: ["-77.7"])"#)));
    assert_noted(&column("1", 1.0, r#"read: (missing: ["-7"])"#).report.notes, "No cell is `-7`");
}

#[test]
fn a_row_that_does_not_stand_out_is_no_mean() {
    let corners = "a,b,y\n125,20,51.6\n125,40,57.8\n175,20,62.4\n175,40,73.4\n150,30,61.3";
    assert_eq!(read(corners).rows(), 5);
    let numbered = corners.lines().zip(0..).map(|(line, run)| format!("R{run},{line}"));
    assert_eq!(read(Vec::from_iter(numbered).join("\n")).rows(), 5);
}

#[test]
fn a_duration_means_at_prediction_what_it_meant_in_training() {
    let trained_on = |cell: fn(usize) -> String| {
        prepare(
            &lines("cure,y", 40, |row| format!("{},{row}", cell((4.0 * noise(row, 1)) as usize))),
            "",
        )
        .codec
    };
    let new =
        Table::from_bytes("t", b"cure,y\n6:00,1", &ReadOptions::default(), &CancelToken::default())
            .unwrap();
    let hours = trained_on(|at| format!("{}:{}:00", at / 5, 10 + at));
    assert_refused(hours.encode(&new), "write it as 6:00:00 or as 0:06:00");
    assert!(trained_on(|at| format!("{}:{}", at / 5, 10 + at)).encode(&new).is_ok());
}

#[test]
fn codes_are_labels_where_some_are_lists_or_the_user_says_so() {
    let codes = |row: usize| if row == 9 { "\"2,5,8\"".into() } else { (row % 3).to_string() };
    let features =
        |text: &str, fields| prepare(text, &format!("split: None, {fields}")).codec.feature_count();
    assert_eq!(features(&with_first_column("code", codes), ""), 5);
    let plain = with_first_column("code", |row| (row % 3).to_string());
    assert_eq!([features(&plain, ""), features(&plain, r#"as: {"code": Category}"#)], [2, 4]);
}
