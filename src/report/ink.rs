//! The figures' colours. They stay apart under the common kinds of colour blindness.

use plotters::style::RGBColor;

pub type Ink = RGBColor;

pub const BLACK: Ink = RGBColor(26, 26, 26);
pub const GREY: Ink = RGBColor(110, 110, 110);
pub const FAINT: Ink = RGBColor(190, 190, 190);
pub const GRID: Ink = RGBColor(234, 234, 234);
pub const WHITE: Ink = RGBColor(255, 255, 255);
pub const BLUE: Ink = RGBColor(0, 114, 178);
pub const RED: Ink = RGBColor(213, 94, 0);
const ORANGE: Ink = RGBColor(230, 159, 0);
const GREEN: Ink = RGBColor(0, 158, 115);

pub const SPLITS: [Ink; 3] = [BLUE, ORANGE, GREEN];
const SERIES: [Ink; 10] = [
    BLUE,
    ORANGE,
    GREEN,
    RGBColor(204, 121, 167),
    RGBColor(86, 180, 233),
    RED,
    BLACK,
    RGBColor(153, 153, 51),
    RGBColor(51, 34, 136),
    RGBColor(150, 150, 150),
];
pub const MOST_SERIES: usize = SERIES.len();

pub fn series(index: usize) -> Ink {
    SERIES[index % MOST_SERIES]
}

/// From white at 0 to the full colour at 1.
pub fn tint(RGBColor(red, green, blue): Ink, strength: f64) -> Ink {
    let mix = |full: u8| (255.0 - (255.0 - f64::from(full)) * strength.clamp(0.0, 1.0)) as u8;
    RGBColor(mix(red), mix(green), mix(blue))
}

/// Two hues around a white zero, for values from −1 to 1.
pub fn signed(value: f64) -> Ink {
    tint(if value < 0.0 { RED } else { BLUE }, value.abs())
}
