//! The protocols, through the simulator.

mod auctions;
mod costs;
mod deliveries;
mod elections;
mod properties;
mod support;
mod topologies;
mod wire;
