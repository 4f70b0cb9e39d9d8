//! The trainer's end of the control socket: two threads for each client, so that none can hold up
//! the trainer or another client.

use std::fs::{self, Permissions};
use std::io;
use std::net::Shutdown;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, RecvTimeoutError};

use super::wire::{self, COMMAND_BYTES, Hello, RELEASE};
use super::{Folder, system};
use crate::protocol::{Event, Interest};
use crate::stored::FileError;
use crate::train::Remote;

const MOST_CLIENTS: usize = 64;
const GREETING: Duration = Duration::from_secs(5);
/// A silence this long in mid-step is filled with the step's progress.
const SILENCE: Duration = Duration::from_millis(250);
const FAREWELL: Duration = Duration::from_secs(1);

pub struct Server {
    socket: PathBuf,
    /// None if the file system has no sockets.
    inode: Option<u64>,
    listener: Option<Arc<UnixListener>>,
    /// Each client's writer holds a copy.
    clients: Arc<()>,
}

impl Server {
    /// Only the holder of the folder's lock may call this, as it takes over the socket's name.
    pub fn listen(folder: &Folder, remote: Remote) -> Result<Self, FileError> {
        let socket = folder.file(Folder::SOCKET);
        fs::remove_file(&socket).ok();
        let bind = || {
            let bind = |path: &std::path::Path| UnixListener::bind(path);
            let listener = system::by_short_path(folder.path(), Folder::SOCKET, bind)?;
            fs::set_permissions(&socket, Permissions::from_mode(0o600))?;
            io::Result::Ok((listener, Some(socket.metadata()?.ino())))
        };
        let bind_fileless =
            |_| Ok((UnixListener::bind_addr(&system::fileless_address(folder.path())?)?, None));
        let (listener, inode) =
            bind().or_else(bind_fileless).map_err(FileError::writing(&socket))?;
        let clients = Arc::new(());
        let count = Arc::downgrade(&clients);
        let listener = Arc::new(listener);
        let open = Arc::downgrade(&listener);
        thread::spawn(move || {
            // Once the server is closed the socket is dropped, which frees a name that has no file.
            let arrivals = std::iter::from_fn(|| Some(open.upgrade()?.accept()));
            for (stream, _) in arrivals.flatten().filter(|(peer, _)| system::is_same_user(peer)) {
                let (remote, count) = (remote.clone(), count.clone());
                if count.strong_count() <= MOST_CLIENTS {
                    thread::spawn(move || {
                        serve(&stream, &remote, count.upgrade()).ok();
                        stream.shutdown(Shutdown::Both)
                    });
                }
            }
        });
        Ok(Self { socket, inode, listener: Some(listener), clients })
    }

    /// Turns new clients away. Call it while the folder's lock is still held.
    pub fn close(&mut self) {
        if let Some(listener) = self.listener.take() {
            rustix::net::shutdown(&*listener, rustix::net::Shutdown::Read).ok();
        }
        if self.socket.metadata().is_ok_and(|found| Some(found.ino()) == self.inode) {
            fs::remove_file(&self.socket).ok();
        }
    }

    /// Once the trainer is dropped, gives clients a moment to receive its last words.
    pub fn drain(self) {
        let deadline = Instant::now() + FAREWELL;
        while Arc::strong_count(&self.clients) > 1 && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(1));
        }
    }
}

/// Ends at the first fault, which costs only this client its connection.
fn serve(stream: &UnixStream, remote: &Remote, presence: Option<Arc<()>>) -> io::Result<()> {
    stream.set_read_timeout(Some(GREETING))?;
    let Hello { release, interest } = wire::receive(stream, COMMAND_BYTES)?;
    wire::send(stream, &RELEASE)?;
    if release != RELEASE {
        return Ok(());
    }
    stream.set_read_timeout(None)?;
    let (handle, events) = remote.join(interest);
    let (out, remote) = (stream.try_clone()?, remote.clone());
    thread::spawn(move || {
        forward(&events, &out, (interest == Interest::Frames).then_some(&remote)).ok();
        drop(presence);
        out.shutdown(Shutdown::Both)
    });
    loop {
        handle.send(wire::receive(stream, COMMAND_BYTES)?);
    }
}

fn forward(events: &Receiver<Event>, out: &UnixStream, pulse: Option<&Remote>) -> io::Result<()> {
    loop {
        let event = match events.recv_timeout(SILENCE) {
            Ok(event) => Some(event),
            Err(RecvTimeoutError::Timeout) => pulse.and_then(Remote::busy).map(Event::Busy),
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        };
        event.iter().try_for_each(|event| wire::send(out, event))?;
    }
}
