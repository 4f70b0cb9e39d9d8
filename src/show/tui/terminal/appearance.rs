//! How the screen is to look: what the user asked for, within what the terminal can show.

use ratatui::buffer::Buffer;
use termprofile::{DetectorSettings, TermProfile};

use crate::show::tui::theme::{DARK_BACKGROUND, Rgb, Theme};

/// What the user asked for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Appearance {
    pub ascii: bool,
    pub low_bandwidth: bool,
    /// The background, if the user has named it; otherwise the terminal is asked.
    pub background: Option<Rgb>,
}

impl Appearance {
    /// The theme for standard output's terminal.
    pub fn theme(self) -> Theme {
        // termprofile waits for `tmux info` before it reads its output, which many clients make
        // too long for the pipe.
        let settings = DetectorSettings::new().enable_tmux_info(false);
        let detected = TermProfile::detect(&std::io::stdout(), settings);
        self.theme_within(detected, |name| std::env::var(name).ok().filter(|text| !text.is_empty()))
    }

    fn theme_within(
        self,
        detected: TermProfile,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Theme {
        let is_full_in_tmux = variable("TMUX").is_some()
            && variable("COLORTERM").is_some_and(|kind| kind == "truecolor" || kind == "24bit");
        let depth = match detected {
            _ if variable("NO_COLOR").is_some() => TermProfile::NoColor,
            // Full colour codes are twice as long.
            _ if self.low_bandwidth => detected.min(TermProfile::Ansi256),
            TermProfile::Ansi256 if is_full_in_tmux => TermProfile::TrueColor,
            _ => detected,
        };
        // With no locale at all, as in most containers, the terminal is still likely to be UTF-8.
        let locale = ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(&variable);
        let lacks_unicode = locale.is_some_and(|name| !name.to_lowercase().contains("utf"));
        let lacks_braille = variable("TERM").is_some_and(|term| {
            term.starts_with("linux") || term.starts_with("vt1") || term.starts_with("vt2")
        });
        let ascii = self.ascii || lacks_unicode || lacks_braille;
        Theme { depth, background: self.background.unwrap_or(DARK_BACKGROUND), ascii }
    }
}

/// Replaces each drawing character by the nearest in ASCII.
pub fn flatten(buffer: &mut Buffer) {
    for cell in &mut buffer.content {
        if let Some(plain) = cell.symbol().chars().next().and_then(stand_in) {
            cell.set_char(plain);
        }
    }
}

/// Letters of any script are the user's text, and stay.
fn stand_in(glyph: char) -> Option<char> {
    const UPPER_DOTS: u32 = 0b0001_1011;
    Some(match glyph {
        '\u{2800}'..='\u{28ff}' => match glyph as u32 & 0xff {
            0 => ' ',
            dots if dots & UPPER_DOTS == 0 => '.',
            dots if dots & !UPPER_DOTS == 0 => '\'',
            _ => ':',
        },
        '─' | '╌' | '┄' | '░' => '-',
        '━' => '=',
        '│' | '╎' | '‖' | '┃' => '|',
        '\u{2500}'..='\u{257f}' => '+',
        '▁' | '▂' | '▃' => '_',
        '\u{2580}'..='\u{259f}' | '■' => '#',
        '●' | '•' => 'o',
        '◆' | '★' => '*',
        '◇' => '+',
        '–' => '-',
        '▲' | '↑' => '^',
        '▼' | '↓' => 'v',
        '▶' | '▸' | '→' => '>',
        '←' => '<',
        '×' | '✕' => 'x',
        '·' | '…' => '.',
        '²' => '2',
        '≈' | '±' => '~',
        '\u{fffd}' => '?',
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_environment_limits_colours_and_glyphs() {
        let cases = [
            ("", TermProfile::Ansi256, false),
            ("NO_COLOR=y", TermProfile::NoColor, false),
            ("NO_COLOR=0", TermProfile::NoColor, false),
            ("TMUX=1 COLORTERM=truecolor", TermProfile::TrueColor, false),
            ("LC_ALL=C LANG=en_GB.UTF-8", TermProfile::Ansi256, true),
            ("LC_CTYPE=de_DE.utf8 LANG=C", TermProfile::Ansi256, false),
            ("TERM=linux", TermProfile::Ansi256, true),
        ];
        for (environment, depth, ascii) in cases {
            let variable = |name: &str| {
                let mut pairs = environment.split(' ').filter_map(|pair| pair.split_once('='));
                pairs.find(|pair| pair.0 == name).map(|pair| pair.1.to_owned())
            };
            let theme = Appearance::default().theme_within(TermProfile::Ansi256, variable);
            assert_eq!((theme.depth, theme.ascii), (depth, ascii), "{environment}");
        }
    }
}
