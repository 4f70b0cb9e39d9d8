//! The real binary, run as its users run it. One test program, so that it links once.

mod auto;
mod circles;
mod dashboard;
mod docs;
mod export;
mod fits;
mod formats;
mod keeping;
mod kinds;
mod layers;
mod library;
mod limits;
mod made_up;
mod optimise;
mod pipelines;
mod remote;
mod report;
mod scores;
mod screen;
mod series;
mod study;
mod support;
mod tables;
mod train;
mod uncertainty;
mod workbench;
