//! What nntop asks of the operating system. What differs between systems is in a file for each.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod platform;

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

pub use self::platform::{by_short_path, is_same_user, own_executable, wait_for_hang_up, wake};

pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}

/// An address for a folder's socket, for when the folder cannot hold it. Others may be able to use
/// it, so both ends must check [`is_same_user`].
pub fn spare_address(folder: &Path) -> io::Result<std::os::unix::net::SocketAddr> {
    let folder = folder.metadata()?;
    let user = rustix::process::geteuid().as_raw();
    platform::address_by_name(&format!("nntop-{user}-{}-{}", folder.dev(), folder.ino()))
}

/// Leaves the terminal's session, so that neither a hang-up nor Ctrl-C reaches this process.
pub fn begin_session() -> io::Result<()> {
    Ok(rustix::process::setsid().map(drop)?)
}

/// The cores that affinity and cgroups allow, and no more than Slurm granted, as Slurm may not
/// enforce its allocation.
pub fn usable_cores() -> usize {
    let allowed = std::thread::available_parallelism().map_or(1, usize::from);
    let granted = ["SLURM_CPUS_PER_TASK", "SLURM_CPUS_ON_NODE"]
        .into_iter()
        .find_map(|name| std::env::var(name).ok()?.parse::<usize>().ok());
    granted.unwrap_or(allowed).clamp(1, allowed)
}
