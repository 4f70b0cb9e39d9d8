//! A viewer's end of the control socket, bridged to the channels that a dashboard holds.

use std::net::Shutdown;
use std::ops::RangeInclusive;
use std::os::unix::net::UnixStream;
use std::time::Duration;
use std::{io, thread};

use crossbeam_channel::{Sender, bounded, unbounded};

use super::history::HistoryReader;
use super::wire::{self, COMMAND_BYTES, EVENT_BYTES, Hello, RELEASE};
use super::{Folder, RunError, system};
use crate::run::protocol::{Command, Event, Interest, Link, Refusal};

/// An open socket to a run's trainer.
pub struct Connection(UnixStream);

impl Connection {
    /// None if no trainer on this host holds the run.
    pub fn open(folder: &Folder, interest: Interest) -> Result<Option<Self>, RunError> {
        // A trainer holds its lock while it loads its data, and listens only after that.
        let mut cause = io::Error::other("it does not answer");
        for _ in 0..3000 {
            if !folder.is_locked() {
                return Ok(None);
            }
            match Self::greet(folder, interest) {
                Ok(connection) => return Ok(Some(connection)),
                Err(error) => cause = error,
            }
            if matches!(cause.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::Unsupported)
            {
                break;
            }
            thread::sleep(Duration::from_millis(10));
        }
        Err(RunError::Unreachable { run: folder.to_string(), cause })
    }

    fn greet(folder: &Folder, interest: Interest) -> io::Result<Self> {
        let connect = |path: &std::path::Path| UnixStream::connect(path);
        let stream = system::by_short_path(folder.path(), Folder::SOCKET, connect);
        let stream = stream.or_else(|cause| {
            let spare = UnixStream::connect_addr(&system::spare_address(folder.path())?);
            spare.ok().filter(system::is_same_user).ok_or(cause)
        })?;
        wire::send(&stream, &Hello { release: RELEASE.into(), interest })?;
        let release: String = wire::receive(&stream, COMMAND_BYTES)?;
        if release != RELEASE {
            let message = format!("it is {release}; end it with SIGTERM, which saves, and resume");
            return Err(io::Error::new(io::ErrorKind::Unsupported, message));
        }
        Ok(Self(stream))
    }

    /// Sends a command and waits for its reply. None if the trainer left without one.
    pub fn ask(&self, command: &Command) -> Option<Result<(), Refusal>> {
        wire::send(&self.0, command).ok()?;
        loop {
            if let Event::Reply(reply) = wire::receive(&self.0, EVENT_BYTES).ok()? {
                return Some(reply);
            }
        }
    }

    /// Waits a moment for the trainer to leave, which it does unless a dashboard is open.
    pub fn await_close(self) {
        self.0.set_read_timeout(Some(Duration::from_millis(500))).ok();
        wire::receive::<Event>(&self.0, EVENT_BYTES).ok();
    }
}

/// Joins a connection to channels. The events end when the trainer has gone.
pub fn link(connection: Connection, folder: &Folder) -> Link {
    let stream = std::sync::Arc::new(connection.0);
    let (commands, outgoing) = unbounded();
    let (incoming, events) = bounded(1);
    let details = DetailReader::new(folder, incoming.clone());
    let reader = stream.clone();
    let closing = details.clone();
    thread::spawn(move || {
        while let Ok(event) = wire::receive(&*reader, EVENT_BYTES)
            && incoming.send(event).is_ok()
        {}
        closing.close();
    });
    thread::spawn(move || {
        for command in outgoing.iter().filter_map(|command| details.take(command)) {
            wire::send(&*stream, &command).ok();
        }
        stream.shutdown(Shutdown::Both)
    });
    Link { commands, events }
}

/// Answers [`Command::Detail`] from the history file, so that zooming costs the trainer nothing.
#[derive(Clone)]
pub(super) struct DetailReader(Sender<Option<Vec<RangeInclusive<u64>>>>);

impl DetailReader {
    pub fn new(folder: &Folder, events: Sender<Event>) -> Self {
        let (requests, queue) = unbounded::<Option<Vec<_>>>();
        let path = folder.file(Folder::HISTORY);
        thread::spawn(move || {
            while let Ok(first) = queue.recv() {
                // Only the latest request still matters.
                let latest = queue.try_iter().fold(first, |earlier, later| earlier.and(later));
                let Some(steps) = latest else { return };
                let curve = HistoryReader::open(&path).map(|mut history| history.curve(&steps));
                events.send(Event::Detail(curve.unwrap_or_default())).ok();
            }
        });
        Self(requests)
    }

    /// Keeps a request for detail, and hands back any other command.
    pub fn take(&self, command: Command) -> Option<Command> {
        let Command::Detail(steps) = command else { return Some(command) };
        self.0.send(Some(steps)).ok();
        None
    }

    fn close(&self) {
        self.0.send(None).ok();
    }
}
