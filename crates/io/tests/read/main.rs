//! Each form of export, as a small file with its right values.

mod around;
mod containers;
mod joining;
mod numbers;
mod refusals;
mod round_trip;
mod shapes;
mod steps;
mod streaming;
mod support;
mod times;
mod waves;
