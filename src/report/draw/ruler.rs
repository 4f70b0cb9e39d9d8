//! One of the dashboard's axes as a plotters coordinate, with those of its labels that have room.

use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::{Area, Drawn, SMALL, fitted, type_of, units, width_of};
use crate::report::figure::Scale;
use crate::report::ink;
use crate::view::Axis;

const TICK: f64 = 3.5;
const GAP: f64 = 3.0;
/// The least distance between two labels that lie side by side.
const PITCH: f64 = 11.5;

#[derive(Clone, Copy, PartialEq)]
enum Setting {
    Beside,
    Below,
    /// Below, and turned to read upwards.
    Turned,
}

#[derive(Clone)]
pub struct Ruler {
    axis: Axis,
    labels: Vec<(f64, String)>,
    setting: Setting,
    /// How far the labels reach from the plot, in pixels.
    pub depth: f64,
}

impl Ruler {
    pub fn up(scale: &Scale, length: f64) -> Self {
        Self::new(scale, 170.0, Setting::Beside).thinned(length, PITCH)
    }

    pub fn along(scale: &Scale, length: f64) -> Self {
        let level = Self::new(scale, 150.0, Setting::Below);
        let pair = |pair: &[(f64, String)]| {
            width_of(&pair[0].1, SMALL).midpoint(width_of(&pair[1].1, SMALL))
        };
        let needed = level.labels.windows(2).map(pair).fold(0.0, f64::max) + 3.0;
        let is_wordy = !scale.names.is_empty() && level.widest() > width_of("bias", SMALL);
        match is_wordy && needed * level.labels.len() as f64 > length {
            true => Self::new(scale, 110.0, Setting::Turned).thinned(length, PITCH),
            false => level.thinned(length, needed),
        }
    }

    fn new(scale: &Scale, room: f64, setting: Setting) -> Self {
        let label = |(at, &tick): (usize, &f64)| match scale.names.get(at) {
            Some(name) => (tick, fitted(name, SMALL, room)),
            None => (tick, typeset(&scale.axis.label(tick))),
        };
        let labels = scale.axis.ticks.iter().enumerate().map(label).collect();
        let ruler = Self { axis: scale.axis.clone(), labels, setting, depth: 0.0 };
        let text = if setting == Setting::Below { SMALL } else { ruler.widest() };
        Self { depth: TICK + GAP + text + GAP, ..ruler }
    }

    fn widest(&self) -> f64 {
        self.labels.iter().map(|(_, label)| width_of(label, SMALL)).fold(0.0, f64::max)
    }

    /// Counts back from the last label, which in a table of weights is the bias's.
    fn thinned(mut self, length: f64, pitch: f64) -> Self {
        let shares: Vec<f64> = self.labels.iter().map(|(tick, _)| self.axis.share(*tick)).collect();
        let least = shares.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(1.0, f64::min);
        let stride = ((pitch / (least * length)).ceil() as usize).max(1);
        self.labels = self.labels.into_iter().rev().step_by(stride).collect();
        self
    }

    /// `foot` gives a tick's place on the plot's edge.
    pub fn draw(&self, root: &Area, pen: ShapeStyle, foot: impl Fn(f64) -> (i32, i32)) -> Drawn {
        let text = |side| type_of(SMALL, ink::BLACK, side);
        let (style, (right, down), reach) = match self.setting {
            Setting::Beside => (text(HPos::Right), (-1, 0), TICK + GAP),
            Setting::Below => (text(HPos::Center), (0, 1), TICK + GAP + SMALL / 2.0),
            Setting::Turned => {
                (text(HPos::Right).transform(FontTransform::Rotate270), (0, 1), TICK + GAP)
            }
        };
        self.labels.iter().try_for_each(|(tick, label)| {
            let (x, y) = foot(*tick);
            let out = |pixels| (x + right * units(pixels), y + down * units(pixels));
            root.draw(&PathElement::new([(x, y), out(TICK)], pen))?;
            root.draw_text(label, &style, out(reach))
        })
    }
}

impl Ranged for Ruler {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    /// What lies beyond the axis is drawn at its end.
    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        from + (self.axis.share(*value).clamp(0.0, 1.0) * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() { Vec::new() } else { self.axis.ticks.clone() }
    }

    fn range(&self) -> Range<f64> {
        self.axis.low..self.axis.high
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

#[cfg(test)]
mod tests {
    #[test]
    fn exponents_are_raised_and_the_minus_is_a_real_one() {
        assert_eq!(["-2e-3", "1e10", "-0.5"].map(super::typeset), ["−2×10⁻³", "10¹⁰", "−0.5"]);
    }
}
