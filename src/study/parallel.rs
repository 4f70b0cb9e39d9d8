//! Shares tasks out among the cores.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::StudyError;

/// Begins the tasks in order, and gives their results in order. After an error no more are begun.
///
/// Each hand has a pool of its own. In a shared one, a thread that waits within a trial would take
/// up another whole trial meanwhile, and both would report the seconds of the two.
pub(super) fn share<Task: Sync, Done: Send>(
    tasks: &[Task],
    work: impl Fn(&Task) -> Result<Done, StudyError> + Sync,
) -> Result<Vec<Done>, StudyError> {
    let (threads, next) = (rayon::current_num_threads(), AtomicUsize::new(0));
    let hands = threads.min(tasks.len());
    let take_tasks = || {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
        let done = turns.map_while(|at| Some(work(tasks.get(at)?).map(|done| (at, done))));
        done.collect::<Result<Vec<_>, _>>().inspect_err(|_| next.store(tasks.len(), Relaxed))
    };
    let hand = || match rayon::ThreadPoolBuilder::new().num_threads(threads / hands).build() {
        Ok(pool) => pool.install(take_tasks),
        Err(_) => take_tasks(),
    };
    let mut all = Vec::new();
    std::thread::scope(|scope| {
        let parallel: Vec<_> = (0..hands).map(|_| scope.spawn(hand)).collect();
        parallel.into_iter().try_for_each(|hand| {
            let done = hand.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            done.map(|done| all.extend(done))
        })
    })?;
    all.sort_by_key(|(at, _)| *at);
    Ok(all.into_iter().map(|(_, done)| done).collect())
}
