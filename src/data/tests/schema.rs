//! A stored schema is applied, whatever the rules would now guess.

use std::sync::Arc;

use super::*;
use crate::data::schema::{Reason, Role, Together};

/// Has a title, units, measures, marks, a comment, a ruled line, a total, a slip and a footer.
fn awkward_text() -> String {
    let row = |row: usize| {
        let load = if row == 30 { 9e6 } else { noise(row, 2) };
        let depth = if row == 7 { "n/a".into() } else { noise(row, 3).to_string() };
        let before = [(10, "# checked\n"), (20, "----\n")].into_iter().find(|(at, _)| *at == row);
        let before = before.map_or("", |(_, line)| line);
        format!("{before}s{},{} kg,{depth},{load},{}", (row - 1) / 3, noise(row, 1), row % 7)
    };
    let total = |column| (1..=60).map(|row| noise(row, column)).sum::<f64>();
    let y: usize = (1..=60).map(|row| row % 7).sum();
    let table = lines("Trial 4\nsubject,mass,depth,load,y", 60, row);
    format!("{table}\nTotal,{} kg,,,{y}\nMeasured in May", total(1))
}

/// Prepares a spec after a trip through its file.
fn again(spec: &DataSpec) -> Result<Dataset, DataError> {
    let spec: DataSpec = from_ron(&crate::stored::to_ron(spec, 2));
    Dataset::prepare(&Tables::read(&spec, &CancelToken::default())?, &spec, 1)
}

fn edited(data: &Dataset, edit: impl FnOnce(&mut Schema)) -> DataSpec {
    let mut spec = data.spec.clone();
    edit(Arc::make_mut(spec.schema.as_mut().unwrap()));
    spec
}

#[test]
fn applying_a_schema_gives_what_guessing_it_gave() {
    let guessed = prepare(&awkward_text(), "");
    let schema = guessed.spec.schema.as_ref().unwrap();
    assert_eq!(schema.file.passed_over.len(), 3);
    assert_eq!(schema.file.summaries, [65]);
    assert_eq!(schema.file.columns[2].missing, ["n/a"]);
    assert_eq!(schema.together, Together::Group { column: 0, parts_blanks: false });
    assert_eq!(Vec::from_iter(schema.outliers.clone()), [(34, 3)]);

    let applied = again(&guessed.spec).unwrap();
    assert_eq!(applied.fingerprint, guessed.fingerprint);
    assert_eq!(applied.report.notes, guessed.report.notes);
    assert_eq!(applied.codec, guessed.codec);
    assert_eq!(applied.spec, guessed.spec);
}

#[test]
fn a_stored_decision_stands_where_the_rules_would_make_another() {
    let guessed = prepare(&awkward_text(), "split: None");
    let spec = edited(&guessed, |schema| {
        schema.file.summaries = vec![3, 65];
        schema.file.columns[1].name = "weight".into();
        schema.columns[2].role = Role::LeftOut(Reason::Text);
        schema.outliers.clear();
    });
    let applied = again(&spec).unwrap();
    assert!(applied.codec.input_names().ends_with(&["weight".into(), "load".into()]));
    assert!(applied.train.lines.contains(&34) && !applied.train.lines.contains(&3));
}

#[test]
fn another_file_or_another_question_is_guessed_afresh() {
    let guessed = prepare(&awkward_text(), "");
    let odd = edited(&guessed, |schema| schema.columns[2].role = Role::LeftOut(Reason::Text));
    let has_depth =
        |spec: &DataSpec| again(spec).unwrap().codec.input_names().contains(&"depth".into());
    assert!(!has_depth(&odd));
    assert!(has_depth(&DataSpec { target: vec!["mass".into()], ..odd.clone() }));
    assert!(has_depth(&DataSpec { source: Source::Table(format!("\n{}", awkward_text())), ..odd }));
}

#[test]
fn a_schema_that_was_edited_out_of_shape_is_refused() {
    let guessed = prepare(&awkward_text(), "");
    let edits: [fn(&mut Schema); 4] = [
        |schema| schema.targets = vec![9],
        |schema| schema.columns.truncate(2),
        |schema| schema.file.columns.clear(),
        |schema| schema.together = Together::Moment(vec![7]),
    ];
    for edit in edits {
        assert_refused(again(&edited(&guessed, edit)), "delete `schema`");
    }
}

#[test]
fn what_other_rules_decided_is_recovered_from_the_model_and_the_lines() {
    let text = lines("a,b,c,y", 40, |row| {
        (1..=4).map(|at| noise(row, at).to_string()).collect::<Vec<_>>().join(",")
    });
    for dropped in [41, 20] {
        let spec = edited(&prepare(&text, ""), |schema| {
            schema.file.summaries = vec![dropped];
            schema.file.columns[0].name = "#".into();
            schema.columns[1].role = Role::LeftOut(Reason::Serial);
        });
        let then = again(&spec).unwrap();
        let lines = then.parts().into_iter().flat_map(|part| part.lines.clone()).collect();
        // A run that was killed has no predictions.
        let lines = Some(lines).filter(|_| dropped == 20);
        let traces = Traces { codec: Some(then.codec.clone()), lines };
        let stored = DataSpec { schema: None, ..spec };
        let is_right = |data: &Dataset| data.has_fingerprint(then.fingerprint);
        let now = traces.recover(&stored, &1.into(), is_right, &CancelToken::default()).unwrap();
        assert_eq!(now.codec, then.codec);
        assert_eq!(again(&now.spec).unwrap().fingerprint, then.fingerprint);
    }
}

#[test]
fn a_study_of_format_1_is_found_to_have_taken_a_counter_for_an_id() {
    let text = lines("cycle,time,b", 30, |row| format!("{row},{row},{}", noise(row, 1)));
    let then = prepare(&text, r#"ignore: ["cycle"], split: None"#);
    let stored = DataSpec { schema: None, ignore: Vec::new(), ..then.spec };
    let is_right = |data: &Dataset| data.has_fingerprint(then.fingerprint);
    let now = Traces::default().recover(&stored, &1.into(), is_right, &CancelToken::default());
    assert_eq!(now.unwrap().codec.input_names(), ["time"]);
}

#[test]
fn the_flags_that_format_2_wrote_for_format_1_are_passed_over() {
    let fields = "counters_are_ids: true, hashes_projected_inputs: true";
    assert!(!crate::stored::to_ron(&prepare("x,y\n1,2\n2,5", fields).spec, 2).contains("counters"));
}
