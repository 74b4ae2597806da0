//! What one site takes. Whatever passes a limit is counted and dropped, and stops nothing.

/// Bytes in a payload.
pub const PAYLOAD: usize = 256 << 10;
/// Readings in a message.
pub const READINGS: usize = 20_000;
/// Bytes in a channel's name, a unit or a label.
pub const NAME: usize = 256;
/// Bytes of `--memory` that each channel stands for, which by default allows 2,000. Targets take half.
pub const MEMORY_PER_CHANNEL: usize = 128_000;
/// Channels times steps that may wait for the watermark. Past it the oldest step closes early.
pub const OPEN_CELLS: usize = 1 << 19;
/// Bytes of messages that may wait for the engine.
pub const QUEUE: usize = 16 << 20;
