//! What opens over the dashboard and takes the keys until it is answered.
//!
//! An [`Overlay`] is a menu, a prompt or a text, and ends in a [`Reply`] for the app to act on.
//! Start at `dialogs`, which makes each one.

mod dialogs;
mod help;
mod inside;
mod menu;
mod prompt;

use std::rc::Rc;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;

use self::menu::Menu;
use self::prompt::Prompt;
use super::action::{Action, View};
use super::catalog::Request;
use super::draw::{Canvas, wrap};
use super::run::Field;
use crate::run::protocol::{Edit, Line};

/// A window over the screen.
pub enum Overlay {
    Help {
        view: View,
        scroll: usize,
    },
    /// With `on_yes`, it is a question.
    Text {
        title: &'static str,
        lines: Vec<Line>,
        scroll: usize,
        on_yes: Option<Reply>,
    },
    Menu(Menu),
    Prompt(Prompt),
}

/// What the user chose in an overlay.
#[derive(Clone)]
pub enum Reply {
    Close,
    Open(Request),
    /// An action, and the view to perform it in.
    Perform(Action, View),
    /// A line of the settings, to be given a value.
    Field(Field),
    /// It leads to a further question.
    Ask(Rc<dyn Fn() -> Overlay>),
    Algorithm(String),
    /// A setting's name and its new value.
    Value(String, f64),
    /// For the profiler: its chosen input's value, or the line of a row.
    Input(f64),
    Row(u32),
    Edit(Edit),
    SaveAs(String),
}

impl Reply {
    fn ask(question: impl Fn() -> Overlay + 'static) -> Self {
        Self::Ask(Rc::new(question))
    }
}

impl Overlay {
    /// Takes a key. None while the overlay stays open.
    pub fn press(&mut self, key: KeyEvent) -> Option<Reply> {
        match (self, key.code) {
            (_, KeyCode::Esc) => return Some(Reply::Close),
            (Self::Menu(menu), _) => return menu.press(key),
            (Self::Prompt(prompt), _) => return prompt.press(key),
            (Self::Text { on_yes: Some(answer), .. }, KeyCode::Char('y')) => {
                return Some(answer.clone());
            }
            (Self::Help { scroll, .. } | Self::Text { scroll, .. }, code) => match code {
                KeyCode::Up => *scroll = scroll.saturating_sub(1),
                KeyCode::Down => *scroll += 1,
                _ => return Some(Reply::Close),
            },
        }
        None
    }

    /// Draws it in the middle of the area.
    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        match self {
            Self::Help { view, scroll } => *scroll = help::draw(canvas, area, *view, *scroll),
            Self::Menu(menu) => menu.draw(canvas, area),
            Self::Prompt(prompt) => prompt.draw(canvas, area),
            Self::Text { title, lines, scroll, on_yes } => {
                let width = area.width.saturating_sub(8).min(88);
                let wrapped = |line: &Line| wrap(&line.text, canvas.theme.tone(line.tone), width);
                let lines: Vec<_> = lines.iter().flat_map(wrapped).collect();
                let keys = match on_yes {
                    Some(_) => "y does it · any other key does not",
                    None => "any key closes",
                };
                let inside = canvas.window(area, (width, lines.len()), title, keys);
                *scroll = canvas.scrolled(inside, lines, *scroll);
            }
        }
    }
}
