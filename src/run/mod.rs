//! Training as a user meets it: asked for, watched, steered, saved and compared.
//!
//! Each part uses only those above it.
//!
//! | Part | Its job |
//! | --- | --- |
//! | [`scenario`] | What to train, and the plan in which nothing is left open |
//! | [`protocol`] | What a trainer and its viewers say to each other |
//! | [`train`] | The one loop |
//! | [`store`] | A run's folder, its checkpoint and its socket |
//! | [`study`] | Many runs as one job: `compare` and `auto` |

pub mod protocol;
pub mod scenario;
pub mod store;
pub mod study;
pub mod train;
