//! What every driver needs of the process: a runtime, the time, signals and patience.

use std::time::Duration;

use sensemble::Time;

use crate::{Error, Result};

/// Runs `job` to its end. One thread does all the I/O, and sites have threads of their own.
pub fn block_on<T>(job: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(Error::Runtime)?;
    let outcome = runtime.block_on(job);
    // A name lookup that hangs must not hold up the exit.
    runtime.shutdown_background();
    outcome
}

/// Microseconds since 1970.
pub fn now() -> Time {
    jiff::Timestamp::now().as_microsecond()
}

/// Takes over SIGTERM and SIGINT at once, and resolves when either comes.
pub(crate) fn stop_signal() -> Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let listen = |kind| signal(kind).map_err(Error::Runtime);
        let (mut terminate, mut interrupt) =
            (listen(SignalKind::terminate())?, listen(SignalKind::interrupt())?);
        Ok(async move {
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
            }
        })
    }
    #[cfg(not(unix))]
    Ok(async { _ = tokio::signal::ctrl_c().await })
}

/// How long to wait after `failures` in a row: doubling up to half a minute, and spread out so that clients
/// do not all return together.
pub(crate) fn back_off(failures: u32) -> Duration {
    let longest = Duration::from_millis(100 << failures.min(9)).min(Duration::from_secs(30));
    longest.mul_f64(0.5 + fastrand::f64() / 2.0)
}

/// A name that no other process has.
pub(crate) fn unique_name() -> String {
    std::iter::repeat_with(fastrand::alphanumeric).take(12).collect()
}
