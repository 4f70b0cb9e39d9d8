//! A list to choose from, narrowed by typing.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::{Answer, window};
use crate::protocol::Choice;
use crate::text::{clip, pad};
use crate::tui::draw::{Canvas, row, span, strong, widest, wrap};
use crate::tui::keys::is_plain;

/// Below the list, the chosen entry is described in full.
const FOOT: u16 = 3;

pub struct Item {
    pub group: &'static str,
    pub choice: Choice,
    pub answer: Answer,
}

pub struct Menu {
    pub title: &'static str,
    items: Vec<Item>,
    filter: String,
    /// Among the items that pass the filter.
    chosen: usize,
}

impl Menu {
    pub fn new(title: &'static str, items: Vec<Item>, chosen: usize) -> Self {
        Self { title, items, filter: String::new(), chosen }
    }

    fn shown(&self) -> Vec<&Item> {
        let passes = |item: &&Item| item.choice.name.to_lowercase().contains(&self.filter);
        self.items.iter().filter(passes).collect()
    }

    pub fn press(&mut self, key: KeyEvent) -> Option<Answer> {
        let last = self.shown().len().saturating_sub(1);
        match key.code {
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
        let groups = self
            .items
            .chunk_by(|a, b| a.group == b.group)
            .filter(|items| !items[0].group.is_empty());
        let size = (
            area.width.saturating_sub(6).min(104),
            self.items.len() + groups.count() + usize::from(FOOT),
        );
        let title = if self.filter.is_empty() {
            self.title.into()
        } else {
            format!("{}: {}", self.title, self.filter)
        };
        let inside = window(
            canvas,
            area,
            size,
            &title,
            "↑↓ choose · type to narrow · enter takes · esc closes",
        );
        let list =
            Rect { height: inside.height.saturating_sub(FOOT).max(inside.height.min(3)), ..inside };

        let names =
            widest(self.items.iter().map(|item| &item.choice.name), usize::from(inside.width / 2));
        let rest = usize::from(inside.width).saturating_sub(names + 5);
        let (mut lines, mut chosen_line) = (Vec::new(), 0);
        for (at, Item { group, choice, .. }) in shown.iter().enumerate() {
            if !group.is_empty() && (at == 0 || shown[at - 1].group != *group) {
                lines.push(Line::from(strong(group)));
            }
            let (pointer, name, about) = match at == self.chosen {
                true => ("▸ ", theme.accent().bold(), Style::new()),
                false => ("  ", Style::new(), theme.quiet()),
            };
            chosen_line = if at == self.chosen { lines.len() } else { chosen_line };
            let name = span(format!("{pointer}{}  ", pad(&choice.name, names)), name);
            lines.push(Line::from(vec![name, span(clip(&choice.about, rest), about)]));
        }
        canvas.scrolled(list, lines, &mut chosen_line.saturating_sub(usize::from(list.height / 2)));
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
