//! What every other crate shares. It needs an allocator, but no operating system.

#![cfg_attr(not(any(feature = "std", test)), no_std)]

extern crate alloc;

mod clock;
mod flag;
mod float;
pub mod kernels;
pub mod linalg;
pub mod packed;
mod random;
pub mod simd;
pub mod stats;

pub use clock::{Clock, Time};
pub use flag::Flag;
pub use random::Random;
