//! How a study is cut into jobs, and how made-up trials rank its entries.

use std::sync::Arc;

use super::manifest::{Job, Manifest, PlannedEntry};
use super::ranking::leaderboard;
use super::shard::Shard;
use super::trial::Trial;
use super::{Method, Strategy, StudyError};
use crate::cancel::CancelToken;
use crate::data::PerSplit;
use crate::run::protocol::{Leaderboard, Stop};
use crate::run::scenario::{Plan, Scenario};

const WITH_VALIDATION: &str = "Random(70, 15, 15)";

/// An entry for each of these sizes of hidden layer.
fn study(sizes: &[usize], split: &str, method: &Method) -> Manifest {
    let planned = |size: &usize| -> Result<_, StudyError> {
        let text = format!(
            "(data: (source: Formula(y: \"x^2\", from: 0, to: 1, step: 0.01), split: {split}), \
             network: (hidden: [{size}]), training: (algorithm: Lm, goal: 0.01))"
        );
        let scenario = Scenario::parse(&text, "")?;
        let data = Arc::new(scenario.dataset(None, &CancelToken::default())?);
        let settings = vec![("hidden".into(), size.to_string())];
        Ok(PlannedEntry { case: String::new(), settings, plan: Plan::new(&scenario, data, &[])? })
    };
    Manifest::new(method, sizes.iter().map(planned)).unwrap()
}

/// Later entries have more weights, and the test rows would rank them the other way round.
fn trial(entry: usize, error: f64) -> Trial {
    let job = Job { number: 1, entries: entry..entry + 1, restart: 0, fold: 0 };
    Trial {
        stop: Stop::Epochs,
        weights: 10 * (entry + 1),
        errors: PerSplit::new(Some(error), Some(error), Some(1.0 / error)),
        ..Trial::unbegun(entry, &job, 1)
    }
}

fn board(manifest: &Manifest, trials: &[Trial]) -> Leaderboard {
    leaderboard(manifest, trials.iter(), [].iter())
}

/// Of three entries, each with the errors of its trials.
fn ranked(errors: [&[f64]; 3]) -> Leaderboard {
    let trials = errors.iter().enumerate();
    let trials = trials.flat_map(|(entry, all)| all.iter().map(move |&error| trial(entry, error)));
    board(&study(&[2, 4, 8], WITH_VALIDATION, &Method::default()), &Vec::from_iter(trials))
}

fn order(board: &Leaderboard) -> Vec<usize> {
    board.entries.iter().map(|entry| entry.number).collect()
}

fn recommended(board: &Leaderboard) -> Option<usize> {
    board.entries.iter().find(|entry| entry.recommended).map(|entry| entry.number)
}

#[test]
fn the_median_validation_error_ranks_and_not_a_lucky_start_or_the_test_rows() {
    let board = ranked([&[0.1, 3.0, 3.1], &[2.0, 2.0, 2.1], &[1.0, 1.0, 9.0]]);
    assert_eq!(order(&board), [3, 2, 1]);
    assert_eq!(board.verdict[0].text, "Best: hidden=8, with a median validation RMSE of 1.00.");
}

#[test]
fn a_smaller_net_is_recommended_only_within_a_standard_error_of_the_best() {
    // The quartiles are 0.2 apart, so the median's standard error is 0.107.
    let best = &[0.8, 1.0, 1.2];
    assert_eq!(recommended(&ranked([&[1.5; 3], &[1.10; 3], best])), Some(2));
    assert_eq!(recommended(&ranked([&[1.5; 3], &[1.11; 3], best])), Some(3));
}

#[test]
fn an_entry_with_few_of_its_trials_ranks_last_and_one_with_none_has_no_rank() {
    let board = ranked([&[], &[0.5], &[1.0, 1.0, 1.0]]);
    assert_eq!(order(&board), [3, 2, 1]);
    assert_eq!(board.entries[2].rank, None);
}

#[test]
fn without_validation_rows_the_quickest_to_the_goal_wins_however_far_the_others_overshot() {
    let met = |entry, error, epochs| Trial { stop: Stop::Goal, epochs, ..trial(entry, error) };
    let trials = [trial(0, 0.2), met(1, 0.099, 7), met(2, 0.001, 30)];
    assert_eq!(order(&board(&study(&[2, 4, 8], "None", &Method::default()), &trials)), [2, 3, 1]);
}

#[test]
fn a_trial_that_could_not_begin_is_counted_and_explained() {
    let failed = Trial { failure: Some("no room".into()), stop: Stop::Diverged, ..trial(0, 1.0) };
    let board = board(&study(&[2], WITH_VALIDATION, &Method::default()), &[trial(0, 1.0), failed]);
    assert_eq!(board.verdict.last().unwrap().text, "1 trial diverged or could not begin: no room.");
}

#[test]
fn the_same_entry_is_tried_once_and_a_chain_of_growth_is_one_job() {
    let jobs = |strategy| {
        let method = Method { restarts: Some(2), strategy, ..Method::default() };
        let jobs = study(&[2, 3, 3, 4], WITH_VALIDATION, &method).jobs();
        Vec::from_iter(jobs.into_iter().map(|job| (job.restart, job.entries)))
    };
    assert_eq!(jobs(Strategy::Grid)[2..4], [(0, 2..3), (1, 0..1)]);
    assert_eq!(jobs(Strategy::Grow), [(0, 0..3), (1, 0..3)]);
}

#[test]
fn shards_do_every_job_once_and_share_each_entry() {
    let method = Method { restarts: Some(6), ..Method::default() };
    let jobs = study(&[2, 4, 8], WITH_VALIDATION, &method).jobs();
    let share = |text: &str| text.parse::<Shard>().unwrap().take(jobs.clone());
    let shares = ["1/3", "2/3", "3/3"].map(share);
    for share in &shares {
        assert_eq!(share.iter().filter(|job| job.entries.start == 2).count(), 2);
    }
    let mut numbers = Vec::from_iter(shares.iter().flatten().map(|job| job.number));
    numbers.sort_unstable();
    assert_eq!(numbers, Vec::from_iter(1..=18));
    for text in ["0/3", "4/3", "1/0", "2"] {
        assert!(text.parse::<Shard>().is_err(), "{text}");
    }
}

#[test]
fn a_study_with_no_trials_or_too_many_is_refused_before_it_begins() {
    let method = |restarts, folds| Method { restarts, folds, ..Method::default() };
    assert!(matches!(method(Some(0), None).check(3), Err(StudyError::NoRepeats)));
    assert!(matches!(method(None, Some(1)).check(3), Err(StudyError::NoRepeats)));
    let excess = method(Some(usize::MAX), Some(5)).check(3);
    assert!(matches!(excess, Err(StudyError::TooManyTrials { .. })));
    assert!(method(Some(20), Some(10)).check(100).is_ok());
}
