//! The real binary, run as its users run it. One test program, so that it links once.

mod dashboard;
mod export;
mod kinds;
mod remote;
mod report;
mod screen;
mod study;
mod support;
mod tables;
mod train;
