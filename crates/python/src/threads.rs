//! Long work without the GIL, which Ctrl-C can stop.

use std::{
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{Mutex, PoisonError, mpsc},
    time::{Duration, Instant},
};

use pyo3::{exceptions::PyOSError, prelude::*};
use rayon::{ThreadPool, ThreadPoolBuilder};
use sensemble::Progress;

/// How long a loop may go without looking for a signal. Looking takes the GIL.
const DEAF: Duration = Duration::from_millis(100);

/// This process's threads. A forked child has none of its parent's, and would wait for them for ever.
pub fn pool(_: Python) -> PyResult<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &ThreadPool)>> = Mutex::new(None);
    let (mut pool, process) = (POOL.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    match *pool {
        Some((owner, pool)) if owner == process => Ok(pool),
        _ => {
            let threads =
                ThreadPoolBuilder::new().build().map_err(|cause| PyOSError::new_err(cause.to_string()))?;
            Ok(pool.insert((process, Box::leak(Box::new(threads)))).1)
        }
    }
}

/// Calls `step` with each number below `count`.
pub fn each(py: Python, count: usize, mut step: impl FnMut(usize) -> PyResult<()> + Send) -> PyResult<()> {
    py.detach(|| {
        let mut looked = Instant::now();
        for number in 0..count {
            step(number)?;
            if looked.elapsed() > DEAF {
                Python::attach(|py| py.check_signals())?;
                looked = Instant::now();
            }
        }
        Ok(())
    })
}

/// Runs a job on the pool. At each report of progress it waits for this thread, which alone hears signals.
///
/// On Ctrl-C, or an exception from `listener`, the job is unwound, which leaves its files as they were.
pub fn job<T: Send>(
    py: Python,
    listener: Option<Py<PyAny>>,
    work: impl FnOnce(&mut dyn FnMut(Progress)) -> Result<T, sensemble::Error> + Send,
) -> PyResult<T> {
    let pool = pool(py)?;
    let hear = |Progress { stage, done }| {
        Python::attach(|py| {
            py.check_signals()?;
            listener.iter().try_for_each(|listener| listener.call1(py, (stage, done)).map(drop))
        })
    };
    let mut outcome = None;
    py.detach(|| {
        let ((report, reports), (answer, answers)) = (mpsc::channel(), mpsc::channel::<PyResult<()>>());
        pool.in_place_scope(|scope| {
            let outcome = &mut outcome;
            scope.spawn(move |_| {
                let mut progress = |progress| {
                    if let Ok(Ok(Err(error))) = report.send(progress).map(|()| answers.recv()) {
                        resume_unwind(Box::new(error));
                    }
                };
                *outcome = Some(catch_unwind(AssertUnwindSafe(|| work(&mut progress))));
            });
            reports.iter().for_each(|progress| drop(answer.send(hear(progress))));
        });
    });
    match outcome.expect("the scope waits for the job") {
        Ok(done) => done.map_err(crate::errors::exception),
        Err(payload) => Err(*payload.downcast().unwrap_or_else(|panic| resume_unwind(panic))),
    }
}
