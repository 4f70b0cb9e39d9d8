//! The one table behind the keys, the key bar and the help: of runs, races and the top alike.

use crossterm::event::KeyCode::{self, *};
use crossterm::event::{KeyEvent, KeyModifiers};

use super::action::View::{self, Data, Fit, Inputs, Model, Overview, Race, State, Weights};
use super::action::{Action, WhatIf};
use crate::setting::StepDirection::{Down as Less, Up as More};

/// A line of the help: a key, or a few that belong together.
pub struct Binding {
    /// The keys as the help and the key bar name them.
    pub shown: &'static str,
    pub help: &'static str,
    /// The word in the key bar, with its rank: the lowest are shed last. Rank 0 stays off the bar.
    pub bar: (&'static str, u8),
    pub views: &'static [View],
    pub keys: &'static [(KeyCode, Action)],
}

/// A binding for every view of a run, which stays off the key bar.
const fn bind(
    shown: &'static str,
    help: &'static str,
    keys: &'static [(KeyCode, Action)],
) -> Binding {
    Binding { shown, help, bar: ("", 0), views: &View::OF_A_RUN, keys }
}

impl Binding {
    const fn bar(self, word: &'static str, rank: u8) -> Self {
        Self { bar: (word, rank), ..self }
    }

    const fn only(self, views: &'static [View]) -> Self {
        Self { views, ..self }
    }

    /// Whether its keys have this meaning in that view.
    pub fn applies_in(&self, view: View) -> bool {
        self.views.contains(&view)
    }

