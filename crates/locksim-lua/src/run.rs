use std::cell::{Cell, RefCell};
use std::rc::Rc;

use locksim_resp::Protocol;

use crate::Function;

/// What the running script can set, and no later script inherits.
#[derive(Default)]
pub struct Run {
    /// The shape of the replies that the script sees.
    pub protocol: Cell<Protocol>,
    /// The state behind `math.random`.
    pub random: Cell<u64>,
    /// While a library loads, the functions that it has registered.
    pub registered: RefCell<Option<Vec<Rc<Function>>>>,
}

impl Run {
    pub fn restart(&self, seed: u64) {
        self.protocol.set(Protocol::Resp2);
        self.random.set(seed);
    }
}
