//! The one table behind the keys, the menu, the key bar and the help.
//!
//! A key has one [`Action`] wherever it applies, and the view says what that acts on. Keys are few:
//! what is seldom needed has only a line in the menu.

use crossterm::event::KeyCode::{self, *};
use crossterm::event::{KeyEvent, KeyModifiers};

use super::action::View::{self, Data, Fit, Inputs, Inside, Model, Overview, Race, State, Weights};
use super::action::{Action, InsideAction, WhatIf};
use crate::setting::StepDirection::{Down as Less, Up as More};

/// A key, or a few that belong together; or an action that only the menu offers.
pub struct Binding {
    /// The keys as the help and the key bar name them.
    pub shown: &'static str,
    pub help: &'static str,
    /// The word in the key bar, with its rank: the lowest are shed last. Rank 0 stays off the bar.
    pub bar: (&'static str, u8),
    pub views: &'static [View],
    pub keys: &'static [(KeyCode, Action)],
    action: Action,
}

/// A binding for every view of a run, which stays off the key bar.
const fn bind(
    shown: &'static str,
    help: &'static str,
    keys: &'static [(KeyCode, Action)],
) -> Binding {
    Binding { shown, help, bar: ("", 0), views: &View::OF_A_RUN, keys, action: keys[0].1 }
}

/// An action of every view of a run, with no key.
const fn menu(help: &'static str, action: Action) -> Binding {
    Binding { shown: "", help, bar: ("", 0), views: &View::OF_A_RUN, keys: &[], action }
}

impl Binding {
    const fn bar(self, word: &'static str, rank: u8) -> Self {
        Self { bar: (word, rank), ..self }
    }

    const fn only(self, views: &'static [View]) -> Self {
        Self { views, ..self }
    }

    /// Whether its keys apply in that view. What applies under every tab of a run does so in its
    /// other views too.
    pub fn applies_in(&self, view: View) -> bool {
        let is_of_every_tab = View::OF_A_RUN.iter().all(|tab| self.views.contains(tab));
        self.views.contains(&view) || (is_of_every_tab && view.is_of_a_run())
    }

    /// What its first key does, which stands for the others in the key bar.
    pub fn action(&self) -> Action {
        self.action
    }

