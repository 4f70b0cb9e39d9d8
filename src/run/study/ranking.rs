//! From trials to a leaderboard: the order of the entries, the one to recommend, and the verdict.
//!
//! Entries are ranked by their median validation error. Without validation rows it is the median
//! training error, in which every trial that met its goal counts as 0, since how far the last step
//! overshot is chance. Ties go to the entry that met its goal more often, then to fewer epochs.
//!
//! The recommendation follows the one-standard-error rule (Breiman, Friedman, Olshen and Stone,
//! 1984): the fewest weights among the entries within a standard error of the best.

use super::manifest::Entry;
use super::trial::Trial;
use super::{Manifest, Strategy};
use crate::data::SplitId;
use crate::run::protocol::{
    Basis, EntryResult, Leaderboard, Line, LossCurve, Quartiles, Stop, Tone,
};
use crate::text::{brief, counted, significant};

/// The standard error of a median is this many interquartile ranges over √n, for normal scatter.
const MEDIAN_ERROR: f64 = 1.253 / 1.349;

struct RankedEntry<'a> {
    result: EntryResult,
    /// The median that ranks it.
    ranking_error: f64,
    trials: Vec<&'a Trial>,
}

/// The caller knows the study's name and how far it has come, and fills those in.
pub(super) fn leaderboard<'a>(
    manifest: &Manifest,
    trials: impl Iterator<Item = &'a Trial>,
    running: impl Iterator<Item = &'a (usize, LossCurve)>,
) -> Leaderboard {
    let mut by_entry = vec![Vec::new(); manifest.entries.len()];
    let mut losses = Vec::new();
    let mut failure = None;
    // The final members of a search come after its folds, and have no score.
    for trial in
        trials.filter(|trial| trial.entry < manifest.entries.len() && trial.fold < manifest.folds)
    {
        by_entry[trial.entry].push(trial);
        failure = failure.or(trial.failure.as_deref());
        if trial.failure.is_none() && !losses.contains(&&trial.loss) {
            losses.push(&trial.loss);
        }
    }
    let entries = (1..).zip(&manifest.entries).zip(by_entry);
    let mut entries: Vec<_> = entries
        .map(|((number, entry), trials)| RankedEntry::of(number, entry, trials, manifest.basis))
        .collect();
    for (entry, curve) in running.filter(|(entry, _)| *entry < manifest.entries.len()) {
        entries[*entry].result.running.push(curve.clone());
    }
    // Growth ends by itself, and the sizes that it never reached are no entries.
    entries.retain(|RankedEntry { result, trials, .. }| {
        let may_not_come =
            manifest.strategy == Strategy::Grow && manifest.entries[result.number - 1].follows;
        !(may_not_come && trials.is_empty() && result.running.is_empty())
    });
    entries.sort_by_cached_key(|ranked| {
        manifest.entries.iter().position(|entry| entry.group == ranked.result.group)
    });
    for group in entries.chunk_by_mut(|a, b| a.result.group == b.result.group) {
        rank(group, manifest);
    }
    let mut board = Leaderboard {
        name: String::new(),
        title: manifest.title.clone(),
        about: manifest.about.clone(),
        pace: manifest.pace,
        measure: manifest.measure.name().into(),
        loss: if let [only] = losses[..] {
            only.clone()
        } else {
            "loss, each of its own kind".into()
        },
        basis: manifest.basis,
        entries: entries.into_iter().map(|entry| entry.result).collect(),
        done: 0,
        planned: 0,
        workers: 0,
        blends: manifest.search.is_some(),
        verdict: Vec::new(),
    };
    if !board.blends {
        board.verdict = verdict(&board, manifest, failure);
    }
    board
}

