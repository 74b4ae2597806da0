//! Ending a job early, from another thread.

use std::{
    io::{self, Read, Seek, SeekFrom},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use crate::read::ReadError;

/// A request to stop, which all its clones share. A job that hears it fails, and leaves every file as it was.
#[derive(Clone, Debug, Default)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    /// Asks the job to stop.
    pub fn request(&self) {
        self.0.store(true, Relaxed);
    }

    /// Fails once that has been asked.
    pub fn check(&self) -> Result<(), ReadError> {
        match self.0.load(Relaxed) {
            true => Err(ReadError::new("the job was asked to stop", "no file has changed")),
            false => Ok(()),
        }
    }
}

/// Bytes that fail on a [`Stop`], for a library that decodes all of them in one call.
#[derive(Clone)]
pub(crate) struct Stoppable<'a, R>(pub R, pub &'a Stop);

impl<R: Read> Read for Stoppable<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.check().map_err(io::Error::other)?;
        self.0.read(buffer)
    }
}

impl<R: Seek> Seek for Stoppable<'_, R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}