    /// Each of its actions once, with the name of the key for it if there is one.
    pub fn actions(&self) -> Vec<(Action, String)> {
        let name = |code: KeyCode| match code {
            Char(typed) if typed != ' ' => typed.into(),
            _ => code.to_string().to_lowercase(),
        };
        let mut all = Vec::from_iter(self.keys.iter().map(|&(code, action)| (action, name(code))));
        all.dedup_by_key(|(action, _)| *action);
        if all.is_empty() {
            all.push((self.action, String::new()));
        }
        all
    }
}

const EVERY: &[View] =
    &[Overview, Fit, Weights, State, Data, Inputs, Inside, Race, Model, View::Top];
const RUN_OR_RACE: &[View] = &[Overview, Fit, Weights, State, Data, Inputs, Inside, Race];
const WITH_PANES: &[View] = &[Overview, Fit, Weights, State, Inside];
const INSIDE: &[View] = &[Inside];
const OVERVIEW: &[View] = &[Overview];
const CHARTS: &[View] = &[Overview, State];
const LISTS: &[View] = &[View::Tries, View::Rates, Race, View::Top];
const PROFILING: &[View] = &[Inputs, Model];
const TOP: &[View] = &[View::Top];

const UP_AND_DOWN: &[(KeyCode, Action)] = &[
    (Up, Action::Scroll(-1)),
    (Down, Action::Scroll(1)),
    (PageUp, Action::Scroll(-10)),
    (PageDown, Action::Scroll(10)),
    (Home, Action::Scroll(isize::MIN)),
    (End, Action::Scroll(isize::MAX)),
];
const SIDEWAYS: &[(KeyCode, Action)] =
    &[(Left, Action::Across(Less)), (Right, Action::Across(More))];
const ENTER: &[(KeyCode, Action)] = &[(Enter, Action::Open)];
const LESS_OR_MORE: &[(KeyCode, Action)] =
    &[(Char(','), Action::Nudge(Less)), (Char('.'), Action::Nudge(More))];

/// Every binding, under the headings of the help.
#[rustfmt::skip]
pub const GROUPS: &[(&str, &[Binding])] = {
    use Action::{Algorithm, Auto, Back, Compare, Detach, Export, Fill, FollowAdvice, Help, Hold, Keep, LogAxis, MeanResponses, Mark, Momentum, Narrow, RaceRates, NextView, Pan, Play, Predict, Quit, Rate, Reload, Remove, Report, Restart, Rewind, Save, Show, Squared, Step, Stop, Target, Pause, Top, Undo, Verdict, Zoom};
    &[
        ("Tuning", &[
            bind("- +", "learning rate, or mu", &[(Char('-'), Rate(Less)), (Char('+'), Rate(More)), (Char('='), Rate(More))]),
            bind("[ ]", "momentum", &[(Char('['), Momentum(Less)), (Char(']'), Momentum(More))]),
            bind("T", "race rates and momentums", &[(Char('T'), RaceRates)]).bar("race rates", 3),
            bind("c", "compare tries and branches", &[(Char('c'), Show(View::Tries))]).bar("compare", 4),
            bind("a", "switch algorithm", &[(Char('a'), Algorithm)]).bar("algorithm", 5),
            menu("hold or free a self-adjusting setting", Hold),
        ]),
        ("Moving", &[
            bind("↑↓", "choose a setting", UP_AND_DOWN).only(OVERVIEW).bar("setting", 2),
            bind("↑↓", "choose a badly predicted row", UP_AND_DOWN).only(&[Fit]).bar("row", 2),
            bind("↑↓", "choose a column", UP_AND_DOWN).only(&[Data]).bar("column", 2),
            bind("enter", "change its role or kind", ENTER).only(&[Data]).bar("change", 1),
            bind("↑↓", "choose a weight's row", UP_AND_DOWN).only(&[Weights]).bar("row", 2),
            bind("↑↓", "choose an input", UP_AND_DOWN).only(PROFILING).bar("input", 2),
            bind("↑↓", "choose a line", UP_AND_DOWN).only(LISTS).bar("choose", 3),
            bind(", .", "step the chosen setting", LESS_OR_MORE).only(OVERVIEW).bar("change", 2),
            bind("enter", "type or pick its value", ENTER).only(&[Overview, Inputs, Model]),
            bind(", .", "step the threshold", LESS_OR_MORE).only(&[Fit]).bar("threshold", 1),
            bind("enter", "open the row in view 6", ENTER).only(&[Fit]).bar("open", 2),
            bind("enter", "open it", ENTER).only(&[View::Tries, Race, View::Top]).bar("open", 1),
            bind("enter", "adopt its settings", ENTER).only(&[View::Rates]).bar("adopt", 1),
            bind("←→", "by epochs or by seconds", SIDEWAYS).only(LISTS),
            bind("←→", "go to an epoch", SIDEWAYS).only(&[Overview, Fit, State]).bar("scrub", 6),
            bind("←→", "choose a weight's column", SIDEWAYS).only(&[Weights]).bar("column", 2),
            bind("←→", "move the input", SIDEWAYS).only(PROFILING).bar("move", 1),
        ]),
        ("Lists", &[
            bind("*", "mark it, to compare", &[(Char('*'), Mark)]).only(TOP).bar("mark", 2),
            bind("del", "remove it, or those marked", &[(Delete, Remove)]).only(TOP).bar("remove", 4),
            menu("narrow by name, or just type", Narrow).only(TOP),
        ]),
        ("What if", &[
            menu("find the least answer", Action::WhatIf(WhatIf::Extreme { is_greatest: false })).only(PROFILING),
            menu("find the greatest answer", Action::WhatIf(WhatIf::Extreme { is_greatest: true })).only(PROFILING),
            menu("lock or unlock the input", Action::WhatIf(WhatIf::Lock)).only(PROFILING),
            menu("map the input against another", Action::WhatIf(WhatIf::Map)).only(PROFILING),
            menu("next worst row", Action::WhatIf(WhatIf::Worst(1))).only(PROFILING),
            menu("previous worst row", Action::WhatIf(WhatIf::Worst(-1))).only(PROFILING),
            menu("go to a row by its line", Action::WhatIf(WhatIf::Row)).only(PROFILING),
            menu("back to a typical row", Action::WhatIf(WhatIf::Typical)).only(PROFILING),
            menu("mean effects: partial dependence, ALE", MeanResponses).only(&[Inputs]),
        ]),
        ("Inside", &[
            bind("←→", "step through the row's pass", SIDEWAYS).only(INSIDE).bar("pass", 1),
            bind("↑↓", "choose a weight, and its unit", UP_AND_DOWN).only(INSIDE).bar("weight", 2),
            bind(", .", "previous or next row", LESS_OR_MORE).only(INSIDE).bar("row", 3),
            bind("enter", "edit the weight", ENTER).only(INSIDE).bar("edit", 2),
            menu("follow a row, by its number", Action::Inside(InsideAction::AskRow)).only(INSIDE),
            menu("look inside a unit", Action::Inside(InsideAction::AskUnit)).only(INSIDE),
            menu("surface: this weight across", Action::Inside(InsideAction::Axis(0))).only(INSIDE),
            menu("surface: this weight upwards", Action::Inside(InsideAction::Axis(1))).only(INSIDE),
            menu("surface: the plane of the path", Action::Inside(InsideAction::FitPlane)).only(INSIDE),
        ]),
        ("Training", &[
            bind("l L", "step of the lesson", &[(Char('l'), Action::Lesson(More)), (Char('L'), Action::Lesson(Less))]).bar("lesson", 1),
            bind("space", "pause, or continue", &[(Char(' '), Pause)]).only(RUN_OR_RACE).bar("pause", 1),
            bind("n", "take one epoch", &[(Char('n'), Step)]).bar("step", 7),
            bind("r", "restart, same weights", &[(Char('r'), Restart { new_weights: false })]).bar("restart", 5),
            bind("R", "restart, new weights", &[(Char('R'), Restart { new_weights: true })]),
            bind("i", "follow the advice", &[(Char('i'), FollowAdvice)]),
            menu("undo: back to the try before", Undo),
            menu("keep the try as a separate run", Keep),
        ]),
        ("Time", &[
            bind("p", "play the run back", &[(Char('p'), Play)]).only(RUN_OR_RACE).bar("play", 3),
            bind("b", "branch from the epoch on show", &[(Char('b'), Rewind)]).bar("branch here", 2),
            bind("z x", "zoom", &[(Char('z'), Zoom(More)), (Char('x'), Zoom(Less))]).only(CHARTS).bar("zoom", 9),
            menu("pan to earlier epochs", Pan(Less)).only(CHARTS),
            menu("pan to later epochs", Pan(More)).only(CHARTS),
        ]),
        ("Views", &[
            bind("1-7 tab", "change view", &[
                (Char('1'), Show(Overview)), (Char('2'), Show(Fit)), (Char('3'), Show(Weights)),
                (Char('4'), Show(State)), (Char('5'), Show(Data)), (Char('6'), Show(Inputs)),
                (Char('7'), Show(Inside)), (Tab, NextView(More)), (BackTab, NextView(Less)),
            ]),
            bind("f", "fill the window, pane by pane", &[(Char('f'), Fill)]).only(WITH_PANES).bar("fill", 7),
            bind("t", "next target or class", &[(Char('t'), Target)]).only(&[Overview, Fit, Inputs, Model]).bar("target", 3),
            bind("v", "the whole verdict", &[(Char('v'), Verdict)]),
            menu("log or linear axis", LogAxis).only(OVERVIEW),
            menu("RMSE or MSE", Squared).only(OVERVIEW),
        ]),
        ("Results", &[
            bind("e", "export the model", &[(Char('e'), Export)]).bar("export", 3),
            bind("w", "write the report", &[(Char('w'), Report)]).bar("report", 4),
            bind("A", "let auto search", &[(Char('A'), Auto)]).bar("auto", 4),
            menu("predict a file", Predict),
            menu("study sizes, algorithms or activations", Compare),
            menu("save the settings as a scenario", Save),
            menu("reload the scenario", Reload),
        ]),
        ("Leaving", &[
            bind("esc", "go back; nothing stops", &[(Esc, Back)]).only(EVERY).bar("back", 8),
            menu("the top: runs, files, presets", Top).only(RUN_OR_RACE),
            bind("d", "detach; training goes on", &[(Char('d'), Detach)]).only(RUN_OR_RACE).bar("detach", 5),
            bind("Q", "stop it, whoever began it", &[(Char('Q'), Stop)]).only(EVERY).bar("stop", 5),
            bind(":", "find any action by typing", &[(Char(':'), Action::Menu)]).only(EVERY).bar("menu", 1),
            bind("?", "help on the keys", &[(Char('?'), Help)]).only(EVERY).bar("help", 3),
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
    fn a_key_has_one_meaning_in_every_view() {
        let keys = || bindings().flat_map(|binding| binding.keys);
        for (code, meaning) in keys() {
            assert!(keys().all(|(other, action)| other != code || action == meaning), "{code}");
        }
    }

    #[test]
    fn there_are_about_thirty_keys_beside_those_for_moving() {
        let keys = bindings().flat_map(|binding| binding.keys);
        let mut typed: Vec<char> = keys.filter_map(|(code, _)| code.as_char()).collect();
        typed.retain(|key| !key.is_ascii_digit() && *key != '=');
        typed.sort_unstable();
        typed.dedup();
        assert!(typed.len() <= 32, "{typed:?}");
    }
}
