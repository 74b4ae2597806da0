//! Feeds a live site mutated messages, one on each line: a topic, a space and a payload.
//! Any of them may be dropped, but none may stop the site or put its steps out of order.

use sensemble_live::{Message, Site, SiteOptions, TICK};

const NOW: i64 = 1_706_695_200_000_000;

pub fn fuzz(bytes: &[u8]) {
    let mut options = SiteOptions::default();
    options.step = (bytes.len() % 2 == 0).then_some(60_000_000);
    options.time_zone = (bytes.len() % 3 == 0).then(|| "Europe/Berlin".into());
    options.learning.targets.extend((bytes.len() % 5 == 0).then(|| "lab".into()));
    let mut site = Site::new("sensemble/".into(), &options, None).expect("the options are sound");
    let messages = bytes.split(|&byte| byte == b'\n').zip(0..).filter_map(|(line, at)| {
        let (topic, payload) = line.split_at(line.iter().position(|&byte| byte == b' ')?);
        Some(Message { received: NOW + at * 20_000_000, topic: str::from_utf8(topic).ok()?, payload })
    });
    let mut last = None;
    for message in messages.chain([Message { received: NOW + 86_400_000_000, topic: TICK, payload: b"" }]) {
        let taken = site.take(message, &mut |step| {
            assert!(last.replace(step.time) < Some(step.time));
            serde_json::to_vec(&step).expect("a step is JSON");
        });
        taken.expect("no message stops a site");
    }
}
