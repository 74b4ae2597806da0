//! The sites that a worker shares in: those that it was given, or else all that have messages.

use std::{collections::BTreeSet, time::Duration};

use futures_util::StreamExt;
use tokio::time::Instant;

use super::{cluster::Cluster, connect::Fallible, input::PREFIX};
use crate::SiteName;

const MOST_SITES: usize = 256;
const RELIST_EVERY: Duration = Duration::from_secs(60);

pub struct Sites {
    pub names: BTreeSet<SiteName>,
    are_given: bool,
    /// When the input's subjects were last listed, and how many there were.
    listed: Option<(Instant, u64)>,
    /// How many of them no worker reads.
    unread: usize,
}

impl Sites {
    pub fn new(given: &[SiteName]) -> Self {
        Self { names: given.iter().cloned().collect(), are_given: !given.is_empty(), listed: None, unread: 0 }
    }

    /// Fails if the input stream does not answer, even when the sites are given.
    pub async fn refresh(&mut self, cluster: &Cluster) -> Fallible<()> {
        let subjects = cluster.input.get_info().await?.state.subjects_count;
        // A long list is asked for less often.
        let pause = Duration::from_millis(subjects).min(RELIST_EVERY);
        let is_stale =
            |(at, count): (Instant, u64)| at.elapsed() > if count == subjects { RELIST_EVERY } else { pause };
        if !self.are_given && self.listed.is_none_or(is_stale) {
            self.list(cluster).await?;
            self.listed = Some((Instant::now(), subjects));
        }
        Ok(())
    }

    async fn list(&mut self, cluster: &Cluster) -> Fallible<()> {
        let mut subjects = cluster.input.info_with_subjects(format!("{PREFIX}>")).await?;
        let (mut names, mut unread, mut example) = (BTreeSet::new(), 0, String::new());
        while let Some((subject, _)) = subjects.next().await.transpose()? {
            let site = subject.strip_prefix(PREFIX).and_then(|rest| rest.split_once('.'));
            let stray = match site.map(|(site, _)| site.parse::<SiteName>()) {
                Some(Ok(site)) => {
                    names.insert(site);
                    (names.len() > MOST_SITES)
                        .then(|| names.pop_last())
                        .flatten()
                        .map(|last| format!("{PREFIX}{last}.>"))
                }
                _ => Some(subject),
            };
            if let Some(stray) = stray {
                (unread, example) = (unread + 1, stray);
            }
        }
        if unread > 2 * self.unread {
            log::warn!(
                "No worker reads '{example:.200}' ({unread} such subjects). Publish on {PREFIX}SITE.TOPIC, \
                 for up to {MOST_SITES} sites whose names are letters, digits, - and _"
            );
            self.unread = unread;
        }
        self.names = names;
        Ok(())
    }
}
