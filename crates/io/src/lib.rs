//! Files.

pub mod read;
