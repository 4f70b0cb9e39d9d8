//! Redraws a finished screen in ASCII, for fonts without braille or box drawing.

use ratatui::buffer::Buffer;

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
