//! The real binary, run as its users run it. One test program, so that it links once.

mod screen;
mod support;

mod dashboard;

mod export;

mod remote;

mod report;

mod tables;

mod train;
