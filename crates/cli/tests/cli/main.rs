//! The command, as a user calls it.

mod amoeba;
mod calibrate;
mod checks;
mod classes;
mod config;
mod demo;
mod events;
mod laboratory;
mod later;
mod refusals;
mod released_api;
mod results;
mod review;
mod saved;
mod simulate;
mod specialists;
mod state;
mod support;
