//! Events, from memory and through the command.

mod command;
mod network;
mod simulated;
