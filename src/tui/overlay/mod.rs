//! What opens over the dashboard and takes the keys until it is answered. `dialogs` has each one.

mod dialogs;
mod help;
mod menu;
mod prompt;
mod what_if;

use std::path::PathBuf;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::{Constraint, Rect};
use ratatui::widgets::{Clear, Widget};

use self::menu::Menu;
use self::prompt::Prompt;
use super::catalog::Pick;
use super::draw::{Canvas, span, wrap};
use super::keys::View;
use crate::protocol::{Edit, Line};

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
        on_yes: Option<Answer>,
    },
    Menu(Menu),
    Prompt(Prompt),
}

#[derive(Clone)]
pub enum Answer {
    Close,
    Open(Pick),
    /// The user wants to say what is asked of this target.
    AskAbout {
        file: PathBuf,
        target: String,
    },
    AskHorizon {
        file: PathBuf,
        target: String,
    },
    /// The file for this run to predict lies elsewhere.
    AskFile(PathBuf),
    Algorithm(String),
    Value(String, f64),
    /// For the profiler: its chosen input's value, or the line of a row.
    Input(f64),
    Row(u32),
    Edit(Edit),
    SaveAs(String),
}

impl Overlay {
    /// None while it stays open.
    pub fn press(&mut self, key: KeyEvent) -> Option<Answer> {
        match (self, key.code) {
            (_, KeyCode::Esc) => return Some(Answer::Close),
            (Self::Menu(menu), _) => return menu.press(key),
            (Self::Prompt(prompt), _) => return prompt.press(key),
            (Self::Text { on_yes: Some(answer), .. }, KeyCode::Char('y')) => {
                return Some(answer.clone());
            }
            (Self::Help { scroll, .. } | Self::Text { scroll, .. }, code) => match code {
                KeyCode::Up => *scroll = scroll.saturating_sub(1),
                KeyCode::Down => *scroll += 1,
                _ => return Some(Answer::Close),
            },
        }
        None
    }

    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        match self {
            Self::Help { view, scroll } => help::draw(canvas, area, *view, scroll),
            Self::Menu(menu) => menu.draw(canvas, area),
            Self::Prompt(prompt) => prompt.draw(canvas, area),
            Self::Text { title, lines, scroll, on_yes } => {
                let width = area.width.saturating_sub(8).min(88);
                let lines = lines
                    .iter()
                    .flat_map(|line| wrap(&line.text, canvas.theme.tone(line.tone), width));
                let lines: Vec<_> = lines.collect();
                let keys = if on_yes.is_some() {
                    "y does it · any other key does not"
                } else {
                    "any key closes"
                };
                let inside = window(canvas, area, (width, lines.len()), title, keys);
                canvas.scrolled(inside, lines, scroll);
            }
        }
    }
}

/// Clears and frames a box in the middle, with room inside for `size` if the area allows.
pub fn window(
    canvas: &mut Canvas,
    area: Rect,
    size: (u16, usize),
    title: &str,
    keys: &str,
) -> Rect {
    let height = size.1.min(area.height.into()) as u16;
    let frame = area.centered(
        Constraint::Length(size.0.saturating_add(4)),
        Constraint::Length(height.saturating_add(2)),
    );
    Clear.render(frame, canvas.buffer);
    // A wide character that the box has cut in two would cover its border.
    for y in frame.top()..frame.bottom() {
        let before = canvas.buffer.cell_mut((frame.x.wrapping_sub(1), y));
        if let Some(cell) =
            before.filter(|cell| ratatui::text::Span::raw(cell.symbol()).width() > 1)
        {
            cell.reset();
        }
    }
    let inside = canvas.pane(frame, title, Vec::new());
    canvas.footnote(frame, span(keys, canvas.theme.quiet()));
    inside.inner(ratatui::layout::Margin::new(1, 0))
}