fn rank(group: &mut [RankedEntry], manifest: &Manifest) {
    // A size that few chains grew to has only the luckier ones to show.
    let most = group.iter().map(|entry| entry.trials.len()).max().unwrap_or(0);
    let is_thin = |entry: &RankedEntry| entry.trials.len() * 2 < most;
    let key = |entry: &RankedEntry| {
        let EntryResult { epochs, epochs_to_goal, weights, .. } = entry.result;
        let epochs = epochs_to_goal.or(epochs).map_or(f64::INFINITY, |epochs| epochs.median);
        let tie_break =
            if manifest.basis == Basis::Training { epochs } else { weights.unwrap_or(0) as f64 };
        [f64::from(is_thin(entry)), entry.ranking_error, -entry.goal_share(), tie_break]
    };
    group.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap_or(std::cmp::Ordering::Equal));
    for (rank, entry) in (1..).zip(group.iter_mut().filter(|entry| entry.ranking_error.is_finite()))
    {
        entry.result.rank = Some(rank);
    }
    if manifest.search.is_some() {
        return;
    }
    let best = &group[0];
    let highest_error = best.ranking_error + best.noise(manifest);
    let least_share = best.least_equal_share(manifest.basis);
    let is_close = |entry: &&mut RankedEntry| {
        entry.result.rank.is_some()
            && !is_thin(entry)
            && entry.ranking_error <= highest_error
            && entry.goal_share() >= least_share
    };
    if let Some(smallest) =
        group.iter_mut().filter(is_close).min_by_key(|entry| entry.result.weights)
    {
        smallest.result.recommended = true;
    }
}

impl<'a> RankedEntry<'a> {
    fn of(number: usize, entry: &Entry, mut trials: Vec<&'a Trial>, basis: Basis) -> Self {
        trials.sort_by(|a, b| a.error(basis).total_cmp(&b.error(basis)));
        let begun = || trials.iter().filter(|trial| trial.failure.is_none());
        let stopped_by = |stop| trials.iter().filter(move |trial| trial.stop == stop);
        let [train, validation, test] = SplitId::ALL
            .map(|split| Quartiles::of(trials.iter().filter_map(|trial| trial.errors[split])));
        let ranking_errors = trials.iter().map(|trial| match (basis, trial.stop) {
            (Basis::Training, Stop::Goal) => 0.0,
            _ => trial.error(basis),
        });
        let has_goal = entry.training.goal.is_some_and(|goal| goal > 0.0);
        let curves: Vec<_> = begun().map(|trial| trial.curve.clone()).collect();
        let result = EntryResult {
            number,
            group: entry.group.clone(),
            label: entry.label(),
            settings: entry.settings.clone(),
            rank: None,
            recommended: false,
            share: None,
            weights: Quartiles::of(begun().map(|trial| trial.weights as f64))
                .map(|all| all.median as usize),
            trials: trials.len(),
            diverged: stopped_by(Stop::Diverged).count(),
            goal_met: has_goal.then(|| stopped_by(Stop::Goal).count()),
            train,
            validation,
            test,
            error_rate: Quartiles::of(trials.iter().filter_map(|trial| trial.error_rate)),
            epochs: Quartiles::of(begun().map(|trial| trial.epochs as f64)),
            epochs_to_goal: Quartiles::of(stopped_by(Stop::Goal).map(|trial| trial.epochs as f64)),
            seconds: Quartiles::of(begun().map(|trial| trial.seconds)),
            median_curve: LossCurve::median(&curves),
            curves,
            running: Vec::new(),
        };
        Self {
            result,
            ranking_error: Quartiles::of(ranking_errors).map_or(f64::INFINITY, |all| all.median),
            trials,
        }
    }

    fn goal_share(&self) -> f64 {
        self.result.goal_met.unwrap_or(0) as f64 / self.trials.len().max(1) as f64
    }

    /// The larger of two standard errors: that from the starts, and that from the choice of rows.
    fn noise(&self, manifest: &Manifest) -> f64 {
        let Some(errors) = self.result.error(manifest.basis).filter(|_| self.ranking_error > 0.0)
        else {
            return 0.0;
        };
        let of_starts = MEDIAN_ERROR * (errors.q3 - errors.q1) / (self.trials.len() as f64).sqrt();
        let of_rows = Quartiles::of(self.trials.iter().map(|trial| trial.sampling_error));
        of_starts.max(of_rows.map_or(0.0, |all| all.median) / (manifest.folds as f64).sqrt())
    }

