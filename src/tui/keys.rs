//! The one table behind the keys, the key bar and the help.

use crossterm::event::KeyCode::{self, *};
use crossterm::event::{KeyEvent, KeyModifiers};

use crate::knob::Direction::{self, Down as Less, Up as More};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum View {
    #[default]
    Overview,
    Fit,
    Weights,
    State,
    Data,
    Inputs,
}

impl View {
    pub const ALL: [Self; 6] =
        [Self::Overview, Self::Fit, Self::Weights, Self::State, Self::Data, Self::Inputs];
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Show(View),
    NextView(Direction),
    Toggle,
    Step,
    Restart { new_weights: bool },
    Algorithm,
    Rate(Direction),
    Momentum(Direction),
    Pace(Direction),
    Select(Direction),
    Nudge(Direction),
    Type,
    Hold,
    Cursor(Direction),
    Zoom(Direction),
    Pan(Direction),
    ResetChart,
    LogAxis,
    Enlarge,
    Rewind,
    Target,
    Cell { down: isize, right: isize },
    Scroll(isize),
    Verdict,
    Save,
    Open,
    Reload,
    Help,
    Detach,
    Quit,
    Stop,
}

pub struct Binding {
    /// The keys as the help and the key bar name them.
    pub shown: &'static str,
    pub help: &'static str,
    /// The word in the key bar, with its rank: the lowest are shed last. Rank 0 stays off the bar.
    pub bar: (&'static str, u8),
    /// Where it applies; everywhere if empty.
    pub views: &'static [View],
    pub keys: &'static [(KeyCode, Action)],
}

const fn bind(
    shown: &'static str,
    help: &'static str,
    keys: &'static [(KeyCode, Action)],
) -> Binding {
    Binding { shown, help, bar: ("", 0), views: &[], keys }
}

impl Binding {
    const fn bar(self, word: &'static str, rank: u8) -> Self {
        Self { bar: (word, rank), ..self }
    }

    const fn only(self, views: &'static [View]) -> Self {
        Self { views, ..self }
    }

