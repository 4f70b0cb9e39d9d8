//! The real terminal: taking it over, counting the bytes drawn, and always handing it back.

use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crossbeam_channel::Receiver;
use crossterm::terminal::{self, BeginSynchronizedUpdate, EndSynchronizedUpdate};
use crossterm::{cursor, execute, queue};
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;

use super::ascii;
use super::input::{self, Input};
use super::look::Look;
use super::theme::Theme;

pub struct Terminal {
    /// Its destructor panics on a terminal that has gone, and `hand_back` does the same job.
    screen: ManuallyDrop<ratatui::Terminal<CrosstermBackend<Metered>>>,
    sent: Arc<AtomicUsize>,
    /// The link is a slow one.
    pub is_frugal: bool,
    pub theme: Theme,
    pub inputs: Receiver<Input>,
}

/// Standard output, with its bytes counted.
struct Metered(io::BufWriter<io::Stdout>, Arc<AtomicUsize>);

impl Write for Metered {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).inspect(|&count| _ = self.1.fetch_add(count, Relaxed))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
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
    pub fn open(look: Look) -> io::Result<Self> {
        let report_panic = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            hand_back();
            report_panic(panic);
        }));
        let sent = Arc::<AtomicUsize>::default();
        let out = Metered(io::BufWriter::with_capacity(1 << 16, io::stdout()), sent.clone());
        let screen = ManuallyDrop::new(ratatui::Terminal::new(CrosstermBackend::new(out))?);
        let theme = look.theme();
        take_over().inspect_err(|_| hand_back())?;
        Ok(Self {
            screen,
            sent,
            is_frugal: look.low_bandwidth,
            inputs: input::listen(look.paper.is_none() && theme.has_tints())
                .inspect_err(|_| hand_back())?,
            theme,
        })
    }

    /// Gives the bytes that it took.
    pub fn draw(&mut self, paint: impl FnOnce(&mut Buffer, &Theme)) -> io::Result<usize> {
        queue!(self.screen.backend_mut(), BeginSynchronizedUpdate)?;
        self.screen.draw(|frame| {
            paint(frame.buffer_mut(), &self.theme);
            if self.theme.ascii {
                ascii::flatten(frame.buffer_mut());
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
