//! A trainer's viewers, and how their threads reach it.
//!
//! It never waits for one: whoever has not taken the last frame misses the next, and whoever lets
//! replies pile up is dropped.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, bounded};

use crate::cancel::CancelToken;
use crate::run::protocol::{Command, Event, Interest};

const FRAME_PERIOD: Duration = Duration::from_millis(40);
const STATUS_PERIOD: Duration = Duration::from_secs(1);
/// Making frames may take one part in this many of the trainer's time.
const FRAME_SHARE: u32 = 20;

#[derive(Default)]
pub struct Viewers {
    viewers: Vec<Viewer>,
}

struct Viewer {
    id: ViewerId,
    interest: Interest,
    events: Sender<Event>,
    /// It has not seen how things stand now.
    behind: bool,
    due: Instant,
}

impl Viewers {
    pub fn add(&mut self, id: ViewerId, interest: Interest, events: Sender<Event>) {
        let behind = interest != Interest::Replies;
        self.viewers.push(Viewer { id, interest, events, behind, due: Instant::now() });
    }

    /// What the viewer had been interested in, if it was still here.
    pub fn remove(&mut self, id: ViewerId) -> Option<Interest> {
        let at = self.viewers.iter().position(|viewer| viewer.id == id)?;
        Some(self.viewers.remove(at).interest)
    }

    pub fn has_dashboard(&self) -> bool {
        self.viewers.iter().any(|viewer| viewer.interest == Interest::Frames)
    }

    /// The viewer's queue, for another thread to answer it on.
    pub fn queue(&self, id: ViewerId) -> Option<Sender<Event>> {
        Some(self.viewers.iter().find(|viewer| viewer.id == id)?.events.clone())
    }

    pub fn tell(&mut self, id: ViewerId, event: Event) {
        let viewer = self.viewers.iter().find(|viewer| viewer.id == id);
        if viewer.is_some_and(|viewer| viewer.events.try_send(event).is_err()) {
            self.remove(id);
        }
    }

    /// Notes that things have moved on; `urgently` skips the wait for the next frame.
    pub fn mark_behind(&mut self, urgently: bool) {
        for viewer in self.viewers.iter_mut().filter(|v| v.interest != Interest::Replies) {
            viewer.behind = true;
            if urgently {
                viewer.due = Instant::now();
            }
        }
    }

    /// When the next viewer is to be brought up to date, if any needs it.
    pub fn due(&self) -> Option<Instant> {
        self.viewers.iter().filter(|viewer| viewer.behind).map(|viewer| viewer.due).min()
    }

    /// Brings up to date those that are due and have room for `backlog` unread events.
    pub fn update(&mut self, backlog: usize, mut news: impl FnMut(Interest) -> Event) {
        let now = Instant::now();
        for viewer in self.viewers.iter_mut().filter(|viewer| viewer.behind && viewer.due <= now) {
            if viewer.events.len() <= backlog {
                viewer.behind = viewer.events.try_send(news(viewer.interest)).is_err();
            }
            let period =
                if viewer.interest == Interest::Frames { FRAME_PERIOD } else { STATUS_PERIOD };
            viewer.due = now + period.max(now.elapsed() * FRAME_SHARE);
        }
    }
}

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
    pub token: CancelToken,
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
