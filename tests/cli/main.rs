//! The real binary, run as its users run it. One test program, so that it links once.

mod dashboard;
mod docs;
mod export;
mod formats;
mod kinds;
mod layers;
mod library;
mod limits;
mod remote;
mod report;
mod screen;
mod study;
mod support;
mod tables;
mod train;
