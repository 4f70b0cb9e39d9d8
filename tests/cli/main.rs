//! The real binary, run as its users run it.

mod dashboard;
mod remote;
mod report;
mod screen;
mod study;
mod support;
mod tables;
mod train;
