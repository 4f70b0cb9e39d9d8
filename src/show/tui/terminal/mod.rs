//! The real terminal: taking it over, counting the bytes drawn, and always handing it back.
//!
//! Start at [`Terminal`]. `input` has what comes from it, `appearance` what it can show, and `budget` how
//! often it may be drawn on.

mod appearance;
mod budget;
mod input;

use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crossbeam_channel::Receiver;
use crossterm::terminal::{self, BeginSynchronizedUpdate, EndSynchronizedUpdate};
use crossterm::{cursor, execute, queue};
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;

pub use self::appearance::{Appearance, flatten};
pub use self::budget::ByteBudget;
pub use self::input::TerminalEvent;
use super::theme::Theme;

/// Standard output's terminal, in raw mode and on its alternate screen until this is dropped.
pub struct Terminal {
    /// Its destructor panics on a terminal that has gone, and `hand_back` does the same job.
    screen: ManuallyDrop<ratatui::Terminal<CrosstermBackend<Metered>>>,
    sent: Arc<AtomicUsize>,
    /// The link is a slow one.
    pub is_low_bandwidth: bool,
    pub theme: Theme,
    pub inputs: Receiver<TerminalEvent>,
}

/// Standard output, with its bytes counted.
struct Metered {
    stdout: io::BufWriter<io::Stdout>,
    sent: Arc<AtomicUsize>,
}

impl Write for Metered {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.stdout.write(bytes)?;
        self.sent.fetch_add(count, Relaxed);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stdout.flush()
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
        let sent = Arc::<AtomicUsize>::default();
        let stdout = io::BufWriter::with_capacity(1 << 16, io::stdout());
        let backend = CrosstermBackend::new(Metered { stdout, sent: sent.clone() });
        let screen = ManuallyDrop::new(ratatui::Terminal::new(backend)?);
        let theme = appearance.theme();
        take_over().inspect_err(|_| hand_back())?;
        let ask_background = appearance.background.is_none() && theme.has_tints();
        let inputs = input::listen(ask_background).inspect_err(|_| hand_back())?;
        Ok(Self { screen, sent, is_low_bandwidth: appearance.low_bandwidth, theme, inputs })
    }

    /// Sends one frame, and gives the bytes that it took.
    pub fn draw(&mut self, paint: impl FnOnce(&mut Buffer, &Theme)) -> io::Result<usize> {
        queue!(self.screen.backend_mut(), BeginSynchronizedUpdate)?;
        self.screen.draw(|frame| {
            paint(frame.buffer_mut(), &self.theme);
            if self.theme.ascii {
                flatten(frame.buffer_mut());
            }
        })?;
        execute!(self.screen.backend_mut(), EndSynchronizedUpdate)?;
        Ok(self.sent.swap(0, Relaxed))
    }

    /// Gives the shell its terminal, and returns when the user brings the program back.
    pub fn suspend(&mut self) -> io::Result<()> {
        hand_back();
        signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGTSTP)?;
        take_over()?;
        let size = self.screen.size()?;
        self.screen.resize(size.into())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        hand_back();
    }
}
