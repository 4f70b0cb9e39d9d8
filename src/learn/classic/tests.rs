//! Each classic network against an answer known from elsewhere.

use faer::Mat;

use crate::data::{DataSpec, Dataset, Part, Scale, Source, Split, Tables};
use crate::learn::*;
use crate::math::net::Net;
use crate::math::optim::Outcome;

struct Trial {
    data: Dataset,
    learner: AnyLearner,
}

impl Trial {
    fn new(
        mut design: Design,
        algorithm: &str,
        settings: &[(&str, f64)],
        mut spec: DataSpec,
    ) -> Self {
        let token = &CancelToken::default();

        design.kind.shape_data(&mut spec).unwrap();
        let data = prepare(&spec);
        let mut algorithm = AlgorithmChoice::named(algorithm).unwrap();
        for &(name, value) in settings.iter() {
            algorithm.set(name, value).unwrap();
        }
        design.complete(Some(algorithm.clone()), &data).unwrap();
        let learner = AnyLearner::build(LearnerSpec::new(&design, &algorithm, &data, 1), token);
        Self { learner: learner.unwrap(), data }
    }

    fn of(kind: Kind, algorithm: &str, settings: &[(&str, f64)], table: &str) -> Self {
        Self::new(Design { kind, ..Design::default() }, algorithm, settings, raw(table))
    }

    /// The training loss after each epoch, until there have been enough or no step is left.
    fn train(&mut self, epochs: usize) -> Vec<f64> {
        let losses = (0..epochs).map_while(|_| {
            let outcome = self.learner.step(&self.data, &CancelToken::default()).unwrap();
            (outcome != Outcome::NoStep).then(|| self.learner.measures().losses.train.unwrap())
        });
        losses.collect()
    }

    fn weights(&self) -> Vec<f64> {
        self.learner.network().as_layers().unwrap().weights.clone()
    }
}

fn raw(table: &str) -> DataSpec {
    DataSpec {
        split: Some(Split::None),
        scale: Some(Scale::None),
        ..DataSpec::new(Source::Table(table.into()))
    }
}

/// All the rows of a table, unscaled, as training rows.
pub fn dataset(table: &str) -> Dataset {
    prepare(&raw(table))
}

fn prepare(spec: &DataSpec) -> Dataset {
    let tables = Tables::read(spec, &CancelToken::default()).unwrap();
    Dataset::prepare(&tables, spec, 1).unwrap()
}

fn table(header: &str, rows: impl Iterator<Item = Vec<f64>>) -> String {
    let line = |row: Vec<f64>| row.iter().map(f64::to_string).collect::<Vec<_>>().join(",");
    rows.fold(header.into(), |table, row| table + "\n" + &line(row))
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    assert!(
        found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance),
        "{found:?} against {expected:?}"
    );
}

/// `a` sorts first, and so is the class that turns the unit on.
const AND: &str = "p,q,class\n0,0,b\n0,1,b\n1,0,b\n1,1,a";

#[test]
fn the_perceptron_rule_takes_the_steps_worked_by_hand() {
    let mut trial = Trial::of(Kind::Perceptron, "perceptron", &[], AND);
    // Row 1 fires wrongly and takes 1 off the bias; row 4 then fails to, and adds its inputs.
    trial.train(1);
    assert_eq!(trial.weights(), [1.0, 1.0, 0.0]);
    assert_eq!(trial.train(5).last(), Some(&0.0));
    assert_eq!(trial.weights(), [2.0, 1.0, -3.0]);
}

#[test]
fn hebbs_rule_sums_inputs_times_targets() {
    let mut trial = Trial::of(
        Kind::Perceptron,
        "hebb",
        &[("lr", 1.0)],
        "p,q,class\n-1,-1,b\n-1,1,b\n1,-1,b\n1,1,a",
    );
    assert_eq!(trial.train(1), [0.0]);
    assert_eq!(trial.weights(), [2.0, 2.0, -2.0]);
}

