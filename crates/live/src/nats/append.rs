//! Compare-and-set on a subject, which both the leases and the output rest on.

use async_nats::jetstream::{Context, message::PublishMessage};

use super::connect::Fallible;

/// Stores `message` if the subject's last one is at the place `last`, or is none and `last` is 0. Gives its place.
///
/// A cluster of nats-server 2.9 checks the expected place before it replicates a message, and not again, so it
/// would store two that come together. It does check ids in the order of its log, and both have the same one.
pub async fn append_after(
    context: Context,
    subject: String,
    last: u64,
    message: PublishMessage,
) -> Fallible<u64> {
    let message = message.expected_last_subject_sequence(last).message_id(format!("{subject}:{last}"));
    let stored = context.send_publish(subject, message).await?.await?;
    if stored.duplicate { Err("another worker wrote first".into()) } else { Ok(stored.sequence) }
}
