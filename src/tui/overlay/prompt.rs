//! One line of typing: a setting's value, or a file's name.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::{Answer, window};
use crate::knob::{Knob, Setting};
use crate::protocol::Tone;
use crate::tui::draw::{Canvas, plain, span, wrap};
use crate::tui::keys::is_plain;

const WIDTH: u16 = 56;

pub struct Prompt {
    /// None when a file's name is asked for.
    knob: Option<Knob>,
    /// What an empty line stands for.
    suggestion: String,
    typed: String,
    problem: Option<String>,
}

impl Prompt {
    pub fn value(Setting { knob, value, .. }: Setting) -> Self {
        Self { suggestion: knob.show(value), knob: Some(knob), typed: String::new(), problem: None }
    }

    pub fn file_name(suggestion: String) -> Self {
        Self { knob: None, suggestion, typed: String::new(), problem: None }
    }

    pub fn press(&mut self, key: KeyEvent) -> Option<Answer> {
        self.problem = None;
        match (key.code, &self.knob) {
            (KeyCode::Char(typed), _) if is_plain(key) => self.typed.push(typed),
            (KeyCode::Backspace, _) => _ = self.typed.pop(),
            (KeyCode::Enter, None) if self.typed.trim().is_empty() => {
                return Some(Answer::SaveAs(self.suggestion.clone()));
            }
            (KeyCode::Enter, None) => return Some(Answer::SaveAs(self.typed.trim().into())),
            (KeyCode::Enter, Some(_)) if self.typed.trim().is_empty() => {
                return Some(Answer::Close);
            }
            (KeyCode::Enter, Some(knob)) => match knob.parse(&self.typed) {
                Ok(value) => return Some(Answer::Value(knob.name.to_string(), value)),
                Err(problem) => self.problem = Some(problem.to_string()),
            },
            _ => {}
        }
        None
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let (theme, width) = (canvas.theme, WIDTH.min(area.width.saturating_sub(4)));
        let (title, about) = match &self.knob {
            Some(knob) => {
                (&*knob.name, format!("{}: {}.", knob.help.trim_end_matches('.'), knob.allowed()))
            }
            None => (
                "Save as a preset",
                "A new scenario file, with the settings as they are now.".into(),
            ),
        };
        let ghost = if self.typed.is_empty() { self.suggestion.as_str() } else { "" };
        let caret = span(" ", Style::new().reversed());
        let entry =
            vec![span("> ", theme.accent()), plain(&self.typed), caret, span(ghost, theme.quiet())];
        let mut lines = vec![Line::from(entry)];
        lines.extend(match &self.problem {
            Some(problem) => wrap(problem, theme.tone(Tone::Warning), width),
            None => wrap(&about, theme.quiet(), width),
        });
        let inside = window(canvas, area, (width, lines.len()), title, "enter takes · esc closes");
        canvas.lines(inside, lines);
    }
}
