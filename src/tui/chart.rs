//! Where the user is looking on the epoch axis: cursor, zoom, and the detail that a zoom needs.

use std::ops::RangeInclusive;

use crate::knob::Direction;
use crate::protocol::{Command, Curve, Frame, Phase};
use crate::view::{Axis, Window};

/// Finer than the dots across most terminals.
const RESOLUTION: u64 = 240;
/// A cursor crosses the chart in about this many presses.
const STRIDES: u64 = 64;

#[derive(Default)]
pub struct Chart {
    pub cursor: Option<u64>,
    pub zoom: Option<Window>,
    pub linear: bool,
    /// The MSE is drawn, and not its root.
    pub squared: bool,
    pub detail: Curve,
    /// The branch and epochs that `detail` was asked for.
    asked: Option<(u64, RangeInclusive<u64>)>,
}

impl Chart {
    /// Unzoomed, a growing chart ends on a round number, so that it is seldom redrawn whole.
    pub fn window(&self, frame: &Frame) -> Window {
        self.zoom.unwrap_or_else(|| {
            let ghosts = frame.timeline.ghosts.iter().filter_map(|ghost| ghost.0.last());
            let end = ghosts.map(|&(epoch, _)| epoch).fold(frame.status.row.epoch, u64::max);
            let last = match frame.status.phase {
                Phase::Ended(_) => end.max(1),
                _ => Axis::rounded((0.0, end.max(10) as f64), 2).high.round() as u64,
            };
            Window { first: 0, last }
        })
    }

    pub fn move_cursor(&mut self, direction: Direction, frame: &Frame) {
        let (window, end) = (self.window(frame), frame.status.row.epoch);
        let stride = (window.span() / STRIDES).max(1);
        let cursor = match (self.cursor, direction) {
            (None, _) => window.last,
            (Some(cursor), Direction::Up) => cursor + stride,
            (Some(cursor), Direction::Down) => cursor.saturating_sub(stride),
        };
        let cursor = *self.cursor.insert(cursor.min(end));
        if !window.contains(cursor) {
            self.zoom = Window::around(cursor, window.span(), end);
        }
    }

    /// About the cursor, or without one towards the latest epochs on show.
    pub fn zoom(&mut self, direction: Direction, frame: &Frame) {
        let (window, end) = (self.window(frame), frame.status.row.epoch);
        let span = window.span().min(end);
        let span = if direction == Direction::Up { span / 2 } else { span.max(1) * 2 };
        let centre = self.cursor.unwrap_or(window.last.min(end).saturating_sub(span / 2));
        self.zoom = Window::around(centre, span, end);
    }

    pub fn pan(&mut self, direction: Direction, frame: &Frame) {
        let Some(window) = self.zoom else { return };
        let quarters = if direction == Direction::Up { 3 } else { 1 };
        let centre = window.first + window.span() * quarters / 4;
        let window =
            Window::around(centre, window.span(), frame.status.row.epoch).unwrap_or(window);
        self.zoom = Some(window);
        self.cursor = self.cursor.map(|cursor| cursor.clamp(window.first, window.last));
    }

    pub fn reset(&mut self) {
        self.cursor = None;
        self.zoom = None;
    }

    /// Keeps up with a new frame. A zoom that held the latest epoch goes on holding it, and moves in
    /// jumps, so that the chart is seldom redrawn whole.
    pub fn follow(&mut self, before: &Frame, now: &Frame) {
        let end = now.status.row.epoch;
        self.cursor.take_if(|cursor| *cursor > end);
        self.zoom.take_if(|zoom| zoom.first > end);
        let is_at_head =
            |zoom: &&mut Window| zoom.contains(before.status.row.epoch) && zoom.last < end;
        if let Some(zoom) = self.zoom.as_mut().filter(is_at_head).filter(|_| self.cursor.is_none())
        {
            let last = end + zoom.span() / 3;
            *zoom = Window { first: last - zoom.span(), last };
        }
    }

    /// The request for the rows that the frame holds too coarsely, unless it has been made.
    pub fn wanted_detail(&mut self, frame: &Frame) -> Option<Command> {
        let blurred = self.window(frame).blurred(&frame.timeline.curve, RESOLUTION);
        let wanted = blurred.map(|epochs| (frame.status.row.branch, epochs));
        if wanted == self.asked {
            return None;
        }
        // Detail stays up until better arrives, but not if it is of another branch.
        if wanted.as_ref().map(|(branch, _)| branch)
            != self.asked.as_ref().map(|(branch, _)| branch)
        {
            self.detail = Curve::default();
        }
        self.asked = wanted;
        Some(Command::Detail(frame.timeline.lineage.steps(self.asked.clone()?.1)))
    }

    pub fn take_detail(&mut self, detail: Curve) {
        if self.asked.is_some() {
            self.detail = detail;
        }
    }
}
