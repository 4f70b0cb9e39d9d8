//! The window around the terminal: its title and its bell, which reach a user who looks elsewhere.

use std::io::{self, Write};

use crate::text::printable;

const SAVE_TITLE: &str = "\x1b[22;2t";
const RESTORE_TITLE: &str = "\x1b[23;2t";

/// The title goes back to what it was when this is dropped.
pub struct Window {
    /// As last sent.
    title: String,
    is_ascii: bool,
}

impl Window {
    /// With `is_ascii`, nothing else is sent.
    pub fn open(is_ascii: bool) -> io::Result<Self> {
        send(SAVE_TITLE)?;
        Ok(Self { title: String::new(), is_ascii })
    }

    /// Sends nothing if it has that title already.
    pub fn set_title(&mut self, title: &str) -> io::Result<()> {
        if title == self.title {
            return Ok(());
        }
        self.title = title.into();
        let mut shown = printable(title);
        if self.is_ascii {
            shown = shown.replace('·', "-").replace(|letter: char| !letter.is_ascii(), "?");
        }
        send(&format!("\x1b]2;{shown}\x1b\\"))
    }

    /// Most terminals then also mark the window, if it is out of sight.
    pub fn ring_bell(&self) -> io::Result<()> {
        send("\x07")
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        // A terminal that cannot restore its title is at least left with no stale one.
        self.set_title("").and_then(|()| send(RESTORE_TITLE)).ok();
    }
}

fn send(sequence: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(sequence.as_bytes())?;
    stdout.flush()
}
