//! The right to write in a folder, and how other processes and hosts can tell that it is taken.
//!
//! A shared file system may keep each host's locks to that host. So a lock's holder also writes
//! the time into its file now and then, however long it is paused or busy with one epoch. The file's
//! own date would not do, as a copy of it gets a new one.

use std::fs::{File, TryLockError};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustix::io::Errno;

use super::RunError;
use crate::stored::{self, FileError};

/// A process on another host that has given no sign for this long is taken for dead, unless the
/// file system shows its lock.
pub const SILENCE_SECONDS: u64 = 60;
const TOUCH_PERIOD: Duration = Duration::from_secs(SILENCE_SECONDS / 6);

/// The system takes it back however the process ends.
pub struct Lock(#[expect(dead_code, reason = "held until dropped")] Arc<File>);

impl Lock {
    /// None if another process has it.
    pub fn take(path: &Path) -> Result<Option<Self>, RunError> {
        let file = File::options().write(true).create(true).truncate(false).open(path);
        let file = Arc::new(file.map_err(FileError::writing(path))?);
        // Someone who only looks, or a trainer on its way out, holds the lock for a moment.
        for _ in 0..100 {
            match file.try_lock() {
                Ok(()) => {
                    keep_touching(Arc::downgrade(&file), TOUCH_PERIOD);
                    return Ok(Some(Self(file)));
                }
                Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(10)),
                Err(TryLockError::Error(cause)) => return Err(refusal(path, cause)),
            }
        }
        Ok(None)
    }

    /// Refuses a new file whose file system has no locks.
    pub fn check_support(file: &File, path: &Path) -> Result<(), RunError> {
        match file.try_lock_shared() {
            Err(TryLockError::Error(cause)) => Err(refusal(path, cause)),
            _ => Ok(()),
        }
    }

    pub fn is_taken(path: &Path) -> bool {
        let probe = File::open(path).map(|file| file.try_lock_shared());
        matches!(probe, Ok(Err(TryLockError::WouldBlock)))
    }

    /// Whether it had a holder a moment ago, on any host.
    pub fn was_touched_lately(path: &Path) -> bool {
        let touched = stored::read_text(path).ok().and_then(|text| text.parse().ok());
        touched.is_some_and(|at| now().saturating_sub(at) < SILENCE_SECONDS)
    }
}

/// Seconds since 1970.
pub fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_secs())
}

fn keep_touching(file: Weak<File>, period: Duration) {
    thread::spawn(move || {
        loop {
            // Asleep, it must not hold the file, and with it the lock.
            thread::sleep(period);
            let Some(file) = file.upgrade() else { return };
            file.write_all_at(now().to_string().as_bytes(), 0).and_then(|()| file.sync_data()).ok();
        }
    });
}

fn refusal(path: &Path, cause: io::Error) -> RunError {
    match Errno::from_io_error(&cause) {
        Some(Errno::NOSYS | Errno::NOLCK | Errno::NOTSUP) => {
            RunError::NoLocks(path.parent().unwrap_or(path).display().to_string())
        }
        _ => FileError::writing(path)(cause).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_touched_again_and_again_for_as_long_as_it_is_held() {
        let named = tempfile::NamedTempFile::new().unwrap();
        let file = Arc::new(named.reopen().unwrap());
        file.set_len(0).unwrap();
        assert!(!Lock::was_touched_lately(named.path()));
        keep_touching(Arc::downgrade(&file), Duration::from_millis(1));
        for _ in 0..2 {
            file.set_len(0).unwrap();
            while !Lock::was_touched_lately(named.path()) {
                thread::yield_now();
            }
        }
    }

    #[test]
    fn a_file_system_without_locks_is_named_as_the_cause() {
        let message = |cause: Errno| refusal(Path::new("out/.lock"), cause.into()).to_string();
        assert!(message(Errno::NOSYS).starts_with("out lies on a file system that has no locks"));
        assert!(message(Errno::IO).starts_with("cannot write out/.lock"));
    }
}
