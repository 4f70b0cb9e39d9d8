//! A run is a pure function of its plan and its journal, and each stop rule holds when it should.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::{Conclusion, Progress, Session, TrainError, rules};
use crate::cancel::CancelToken;
use crate::run::protocol::{Change, Row, Stop};
use crate::run::scenario::{Plan, Scenario};
use crate::stored;

const GDM: &str = "algorithm: Gdm(lr: 0.05), patience: Off";

/// At epoch 0, of a curve that six units cannot quite follow.
fn session(training: &str) -> Session {
    let data = r#"source: Formula(y: "sin(x) + sin(40 * x) / 3", from: 0, to: 5.9, step: 0.1)"#;
    let text = format!("(data: ({data}), network: (hidden: [6]), training: ({training}))");
    let scenario = Scenario::parse(&text, "").unwrap();
    let data = scenario.dataset(None, &token()).unwrap();
    let plan = Plan::new(&scenario, Arc::new(data), &[]).unwrap();
    Session::new(Arc::new(plan), &token()).unwrap()
}

fn token() -> CancelToken {
    CancelToken::default()
}

/// Gives the rows, in which no time passes.
fn train(session: &mut Session, epochs: usize) -> Vec<Row> {
    let mut rows = Vec::new();
    while rows.len() < epochs {
        if session.advance(&mut || 0.0, &token()).unwrap() {
            rows.push(session.progress().row.clone());
        }
    }
    rows
}

fn finish(session: &mut Session) -> Stop {
    session.run_to_end(&token(), |_| ControlFlow::Continue(())).unwrap()
}

fn set(session: &mut Session, pairs: &[(&str, &str)]) -> Result<(), TrainError> {
    let pairs: Vec<_> = pairs.iter().map(|&(name, value)| (name.into(), value.into())).collect();
    let changes = rules::interpret(&pairs, session.progress())?.changes;
    session.change(&changes, &token()).map(drop)
}

#[test]
fn a_replay_of_the_journal_ends_with_the_same_model() {
    let mut live = session(GDM);
    train(&mut live, 20);
    set(&mut live, &[("lr", "0.1")]).unwrap();
    train(&mut live, 10);
    live.change(&[Change::Rewind { step: 25 }], &token()).unwrap();
    set(&mut live, &[("mu", "1"), ("algorithm", "lm")]).unwrap();
    let last = train(&mut live, 5).pop().unwrap();
    let model = live.model();

    let mut replay = live.replayed(&token()).unwrap();
    assert_eq!(replay.progress().row.step, 0);
    assert_eq!(finish(&mut replay), Stop::User);
    assert_eq!(Row { seconds: 0.0, ..replay.progress().row.clone() }, last);
    assert_eq!((replay.model(), replay.progress().algorithm()), (model, "lm"));
}

#[test]
fn a_checkpoint_goes_on_as_if_nothing_had_happened() {
    for training in [GDM, "algorithm: Br, folds: 3, epochs: 4"] {
        let mut live = session(training);
        train(&mut live, 3);
        let text = stored::to_ron(live.progress(), 3);
        let progress: Progress = stored::from_ron(&text, "").unwrap();
        let mut restored =
            Session::restore(live.shared_plan(), progress, live.journal().into()).unwrap();
        assert_eq!(finish(&mut restored), finish(&mut live));
        assert_eq!(restored.model(), live.model(), "{training}");
    }
}

#[test]
fn a_rewind_to_any_step_repeats_the_epochs_after_it() {
    let mut session = session(GDM);
    // More than there are keyframes, so that some states must be computed again.
    let rows = train(&mut session, 300);
    for step in [299, 1, 150, 77] {
        session.change(&[Change::Rewind { step }], &token()).unwrap();
        let again = train(&mut session, 1).remove(0);
        let before = &rows[step as usize];
        assert_eq!((again.epoch, again.losses), (before.epoch, before.losses));
    }
}

#[test]
fn changes_are_made_all_or_not_at_all() {
    let mut session = session(GDM);
    train(&mut session, 2);
    let changes = [Change::Set { setting: "lr".into(), value: 0.5 }, Change::Rewind { step: 9 }];
    assert!(matches!(session.change(&changes, &token()), Err(TrainError::NoSuchStep(9))));
    assert!(session.journal().is_empty());
    assert_eq!(train(&mut session, 1)[0].lr, Some(0.05));
}

#[test]
fn each_rule_stops_the_run_and_can_be_lifted() {
    let cases = [
        ("algorithm: Gd, epochs: 7", Stop::Epochs, "Reached the limit of 7 epochs."),
        ("algorithm: Lm, goal: 0.2", Stop::Goal, "Goal met at epoch"),
        ("algorithm: Lm, patience: 2", Stop::Validation, "had not improved for 2 epochs"),
        ("algorithm: Gd, min_grad: 1000", Stop::Gradient, "the gradient vanished"),
        ("algorithm: Gd, min_step: 10", Stop::MinStep, "the weights stopped moving"),
        ("algorithm: Gd(lr: 50), patience: Off", Stop::Diverged, "as lr 50 is too high"),
    ];
    for (training, expected, words) in cases {
        let mut session = session(training);
        assert_eq!(finish(&mut session), expected, "{training}");
        let reason = Conclusion::of(&session, expected).reason.text;
        assert!(reason.contains(words), "{reason}");

        let changes = rules::lift(expected, session.progress(), session.plan());
        session.change(&changes, &token()).unwrap();
        session.apply_rules();
        assert_eq!(session.ended(), None, "{training}");
    }
}

#[test]
fn the_model_has_the_weights_of_the_lowest_validation_loss() {
    let mut session = session("algorithm: Lm, patience: Off");
    let rows = train(&mut session, 30);
    let loss = |row: &Row| row.losses.validation.unwrap();
    let lowest = rows.iter().min_by(|a, b| loss(a).total_cmp(&loss(b))).unwrap();
    assert!(lowest.epoch < 30);
    assert_eq!(session.progress().best_epoch().epoch, lowest.epoch);

    let validation = &session.plan().data.validation;
    let errors = session.model().predict(validation.inputs.as_ref()).values - &validation.actual;
    let mse = errors.squared_norm_l2() / validation.rows() as f64;
    assert!((mse / loss(lowest) - 1.0).abs() < 1e-9);
}

#[test]
fn a_switch_moves_the_limits_that_were_defaults_and_keeps_the_users() {
    let mut session = session("algorithm: Lm, min_grad: 0.001");
    set(&mut session, &[("algorithm", "gd")]).unwrap();
    let limits = session.progress().limits;
    assert_eq!(limits.patience, session.progress().state.algorithm.info().patience);
    assert!(limits.patience > session.plan().limits.patience);
    assert_eq!(limits.min_grad, 0.001);
}
