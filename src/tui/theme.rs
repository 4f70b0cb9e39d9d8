//! Colours for any terminal. Text keeps the user's own foreground and background; every ink is of
//! middling lightness, so it reads on dark and light alike. Only tints need to know which it is.

use ratatui::style::{Color, Modifier, Style};
use termprofile::TermProfile;

use crate::protocol::Tone;

pub type Rgb = [u8; 3];

pub const DARK_PAPER: Rgb = [20, 22, 26];
pub const LIGHT_PAPER: Rgb = [250, 250, 250];

/// A colour in full, and its stand-ins among 256 and among 16.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ink(Rgb, u8, Color);

/// Among 256 colours the nearest to a mixed shade is often of another hue, so shades of blue and
/// orange are picked from these, faintest first: on dark paper, then on light.
const BLUES: [[u8; 6]; 2] = [[237, 24, 25, 26, 32, 39], [189, 153, 117, 75, 33, 26]];
const ORANGES: [[u8; 6]; 2] = [[237, 94, 130, 166, 208, 214], [224, 223, 216, 215, 208, 166]];
const REGIONS: [[u8; 6]; 2] = [[17, 52, 22, 53, 237, 23], [153, 223, 157, 183, 253, 159]];

impl Ink {
    pub const BLUE: Self = Self([56, 139, 235], 33, Color::LightBlue);
    pub const ORANGE: Self = Self([217, 119, 16], 172, Color::Yellow);
    pub const GREEN: Self = Self([28, 160, 112], 35, Color::Green);
    pub const VIOLET: Self = Self([168, 104, 232], 135, Color::Magenta);
    pub const RED: Self = Self([229, 72, 77], 167, Color::Red);
    pub const TEAL: Self = Self([18, 156, 180], 37, Color::Cyan);
    pub const GREY: Self = Self([125, 131, 141], 244, Color::DarkGray);

    /// For the training, validation and test rows, in every pane.
    pub const SPLITS: [Self; 3] = [Self::BLUE, Self::ORANGE, Self::GREEN];

    pub fn class(index: usize) -> Self {
        [Self::BLUE, Self::ORANGE, Self::GREEN, Self::VIOLET, Self::RED, Self::TEAL][index % 6]
    }

    pub fn sign(value: f64) -> Self {
        if value < 0.0 { Self::ORANGE } else { Self::BLUE }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Theme {
    pub depth: TermProfile,
    pub paper: Rgb,
    pub ascii: bool,
}

impl Theme {
    pub fn has_colour(&self) -> bool {
        self.depth >= TermProfile::Ansi16
    }

    /// Whether there are colours enough for shades, and half blocks to paint them with.
    pub fn has_tints(&self) -> bool {
        self.depth >= TermProfile::Ansi256 && !self.ascii
    }

    pub fn ink(&self, ink: Ink) -> Style {
        match self.depth {
            TermProfile::NoTty | TermProfile::NoColor => Style::new(),
            TermProfile::Ansi16 => Style::new().fg(ink.2),
            // Full colour codes are twice as long, and a scatter plot is mostly colour codes.
            _ => Style::new().fg(Color::Indexed(ink.1)),
        }
    }

    /// The paper with `strength` of an ink in it.
    pub fn tint(&self, ink: Ink, strength: f64) -> Color {
        let ramps =
            [(Ink::BLUE, BLUES), (Ink::ORANGE, ORANGES)].into_iter().find(|ramp| ramp.0 == ink);
        if let (TermProfile::Ansi256, Some((_, ramps))) = (self.depth, ramps) {
            let ramp = ramps[usize::from(self.is_light())];
            return Color::Indexed(ramp[((strength * 6.5 - 1.0) as usize).min(5)]);
        }
        let mix = |at: usize| {
            let paper = f64::from(self.paper[at]);
            (paper + (f64::from(ink.0[at]) - paper) * strength).round() as u8
        };
        let colour = Color::Rgb(mix(0), mix(1), mix(2));
        self.depth.adapt_color(colour).unwrap_or_default()
    }

    /// The background of a class's region, faint enough for its own markers to stand out on.
    /// `confidence` runs from 0 to 1, in few steps so that a creeping map is seldom redrawn.
    pub fn region(&self, class: usize, confidence: f64) -> Color {
        let strength = (confidence * 5.0).round() / 5.0;
        match self.depth {
            TermProfile::Ansi256 if strength < 0.5 => {
                Color::Indexed(if self.is_light() { 255 } else { 235 })
            }
            TermProfile::Ansi256 => {
                Color::Indexed(REGIONS[usize::from(self.is_light())][class % 6])
            }
            _ => self.tint(Ink::class(class), 0.06 + 0.3 * strength),
        }
    }

    fn is_light(&self) -> bool {
        self.paper[1] > 127
    }

    /// Text on a tint, which must stand out even if the paper was guessed wrongly.
    pub fn on_tint(&self, tint: Color, is_bright: bool) -> Style {
        Style::new().bg(tint).fg(Color::Indexed(if is_bright || self.is_light() {
            16
        } else {
            255
        }))
    }

    /// Labels and asides.
    pub fn quiet(&self) -> Style {
        self.ink(Ink::GREY)
    }

    /// Borders, axes and ghosts.
    pub fn faint(&self) -> Style {
        match self.depth {
            _ if self.has_tints() => Style::new().fg(self.tint(Ink::GREY, 0.62)),
            TermProfile::NoColor => Style::new().add_modifier(Modifier::DIM),
            _ => self.quiet(),
        }
    }

    /// Keys, and what the user has changed.
    pub fn accent(&self) -> Style {
        self.ink(Ink::VIOLET)
    }

    pub fn tone(&self, tone: Tone) -> Style {
        match tone {
            Tone::Headline => Style::new().bold(),
            Tone::Good => self.ink(Ink::GREEN),
            Tone::Warning => self.ink(Ink::RED),
            Tone::Plain => Style::new(),
            Tone::Aside => self.quiet(),
        }
    }
}
