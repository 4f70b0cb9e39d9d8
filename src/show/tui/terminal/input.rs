//! Keys, the terminal's answers, resizes and signals as one stream.
//!
//! The bytes are read here, as crossterm's reader keeps answers to itself, and takes one that a
//! slow link has cut after its first byte for Esc.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::thread;
use std::time::{Duration, Instant};

use crossbeam_channel::{Receiver, Sender, unbounded};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};
use signal_hook::consts::{SIGINT, SIGTERM, SIGTSTP, SIGWINCH};
use signal_hook::iterator::Signals;

use crate::show::tui::theme::Rgb;

const ESC: u8 = 0x1b;
/// An ESC that no sequence follows within this time is the key.
const ESC_WAIT: Duration = Duration::from_millis(40);
/// How the terminal begins to tell its background colour.
const BACKGROUND: &[u8] = b"\x1b]11;";

/// Something that the user, the terminal or the system did.
#[derive(Debug, PartialEq)]
pub enum TerminalEvent {
    Key(KeyEvent),
    Resize,
    /// The terminal has told its background colour.
    Background(Rgb),
    /// The terminal has told its cursor's column, at this moment.
    Column(u16, Instant),
    Suspend,
    Signal(i32),
}

/// Starts the threads that read them.
pub fn listen() -> io::Result<Receiver<TerminalEvent>> {
    let (sender, inputs) = unbounded();
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGTSTP, SIGWINCH])?;
    let on_signal = sender.clone();
    thread::spawn(move || {
        let input = |signal| match signal {
            SIGTSTP => TerminalEvent::Suspend,
            SIGWINCH => TerminalEvent::Resize,
            _ => TerminalEvent::Signal(signal),
        };
        signals.forever().try_for_each(|signal| on_signal.send(input(signal)))
    });
    // Standard input may be the data.
    let mut keyboard: Box<dyn Read + Send> = if io::stdin().is_terminal() {
        Box::new(io::stdin())
    } else {
        Box::new(File::open("/dev/tty")?)
    };
    let (chunk_sender, chunks) = unbounded();
    thread::spawn(move || {
        let mut chunk = [0; 1024];
        while let Ok(count @ 1..) = keyboard.read(&mut chunk)
            && chunk_sender.send(chunk[..count].to_vec()).is_ok()
        {}
    });
    thread::spawn(move || decode(&chunks, &sender));
    Ok(inputs)
}

/// Goes on until either channel is closed.
fn decode(chunks: &Receiver<Vec<u8>>, events: &Sender<TerminalEvent>) -> Option<()> {
    let mut bytes = Vec::new();
    loop {
        let is_lone_esc = bytes == [ESC];
        let chunk = if is_lone_esc {
            chunks.recv_timeout(ESC_WAIT).unwrap_or_default()
        } else {
            chunks.recv().ok()?
        };
        if is_lone_esc && !matches!(chunk[..], [b'[' | b']' | b'O', ..]) {
            bytes.clear();
            events.send(TerminalEvent::Key(KeyCode::Esc.into())).ok()?;
        }
        bytes.extend(chunk);
        while let Some((length, event)) = first_event(&bytes) {
            bytes.drain(..length);
            event.into_iter().try_for_each(|event| events.send(event)).ok()?;
        }
    }
}

