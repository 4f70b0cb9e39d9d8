//! How other threads reach a trainer.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use crossbeam_channel::{Receiver, Sender, bounded};

use crate::cancel::CancelToken;
use crate::run::protocol::{Command, Event, Interest};

/// Room for a burst of key presses, each answered by a frame and a reply.
const QUEUE: usize = 128;

pub type ViewerId = u64;

pub enum Message {
    Join(ViewerId, Interest, Sender<Event>),
    Command(ViewerId, Command),
    Leave(ViewerId),
    Signal(i32),
}

/// A handle on a trainer, for any thread.
#[derive(Clone)]
pub struct Remote {
    inbox: Sender<Message>,
    pub(super) token: CancelToken,
    pub(super) working: Arc<AtomicBool>,
    viewers: Arc<AtomicU64>,
}

/// One viewer's place at a trainer, which it leaves when this is dropped.
pub struct ViewerHandle {
    id: ViewerId,
    remote: Remote,
}

impl Remote {
    pub(super) fn new() -> (Self, Receiver<Message>) {
        let (inbox, messages) = bounded(QUEUE);
        let remote = Self {
            inbox,
            token: CancelToken::default(),
            working: Arc::default(),
            viewers: Arc::default(),
        };
        (remote, messages)
    }

    /// Adds a viewer, and gives its end of the events.
    pub fn join(&self, interest: Interest) -> (ViewerHandle, Receiver<Event>) {
        let id = self.viewers.fetch_add(1, Relaxed);
        let (sender, events) = bounded(QUEUE);
        // A dashboard should not wait out a long step for its first frame.
        self.post(Message::Join(id, interest, sender), interest == Interest::Frames);
        (ViewerHandle { id, remote: self.clone() }, events)
    }

    /// Has the trainer save the run and leave.
    pub fn signal(&self, signal: i32) {
        self.post(Message::Signal(signal), true);
    }

    /// How far the pass under way has come, if there is one.
    pub fn busy(&self) -> Option<f64> {
        self.working.load(Relaxed).then(|| self.token.progress())
    }

    /// The message goes first, so that a trainer that was interrupted always finds out why.
    fn post(&self, message: Message, interrupts: bool) {
        if self.inbox.send(message).is_ok() && interrupts {
            self.token.cancel();
        }
    }
}

impl ViewerHandle {
    pub fn send(&self, command: Command) {
        let interrupts = command.interrupts();
        self.remote.post(Message::Command(self.id, command), interrupts);
    }
}

impl Drop for ViewerHandle {
    fn drop(&mut self) {
        self.remote.post(Message::Leave(self.id), false);
    }
}
