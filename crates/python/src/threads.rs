//! Long work without the GIL, which Ctrl-C can stop.

use std::{
    sync::{
        Mutex, PoisonError,
        mpsc::{self, RecvTimeoutError},
    },
    time::{Duration, Instant},
};

use pyo3::{exceptions::PyOSError, prelude::*};
use rayon::{ThreadPool, ThreadPoolBuilder};
use sensemble::{Progress, io::Stop};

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

/// Runs a job on the pool, while this thread, which alone hears signals, waits and passes on its progress.
///
/// On Ctrl-C, or an exception from `listener`, it requests the `stop` that the job must heed.
pub fn job<T: Send>(
    py: Python,
    stop: &Stop,
    listener: Option<Py<PyAny>>,
    work: impl FnOnce(&mut dyn FnMut(Progress)) -> Result<T, sensemble::Error> + Send,
) -> PyResult<T> {
    let pool = pool(py)?;
    let hear = |progress: Option<Progress>| {
        Python::attach(|py| {
            py.check_signals()?;
            let mut calls = listener.iter().zip(progress);
            calls.try_for_each(|(listener, Progress { stage, done })| {
                listener.call1(py, (stage, done)).map(drop)
            })
        })
    };
    let (mut outcome, mut heard) = (None, Ok(()));
    py.detach(|| {
        let ((report, reports), (answer, answers)) = (mpsc::channel(), mpsc::channel());
        pool.in_place_scope(|scope| {
            let outcome = &mut outcome;
            // The job waits for each answer, so a listener stops it just where it raises.
            scope.spawn(move |_| {
                *outcome = Some(work(&mut |progress| _ = report.send(progress).map(|()| answers.recv())))
            });
            loop {
                let progress = match reports.recv_timeout(DEAF) {
                    Err(RecvTimeoutError::Disconnected) => break,
                    progress => progress.ok(),
                };
                if heard.is_ok() {
                    heard = hear(progress).inspect_err(|_| stop.request());
                }
                progress.into_iter().for_each(|_| _ = answer.send(()));
            }
        });
    });
    heard?;
    outcome.expect("the scope waits for the job").map_err(crate::errors::exception)
}
