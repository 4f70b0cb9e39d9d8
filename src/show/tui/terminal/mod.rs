//! The real terminal: taking it over, drawing on it as fast as it takes, and always handing it back.
//!
//! Start at [`Terminal`]. `input` has what comes from it, and `appearance` what it can show. `pace`
//! says how much may be sent, and `backlog` what goes first.

mod appearance;
mod backlog;
mod input;
mod pace;

use std::cell::RefCell;
use std::io::{self, Write};
use std::time::Instant;

use crossbeam_channel::Receiver;
use crossterm::terminal::{self, BeginSynchronizedUpdate, ClearType, EndSynchronizedUpdate};
use crossterm::{cursor, execute, queue};
use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;

pub use self::appearance::{Appearance, flatten};
use self::backlog::{Backlog, Rank};
pub use self::input::TerminalEvent;
use self::pace::Pace;
use super::draw::Canvas;
use super::theme::Theme;

/// A curve that has had this many more bytes than the pictures gives them a turn.
const CURVE_LEAD: usize = 2000;

/// Standard output's terminal, in raw mode and on its alternate screen until this is dropped.
pub struct Terminal {
    pace: Pace,
    backlog: Backlog,
    /// The user is waiting for what is owed.
    is_awaited: bool,
    painted: Instant,
    /// Those sent since then for text.
    text_bytes: usize,
    /// How many more bytes the curve has had than the pictures that are waiting.
    curve_lead: usize,
    pub theme: Theme,
    pub inputs: Receiver<TerminalEvent>,
}

/// Bytes to send, which can be counted while they are being written.
#[derive(Default)]
struct Outgoing(RefCell<Vec<u8>>);

impl Outgoing {
    fn len(&self) -> usize {
        self.0.borrow().len()
    }
}

impl Write for &Outgoing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn take_over() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    execute!(io::stdout(), terminal::EnterAlternateScreen, cursor::Hide)
}

fn hand_back() {
    execute!(io::stdout(), EndSynchronizedUpdate, terminal::LeaveAlternateScreen, cursor::Show)
        .ok();
    terminal::disable_raw_mode().ok();
}

impl Terminal {
    /// Takes the terminal over. A panic hands it back before its message is printed.
    pub fn open(appearance: Appearance) -> io::Result<Self> {
        let report_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            hand_back();
            report_panic(panic);
        }));
        let theme = appearance.theme();
        take_over().inspect_err(|_| hand_back())?;
        let now = Instant::now();
        let mut terminal = Self {
            pace: Pace::new(appearance.low_bandwidth, now),
            backlog: Backlog::default(),
            is_awaited: false,
            painted: now,
            text_bytes: 0,
            curve_lead: 0,
            theme,
            inputs: input::listen().inspect_err(|_| hand_back())?,
        };
        // Waiting for the answers would hold up the first frame. The second times a bare round trip.
        if appearance.background.is_none() && theme.has_tints() {
            io::stdout().write_all(b"\x1b]11;?\x1b\\")?;
        }
        terminal.write(Vec::new())?;
        Ok(terminal)
    }

    /// When the next frame is due that nobody has asked for. While more is owed, text leaves most of
    /// the link to that.
    pub fn next_frame(&self) -> Instant {
        let bytes = if self.owes_cells() { self.text_bytes } else { 0 };
        self.painted + self.pace.frame_period(bytes)
    }

    /// When the link next has room, for what is owed or for a frame that `is_awaited`.
    pub fn ready_at(&self, now: Instant, is_awaited: bool) -> Instant {
        self.pace.ready_at(now, is_awaited || self.is_awaited)
    }

    /// Whether any of the last frame has yet to be sent.
    pub fn owes_cells(&self) -> bool {
        self.backlog.cells().next().is_some()
    }

    /// Whether any of its pictures has.
    pub fn owes_pictures(&self) -> bool {
        self.backlog.cells().any(|(rank, ..)| rank == Rank::Picture)
    }

    /// Makes a frame, for [`Self::send`].
    pub fn paint(&mut self, is_awaited: bool, draw: impl FnOnce(&mut Canvas)) -> io::Result<()> {
        let (width, height) = terminal::size()?;
        let area = Rect::new(0, 0, width, height);
        if area != self.backlog.area() {
            execute!(io::stdout(), terminal::Clear(ClearType::All))?;
            self.backlog = Backlog::new(area);
        }
        self.is_awaited |= is_awaited;
        self.painted = Instant::now();
        self.text_bytes = 0;
        if is_awaited || !self.owes_pictures() {
            self.curve_lead = 0;
        }
        let mut frame = Buffer::empty(area);
        let mut canvas = Canvas::new(&mut frame, &self.theme);
        draw(&mut canvas);
        let hastened = canvas.hastened;
        if self.theme.ascii {
            flatten(&mut frame);
        }
        self.backlog.replace(&frame, &hastened, self.curve_lead > CURVE_LEAD);
        Ok(())
    }

    /// Sends as much of the frame as the link has room for.
    pub fn send(&mut self) -> io::Result<()> {
        let room = self.pace.room(Instant::now(), self.is_awaited);
        let outgoing = Outgoing::default();
        let mut backend = CrosstermBackend::new(&outgoing);
        queue!(backend, BeginSynchronizedUpdate)?;
        let mut count = 0;
        let mut counted = outgoing.len();
        let fitting = self.backlog.cells().take_while(|_| outgoing.len() < room);
        backend.draw(fitting.map(|(rank, place, cell)| {
            count += 1;
            // These are the bytes of the cell before, which is nearly always of the same rank.
            let bytes = outgoing.len() - counted;
            counted += bytes;
            match rank {
                Rank::Text => self.text_bytes += bytes,
                Rank::Hastened => self.curve_lead += bytes,
                Rank::Picture => self.curve_lead = self.curve_lead.saturating_sub(bytes),
            }
            (place.x, place.y, cell)
        }))?;
        queue!(backend, EndSynchronizedUpdate)?;
        self.backlog.settle(count);
        self.is_awaited &= self.owes_cells();
        if count == 0 { Ok(()) } else { self.write(outgoing.0.take()) }
    }

    /// The batch ends by asking where the cursor is, whose column is the batch's mark.
    fn write(&mut self, mut batch: Vec<u8>) -> io::Result<()> {
        const QUESTION_BYTES: usize = 11;
        if let Some(mark) = self.pace.spend(batch.len() + QUESTION_BYTES, Instant::now()) {
            write!(batch, "\x1b[1;{mark}H\x1b[6n")?;
        }
        let mut stdout = io::stdout().lock();
        stdout.write_all(&batch)?;
        stdout.flush()
    }

    /// Takes the answer to a batch's question.
    pub fn take_answer(&mut self, column: u16, at: Instant) {
        self.pace.take_answer(column, at);
    }

    /// An answer that came later would be typed into the shell.
    fn await_answers(&mut self) {
        while let Some(deadline) = self.pace.given_up_at()
            && let Ok(input) = self.inputs.recv_deadline(deadline)
        {
            if let TerminalEvent::Column(column, at) = input {
                self.take_answer(column, at);
            }
        }
    }

    /// Gives the shell its terminal, and returns when the user brings the program back.
    pub fn suspend(&mut self) -> io::Result<()> {
        self.await_answers();
        hand_back();
        signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGTSTP)?;
        self.backlog = Backlog::default();
        take_over()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.await_answers();
        hand_back();
    }
}
