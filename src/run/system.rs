//! All that needs Linux.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{SocketAddr, UnixStream};
use std::path::Path;

use rustix::event::{PollFd, PollFlags, poll};

pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

/// Hands `open` a short name for a file in `folder`, as a socket's path may hold only 107 bytes.
pub fn by_short_path<T>(
    folder: &Path,
    name: &str,
    open: impl FnOnce(&Path) -> io::Result<T>,
) -> io::Result<T> {
    let folder = File::open(folder)?;
    open(Path::new(&format!("/proc/self/fd/{}/{name}", folder.as_raw_fd())))
}

/// A name for a folder's socket that needs no file, for file systems that cannot hold one. Anyone
/// can use such a name, so both ends must check [`is_same_user`].
pub fn fileless_address(folder: &Path) -> io::Result<SocketAddr> {
    let folder = folder.metadata()?;
    let user = rustix::process::geteuid().as_raw();
    SocketAddr::from_abstract_name(format!("nntop-{user}-{}-{}", folder.dev(), folder.ino()))
}

pub fn is_same_user(peer: &UnixStream) -> bool {
    let credentials = rustix::net::sockopt::socket_peercred(peer);
    credentials.is_ok_and(|peer| peer.uid == rustix::process::geteuid())
}

/// Leaves the terminal's session, so that neither a hang-up nor Ctrl-C reaches this process.
pub fn begin_session() -> io::Result<()> {
    Ok(rustix::process::setsid().map(drop)?)
}

/// Returns when the terminal has gone. With no events asked for, keys do not wake it.
pub fn wait_for_hang_up() {
    let stdout = io::stdout();
    let mut terminal = [PollFd::new(&stdout, PollFlags::empty())];
    while poll(&mut terminal, None) == Err(rustix::io::Errno::INTR) {}
}

/// The cores that affinity and cgroups allow, and no more than Slurm granted: it may not
/// enforce its allocation.
pub fn usable_cores() -> usize {
    let allowed = std::thread::available_parallelism().map_or(1, usize::from);
    let granted = ["SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"]
        .into_iter()
        .find_map(|name| std::env::var(name).ok()?.parse::<usize>().ok());
    granted.unwrap_or(allowed).clamp(1, allowed)
}

/// This program, even if an upgrade has since replaced its file.
pub fn own_executable() -> io::Result<std::path::PathBuf> {
    Ok(Some(std::env::current_exe()?)
        .filter(|path| path.exists())
        .unwrap_or("/proc/self/exe".into()))
}
