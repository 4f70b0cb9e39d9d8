//! The figures' colours. They stay apart under the common kinds of colour blindness.

use std::fmt;

/// Red, green and blue.
#[derive(Clone, Copy)]
pub struct Ink(u8, u8, u8);

impl fmt::Display for Ink {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#{:02x}{:02x}{:02x}", self.0, self.1, self.2)
    }
}

pub const BLACK: Ink = Ink(26, 26, 26);
pub const GREY: Ink = Ink(110, 110, 110);
pub const FAINT: Ink = Ink(190, 190, 190);
pub const GRID: Ink = Ink(234, 234, 234);
pub const WHITE: Ink = Ink(255, 255, 255);
pub const BLUE: Ink = Ink(0, 114, 178);
pub const RED: Ink = Ink(213, 94, 0);
const ORANGE: Ink = Ink(230, 159, 0);
const GREEN: Ink = Ink(0, 158, 115);

pub const SPLITS: [Ink; 3] = [BLUE, ORANGE, GREEN];
const SERIES: [Ink; 10] = [
    BLUE,
    ORANGE,
    GREEN,
    Ink(204, 121, 167),
    Ink(86, 180, 233),
    RED,
    BLACK,
    Ink(153, 153, 51),
    Ink(51, 34, 136),
    Ink(150, 150, 150),
];
pub const MOST_SERIES: usize = SERIES.len();

pub fn series(index: usize) -> Ink {
    SERIES[index % MOST_SERIES]
}

/// From white at 0 to the full colour at 1.
pub fn tint(Ink(red, green, blue): Ink, strength: f64) -> Ink {
    let mix = |full: u8| (255.0 - (255.0 - f64::from(full)) * strength.clamp(0.0, 1.0)) as u8;
    Ink(mix(red), mix(green), mix(blue))
}

/// Two hues around a white zero, for values from −1 to 1.
pub fn signed(value: f64) -> Ink {
    tint(if value < 0.0 { RED } else { BLUE }, value.abs())
}

/// From pale yellow at 0 through green to blue at 1, darkening all the way, so that it reads in grey too.
pub fn level(share: f64) -> Ink {
    const STOPS: [[f64; 3]; 3] =
        [[250.0, 240.0, 160.0], [90.0, 190.0, 160.0], [30.0, 100.0, 175.0]];
    let along = 2.0 * share.clamp(0.0, 1.0);
    let from = usize::from(along > 1.0);
    let mix = |at: usize| {
        (STOPS[from][at] + (STOPS[from + 1][at] - STOPS[from][at]) * (along - from as f64)) as u8
    };
    Ink(mix(0), mix(1), mix(2))
}
