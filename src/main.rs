//! The `nntop` program.

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: nntop::Allocator = nntop::Allocator;

fn main() -> ExitCode {
    // Any use of faer's own threads would let their number change a result. This makes it panic.
    #[cfg(debug_assertions)]
    faer::disable_global_parallelism();
    nntop::command_line(std::env::args_os().skip(1).collect(), Vec::new()).into()
}
