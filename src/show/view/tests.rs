//! What the Inside view shows, against calculations that share no code with it.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::{Stage, WeightChange, figure};
use crate::cancel::CancelToken;
use crate::data::Expression;
use crate::run::protocol::{Change, PlaneKind, RowChoice, WorkedRow};
use crate::run::scenario::{Plan, Scenario};
use crate::run::train::{Session, TrainError, error_surface, look_inside};

const MIDGES: &str = include_str!("../../../presets/midges-online.ron");
const NEURON: &str = include_str!("../../../presets/neuron.ron");
const VALLEY: &str = include_str!("../../../presets/valley.ron");

fn token() -> CancelToken {
    CancelToken::default()
}

fn session(text: &str) -> Session {
    let scenario = Scenario::parse(text, "").unwrap();
    let data = Arc::new(scenario.dataset(None, &token()).unwrap());
    Session::new(Arc::new(Plan::new(&scenario, data, &[]).unwrap()), &token()).unwrap()
}

/// Three classes over two inputs, on six rows.
fn classes(network: &str, algorithm: &str) -> Session {
    let table = r"a,b,c\n1,7,x\n2,3,y\n4,1,z\n3,9,x\n5,4,y\n8,2,z";
    let data = format!(r#"source: Table("{table}"), target: ["c"], split: None"#);
    session(&format!("(data: ({data}), network: ({network}), training: (algorithm: {algorithm}))"))
}

fn train(session: &mut Session, epochs: usize) {
    for _ in 0..epochs {
        session.advance(&mut || 0.0, &token()).unwrap();
    }
}

fn finish(session: &mut Session) {
    session.run_to_end(&token(), |_| ControlFlow::Continue(())).unwrap();
}

fn turn(session: &Session, turn: usize) -> WorkedRow {
    look_inside(session, RowChoice::Turn(turn)).unwrap().row
}

fn change(session: &mut Session, changes: &[Change]) {
    session.change(changes, &token()).unwrap();
}

fn momentum(value: f64) -> Change {
    Change::Set { setting: "momentum".into(), value }
}

fn results(row: &WorkedRow, stage: Stage, unit: usize, weight: usize) -> Vec<String> {
    let equations = stage.equations(row, &row.units[unit], weight);
    equations.into_iter().map(|equation| equation.result).collect()
}

/// A 2-2-1 net of logistic units, as a textbook works it: each unit has two weights and a bias.
struct ByHand {
    weights: [[f64; 3]; 3],
    steps: [[f64; 3]; 3],
}

impl ByHand {
    /// Learns from one row, and gives each unit's sum, output and δ.
    fn learn(&mut self, [a, b]: [f64; 2], target: f64, eta: f64, alpha: f64) -> [[f64; 3]; 3] {
        let [u, v, w] = self.weights;
        let squash = |n: f64| 1.0 / (1.0 + (-n).exp());
        let (n1, n2) = (u[0] * a + u[1] * b + u[2], v[0] * a + v[1] * b + v[2]);
        let (y1, y2) = (squash(n1), squash(n2));
        let n = w[0] * y1 + w[1] * y2 + w[2];
        let y = squash(n);
        let d = (target - y) * y * (1.0 - y);
        let (d1, d2) = (d * w[0] * y1 * (1.0 - y1), d * w[1] * y2 * (1.0 - y2));
        for (unit, (delta, inputs)) in
            [(d1, [a, b]), (d2, [a, b]), (d, [y1, y2])].iter().enumerate()
        {
            for (at, x) in [inputs[0], inputs[1], 1.0].into_iter().enumerate() {
                self.steps[unit][at] = eta * delta * x + alpha * self.steps[unit][at];
                self.weights[unit][at] += self.steps[unit][at];
            }
        }
        [[n1, y1, d1], [n2, y2, d2], [n, y, d]]
    }
}

#[test]
fn three_epochs_by_hand_agree_with_every_digit_shown_and_with_the_trainer() {
    let mut session = session(MIDGES);
    change(&mut session, &[momentum(0.8)]);
    let start = turn(&session, 0).update.before;
    let weights = std::array::from_fn(|unit| std::array::from_fn(|at| start[3 * unit + at]));
    let mut hand = ByHand { weights, steps: [[0.0; 3]; 3] };
    for _ in 0..3 {
        let mut rows = Vec::new();
        for row in (0..15).map(|at| turn(&session, at)) {
            let last_steps = hand.steps;
            let inputs = [0, 1].map(|at| row.units[0].features[at]);
            let worked = hand.learn(inputs, row.targets[0], 2.0 * 0.5, 0.8);
            for (unit, [sum, output, delta]) in worked.into_iter().enumerate() {
                assert_eq!(results(&row, Stage::Forward, unit, 0), [sum, output].map(figure));
                assert_eq!(results(&row, Stage::Backward, unit, 0)[1], figure(delta));
                for (at, last_step) in last_steps[unit].into_iter().enumerate() {
                    let expected = [hand.steps[unit][at], hand.weights[unit][at]].map(figure);
                    assert_eq!(results(&row, Stage::Update, unit, at)[1..], expected);
                    let carried = WeightChange::of(&row, &row.units[unit], at).carried;
                    assert_eq!(figure(carried), figure(0.8 * last_step));
                }
            }
            rows.push(row.row);
        }
        rows.sort_unstable();
        assert_eq!(rows, Vec::from_iter(0..15));
        let foreseen = turn(&session, 14).update.after;
        train(&mut session, 1);
        assert_eq!(turn(&session, 0).update.before, foreseen);
    }
}

#[test]
fn every_formula_gives_its_result_from_the_digits_that_it_shows() {
    let mut checked = 0;
    for (network, algorithm) in [
        ("hidden: [2], activation: Tansig", "Sgd(lr: 0.3, momentum: 0.5, batch: 1)"),
        ("hidden: [2, 2], activation: Silu", "Sgd(lr: 0.1, batch: 4, decay: 0.01)"),
        ("hidden: [3], activation: Gaussian", "Gdm(lr: 0.2)"),
        ("hidden: [2], activation: Relu", "Gdx"),
        ("hidden: [2], activation: Logsig", "Gda"),
        ("hidden: [2], activation: Satlin", "Gd"),
    ] {
        let mut session = classes(network, algorithm);
        for at in 0..6 {
            let row = turn(&session, at);
            let of_unit = |unit| Stage::ALL.map(|stage| stage.equations(&row, unit, at % 3));
            for equation in row.units.iter().flat_map(of_unit).flatten() {
                let typed = equation.numbers.replace('−', "-").replace('·', "*").replace('²', "^2");
                let value = Expression::parse(&typed, &[]).unwrap().at(&[]);
                assert_eq!(figure(value), equation.result, "{algorithm}: {}", equation.numbers);
                checked += 1;
            }
            train(&mut session, 1);
        }
    }
    assert!(checked > 1000, "{checked}");
}

#[test]
fn under_a_batch_method_the_rows_shares_add_up_to_the_gradient() {
    let session = classes("hidden: [2]", "Lm");
    let rows =
        Vec::from_iter((0..6).map(|row| look_inside(&session, RowChoice::Row(row)).unwrap().row));
    for unit in 0..5 {
        let changes = rows.iter().map(|row| WeightChange::of(row, &row.units[unit], 1));
        let total: f64 = changes.clone().map(|change| change.share).sum();
        assert!(changes.into_iter().all(|change| (change.descent - total).abs() < 1e-12));
    }
}

#[test]
fn the_surface_of_two_weights_is_the_loss_itself() {
    let surface = look_inside(&session(NEURON), RowChoice::Turn(0)).unwrap().surface;
    assert_eq!(surface.kind, PlaneKind::Exact);
    let [across, up] = surface.axes;
    for (point, &loss) in surface.losses.iter().enumerate() {
        let (weight, bias) = (across.value(point % across.points), up.value(point / across.points));
        let rows = [(-2.0, 0.05), (-1.0, 0.1), (2.0, 0.7), (3.0, 0.9)];
        let error = |(x, t): (f64, f64)| (t - 1.0 / (1.0 + (-weight * x - bias).exp())).powi(2);
        assert!((f64::from(loss) - rows.map(error).iter().sum::<f64>() / 4.0).abs() < 1e-6);
    }
}

#[test]
fn each_branch_keeps_its_path_and_lm_its_refusals() {
    let mut session = session(VALLEY);
    let restart = Change::Restart { seed: 1 };
    finish(&mut session);
    for first in [momentum(0.9), Change::Switch { algorithm: "lm".into() }] {
        change(&mut session, &[first, restart.clone()]);
        finish(&mut session);
    }
    let surface = error_surface(&session).unwrap();
    let labels = Vec::from_iter(surface.paths.iter().map(|path| surface.label(path)));
    assert_eq!(labels, ["sgd", "sgd momentum 0.9", "lm"]);
    assert_eq!(Vec::from_iter(surface.paths.iter().map(|path| path.epochs)), [646, 145, 4]);
    for path in &surface.paths {
        let &(weight, bias) = path.spots.last().unwrap();
        assert_eq!(path.spots[0], (1.0, 1.0));
        assert!((weight - 2.0).abs() < 0.3 && (bias + 4.0).abs() < 0.6, "{weight} {bias}");
    }
    let refusals = &surface.paths[2].refusals;
    let labels = Vec::from_iter(refusals.iter().map(|refusal| refusal.label()));
    assert_eq!(labels, ["mu 0.001", "mu 0.01", "mu 0.1"]);
    assert!((refusals[2].to.0 + 0.9).abs() < 0.05 && (refusals[2].to.1 + 1.5).abs() < 0.05);
    assert!(surface.paths[0].refusals.is_empty() && surface.paths[0].spots.len() < 300);
}

#[test]
fn a_larger_net_gets_two_weights_until_its_path_has_a_plane() {
    let mut session = session(MIDGES);
    let kind = |session: &Session| look_inside(session, RowChoice::Turn(0)).unwrap().surface.kind;
    assert_eq!(kind(&session), PlaneKind::Slice);
    assert!(error_surface(&session).is_none());
    train(&mut session, 30);
    assert!(matches!(kind(&session), PlaneKind::Fitted(0.95..=1.0)));
}

#[test]
fn an_edited_weight_replays_and_can_be_rewound_to() {
    let mut live = session(MIDGES);
    train(&mut live, 5);
    let mut expected = turn(&live, 0).update.before;
    expected[4] = -3.0;
    change(&mut live, &[Change::Weight { index: 4, value: -3.0 }]);
    assert_eq!(turn(&live, 0).update.before, expected);
    train(&mut live, 5);
    change(&mut live, &[Change::Rewind { step: 6 }]);
    assert_eq!(turn(&live, 0).update.before, expected);
    train(&mut live, 5);
    let (model, last) = (live.model(), turn(&live, 0).update.before);

    let mut replay = live.replayed(&token()).unwrap();
    finish(&mut replay);
    assert_eq!((replay.model(), turn(&replay, 0).update.before), (model, last));
}

#[test]
fn an_edit_that_makes_no_sense_changes_nothing() {
    let mut session = classes("hidden: [2]", "Lm");
    let before = turn(&session, 0).update.before;
    let mut edit = |index, value| session.change(&[Change::Weight { index, value }], &token());
    assert!(matches!(edit(15, 1.0), Err(TrainError::NoSuchWeight(15))));
    for value in [1e9, f64::NAN, f64::INFINITY] {
        assert!(matches!(edit(14, value), Err(TrainError::WeightBlowsUp(_))));
    }
    assert_eq!((turn(&session, 0).update.before, session.journal()), (before, &[][..]));
}

#[test]
fn other_kinds_of_network_say_why_there_is_nothing_to_show() {
    let session = session(include_str!("../../../presets/adaline.ron"));
    let why = look_inside(&session, RowChoice::Turn(0)).unwrap_err();
    assert!(why.to_string().contains("another kind of network"));
    assert!(error_surface(&session).is_none());
}

#[test]
fn a_lesson_must_fit_the_screen() {
    let problem = |from, to: &str| {
        Scenario::parse(&NEURON.replace(from, to), "mine.ron").unwrap_err().to_string()
    };
    assert!(problem("A neuron weighs", &"长".repeat(20)).contains("only 72 fit; shorten"));
    assert!(problem("view: 7", "view: 8").contains("there is no view 8"));
}
