//! `auto`: a study whose entries are recipes, and whose jobs are proposed round by round.
//!
//! 1. Every recipe is fitted on the first folds of the rows that are not test rows.
//! 2. Those that may be of use in a blend go on to the other folds.
//! 3. Those with a share in the blend get final members, fitted to all those rows.
//!
//! Each job fits one member (`fitting`), and each round follows from the jobs before it (`rounds`).
//! The members then go into a library, whose blend becomes an ordinary run in the study's folder.
//! Under `--distil`, one net first takes the blend's place (`distilling`).

mod distilling;
mod fitting;
mod rounds;
