//! `nntop._core`: the public Rust API, under Python's calling conventions.
//!
//! Nothing is decided here. The package in `../nntop` gives these calls their documented form, and
//! `_core.pyi` there has their types.

mod call;
mod columns;
mod model;
mod training;

#[global_allocator]
static ALLOCATOR: nntop::Allocator = nntop::Allocator;

#[pyo3::pymodule]
mod _core {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::columns::Table;
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::training::{Fit, train};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// A message of the engine, with arguments in place of flags.
    #[pyfunction]
    fn in_python(text: &str, for_estimator: bool) -> String {
        nntop::in_python(text, for_estimator)
    }

    /// Runs the `nntop` command, and gives its exit code.
    #[pyfunction]
    fn command_line(py: Python, arguments: Vec<OsString>, launcher: Vec<OsString>) -> u8 {
        /// That of any Rust program after a panic, whose message has been printed.
        const PANICKED: u8 = 101;
        let run = || nntop::command_line(arguments, launcher);
        py.detach(|| std::panic::catch_unwind(run).unwrap_or(PANICKED))
    }
}
