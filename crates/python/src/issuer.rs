//! Which model a ticket is from. Another would learn nonsense from it, or find parts of it missing.

use std::sync::atomic::{AtomicU64, Ordering};

use pyo3::PyResult;

use crate::errors::refusal;

/// It is not saved, so that equal models give equal files. The default stands for one that was loaded.
#[derive(Clone, Copy, Default)]
pub struct Issuer(Option<u64>);

impl Issuer {
    pub fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(Some(NEXT.fetch_add(1, Ordering::Relaxed)))
    }

    pub fn accept(self, of_ticket: Self) -> PyResult<()> {
        match self.0.zip(of_ticket.0) {
            Some((own, other)) if own != other => Err(Self::stranger()),
            _ => Ok(()),
        }
    }

    pub fn stranger() -> pyo3::PyErr {
        refusal("this ticket is another model's, or from before `fit`. Settle it with the one that issued it")
    }
}