    pub fn applies_in(&self, view: View) -> bool {
        self.views.is_empty() || self.views.contains(&view)
    }
}

const TUNING: &[View] = &[View::Overview];
const CHARTS: &[View] = &[View::Overview, View::State];

#[rustfmt::skip]
pub const GROUPS: &[(&str, &[Binding])] = {
    use Action::{Algorithm, Cell, Cursor, Detach, Enlarge, Help, Hold, LogAxis, Momentum, NextView, Nudge, Open, Pace};
    use Action::{Pan, Quit, Rate, Reload, ResetChart, Restart, Rewind, Save, Scroll, Select, Show, Step, Target};
    use Action::{Stop, Toggle, Type, Verdict, Zoom};
    &[
        ("Training", &[
            bind("space", "pause, or continue", &[(Char(' '), Toggle)]).bar("pause", 1),
            bind("n", "take one epoch", &[(Char('n'), Step)]).bar("step", 6),
            bind("r", "restart, same weights", &[(Char('r'), Restart { new_weights: false })]).bar("restart", 4),
            bind("R", "restart, new weights", &[(Char('R'), Restart { new_weights: true })]),
            bind("b", "go back to the cursor", &[(Char('b'), Rewind)]).only(CHARTS).bar("rewind here", 2),
            bind("a", "switch algorithm", &[(Char('a'), Algorithm)]).bar("algorithm", 4),
        ]),
        ("Tuning", &[
            bind("- +", "learning rate, or mu", &[(Char('-'), Rate(Less)), (Char('+'), Rate(More)), (Char('='), Rate(More))]),
            bind("[ ]", "momentum", &[(Char('['), Momentum(Less)), (Char(']'), Momentum(More))]),
            bind("< >", "pace", &[(Char('<'), Pace(Less)), (Char('>'), Pace(More))]),
            bind("↑↓", "choose a setting", &[(Up, Select(Less)), (Down, Select(More))]).only(TUNING).bar("setting", 7),
            bind(", .", "step it down or up", &[(Char(','), Nudge(Less)), (Char('.'), Nudge(More))]).only(TUNING),
            bind("enter", "type its value", &[(Enter, Type)]).only(TUNING).bar("type", 8),
            bind("h", "hold a self-adjusting one", &[(Char('h'), Hold)]).only(TUNING),
        ]),
        ("Loss chart", &[
            bind("←→", "move the cursor", &[(Left, Cursor(Less)), (Right, Cursor(More))]).only(CHARTS).bar("cursor", 7),
            bind("z x", "zoom in or out", &[(Char('z'), Zoom(More)), (Char('x'), Zoom(Less))]).only(CHARTS).bar("zoom", 9),
            bind("( )", "pan", &[(Char('('), Pan(Less)), (Char(')'), Pan(More))]).only(CHARTS),
            bind("esc", "drop cursor and zoom", &[(Esc, ResetChart)]).only(CHARTS),
            bind("l", "log or linear axis", &[(Char('l'), LogAxis)]).only(TUNING),
            bind("f", "fill the window", &[(Char('f'), Enlarge)]).only(TUNING),
        ]),
        ("Views", &[
            bind("1-6 tab", "change view", &[
                (Char('1'), Show(View::Overview)), (Char('2'), Show(View::Fit)), (Char('3'), Show(View::Weights)),
                (Char('4'), Show(View::State)), (Char('5'), Show(View::Data)), (Char('6'), Show(View::Inputs)),
                (Tab, NextView(More)), (BackTab, NextView(Less)),
            ]),
            bind("t", "next target or class", &[(Char('t'), Target)])
                .only(&[View::Overview, View::Fit, View::Inputs]).bar("target", 3),
            bind("←↑↓→", "read a weight", &[
                (Left, Cell { down: 0, right: -1 }), (Right, Cell { down: 0, right: 1 }),
                (Up, Cell { down: -1, right: 0 }), (Down, Cell { down: 1, right: 0 }),
            ]).only(&[View::Weights]).bar("read a weight", 2),
            bind("↑↓", "scroll a list", &[(Up, Scroll(-1)), (Down, Scroll(1)), (PageUp, Scroll(-10)), (PageDown, Scroll(10))])
                .only(&[View::Fit, View::Data, View::Inputs]).bar("scroll", 2),
            bind("v", "the whole verdict", &[(Char('v'), Verdict)]).bar("verdict", 3),
        ]),
        ("Files", &[
            bind("s", "save settings as a preset", &[(Char('s'), Save)]).bar("save", 10),
            bind("o", "open a preset, file or run", &[(Char('o'), Open)]).bar("open", 10),
            bind("L", "reload the scenario", &[(Char('L'), Reload)]),
        ]),
        ("Leaving", &[
            bind("d", "detach; training goes on", &[(Char('d'), Detach)]).bar("detach", 5),
            bind("?", "this help", &[(Char('?'), Help)]).bar("help", 1),
            bind("q", "quit; Q stops any run", &[(Char('q'), Quit), (Char('Q'), Stop)]).bar("quit", 1),
        ]),
    ]
};

pub fn bindings() -> impl Iterator<Item = &'static Binding> {
    GROUPS.iter().flat_map(|(_, bindings)| *bindings)
}

pub fn is_interrupt(key: KeyEvent) -> bool {
    key.code == Char('c') && key.modifiers == KeyModifiers::CONTROL
}

/// Whether the key was pressed without Ctrl or Alt.
pub fn is_plain(key: KeyEvent) -> bool {
    (key.modifiers - KeyModifiers::SHIFT).is_empty()
}

pub fn action(key: KeyEvent, view: View) -> Option<Action> {
    let mut keys =
        bindings().filter(|binding| binding.applies_in(view)).flat_map(|binding| binding.keys);
    keys.find(|(code, _)| *code == key.code && is_plain(key)).map(|&(_, action)| action)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_has_two_meanings_in_one_view() {
        for view in View::ALL {
            let keys = bindings().filter(|binding| binding.applies_in(view)).flat_map(|b| b.keys);
            for &(code, meaning) in keys {
                assert_eq!(action(code.into(), view), Some(meaning), "{code} in {view:?}");
            }
        }
    }
}
