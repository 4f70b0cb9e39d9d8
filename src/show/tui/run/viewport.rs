//! Where the user is looking on the epoch axis: cursor, zoom, and the detail that a zoom needs.

use std::ops::RangeInclusive;

use crate::run::protocol::{Command, Curve, Frame, Phase};
use crate::setting::StepDirection;
use crate::show::view::{Axis, Window};

/// Finer than the dots across most terminals.
const RESOLUTION: u64 = 240;
/// A cursor crosses the chart in about this many presses.
const STRIDES: u64 = 64;

/// The state that a run's charts over epochs share.
#[derive(Default)]
pub struct Viewport {
    /// The epoch that the user is looking back at.
    pub cursor: Option<u64>,
    pub zoom: Option<Window>,
    /// Whether the loss axis is linear, and not logarithmic.
    pub linear: bool,
    /// The MSE is drawn, and not its root.
    pub squared: bool,
    /// The zoomed epochs, more finely than the frame has them.
    pub detail: Curve,
    /// The branch and epochs that `detail` was asked for.
    asked: Option<(u64, RangeInclusive<u64>)>,
}

impl Viewport {
    /// Of the whole run.
    pub fn new(linear: bool) -> Self {
        Self { linear, ..Self::default() }
    }

    /// The epochs on show. Unzoomed, a growing chart ends on a round number, so that it is seldom
    /// redrawn whole.
    pub fn window(&self, frame: &Frame) -> Window {
        if let Some(zoom) = self.zoom {
            return zoom;
        }
        let abandoned_ends = frame.timeline.abandoned.iter().filter_map(|branch| branch.0.last());
        let end = abandoned_ends.map(|&(epoch, _)| epoch).fold(frame.status.row.epoch, u64::max);
        let last = match frame.status.phase {
            Phase::Ended(_) => end.max(1),
            _ => Axis::rounded((0.0, end.max(10) as f64), 2).high.round() as u64,
        };
        Window { first: 0, last }
    }

    /// A new cursor begins at the right edge, and a zoom follows it.
    pub fn move_cursor(&mut self, direction: StepDirection, frame: &Frame) {
        let window = self.window(frame);
        let end = frame.status.row.epoch;
        let stride = (window.span() / STRIDES).max(1);
        let cursor = match (self.cursor, direction) {
            (None, _) => window.last,
            (Some(cursor), StepDirection::Up) => cursor + stride,
            (Some(cursor), StepDirection::Down) => cursor.saturating_sub(stride),
        };
        let cursor = cursor.min(end);
        self.cursor = Some(cursor);
        if !window.contains(cursor) {
            self.zoom = Window::around(cursor, window.span(), end);
        }
    }

    /// About the cursor, or without one towards the latest epochs on show.
    pub fn zoom(&mut self, direction: StepDirection, frame: &Frame) {
        let window = self.window(frame);
        let end = frame.status.row.epoch;
        let span = window.span().min(end);
        let span = if direction == StepDirection::Up { span / 2 } else { span.max(1) * 2 };
        let centre = self.cursor.unwrap_or(window.last.min(end).saturating_sub(span / 2));
        self.zoom = Window::around(centre, span, end);
    }

    /// Moves a zoom by a quarter of its width.
    pub fn pan(&mut self, direction: StepDirection, frame: &Frame) {
        let Some(window) = self.zoom else { return };
        let quarters = if direction == StepDirection::Up { 3 } else { 1 };
        let centre = window.first + window.span() * quarters / 4;
        let window =
            Window::around(centre, window.span(), frame.status.row.epoch).unwrap_or(window);
        self.zoom = Some(window);
        self.cursor = self.cursor.map(|cursor| cursor.clamp(window.first, window.last));
    }

    /// Shows the whole run, with no cursor.
    pub fn reset(&mut self) {
        self.cursor = None;
        self.zoom = None;
    }

    /// Keeps up with a new frame. A zoom that held the latest epoch goes on holding it, and moves
    /// in jumps, so that the chart is seldom redrawn whole.
    pub fn follow(&mut self, before: &Frame, now: &Frame) {
        let end = now.status.row.epoch;
        self.cursor.take_if(|cursor| *cursor > end);
        self.zoom.take_if(|zoom| zoom.first > end);
        if self.cursor.is_none()
            && let Some(zoom) = &mut self.zoom
            && zoom.contains(before.status.row.epoch)
            && zoom.last < end
        {
            let last = end + zoom.span() / 3;
            *zoom = Window { first: last - zoom.span(), last };
        }
    }

    /// The request for the rows that the frame holds too coarsely, unless it has been made.
    pub fn wanted_detail(&mut self, frame: &Frame) -> Option<Command> {
        let too_coarse = self.window(frame).too_coarse(&frame.timeline.curve, RESOLUTION);
        let wanted = too_coarse.map(|epochs| (frame.status.row.branch, epochs));
        if wanted == self.asked {
            return None;
        }
        // Detail stays up until better arrives, but not if it is of another branch.
        let wanted_branch = wanted.as_ref().map(|(branch, _)| *branch);
        let asked_branch = self.asked.as_ref().map(|(branch, _)| *branch);
        if wanted_branch != asked_branch {
            self.detail = Curve::default();
        }
        self.asked.clone_from(&wanted);
        let (_, epochs) = wanted?;
        Some(Command::Detail(frame.timeline.lineage.steps(epochs)))
    }

    /// Takes the answer to [`Self::wanted_detail`], unless the zoom has ended meanwhile.
    pub fn take_detail(&mut self, detail: Curve) {
        if self.asked.is_some() {
            self.detail = detail;
        }
    }
}
