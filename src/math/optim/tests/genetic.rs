//! The genetic start.

use super::*;
use crate::math::optim::GeneticSearch;

fn generation(search: &mut GeneticSearch, run: &mut Bench) -> Result<Outcome, Cancelled> {
    search.step(&mut run.point, &mut run.fit, &mut run.rng)
}

#[test]
fn the_search_closes_in_on_the_minimum_and_never_loses_its_best() {
    let (fit, _) = quadratic(2, 1);
    let mut run = Bench::new("lm", (fit, vec![2.5; 3]));
    let mut search = GeneticSearch::new();
    search.set("population", 30.0).unwrap();
    search.set("generations", 200.0).unwrap();
    for _ in 0..200 {
        assert!(!search.is_done());
        let before = run.point.loss;
        let moved = generation(&mut search, &mut run) == Ok(Outcome::Moved);
        assert!(if moved { run.point.loss < before } else { run.point.loss == before });
        assert!(run.point.weights.iter().all(|gene| gene.abs() <= 3.0));
    }
    assert!(search.is_done());
    assert_near(&run.point.weights, &Net::least_squares(run.fit.data()).weights, 0.05, "the best");
}

#[test]
fn a_search_survives_storing_cancelling_and_a_change_of_size() {
    let mut run = Bench::new("lm", parabola(1));
    let mut search = GeneticSearch::new();
    generation(&mut search, &mut run).unwrap();
    let stored = ron().to_string(&search).unwrap();
    let mut restored = ron().from_str::<GeneticSearch>(&stored).unwrap();
    let mut twin = run.clone();

    run.fit.cancel_at = Some(run.fit.passes + 5);
    assert_eq!(generation(&mut search, &mut run), Err(Cancelled));
    run.fit.token.reset();
    for (search, run) in [(&mut search, &mut run), (&mut restored, &mut twin)] {
        search.set("population", 7.0).unwrap();
        (0..5).try_for_each(|_| generation(search, run).map(drop)).unwrap();
    }
    assert_eq!(
        (ron().to_string(&search), run.stored()),
        (ron().to_string(&restored), twin.stored())
    );
    assert!(generation(&mut search, &mut Bench::new("lm", quadratic(2, 1))).is_ok());
}
