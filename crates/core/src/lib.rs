//! What every other crate shares. It needs an allocator, but no operating system.

#![cfg_attr(not(test), no_std)]

extern crate alloc;

mod clock;
mod flag;

pub use clock::{Clock, Time};
pub use flag::Flag;
