//! What a key can do, and the views that it can do it in.

use crate::setting::StepDirection;

/// What is on the screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum View {
    #[default]
    Overview,
    Fit,
    Weights,
    State,
    Data,
    Inputs,
    Inside,
    /// A run's tries and branches, compared.
    Tries,
    /// A race of rates from a run's present weights.
    Rates,
    Race,
    /// A model without a run.
    Model,
    Top,
}

impl View {
    /// In the order of the tabs.
    pub const OF_A_RUN: [Self; 7] = [
        Self::Overview,
        Self::Fit,
        Self::Weights,
        Self::State,
        Self::Data,
        Self::Inputs,
        Self::Inside,
    ];

    /// Whether it is one of a run's, with a tab or without.
    pub fn is_of_a_run(self) -> bool {
        !matches!(self, Self::Race | Self::Model | Self::Top)
    }

    /// Of a run's view, what its tab says.
    pub fn title(self) -> &'static str {
        match self {
            Self::Overview => "Overview",
            Self::Fit => "Fit",
            Self::Weights => "Weights",
            Self::State => "State",
            Self::Data => "Data",
            Self::Inputs => "Inputs",
            Self::Inside => "Inside",
            Self::Tries => "Compare",
            Self::Rates => "Race of rates",
            Self::Race => "Race",
            Self::Model => "Model",
            Self::Top => "Top",
        }
    }
}

/// What a key or a line of the menu does. The table in `keys` has a line of help for each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Show(View),
    NextView(StepDirection),
    /// Pauses, or goes on.
    Pause,
    /// Takes one epoch.
    Step,
    Restart {
        new_weights: bool,
    },
    Algorithm,
    Rate(StepDirection),
    Momentum(StepDirection),
    /// Steps the chosen value, such as a setting.
    Nudge(StepDirection),
    Hold,
    /// Races rates and momentums around the present ones.
    RaceRates,
    Undo,
    Keep,
    FollowAdvice,
    Play,
    Zoom(StepDirection),
    Pan(StepDirection),
    LogAxis,
    /// Charts the MSE or its root.
    Squared,
    /// Lets the next pane fill the window.
    Fill,
    Rewind,
    /// Shows the next target or class.
    Target,
    /// Moves this many lines down, in whatever the view lists.
    Scroll(isize),
    /// Moves sideways: along the epochs, the weights or an input's range.
    Across(StepDirection),
    WhatIf(WhatIf),
    MeanResponses,
    Inside(InsideAction),
    /// Goes to the next step of the lesson, or to the one before.
    Lesson(StepDirection),
    Verdict,
    Export,
    Report,
    Predict,
    Compare,
    Auto,
    Save,
    Top,
    Reload,
    /// Opens what is chosen: a line of a list, or the prompt for a value.
    Open,
    Mark,
    Remove,
    /// Begins to filter a list by name.
    Narrow,
    Back,
    Help,
    /// Opens the menu of every action.
    Menu,
    Detach,
    Stop,
    Quit,
}

impl Action {
    /// What tells it from the others on its line of the help.
    pub fn variant(self) -> Option<&'static str> {
        let either = |direction, [down, up]: [_; 2]| {
            Some(if direction == StepDirection::Up { up } else { down })
        };
        match self {
            Self::Show(View::Tries) => None,
            Self::Show(view) => Some(view.title()),
            Self::Rate(way) | Self::Momentum(way) | Self::Nudge(way) => either(way, ["down", "up"]),
            Self::Lesson(way) => either(way, ["back", "next"]),
            Self::Zoom(way) => either(way, ["out", "in"]),
            _ => None,
        }
    }
}

/// What can be asked of the profiler.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WhatIf {
    Lock,
    Extreme {
        is_greatest: bool,
    },
    Map,
    /// Asks for a row of the data to go to.
    Row,
    /// Goes this far along the list of the worst rows.
    Worst(isize),
    Typical,
}

/// What can be asked of the Inside view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InsideAction {
    AskRow,
    AskUnit,
    /// Follows this training row.
    Row(usize),
    /// Chooses the weight at this place in the network's vector.
    Choose(usize),
    /// Gives the chosen weight this value.
    Set(f64),
    /// Lays the chosen weight along the surface's first or second axis.
    Axis(usize),
    /// Lays the surface on the plane that best holds the paths.
    FitPlane,
}
