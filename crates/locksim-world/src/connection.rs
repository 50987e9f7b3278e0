//! One client's connection, between its bytes and its node.

use std::collections::VecDeque;

use locksim_cluster::TimerId;
use locksim_node::NodeId;
use locksim_resp::{Argv, RequestReader};

use crate::clock::Timeout;
use crate::rules::Fired;

pub(crate) struct Connection {
    pub node: NodeId,
    pub reader: RequestReader,
    /// Bytes that are free to leave.
    pub out: Vec<u8>,
    /// Blocked in a command, so that later requests wait.
    pub suspended: bool,
    pub timeout: Option<Timeout>,
    /// Its timeout passed while its node hung.
    pub overdue: bool,
    pub held: Option<Box<HeldRequest>>,
    pub hearing: Hearing,
    /// What it sends vanishes.
    pub swallowed: bool,
    /// A fault has destroyed some of its bytes, so the stream cannot go on.
    pub has_lost_bytes: bool,
    /// The client has closed it; requests that are already on their way still arrive.
    pub abandoned: bool,
}

/// A request that a rule delays, with the effects that still await it.
pub(crate) struct HeldRequest {
    pub argv: Argv,
    pub effects: VecDeque<Fired>,
    pub alarm: Option<TimerId>,
    pub released: bool,
}

/// What becomes of the bytes that the node sends.
pub(crate) enum Hearing {
    Clear,
    Delayed { bytes: Vec<u8>, alarm: Option<TimerId> },
    Deaf,
}

impl Connection {
    pub fn new(node: NodeId) -> Self {
        Self {
            node,
            reader: RequestReader::default(),
            out: Vec::new(),
            suspended: false,
            timeout: None,
            overdue: false,
            held: None,
            hearing: Hearing::Clear,
            swallowed: false,
            has_lost_bytes: false,
            abandoned: false,
        }
    }
}
