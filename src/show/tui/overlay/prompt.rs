//! One line of typing: a value or a file's name.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::Reply;
use crate::run::protocol::Tone;
use crate::show::tui::draw::{Canvas, plain, span, wrap};
use crate::show::tui::keys::is_plain;

const WIDTH: u16 = 56;

/// Makes an answer of what was typed, or says what is wrong with it.
type Reader = Box<dyn Fn(&str) -> Result<Reply, String>>;

/// A question, and what has been typed so far.
pub struct Prompt {
    title: String,
    about: String,
    /// What an empty line stands for.
    suggestion: String,
    read: Reader,
    typed: String,
    /// What was wrong with the last answer.
    problem: Option<String>,
}

impl Prompt {
    /// `read` makes an answer of what is typed, or of the `suggestion` if nothing is.
    pub fn new(
        title: impl Into<String>,
        about: impl Into<String>,
        suggestion: impl Into<String>,
        read: impl Fn(&str) -> Result<Reply, String> + 'static,
    ) -> Self {
        Self {
            title: title.into(),
            about: about.into(),
            suggestion: suggestion.into(),
            read: Box::new(read),
            typed: String::new(),
            problem: None,
        }
    }

    /// Takes a key. None while the prompt stays open.
    pub fn press(&mut self, key: KeyEvent) -> Option<Reply> {
        self.problem = None;
        match key.code {
            KeyCode::Char(typed) if is_plain(key) => self.typed.push(typed),
            KeyCode::Backspace => {
                self.typed.pop();
            }
            KeyCode::Enter => {
                let typed = self.typed.trim();
                let text = if typed.is_empty() { &self.suggestion } else { typed };
                match (self.read)(text) {
                    Ok(answer) => return Some(answer),
                    Err(problem) => self.problem = Some(problem),
                }
            }
            _ => {}
        }
        None
    }

    /// Draws it in the middle of the area.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let theme = canvas.theme;
        let width = WIDTH.min(area.width.saturating_sub(4));
        let suggestion = if self.typed.is_empty() { self.suggestion.as_str() } else { "" };
        let caret = span(" ", Style::new().reversed());
        let entry = vec![
            span("> ", theme.accent()),
            plain(&self.typed),
            caret,
            span(suggestion, theme.quiet()),
        ];
        let mut lines = vec![Line::from(entry)];
        lines.extend(match &self.problem {
            Some(problem) => wrap(problem, theme.tone(Tone::Warning), width),
            None => wrap(&self.about, theme.quiet(), width),
        });
        let inside =
            canvas.window(area, (width, lines.len()), &self.title, "enter takes · esc closes");
        canvas.lines(inside, lines);
    }
}
