//! Trains small and medium neural networks on tables.

pub mod data;

pub mod knob;

pub mod net;

pub mod optim;

pub mod text;

pub mod watch;
