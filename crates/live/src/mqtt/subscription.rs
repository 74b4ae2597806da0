//! Which topics a site listens on.

use super::options::MqttOptions;
use crate::decode::{LABELS, ROWS};

/// Where Home Assistant says that it has started.
pub const HOME_ASSISTANT: &str = "homeassistant/status";

pub struct Subscription {
    root: String,
    /// The user's, and then those for the site's own inputs.
    pub filters: Vec<String>,
}

impl Subscription {
    pub fn new(options: &MqttOptions) -> Self {
        let root = options.name.root();
        let mut filters = if options.topics.is_empty() { vec!["#".into()] } else { options.topics.clone() };
        let own = [
            (format!("{root}{LABELS}#"), format!("{root}{LABELS}a/b")),
            (format!("{root}replay/#"), format!("{root}{ROWS}/1/2/3")),
        ];
        let status = options.home_assistant.then(|| (HOME_ASSISTANT.into(), HOME_ASSISTANT.into()));
        for (filter, example) in own.into_iter().chain(status) {
            // A broker may send a message once for each filter that it matches.
            if !filters.iter().any(|given| matches(&example, given)) {
                filters.push(filter);
            }
        }
        Self { root, filters }
    }

    /// A broker also sends our own outputs back, and keeps a session's earlier subscriptions.
    pub fn wants(&self, topic: &str) -> bool {
        let is_input = |own: &str| own.starts_with(LABELS) || own.starts_with("replay/");
        let is_echo =
            topic.starts_with("sensemble/") && !topic.strip_prefix(&self.root).is_some_and(is_input);
        !is_echo && self.filters.iter().any(|filter| matches(topic, filter))
    }
}

/// Whether a subscription to `filter`, which may be a shared one, brings the messages of `topic`.
fn matches(topic: &str, filter: &str) -> bool {
    let shared = filter.strip_prefix("$share/").and_then(|rest| rest.split_once('/'));
    filter == "#" || rumqttc::matches(topic, shared.map_or(filter, |(_, filter)| filter))
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn a_shared_subscription_brings_the_topics_of_its_filter() {
        assert!(matches("plant/heat", "$share/workers/plant/#"));
        assert!(!matches("house/heat", "$share/workers/plant/#"));
    }
}
