//! Colours for any terminal. Text keeps the user's own foreground and background, and every colour
//! is of middling lightness, so it reads on dark and light alike. Only tints need to know which it
//! is.

use ratatui::style::{Color, Modifier, Style};
use termprofile::TermProfile;

use crate::run::protocol::{PerSplit, SplitId, Tone};

/// Red, green and blue.
pub type Rgb = [u8; 3];

/// The background that is assumed of a dark terminal.
pub const DARK_BACKGROUND: Rgb = [20, 22, 26];
/// The background that is assumed of a light terminal.
pub const LIGHT_BACKGROUND: Rgb = [250, 250, 250];

/// A colour in full, and its stand-ins among 256 and among 16.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shade {
    rgb: Rgb,
    among_256: u8,
    among_16: Color,
}

/// Among 256 colours the nearest to a mixed shade is often of another hue, so shades of blue and
/// orange are picked from these, faintest first: on a dark background, then on a light one.
const BLUES: [[u8; 6]; 2] = [[237, 24, 25, 26, 32, 39], [189, 153, 117, 75, 33, 26]];
const ORANGES: [[u8; 6]; 2] = [[237, 94, 130, 166, 208, 214], [224, 223, 216, 215, 208, 166]];
/// Likewise the faint shade of each class.
const REGIONS: [[u8; 6]; 2] = [[17, 52, 22, 53, 237, 23], [153, 223, 157, 183, 253, 159]];

impl Shade {
    pub const BLUE: Self = Self::new([56, 139, 235], 33, Color::LightBlue);
    pub const ORANGE: Self = Self::new([217, 119, 16], 172, Color::Yellow);
    pub const GREEN: Self = Self::new([28, 160, 112], 35, Color::Green);
    pub const VIOLET: Self = Self::new([168, 104, 232], 135, Color::Magenta);
    pub const RED: Self = Self::new([229, 72, 77], 167, Color::Red);
    pub const TEAL: Self = Self::new([18, 156, 180], 37, Color::Cyan);
    pub const GREY: Self = Self::new([125, 131, 141], 244, Color::DarkGray);

    /// For the training, validation and test rows, in every pane.
    pub const SPLITS: PerSplit<Self> = PerSplit::new(Self::BLUE, Self::ORANGE, Self::GREEN);

    const fn new(rgb: Rgb, among_256: u8, among_16: Color) -> Self {
        Self { rgb, among_256, among_16 }
    }

    /// For one of several classes or lines. After six they repeat.
    pub fn class(index: usize) -> Self {
        [Self::BLUE, Self::ORANGE, Self::GREEN, Self::VIOLET, Self::RED, Self::TEAL][index % 6]
    }

    /// For a value that is negative or not.
    pub fn sign(value: f64) -> Self {
        if value < 0.0 { Self::ORANGE } else { Self::BLUE }
    }
}

/// What the terminal can show, and the styles that suit it.
#[derive(Clone, Copy, Debug)]
pub struct Theme {
    pub depth: TermProfile,
    pub background: Rgb,
    /// Whether the screen is redrawn without braille and box drawing.
    pub ascii: bool,
}

impl Theme {
    /// Whether it has any colours at all.
    pub fn has_colour(&self) -> bool {
        self.depth >= TermProfile::Ansi16
    }

    /// Whether there are colours enough for shades, and half blocks to paint them with.
    pub fn has_tints(&self) -> bool {
        self.depth >= TermProfile::Ansi256 && !self.ascii
    }

    /// Text or dots in a colour.
    pub fn fg(&self, colour: Shade) -> Style {
        match self.depth {
            TermProfile::NoTty | TermProfile::NoColor => Style::new(),
            TermProfile::Ansi16 => Style::new().fg(colour.among_16),
            // Full colour codes are twice as long, and a scatter plot is mostly colour codes.
            _ => Style::new().fg(Color::Indexed(colour.among_256)),
        }
    }

    /// What belongs to the training, the validation or the test rows.
    pub fn split(&self, split: SplitId) -> Style {
        self.fg(Shade::SPLITS[split])
    }

    /// A line of a list, which stands out if it is the chosen one.
    pub fn item(&self, is_chosen: bool) -> Style {
        if is_chosen { self.accent().bold() } else { Style::new() }
    }

    /// The background with `strength` of a colour in it, from 0 to 1.
    pub fn tint(&self, colour: Shade, strength: f64) -> Color {
        let is_among_256 = self.depth == TermProfile::Ansi256;
        if is_among_256 && [Shade::BLUE, Shade::ORANGE].contains(&colour) {
            let ramps = if colour == Shade::BLUE { BLUES } else { ORANGES };
            let ramp = ramps[usize::from(self.is_light())];
            return Color::Indexed(ramp[((strength * 6.5 - 1.0) as usize).min(5)]);
        }
        let mix = |at: usize| {
            let background = f64::from(self.background[at]);
            (background + (f64::from(colour.rgb[at]) - background) * strength).round() as u8
        };
        self.depth.adapt_color(Color::Rgb(mix(0), mix(1), mix(2))).unwrap_or_default()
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
            _ => self.tint(Shade::class(class), 0.06 + 0.3 * strength),
        }
    }

    fn is_light(&self) -> bool {
        self.background[1] > 127
    }

    /// Black or white text on a tint, which must stand out even if the background was guessed
    /// wrongly.
    pub fn on_tint(&self, tint: Color, is_bright: bool) -> Style {
        let text = if is_bright || self.is_light() { 16 } else { 255 };
        Style::new().bg(tint).fg(Color::Indexed(text))
    }

    /// Labels and asides.
    pub fn quiet(&self) -> Style {
        self.fg(Shade::GREY)
    }

    /// Borders, axes and abandoned curves.
    pub fn faint(&self) -> Style {
        match self.depth {
            _ if self.has_tints() => Style::new().fg(self.tint(Shade::GREY, 0.62)),
            TermProfile::NoColor => Style::new().add_modifier(Modifier::DIM),
            _ => self.quiet(),
        }
    }

    /// Keys, and what the user has changed.
    pub fn accent(&self) -> Style {
        self.fg(Shade::VIOLET)
    }

    /// For a line of the verdict, or a notice.
    pub fn tone(&self, tone: Tone) -> Style {
        match tone {
            Tone::Headline => Style::new().bold(),
            Tone::Good => self.fg(Shade::GREEN),
            Tone::Warning => self.fg(Shade::RED),
            Tone::Plain => Style::new(),
            Tone::Aside => self.quiet(),
        }
    }
}