fn noisy_plane(noise: f64) -> String {
    let row = |k: f64| {
        vec![
            (k * 0.7).sin(),
            (k * 1.9).cos(),
            1.0 + 2.0 * (k * 0.7).sin() - (k * 1.9).cos() + noise * (k * k).sin(),
        ]
    };
    table("a,b,y", (0..30).map(f64::from).map(row))
}

#[test]
fn the_delta_rule_converges_to_least_squares_just_inside_its_stable_range() {
    let mut trial = Trial::of(Kind::Adaline, "lms", &[], &noisy_plane(0.5));
    let limit = trial.learner.get("lr").unwrap() / 0.49995;
    trial.train(200);
    assert_near(&trial.weights(), &Net::least_squares(trial.data.train.as_rows()).weights, 1e-9);
    let ends_at = |share: f64| {
        Trial::of(Kind::Adaline, "lms", &[("lr", limit * share)], &noisy_plane(0.5)).train(300)[299]
    };
    assert!(ends_at(0.98) < 0.2 && ends_at(1.02) > 1e3);
}

#[test]
fn the_normalised_rule_finds_an_exact_plane_at_any_stable_step() {
    for alpha in [0.2, 1.0, 1.8] {
        let mut trial = Trial::of(Kind::Adaline, "nlms", &[("alpha", alpha)], &noisy_plane(0.0));
        trial.train(100);
        assert_near(&trial.weights(), &[2.0, -1.0, 1.0], 1e-9);
    }
}

#[test]
fn ols_finds_the_bumps_that_made_the_data() {
    let bump = |x: f64, centre: f64| 0.5f64.powf((x - centre).powi(2));
    let rows = (-20..=20)
        .map(|k| f64::from(k) / 2.0)
        .map(|x| vec![x, 3.0 * bump(x, -5.0) - 2.0 * bump(x, 4.5)]);
    let mut trial = Trial::of(Kind::Rbf, "ols", &[("spread", 1.0)], &table("x,y", rows));
    assert!(trial.train(2)[1] < 1e-20);
    let Network::Radial(net) = trial.learner.network() else { panic!("not an RBF net") };
    assert_eq!(net.centres, [[-5.0], [4.5]]);
    assert_near(&net.weights[0], &[3.0, -2.0], 1e-9);
}

#[test]
fn exact_interpolates_with_the_least_norm_and_follows_a_live_spread() {
    let mut trial = Trial::of(Kind::Rbf, "exact", &[("spread", 0.01)], "x,y\n0,3\n1.5,6\n4,-1");
    assert!(trial.train(5).iter().eq([&trial.learner.measures().losses.train.unwrap()]));
    // Narrow units give wᵢ + b = tᵢ, and the least norm then has b = Σt / (rows + 1).
    let Network::Radial(net) = trial.learner.network() else { panic!("not an RBF net") };
    assert_near(&[&net.weights[0][..], &net.biases].concat(), &[1.0, 4.0, -3.0, 2.0], 1e-12);
    trial.learner.steer().unwrap().set("spread", 2.0).unwrap();
    assert!(trial.train(1)[0] < 1e-20 && trial.learner.network() != Network::Radial(net));
}

#[test]
fn an_elman_net_remembers_what_one_lag_cannot_tell() {
    let wave = table("y", (0..200).map(|t| vec![(0.6 * f64::from(t)).sin()]));
    let ends_at = |kind| {
        let spec = DataSpec { lags: Some(crate::data::Lags::Last(1)), ..raw(&wave) };
        *Trial::new(Design { kind, ..Design::default() }, "gdx", &[], spec)
            .train(600)
            .last()
            .unwrap()
    };
    // The best that one lag can do is sin²(0.6) / 2 = 0.159.
    assert!(ends_at(Kind::Mlp) > 0.14);
    assert!(ends_at(Kind::Elman) < 0.02);
}

