//! Keys, resizes and signals as one stream.

use std::io::{self, Write};
use std::thread;

use crossbeam_channel::{Receiver, unbounded};
use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use signal_hook::consts::{SIGINT, SIGTERM, SIGTSTP};
use signal_hook::iterator::Signals;

use crate::show::tui::keys::is_plain;
use crate::show::tui::theme::Rgb;

/// Something that the user or the system did.
pub enum TerminalEvent {
    Key(KeyEvent),
    Resize,
    /// The terminal has told its background colour.
    Background(Rgb),
    Suspend,
    Signal(i32),
}

/// Starts the threads that read them. With `ask_background`, the terminal is asked for its
/// background colour, and its answer is picked out from among the keys. Waiting for it, as the
/// libraries do, would hold up the first frame and swallow keys typed meanwhile.
pub fn listen(ask_background: bool) -> io::Result<Receiver<TerminalEvent>> {
    let (sender, inputs) = unbounded();
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGTSTP])?;
    let on_signal = sender.clone();
    thread::spawn(move || {
        let input = |signal| {
            if signal == SIGTSTP { TerminalEvent::Suspend } else { TerminalEvent::Signal(signal) }
        };
        signals.forever().try_for_each(|signal| on_signal.send(input(signal)))
    });
    if ask_background {
        io::stdout().write_all(b"\x1b]11;?\x1b\\")?;
    }
    thread::spawn(move || {
        let mut answer = None;
        while let Ok(event) = event::read() {
            let input = match event {
                Event::Key(key) if key.kind != KeyEventKind::Release => sort_key(key, &mut answer),
                Event::Resize(..) => Some(TerminalEvent::Resize),
                _ => None,
            };
            if input.is_some_and(|input| sender.send(input).is_err()) {
                return;
            }
        }
    });
    Ok(inputs)
}

/// Passes a key on, unless it is part of the terminal's `answer`. That arrives as Alt-], then
/// `11;rgb:RRRR/GGGG/BBBB`, then Alt-\ or Ctrl-G.
fn sort_key(key: KeyEvent, answer: &mut Option<String>) -> Option<TerminalEvent> {
    match (key.code, answer.as_mut()) {
        (KeyCode::Char(']'), None) if key.modifiers == KeyModifiers::ALT => {
            *answer = Some(String::new())
        }
        (KeyCode::Char(next), Some(text))
            if is_plain(key) && "0123456789abcdefABCDEF;rg:/".contains(next) =>
        {
            text.push(next);
        }
        (_, Some(_)) => return parse_colour(&answer.take()?).map(TerminalEvent::Background),
        (KeyCode::Char('z'), None) if key.modifiers == KeyModifiers::CONTROL => {
            return Some(TerminalEvent::Suspend);
        }
        _ => return Some(TerminalEvent::Key(key)),
    }
    None
}

fn parse_colour(answer: &str) -> Option<Rgb> {
    let mut channels = answer.split_once(':')?.1.split('/');
    let mut next = || u8::from_str_radix(channels.next()?.get(..2)?, 16).ok();
    Some([next()?, next()?, next()?])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_terminals_answer_gives_a_colour_and_no_keys() {
        let alt = |c| KeyEvent::new(KeyCode::Char(c), KeyModifiers::ALT);
        let typed = |text: &'static str| text.chars().map(|c| KeyEvent::from(KeyCode::Char(c)));
        let keys = [alt(']')].into_iter().chain(typed("11;rgb:fafa/dada/0a0a")).chain([alt('\\')]);
        let mut answer = None;
        let inputs: Vec<_> =
            keys.chain(typed("q")).filter_map(|key| sort_key(key, &mut answer)).collect();
        assert!(matches!(
            inputs[..],
            [TerminalEvent::Background([0xfa, 0xda, 0x0a]), TerminalEvent::Key(_)]
        ));
    }
}
