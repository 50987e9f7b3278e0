use locksim_resp::number::parse_int;

use crate::{Brief, Call, Calls, ClientId, Journal, Millis};

/// One request with all that it did. Handlers are deterministic, so a replica that repeats the
/// writes with the same `wall_time` ends with the same data.
#[derive(Clone, Debug, PartialEq)]
pub struct Execution {
    pub client: ClientId,
    /// What the node's own clock showed.
    pub wall_time: Millis,
    /// In the order they finished, so the request comes last.
    pub journal: Journal,
}

impl Execution {
    /// The request, and the commands that it ran if it is a script or a transaction.
    #[inline]
    pub fn parts(&self) -> (Call<'_>, Calls<'_>) {
        let mut calls = self.journal.calls();
        (calls.next_back().expect("the request is recorded"), calls)
    }

    #[inline]
    pub fn request(&self) -> Call<'_> {
        self.parts().0
    }

    /// Whether this is a `WAIT` that too few replicas answered.
    #[inline]
    pub fn is_failed_wait(&self) -> bool {
        let request = self.request();
        let wanted = || request.argv.iter().nth(1).and_then(parse_int);
        request.command.name == "wait"
            && matches!(request.reply(), Brief::Int(reached) if Some(reached) < wanted())
    }
}