/// The length of the first sequence, and what it means if anything. None until it is whole.
fn first_event(bytes: &[u8]) -> Option<(usize, Option<TerminalEvent>)> {
    let key = |code, modifiers| Some(TerminalEvent::Key(KeyEvent::new(code, modifiers)));
    let plain = |code| Some((1, key(code, KeyModifiers::NONE)));
    match bytes {
        _ if BACKGROUND.starts_with(bytes) => None,
        _ if let Some(colour) = bytes.strip_prefix(BACKGROUND) => {
            let end =
                colour.iter().position(|byte| !b"0123456789abcdefABCDEFrg:/\x1b".contains(byte))?;
            let colour = parse_colour(&String::from_utf8_lossy(&colour[..end]));
            Some((BACKGROUND.len() + end + 1, colour.map(TerminalEvent::Background)))
        }
        [ESC, b'[' | b'O', rest @ ..] => {
            let end = rest.iter().position(|byte| !(b' '..b'@').contains(byte))?;
            Some((end + 3, control_sequence(&String::from_utf8_lossy(&rest[..end]), rest[end])))
        }
        [ESC, ESC, ..] => plain(KeyCode::Esc),
        // No key does anything with Alt.
        [ESC, ..] => Some((2, None)),
        [b'\r', ..] => plain(KeyCode::Enter),
        [b'\t', ..] => plain(KeyCode::Tab),
        [0x08 | 0x7f, ..] => plain(KeyCode::Backspace),
        [0x1a, ..] => Some((1, Some(TerminalEvent::Suspend))),
        [control @ ..b' ', ..] => {
            Some((1, key(KeyCode::Char(char::from(control | 0x60)), KeyModifiers::CONTROL)))
        }
        _ => match bytes.utf8_chunks().next()?.valid().chars().next() {
            Some(letter) => {
                Some((letter.len_utf8(), key(KeyCode::Char(letter), KeyModifiers::NONE)))
            }
            None => str::from_utf8(bytes).err()?.error_len().map(|length| (length, None)),
        },
    }
}

/// What `ESC [ parameters last` means.
fn control_sequence(parameters: &str, last: u8) -> Option<TerminalEvent> {
    let code = match (last, parameters) {
        (b'R', _) => {
            let column = parameters.split_once(';')?.1.parse().ok()?;
            return Some(TerminalEvent::Column(column, Instant::now()));
        }
        (b'A', _) => KeyCode::Up,
        (b'B', _) => KeyCode::Down,
        (b'C', _) => KeyCode::Right,
        (b'D', _) => KeyCode::Left,
        (b'Z', _) => KeyCode::BackTab,
        (b'H', _) | (b'~', "1" | "7") => KeyCode::Home,
        (b'F', _) | (b'~', "4" | "8") => KeyCode::End,
        (b'~', "3") => KeyCode::Delete,
        (b'~', "5") => KeyCode::PageUp,
        (b'~', "6") => KeyCode::PageDown,
        _ => return None,
    };
    Some(TerminalEvent::Key(code.into()))
}

/// From `rgb:RRRR/GGGG/BBBB`.
fn parse_colour(answer: &str) -> Option<Rgb> {
    let mut channels = answer.split_once(':')?.1.split('/');
    let mut next = || u8::from_str_radix(channels.next()?.get(..2)?, 16).ok();
    Some([next()?, next()?, next()?])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn events(bytes: &[u8], chunk_size: usize) -> Vec<TerminalEvent> {
        let (chunk_sender, chunks) = unbounded();
        for chunk in bytes.chunks(chunk_size) {
            chunk_sender.send(chunk.to_vec()).unwrap();
        }
        drop(chunk_sender);
        let (sender, events) = unbounded();
        decode(&chunks, &sender);
        events.try_iter().collect()
    }

    #[test]
    fn answers_are_told_from_keys_wherever_the_link_cuts_them() {
        use KeyCode::{Char, Esc, PageDown, Up};
        let bytes = "q\x1b]11;rgb:fafa/dada/0a0a\x1b\\强\x1b\x1b[1;7R\x1bOA\x1b[6~\x1b[15~\x03\x1b";
        let key = |code: KeyCode| TerminalEvent::Key(code.into());
        for chunk_size in 1..=bytes.len() {
            let mut events = events(bytes.as_bytes(), chunk_size);
            assert!(matches!(events.remove(4), TerminalEvent::Column(7, _)));
            let colour = TerminalEvent::Background([0xfa, 0xda, 0x0a]);
            let interrupt = TerminalEvent::Key(KeyEvent::new(Char('c'), KeyModifiers::CONTROL));
            assert_eq!(events[..4], [key(Char('q')), colour, key(Char('强')), key(Esc)]);
            assert_eq!(events[4..], [key(Up), key(PageDown), interrupt, key(Esc)]);
        }
    }

    #[test]
    fn bytes_that_are_no_text_are_passed_over() {
        assert_eq!(events(b"\xff\xe5\x1bxq", 4), [TerminalEvent::Key(KeyCode::Char('q').into())]);
    }
}
