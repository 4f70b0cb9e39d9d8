//! Shares tasks out among the cores.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::StudyError;

/// Begins the tasks in order. After an error no more are begun.
///
/// Each runner has a pool of its own. In a shared one, a thread that waits within a trial would
/// take up another whole trial meanwhile, and both would report the seconds of the two.
pub(super) fn share<Task: Sync>(
    tasks: &[Task],
    work: impl Fn(&Task) -> Result<(), StudyError> + Sync,
) -> Result<(), StudyError> {
    let threads = rayon::current_num_threads();
    let runners = threads.min(tasks.len());
    let next = AtomicUsize::new(0);
    let take_tasks = || {
        while let Some(task) = tasks.get(next.fetch_add(1, Relaxed)) {
            work(task).inspect_err(|_| next.store(tasks.len(), Relaxed))?;
        }
        Ok(())
    };
    let run = || match rayon::ThreadPoolBuilder::new().num_threads(threads / runners).build() {
        Ok(pool) => pool.install(take_tasks),
        Err(_) => take_tasks(),
    };
    std::thread::scope(|scope| {
        let runners: Vec<_> = (0..runners).map(|_| scope.spawn(run)).collect();
        runners.into_iter().try_for_each(|runner| {
            runner.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    })
}
