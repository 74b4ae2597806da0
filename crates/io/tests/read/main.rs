//! Each form of export, as a small file with its right values.

mod around;
mod clocks;
mod codes;
mod containers;
mod headers;
mod joining;
mod numbers;
mod refusals;
mod round_trip;
mod sections;
mod shapes;
mod steps;
mod streaming;
mod support;
mod times;
mod waves;