    /// What its first key does, which stands for the others in the key bar.
    pub fn action(&self) -> Action {
        self.keys[0].1
    }
}

const EVERY: &[View] = &[Overview, Fit, Weights, State, Data, Inputs, Race, Model, View::Top];
const RUN_OR_RACE: &[View] = &[Overview, Fit, Weights, State, Data, Inputs, Race];
const WITH_PANES: &[View] = &[Overview, Fit, Weights, State];
const OVERVIEW: &[View] = &[Overview];
const CHARTS: &[View] = &[Overview, State];
const LISTS: &[View] = &[Race, View::Top];
const PROFILING: &[View] = &[Inputs, Model];
const TOP: &[View] = &[View::Top];

/// Every binding, under the headings of the help.
#[rustfmt::skip]
pub const GROUPS: &[(&str, &[Binding])] = {
    use Action::{Algorithm, Auto, Back, Cell, Compare, Cursor, Detach, Export, Fill, FollowAdvice, Help, Hold, Keep, LogAxis, Mark, Momentum, Narrow, NextTry, NextView, Nudge, Open, Pace, Pan, Play, Predict, Quit, Rate, Reload, Remove, Report, Restart, Rewind, Save, Scroll, Select, Show, Squared, Step, Stop, Target, Pause, Top, Type, Undo, Verdict, Zoom};
    &[
        ("Settings", &[
            bind("↑↓", "choose a setting", &[(Up, Select(Less)), (Down, Select(More))]).only(OVERVIEW).bar("setting", 2),
            bind(", .", "step it down or up", &[(Char(','), Nudge(Less)), (Char('.'), Nudge(More))]).only(OVERVIEW).bar("change", 2),
            bind("enter", "type or pick its value", &[(Enter, Type)]).only(OVERVIEW),
            bind("- +", "learning rate, or mu", &[(Char('-'), Rate(Less)), (Char('+'), Rate(More)), (Char('='), Rate(More))]),
            bind("[ ]", "momentum", &[(Char('['), Momentum(Less)), (Char(']'), Momentum(More))]),
            bind("< >", "pace", &[(Char('<'), Pace(Less)), (Char('>'), Pace(More))]),
            bind("h", "hold a self-adjusting one", &[(Char('h'), Hold)]).only(OVERVIEW),
        ]),
        ("Lists", &[
            bind("↑↓", "choose a line", &[
                (Up, Scroll(-1)), (Down, Scroll(1)), (PageUp, Scroll(-10)), (PageDown, Scroll(10)),
                (Home, Scroll(isize::MIN)), (End, Scroll(isize::MAX)),
            ]).only(LISTS).bar("choose", 3),
            bind("j k", "the same", &[(Char('k'), Scroll(-1)), (Char('j'), Scroll(1))]).only(&[View::Race]),
            bind("enter", "open it", &[(Enter, Open)]).only(LISTS).bar("open", 1),
            bind("space", "mark it, to overlay curves", &[(Char(' '), Mark)]).only(TOP).bar("mark", 2),
            bind("/", "narrow by name, or just type", &[(Char('/'), Narrow)]).only(TOP).bar("narrow", 4),
            bind("D", "remove it, or those marked", &[(Char('D'), Remove), (Delete, Remove)]).only(TOP).bar("remove", 4),
        ]),
        ("What if", &[
            bind("↑↓", "choose an input", &[(Up, Scroll(-1)), (Down, Scroll(1)), (PageUp, Scroll(-10)), (PageDown, Scroll(10))])
                .only(PROFILING).bar("input", 2),
            bind("←→", "move it", &[(Left, Action::WhatIf(WhatIf::Move(-1.0))), (Right, Action::WhatIf(WhatIf::Move(1.0)))])
                .only(PROFILING).bar("move", 1),
            bind("enter", "type its value", &[(Enter, Action::WhatIf(WhatIf::Type))]).only(PROFILING),
            bind("l", "lock it, for m and M", &[(Char('l'), Action::WhatIf(WhatIf::Lock))]).only(PROFILING).bar("lock", 2),
            bind("m M", "find the least or the greatest", &[
                (Char('m'), Action::WhatIf(WhatIf::Extreme { is_greatest: false })),
                (Char('M'), Action::WhatIf(WhatIf::Extreme { is_greatest: true })),
            ]).only(PROFILING).bar("least, greatest", 2),
            bind("x", "map it against another", &[(Char('x'), Action::WhatIf(WhatIf::Map))]).only(PROFILING).bar("map", 2),
            bind("( )", "step through the worst rows", &[
                (Char('('), Action::WhatIf(WhatIf::Worst(-1))), (Char(')'), Action::WhatIf(WhatIf::Worst(1))),
            ]).only(PROFILING).bar("worst rows", 3),
            bind("g", "go to a row by its line", &[(Char('g'), Action::WhatIf(WhatIf::Row))]).only(PROFILING).bar("row", 4),
            bind("z", "back to a typical row", &[(Char('z'), Action::WhatIf(WhatIf::Typical))]).only(PROFILING),
            bind("f", "mean responses, and back", &[(Char('f'), Action::MeanResponses)]).only(&[View::Inputs]).bar("means", 5),
        ]),
        ("Tries", &[
            bind("j k", "the next or the last try", &[(Char('j'), NextTry(More)), (Char('k'), NextTry(Less))]),
            bind("u", "back to the try before", &[(Char('u'), Undo)]).bar("undo", 7),
            bind("K", "keep it as a run of its own", &[(Char('K'), Keep)]),
            bind("i", "follow the advice", &[(Char('i'), FollowAdvice)]),
        ]),
        ("Training", &[
            bind("space", "pause, or continue", &[(Char(' '), Pause)]).only(RUN_OR_RACE).bar("pause", 1),
            bind("n", "take one epoch", &[(Char('n'), Step)]).bar("step", 7),
            bind("r", "restart, same weights", &[(Char('r'), Restart { new_weights: false })]).bar("restart", 5),
            bind("R", "restart, new weights", &[(Char('R'), Restart { new_weights: true })]),
            bind("a", "switch algorithm", &[(Char('a'), Algorithm)]).bar("algorithm", 5),
        ]),
        ("Time", &[
            bind("p", "play the run back", &[(Char('p'), Play)]).bar("play", 3),
            bind("←→", "go to an epoch", &[(Left, Cursor(Less)), (Right, Cursor(More))])
                .only(&[View::Overview, View::Fit, View::State]).bar("scrub", 6),
            bind("b", "train on from that epoch", &[(Char('b'), Rewind)]).bar("branch here", 2),
            bind("z x", "zoom in or out", &[(Char('z'), Zoom(More)), (Char('x'), Zoom(Less))]).only(CHARTS).bar("zoom", 9),
            bind("( )", "pan", &[(Char('('), Pan(Less)), (Char(')'), Pan(More))]).only(CHARTS),
        ]),
        ("Views", &[
            bind("1-6 tab", "change view", &[
                (Char('1'), Show(View::Overview)), (Char('2'), Show(View::Fit)), (Char('3'), Show(View::Weights)),
                (Char('4'), Show(View::State)), (Char('5'), Show(View::Data)), (Char('6'), Show(View::Inputs)),
                (Tab, NextView(More)), (BackTab, NextView(Less)),
            ]),
            bind("f", "fill the window, pane by pane", &[(Char('f'), Fill)]).only(WITH_PANES).bar("fill", 7),
            bind("l", "log or linear axis", &[(Char('l'), LogAxis)]).only(OVERVIEW),
            bind("m", "RMSE or MSE", &[(Char('m'), Squared)]).only(OVERVIEW),
            bind("t", "next target or class", &[(Char('t'), Target)])
                .only(&[View::Overview, View::Fit, View::Inputs, View::Model]).bar("target", 3),
            bind("←↑↓→", "read a weight", &[
                (Left, Cell { down: 0, right: -1 }), (Right, Cell { down: 0, right: 1 }),
                (Up, Cell { down: -1, right: 0 }), (Down, Cell { down: 1, right: 0 }),
            ]).only(&[View::Weights]).bar("read a weight", 2),
            bind("↑↓", "scroll a list", &[(Up, Scroll(-1)), (Down, Scroll(1)), (PageUp, Scroll(-10)), (PageDown, Scroll(10))])
                .only(&[View::Fit, View::Data]).bar("scroll", 2),
            bind("v", "the whole verdict", &[(Char('v'), Verdict)]),
        ]),
        ("Results", &[
            bind("e", "export the model", &[(Char('e'), Export)]).bar("export", 3),
            bind("w", "write the report", &[(Char('w'), Report)]).bar("report", 4),
            bind("P", "predict a file", &[(Char('P'), Predict)]).bar("predict", 5),
            bind("c", "compare settings in a race", &[(Char('c'), Compare)]).bar("compare", 5),
            bind("A", "let auto search", &[(Char('A'), Auto)]).bar("auto", 4),
            bind("s", "save settings as a preset", &[(Char('s'), Save)]).bar("save", 10),
            bind("L", "reload the scenario", &[(Char('L'), Reload)]),
        ]),
        ("Leaving", &[
            bind("esc", "go back; nothing stops", &[(Esc, Back)]).only(EVERY).bar("back", 8),
            bind("o", "the top: runs, files, presets", &[(Char('o'), Top)]).only(RUN_OR_RACE),
            bind("d", "detach; training goes on", &[(Char('d'), Detach)]).only(RUN_OR_RACE).bar("detach", 5),
            bind("Q", "stop it, whoever began it", &[(Char('Q'), Stop)]).only(EVERY).bar("stop", 5),
            bind("?", "this help", &[(Char('?'), Help)]).only(EVERY).bar("help", 1),
            bind("q", "quit; stops what you began", &[(Char('q'), Quit)]).only(EVERY).bar("quit", 1),
        ]),
    ]
};

/// Every binding.
pub fn bindings() -> impl Iterator<Item = &'static Binding> {
    GROUPS.iter().flat_map(|(_, bindings)| *bindings)
}

/// Whether it is Ctrl-C.
pub fn is_interrupt(key: KeyEvent) -> bool {
    key.code == Char('c') && key.modifiers == KeyModifiers::CONTROL
}

/// Whether the key was pressed without Ctrl or Alt.
pub fn is_plain(key: KeyEvent) -> bool {
    (key.modifiers - KeyModifiers::SHIFT).is_empty()
}

/// What a key does in a view, if anything.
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
        for &view in EVERY {
            let keys = bindings().filter(|binding| binding.applies_in(view)).flat_map(|b| b.keys);
            for &(code, meaning) in keys {
                assert_eq!(action(code.into(), view), Some(meaning), "{code} in {view:?}");
            }
        }
    }
}
