//! Preparing every node at once.

use std::net::Ipv4Addr;

use locksim_cluster::{Process, Text};
use locksim_node::SpareEngine;
use locksim_resp::encode_request;

use crate::{ActionError, World};

impl World {
    /// Swaps each node's Lua state for a spare one; see [`locksim_node::Node::swap_engine`].
    pub fn swap_engines(&mut self, spares: &mut Vec<SpareEngine>) {
        let nodes = self.cluster.layout().nodes();
        spares.resize_with(spares.len().max(nodes.len()), SpareEngine::default);
        for (node, spare) in nodes.zip(spares) {
            self.cluster.with_node(node, |node, _| node.swap_engine(spare));
        }
    }

    /// Sets a Redis setting, such as `min-replicas-to-write`, on each running data node.
    pub fn configure(&mut self, name: &str, value: &str) -> Result<(), ActionError> {
        let (layout, mut requests) = (self.cluster.layout(), Vec::new());
        if let Some(password) = &self.cluster.setup().password {
            encode_request(&["AUTH", password], &mut requests);
        }
        encode_request(&["CONFIG", "SET", name, value], &mut requests);
        for node in layout.nodes().filter(|&node| layout.holds_data(node)) {
            let is_running = self.cluster.process(node) == Process::Running;
            let Some(id) =
                is_running.then(|| self.connect(node, (Ipv4Addr::LOCALHOST, 0).into())).flatten()
            else {
                continue;
            };
            self.receive(id, &requests);
            let replies = self
                .connections
                .get_mut(&id)
                .map(|own| std::mem::take(&mut own.out))
                .unwrap_or_default();
            self.disconnect(id);
            if let Some(cause) =
                replies.split(|&byte| byte == b'\n').find_map(|line| line.strip_prefix(b"-ERR "))
            {
                return Err(ActionError::BadSetting(Text(cause.trim_ascii_end()).to_string()));
            }
        }
        Ok(())
    }
}
