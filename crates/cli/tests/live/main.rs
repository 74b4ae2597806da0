//! `serve` and `replay`, with real `mosquitto` and `nats-server` that each test starts on free loopback ports.

mod access;
mod brokers;
mod cluster;
mod crashes;
mod credentials;
mod jetstream;
mod limits;
mod mesh;
mod mishaps;
mod outputs;
mod replaying;
mod serving;
mod support;
