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
    Race,
    /// A model without a run.
    Model,
    Top,
}

impl View {
    /// In the order of the tabs.
    pub const OF_A_RUN: [Self; 6] =
        [Self::Overview, Self::Fit, Self::Weights, Self::State, Self::Data, Self::Inputs];

    /// Of a run's view, what its tab says.
    pub fn title(self) -> &'static str {
        match self {
            Self::Overview => "Overview",
            Self::Fit => "Fit",
            Self::Weights => "Weights",
            Self::State => "State",
            Self::Data => "Data",
            Self::Inputs => "Inputs",
            Self::Race => "Race",
            Self::Model => "Model",
            Self::Top => "Top",
        }
    }
}

/// What a key does. The table in `keys` has a line of help for each.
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
    Pace(StepDirection),
    /// Chooses another line of the settings pane.
    Select(StepDirection),
    /// Steps the chosen setting.
    Nudge(StepDirection),
    /// Asks for the chosen setting's value.
    Type,
    Hold,
    NextTry(StepDirection),
    Undo,
    Keep,
    FollowAdvice,
    /// Moves the cursor along the epochs.
    Cursor(StepDirection),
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
    /// Moves the cursor among the weights.
    Cell {
        down: isize,
        right: isize,
    },
    Scroll(isize),
    WhatIf(WhatIf),
    MeanResponses,
    Verdict,
    Export,
    Report,
    Predict,
    Compare,
    Auto,
    Save,
    Top,
    Reload,
    /// Opens a list's chosen line.
    Open,
    Mark,
    Remove,
    /// Begins to filter a list by name.
    Narrow,
    Back,
    Help,
    Detach,
    Stop,
    Quit,
}

/// What a key does in the profiler.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WhatIf {
    /// Moves the chosen input by this many steps.
    Move(f64),
    Type,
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
