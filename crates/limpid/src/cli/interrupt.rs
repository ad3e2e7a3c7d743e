//! Holds back an interrupt while temporary files exist, and lets it end the process once they are gone.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};
use signal_hook::flag;

struct Signals {
    /// Whether a signal ends the process at once.
    immediate: Arc<AtomicBool>,
    /// The signal that was held back, or 0.
    pending: Arc<AtomicUsize>,
    guards: Mutex<usize>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let immediate = Arc::new(AtomicBool::new(true));
    let pending = Arc::default();
    // Without a handler, a signal only has its usual effect.
    for signal in [SIGINT, SIGTERM] {
        let _ = flag::register_conditional_default(signal, Arc::clone(&immediate));
        let _ = flag::register_usize(signal, Arc::clone(&pending), signal as usize);
    }
    // A write past the limit on file size then fails like any other.
    let _ = flag::register(SIGXFSZ, Arc::default());
    Signals { immediate, pending, guards: Mutex::new(0) }
});

/// Interrupts wait until the last of these is dropped.
pub struct Deferred(());

pub fn defer() -> Deferred {
    *SIGNALS.guards.lock().unwrap_or_else(PoisonError::into_inner) += 1;
    SIGNALS.immediate.store(false, SeqCst);
    Deferred(())
}

/// Whether work should stop, so that the guards are dropped.
pub fn is_pending() -> bool {
    SIGNALS.pending.load(SeqCst) != 0
}

impl Drop for Deferred {
    fn drop(&mut self) {
        let mut guards = SIGNALS.guards.lock().unwrap_or_else(PoisonError::into_inner);
        *guards -= 1;
        if *guards == 0 {
            SIGNALS.immediate.store(true, SeqCst);
            if is_pending() {
                let _ = signal_hook::low_level::emulate_default_handler(SIGNALS.pending.load(SeqCst) as i32);
            }
        }
    }
}
