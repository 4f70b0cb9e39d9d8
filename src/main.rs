//! The `nntop` program.

use std::alloc::{GlobalAlloc, Layout, System};
use std::process::ExitCode;

/// The system's allocator, which on failure ends the program with a message. Left alone, the
/// libraries would panic or abort.
struct Allocator;

#[global_allocator]
static ALLOCATOR: Allocator = Allocator;

fn or_exit(memory: *mut u8) -> *mut u8 {
    if memory.is_null() {
        // Nothing here may allocate.
        let message = "error: out of memory; allow more, or use fewer rows, units or --threads\n";
        rustix::io::write(std::io::stderr(), message.as_bytes()).ok();
        signal_hook::low_level::exit(1);
    }
    memory
}

// SAFETY: each call is passed on to the system's allocator as it came, and its result passed back.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        or_exit(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        or_exit(unsafe { System.realloc(memory, layout, size) })
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        unsafe { System.dealloc(memory, layout) }
    }
}

fn main() -> ExitCode {
    // Any use of faer's own threads would let their number change a result. This makes it panic.
    #[cfg(debug_assertions)]
    faer::disable_global_parallelism();
    nntop::command_line(std::env::args_os().skip(1).collect(), Vec::new()).into()
}
