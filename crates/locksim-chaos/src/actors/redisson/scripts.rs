//! How Redisson runs a script: by its hash, with `WAIT` behind it, and again if that fails.

use std::cell::RefCell;
use std::collections::BTreeMap;

use locksim_world::NodeId;

use crate::actors::link::{Frame, text};
use crate::actors::routes::Target;
use crate::actors::{Failure, Link};

pub(super) struct Scripts<'a> {
    link: &'a Link,
    /// Each master's count of replicas. A count of zero is never looked at again.
    replicas: RefCell<BTreeMap<NodeId, u64>>,
    /// The hash of each script that a node has been given.
    loaded: RefCell<Vec<(NodeId, &'static str, String)>>,
}

impl<'a> Scripts<'a> {
    pub fn new(link: &'a Link) -> Self {
        Self { link, replicas: RefCell::default(), loaded: RefCell::default() }
    }

    async fn replica_count(&self, node: NodeId) -> Result<u64, Failure> {
        if let Some(&count) = self.replicas.borrow().get(&node) {
            return Ok(count);
        }
        let info = self.link.ask(node, &[b"INFO", b"replication"]).await?;
        let count = text(&info)
            .lines()
            .find_map(|line| line.strip_prefix("connected_slaves:")?.parse().ok());
        // A replica's count says nothing of the master that its redirection will lead to.
        if text(&info).contains("role:master") {
            self.replicas.borrow_mut().insert(node, count.unwrap_or(0));
        }
        Ok(count.unwrap_or(0))
    }

    async fn hash_of(&self, script: &'static str, node: NodeId) -> Result<String, Failure> {
        if let Some((.., hash)) =
            self.loaded.borrow().iter().find(|(n, s, _)| (*n, *s) == (node, script))
        {
            return Ok(hash.clone());
        }
        let hash =
            text(&self.link.ask(node, &[b"SCRIPT", b"LOAD", script.as_bytes()]).await?).to_owned();
        self.loaded.borrow_mut().push((node, script, hash.clone()));
        Ok(hash)
    }

    /// Runs a script with `WAIT` behind it. Only a count of zero fails it.
    pub async fn eval(
        &self,
        script: &'static str,
        keys: &[Vec<u8>],
        args: &[String],
        resends: bool,
    ) -> Result<Frame, Failure> {
        let once = async |target: Target| {
            // A failure before the script is sent is as harmless as a refused connection.
            let unsent =
                |failure| if failure == Failure::Unanswered { Failure::Refused } else { failure };
            let wanted = self.replica_count(target.node).await.map_err(unsent)?;
            let (hash, count) =
                (self.hash_of(script, target.node).await.map_err(unsent)?, keys.len().to_string());
            let head = [b"EVALSHA", hash.as_bytes(), count.as_bytes()];
            let words: Vec<&[u8]> = head
                .into_iter()
                .chain(keys.iter().map(Vec::as_slice))
                .chain(args.iter().map(String::as_bytes))
                .collect();
            let (reply, reached) =
                self.link.write(target, &words, wanted, self.link.tuning.sync_timeout).await?;
            if reached.is_some_and(|reached| reached.unsigned_abs() != wanted) {
                self.replicas.borrow_mut().remove(&target.node);
            }
            if reached == Some(0) && self.link.tuning.checks_sync {
                Err(Failure::NotReplicated)
            } else {
                Ok(reply)
            }
        };
        let attempt = async |target: Target| match once(target).await {
            Err(Failure::Error(error)) if error.starts_with("NOSCRIPT") => {
                self.loaded.borrow_mut().retain(|(node, ..)| *node != target.node);
                once(target).await
            }
            outcome => outcome,
        };
        self.link.persist(&keys[0], resends, attempt).await
    }

    /// Repeats an operation that no replica acknowledged.
    pub async fn until_replicated<T>(
        &self,
        operation: impl AsyncFn() -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        for _ in 0..self.link.tuning.retry_attempts {
            match operation().await {
                Err(Failure::NotReplicated) => {
                    self.link.me.sleep_about(self.link.tuning.retry_interval).await
                }
                outcome => return outcome,
            }
        }
        operation().await
    }
}