    /// The share of goals met that is one standard error below its own, where goals decide.
    fn least_equal_share(&self, basis: Basis) -> f64 {
        let (Basis::Training, Some(met)) = (basis, self.result.goal_met) else { return 0.0 };
        // Laplace's estimate, as a perfect record over a few starts is no proof of certainty.
        let count = self.trials.len() as f64;
        let chance = (met + 1) as f64 / (self.trials.len() + 2) as f64;
        self.goal_share() - (chance * (1.0 - chance) / count).sqrt()
    }
}

/// `failure` is why some trial could not begin.
fn verdict(board: &Leaderboard, manifest: &Manifest, failure: Option<&str>) -> Vec<Line> {
    let mut lines = Vec::new();
    let is_alone = board.groups().count() == 1;
    for group in board.groups().filter(|group| group[0].rank.is_some()) {
        lines.extend(of_group(group, board, is_alone));
    }
    if board.basis == Basis::Training {
        lines.push(Tone::Plain.says(
            "There are no validation rows, so entries are ranked on training error and speed; \
             --folds 5 judges them on unseen rows.",
        ));
    }
    let split_of = |entry: &Entry| (&manifest.data[entry.data].spec.split, entry.training.seed);
    let is_split_apart = |pair: &[_]| split_of(&pair[0]) != split_of(&pair[1]);
    if board.basis == Basis::Validation && manifest.entries.windows(2).any(is_split_apart) {
        lines.push(
            Tone::Warning
                .says("The entries have different validation rows, which adds to the noise."),
        );
    }
    if manifest.folds_chose_epochs() {
        lines.push(Tone::Warning.says(
            "In this study of an earlier release each fold also chose the epoch, so its errors are \
             too low; a new study scores honestly.",
        ));
    }
    let diverged: usize = board.entries.iter().map(|entry| entry.diverged).sum();
    if diverged > 0 {
        let diverged = counted(diverged, "trial");
        lines.push(Tone::Warning.says(match failure {
            Some(why) => format!("{diverged} diverged or could not begin: {why}."),
            None => format!("{diverged} diverged, and scored with the best weights before that."),
        }));
    }
    lines
}

/// Of the entries that are ranked together, the best first. `is_alone` if there are no others.
fn of_group(group: &[EntryResult], board: &Leaderboard, is_alone: bool) -> Vec<Line> {
    let best = &group[0];
    let place = if is_alone { String::new() } else { format!(" for {}", best.group) };
    let mut lines =
        vec![Tone::Headline.says(format!("Best{place}: {}, {}.", best.label, record(best, board)))];
    let median = |entry: &EntryResult| entry.error(board.basis).map(|error| error.median);
    let ties = group[1..].iter().filter(|other| median(other) == median(best)).count();
    if ties > 0 {
        lines.push(Tone::Plain.says(format!(
            "That is a tie with {}, which these rows cannot settle; --folds 5 judges on more.",
            counted(ties, "other")
        )));
    }
    let recommended = group.iter().find(|entry| entry.recommended);
    if let Some(smallest) = recommended.filter(|smallest| smallest.weights < best.weights) {
        lines.push(Tone::Good.says(format!(
            "Smallest within the noise of it: {} ({}), {}.",
            smallest.label,
            counted(smallest.weights.unwrap_or(0), "weight"),
            record(smallest, board)
        )));
    }
    if let Some(test) = best.test.filter(|_| is_alone) {
        lines.push(Tone::Aside.says(format!(
            "The test rows chose nothing; on them the best has a median {} of {}.",
            board.measure,
            significant(test.median, 3)
        )));
    }
    lines
}

/// How an entry did, as a phrase.
fn record(entry: &EntryResult, board: &Leaderboard) -> String {
    let error = entry.error(board.basis).map_or(f64::NAN, |error| error.median);
    match (board.basis, entry.goal_met, entry.epochs_to_goal) {
        (Basis::Training, Some(met), Some(epochs)) => format!(
            "which met the goal in {met} of {}, in a median of {} epochs",
            counted(entry.trials, "start"),
            brief(epochs.median)
        ),
        _ => format!(
            "with a median {} {} of {}",
            board.basis.word(),
            board.measure,
            significant(error, 3)
        ),
    }
}
