//! The trainer's end of the control socket: two threads for each client, so that none can hold up
//! the trainer or another client.

use std::fs::{self, Permissions};
use std::net::Shutdown;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};
use std::{io, thread};

use crossbeam_channel::{Receiver, RecvTimeoutError};

use super::wire::{self, COMMAND_BYTES, Hello, RELEASE};
use super::{Folder, system};
use crate::run::protocol::{Event, Interest};
use crate::run::train::Remote;
use crate::stored::FileError;

const MOST_CLIENTS: usize = 64;
const GREETING_WAIT: Duration = Duration::from_secs(5);
/// A silence this long in mid-step is filled with the step's progress.
const SILENCE: Duration = Duration::from_millis(250);
const DRAIN_WAIT: Duration = Duration::from_secs(1);

pub struct Server {
    listener: Option<Arc<UnixListener>>,
    /// None if the socket has a name and no file.
    file: Option<SocketFile>,
    /// Each client's writer holds a copy.
    clients: Arc<()>,
}

struct SocketFile {
    path: PathBuf,
    inode: u64,
}

impl SocketFile {
    /// Has `bind` make a socket in place of whatever is at `path`, and closes it to other users.
    fn bind(
        path: PathBuf,
        bind: impl FnOnce() -> io::Result<UnixListener>,
    ) -> io::Result<(UnixListener, Option<Self>)> {
        fs::remove_file(&path).ok();
        let listener = bind()?;
        fs::set_permissions(&path, Permissions::from_mode(0o600))?;
        Ok((listener, Some(Self { inode: path.metadata()?.ino(), path })))
    }

    /// Unless the name has by now gone to another trainer's socket.
    fn remove(self) {
        if self.path.metadata().is_ok_and(|found| found.ino() == self.inode) {
            fs::remove_file(&self.path).ok();
        }
    }
}

/// In the folder, or failing that at the folder's spare address.
fn bind(folder: &Folder) -> io::Result<(UnixListener, Option<SocketFile>)> {
    let in_folder =
        || system::by_short_path(folder.path(), Folder::SOCKET, |path| UnixListener::bind(path));
    SocketFile::bind(folder.file(Folder::SOCKET), in_folder).or_else(|_| {
        let address = system::spare_address(folder.path())?;
        match address.as_pathname() {
            Some(path) => SocketFile::bind(path.into(), || UnixListener::bind(path)),
            None => Ok((UnixListener::bind_addr(&address)?, None)),
        }
    })
}

/// Serves this user's clients until the server is closed. The socket is then dropped, which frees a
/// name that has no file.
fn accept_clients(listener: &Weak<UnixListener>, remote: &Remote, clients: &Weak<()>) {
    while let Some(arrival) = listener.upgrade().map(|open| open.accept()) {
        let Ok((stream, _)) = arrival else { continue };
        if system::is_same_user(&stream) && clients.strong_count() <= MOST_CLIENTS {
            let remote = remote.clone();
            let presence = clients.upgrade();
            thread::spawn(move || {
                serve(&stream, &remote, presence).ok();
                stream.shutdown(Shutdown::Both)
            });
        }
    }
}

impl Server {
    /// Only the holder of the folder's lock may call this, as it takes over the socket's name.
    pub fn listen(folder: &Folder, remote: Remote) -> Result<Self, FileError> {
        let (listener, file) =
            bind(folder).map_err(FileError::writing(&folder.file(Folder::SOCKET)))?;
        let listener = Arc::new(listener);
        let clients = Arc::new(());
        let open = Arc::downgrade(&listener);
        let count = Arc::downgrade(&clients);
        thread::spawn(move || accept_clients(&open, &remote, &count));
        Ok(Self { listener: Some(listener), file, clients })
    }

    /// Turns new clients away. Call it while the folder's lock is still held.
    pub fn close(&mut self) {
        if let Some(listener) = self.listener.take() {
            system::wake(&listener);
        }
        if let Some(file) = self.file.take() {
            file.remove();
        }
    }

    /// Once the trainer is dropped, gives clients a moment to receive its last words.
    pub fn drain(self) {
        let deadline = Instant::now() + DRAIN_WAIT;
        while Arc::strong_count(&self.clients) > 1 && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(1));
        }
    }
}

/// Ends at the first fault, which costs only this client its connection.
fn serve(stream: &UnixStream, remote: &Remote, presence: Option<Arc<()>>) -> io::Result<()> {
    stream.set_read_timeout(Some(GREETING_WAIT))?;
    let Hello { release, interest } = wire::receive(stream, COMMAND_BYTES)?;
    wire::send(stream, &RELEASE)?;
    if release != RELEASE {
        return Ok(());
    }
    stream.set_read_timeout(None)?;
    let (handle, events) = remote.join(interest);
    let out = stream.try_clone()?;
    let trainer = (interest == Interest::Frames).then(|| remote.clone());
    thread::spawn(move || {
        forward(&events, &out, trainer.as_ref()).ok();
        drop(presence);
        out.shutdown(Shutdown::Both)
    });
    loop {
        handle.send(wire::receive(stream, COMMAND_BYTES)?);
    }
}

/// With a `trainer`, silences are filled with its progress.
fn forward(events: &Receiver<Event>, out: &UnixStream, trainer: Option<&Remote>) -> io::Result<()> {
    loop {
        let event = match events.recv_timeout(SILENCE) {
            Ok(event) => Some(event),
            Err(RecvTimeoutError::Timeout) => trainer.and_then(Remote::busy).map(Event::Busy),
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        };
        event.iter().try_for_each(|event| wire::send(out, event))?;
    }
}
