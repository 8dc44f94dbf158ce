//! Turns an allocation that fails, as under `ulimit -v`, into `unknown` in place of an abort.
#![expect(
    unsafe_code,
    reason = "an allocator cannot be written or tuned without it"
)]

use scoopc::{Limits, Verdict};
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

/// For the watchdog to give its report, which it may lack the memory for.
const PATIENCE: Duration = Duration::from_secs(2);

static HAS_FAILED: AtomicBool = AtomicBool::new(false);

#[global_allocator]
static ALLOCATOR: Watched = Watched;

struct Watched;

pub fn has_failed() -> bool {
    HAS_FAILED.load(Ordering::Relaxed)
}

#[inline]
fn checked(block: *mut u8) -> *mut u8 {
    if block.is_null() {
        give_up();
    }
    block
}

#[cold]
fn give_up() -> ! {
    HAS_FAILED.store(true, Ordering::Relaxed);
    std::thread::sleep(PATIENCE);
    std::process::exit(Verdict::Unknown.exit_code().into())
}

// SAFETY: each method passes its caller's promises on to the system's allocator, and none unwinds.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        checked(unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        checked(unsafe { System.realloc(block, layout, size) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

/// glibc sets aside 64 MiB of address space for each thread. Where that is limited, all share one arena.
pub fn spare_address_space() {
    if Limits::address_space_limit().is_some() {
        // SAFETY: it takes two numbers, and no other thread has started.
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        unsafe {
            libc::mallopt(libc::M_ARENA_MAX, 1)
        };
    }
}
