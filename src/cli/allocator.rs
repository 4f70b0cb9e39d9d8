//! Ends the command with a message when memory runs out. Left alone, it would panic or abort.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering};

/// The system's allocator, for any program that may become the `nntop` command.
pub struct Allocator;

static ENDS_PROCESS: AtomicBool = AtomicBool::new(false);

/// Until this is called a failure is passed on, as the process may be a user's Python.
pub fn end_process_on_failure() {
    ENDS_PROCESS.store(true, Ordering::Relaxed);
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    share_one_arena_under_a_limit();
}

/// glibc sets 64 MB of addresses aside for each thread, and `ulimit -v` counts those as memory.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn share_one_arena_under_a_limit() {
    use std::ffi::c_int;
    const M_ARENA_MAX: c_int = -8;
    unsafe extern "C" {
        safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
    }
    if rustix::process::getrlimit(rustix::process::Resource::As).current.is_some() {
        mallopt(M_ARENA_MAX, 1);
    }
}

fn or_exit(memory: *mut u8) -> *mut u8 {
    if memory.is_null() && ENDS_PROCESS.load(Ordering::Relaxed) {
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
