//! Trains small and medium neural networks on tables.

// Each module uses only those above it.

pub mod text;
pub mod watch;

pub mod knob;
pub mod stored;

pub mod data;
pub mod net;
pub mod optim;

pub mod learn;

pub mod model;

pub mod export;

pub mod scenario;

pub mod protocol;

pub mod train;

pub mod run;

pub mod study;

pub mod view;

pub mod report;
pub mod tui;

pub mod cli;