#[test]
fn a_map_of_radius_zero_finds_the_means_of_clusters() {
    let design = Design { kind: Kind::Som, hidden: Some(vec![2]), ..Design::default() };
    let mut trial =
        Trial::new(design, "batch", &[("radius", 0.0)], raw("x,y\n0,0.5\n2,0.5\n1,2\n10,9\n12,11"));
    trial.train(5);
    let Network::Map(mut map) = trial.learner.network() else { panic!("not a map") };
    map.weights.sort_by(|a, b| a[0].total_cmp(&b[0]));
    assert_eq!(map.weights, [[1.0, 1.0], [11.0, 10.0]]);
}

#[test]
fn a_chain_from_a_random_start_puts_itself_in_order() {
    for algorithm in ["batch", "online"] {
        let start = Some(crate::math::net::Start::Uniform(0.4, 0.6));
        let design = Design { kind: Kind::Som, hidden: Some(vec![6]), start, ..Design::default() };
        let line = table("x", (0..120).map(|k| vec![(f64::from(k) * 0.618_034).fract()]));
        let mut trial = Trial::new(design, algorithm, &[], raw(&line));
        trial.train(200);
        let Network::Map(map) = trial.learner.network() else { panic!("not a map") };
        let places = map.weights.concat();
        assert!(places.is_sorted() || places.iter().rev().is_sorted(), "{algorithm}: {places:?}");
        assert!((places[0] - places[5]).abs() > 0.5, "{algorithm}: {places:?}");
    }
}

/// Rows of a Hadamard matrix, which are orthogonal.
fn orthogonal(pattern: u32, size: u32) -> Vec<f64> {
    (0..size)
        .map(|at| if (at & pattern).count_ones().is_multiple_of(2) { 1.0 } else { -1.0 })
        .collect()
}

#[test]
fn memories_mend_their_cues_and_never_gain_energy() {
    let header =
        |count: usize| (1..=count).map(|at| format!("p{at}")).collect::<Vec<_>>().join(",");
    let patterns = table(&header(32), [1, 6, 27].map(|k| orthogonal(k, 32)).into_iter());
    let pairs =
        [(1, 1), (6, 2), (27, 7)].map(|(x, y)| [orthogonal(x, 32), orthogonal(y, 8)].concat());
    let pairs = DataSpec {
        target: vec!["33-40".into()],
        inputs: vec!["1-32".into()],
        ..raw(&table(&header(40), pairs.into_iter()))
    };
    let cases = [
        (Kind::Hopfield, "outer", raw(&patterns)),
        (Kind::Hopfield, "projection", raw(&patterns)),
        (Kind::Bam, "kosko", pairs),
    ];
    for (kind, algorithm, spec) in cases {
        let mut trial =
            Trial::new(Design { kind, ..Design::default() }, algorithm, &[("noise", 0.1)], spec);
        let energies =
            [vec![trial.learner.measures().losses.train.unwrap()], trial.train(200)].concat();
        assert!(
            (2..200).contains(&energies.len()) && energies.is_sorted_by(|a, b| a >= b),
            "{algorithm}: {energies:?}"
        );
        assert!(trial.learner.verdict(&trial.data).unwrap().succeeded, "{algorithm}");

        let Part { inputs, targets, .. } = &trial.data.train;
        let cues =
            Mat::from_fn(
                3,
                32,
                |row, at| if at % 9 == 4 { -inputs[(row, at)] } else { inputs[(row, at)] },
            );
        assert_eq!(trial.learner.network().predict(cues.as_ref()), *targets, "{algorithm}");
    }
}

#[test]
fn the_projection_design_has_its_textbook_weights_for_two_patterns() {
    let trial = Trial::of(Kind::Hopfield, "projection", &[], "a,b,c\n-1,-1,1\n1,-1,1");
    let Network::Memory(memory) = trial.learner.network() else { panic!("not a memory") };
    assert_near(
        &memory.weights.concat(),
        &[1.1618, 0.0, 0.0, 0.0, 0.2231, 0.0, 0.0, 0.0, 0.2231],
        1e-4,
    );
    assert_near(&memory.biases, &[0.0, -0.8546, 0.8546], 1e-4);
}
