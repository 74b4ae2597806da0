//! Turns the panics that damaged files can cause into refusals.
//!
//! `parquet` and `calamine` index by what a file says, and so does a learner on trial as its state loads. Catching their panics
//! changes nothing in the process, whose own hook still reports each one unless it calls [`hush_caught_panics`].

use std::{
    panic::{self, AssertUnwindSafe},
    sync::{
        Once,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
};

/// The calls of [`caught`] that are under way. Their work spreads over threads, so this is no thread's own.
static CATCHING: AtomicUsize = AtomicUsize::new(0);

/// What `work` gives, or the message that it panicked with. The caller must drop whatever it was changing.
pub(crate) fn caught<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    CATCHING.fetch_add(1, SeqCst);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    CATCHING.fetch_sub(1, SeqCst);
    outcome.map_err(|payload| match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast_ref::<&str>().copied().unwrap_or("no cause given").into(),
    })
}

/// Keeps the panic hook from reporting what is about to become a refusal.
///
/// The hook belongs to the whole process, so only a program should call this, and never a library.
pub fn hush_caught_panics() {
    static HUSH: Once = Once::new();
    HUSH.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if CATCHING.load(SeqCst) == 0 {
                report(panic);
            }
        }));
    });
}
