//! Runs and studies for the eye.
//!
//! `view` decides what is worth showing, as plain data. [`report`] draws that as pictures, and
//! `tui` in a terminal.

pub mod report;
#[cfg(feature = "cli")]
pub mod tui;
pub mod view;
