//! What opens over the dashboard and takes the keys until it is answered.

mod help;
mod menu;
mod prompt;

use std::path::Path;

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::{Constraint, Rect};
use ratatui::widgets::{Clear, Widget};

use self::menu::{Item, Menu};
use self::prompt::Prompt;
use super::catalog::{Listing, Pick};
use super::draw::{Canvas, span, wrap};
use crate::knob::Setting;
use crate::protocol::{Choice, Line};

pub enum Overlay {
    Help { scroll: usize },
    Text { title: &'static str, lines: Vec<Line>, scroll: usize },
    Menu(Menu),
    Prompt(Prompt),
}

#[derive(Clone)]
pub enum Answer {
    Close,
    Open(Pick),
    Algorithm(String),
    Value(String, f64),
    SaveAs(String),
}

const PICKER: &str = "Open";

impl Overlay {
    pub fn text(title: &'static str, lines: Vec<Line>) -> Self {
        Self::Text { title, lines, scroll: 0 }
    }

    pub fn picker(listings: Vec<Listing>) -> Self {
        let item =
            |Listing { group, choice, pick }| Item { group, choice, answer: Answer::Open(pick) };
        Self::Menu(Menu::new(PICKER, listings.into_iter().map(item).collect(), 0))
    }

    pub fn targets(file: &Path, columns: Vec<Choice>, guess: usize) -> Self {
        let item = |choice: Choice| {
            let pick = Pick::Data { file: file.into(), target: Some(choice.name.clone()) };
            Item { group: "", choice, answer: Answer::Open(pick) }
        };
        Self::Menu(Menu::new(
            "Which column is to be predicted?",
            columns.into_iter().map(item).collect(),
            guess,
        ))
    }

    pub fn algorithms(choices: &[Choice], present: &str) -> Self {
        let item = |choice: &Choice| Item {
            group: "",
            choice: choice.clone(),
            answer: Answer::Algorithm(choice.name.clone()),
        };
        let at = choices.iter().position(|choice| choice.name == present).unwrap_or(0);
        Self::Menu(Menu::new(
            "Switch algorithm, keeping the weights",
            choices.iter().map(item).collect(),
            at,
        ))
    }

    pub fn value(setting: Setting) -> Self {
        Self::Prompt(Prompt::value(setting))
    }

    pub fn file_name(suggestion: String) -> Self {
        Self::Prompt(Prompt::file_name(suggestion))
    }

    pub fn is_picker(&self) -> bool {
        matches!(self, Self::Menu(menu) if menu.title == PICKER)
    }

    /// None while it stays open.
    pub fn press(&mut self, key: KeyEvent) -> Option<Answer> {
        match (self, key.code) {
            (_, KeyCode::Esc) => return Some(Answer::Close),
            (Self::Menu(menu), _) => return menu.press(key),
            (Self::Prompt(prompt), _) => return prompt.press(key),
            (Self::Help { scroll } | Self::Text { scroll, .. }, code) => match code {
                KeyCode::Up => *scroll = scroll.saturating_sub(1),
                KeyCode::Down => *scroll += 1,
                _ => return Some(Answer::Close),
            },
        }
        None
    }

    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        match self {
            Self::Help { scroll } => help::draw(canvas, area, scroll),
            Self::Menu(menu) => menu.draw(canvas, area),
            Self::Prompt(prompt) => prompt.draw(canvas, area),
            Self::Text { title, lines, scroll } => {
                let width = area.width.saturating_sub(8).min(88);
                let lines = lines
                    .iter()
                    .flat_map(|line| wrap(&line.text, canvas.theme.tone(line.tone), width));
                let lines: Vec<_> = lines.collect();
                let inside = window(canvas, area, (width, lines.len()), title, "any key closes");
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
