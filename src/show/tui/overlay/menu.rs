//! A list to choose from, narrowed by typing.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

use super::Reply;
use crate::run::protocol::{Choice, Edit};
use crate::show::tui::draw::{Canvas, below, pointer, span, widest, wrap};
use crate::show::tui::keys::is_plain;
use crate::text::{clip, pad};

/// Below the list, the chosen entry is described in full.
const FOOT: u16 = 3;

/// A line of a menu, with what Enter answers on it and perhaps what Tab does.
pub struct Item {
    pub choice: Choice,
    pub answer: Reply,
    pub on_tab: Option<Reply>,
    /// It is listed only once something has been typed.
    pub is_tucked_away: bool,
}

/// Items, of which one is chosen.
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
    /// One that only Enter answers.
    pub fn new(name: impl Into<String>, about: impl Into<String>, answer: Reply) -> Self {
        let choice = Choice { name: name.into(), about: about.into() };
        Self { choice, answer, on_tab: None, is_tucked_away: false }
    }
}

impl Menu {
    /// With the item at `chosen` under the pointer.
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

    /// With other words on its keys.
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

    /// Switches the chosen input on or off. Those that are on stay in the order of the list.
    fn toggle_tick(&mut self) {
        let Some(chosen) = self.chosen_item() else { return };
        let Some(ticked) = &self.ticked else { return };
        let is_on = |name: &&String| ticked.contains(name) != (**name == chosen.choice.name);
        let names = self.items.iter().map(|item| &item.choice.name);
        self.ticked = Some(names.filter(is_on).cloned().collect());
    }

    fn chosen_item(&self) -> Option<&Item> {
        self.shown().get(self.chosen).copied()
    }

    fn shown(&self) -> Vec<&Item> {
        let passes = |item: &&Item| {
            let name = item.choice.name.to_lowercase();
            let is_hidden = item.is_tucked_away && self.filter.is_empty();
            !is_hidden && self.filter.split(' ').all(|word| name.contains(word))
        };
        self.items.iter().filter(passes).collect()
    }

    /// Takes a key. None while the menu stays open.
    pub fn press(&mut self, key: KeyEvent) -> Option<Reply> {
        let last = self.shown().len().saturating_sub(1);
        match key.code {
            KeyCode::Enter if let Some(ticked) = &self.ticked => {
                return (!ticked.is_empty())
                    .then(|| Reply::Edit(Edit::list("inputs", ticked.clone())));
            }
            KeyCode::Char(' ') if self.ticked.is_some() => self.toggle_tick(),
            KeyCode::Tab if let Some(answer) = &self.chosen_item()?.on_tab => {
                return Some(answer.clone());
            }
            KeyCode::Enter => return Some(self.chosen_item()?.answer.clone()),
            KeyCode::Up => self.chosen = self.chosen.checked_sub(1).unwrap_or(last),
            KeyCode::Down | KeyCode::Tab => self.chosen = (self.chosen + 1) % (last + 1),
            KeyCode::PageUp => self.chosen = self.chosen.saturating_sub(10),
            KeyCode::PageDown => self.chosen = (self.chosen + 10).min(last),
            KeyCode::Backspace => {
                self.filter.pop();
                self.choose_best_match();
            }
            KeyCode::Char(typed) if is_plain(key) => {
                self.filter.extend(typed.to_lowercase());
                self.choose_best_match();
            }
            _ => {}
        }
        None
    }

    /// The very name, or else the first that begins so, or else the first with a word that does.
    fn choose_best_match(&mut self) {
        let distance = |item: &Item| {
            let name = item.choice.name.to_lowercase();
            let begins_a_word = name.split(' ').any(|word| word.starts_with(&self.filter));
            (name != self.filter, !name.starts_with(&self.filter), !begins_a_word)
        };
        let shown = self.shown();
        self.chosen = (0..shown.len()).min_by_key(|&at| distance(shown[at])).unwrap_or(0);
    }

    /// Draws it in the middle of the area.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let theme = canvas.theme;
        let inside = self.draw_window(canvas, area);
        let list =
            Rect { height: inside.height.saturating_sub(FOOT).max(inside.height.min(3)), ..inside };
        let names = self.items.iter().map(|item| &item.choice.name);
        let name_width = widest(names, usize::from(inside.width * 2 / 3));
        let about_width = usize::from(inside.width).saturating_sub(name_width + 9);
        let mut lines = Vec::new();
        for (at, Item { choice, .. }) in self.shown().into_iter().enumerate() {
            let is_chosen = at == self.chosen;
            let tick = match &self.ticked {
                Some(ticked) if ticked.contains(&choice.name) => "[x] ",
                Some(_) => "[ ] ",
                None => "",
            };
            let name = format!("{} {tick}{}  ", pointer(is_chosen), pad(&choice.name, name_width));
            let about_style = if is_chosen { Style::new() } else { theme.quiet() };
            let about = span(clip(&choice.about, about_width), about_style);
            lines.push(Line::from(vec![span(name, theme.item(is_chosen)), about]));
        }
        canvas.scrolled(list, lines, self.chosen.saturating_sub(usize::from(list.height / 2)));
        match self.chosen_item().map(|item| &item.choice.about) {
            Some(about) if clip(about, about_width) != *about => {
                canvas
                    .lines(below(inside, list.height + 1), wrap(about, Style::new(), inside.width));
            }
            Some(_) => {}
            None => canvas.placeholder(list, "Nothing has that in its name."),
        }
    }

    /// Its size is that of all the items, so that it holds still while they are narrowed.
    fn draw_window(&self, canvas: &mut Canvas, area: Rect) -> Rect {
        let lengths =
            self.items.iter().map(|item| item.choice.name.len() + item.choice.about.len());
        let wanted = (lengths.max().unwrap_or(0) + 16).clamp(self.keys.len() + 2, 104) as u16;
        let width = wanted.min(area.width.saturating_sub(6));
        let listed = self.items.iter().filter(|item| !item.is_tucked_away).count();
        let height = listed + usize::from(FOOT);
        let mut title = self.title.to_owned();
        if !self.filter.is_empty() {
            title += &format!(": {}", self.filter);
        }
        canvas.window(area, (width, height), &title, self.keys)
    }
}
