//! A run is a pure function of its plan and its journal, and each stop rule holds when it should.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::{Conclusion, Progress, Session, TrainError, rules};
use crate::cancel::CancelToken;
use crate::run::protocol::{Change, Event, Row, Stop};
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
    let changes = rules::interpret(&pairs, session.progress(), session.plan())?.changes;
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
    for training in
        [GDM, "algorithm: Br, folds: 3, epochs: 4", "algorithm: Gd, schedule: Cosine, epochs: 9"]
    {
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

fn setting(session: &Session, name: &str) -> f64 {
    session.progress().state.learner.get(name).unwrap()
}

#[test]
fn a_schedule_is_live_begins_again_from_a_rate_that_is_set_and_survives_a_rewind() {
    let mut session = session("algorithm: Gd(lr: 0.04), epochs: 30, patience: Off");
    train(&mut session, 10);
    set(&mut session, &[("schedule", "step")]).unwrap();
    let rows = train(&mut session, 12);
    assert_eq!([rows[8].lr, rows[9].lr], [Some(0.04), Some(0.04 * 0.1)]);
    set(&mut session, &[("lr", "0.02")]).unwrap();
    assert_eq!(train(&mut session, 1)[0].lr, Some(0.02));

    session.change(&[Change::Rewind { step: 15 }], &token()).unwrap();
    assert_eq!(train(&mut session, 7)[6].losses, rows[11].losses);
    assert!(set(&mut session, &[("schedule", "2")]).is_err());
    assert!(set(&mut session, &[("algorithm", "lm"), ("schedule", "step")]).is_err());
}

fn diverge_and_recover(session: &mut Session) {
    assert_eq!(finish(session), Stop::Diverged);
    let changes = rules::lift(Stop::Diverged, session.progress(), session.plan());
    session.change(&changes, &token()).unwrap();
}

#[test]
fn recovery_goes_back_past_settings_that_held_too_briefly_to_prove_stable() {
    for epochs_between_keys in [0, 1, 3] {
        let mut session = session("algorithm: Sgd(lr: 0.01, momentum: 0.5), patience: Off");
        train(&mut session, 5);
        set(&mut session, &[("lr", "0.02")]).unwrap();
        train(&mut session, 30);
        for pair in [("momentum", "0.9"), ("lr", "0.1"), ("lr", "0.5"), ("lr", "50")] {
            set(&mut session, &[pair]).unwrap();
            train(&mut session, epochs_between_keys);
        }
        diverge_and_recover(&mut session);
        assert_eq!([setting(&session, "lr"), setting(&session, "momentum")], [0.02, 0.5]);
    }
}

#[test]
fn recovery_keeps_lowering_a_rate_that_was_never_stable() {
    let mut session = session("algorithm: Gd(lr: 100), patience: Off");
    train(&mut session, 1);
    for expected in [20.0, 4.0] {
        diverge_and_recover(&mut session);
        assert_eq!(setting(&session, "lr"), expected);
    }
}

#[test]
fn a_switch_keeps_the_batch_even_by_way_of_an_algorithm_that_has_none() {
    let mut session = session("algorithm: Sgd(batch: 5)");
    set(&mut session, &[("algorithm", "lm")]).unwrap();
    set(&mut session, &[("algorithm", "adam")]).unwrap();
    assert_eq!(setting(&session, "batch"), 5.0);
}

#[test]
fn a_batch_that_nobody_chose_suits_the_rows() {
    let batch = |name, rows| {
        let mut choice = crate::learn::AlgorithmChoice::named(name).unwrap();
        choice.suit_batch(rows);
        choice.batch()
    };
    assert_eq!([batch("sgd", 210_000), batch("adam", 210_000)], [Some(256.0); 2]);
    assert_eq!(
        [batch("sgd", 999), batch("adam", 999), batch("lm", 5000)],
        [Some(0.0), Some(8.0), None]
    );
}

#[test]
fn the_time_left_follows_the_speed_and_the_nearer_limit() {
    let mut session = session("algorithm: Gd, epochs: 100, patience: Off");
    assert_eq!(session.seconds_left(), None);
    for seconds in [[60.0; 10], [4.0; 10]].concat() {
        session.advance(&mut || seconds, &token()).unwrap();
    }
    assert!((320..=325).contains(&session.seconds_left().unwrap()));
    set(&mut session, &[("time", "700")]).unwrap();
    assert_eq!(session.seconds_left(), Some(60));
}

#[test]
fn a_lane_of_a_race_takes_the_very_steps_that_the_run_would() {
    let mut session = session("algorithm: Sgd(lr: 0.03, momentum: 0.5, batch: 7), patience: Off");
    train(&mut session, 5);
    let (viewer, events) = crossbeam_channel::unbounded();
    let _handle = super::rate_race::begin(&session, viewer).unwrap();
    let Some(Event::RateRace(race)) = events.iter().last() else { panic!("no standings") };
    assert!(race.is_over && race.from_epoch == 5 && race.contenders.len() == 15);

    let lane = &race.contenders[3];
    assert_eq!(
        lane.settings,
        [("lr", "0.009"), ("momentum", "0.1")].map(|(a, b)| (a.into(), b.into()))
    );
    set(&mut session, &[("lr", "0.009"), ("momentum", "0.1")]).unwrap();
    let last = train(&mut session, race.epochs as usize).pop().unwrap();
    assert_eq!(lane.trace.0.last().unwrap().error, last.losses.deciding().unwrap().sqrt());
}
