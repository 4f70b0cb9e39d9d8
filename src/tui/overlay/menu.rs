//! A list to choose from, narrowed by typing.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::{Answer, window};
use crate::protocol::{Choice, Edit};
use crate::text::{clip, pad};
use crate::tui::draw::{Canvas, row, span, widest, wrap};
use crate::tui::keys::is_plain;

/// Below the list, the chosen entry is described in full.
const FOOT: u16 = 3;

pub struct Item {
    pub choice: Choice,
    pub answer: Answer,
    pub on_tab: Option<Answer>,
}

pub struct Menu {
    title: &'static str,
    keys: &'static str,
    items: Vec<Item>,
    filter: String,
    /// Among the items that pass the filter.
    chosen: usize,
    /// In a list of inputs, the names that are on.
    ticked: Option<Vec<String>>,
}

impl Item {
    pub fn new(name: impl Into<String>, about: impl Into<String>, answer: Answer) -> Self {
        Self { choice: Choice { name: name.into(), about: about.into() }, answer, on_tab: None }
    }
}

impl Menu {
    pub fn new(title: &'static str, items: impl IntoIterator<Item = Item>, chosen: usize) -> Self {
        Self {
            title,
            keys: "↑↓ choose · type to narrow · enter takes · esc closes",
            items: items.into_iter().collect(),
            filter: String::new(),
            chosen,
            ticked: None,
        }
    }

    pub fn with_keys(self, keys: &'static str) -> Self {
        Self { keys, ..self }
    }

    /// Makes it a list of inputs to switch on and off.
    pub fn with_ticks(self, ticked: Vec<String>) -> Self {
        Self {
            ticked: Some(ticked),
            keys: "space switches on or off · enter trains · esc closes",
            ..self
        }
    }

    fn tick(&mut self) -> Option<()> {
        let name = self.shown().get(self.chosen)?.choice.name.clone();
        let ticked = self.ticked.as_ref()?;
        let names = self.items.iter().map(|item| item.choice.name.clone());
        self.ticked = Some(names.filter(|own| ticked.contains(own) != (*own == name)).collect());
        Some(())
    }

    fn shown(&self) -> Vec<&Item> {
        let passes = |item: &&Item| item.choice.name.to_lowercase().contains(&self.filter);
        self.items.iter().filter(passes).collect()
    }

    pub fn press(&mut self, key: KeyEvent) -> Option<Answer> {
        let last = self.shown().len().saturating_sub(1);
        match key.code {
            KeyCode::Enter if let Some(ticked) = &self.ticked => {
                return (!ticked.is_empty()).then(|| Answer::Edit(Edit::Inputs(ticked.clone())));
            }
            KeyCode::Char(' ') if self.ticked.is_some() => self.tick()?,
            KeyCode::Tab if let Some(answer) = &self.shown().get(self.chosen)?.on_tab => {
                return Some(answer.clone());
            }
            KeyCode::Enter => return Some(self.shown().get(self.chosen)?.answer.clone()),
            KeyCode::Up => self.chosen = self.chosen.checked_sub(1).unwrap_or(last),
            KeyCode::Down | KeyCode::Tab => self.chosen = (self.chosen + 1) % (last + 1),
            KeyCode::PageUp => self.chosen = self.chosen.saturating_sub(10),
            KeyCode::PageDown => self.chosen = (self.chosen + 10).min(last),
            KeyCode::Backspace => self.narrow(|filter| _ = filter.pop()),
            KeyCode::Char(typed) if is_plain(key) => {
                self.narrow(|filter| filter.extend(typed.to_lowercase()))
            }
            _ => {}
        }
        None
    }

    fn narrow(&mut self, edit: impl FnOnce(&mut String)) {
        edit(&mut self.filter);
        let exact =
            self.shown().iter().position(|item| item.choice.name.to_lowercase() == self.filter);
        self.chosen = exact.unwrap_or(0);
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let (theme, shown) = (canvas.theme, self.shown());
        let longest =
            self.items.iter().map(|item| item.choice.name.len() + item.choice.about.len());
        let width = (longest.max().unwrap_or(0) + 16).clamp(self.keys.len() + 2, 104) as u16;
        let size = (width.min(area.width.saturating_sub(6)), self.items.len() + usize::from(FOOT));
        let title = if self.filter.is_empty() {
            self.title.into()
        } else {
            format!("{}: {}", self.title, self.filter)
        };
        let inside = window(canvas, area, size, &title, self.keys);
        let list =
            Rect { height: inside.height.saturating_sub(FOOT).max(inside.height.min(3)), ..inside };

        let names =
            widest(self.items.iter().map(|item| &item.choice.name), usize::from(inside.width / 2));
        let rest = usize::from(inside.width).saturating_sub(names + 9);
        let line = |(at, Item { choice, .. }): (usize, &&Item)| {
            let (pointer, name, about) = if at == self.chosen {
                ("▸ ", theme.accent().bold(), Style::new())
            } else {
                ("  ", Style::new(), theme.quiet())
            };
            let tick = match &self.ticked {
                Some(ticked) if ticked.contains(&choice.name) => "[x] ",
                Some(_) => "[ ] ",
                None => "",
            };
            let name = span(format!("{pointer}{tick}{}  ", pad(&choice.name, names)), name);
            Line::from(vec![name, span(clip(&choice.about, rest), about)])
        };
        let lines = shown.iter().enumerate().map(line).collect();
        canvas.scrolled(list, lines, &mut self.chosen.saturating_sub(usize::from(list.height / 2)));
        match shown.get(self.chosen).map(|item| &item.choice.about) {
            Some(about) if clip(about, rest) != *about => {
                let foot = (usize::from(list.height) + 1..).map(|index| row(inside, index));
                foot.zip(wrap(about, Style::new(), inside.width))
                    .for_each(|(row, line)| canvas.line(row, line));
            }
            Some(_) => {}
            None => canvas.placeholder(list, "Nothing has that in its name."),
        }
    }
}
