//! What the terminal has yet to be told, and in which order. A frame may go in several batches, and
//! a later frame takes the place of whatever is left of it.

use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::{Position, Rect};
use ratatui::style::Color;
use unicode_width::UnicodeWidthStr;

/// The usual order in which changed cells are sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Text,
    /// In an area that was hastened, as the loss chart's is.
    Hastened,
    Picture,
}

/// What the terminal shows, and how the latest frame differs.
#[derive(Default)]
pub struct Backlog {
    shown: Buffer,
    /// The next to be sent is the last.
    owed: Vec<(Rank, Position, Cell)>,
    /// The last cell of a picture that was sent. The next frame goes on from there, so that
    /// every part of the screen gets its turn.
    swept_to: usize,
}

impl Backlog {
    /// For a screen that has just been cleared.
    pub fn new(area: Rect) -> Self {
        Self { shown: Buffer::empty(area), ..Self::default() }
    }

    /// Of the screen.
    pub fn area(&self) -> Rect {
        self.shown.area
    }

    /// Takes a frame of the screen's size. In `pictures_turn`, they go before what is `hastened`.
    pub fn replace(&mut self, frame: &Buffer, hastened: &[Rect], pictures_turn: bool) {
        let ranked = |(x, y, cell): (u16, u16, &Cell)| {
            let place = Position { x, y };
            let rank = match hastened.iter().any(|area| area.contains(place)) {
                _ if is_text(cell) || is_text(&self.shown[place]) => Rank::Text,
                true => Rank::Hastened,
                false => Rank::Picture,
            };
            (rank, place, cell.clone())
        };
        self.owed = self.shown.diff(frame).into_iter().map(ranked).collect();
        self.owed.sort_by_key(|&(rank, Position { x, y }, _)| {
            let waits = pictures_turn && rank == Rank::Hastened;
            (waits, rank, rank == Rank::Picture && frame.index_of(x, y) <= self.swept_to)
        });
        self.owed.reverse();
    }

    /// The cells that are owed, in their order.
    pub fn cells(&self) -> impl Iterator<Item = (Rank, Position, &Cell)> {
        self.owed.iter().rev().map(|(rank, place, cell)| (*rank, *place, cell))
    }

    /// The first `count` of [`Self::cells`] have been sent.
    pub fn settle(&mut self, count: usize) {
        for (rank, place, cell) in self.owed.drain(self.owed.len() - count..).rev() {
            if rank == Rank::Picture {
                self.swept_to = self.shown.index_of(place.x, place.y);
            }
            if cell.symbol().width() > 1
                && let Some(covered) = self.shown.cell_mut((place.x + 1, place.y))
            {
                covered.reset();
            }
            self.shown[place] = cell;
        }
    }
}

/// Words, numbers and borders, as against dots and tints.
fn is_text(cell: &Cell) -> bool {
    let is_graphic =
        |glyph| matches!(glyph, ' ' | '\u{2580}'..='\u{259f}' | '\u{2800}'..='\u{28ff}');
    cell.bg == Color::Reset && !cell.symbol().starts_with(is_graphic)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn send(backlog: &mut Backlog, count: usize) -> String {
        let sent = backlog.cells().take(count).map(|(.., cell)| cell.symbol()).collect();
        backlog.settle(count);
        sent
    }

    #[test]
    fn numbers_go_before_the_curve_and_that_before_the_pictures() {
        let frame = Buffer::with_lines(["▀▀⠉⠒42"]);
        let mut backlog = Backlog::new(frame.area);
        backlog.replace(&frame, &[Rect::new(2, 0, 2, 1)], true);
        assert_eq!(String::from_iter(backlog.cells().map(|(.., cell)| cell.symbol())), "42▀▀⠉⠒");
        backlog.replace(&frame, &[Rect::new(2, 0, 2, 1)], false);
        assert_eq!(send(&mut backlog, 6), "42⠉⠒▀▀");
        assert_eq!(backlog.shown, frame);
        backlog.replace(&frame, &[], false);
        assert_eq!(backlog.cells().count(), 0);
    }

    #[test]
    fn a_picture_that_keeps_changing_is_still_swept_to_its_end() {
        let mut backlog = Backlog::new(Rect::new(0, 0, 5, 1));
        backlog.replace(&Buffer::with_lines([" ⠁⠂⠃⠄"]), &[], false);
        assert_eq!(send(&mut backlog, 2), "⠁⠂");
        backlog.replace(&Buffer::with_lines([" ⡁⡂⡃⡄"]), &[], false);
        assert_eq!(send(&mut backlog, 4), "⡃⡄⡁⡂");
    }
}
