//! A panel's axes, and the rectangle between them that its marks are drawn in.

use super::svg::{Anchor, Pen, Svg};
use super::text::{NORMAL, SMALL, TextBlock};
use crate::show::report::colour;
use crate::show::report::figure::{Coordinates, TitledAxis};

const TICK: f64 = 3.5;
const GAP: f64 = 3.0;
const TICK_STROKE: Pen = Pen::solid(colour::GREY, 0.8);
/// The longest that a name runs away from the plot before it is broken.
const LONGEST_TURNED: f64 = 130.0;

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Left,
    Below,
    /// Below, and turned to read upwards.
    Turned,
}

/// The ticks, labels and title on one side of a plot.
pub struct AxisLabels {
    /// Each with its share of the way along the axis.
    labels: Vec<(f64, TextBlock)>,
    title: TextBlock,
    side: Side,
}

impl AxisLabels {
    /// For the left side, of this `length`. Names are broken at `room`.
    pub fn up(scale: &TitledAxis, length: f64, room: f64) -> Self {
        Self::new(scale, Side::Left, room, length + NORMAL).thinned(length)
    }

    /// The length at which all of a scale's names are shown.
    pub fn room_for_names(scale: &TitledAxis, room: f64) -> f64 {
        let lines = |name: &String| TextBlock::wrapped(name, SMALL, room).height() + GAP;
        scale.names.iter().map(lines).fold(0.0, f64::max) * scale.names.len() as f64
    }

    /// For the lower side. Names that would run into each other are turned.
    pub fn along(scale: &TitledAxis, length: f64) -> Self {
        let title_room = length + 2.0 * NORMAL;
        let level = Self::new(scale, Side::Below, f64::INFINITY, title_room);
        let widest = level.labels.iter().map(|(_, label)| label.width()).fold(0.0, f64::max);
        let is_wordy = !scale.names.is_empty() && widest > 3.0 * SMALL;
        if is_wordy && (widest + GAP) * level.labels.len() as f64 > length {
            return Self::new(scale, Side::Turned, LONGEST_TURNED, title_room).thinned(length);
        }
        level.thinned(length)
    }

    fn new(scale: &TitledAxis, side: Side, label_room: f64, title_room: f64) -> Self {
        let label = |(at, &tick): (usize, &f64)| {
            let text =
                scale.names.get(at).cloned().unwrap_or_else(|| typeset(&scale.axis.label(tick)));
            (scale.axis.share(tick), TextBlock::wrapped(&text, SMALL, label_room))
        };
        let title = TextBlock::wrapped(&scale.title, NORMAL, title_room);
        Self { labels: scale.axis.ticks.iter().enumerate().map(label).collect(), title, side }
    }

    /// Keeps every label, or every second, or as few as no longer touch.
    fn thinned(mut self, length: f64) -> Self {
        let extent = |label: &TextBlock| {
            if self.side == Side::Below { label.width() + GAP } else { label.height() - 1.5 }
        };
        let has_room = |stride: &usize| {
            let kept: Vec<_> = self.labels.iter().step_by(*stride).collect();
            kept.array_windows().all(|[(a, first), (b, second)]| {
                (b - a).abs() * length >= extent(first).midpoint(extent(second))
            })
        };
        let stride = (1..).find(has_room).unwrap_or(1);
        self.labels = self.labels.into_iter().step_by(stride).collect();
        self
    }

    fn label_depth(&self) -> f64 {
        let depth = |(_, label): &(f64, TextBlock)| {
            if self.side == Side::Below { label.height() } else { label.width() }
        };
        TICK + GAP + self.labels.iter().map(depth).fold(0.0, f64::max)
    }

    /// How far it reaches from the plot.
    pub fn depth(&self) -> f64 {
        self.label_depth() + GAP + self.title.height()
    }

    /// Draws them outside the area.
    pub fn draw(&self, svg: &mut Svg, area: &PlotArea) {
        for (share, label) in &self.labels {
            self.draw_tick(svg, area, *share, label);
        }
        let away = self.depth() - self.title.height() / 2.0;
        let (x, y) = area.at((0.5, 0.5));
        if self.side == Side::Left {
            svg.turned_text(&self.title, (area.left - away, y), Anchor::Middle, colour::BLACK);
        } else {
            svg.text(&self.title, (x, area.bottom() + away), Anchor::Middle, colour::BLACK);
        }
    }

    fn draw_tick(&self, svg: &mut Svg, area: &PlotArea, share: f64, label: &TextBlock) {
        let (x, y) = area.at((share, share));
        if self.side == Side::Left {
            svg.line(&[(area.left, y), (area.left - TICK, y)], TICK_STROKE);
            svg.text(label, (area.left - TICK - GAP, y), Anchor::End, colour::BLACK);
            return;
        }
        svg.line(&[(x, area.bottom()), (x, area.bottom() + TICK)], TICK_STROKE);
        let top = area.bottom() + TICK + GAP;
        if self.side == Side::Turned {
            svg.turned_text(label, (x, top), Anchor::End, colour::BLACK);
        } else {
            svg.text(label, (x, top + label.height() / 2.0), Anchor::Middle, colour::BLACK);
        }
    }
}

/// A number as print has it: `-2e-3` is −2×10⁻³.
fn typeset(label: &str) -> String {
    let raised = |c: char| match c.to_digit(10) {
        Some(digit) => ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'][digit as usize],
        None => '⁻',
    };
    let power = |exponent: &str| format!("10{}", exponent.chars().map(raised).collect::<String>());
    let text = match label.split_once('e') {
        Some(("1", exponent)) => power(exponent),
        Some((digits, exponent)) => format!("{digits}×{}", power(exponent)),
        None => label.into(),
    };
    text.replace('-', "−")
}

/// A rectangle in pixels, from the figure's top left.
#[derive(Clone, Copy)]
pub struct PlotArea {
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl PlotArea {
    /// Its lower edge.
    pub fn bottom(&self) -> f64 {
        self.top + self.height
    }

    /// The place at these shares of the way across and up. What lies beyond is put at the edge.
    pub fn at(&self, (across, up): Coordinates) -> Coordinates {
        (
            self.left + across.clamp(0.0, 1.0) * self.width,
            self.top + (1.0 - up.clamp(0.0, 1.0)) * self.height,
        )
    }
}

#[cfg(test)]
mod tests {

    #[test]
    fn exponents_are_raised_and_the_minus_is_a_real_one() {
        assert_eq!(["-2e-3", "1e10", "-0.5"].map(super::typeset), ["−2×10⁻³", "10¹⁰", "−0.5"]);
    }
}
