//! Appends a replay to a site's log.

use bytes::Bytes;

use super::{connect::Cluster, input::subject};
use crate::{Access, Error, Result, SiteName, replay::Replay, runtime};

const MOST_FAILURES: u32 = 12;

/// Sends `replay` to the site `name`, and tells `progress` the share that is done.
///
/// Each message is stored before the next is sent, so none overtakes another. One that is stored twice is a repeat
/// to the site.
pub fn replay(
    replay: &mut Replay,
    access: &Access,
    replicas: Option<usize>,
    name: &SiteName,
    progress: &mut dyn FnMut(f64),
) -> Result<()> {
    runtime::block_on(async {
        let Cluster { context, .. } = Cluster::join(access, replicas).await?;
        while let Some(parcel) = replay.next().await {
            let (subject, payload) =
                (subject(name, &format!("sensemble/{}", parcel.topic)), Bytes::from(parcel.payload));
            let mut failures = 0;
            while let Err(cause) =
                async { context.publish(subject.clone(), payload.clone()).await?.await }.await
            {
                if failures == MOST_FAILURES {
                    return Err(Error::Refused(format!(
                        "JetStream stores no more: {cause}. Check the servers and their disks"
                    )));
                }
                tokio::time::sleep(runtime::back_off(failures.min(4))).await;
                failures += 1;
            }
            progress(replay.done());
        }
        Ok(())
    })
}
