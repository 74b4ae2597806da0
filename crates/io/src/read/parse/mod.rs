//! What one piece of text means: a number, a time, a unit, a word for "no reading", a column's name.

pub mod names;
pub mod number;
pub mod time;
pub mod units;
pub mod words;
