//! Sockets, terminals and the running program, on macOS.

use std::io;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::time::Duration;

const TERMINAL_CHECK_PERIOD: Duration = Duration::from_millis(250);

/// Hands `open` the path of a file in `folder`. There is no shorter one, so a socket whose path has
/// over 103 bytes goes to its spare address.
pub fn by_short_path<T>(
    folder: &Path,
    name: &str,
    open: impl FnOnce(&Path) -> io::Result<T>,
) -> io::Result<T> {
    open(&folder.join(name))
}

/// A file in the user's own temporary folder.
pub fn address_by_name(name: &str) -> io::Result<SocketAddr> {
    SocketAddr::from_pathname(std::env::temp_dir().join(name))
}

pub fn is_same_user(peer: &UnixStream) -> bool {
    nix::unistd::getpeereid(peer).is_ok_and(|(user, _)| user == nix::unistd::geteuid())
}

/// Ends a thread's wait for the next client, by being that client. A shutdown would not end it.
pub fn wake(listener: &UnixListener) {
    listener.local_addr().and_then(|address| UnixStream::connect_addr(&address)).ok();
}

/// Returns when the terminal has gone. `poll` does not work on terminals here.
pub fn wait_for_hang_up() {
    while rustix::termios::tcgetwinsize(io::stdout()).is_ok() {
        std::thread::sleep(TERMINAL_CHECK_PERIOD);
    }
}

pub fn own_executable() -> io::Result<PathBuf> {
    std::env::current_exe()
}
