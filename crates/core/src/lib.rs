//! What every other crate shares. It needs an allocator, but no operating system.

#![cfg_attr(not(any(feature = "std", test)), no_std)]

extern crate alloc;

mod calendar;
mod channel;
mod circle;
mod clock;
mod flag;
mod float;
pub mod kernels;
mod kind;
mod limits;
pub mod linalg;
pub mod packed;
mod place;
mod quantity;
mod random;
mod readings;
pub mod simd;
pub mod stats;
pub mod unit;
mod words;

pub use calendar::Calendar;
pub use channel::{Channel, Description};
pub use circle::{Circle, on_circle};
pub use clock::{Clock, Time};
pub use flag::Flag;
pub use kind::Kind;
pub use limits::Limits;
pub use place::Place;
pub use quantity::Quantity;
pub use random::Random;
pub use unit::Unit;
pub use words::Words;
