//! The figures' colours. They stay apart under the common kinds of colour blindness.

use std::fmt;

use crate::run::protocol::PerSplit;

/// Red, green and blue.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Colour(u8, u8, u8);

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#{:02x}{:02x}{:02x}", self.0, self.1, self.2)
    }
}

pub const BLACK: Colour = Colour(26, 26, 26);
pub const GREY: Colour = Colour(110, 110, 110);
pub const FAINT: Colour = Colour(190, 190, 190);
pub const GRID: Colour = Colour(234, 234, 234);
pub const WHITE: Colour = Colour(255, 255, 255);
pub const BLUE: Colour = Colour(0, 114, 178);
pub const RED: Colour = Colour(213, 94, 0);
const ORANGE: Colour = Colour(230, 159, 0);
const GREEN: Colour = Colour(0, 158, 115);

/// For the training, validation and test rows.
pub const SPLITS: PerSplit<Colour> = PerSplit::new(BLUE, ORANGE, GREEN);
const SERIES: [Colour; 10] = [
    BLUE,
    ORANGE,
    GREEN,
    Colour(204, 121, 167),
    Colour(86, 180, 233),
    RED,
    BLACK,
    Colour(153, 153, 51),
    Colour(51, 34, 136),
    Colour(150, 150, 150),
];
/// How many lines or classes can be told apart by colour.
pub const MOST_SERIES: usize = SERIES.len();

/// The colour of one of several lines or classes.
pub fn series(index: usize) -> Colour {
    SERIES[index % MOST_SERIES]
}

/// From white at 0 to the full colour at 1.
pub const fn tint(Colour(red, green, blue): Colour, strength: f64) -> Colour {
    const fn mix(full: u8, strength: f64) -> u8 {
        (255.0 - (255 - full) as f64 * strength.clamp(0.0, 1.0)) as u8
    }
    Colour(mix(red, strength), mix(green, strength), mix(blue, strength))
}

/// Two hues around a white zero, for values from −1 to 1.
pub fn signed(value: f64) -> Colour {
    tint(if value < 0.0 { RED } else { BLUE }, value.abs())
}

/// From pale yellow at 0 through green to blue at 1, darkening all the way, so that it reads in
/// grey too.
pub fn level(share: f64) -> Colour {
    const STOPS: [[f64; 3]; 3] =
        [[250.0, 240.0, 160.0], [90.0, 190.0, 160.0], [30.0, 100.0, 175.0]];
    let along = 2.0 * share.clamp(0.0, 1.0);
    let from = usize::from(along > 1.0);
    let share = along - from as f64;
    let mix = |at: usize| (STOPS[from][at] + (STOPS[from + 1][at] - STOPS[from][at]) * share) as u8;
    Colour(mix(0), mix(1), mix(2))
}
