//! Sockets, terminals and the running program, on Linux.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::path::{Path, PathBuf};

use rustix::event::{PollFd, PollFlags, poll};

/// Hands `open` a short name for a file in `folder`, as a socket's path may hold only 107 bytes.
pub fn by_short_path<T>(
    folder: &Path,
    name: &str,
    open: impl FnOnce(&Path) -> io::Result<T>,
) -> io::Result<T> {
    let folder = File::open(folder)?;
    open(Path::new(&format!("/proc/self/fd/{}/{name}", folder.as_raw_fd())))
}

/// An address that needs no file.
pub fn address_by_name(name: &str) -> io::Result<SocketAddr> {
    SocketAddr::from_abstract_name(name)
}

pub fn is_same_user(peer: &UnixStream) -> bool {
    let credentials = rustix::net::sockopt::socket_peercred(peer);
    credentials.is_ok_and(|peer| peer.uid == rustix::process::geteuid())
}

/// Ends a thread's wait for the next client.
pub fn wake(listener: &UnixListener) {
    rustix::net::shutdown(listener, rustix::net::Shutdown::Read).ok();
}

/// Returns when the terminal has gone. With no events asked for, keys do not wake it.
pub fn wait_for_hang_up() {
    let stdout = io::stdout();
    let mut terminal = [PollFd::new(&stdout, PollFlags::empty())];
    while poll(&mut terminal, None) == Err(rustix::io::Errno::INTR) {}
}

/// This program, even if an upgrade has since replaced its file.
pub fn own_executable() -> io::Result<PathBuf> {
    let path = std::env::current_exe()?;
    Ok(if path.exists() { path } else { "/proc/self/exe".into() })
}
